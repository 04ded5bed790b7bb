"""The commands that take jobs: run, test and bench."""

import json
from xml.etree import ElementTree

from program import ENDLESS, ProgramTest

STORE = "layout(binding = 0) buffer B { uint v[]; }; void main() { v[1] = 7u; }"
RAY_TRACING = "#!amber\nPIPELINE ray_tracing p\nEND\n"


class JobsTest(ProgramTest):
    def write_suite(self) -> None:
        self.job("suite/a.amber", STORE, "EXPECT v IDX 0 EQ 0 7")
        self.job("suite/b.amber", STORE, "EXPECT v IDX 0 EQ 0 8")
        self.write("suite/deep/c.AMBER", RAY_TRACING)
        self.write("suite/e.amber", "#!amber\nNONSENSE\n")
        self.write("suite/notes.txt", "not a job")

    def test_a_failed_expectation_shows_its_line_index_and_values(self) -> None:
        self.write_suite()
        self.assertRegex(self.error_of("run suite/b.amber", 1), r"^suite/b.amber:12:\d+: .*7.*element 1.*expected 8")

    def test_run_tells_bad_input_from_what_is_unsupported(self) -> None:
        self.write_suite()
        self.assertRegex(self.error_of("run suite/e.amber", 2), "^suite/e.amber:2:1: error: .*NONSENSE")
        self.assertRegex(self.error_of("run suite/deep/c.AMBER", 3), "^suite/deep/c.AMBER:2:")
        self.assertIn("--size is for one shader", self.error_of("run suite/a.amber --size 4"))

    def test_every_job_is_reported_once_and_in_order(self) -> None:
        self.write_suite()
        for cores in ["1", "3"]:
            result = self.attempt("test", "suite", "suite/a.amber", "--jobs", cores)
            self.assertEqual(
                (result.returncode, result.stdout),
                (
                    1,
                    "PASS suite/a.amber\nFAIL suite/b.amber\nSKIP suite/deep/c.AMBER\nFAIL suite/e.amber\n"
                    "1 passed, 2 failed, 1 skipped\n",
                ),
            )
            self.assertIn("suite/b.amber:12:", result.stderr)

    def test_a_job_that_times_out_fails_alone(self) -> None:
        self.job("a.amber", ENDLESS)
        self.write("b.amber", RAY_TRACING)
        result = self.attempt("test", "a.amber", "b.amber", "--timeout", "0.3")
        self.assertEqual(result.stdout, "FAIL a.amber\nSKIP b.amber\n0 passed, 1 failed, 1 skipped\n")
        self.assertIn("time limit of 0.3 s", result.stderr)

    def test_shards_part_the_jobs(self) -> None:
        self.write_suite()
        shards = [self.attempt("test", "suite", "--shard", f"{index}/5") for index in range(1, 6)]
        lines = [line for shard in shards for line in shard.stdout.splitlines()[:-1]]
        self.assertEqual(lines, self.attempt("test", "suite").stdout.splitlines()[:-1])
        self.assertEqual([shard.returncode for shard in shards], [0, 1, 0, 1, 0])
        for shard in ["0/2", "3/2", "1", "a/b"]:
            self.assertIn("--shard takes I/N", self.error_of(f"test suite --shard {shard}"))

    def test_junit_holds_any_name_and_message_as_text(self) -> None:
        self.write_suite()
        self.write('suite/z<&">é.amber', b"#!amber\n]]></failure>\x01\xff\xef\xbf\xbf\n")
        self.attempt("test", "suite", "--junit", "results.xml")
        suite = ElementTree.parse(self.folder / "results.xml").getroot()[0]
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], ["5", "3", "1"])
        outcomes = [[child.tag for child in case] for case in suite]
        self.assertEqual(outcomes, [[], ["failure"], ["skipped"], ["failure"], ["failure"]])
        self.assertEqual(suite[4].get("name"), 'suite/z<&">é.amber')
        self.assertIn("]]></failure>", suite[4][0].text or "")

    def test_a_mistake_in_the_command_blames_no_job(self) -> None:
        self.write_suite()
        self.write("empty/notes.txt", "")
        for command in ["test", "bench"]:
            self.assertEqual(self.error_of(f"{command} no"), "no: error: cannot read it: No such file or directory")
            self.assertEqual(self.error_of(f"{command} empty"), "empty: error: there is no .amber file in it")
            self.assertIn("no device named 'abacus'", self.error_of(f"{command} suite --device abacus"))

    def test_bench_prints_a_line_for_every_job(self) -> None:
        self.write_suite()
        result = self.attempt("bench", "--json", "--runs", "3", "suite")
        lines = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertEqual(result.returncode, 1)
        self.assertEqual(list(lines[0]), ["name", "ok", "best_ms", "median_ms", "startup_ms", "device"])
        self.assertEqual(
            [(line["name"], line["ok"], line["best_ms"] is not None) for line in lines],
            [("a", True, True), ("b", False, True), ("c", False, False), ("e", False, False)],
        )
        self.assertLessEqual(lines[0]["best_ms"], lines[0]["median_ms"])
        table = self.output_of("bench suite/a.amber")
        self.assertRegex(table, r"^job +best ms +median ms +startup ms\na( +[\d.]+){3}\n$")
