#!/usr/bin/env python3
"""Times jobs on several drivers and compares them. `./dev bench` starts it.

With no --driver, the drivers are the peers that are installed (bench/install-peers) and then Lanewise. With no path,
the jobs are bench/workloads.

A driver is a Vulkan ICD manifest (a .json file, run through vkbench) or a command line that takes `--runs N FILE` and
prints vkbench's JSON line. The drivers take turns on each workload, so that noise hits them alike, and each keeps its
best round. Compiled-code caches are off unless the environment says otherwise.

A column "vs NAME" is that driver's time divided by Lanewise's: above 1, Lanewise is faster. In JSON, a speedup is the
first driver's time divided by this driver's. Both count only the workloads that the two drivers passed in every round.

--json prints, with null for whatever could not be measured:
    {"baseline": NAME, "runs": N, "rounds": R,
     "workloads": {WORKLOAD: {NAME: {"ok", "best_ms", "median_ms", "startup_ms", "speedup", "error"}}},
     "drivers": {NAME: {"device", "geomean_speedup", "min_speedup", "compared", "median_startup_ms", "failed"}}}

Exit status: 0 the comparison was made, even if workloads failed; 2 bad usage, or a peer does not build.
"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import json
import math
import os
import signal
import statistics
import subprocess
import sys
from pathlib import Path

from drivers import BENCH, OURS, Driver, UsageError, installed_drivers, parse_driver


@dataclasses.dataclass(frozen=True)
class Timing:
    best_ms: float
    median_ms: float
    startup_ms: float
    device: str


@dataclasses.dataclass(frozen=True)
class Failure:
    reason: str


@dataclasses.dataclass(frozen=True)
class Cell:
    """One driver on one workload."""

    ok: bool
    best_ms: float | None = None
    median_ms: float | None = None
    startup_ms: float | None = None
    speedup: float | None = None
    error: str | None = None


@dataclasses.dataclass(frozen=True)
class Summary:
    """One driver on all workloads."""

    device: str | None
    geomean_speedup: float | None
    min_speedup: float | None
    compared: int
    median_startup_ms: float | None
    failed: list[str]


@dataclasses.dataclass(frozen=True)
class Report:
    baseline: str
    runs: int
    rounds: int
    workloads: dict[str, dict[str, Cell]]
    drivers: dict[str, Summary]


def find_workloads(paths: list[Path]) -> dict[str, Path]:
    """Names each workload by its file's stem, or by its path where two share a stem."""
    files: list[Path] = []
    for path in paths:
        found = sorted(path.rglob("*.amber")) if path.is_dir() else [path]
        if not found or not path.exists():
            raise UsageError(f"no workload at {path}")
        files += [file for file in found if file not in files]
    stems = [file.stem for file in files]
    return {file.stem if stems.count(file.stem) == 1 else str(file): file for file in files}


def read_result(output: str, errors: str, status: int) -> Timing | Failure:
    complaint = next(reversed(errors.strip().splitlines()), f"exit status {status}")
    lines = [line for line in output.splitlines() if line.startswith("{")]
    if status != 0 or not lines:
        return Failure(complaint if status != 0 else "no JSON line was printed")
    try:
        line = json.loads(lines[-1])
        if line["ok"] is not True:
            return Failure(complaint)
        timing = Timing(float(line["best_ms"]), float(line["median_ms"]), float(line["startup_ms"]), line["device"])
    except (KeyError, TypeError, ValueError) as error:
        return Failure(f"bad JSON line: {error!r}")
    return timing if 0 < timing.best_ms < math.inf else Failure(f"best_ms is {timing.best_ms}")


def run_once(driver: Driver, file: Path, runs: int, timeout: float) -> Timing | Failure:
    environment = {"MESA_SHADER_CACHE_DISABLE": "true", "LANEWISE_CACHE": "off", **os.environ, **driver.environment}
    with subprocess.Popen(
        [*driver.command, "--runs", str(runs), str(file)],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            return Failure(f"timed out after {timeout:g} s")
        finally:
            if process.returncode is None:  # timed out or interrupted: its children go with it
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    return read_result(output, errors, process.wait())


def best_of(earlier: Timing | None, latest: Timing | Failure) -> Timing | Failure:
    if earlier is None or isinstance(latest, Failure):
        return latest
    return Timing(
        min(earlier.best_ms, latest.best_ms),
        min(earlier.median_ms, latest.median_ms),
        min(earlier.startup_ms, latest.startup_ms),
        latest.device,
    )


def measure(drivers: list[Driver], file: Path, runs: int, rounds: int, timeout: float) -> dict[str, Timing | Failure]:
    results: dict[str, Timing | Failure] = {}
    for _ in range(rounds):
        for driver in drivers:
            earlier = results.get(driver.name)
            if not isinstance(earlier, Failure):
                results[driver.name] = best_of(earlier, run_once(driver, file, runs, timeout))
    return results


def to_cell(result: Timing | Failure, baseline: Timing | Failure) -> Cell:
    if isinstance(result, Failure):
        return Cell(ok=False, error=result.reason)
    speedup = baseline.best_ms / result.best_ms if isinstance(baseline, Timing) else None
    return Cell(True, result.best_ms, result.median_ms, result.startup_ms, speedup)


def summarise(cells: dict[str, Cell], timings: list[Timing]) -> Summary:
    speedups = [cell.speedup for cell in cells.values() if cell.speedup is not None]
    return Summary(
        device=timings[0].device if timings else None,
        geomean_speedup=statistics.geometric_mean(speedups) if speedups else None,
        min_speedup=min(speedups, default=None),
        compared=len(speedups),
        median_startup_ms=statistics.median(timing.startup_ms for timing in timings) if timings else None,
        failed=[workload for workload, cell in cells.items() if not cell.ok],
    )


def compare(drivers: list[Driver], files: dict[str, Path], runs: int, rounds: int, timeout: float) -> Report:
    baseline = drivers[0].name
    results = {}
    for workload, file in files.items():
        print(f"timing {workload}", file=sys.stderr)
        results[workload] = measure(drivers, file, runs, rounds, timeout)
    cells = {
        workload: {name: to_cell(result, row[baseline]) for name, result in row.items()}
        for workload, row in results.items()
    }
    summaries = {
        driver.name: summarise(
            {workload: row[driver.name] for workload, row in cells.items()},
            [result for row in results.values() if isinstance(result := row[driver.name], Timing)],
        )
        for driver in drivers
    }
    return Report(baseline, runs, rounds, cells, summaries)


def show(value: float | None, pattern: str) -> str:
    return "-" if value is None else pattern.format(value)


def ratio(slow: Cell, fast: Cell) -> float | None:
    return slow.best_ms / fast.best_ms if slow.best_ms and fast.best_ms else None


def table_rows(report: Report) -> list[list[str]]:
    """Each driver's time, then how many times faster Lanewise (or else the last driver) is than each of the others."""
    names = list(report.drivers)
    subject = OURS if OURS in names else names[-1]
    others = [name for name in names if name != subject]
    ratios = {
        name: {workload: ratio(cells[name], cells[subject]) for workload, cells in report.workloads.items()}
        for name in others
    }
    rows = [["workload", *(f"{name} ms" for name in names), *(f"vs {name}" for name in others)]]
    for workload, cells in report.workloads.items():
        times = [show(cells[name].best_ms, "{:.3f}") if cells[name].ok else "FAIL" for name in names]
        rows.append([workload, *times, *(show(ratios[name][workload], "{:.2f}x") for name in others)])
    if others:
        known = [[value for value in ratios[name].values() if value] for name in others]
        means = [f"(of {len(each)}) {statistics.geometric_mean(each):.2f}x" if each else "-" for each in known]
        rows.append(["geometric mean", *("" for _ in names), *means])
    startups = [show(summary.median_startup_ms, "{:.1f}") for summary in report.drivers.values()]
    return [*rows, ["median startup", *startups, *("" for _ in others)]]


def print_table(report: Report) -> None:
    rows = table_rows(report)
    widths = [max(map(len, column)) for column in zip(*rows)]
    for label, *values in rows:
        print("  ".join([label.ljust(widths[0]), *map(str.rjust, values, widths[1:])]).rstrip())
    print()
    for name, summary in report.drivers.items():
        print(f"{name}: {summary.device or 'nothing passed'}")
        for workload in summary.failed:
            print(f"  failed {workload}: {report.workloads[workload][name].error}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--driver", action="append", metavar="NAME=ICD.json|PROGRAM", help="first: the baseline")
    parser.add_argument("--runs", type=positive, default=5, metavar="N", help="timed repeats in a round (default 5)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="R", help="turns for each driver (default 3)")
    parser.add_argument("--timeout", type=positive, default=120, metavar="SECONDS", help="for one turn (default 120)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("paths", nargs="*", type=Path, default=[BENCH / "workloads"], metavar="FILE_OR_DIR")
    options = parser.parse_args()
    try:
        files = find_workloads(options.paths)
        drivers = [parse_driver(text) for text in options.driver] if options.driver else installed_drivers()
        if len({driver.name for driver in drivers}) < len(drivers):
            raise UsageError("two drivers have the same name")
        report = compare(drivers, files, options.runs, options.rounds, options.timeout)
    except (UsageError, OSError, ValueError) as error:
        parser.error(str(error))
    if options.json:
        print(json.dumps(dataclasses.asdict(report), indent=1))
    else:
        print_table(report)
    return 0


if __name__ == "__main__":
    sys.exit(main())
