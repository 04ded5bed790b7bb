"""The checker on real shaders: no false findings, and none missed when a barrier is taken out."""

import json
import os
import re
import unittest
from pathlib import Path

from program import ROOT, ProgramTest

WORKLOADS = sorted((ROOT / "bench/workloads").rglob("*.amber"))
CORPUS = Path(os.environ.get("LANEWISE_CORPUS") or ROOT.parent / "shared/corpus").absolute() / "amber/compute"

SAME_VALUES = "every workgroup or invocation writes the same values to the same place"
LAYOUT = "cts/compute/workgroup_memory_explicit_layout"
# By job and kind.
TRUE_FINDINGS = {
    ("amber/compute_push_constant_and_ssbo", "data-race"): SAME_VALUES,
    ("cts/non_robust_buffer_access/unexecuted_oob_overflow", "data-race"): SAME_VALUES,
    (f"{LAYOUT}/zero_ext_block", "data-race"): SAME_VALUES,
    (f"{LAYOUT}/zero_ext_other_block", "data-race"): SAME_VALUES,
    (f"{LAYOUT}/zero_ext_block_with_offset", "data-race"): SAME_VALUES,
    (f"{LAYOUT}/zero_ext_block_with_offset", "uninitialized"): "it copies out a block of which only half is zeroed",
    (f"{LAYOUT}/copy_memory_two_invocations", "data-race"): f"{SAME_VALUES}; and its barrier has no memory semantics",
    ("cts/memory_model/message_passing/permuted_index/release_acquire_atomic_payload", "data-race"):
        "it reads the payload whether or not it has seen the flag",
}

# By workload, and the barrier's place among its own.
NEEDLESS_BARRIERS = {("fft", 0): "in the first pass, each invocation reads only the points that it has written"}


def first_workgroups(job: str) -> str:
    """Only so much of a job as a race inside a workgroup needs."""
    job = re.sub(r"^(\s*RUN \S+) .*$", r"\1 1 1 1", job, flags=re.MULTILINE)
    return re.sub(r"^\s*EXPECT .*$", "", job, flags=re.MULTILINE)


class RealShaders(ProgramTest):
    def kinds_in(self, job: str | Path) -> set[str]:
        return {finding["kind"] for finding in json.loads(self.attempt("check", "--json", job).stdout)["findings"]}

    def test_the_workloads_have_no_findings(self) -> None:
        result = self.attempt("test", "--check", "--jobs", "1", ROOT / "bench/workloads")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertTrue(result.stdout.endswith(f"{len(WORKLOADS)} passed, 0 failed, 0 skipped\n"))

    def test_taking_out_any_needed_barrier_makes_a_race(self) -> None:
        tried = 0
        for workload in WORKLOADS:
            job = first_workgroups(workload.read_text())
            for number, barrier in enumerate(re.finditer(r"\b(barrier|subgroupBarrier)\(\);", job)):
                with self.subTest(workload=workload.stem, barrier=number):
                    self.write("job.amber", f"{job[:barrier.start()]};{job[barrier.end():]}")
                    is_needed = (workload.stem, number) not in NEEDLESS_BARRIERS
                    self.assertEqual(self.kinds_in("job.amber"), {"data-race"} if is_needed else set())
                    tried += 1
        self.assertGreater(tried, 25)

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
    def test_the_corpus_has_only_its_true_findings(self) -> None:
        result = self.attempt("test", "--check", CORPUS)
        failed = re.findall(r"^FAIL (.*)$", result.stdout, re.MULTILINE)
        found = {(str(Path(job).relative_to(CORPUS).with_suffix("")), kind)
                 for job in failed for kind in self.kinds_in(job) or {"another failure"}}
        self.assertEqual(found, set(TRUE_FINDINGS))
        self.assertGreater(result.stdout.count("PASS "), 100)
