"""Runs every linter over the project's files, or over those under the paths given. `./dev lint` starts it."""

import sys
from collections.abc import Callable

import definitions
import rooms
import tidy
from project import ROOT, run


def project_files(paths: list[str]) -> list[str]:
    listing = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths])
    if listing.returncode != 0:
        sys.exit(listing.stdout)
    return [path for path in listing.stdout.split("\0") if (ROOT / path).is_file()]


def is_shell_script(path: str) -> bool:
    with open(ROOT / path, "rb") as file:
        return file.readline().startswith((b"#!/usr/bin/env bash", b"#!/bin/sh"))


def tool(*command: str) -> Callable[[list[str]], list[str]]:
    def check(files: list[str]) -> list[str]:
        result = run([*command, *files])
        return [result.stdout.rstrip()] if result.returncode != 0 else []

    return check


def check_rooms(files: list[str]) -> list[str]:
    return [message for path in files for message in rooms.check(path, tidy.text_of(ROOT / path))]


def check_definitions(files: list[str]) -> list[str]:
    return definitions.check({path: tidy.text_of(ROOT / path) for path in files})


def main() -> int:
    files = project_files(sys.argv[1:])
    cpp = [path for path in files if path.endswith((".c", ".cpp", ".h", ".hpp"))]
    python = [path for path in files if path.endswith(".py")]
    linters = [
        ("clang-format", tool("clang-format-19", "--dry-run", "--Werror"), cpp),
        ("rooms", check_rooms, cpp),
        ("definitions", check_definitions, [path for path in cpp if path.startswith(("src/", "include/"))]),
        ("shellcheck", tool("shellcheck"), [path for path in files if is_shell_script(path)]),
        ("flake8", tool(sys.executable, "-m", "flake8"), python),
        ("mypy", tool(sys.executable, "-m", "mypy"), python),
        ("clang-tidy", tidy.check, cpp),
    ]
    clean = True
    for name, check, subjects in linters:
        complaints = check(subjects) if subjects else []
        print(*complaints, f"{name}: {'FAILED' if complaints else 'ok'} ({len(subjects)} files)", sep="\n", flush=True)
        clean = clean and not complaints
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
