"""The arithmetic of the benchmark table."""

import unittest

from compare import Cell, Failure, Report, Summary, read_result, table_rows


class CompareTest(unittest.TestCase):
    def test_the_mean_counts_only_what_both_drivers_passed(self) -> None:
        ours = Cell(True, 1.0)
        workloads = {
            "a": {"peer": Cell(True, 2.0), "lanewise": ours},
            "b": {"peer": Cell(True, 8.0), "lanewise": ours},
            "c": {"peer": Cell(False), "lanewise": ours},
        }
        summary = Summary(None, None, None, 0, None, [])
        rows = table_rows(Report("peer", 1, 1, workloads, {"peer": summary, "lanewise": summary}))
        self.assertEqual([row[-1] for row in rows[:5]], ["vs peer", "2.00x", "8.00x", "-", "(of 2) 4.00x"])

    def test_a_wrong_result_has_no_time(self) -> None:
        line = '{"ok": false, "best_ms": 1, "median_ms": 1, "startup_ms": 1, "device": "d"}'
        self.assertEqual(read_result(line, "y is wrong\n", 0), Failure("y is wrong"))
