#!/usr/bin/env python3
"""Measures the checker and the debugger against plain runs on the reference device. `./dev bench inspection` starts it.

Each figure is a ratio of two measurements of this run. The status is 1 if one is past its bar.
"""

import dataclasses
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from drivers import BENCH

PROGRAM = Path(os.environ.get("LANEWISE", BENCH.parent / "build/release/bin/lanewise")).resolve()
ROUNDS = 3
MOST_CHECK_TIME = 5
MOST_SHADOW_MEMORY = 8
# For two times that should be the same.
MOST_DIFFERENCE = 2
MOST_CONTINUE_TIME = 4
MOST_CONDITION_TIME = 10
STEPS_BACK = 2000

COMPUTE = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Length { uint turns; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    uint hash = id;
    for (uint turn = 0u; turn < turns; ++turn) {
        hash = hash * 747796405u + 1u;
        data[id] = hash;
    }
    data[id] += 1u;
}
"""
FRAGMENT = """#version 450
layout(location = 0) out vec4 color;
void main() {
    vec2 uv = gl_FragCoord.xy / 1024.0;
    color = vec4(uv, 0, 1);
}
"""
MILLION = "s.comp --size 1048576 --out data=out.bin:1048576 --set turns=4"


@dataclasses.dataclass(frozen=True, order=True)
class Cost:
    seconds: float  # of the CPU
    peak_bytes: int


@dataclasses.dataclass(frozen=True)
class Figure:
    name: str
    measured: float
    against: float
    unit: str
    bar: float


def cost_of(arguments: list[str], folder: Path, commands: str = "", awaited: str = "") -> Cost:
    with tempfile.TemporaryFile("w+") as typed, tempfile.TemporaryFile("w+") as said:
        typed.write(commands)
        typed.seek(0)
        with subprocess.Popen([PROGRAM, *arguments], cwd=folder, stdin=typed, stdout=said, stderr=said) as process:
            _, status, usage = os.wait4(process.pid, 0)
        said.seek(0)
        text = said.read()
    if status != 0 or awaited not in text:
        sys.exit(f"{text}inspection: this fails: lanewise {' '.join(arguments)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def least_milliseconds(arguments: str, folder: Path, commands: str = "", awaited: str = "") -> float:
    return 1000 * min(cost_of(arguments.split(), folder, commands, awaited) for _ in range(ROUNDS)).seconds


def buffer_bytes(job: Path) -> int:
    """The workloads touch all of their buffers, whose scalars have 32 bits."""
    found = re.findall(r"^BUFFER \w+ DATA_TYPE (?:vec(\d))?\S+ SIZE (\d+)", job.read_text(), re.MULTILINE)
    return sum(4 * int(components or 1) * int(count) for components, count in found)


def checker_figures(folder: Path) -> Iterator[Figure]:
    for job in sorted((BENCH / "workloads").glob("*.amber")):
        commands = (["run", "--device", "reference", str(job)], ["check", str(job)])
        turns = [[cost_of(command, folder) for command in commands] for _ in range(ROUNDS)]
        plain, checked = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
        yield Figure(f"check {job.stem}: time", checked.seconds, plain.seconds, "s", MOST_CHECK_TIME)
        growth = max(checked.peak_bytes - plain.peak_bytes, 0)
        yield Figure(f"check {job.stem}: memory", growth / 1e6, buffer_bytes(job) / 1e6, "MB", MOST_SHADOW_MEMORY)


def milliseconds_back(folder: Path, turn: int) -> float:
    """Of the steps alone, so the debugger is asked for each part in turn."""
    arguments = ["debug", *"s.comp --size 64 --out data=out.bin:64 --set turns=1000000 --invocation 0".split()]
    pipe = subprocess.PIPE
    with subprocess.Popen([PROGRAM, *arguments], cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:

        def milliseconds(commands: str) -> float:
            assert process.stdin and process.stdout
            start = time.perf_counter()
            print(commands, "print 12345", sep="\n", file=process.stdin, flush=True)
            if "12345 = 12345\n" not in process.stdout:
                sys.exit("inspection: the debugger has ended")
            return 1000 * (time.perf_counter() - start)

        milliseconds(f"tbreak 9 if turn == {turn}\ncontinue")
        return min(milliseconds(f"reverse-step {STEPS_BACK}") for _ in range(ROUNDS))


def debugger_figures(folder: Path) -> Iterator[Figure]:
    (folder / "s.comp").write_text(COMPUTE)
    (folder / "s.frag").write_text(FRAGMENT)
    for name, arguments, line, first, last in (
        ("invocation", f"debug {MILLION} --invocation", 12, "0", "1048575"),
        ("pixel", "debug s.frag --size 1024,1024 --out color=out.png --pixel", 5, "0,0", "1023,1023"),
    ):
        late, early = (
            least_milliseconds(f"{arguments} {chosen}", folder, f"break {line}\ncontinue\n", "Breakpoint 1, in")
            for chosen in (last, first)
        )
        yield Figure(f"a breakpoint in the last {name}, against the first", late, early, "ms", MOST_DIFFERENCE)

    late, early = (milliseconds_back(folder, turn) for turn in (999_000, 3000))
    yield Figure(f"{STEPS_BACK} steps back, late against early", late, early, "ms", MOST_DIFFERENCE)

    plain = least_milliseconds(f"run --device reference {MILLION}", folder)
    for name, commands, awaited, bar in (
        ("continue to the end", "continue\n", "has ended", MOST_CONTINUE_TIME),
        ("a condition in each invocation", "break 12 if id == 1048575\ncontinue\n", "(1048575,", MOST_CONDITION_TIME),
        ("a watched element", "watch data[1048575]\ncontinue\n", "(1048575,", MOST_CONDITION_TIME),
    ):
        debugged = least_milliseconds(f"debug {MILLION}", folder, commands, awaited)
        yield Figure(f"{name}, against a plain run", debugged, plain, "ms", bar)


def missed_goals(folder: Path) -> list[str]:
    print("| What | Measured | Against | Ratio | Bar |")
    missed = []
    for figures in (debugger_figures, checker_figures):
        for each in figures(folder):
            ratio = each.measured / each.against
            amounts = " | ".join(f"{amount:.2f} {each.unit}" for amount in (each.measured, each.against))
            print(f"| {each.name} | {amounts} | {ratio:.2f} | {each.bar} |", flush=True)
            if ratio > each.bar:
                missed.append(f"{each.name} is over {each.bar}")
    return missed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("; ".join(missed_goals(Path(scratch))) or None)
