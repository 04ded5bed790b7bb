"""Finds what can be timed on this machine, and builds the programs that time the peers."""

import dataclasses
import functools
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

OURS = "lanewise"
BENCH = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEERS = Path(os.environ.get("LANEWISE_PEERS") or CACHE / "lanewise-peers")


class UsageError(Exception):
    pass


@dataclasses.dataclass(frozen=True)
class Driver:
    name: str
    command: list[str]
    environment: dict[str, str] = dataclasses.field(default_factory=dict)


def build_step(command: Sequence[str | Path]) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise UsageError(f"{command[0]} failed; bench/install-peers installs what the peers need")


def compile_cpp(arguments: Sequence[str | Path]) -> None:
    build_step([*shlex.split(os.environ.get("CXX") or "g++"), "-std=c++20", "-O2", f"-I{BENCH}", *arguments])


def built_once(folder: str, settings: str, build: Callable[[Path], None]) -> Path:
    """The program of a folder of bench/, which is built once for each version of its sources and settings."""
    sources = [BENCH / "report.h", *sorted({*(BENCH / folder).iterdir(), *(BENCH / "vkbench").iterdir()})]
    version = hashlib.sha256(b"".join([settings.encode(), *map(Path.read_bytes, sources)])).hexdigest()[:12]
    program = PEERS / f"{folder}-{version}"
    if not program.exists():
        print(f"building bench/{folder}", file=sys.stderr)
        PEERS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=PEERS) as scratch:
            build(Path(scratch, "program"))
            Path(scratch, "program").replace(program)
    return program


@functools.cache
def vkbench() -> Path:
    sources = sorted((BENCH / "vkbench").glob("*.cpp"))
    return built_once("vkbench", "", lambda program: compile_cpp([*sources, "-lvulkan", "-o", program]))


def vulkan_driver(name: str, manifest: str) -> Driver:
    return Driver(name, [str(vkbench())], {"VK_DRIVER_FILES": manifest, "VK_ICD_FILENAMES": manifest})


def ispc_target() -> str | None:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if {"avx512f", "avx512dq", "avx512cd", "avx512bw", "avx512vl"} <= flags:
        return "avx512skx-i32x16"
    return "avx2-i32x16" if {"avx2", "fma", "f16c"} <= flags else None


def ispc_driver(compiler: str, target: str) -> Driver:
    def build(program: Path) -> None:
        objects = {source: program.with_name(f"{source.stem}.o") for source in (BENCH / "ispc").glob("*.ispc")}
        options = ["-O3", "--pic", "--wno-perf", f"--target={target}"]
        for source, code in objects.items():
            build_step([compiler, *options, source, "-o", code, "-h", code.with_suffix(".h")])
        flags = ["-pthread", f'-DTARGET="{target}"', f"-I{program.parent}"]
        sources = [*(BENCH / "ispc").glob("*.cpp"), BENCH / "vkbench/parse.cpp"]
        compile_cpp([*flags, *sources, *objects.values(), "-o", program])

    return Driver("ispc", [str(built_once("ispc", f"{compiler} {target}", build))])


def find_peer(variable: str, *usual_places: Path | str | None) -> str | None:
    places: list[Path | str | None] = [os.environ[variable]] if variable in os.environ else [*usual_places]
    found = next((str(place) for place in places if place and Path(place).is_file()), None)
    if not found:
        print(f"leaving out {variable.lower()}: run bench/install-peers, or set {variable}", file=sys.stderr)
    return found


def installed_drivers() -> list[Driver]:
    """The peers that are here, the newest lavapipe first, and then Lanewise."""
    drivers = []
    manifest = f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
    if lavapipe := find_peer("LAVAPIPE", PEERS / "new" / manifest, Path("/usr", manifest)):
        drivers.append(vulkan_driver("lavapipe", lavapipe))
    if swiftshader := find_peer("SWIFTSHADER", "/usr/lib/chromium/vk_swiftshader_icd.json"):
        drivers.append(vulkan_driver("swiftshader", swiftshader))
    target = os.environ.get("ISPC_TARGET") or ispc_target()
    if target and (ispc := find_peer("ISPC", PEERS / "ispc/bin/ispc", shutil.which("ispc"))):
        drivers.append(ispc_driver(ispc, target))
    return [*drivers, Driver(OURS, [str(BENCH.parent / "build/release/bin/lanewise"), "bench", "--json"])]


def parse_driver(text: str) -> Driver:
    name, _, target = text.partition("=")
    if not name or not target.strip():
        raise UsageError(f"--driver wants NAME=ICD.json or NAME=PROGRAM, not '{text}'")
    if target.endswith(".json") and Path(target).is_file():
        return vulkan_driver(name, target)
    command = shlex.split(target)
    if not shutil.which(command[0]):
        raise UsageError(f"driver {name}: '{command[0]}' is neither an ICD manifest nor a program")
    return Driver(name, command)
