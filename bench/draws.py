"""Times bench/draws on lavapipe and on the cpu device, in turns. `./dev bench draws` starts it.

Exit status: 0 every speedup is at its bar; 1 one is not, or a job failed.
"""

import sys

import vulkan_driver
from compare import compare, find_workloads, print_table
from drivers import BENCH, OURS, Driver

LEAST_SPEEDUPS = {"mesh": 1.0, "procedural": 2.0, "textured": 2.0}


def main() -> int:
    bench = [str(BENCH.parent / "build/release/bin/lanewise"), "bench", "--json"]
    manifest = vulkan_driver.ENVIRONMENT["VK_ICD_FILENAMES"]
    only_it = {"VK_ICD_FILENAMES": manifest, "VK_DRIVER_FILES": manifest}
    lavapipe = Driver("lavapipe", [*bench, "--device", "vulkan"], only_it)
    report = compare([lavapipe, Driver(OURS, bench)], find_workloads([BENCH / "draws"]), runs=20, rounds=5, timeout=120)
    print_table(report)
    short = [name for name, least in LEAST_SPEEDUPS.items() if (report.workloads[name][OURS].speedup or 0) < least]
    for name in short:
        print(f"{name} is under its bar of {LEAST_SPEEDUPS[name]:g}x")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
