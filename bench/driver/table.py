"""The rows of the benchmark: which jobs each compares, and against what target."""
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from . import workloads
from .limits import MIB, Unmeasured
from .results import Line, Row
from .runner import Job
from .session import Sample, Session
from .workloads import Workload

MESSAGES = "bench/messages/messages"
TRACE = "-trace bench/trace"
OVER_TCP = (("UCX_TLS", "tcp,self"), ("MPIR_CVAR_NOLOCAL", "1"))
QUICK = (*workloads.NAMES, "auto-pagerank", "slow-pagerank", "fits-pagerank", "latency", "large", "handoff",
         "allreduce", "tcp", "startup")


@dataclass(frozen=True)
class Settings:
    mpiexec: str
    cap: int
    slaves: int
    iterations: int
    repeats: int
    slow_rate: int
    swap_seconds: int


def _words(command: str) -> tuple[str, ...]:
    return tuple(command.split())


class Table:
    def __init__(self, session: Session, settings: Settings) -> None:
        self._session = session
        self._settings = settings
        self._roomy = 16 * settings.cap

    def rows(self) -> dict[str, Callable[[Row], None]]:
        """Each fills in its Row, or raises Unmeasured."""
        rows: dict[str, Callable[[Row], None]] = {}
        for prefix, fill in (("", self._paged), ("auto-", self._auto), ("slow-", self._slow),
                             ("fits-", self._fits)):
            rows |= {prefix + name: partial(fill, self._workload(name)) for name in workloads.NAMES}
        return rows | {
            "forms": self._forms, "40x": self._forty_times, "swap": self._swap,
            "latency": partial(self._pingpong, "8 bytes", "8 50000"),
            "large": partial(self._pingpong, "8 MiB", f"{8 * MIB} 20"),
            "open-mpi": self._through_open_mpi,
            "handoff": self._handoff, "allreduce": self._allreduce, "tcp": self._tcp,
            "startup": self._startup, "growth": self._growth, "trace": self._trace}

    def _workload(self, name: str, times: int = 4) -> Workload:
        return workloads.sized(name, self._settings.cap, times, self._settings.slaves)

    def _measure(self, *jobs: Job) -> list[Sample]:
        return self._session.measure(self._settings.repeats, *jobs)

    def _job(self, work: Workload, label: str, start: tuple[str, ...], iterations: int | None) -> Job:
        options = f"{work.options} --iterations {iterations or self._settings.iterations}"
        return Job(f"{work.name}, {label}", start + _words(options), cap=self._settings.cap,
                   answer=f"{work.program} {options}", time_limit=120 + work.data / 4e6)

    def _ours(self, work: Workload, label: str = "BDMPI", launch: str = "", form: str = "",
              iterations: int | None = None) -> Job:
        launch = launch or f"-ns {self._settings.slaves} -nr 1"
        return self._job(work, label, _words(f"bin/bdmpiexec {launch} bin/examples/{work.program}{form}"),
                         iterations)

    def _at_auto(self, work: Workload) -> Job:
        return self._ours(work, "BDMPI -nr auto", f"-ns {self._settings.slaves} -nr auto")

    def _in_memory(self, work: Workload) -> Job:
        job = self._ours(work, "BDMPI in memory", f"-ns {self._settings.slaves} -nr 1 -stats")
        return replace(job, cap=self._roomy)

    def _rival(self, work: Workload) -> Job:
        command = f"bench/rivals/{work.program} --mem {self._settings.cap // MIB}"
        return self._job(work, "hand-written", _words(command), None)

    def _mpich(self, work: Workload, label: str, ranks: int) -> Job:
        start = (self._settings.mpiexec, "-np", str(ranks), f"tests/mpich/examples/{work.program}")
        return self._job(work, label, start, None)

    def _disk(self, times: int = 4) -> Job:
        cap = self._settings.cap // MIB
        return Job("disk", _words(f"bench/rivals/disk --mem {cap} --data {times * cap}"), cap=cap * MIB)

    def _allowance(self, work: Workload) -> tuple[float, float]:
        """The bytes that an iteration may read, and write."""
        probe = Job("the budget", _words("bin/bdmpiexec -stats bin/examples/hello"), cap=self._settings.cap)
        [sample] = self._session.measure(1, probe)
        return work.data - sample.figure("budget_mib") * MIB / 2, 1.25 * work.changed + work.data / 100

    def _compare(self, work: Workload, row: Row, ours: Sample, rival: Sample, in_memory: Sample,
                 disk: Sample) -> None:
        if max(in_memory.figures("paged_out_mib")) > 0:
            raise Unmeasured(f"{in_memory.job.label} paged, so it gives no time in memory")
        # Bytes beyond the allowance earn no time, or waste would help to meet this target.
        may_read, may_write = self._allowance(work)
        read, written = min(ours.read(), may_read), min(ours.written(), may_write)
        io_seconds = (read / disk.figure("read_mb_per_s") + written / disk.figure("write_mb_per_s")) / 1e6
        bound, seconds = max(("its I/O time", io_seconds), ("its time in memory", in_memory.seconds()),
                             key=lambda pair: pair[1])
        row.lines += [Line("an iteration", "s", ours.seconds(), "hand-written", rival.seconds(), 1.05),
                      Line("an iteration", "s", ours.seconds(), bound, seconds, 1.15)]
        row.bars = {"BDMPI": ours.seconds(), "hand-written": rival.seconds(),
                    "in memory": in_memory.seconds()}

    def _paged(self, work: Workload, row: Row) -> None:
        disk, ours, rival, in_memory = self._measure(self._disk(), self._ours(work), self._rival(work),
                                                     self._in_memory(work))
        self._compare(work, row, ours, rival, in_memory, disk)
        may_read, may_write = self._allowance(work)
        row.lines += [
            Line("read an iteration", "MiB", ours.read() / MIB, "data − budget / 2", may_read / MIB, 1),
            Line("written an iteration", "MiB", ours.written() / MIB, "1.25 × changed + 1% of data",
                 may_write / MIB, 1)]

    def _auto(self, work: Workload, row: Row) -> None:
        auto, one = self._measure(self._at_auto(work), self._ours(work))
        row.lines.append(Line("an iteration at `-nr auto`", "s", auto.seconds(), "`-nr 1`", one.seconds(), 1))

    def _slow(self, work: Workload, row: Row) -> None:
        rate = self._settings.slow_rate
        # One run each: the throttle sets the pace, and it is steady.
        disk, ours, rival = self._session.measure(1, *(
            replace(job, label=f"{job.label} at {rate / 1e6:.0f} MB/s", disk_rate=rate,
                    time_limit=job.time_limit + 20 * work.data / rate)
            for job in (self._disk(times=1), self._ours(work), self._rival(work))))
        if disk.figure("read_mb_per_s") > 1.25 * rate / 1e6:
            raise Unmeasured(f"the throttle does not hold: {disk.figure('read_mb_per_s'):.0f} MB/s were read")
        [in_memory] = self._measure(self._in_memory(work))
        self._compare(work, row, ours, rival, in_memory, disk)

    def _fits(self, work: Workload, row: Row) -> None:
        ours, mpich = self._measure(
            replace(self._ours(work, "BDMPI on 2 ranks", "-ns 2 -nr 2 -stats"), cap=self._roomy),
            replace(self._mpich(work, "MPICH on 2 ranks", 2), cap=self._roomy))
        row.lines += [
            Line("an iteration, `-ns 2 -nr 2`", "s", ours.seconds(), "MPICH", mpich.seconds(), 1.05),
            Line("paged out", "MiB", max(ours.figures("paged_out_mib")), "nothing", 0, 1)]

    def _forms(self, row: Row) -> None:
        work = self._workload("pagerank")
        plain, hinted, with_files = self._measure(
            self._ours(work), self._ours(work, "BDMPI with hints", form="_mlock"),
            self._ours(work, "BDMPI with file I/O", form="_file"))
        row.lines += [Line(f"PageRank with {form}", "s", sample.seconds(), "unedited", plain.seconds())
                      for form, sample in (("`BDMPI_mlock`", hinted), ("file I/O", with_files))]

    def _forty_times(self, row: Row) -> None:
        [small] = self._measure(self._ours(self._workload("pagerank")))
        # Each rank grows to nearly twice the size: ten times the ranks would fill the cap with their stacks.
        launch = f"-ns {self._settings.slaves * 16 // 3} -nr 1"
        [large] = self._session.measure(1, self._ours(
            self._workload("pagerank", 40), "BDMPI at 40 times the cap", launch, iterations=3))
        if not small.read() or not large.read():
            raise Unmeasured("the kernel counted no reads; is the scratch folder on a local disk?")
        at_40, at_4 = (sample.seconds() / sample.read() * 1024 * MIB for sample in (large, small))
        row.lines.append(Line("time a GiB read, PageRank at 40 × the cap", "s", at_40, "4 ×", at_4, 1.25))

    def _swap(self, row: Row) -> None:
        work = self._workload("pagerank")
        [ours] = self._measure(self._at_auto(work))
        cores = len(os.sched_getaffinity(0))
        counts = sorted({1, cores, 2 * cores, 4 * cores})
        tried = self._session.measure(1, *(
            replace(self._mpich(work, f"MPICH -np {ranks} with swap", ranks), swap_bytes=4 * work.data,
                    time_limit=self._settings.swap_seconds, may_stop_early=True) for ranks in counts))
        timed = {ranks: sample.seconds() for ranks, sample in zip(counts, tried) if sample.steady()}
        late = f"did not finish two iterations in {self._settings.swap_seconds} s"
        if not timed:
            raise Unmeasured(f"MPICH {late} on any number of ranks; raise --swap-seconds")
        row.notes += [f"{sample.job.label} {'ran out of memory' if sample.runs[0].killed else late}"
                      for sample in tried if not sample.steady()]
        best = min(timed, key=lambda ranks: timed[ranks])
        row.lines.append(Line("PageRank at `-nr auto`", "s", ours.seconds(), f"MPICH `-np {best}` with swap",
                              timed[best], at_least=8, speed_up=True))
        row.bars = {"BDMPI": ours.seconds(), "MPICH with swap": timed[best]}

    def _our_messages(self, launch: str, mode: str) -> Job:
        return Job(f"{mode}, BDMPI {launch}", _words(f"bin/bdmpiexec {launch} {MESSAGES} {mode}"))

    def _mpich_messages(self, ranks: int, mode: str) -> Job:
        return Job(f"{mode}, MPICH",
                   (self._settings.mpiexec, *_words(f"-np {ranks} {MESSAGES}_mpich {mode}")))

    def _figures(self, name: str, ours: Job, theirs: Job) -> tuple[float, float]:
        # These runs are short, and vary with where the kernel places the processes.
        first, second = self._session.measure(2 * self._settings.repeats + 1, ours, theirs)
        return first.figure(name), second.figure(name)

    def _pingpong(self, size: str, arguments: str, row: Row) -> None:
        mode = f"pingpong {arguments}"
        ours, mpich = self._figures("one_way_us", self._our_messages("-ns 2 -nr 2", mode),
                                    self._mpich_messages(2, mode))
        row.lines.append(Line(f"{size} one way, `-nr 2`", "µs", ours, "MPICH", mpich, 1.5))

    def _through_open_mpi(self, row: Row) -> None:
        if not self._session.has_built(f"{MESSAGES}_open_mpi"):
            raise Unmeasured("the build found no Open MPI")
        native = self._our_messages("-ns 2 -nr 2", "pingpong 8 50000")
        foreign = Job("pingpong 8 50000, built for Open MPI",
                      tuple(word.replace(MESSAGES, f"{MESSAGES}_open_mpi") for word in native.command))
        theirs, ours = self._figures("one_way_us", foreign, native)
        row.lines.append(
            Line("8 bytes one way, built for Open MPI", "µs", theirs, "built for MPICH", ours, 1.1))

    def _handoff(self, row: Row) -> None:
        ours, futex = self._figures("one_way_us", self._our_messages("-ns 2 -nr 1", "pingpong 8 10000"),
                                    Job("futex hand-off", ("bench/messages/handoff", "10000")))
        row.lines.append(Line("8 bytes one way, `-nr 1`", "µs", ours, "a futex hand-off", futex, 1.5))

    def _allreduce(self, row: Row) -> None:
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        ours, mpich = self._figures("allreduce_us", *(
            replace(job, command=("taskset", "-c", cores, *job.command)) for job in (
                self._our_messages("-ns 16 -nr 2", "allreduce 1000"),
                self._mpich_messages(16, "allreduce 3"))))
        row.lines.append(Line("Allreduce of a double, 16 ranks on 2 cores", "µs", ours, "MPICH", mpich,
                              at_least=300, speed_up=True))

    def _tcp(self, row: Row) -> None:
        mode = f"stream {MIB} 200"
        # MPICH 4.0.2 often hangs in MPI_Finalize over TCP.
        ours, mpich = self._figures(
            "mb_per_s", replace(self._our_messages("-np 2 -ns 1", mode), environment=OVER_TCP),
            replace(self._mpich_messages(2, mode), environment=OVER_TCP, last_figure="mb_per_s"))
        row.lines.append(Line("1 MiB messages over TCP, `-np 2 -ns 1`", "MB/s", ours, "MPICH", mpich,
                              at_least=0.85))

    def _startup(self, row: Row) -> None:
        few, many = self._measure(*(replace(self._our_messages(f"-ns {slaves}", "startup"), cap=4096 * MIB)
                                    for slaves in (256, 1024)))
        row.lines.append(Line("1,024 slaves: start, Allreduce, exit", "s", many.whole_seconds(),
                              "4 × 256 slaves", 4 * few.whole_seconds(), 1.25))
        peak_of_few, peak = few.peak(), many.peak()
        if peak is None or peak_of_few is None:
            row.notes.append("this kernel keeps no peak memory")
            return
        row.lines += [Line("peak memory", "MiB", peak / MIB, "4 × 256 slaves", 4 * peak_of_few / MIB, 1.25),
                      Line("peak memory a slave", "MiB", peak / MIB / 1024, "the limit", 2, 1)]

    def _growing(self, kind: str, count: int) -> Job:
        job = f"{count} {MESSAGES} startup" if kind == "slaves" else f"2 bench/messages/growth {kind} {count}"
        return Job(f"{count:,} {kind}", _words(f"bin/bdmpiexec -ns {job}"), cap=32 * self._settings.cap)

    def _growth(self, row: Row) -> None:
        """Each line compares ten times the usual size with ten times the usual cost."""
        for kind, usual in (("slaves", 600), ("communicators", 10_000), ("requests", 10_000),
                            ("tags", 10_000), ("megabytes", 450)):
            small, large = self._measure(self._growing(kind, usual), self._growing(kind, 10 * usual))
            before, after = (each.whole_seconds() if kind == "slaves" else each.figure("seconds")
                             for each in (small, large))
            against = f"10 × {usual:,}"
            row.lines.append(Line(large.job.label, "s", after, against, 10 * before, 2))
            if (peak := large.peak()) and (small_peak := small.peak()):
                row.lines.append(Line("peak memory", "MiB", peak / MIB, against, 10 * small_peak / MIB, 1.25))

    def _trace(self, row: Row) -> None:
        work = self._workload("pagerank")
        launch = f"-ns {self._settings.slaves} -nr 1"
        for where, cap in (("paged", self._settings.cap), ("in memory", self._roomy)):
            plain, traced = self._measure(*(
                replace(self._ours(work, f"BDMPI {where} {flag}".strip(), f"{launch} {flag}"), cap=cap)
                for flag in ("", TRACE)))
            row.lines.append(Line(f"PageRank {where}, traced", "s", traced.seconds(), "untraced",
                                  plain.seconds(), 1.03))
        short, long = self._session.measure(1, *(
            replace(self._our_messages(f"-ns 2 -nr 2 {TRACE}", f"allreduce {rounds}"), cap=self._settings.cap)
            for rounds in (17_000, 170_000)))  # It runs six batches of them.
        if (peak := long.peak()) and (short_peak := short.peak()):
            row.lines.append(Line("peak memory over a million supersteps", "MiB", peak / MIB,
                                  "a tenth as many", short_peak / MIB, 1.25))
