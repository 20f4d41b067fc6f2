"""The rows that measure bdgraph's analyses, beside igraph and NetworKit with their graphs in memory."""
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from .limits import MIB, Unmeasured
from .results import Line, Row
from .runner import Job
from .session import Sample, Session

TOOL = "bin/bdgraph"
ROOT = Path(__file__).resolve().parents[2]
PEERS = str(ROOT / "bench/programs/graph_peers.py")
HOUR = 3600
THRESHOLDS = range(50, 1000, 100)  # The weights are from 1 to 1,000.


@dataclass(frozen=True)
class Analysis:
    way: str  # Of the graph.
    peers: tuple[str, ...]
    found: str  # The figure in bdgraph's summary that the peers give too.
    options: tuple[str, ...] = ()
    tolerance: float = 0


ANALYSES = {
    "leiden": Analysis("undirected", ("igraph", "networkit"), r".* modularity ([\d.]+)", tolerance=1),
    "kcore": Analysis("undirected", ("networkit",), r".* is ([\d,]+)"),
    "scc": Analysis("directed", ("networkit",), r"([\d,]+)"),
    "triangles": Analysis("undirected", ("networkit",), r"([\d,]+)"),
    "pagerank": Analysis("directed", ("igraph",), r".* with ([\d.]+)", ("--personalize", "0,1,2"), 0.01),
    "betweenness": Analysis("undirected", ("networkit",), r"from (\d+)", ("--samples", "8"))}


@dataclass(frozen=True)
class AnalysisSettings:
    scratch: Path
    scale: int
    repeats: int
    python: Path | None  # It has NetworKit, igraph and pyarrow.


class AnalysisTable:
    def __init__(self, session: Session, settings: AnalysisSettings, cleanup: ExitStack) -> None:
        self._session = session
        self._settings = settings
        self._cleanup = cleanup

    def rows(self) -> dict[str, Callable[[Row], None]]:
        fills = {name: partial(self._beside_peers, name) for name in ANALYSES}
        fills |= {"thresholds": partial(self._thresholds), "python": partial(self._package)}
        return {f"analysis-{name}-{kind}": partial(fill, kind)
                for name, fill in fills.items() for kind in ("kron", "planted", "road")}

    @cached_property
    def _folder(self) -> Path:
        return Path(self._cleanup.enter_context(TemporaryDirectory(dir=self._settings.scratch)))

    def _peer(self, label: str, *words: object) -> Job:
        if self._settings.python is None:
            raise Unmeasured("pass --networkit, an interpreter that has NetworKit, igraph and pyarrow")
        return Job(label, (str(self._settings.python), PEERS, *map(str, words)), time_limit=HOUR)

    def _rival(self, peer: str, algorithm: str, graph: str) -> Job:
        return self._peer(f"{algorithm} on {graph}, {peer}", peer, algorithm, self._folder / f"{graph}.npy")

    def _cap(self, *rivals: Job) -> int:
        """A quarter of the least that they need, which their first runs tell."""
        return int(min(each.figure("memory_kib") for each in self._session.measure(1, *rivals)) / 4096) * MIB

    def _store(self, kind: str, way: str) -> Path:
        store = self._folder / f"{kind}-{way}.bdg"
        importing = (TOOL, "import", str(store.with_suffix(".parquet")), "-o", str(store),
                     "--directed" if way == "directed" else "--undirected")
        making = self._peer(f"making {kind}", "make", kind, self._settings.scale, self._folder)
        self._session.measure(1, making, Job(f"making {store.name}", importing, time_limit=HOUR))
        return store

    def _ours(self, algorithm: str, store: Path, *options: str) -> Job:
        output = str(self._folder / "out.arrow")
        return Job(" ".join((algorithm, *options, "on", store.stem)),
                   (TOOL, "run", algorithm, str(store), *options, "--force", "-o", output),
                   time_limit=HOUR, cold=str(store), patterns=(("computed", r"computed in ([\d.]+) s"),))

    def _beside_peers(self, algorithm: str, kind: str, row: Row) -> None:
        analysis = ANALYSES[algorithm]
        store = self._store(kind, analysis.way)
        theirs = [self._rival(peer, algorithm, f"{kind}-{analysis.way}") for peer in analysis.peers]
        cap = self._cap(*theirs)
        job = self._ours(algorithm, store, *analysis.options)
        job = replace(job, cap=cap, patterns=(*job.patterns, ("found", f"{algorithm}: {analysis.found}")))
        ours, *peers = self._session.measure(self._settings.repeats, job, *theirs)
        for name, peer in zip(analysis.peers, peers):
            found, expected = ours.figure("found"), peer.figure("found")
            if abs(found - expected) > analysis.tolerance * found:
                raise Unmeasured(f"wrong result: {found}, but {name} has {expected}")
            is_baseline = (algorithm, name) == ("leiden", "igraph")
            row.lines.append(Line(_whole(cap), "s", ours.whole_seconds(), name, peer.figure("computed"),
                                  at_least=5 if is_baseline else 1, speed_up=True))
            if algorithm == "leiden":
                row.lines.append(
                    Line("modularity", "", found, name, expected, at_least=0.99 if is_baseline else None))
        row.lines += _costs(ours)

    def _thresholds(self, kind: str, row: Row) -> None:
        """The cap is a quarter of what NetworKit needs for the core numbers of the same edges."""
        store = self._store(kind, "weighted")
        cap = self._cap(self._rival("networkit", "kcore", f"{kind}-undirected"))
        ten, one = self._session.measure(self._settings.repeats, *(
            replace(self._ours("wcc", store, "--thresholds", ",".join(map(str, thresholds))), cap=cap)
            for thresholds in (THRESHOLDS, [500])))
        row.lines += [Line(_whole(cap), "s", ten.whole_seconds(), "one threshold", one.whole_seconds(), 2),
                      Line("computing", "s", ten.figure("computed"), "one threshold", one.figure("computed")),
                      *_costs(ten)[1:]]

    def _package(self, kind: str, row: Row) -> None:
        store = self._store(kind, "directed")
        call = replace(self._peer(f"scc on {store.stem}, from Python", "bdgraph", "scc", store),
                       cold=str(store),
                       environment=(("PYTHONPATH", str(ROOT / "python")), ("BDGRAPH", TOOL)))
        ours, command = self._session.measure(self._settings.repeats, call, self._ours("scc", store))
        row.lines.append(Line("a call of scc", "s", ours.figure("computed"), "the command",
                              command.whole_seconds(), 1.1))


def _whole(cap: int) -> str:
    return f"the whole command, under {cap // MIB} MiB"


def _costs(sample: Sample) -> list[Line]:
    return [Line("computing", "s", sample.figure("computed")),
            Line("read", "MiB", sample.whole_read() / MIB),
            Line("written", "MiB", median(run.written for run in sample.runs) / MIB)]
