"""The order of the rooms under src/, and the check that every #include keeps to it."""

from project import includes_in

# A room may also use whatever its entries may use.
MAY_USE: dict[str, list[str]] = {
    "base": [],
    "spirv": ["base"],
    "passes": ["spirv"],
    "front/glsl": ["spirv"],
    "front/tgsi": ["spirv"],
    "front/rs": ["spirv"],
    "runtime": ["spirv"],
    "raster": ["passes", "runtime"],
    "back/cpu": ["raster"],
    "back/reference": ["raster"],
    "back/vulkan": ["passes", "runtime"],
    "symbols": ["back/reference"],
    "check": ["symbols"],
    "debug": ["check", "front/glsl"],
    "script": ["runtime"],
    "amber": ["base"],
    "hooks": ["back/cpu", "front/tgsi"],
    "exec": ["check"],
    "driver": ["back/cpu", "exec"],
    "api": ["front/glsl", "front/tgsi", "front/rs", "back/cpu", "back/reference", "back/vulkan", "script"],
    "job": ["api", "amber"],
    "cli": ["exec", "job", "debug"],
}
HOOKS_HEADER = "include/lanewise/codegen.h"
LLVM_FOLDERS = ("src/back/cpu/codegen/", "src/back/cpu/jit/", "src/front/rs/clang/", "src/hooks/", HOOKS_HEADER)
PUBLIC_ROOMS = {
    "lanewise/codegen.h": "hooks",
    "lanewise/lanewise.h": "api",
    "lanewise/lanewise.hpp": "api",
    "lanewise/pass.h": "spirv",
    "lanewise/passes.h": "passes",
    "lanewise/spirv.h": "passes",
    "lanewise/run.h": "api",
    "lanewise/script.h": "api",
}
PUBLIC_FOLDER = "include/lanewise/"


def reachable_from(room: str) -> set[str]:
    return {room}.union(*(reachable_from(used) for used in MAY_USE[room]))


def room_of(header: str) -> str | None:
    """The room of a header, by the name that it is included by."""
    if header in PUBLIC_ROOMS:
        return PUBLIC_ROOMS[header]
    if header.startswith("lanewise/"):
        return room_of(header.removeprefix("lanewise/")) or "base"
    if header.startswith("spirv/unified1/"):  # Khronos' headers
        return None
    return next((room for room in MAY_USE if header.startswith(room + "/")), None)


def objection(path: str, header: str) -> str | None:
    """Why the file at `path`, from the project's root, may not include `header`."""
    if ".." in header.split("/"):
        return "a header is named from src/ or include/"
    if header.startswith(("llvm/", "llvm-c/", "clang/")) and not path.startswith(LLVM_FOLDERS):
        return "only back/cpu/codegen, back/cpu/jit, front/rs/clang and the hooks may include LLVM"
    used = room_of(header)
    if path.startswith(PUBLIC_FOLDER):
        is_standard = ("/" not in header and "." not in header) or header in ("stddef.h", "stdint.h")
        if not is_standard and not header.startswith(("lanewise/", "spirv/unified1/", "llvm/")):
            return "a public header may include only public, standard and SPIR-V headers"
    user = room_of(path.removeprefix("src/").removeprefix("include/"))
    if used and user and used not in reachable_from(user):
        return f"{user} may not use {used}"
    return None


def check(path: str, text: str) -> list[str]:
    """One message for each include of a source file that breaks the order."""
    if not path.startswith(("src/", PUBLIC_FOLDER)):
        return []
    if path.startswith("src/") and not room_of(path.removeprefix("src/")):
        return [f"{path}: error: it is in no room; tools/rooms.py lists them"]
    return [
        f"{path}:{line}: error: cannot include {header}: {reason}"
        for line, header in includes_in(text)
        if (reason := objection(path, header))
    ]
