"""Runs every test of the presets given, on all cores, and ends with one total. `./dev test` builds and starts it."""

import csv
import dataclasses
import functools
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import vulkan_driver
from project import ROOT, in_parallel, run

# The last is a folder of jobs beside the clone, which not everyone has.
JOB_FOLDERS = ["tests/jobs", "examples", "bench/workloads", "bench/draws", "../shared/workloads"]
# Results must not depend on the instruction set or on the width of a batch.
OTHER_CODE = ["--target x86-64-v2", "--target x86-64-v3", "--width 1", "--width 4", "--width 64"]
DEVICES = ["cpu", "reference"]
# Outside jobs, which not everyone has either.
CORPUS = Path(os.environ.get("LANEWISE_CORPUS") or ROOT.parent / "shared/corpus").absolute() / "amber"
UNSUPPORTED = {"multisample", "geometry-feature"}
# lavapipe cannot sample this format.
NOT_ON_VULKAN = {CORPUS / "draw/cts/texture/texel_buffer/uniform/srgb/r8_srgb.amber"}
SUITE_SECONDS = 1800
JOB_SECONDS = 300


@dataclasses.dataclass(frozen=True)
class Counts:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped)


def number(pattern: str, output: str) -> int:
    """The number in the last match."""
    found = re.findall(pattern, output, re.MULTILINE)
    return int(found[-1]) if found else 0


def count_googletest(output: str) -> Counts | None:
    if not re.search(r"^\[  PASSED  \] \d+ test", output, re.MULTILINE):
        return None
    return Counts(*(number(rf"^\[ +{word} +\] (\d+) test", output) for word in ("PASSED", "FAILED", "SKIPPED")))


def count_unittest(output: str) -> Counts | None:
    ran = number(r"^Ran (\d+) test", output)
    verdict = output.rstrip().rpartition("\n")[2]
    failed = number(r"failures=(\d+)", verdict) + number(r"errors=(\d+)", verdict)
    skipped = number(r"skipped=(\d+)", verdict)
    # One test can fail in several of its subtests.
    return Counts(max(ran - failed - skipped, 0), failed, skipped) if ran else None


def count_node_tests(output: str) -> Counts | None:
    passed, failed, cancelled, skipped = (
        number(rf"^# {word} (\d+)$", output) for word in ("pass", "fail", "cancelled", "skipped")
    )
    return Counts(passed, failed + cancelled, skipped) if passed + failed else None


def count_jobs(output: str) -> Counts | None:
    found = re.search(r"^(\d+) passed, (\d+) failed, (\d+) skipped$", output, re.MULTILINE)
    return Counts(*map(int, found.groups())) if found else None


def unsupported_jobs(corpus: Path) -> set[Path]:
    with (corpus / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t")
        return {corpus / row["path"] for row in rows if UNSUPPORTED & set(row["needs"].split(","))}


def count_required_jobs(may_skip: set[Path], output: str) -> Counts | None:
    """Any other job that is skipped has failed."""
    counts = count_jobs(output)
    missed = sum(Path(path) not in may_skip for path in re.findall(r"^SKIP (.+)$", output, re.MULTILINE))
    return counts + Counts(failed=missed, skipped=-missed) if counts else None


def count_validated_jobs(may_skip: set[Path], output: str) -> Counts | None:
    counts = count_required_jobs(may_skip, output)
    return counts + Counts(failed=len(re.findall(r"Validation (Error|Warning)", output))) if counts else None


@dataclasses.dataclass(frozen=True)
class Suite:
    name: str
    command: list[str | Path]
    count: Callable[[str], Counts | None]
    environment: dict[str, str] = dataclasses.field(default_factory=dict)


def python_suites(label: str, folder: str, environment: dict[str, str]) -> Iterator[Suite]:
    for file in sorted((ROOT / folder).glob("*_test.py")):
        command: list[str | Path] = [sys.executable, "-m", "unittest", "discover", "-s", folder, "-p", file.name]
        yield Suite(f"{label}{folder}/{file.name}", command, count_unittest, environment)


def suites_of(preset: str) -> Iterator[Suite]:
    programs = ROOT / "build" / preset / "bin"
    if preset == "threads":
        alone: list[str | Path] = [programs / "tests/driver_tests", "--gtest_brief=1", "--gtest_color=no"]
        yield Suite("threads driver_tests", alone, count_googletest)
        return
    shards = min(len(os.sched_getaffinity(0)), 4)
    for program in sorted((programs / "tests").iterdir()):
        for shard in range(shards):
            sharding = {"GTEST_TOTAL_SHARDS": str(shards), "GTEST_SHARD_INDEX": str(shard)}
            command: list[str | Path] = [program, "--gtest_brief=1", "--gtest_color=no"]
            yield Suite(f"{preset} {program.name} {shard + 1}/{shards}", command, count_googletest, sharding)
    if preset != "sanitize":  # whose driver does not load into a program built without it
        yield from python_suites(f"{preset} ", "tests/driver", {"LANEWISE": str(programs / "lanewise")})
    yield from python_suites(f"{preset} ", "tests/cli", {"LANEWISE": str(programs / "lanewise")})
    command = ["node", "--test", "--test-reporter=tap", *sorted((ROOT / "tests/dap").glob("*_test.js"))]
    environment = {"LANEWISE": str(programs / "lanewise"), "NODE_PATH": str(ROOT / "build/npm/node_modules")}
    yield Suite(f"{preset} tests/dap", command, count_node_tests, environment)
    for folder in JOB_FOLDERS:
        if (ROOT / folder).is_dir():
            command = [programs / "lanewise", "test", "--timeout", str(JOB_SECONDS), folder]
            yield Suite(f"{preset} {folder}", command, count_jobs)
    for flags in [*OTHER_CODE, "--device reference"]:
        command = [programs / "lanewise", "test", "--timeout", str(JOB_SECONDS), *flags.split(), "tests/jobs"]
        yield Suite(f"{preset} tests/jobs {flags}", command, count_jobs)
    if (CORPUS / "compute").is_dir():
        count = functools.partial(count_required_jobs, unsupported_jobs(CORPUS))
        for device in DEVICES:
            command = [programs / "lanewise", "test", "--timeout", str(JOB_SECONDS), "--device", device]
            yield Suite(f"{preset} corpus --device {device}", [*command, CORPUS / "compute", CORPUS / "draw"], count)
        if preset != "sanitize":
            manifest = programs.parent / "share/vulkan/icd.d/lanewise_icd.json"
            command = [programs / "lanewise", "test", "--timeout", str(JOB_SECONDS), "--device", "vulkan"]
            environment = {"VK_DRIVER_FILES": str(manifest), "VK_INSTANCE_LAYERS": ""}
            yield Suite(f"{preset} corpus on the driver", [*command, CORPUS / "compute"], count, environment)
    if vulkan_driver.HAS_RECENT:
        folders = [folder for folder in (ROOT / "bench", CORPUS / "compute", CORPUS / "draw") if folder.is_dir()]
        may_skip = NOT_ON_VULKAN | (unsupported_jobs(CORPUS) if CORPUS.is_dir() else set())
        count = functools.partial(count_validated_jobs, may_skip)
        command = [programs / "lanewise", "test", "--timeout", str(JOB_SECONDS), "--device", "vulkan", *folders]
        yield Suite(f"{preset} workloads and corpus --device vulkan", command, count)


def with_needs_of(preset: str, suite: Suite) -> Suite:
    if preset != "sanitize":
        return suite
    preload = {"LD_PRELOAD": str(ROOT / "build/sanitize/lib/libsanitizer_settings.so")}
    # Frames are many times larger, and some tests nest as deep as the limits allow.
    command: list[str | Path] = ["prlimit", f"--stack={128 << 20}:", *suite.command]
    return dataclasses.replace(suite, command=command, environment=suite.environment | preload)


def run_suite(suite: Suite) -> tuple[Counts, str]:
    """The counts, and what to print. A suite that crashes or hangs counts as one failure."""
    start = time.monotonic()
    try:
        environment = {"LANEWISE_CACHE": "off"} | vulkan_driver.ENVIRONMENT | suite.environment
        result = run(suite.command, environment, SUITE_SECONDS)
    except subprocess.TimeoutExpired:
        return Counts(failed=1), f"FAIL {suite.name}: still running after {SUITE_SECONDS} s"
    counts = suite.count(result.stdout) or Counts(failed=1)
    if result.returncode != 0 and counts.failed == 0:
        counts += Counts(failed=1)
    if counts.failed:
        quoted = "".join(f"  | {line}\n" for line in result.stdout.splitlines())
        return counts, f"{quoted}FAIL {suite.name}: exit status {result.returncode}"
    return counts, f"ok   {suite.name}: {counts.passed} in {time.monotonic() - start:.1f} s"


def main() -> int:
    suites = [with_needs_of(preset, suite) for preset in sys.argv[1:] for suite in suites_of(preset)]
    suites += python_suites("", "tests/tools", {"PYTHONPATH": f"{ROOT / 'tools'}{os.pathsep}{ROOT / 'bench'}"})
    total = Counts()
    for counts, report in in_parallel(run_suite, suites):
        print(report, flush=True)
        total += counts
    print(f"{total.passed} passed, {total.failed} failed, {total.skipped} skipped")
    return 1 if total.failed else 0


if __name__ == "__main__":
    sys.exit(main())
