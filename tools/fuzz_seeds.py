"""usage: fuzz_seeds.py LANEWISE FOLDER. Puts inputs from our tests and examples into FOLDER/TARGET, for each fuzzer."""

import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from project import ROOT, in_parallel, run

Seeds = Iterator[tuple[str, bytes]]

ENDINGS = {"spirv_binary": ".spv", "spirv_text": ".spvasm"}
GLSL = re.compile(r"^SHADER (\w+) (\S+) GLSL[^\n]*\n(.*?)^END", re.MULTILINE | re.DOTALL)
# A raw string of C++, or plain ones side by side.
LITERAL = re.compile(r'R"\((.*?)\)"|((?:"(?:[^"\\\n]|\\.)*"\s*)+)', re.DOTALL)
DECLARATION = re.compile(r"(SHADER|BUFFER|IMAGE|STRUCT|SAMPLER|PIPELINE|DEVICE_\w+) ")


def files(*patterns: str) -> Iterator[tuple[str, Path]]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            yield "-".join(path.relative_to(ROOT).parts), path


def copies(*patterns: str) -> Seeds:
    return ((name, path.read_bytes()) for name, path in files(*patterns))


def glsl(*stages: str) -> Seeds:
    for name, job in files("tests/**/*.amber", "bench/workloads/**/*.amber"):
        for stage, shader, text in GLSL.findall(job.read_text(encoding="utf-8")):
            if stage in stages:
                yield f"{name}-{shader}.glsl", text.encode()
    yield from copies("examples/*.comp", "tests/**/*.comp", "bench/workloads/**/*.comp")


def jobs() -> Seeds:
    yield from copies("tests/**/*.amber", "examples/*.amber", "bench/draws/*.amber")
    for name, test in files("tests/amber/*.cpp", "tests/job/amber/*.cpp"):
        for number, (raw, plain) in enumerate(LITERAL.findall(test.read_text(encoding="utf-8"))):
            text = raw or re.sub(r'"\s*', "", plain).replace("\\n", "\n")
            if DECLARATION.match(text):
                yield f"{name}-{number}", text.encode()


def arrays() -> Seeds:
    for kind in ("?", "u1", "<i2", ">u4", "<i8", "<f2", ">f4", "<f8", "<c8"):
        for number, array in enumerate((np.array(1), np.arange(3), np.arange(6).reshape(2, 3).T, np.zeros((2, 0)))):
            file = io.BytesIO()
            np.save(file, array.astype(kind))
            yield f"{np.dtype(kind).name}-{number}.npy", file.getvalue()


def small_texts() -> Seeds:
    for number, text in enumerate((ROOT / "tests/fuzz/small_texts/seeds.txt").read_bytes().strip().split(b"\n\n")):
        yield f"text-{number}", text
    yield "dap", b"h" + b'Content-Length: 29\r\n\r\n{"seq":1,"command":"threads"}' * 2
    for name, module in copies("tests/stored/*.spvasm"):
        for description in re.findall(rb'"\.lanewise\.Script:(.*)"', module):
            yield name, b"m.x\n" + description.replace(b'\\"', b'"')


def compile_shaders(program: Path, folder: Path) -> list[str]:
    """Gives what the compiler said of each that failed."""
    commands: list[list[str | Path]] = []
    for target, ending in ENDINGS.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for _, job in files("tests/jobs/**/*.amber"):
            for shader in re.findall(r"^SHADER \w+ (\S+)", job.read_text(encoding="utf-8"), re.MULTILINE):
                seed = folder / target / f"{job.stem}-{shader}{ending}"
                if not seed.exists():
                    commands.append([program, "compile", job, "--shader", shader, "-o", seed])
    return [result.stdout for result in in_parallel(run, commands) if result.returncode != 0]


def main() -> int:
    program, folder = (Path(argument).absolute() for argument in sys.argv[1:])
    failures = compile_shaders(program, folder)
    modules = ((path.name, path.read_bytes()) for path in (folder / "spirv_binary").glob("*.spv"))
    for target, seeds in (
        ("glsl", glsl("compute", "vertex", "fragment")),
        ("tgsi", copies("tests/front/tgsi/*.tgsi")),
        ("amber", jobs()),
        ("npy", arrays()),
        ("small_texts", small_texts()),
        ("devices", glsl("compute")),
        ("devices", modules),
    ):
        (folder / target).mkdir(exist_ok=True)
        for name, data in seeds:
            (folder / target / name).write_bytes(data)
    print(*failures, sep="", end="", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
