"""usage: fuzz_seeds.py LANEWISE FOLDER. Puts the shaders of our own tests into FOLDER/TARGET, for each fuzzer."""

import re
import shutil
import sys
from pathlib import Path

from project import ROOT, in_parallel, run

ENDINGS = {"spirv_binary": ".spv", "spirv_text": ".spvasm"}
GLSL = re.compile(r"^SHADER \w+ (\S+) GLSL[^\n]*\n(.*?)^END", re.MULTILINE | re.DOTALL)


def main() -> int:
    program, folder = (Path(argument).absolute() for argument in sys.argv[1:])
    commands: list[list[str | Path]] = []
    for target, ending in ENDINGS.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for job in sorted((ROOT / "tests/jobs").rglob("*.amber")):
            for shader in re.findall(r"^SHADER \w+ (\S+)", job.read_text(encoding="utf-8"), re.MULTILINE):
                seed = folder / target / f"{job.stem}-{shader}{ending}"
                if not seed.exists():
                    commands.append([program, "compile", job, "--shader", shader, "-o", seed])
    (folder / "glsl").mkdir(exist_ok=True)
    for job in sorted((ROOT / "tests/jobs").rglob("*.amber")):
        for shader, text in GLSL.findall(job.read_text(encoding="utf-8")):
            (folder / "glsl" / f"{job.stem}-{shader}.glsl").write_text(text, encoding="utf-8")
    shutil.copytree(ROOT / "tests/front/tgsi", folder / "tgsi", dirs_exist_ok=True)
    failures = [result.stdout for result in in_parallel(run, commands) if result.returncode != 0]
    print(*failures, sep="", end="", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
