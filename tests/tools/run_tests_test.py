"""How the test driver counts, above all when a suite does not end well."""

import sys
import unittest
from pathlib import Path

from run_tests import Counts, Suite, count_googletest, count_required_jobs, count_unittest, run_suite


class CountingTest(unittest.TestCase):
    def test_reads_googletests_summary(self) -> None:
        output = "[  FAILED  ] A.B (0 ms)\n[  PASSED  ] 7 tests.\n[  SKIPPED ] 2 tests.\n[  FAILED  ] 1 test, listed"
        self.assertEqual(count_googletest(output), Counts(7, 1, 2))

    def test_reads_unittests_summary(self) -> None:
        output = "Ran 9 tests in 1s\n\nFAILED (failures=1, errors=2, skipped=1)\n"
        self.assertEqual(count_unittest(output), Counts(5, 3, 1))

    def test_a_required_job_that_is_skipped_has_failed(self) -> None:
        output = "PASS /c/a.amber\nSKIP /c/b.amber\nSKIP /c/c.amber\n1 passed, 0 failed, 2 skipped\n"
        self.assertEqual(count_required_jobs({Path("/c/b.amber")}, output), Counts(1, 1, 1))

    def test_a_program_that_ends_without_a_summary_has_failed(self) -> None:
        counts, _ = run_suite(Suite("silent", [sys.executable, "-c", ""], count_googletest))
        self.assertEqual(counts, Counts(failed=1))

    def test_a_program_that_fails_after_its_summary_has_failed(self) -> None:
        script = "print('[  PASSED  ] 3 tests.'); raise SystemExit(23)"
        counts, _ = run_suite(Suite("leaky", [sys.executable, "-c", script], count_googletest))
        self.assertEqual(counts, Counts(passed=3, failed=1))
