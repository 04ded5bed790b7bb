#!/usr/bin/env python3
"""Times real programs on our Vulkan driver and on lavapipe. `./dev bench clients` starts it.

The two take turns, and the best of each counts. The status is 1 if a ratio is short of its bar.
"""

import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import llama
from compare import Timing, measure
from drivers import BENCH, OURS, PEERS, Driver, UsageError, find_peer, vulkan_driver

BUILD = BENCH.parent / "build/release"
MANIFEST = BUILD / "share/vulkan/icd.d/lanewise_icd.json"
ROUNDS = 3
WARM_RUNS = 3
# Width, height and batches: a power of two; radices 2, 3, 5 and 7; radices 11 and 13; two dimensions.
FFT_SHAPES = ["1024x1x256", "840x1x256", "143x1x1024", "256x128x8"]
BARS = {"llama.cpp, cold caches": 5, "llama.cpp, warm caches": 3, "VkFFT": 3}
MOST_OVERHEAD = 1.05


def fft_milliseconds(environment: dict[str, str]) -> float:
    """The program checks its own results."""
    done = subprocess.run([BUILD / "bin/vkfft", *FFT_SHAPES], env=os.environ | environment, text=True, check=False,
                          stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise UsageError(f"VkFFT ended with status {done.returncode}:\n{done.stdout}")
    return sum(float(json.loads(line)["best_ms"]) for line in done.stdout.splitlines() if line.startswith("{"))


def milliseconds(model: llama.Llama, driver: Driver) -> Iterator[float]:
    """In the order of the bars."""
    with tempfile.TemporaryDirectory() as cache:
        environment = driver.environment | {"XDG_CACHE_HOME": cache, "MESA_SHADER_CACHE_DIR": cache}
        yield 1000 * model.seconds(environment)
        yield 1000 * min(model.seconds(environment) for _ in range(WARM_RUNS))
        yield fft_milliseconds(environment)


def missed_by_clients(drivers: list[Driver]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        model = llama.Llama(Path(folder))
        rounds = [[list(milliseconds(model, driver)) for driver in drivers] for _ in range(ROUNDS)]
    print("| Program | lavapipe, ms | Lanewise, ms | Speedup | Bar |")
    for index, (name, bar) in enumerate(BARS.items()):
        theirs, ours = (min(each[driver][index] for each in rounds) for driver in range(len(drivers)))
        print(f"| {name} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.1f} | {bar} |", flush=True)
        if theirs / ours < bar:
            yield f"{name} is under {bar}"


def missed_by_workloads(through_vulkan: Driver) -> Iterator[str]:
    direct = Driver(OURS, [str(BUILD / "bin/lanewise"), "bench", "--json"])
    ratios = {}
    for job in sorted((BENCH / "workloads").rglob("*.amber")):
        slow, fast = measure([through_vulkan, direct], job, 30, 5, 120).values()
        if not isinstance(slow, Timing) or not isinstance(fast, Timing):
            raise UsageError(f"{job} failed: {slow}, {fast}")
        ratios[job.stem] = slow.best_ms / fast.best_ms
    mean = statistics.geometric_mean(ratios.values())
    print("Through the driver, against `lanewise bench`:", *(f"{name} {each:.2f}" for name, each in ratios.items()))
    print(f"The geometric mean is {mean:.3f}")
    if mean > MOST_OVERHEAD:
        yield f"the workloads take over {MOST_OVERHEAD} times as long through the driver"


def main() -> str | None:
    lavapipe = find_peer("LAVAPIPE", PEERS / f"new/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json")
    if not lavapipe or not llama.PROGRAM.exists():
        return "run `bench/install-peers clients` first"
    ours = vulkan_driver("driver", str(MANIFEST))
    try:
        missed = [*missed_by_clients([vulkan_driver("lavapipe", lavapipe), ours]), *missed_by_workloads(ours)]
    except UsageError as error:
        return str(error)
    return "; ".join(missed) or None


if __name__ == "__main__":
    sys.exit(main())
