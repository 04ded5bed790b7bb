#!/usr/bin/env python3
"""Measures every figure of docs/performance.md in one run, and rewrites its tables and its chart.

`./dev bench report` starts it. It needs all three peers, and takes a few minutes.
"""

import dataclasses
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from chart import draw_chart
from compare import Failure, Timing, find_workloads, measure
from drivers import BENCH, OURS, Driver, UsageError, installed_drivers

PAGE = BENCH.parent / "docs/performance.md"
RUNS, ROUNDS, TIMEOUT = 12, 3, 600
COMPUTE_BOUND = ["blackscholes", "bvh", "mandelbrot", "nbody", "raymarch", "sha256"]
BUFFER_MB = 256

MEMORY_JOB = """#!amber
SHADER compute kernel GLSL
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words {{ uint words[]; }};
shared uint tile[64];
void main() {{
    tile[gl_LocalInvocationIndex] = gl_WorkGroupID.y;
    barrier();
    if (gl_WorkGroupID.y == 0u) words[gl_GlobalInvocationID.x] = tile[63u - gl_LocalInvocationIndex] + 1u;
}}
END
BUFFER words DATA_TYPE uint32 SIZE {words} FILL 7
PIPELINE compute main
  ATTACH kernel
  BIND BUFFER words AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN main {groups} {groups} 1
EXPECT words IDX 0 EQ 1
"""

Timings = dict[str, Timing]


def timed(drivers: list[Driver], job: Path, runs: int = RUNS) -> Timings:
    print(f"timing {job.stem}", file=sys.stderr)
    timings = {}
    for name, result in measure(drivers, job, runs, ROUNDS, TIMEOUT).items():
        if isinstance(result, Failure):
            raise UsageError(f"{name} failed on {job}: {result.reason}")
        timings[name] = result
    return timings


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---", *("--:" for _ in heads[1:])], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def speedups(results: dict[str, Timings], peer: str) -> dict[str, float]:
    return {name: timings[peer].best_ms / timings[OURS].best_ms for name, timings in results.items()}


def spread(ratios: dict[str, float]) -> str:
    worst = min(ratios, key=ratios.__getitem__)
    return f"{statistics.geometric_mean(ratios.values()):.2f}; the least is {ratios[worst]:.2f}, on `{worst}`"


def megabytes_beyond_buffers(ours: Driver, folder: Path, groups: int) -> float:
    job = folder / "memory.amber"
    job.write_text(MEMORY_JOB.format(words=BUFFER_MB << 18, groups=groups))
    with subprocess.Popen([ours.command[0], "run", job], env=os.environ | {"LANEWISE_CACHE": "off"}) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise UsageError("the job that measures memory failed")
    return int(usage.ru_maxrss) / 1024 - BUFFER_MB


def repeated(job: Path, folder: Path, times: int) -> Path:
    """The job with its kernel's code so many times over. That may change its results, so it expects none."""
    calls = "once(); " * times
    pattern = r"(SHADER compute kernel .*?)void main\(\)(.*?\n)END"
    text = re.sub(pattern, rf"\1void once()\2void main() {{ {calls}}}\nEND", job.read_text(), count=1, flags=re.DOTALL)
    copy = folder / f"{job.stem} x{times}.amber"
    copy.write_text(re.sub(r"(?m)^EXPECT .*\n", "", text))
    return copy


def bars(core: dict[str, Timings], applied: dict[str, Timings], drivers: dict[str, Driver], folder: Path) -> str:
    ours, results, jobs = drivers[OURS], core | applied, find_workloads([BENCH / "workloads"])
    cold, warm, theirs = (
        statistics.median(timings[name].startup_ms for timings in results.values())
        for name in (OURS, "warm", "lavapipe")
    )
    empty = timed([drivers["lavapipe"], drivers["swiftshader"], ours], BENCH / "empty_dispatch.amber", runs=200)
    by_cores = [Driver("one", [*ours.command, "--jobs", "1"]), Driver(OURS, [*ours.command, "--jobs", "2"])]
    scaling = speedups({name: timed(by_cores, jobs[name]) for name in COMPUTE_BOUND}, "one")
    memory = [megabytes_beyond_buffers(ours, folder, groups) for groups in (1, 8192)]
    largest = max(results, key=lambda name: results[name][OURS].startup_ms)
    growth = [timed([ours], repeated(jobs[largest], folder, times), runs=1)[OURS].startup_ms for times in (1, 2, 5, 10)]
    rows = [
        (f"speed over ISPC's, on the {len(core)} basic workloads", spread(speedups(core, "ispc"))),
        (f"the same on the {len(applied)} applied ones", spread(speedups(applied, "ispc"))),
        ("speed over lavapipe's, on the basic workloads", spread(speedups(core, "lavapipe"))),
        ("the same on the applied ones", spread(speedups(applied, "lavapipe"))),
        ("start-up with the cache off, median", f"{cold:.1f} ms, or {cold / theirs:.2f} of lavapipe's {theirs:.0f} ms"),
        ("start-up with a warm cache, median", f"{warm:.1f} ms, or {warm / theirs:.3f} of that"),
        ("an empty dispatch", "; ".join(f"{name} {each.median_ms * 1000:.1f} µs" for name, each in empty.items())),
        ("two cores over one, where arithmetic is the limit", spread(scaling)),
        ("peak memory beyond the buffers", "{:.0f} MB for one workgroup, and {:.0f} MB for 2^26".format(*memory)),
        (f"start-up of `{largest}` at 1, 2, 5 and 10 times its size", ", ".join(f"{ms:.0f}" for ms in growth) + " ms"),
    ]
    return table(["Measure", "Result"], rows).replace("--:", "---")


def workloads(results: dict[str, Timings]) -> str:
    heads = ["Workload", "lavapipe, ms", "ISPC, ms", "Lanewise, ms", "Over lavapipe", "Over ISPC", "Start-up, ms"]
    over_lavapipe, over_ispc = speedups(results, "lavapipe"), speedups(results, "ispc")
    rows = [
        [f"`{name}`", *(f"{timings[driver].best_ms:.2f}" for driver in ("lavapipe", "ispc", OURS))]
        + [f"{over_lavapipe[name]:.1f}", f"{over_ispc[name]:.2f}", f"{timings[OURS].startup_ms:.0f}"]
        for name, timings in results.items()
    ]
    return table(heads, rows)


def machine(timings: Timings) -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    rows = [("CPU", f"{model}, {len(os.sched_getaffinity(0))} cores")]
    rows += [(name, timings[name].device) for name in ("lavapipe", "ispc", OURS)]
    return table(["Part", "As it names itself"], rows).replace("--:", "---")


def main() -> None:
    drivers = {driver.name: driver for driver in installed_drivers()}
    if len(drivers) < 4:
        raise UsageError("the report needs every peer")
    with tempfile.TemporaryDirectory() as folder:
        cached = {"LANEWISE_CACHE": "on", "XDG_CACHE_HOME": folder}
        compared = [drivers[name] for name in ("lavapipe", "ispc", OURS)]
        compared.append(dataclasses.replace(drivers[OURS], name="warm", environment=cached))
        core, applied = (
            {job.stem: timed(compared, job) for job in sorted((BENCH / place).glob("*.amber"))}
            for place in ("workloads", "workloads/applied")
        )
        parts = {"bars": bars(core, applied, drivers, Path(folder))}
    parts |= {"workloads": workloads(core | applied), "machine": machine(next(iter(core.values())))}

    text = PAGE.read_text()
    for name, part in parts.items():
        before, mark, rest = text.partition(f"<!-- {name} -->\n")
        text = before + mark + part + rest[rest.index("<!-- end -->"):]
    PAGE.write_text(text)
    draw_chart(speedups(core | applied, "ispc"), speedups(core | applied, "lavapipe"), PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(f"report: {error}")
