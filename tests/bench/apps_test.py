"""Runs the benchmark's rows of other people's programs on launchers that are scripts with known output."""
import json
import struct
import sys
import unittest
from typing import Any

from driver_test import DRIVER, FakeBuild

sys.path.insert(0, str(DRIVER.parent))
from driver import inputs  # noqa: E402

MIB = 1 << 20
HOLD = f"{sys.executable} -c 'b\"x\" * (96 << 20)'"
POISSON = "echo maximum 5.0e-02; echo norm 2.5e+01"


def cell(seconds: float, written: float = 0, outcome: str = "") -> dict[str, Any]:
    return {"outcome": outcome, "seconds": seconds, "written": written * MIB}


class Uncapped(FakeBuild):
    def means(self, *programs: dict[str, Any], **trial: Any) -> dict[str, list[str]]:
        """Of programs that take 10 s in memory."""
        rows = [{"name": "", "date": "", "commit": "", "lines": [], "samples": [], "trial": {
            "app": "a", "arguments": "", "aside": False, "peak": 0, "cap": 0, "disk_rate": None,
            "cells": {"memory-2": cell(10), **cells}, **trial}} for cells in programs]
        self.output.write_text(json.dumps({"format": 1, "machine": "", "rows": rows}))
        return {cells[0]: cells[1:] for cells in self.table("--render", str(self.output))
                if "ranks:" in cells[0]}

    def test_judges_geometric_means_and_the_worst_program(self) -> None:
        self.assertEqual(self.means({"bdmpi-2": cell(10, 100), "swap-2": cell(90, 100), "bdmpi-8": cell(20)},
                                    {"bdmpi-2": cell(22.5, 400), "swap-2": cell(11.25, 100),
                                     "bdmpi-8": cell(45)}), {
            "2 ranks: time against MPICH in memory": ["1.50", "2 of 2", "≤ 1.6", "yes"],
            "2 ranks: times faster than swap": ["2.12", "2 of 2", "≥ 2", "yes"],
            "2 ranks: the same, for the worst program": ["0.50", "2 of 2", "≥ 1", "**no**"],
            "2 ranks: bytes written against swap's": ["2.00", "2 of 2", "≤ 1.5", "**no**"],
            "8 ranks: time against MPICH in memory": ["3.00", "2 of 2", "≤ 2.2", "**no**"]})

    def test_leaves_out_swap_that_was_killed_and_bounds_swap_that_timed_out(self) -> None:
        means = self.means({"bdmpi-8": cell(10), "swap-8": cell(1, outcome="killed")},
                           {"bdmpi-8": cell(10), "swap-8": cell(30, outcome="timed out")})
        self.assertEqual(means["8 ranks: times faster than swap"], ["≥ 3.00", "1 of 2", "≥ 2", "yes"])

    def test_meets_no_target_unless_bdmpi_finished_every_program(self) -> None:
        for outcome, ratio, count in (("timed out", "≥ 1.00", 2), ("killed", "1.00", 1),
                                      ("failed", "1.00", 1)):
            means = self.means({"bdmpi-2": cell(10)}, {"bdmpi-2": cell(10, outcome=outcome)})
            self.assertEqual(list(means.values()), [[ratio, f"{count} of 2", "≤ 1.6", "**no**"]])

    def test_has_no_targets_for_a_throttled_disk(self) -> None:
        means = self.means({"bdmpi-2": cell(50)}, disk_rate=150e6)
        self.assertEqual(list(means.values()), [["5.00", "1 of 1"]])

    def test_says_how_to_give_a_missing_program(self) -> None:
        for given in ((), ("--programs", str(self.build))):
            self.assertRegex(self.bench("app-parhip", *given).stdout,
                             "app-parhip: skipped: .*`kahip/bin/parhip`.*--programs.*conda-forge")

    def test_keeps_programs_aside_and_swap_off_unless_told(self) -> None:
        self.assertNotIn("aside", self.bench("--list").stdout)
        self.assertEqual(len(self.bench("--list", "--aside", "aside-*").stdout.split()), 2)
        for arguments, cause in ((["aside-*"], "allow it with --aside"),
                                 (["--columns", "fast"], "not 'fast'"),
                                 (["--columns", "swap-2"], "allow that with --swap"),
                                 (["--programs", "/dev/null"], "takes a folder"),
                                 (["--reference", str(DRIVER)], "not a file of results")):
            self.assertIn(cause, self.bench(*arguments, status=2).stderr)

    def test_the_mesh_joins_exactly_the_points_that_are_one_step_apart(self) -> None:
        inputs.metis_mesh(self.build / "mesh", 4)
        text = (self.build / "mesh").read_text()
        head, *lines = [list(map(int, line.split())) for line in text.splitlines()]
        points = [(x, y, z) for x in range(4) for y in range(4) for z in range(4)]
        self.assertEqual(lines, [[index + 1 for index, other in enumerate(points)
                                  if sum(abs(a - b) for a, b in zip(point, other)) == 1] for point in points])
        self.assertEqual(head, [64, sum(map(len, lines)) // 2])

    def test_the_communities_are_a_simple_undirected_graph(self) -> None:
        inputs.vite_communities(self.build / "graph", 100)
        content = (self.build / "graph").read_bytes()
        vertices, count, *offsets = struct.unpack_from("103q", content)
        heads, weights = zip(*struct.iter_unpack("qd", content[103 * 8:]))
        arcs = {(tail, head) for tail in range(100) for head in heads[offsets[tail]:offsets[tail + 1]]}
        self.assertEqual((vertices, len(heads), len(arcs), set(weights)), (100, count, count, {1}))
        self.assertEqual(arcs, {(head, tail) for tail, head in arcs if head != tail})


class Capped(FakeBuild):
    def setUp(self) -> None:
        super().setUp()
        self.command += ["--programs", str(self.build)]
        self.program("petsc/bin/python", "")
        self.program("petsc/bin/mpiexec", f"{HOLD}; {POISSON}")

    def trial(self) -> Any:
        return self.rows()[0]["trial"]

    def outcomes(self) -> list[str]:
        return [each["outcome"] for name, each in self.trial()["cells"].items() if name != "memory-2"]

    def test_gives_bdmpi_a_third_of_the_peak_one_thread_and_no_other_flag(self) -> None:
        self.program("bin/bdmpiexec", f"echo $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS $* "
                                      f">> {self.build}/calls; [ $2 = 2 ] || {HOLD}; {POISSON}")
        self.assertIn("killed at", self.bench("app-gamg", "--repeats", "2").stdout)
        calls = (self.build / "calls").read_text().splitlines()
        self.assertEqual([call.partition(" /")[0] for call in calls],
                         ["1 1 -n 2 -nr 2", "1 1 -n 8 -nr 2", "1 1 -n 2 -nr 2"])
        self.assertEqual(self.outcomes(), ["", "killed"])
        self.assertGreater(self.trial()["peak"], 96 * MIB)
        self.assertEqual(self.trial()["cap"] // MIB, self.trial()["peak"] // 3 // MIB)

    def test_refuses_a_wrong_answer_and_keeps_the_other_column(self) -> None:
        for script, cause in (("echo maximum 0.05; echo norm 25.001", "gave norm 25.001, but MPICH"),
                              ("echo maximum nan; echo norm 25", "printed no maximum"),
                              (f"{POISSON}; exit 3", "ended with status 3")):
            self.program("bin/bdmpiexec", f"if [ $2 = 2 ]; then {script}\n"
                                          "else echo maximum 0.05; echo norm 25.0000000001; fi")
            self.assertIn(cause, self.bench("app-mumps", status=1).stdout)
            self.assertEqual(self.outcomes(), ["failed", ""])

    def test_a_time_out_is_a_result(self) -> None:
        self.program("bin/bdmpiexec", "exec sleep 200")
        printed = self.bench("app-gamg", "--columns", "bdmpi-8", "--time-limit", "1").stdout
        self.assertIn("timed out at", printed)
        self.assertEqual(self.outcomes(), ["timed out"])

    def test_takes_a_reference_only_for_the_same_problem(self) -> None:
        self.bench("app-gamg", "--columns", "none")
        stored, reference = self.trial(), self.build / "reference.json"
        self.output.rename(reference)
        self.program("petsc/bin/mpiexec", "exit 3")
        self.program("bin/bdmpiexec", POISSON)
        self.bench("app-gamg", "--reference", str(reference))
        self.assertEqual((self.trial()["cap"], self.trial()["cells"]["memory-2"], self.outcomes()),
                         (stored["cap"], stored["cells"]["memory-2"], ["", ""]))
        reference.write_text(reference.read_text().replace("-ksp_rtol 1e-8", "-ksp_rtol 1e-3"))
        self.assertIn("status 3", self.bench("app-gamg", "--reference", str(reference), status=1).stderr)

    def test_graph500_is_stopped_after_a_valid_search_and_refused_without_one(self) -> None:
        self.program("graph500/src/graph500_reference_bfs", "")
        valid = "echo Running BFS 0; echo Running BFS 1; exec sleep 200"
        self.program("mpiexec", f"{HOLD}; {valid}")
        self.program("bin/bdmpiexec", f"if [ $2 = 2 ]; then {valid}; fi; echo Running BFS 0; echo failed")
        self.assertIn("printed no valid search", self.bench("app-graph500", status=1).stderr)
        self.assertEqual(self.outcomes(), ["", "failed"])

    def test_compares_an_answer_that_depends_on_the_ranks_with_as_many(self) -> None:
        self.program("kahip/bin/parhip", "")
        cut = "echo 'log>final balance 1.03'; echo 'log>final edge cut'"
        self.program("kahip/bin/mpiexec", f"{HOLD}; {cut} 500$2")
        self.program("bin/bdmpiexec", f"{cut} 5002")
        self.assertIn("bdmpi-8 gave cut 5002, but MPICH in memory 5008",
                      self.bench("app-parhip", status=1).stderr)

    def test_reports_programs_that_are_kept_aside_apart(self) -> None:
        self.program("CloverLeaf_ref/clover_leaf", "")
        energy = "grep -q end_step clover.in && echo 'Test problem   1 is within   0.2133336E+05% of'"
        self.program("mpiexec", f"{HOLD}; {energy}")
        self.program("bin/bdmpiexec", f"{POISSON}; {energy} || true")
        printed = self.bench("app-gamg", "aside-cloverleaf", "--aside", "--columns", "bdmpi-2").stdout
        tuned, aside = printed.split("Programs kept aside")
        self.assertEqual([("cloverleaf" in part, "1 of 1" in part) for part in (tuned, aside)],
                         [(False, True), (True, True)])


if __name__ == "__main__":
    unittest.main()
