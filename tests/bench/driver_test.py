"""Runs the benchmark driver on a build whose programs are scripts with known output."""
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

DRIVER = Path(__file__).parents[2] / "bench/run_benchmarks.py"


def workload(*seconds: float, checksum: str = "abc") -> str:
    lines = [f"iteration {index + 1}: {each} s, error 1" for index, each in enumerate(seconds)]
    lines += [f"checksum: {checksum}", "  paged out  0.0 MiB", "  budget  16.0 MiB"]
    return "\n".join(f"echo '{line}'" for line in lines)


def alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class FakeBuild(unittest.TestCase):
    def setUp(self) -> None:
        self.build = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.build / "bench").mkdir()
        (self.build / "CMakeCache.txt").write_text(f"BDMPI_MPICH_MPIEXEC:FILEPATH={self.build}/mpiexec\n")
        self.output = self.build / "bench/results.json"
        self.command = [sys.executable, "-B", str(DRIVER), "--build", str(self.build), "--scratch",
                        str(self.build), "--cap", "32", "--repeats", "1"]

    def program(self, path: str, script: str) -> None:
        file = self.build / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    def bench(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        result = subprocess.run([*self.command, *arguments], capture_output=True, text=True, timeout=60)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def table(self, *arguments: str) -> list[list[str]]:
        return [[cell.strip() for cell in line.split("|")[1:-1]]
                for line in self.bench(*arguments).stdout.splitlines() if line.startswith("|")]

    def rows(self) -> Any:
        return json.loads(self.output.read_text())["rows"]


class Uncapped(FakeBuild):
    def test_gives_medians_and_judges_each_kind_of_target(self) -> None:
        self.program("bin/bdmpiexec", "echo >> runs; echo one_way_us $(($(wc -l < runs) * 3 % 10 + 1))\n"
                                      "echo allreduce_us 10; echo mb_per_s 600")
        self.program("mpiexec", "echo one_way_us 5; echo allreduce_us 4000; echo mb_per_s 1000")
        self.assertEqual([cells[2:] for cells in self.table("latency", "allreduce", "tcp")[2:]], [
            ["7.00 µs", "MPICH", "5.00 µs", "1.40", "≤ 1.5", "yes"],
            ["10.0 µs", "MPICH", "4,000 µs", "400 × faster", "≥ 300", "yes"],
            ["600 MB/s", "MPICH", "1,000 MB/s", "0.60", "≥ 0.85", "**no**"]])

    def test_reports_a_failed_row_and_goes_on(self) -> None:
        self.program("bin/bdmpiexec", "echo one_way_us 1")
        self.program("bench/messages/handoff", "echo one_way_us 1")
        for script, cause in (("echo one_way_us 1; echo broken; exit 3", "ended with status 3"),
                              ("true", "did not print one_way_us")):
            self.program("mpiexec", script)
            result = self.bench("latency", "handoff", status=1)
            self.assertRegex(result.stdout, f"latency: not measured: .*{cause}")
            self.assertEqual([len(row["lines"]) for row in self.rows()], [0, 1])

    def test_does_not_wait_for_mpich_to_finalize_over_tcp(self) -> None:
        self.program("bin/bdmpiexec", "echo mb_per_s 1")
        self.program("mpiexec", "echo $$ > pid; echo mb_per_s 1; exec sleep 200")
        self.bench("tcp")
        self.assertFalse(alive(int((self.build / "pid").read_text())))

    def test_updates_rows_and_renders_them_again(self) -> None:
        self.program("bin/bdmpiexec", "echo one_way_us 1")
        self.program("mpiexec", "echo one_way_us 1")
        self.bench("large", "latency")
        self.program("mpiexec", "echo one_way_us 2")
        printed = self.bench("latency", "--update").stdout
        self.assertEqual([(row["name"], row["lines"][0]["theirs"]) for row in self.rows()],
                         [("latency", 2), ("large", 1)])
        self.assertEqual(self.bench("--render", str(self.output)).stdout, printed)
        self.assertEqual(self.output.with_suffix(".md").read_text(), printed)

    def test_swaps_only_when_told_to(self) -> None:
        for choice in ("--repeats=1", "--quick", "s*"):
            self.assertNotIn("swap", self.bench("--list", choice).stdout.split())
            self.assertIn("swap", self.bench("--list", "--swap", choice).stdout.split())

    def test_explains_bad_input(self) -> None:
        self.output.write_text('{"format": 99}')
        for arguments, cause in ((["swap"], "allow that with --swap"), (["fast"], "no row matches 'fast'"),
                                 (["--cap", "1G"], "not '1G'"), (["--output", "a.md"], "ends in .json"),
                                 (["--scratch", "/dev/null"], "not a folder"), (["--update"], "format 99"),
                                 (["--render", str(DRIVER)], "not a file of results")):
            self.assertIn(cause, self.bench(*arguments, status=2).stderr)


class Capped(FakeBuild):
    def setUp(self) -> None:
        super().setUp()
        self.program("bench/rivals/disk", "echo write_mb_per_s 1000000; echo read_mb_per_s 1000000")
        self.program("bench/rivals/kmeans", workload(9, 2, 2, 2))

    def test_leaves_out_the_first_iteration_and_draws_the_times(self) -> None:
        self.program("bin/bdmpiexec", workload(99, 1, 8, 3))
        self.assertEqual(self.table("kmeans")[2],
                         ["kmeans", "an iteration", "3.00 s", "hand-written", "2.00 s", "1.50", "≤ 1.05",
                          "**no**"])
        bars = ElementTree.parse(self.output.with_suffix(".svg")).findall("{*}rect[@x]")
        self.assertEqual([float(bar.attrib["width"]) for bar in bars], [450, 300, 450])

    def test_shows_each_measurement_of_a_job_after_an_update(self) -> None:
        self.program("bin/bdmpiexec", workload(9, 3, 3, 3))
        self.bench("kmeans")
        self.program("bin/bdmpiexec", workload(9, 5, 5, 5))
        times = {cells[0]: cells[1] for cells in self.table("auto-kmeans", "--update")}
        self.assertEqual((times["kmeans, BDMPI"], times["kmeans, BDMPI, for auto-kmeans"]), ("3.00", "5.00"))

    def test_refuses_a_wrong_or_missing_result(self) -> None:
        for script, cause in ((workload(1, 1, checksum="bad"), "wrong result"), ("true", "no checksum")):
            self.program("bin/bdmpiexec", script)
            self.assertIn(cause, self.bench("kmeans", status=1).stderr)
            self.assertEqual(self.rows()[0]["lines"], [])

    def test_the_cap_is_hard(self) -> None:
        self.program("bin/bdmpiexec", f"{sys.executable} -c 'b\"x\" * (64 << 20)'\n{workload(1, 1)}")
        self.assertIn("killed for exceeding its memory cap", self.bench("kmeans", status=1).stderr)

    def test_leaves_no_process_or_cgroup_however_it_is_ended(self) -> None:
        self.program("bin/bdmpiexec", "setsid sleep 200 & echo $! > pid.new; mv pid.new pid; wait")
        file = self.build / "pid"
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            file.unlink(missing_ok=True)
            driver = subprocess.Popen([*self.command, "kmeans"], stderr=subprocess.PIPE, process_group=0,
                                      preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            while not file.exists():
                self.assertIsNone(driver.poll())
                time.sleep(0.01)
            pattern = f"bdmpi-bench.{driver.pid}"
            self.assertTrue(list(Path("/sys/fs/cgroup").rglob(pattern)))
            os.killpg(driver.pid, number)
            self.assertNotIn(b"Traceback", driver.communicate(timeout=60)[1])  # Its guards hold stderr too.
            self.assertFalse(list(Path("/sys/fs/cgroup").rglob(pattern)))
            self.assertFalse(alive(int(file.read_text())))


if __name__ == "__main__":
    unittest.main()
