#!/usr/bin/env python3
"""Times `lanewise compile` beside glslangValidator, as whole processes. `./dev bench glsl` starts it.

README.md has the method. The status is 1 if a goal is missed.
"""

import csv
import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from drivers import BENCH

PROGRAM = BENCH.parent / "build/release/bin/lanewise"
CORPUS = Path(os.environ.get("LANEWISE_CORPUS") or BENCH.parent.parent / "shared/corpus").absolute() / "glsl"
ROUNDS = 9
LEAST_SPEEDUP = {"the median file": 10, "the largest file": 3}
# How much more a byte may cost in the tenfold shader. Caches and doubling vectors keep it from being 1.
MOST_GROWTH = 1.5

HEADER = """#version 450
layout(local_size_x = 64) in;
struct Body { vec3 at; float mass; };
layout(binding = 0) buffer Bodies { Body bodies[]; };
#define SOFTENED(d) (dot(d, d) + 0.01)
"""
FUNCTION = """
vec3 pull{n}(uint self, mat3 turn) {{
    vec3 sum = vec3({n}.5);
    for (uint other = 0u; other < uint(bodies.length()); other += {n}u + 1u) {{
        if (other == self) continue;
        vec3 d = turn * (bodies[other].at - bodies[self].at);
        sum += d.zxy * bodies[other].mass * inversesqrt(pow(SOFTENED(d), 3.0));
    }}
    return clamp(sum, -1.0, 1.0);
}}
"""


@dataclasses.dataclass(frozen=True, order=True)
class Cost:
    milliseconds: float
    megabytes: float


def cost_of(command: list[str | Path]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"glsl: this fails: {' '.join(map(str, command))}")
    return Cost((time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024)


def measure(name: str, shader: Path, folder: Path, rounds: int = ROUNDS) -> tuple[Cost, Cost]:
    common: list[str | Path] = [shader, "--target-env", "vulkan1.2", "-o", folder / "out.spv"]
    turns = [
        (cost_of([PROGRAM, "compile", *common]), cost_of(["glslangValidator", "-V", "--aml", "--amb", *common]))
        for _ in range(rounds)
    ]
    ours, theirs = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
    print(
        f"| {name} | {shader.stat().st_size:,} | {ours.milliseconds:.1f} | {theirs.milliseconds:.0f} "
        f"| {theirs.milliseconds / ours.milliseconds:.1f} | {ours.megabytes:.0f} | {theirs.megabytes:.0f} |"
    )
    return ours, theirs


def generated(folder: Path, size: int) -> Path:
    count = size // len(FUNCTION)
    calls = "".join(f"    bodies[id].at += pull{n}(id, mat3(2));\n" for n in range(count))
    main = f"void main() {{\n    uint id = gl_GlobalInvocationID.x;\n{calls}}}\n"
    shader = folder / "generated.comp"
    shader.write_text(HEADER + "".join(FUNCTION.format(n=n) for n in range(count)) + main)
    return shader


def core_files_by_size() -> list[Path]:
    with (CORPUS / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
        files = [CORPUS / row["path"] for row in rows if row["path"].startswith("accept") and row["scope"] == "core"]
    return sorted(files, key=lambda path: path.stat().st_size)


def missed_goals(folder: Path) -> list[str]:
    print("| Input | Bytes | Lanewise, ms | glslang, ms | Speedup | Lanewise, MB | glslang, MB |")
    files = core_files_by_size()
    missed = []
    for name, shader in zip(LEAST_SPEEDUP, (files[len(files) // 2], files[-1])):
        ours, theirs = measure(name, shader, folder)
        if theirs.milliseconds < LEAST_SPEEDUP[name] * ours.milliseconds:
            missed.append(f"the speedup on {name} is under {LEAST_SPEEDUP[name]}")
    once, tenfold = (
        measure(name, generated(folder, times * files[-1].stat().st_size), folder, rounds=3)[0]
        for name, times in (("dense code of that size", 1), ("ten times that", 10))
    )
    if any(more > MOST_GROWTH * 10 * less for less, more in zip(*map(dataclasses.astuple, (once, tenfold)))):
        missed.append("the cost of a byte grows with the shader")
    return missed


if __name__ == "__main__":
    if not CORPUS.is_dir():
        sys.exit(f"glsl: there is no {CORPUS}: set LANEWISE_CORPUS")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("; ".join(missed_goals(Path(scratch))) or None)
