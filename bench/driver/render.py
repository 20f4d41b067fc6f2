"""Results as Markdown tables and as an SVG chart."""
from html import escape

from . import scores
from .limits import MIB
from .results import Line, Results, Trial
from .session import Sample

COLOURS = {"BDMPI": "#0b62a4", "hand-written": "#e08a1e", "in memory": "#a0a7ae",
           "MPICH with swap": "#a23b52"}
VERDICTS = {True: "yes", False: "**no**", None: ""}


def _number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{value:,.{sum(value < limit for limit in (100, 10, 1))}f}" if value else "0"


def _table(head: list[str], body: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *body)]
    rule = ["-" * width for width in widths]
    return "\n".join("| " + " | ".join(map(str.ljust, cells, widths)) + " |" for cells in (head, rule, *body))


def _line_cells(line: Line) -> list[str]:
    ratio = line.ratio()
    faster = " × faster" if line.speed_up else ""
    target = f"≤ {line.at_most:g}" if line.at_most else f"≥ {line.at_least:g}" if line.at_least else ""
    return [line.measure, f"{_number(line.ours)} {line.unit}", line.against,
            "" if line.theirs is None else f"{_number(line.theirs)} {line.unit}",
            "" if ratio is None else f"{ratio:,.{2 if ratio < 100 else 0}f}{faster}",
            target if line.theirs else "", VERDICTS[line.met()]]


def _named_samples(results: Results) -> dict[str, Sample]:
    """Each sample once. A job that was measured again for another row is named with that row."""
    named: dict[str, Sample] = {}
    for row in results.rows:
        for sample in row.samples:
            if sample not in named.values():
                label = sample.job.label
                named[f"{label}, for {row.name}" if label in named else label] = sample
    return named


def _sample_cells(name: str, sample: Sample) -> list[str]:
    times = [iteration.seconds for iteration in sample.steady()]
    peak = sample.peak()
    return [name, _number(sample.seconds()), f"{_number(min(times))} to {_number(max(times))}",
            f"{sample.read() / MIB:,.0f}", f"{sample.written() / MIB:,.1f}",
            "" if peak is None else f"{peak / MIB:,.0f}", f"{(sample.job.cap or 0) / MIB:,.0f}"]


def _ratio(ratio: scores.Ratio | None) -> str:
    return f"{ratio.bound} {ratio.value:,.2f}".strip() if ratio else ""


def _trial_cells(trial: Trial, column: str) -> list[str]:
    cell = trial.cells[column]
    kind, ranks = column.split("-")
    if kind == "memory":
        return [trial.app, "MPICH in memory", ranks, f"{trial.peak / MIB:,.0f}", _number(cell.seconds),
                *[""] * 6]
    start = ["", {"bdmpi": "BDMPI", "swap": "MPICH with swap"}[kind], ranks, f"{trial.cap / MIB:,.0f}"]
    if cell.outcome == "failed":
        return [*start, "**failed**", *[""] * 6]
    against_swap = [_ratio(compare(trial, int(ranks))) if kind == "bdmpi" else ""
                    for compare in (scores.faster_than_swap, scores.written_against_swap)]
    return [*start, f"{cell.outcome} at {cell.seconds:.0f}" if cell.outcome else _number(cell.seconds),
            f"{cell.read / MIB:,.0f}", f"{cell.written / MIB:,.0f}",
            _ratio(scores.against_memory(trial, column)), *against_swap,
            _ratio(scores.read_against_belady(cell))]


def _trial_parts(trials: list[Trial]) -> list[str]:
    """Programs that are kept aside, and those on a throttled disk, have their own tables and means."""
    parts = []
    for aside, rate in dict.fromkeys((trial.aside, trial.disk_rate) for trial in trials):
        group = [trial for trial in trials if (trial.aside, trial.disk_rate) == (aside, rate)]
        parts.append(("Programs kept aside" if aside else "Other people's programs")
                     + (f", with the disk held to {rate / 1e6:.0f} MB/s:" if rate else ":"))
        parts.append(_table(
            ["program", "run", "ranks", "peak or cap, MiB", "s", "MiB read", "MiB written", "× in memory",
             "× faster than swap", "× swap's writes", "× Belady's reads"],
            [_trial_cells(trial, column) for trial in group for column in trial.cells
             if column != "memory-8"]))  # That one gives only an answer.
        shown = 3 if rate else 5  # The targets are set for the disk at its full speed.
        if means := [[score.measure, _ratio(score.ratio), f"{score.programs} of {len(group)}", score.target,
                      VERDICTS[score.met]][:shown] for score in scores.scores(group)]:
            parts.append(_table(["geometric mean", "ratio", "programs", "target", "met"][:shown], means))
    return parts


def markdown(results: Results) -> str:
    rows = results.rows
    dates, commits = sorted({row.date for row in rows}), dict.fromkeys(row.commit for row in rows)
    parts = [f"{results.machine}. Measured on {', '.join(dates)} at commit {', '.join(commits)}."]
    samples = _named_samples(results)
    if disks := [f"{name}: {sample.figure('read_mb_per_s'):,.0f} MB/s read, "
                 f"{sample.figure('write_mb_per_s'):,.0f} MB/s written"
                 for name, sample in samples.items() if "read_mb_per_s" in sample.runs[0].figures]:
        parts.append("Sequential speed of the " + "; ".join(disks) + ".")
    parts += _trial_parts([row.trial for row in rows if row.trial])
    if lines := [[row.name, *_line_cells(line)] for row in rows for line in row.lines]:
        parts.append(_table(["row", "measure", "BDMPI", "against", "", "ratio", "target", "met"], lines))
    if jobs := [_sample_cells(name, sample) for name, sample in samples.items() if sample.steady()]:
        head = ["job", "s an iteration", "range", "MiB read", "MiB written", "peak MiB", "cap MiB"]
        parts.append(_table(head, jobs))
    if remarks := [f"- {row.name}: {note}" for row in rows for note in row.notes] + [
            f"- {row.name}: not measured: {row.problem.splitlines()[0]}" for row in rows if row.problem]:
        parts.append("\n".join(remarks))
    return "\n\n".join(parts) + "\n"


def chart(results: Results) -> str:
    """A group of bars for each row that has some, all on one scale."""
    width, left, span, pitch = 760, 250, 450, 17
    rows = [row for row in results.rows if row.bars]
    longest = max((seconds for row in rows for seconds in row.bars.values()), default=0) or 1
    shapes = ['<text x="12" y="24" font-size="15" font-weight="bold">'
              "Seconds an iteration, with data four times the memory cap</text>"]
    y = 44
    for row in rows:
        shapes.append(f'<text x="12" y="{y + 11}" font-weight="bold">{escape(row.name)}</text>')
        for name, seconds in row.bars.items():
            length = span * seconds / longest
            shapes += [f'<text x="{left - 8}" y="{y + 11}" text-anchor="end">{escape(name)}</text>',
                       f'<rect x="{left}" y="{y}" width="{length:.1f}" height="14" fill="{COLOURS[name]}"/>',
                       f'<text x="{left + length + 6:.1f}" y="{y + 11}">{_number(seconds)}</text>']
            y += pitch
        y += 12
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" viewBox="0 0 {width} {y}" '
        'font-family="sans-serif" font-size="12" fill="#1f2328">',
        f'<rect width="{width}" height="{y}" fill="white"/>', *shapes, "</svg>\n"])
