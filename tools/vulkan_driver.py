"""Lavapipe under the validation layer, for the tests that run on a Vulkan device. `./dev test` installs both."""

import os
import platform
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
# conda-forge's are recent. Debian's lavapipe crashes on some of the corpus, and lacks what much of the rest needs.
RECENT = CACHE / "lanewise/vulkan"
HAS_RECENT = (RECENT / "layer.json").exists()
PREFIX = RECENT if HAS_RECENT else Path("/usr")

ENVIRONMENT = {
    "VK_ICD_FILENAMES": str(PREFIX / f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"),
    "VK_LAYER_PATH": str(RECENT if HAS_RECENT else PREFIX / "share/vulkan/explicit_layer.d"),
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_VALIDATE_SYNC": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
}
if HAS_RECENT:
    # The loader leaves out, without a word, a layer that needs a newer C++ library than the program has.
    ENVIRONMENT["LD_LIBRARY_PATH"] = str(RECENT / "cxx")
