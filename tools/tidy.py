"""Runs clang-tidy on the files that it has not already found clean.

A clean file is remembered by a hash of all that decides the verdict: its text, that of the project's headers which it
reaches, its flags, the checks and clang-tidy's version. The hash leaves out where the clone is, so clones share it.
"""

import functools
import hashlib
import json
import os
import shlex
from pathlib import Path

from project import ROOT, in_parallel, includes_in, run

BUILD = ROOT / "build/release"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lanewise/tidy"
# The recorded flags are GCC's, and warnings are the compilers' business.
COMMAND = ["clang-tidy-19", "--quiet", "-p", str(BUILD), "--extra-arg=-w"]


@functools.cache
def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@functools.cache
def settings() -> str:
    return run([COMMAND[0], "--version"]).stdout.partition("\n")[0] + text_of(ROOT / ".clang-tidy")


def files_reached(source: Path, folders: list[Path]) -> set[Path]:
    reached, waiting = {source}, [source]
    while waiting:
        file = waiting.pop()
        candidates = {folder / name for _, name in includes_in(text_of(file)) for folder in [file.parent, *folders]}
        new = {candidate.resolve() for candidate in candidates if candidate.is_file()} - reached
        reached |= new
        waiting += new
    return reached


def fingerprint(source: Path, command: str) -> str:
    flags = shlex.split(command)
    folders = [Path(flag.removeprefix("-I")) for flag in flags if flag.startswith(f"-I{ROOT}")]
    texts = [text_of(file) for file in sorted(files_reached(source, folders))]
    return hashlib.sha256(json.dumps([settings(), flags, texts]).replace(str(ROOT), "").encode()).hexdigest()


def check_file(entry: dict[str, str]) -> list[str]:
    source = Path(entry["file"])
    stamp = CACHE / fingerprint(source, entry["command"])
    if stamp.exists():
        return []
    result = run([*COMMAND, source])
    if result.returncode != 0:
        return [result.stdout.rstrip()]
    stamp.touch()
    return []


def sources_of(entry: dict[str, str]) -> set[str]:
    """The build may compile the sources of a folder as one, through a file that includes them."""
    return {entry["file"], *(name for _, name in includes_in(text_of(Path(entry["file"]))))}


def check(paths: list[str]) -> list[str]:
    """The complaints about those of the files that the build compiles."""
    CACHE.mkdir(parents=True, exist_ok=True)
    wanted = {str(ROOT / path) for path in paths}
    entries = [entry for entry in json.loads(text_of(BUILD / "compile_commands.json")) if sources_of(entry) & wanted]
    return [complaint for complaints in in_parallel(check_file, entries) for complaint in complaints]
