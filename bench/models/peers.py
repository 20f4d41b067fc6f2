"""The partitioner beside METIS, and BFS beside GAP's."""
import random
from pathlib import Path
from statistics import geometric_mean, median

from .programs import Failure, figure, print_heading, print_row, run, word


def compare_partitions(tool: Path, graphs: list[Path], parts: int, options: list[str], metis: Path,
                       folder: Path) -> None:
    """METIS gets the same balance, and the better of its two objectives counts."""
    print_heading("graph", "hash", "range", "stream", "METIS", "stream / hash", "stream / METIS", "imbalance",
                  "time", "METIS's")
    for graph in graphs:
        ours = run(tool, "partition", graph, "--parts", parts, *options).stdout
        alphas = [int(figure(rf"^{method} +([\d,]+)", ours)) for method in ("hash", "range", "stream")]
        exported = folder / "graph"
        run(tool, "partition", graph, "--for-metis", "--force", "-o", exported)
        tries = []
        for objective in ("cut", "vol"):
            said = run(metis, "-ufactor=50", f"-objtype={objective}", exported, parts).stdout
            assignment = f"{exported}.part.{parts}"
            judged = run(tool, "partition", graph, "--parts", parts, "--assignment", assignment)
            tries.append((int(figure(r"^given +([\d,]+)", judged.stdout)),
                          figure(r"Partitioning:\s+([\d.]+)", said)))
        theirs, seconds = min(tries)
        print_row([graph.stem, *(f"{alpha:,}" for alpha in (*alphas, theirs)), f"{alphas[2] / alphas[0]:.2f}",
                   f"{alphas[2] / theirs:.2f}", word(r"^stream.* (\S+%)", ours),
                   word(r"^stream.*% +(.*)", ours), f"{seconds:.2f} s"])


def _sources(tool: Path, store: Path, edges: Path, count: int, folder: Path) -> list[str]:
    """The first ends of random edges, if they reach a twentieth of the vertices."""
    draws = random.Random(1)
    sources: list[str] = []
    with edges.open("rb") as text:
        for _ in range(20 * count):
            text.seek(draws.randrange(edges.stat().st_size - 100))
            text.readline()
            source = text.readline().split()[0].decode()
            said = run(tool, "run", "bfs", store, "--source", source, "--force", "-o", folder / "out").stderr
            if 20 * figure(r"reached ([\d,]+)", said) >= figure(r"wrote ([\d,]+)", said):
                sources.append(source)
            if len(sources) == count:
                return sources
    raise Failure(f"{edges} has too few sources that reach much of it")


def compare_searches(tool: Path, graphs: list[Path], roots: int, repeats: int, gap: Path,
                     folder: Path) -> None:
    """Each graph is a plain list of edges, and is taken as undirected."""
    print_heading("graph", "edges", "`auto`, ms", "`classic`, ms", "GAP, ms", "`auto` / GAP")
    store, serialised = folder / "store", folder / "graph.sg"
    for graph in graphs:
        imported = run(tool, "import", graph, "--undirected", "--force", "-o", store).stdout
        edges = figure(r"^edges +(\d+)", imported)
        run(gap / "converter", "-s", "-f", graph, "-b", serialised)
        times: dict[str, list[float]] = {"auto": [], "classic": [], "GAP": []}
        for source in _sources(tool, store, graph, roots, folder):
            theirs = run(gap / "bfs", "-f", serialised, "-r", source, "-n", repeats, "-a").stdout
            times["GAP"].append(median(float(line.split()[-1]) for line in theirs.splitlines()
                                       if line.startswith("Trial Time")))
            for rule in ("auto", "classic"):
                ours = [run(tool, "run", "bfs", store, "--source", source, "--variant", rule, "--stats", "-o",
                            "/dev/null").stderr for _ in range(repeats)]
                if figure(r"reached ([\d,]+)", ours[0]) != figure(r"BFS Tree has (\d+)", theirs):
                    raise Failure(f"bdgraph and GAP reach different numbers of vertices from {source}")
                times[rule].append(median(figure(r"supersteps took ([\d.]+) s", said) for said in ours))
        means = [geometric_mean(each) for each in times.values()]
        print_row([graph.stem, f"{edges:,.0f}", *(f"{1e3 * mean:.1f}" for mean in means),
                   f"{means[0] / means[2]:.2f}"])
