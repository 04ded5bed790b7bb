"""Whole programs on the driver, under the validation layer; and the library as a linker sees it."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
LANEWISE = Path(os.environ.get("LANEWISE", ROOT / "build/release/bin/lanewise")).resolve()
BUILD = LANEWISE.parents[1]
LIBRARY = BUILD / "lib/lanewise/liblanewise-vulkan.so"
OFFER = json.loads((ROOT / "src/driver/offer.json").read_text())
ON_THE_DRIVER = {
    "VK_DRIVER_FILES": str(BUILD / "share/vulkan/icd.d/lanewise_icd.json"),
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    # The loader goes on in silence without a layer that it cannot load.
    "VK_LOADER_DEBUG": "layer",
    "LANEWISE_CACHE": "off",
}
# Vulkan 1.0 has these without a feature, but only a fragment shader can use them.
OF_DRAWING = {"DerivativeControl", "InputAttachment"}

EMPTY_JOB = """#!amber
SHADER compute shader SPIRV-ASM TARGET_ENV vulkan1.3
OpCapability Shader
{capabilities}
{extensions}
OpMemoryModel Logical Vulkan
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%start = OpLabel
OpReturn
OpFunctionEnd
END
PIPELINE compute pipeline
ATTACH shader
END
RUN pipeline 1 1 1
"""


def is_enabled(way: ElementTree.Element) -> bool:
    """Whether the driver has this way to a capability or an extension of SPIR-V."""
    if version := re.search(r"1_(\d)$", way.get("version", "")):
        return int(version[1]) <= 3
    if "property" in way.attrib:
        return "PARTITIONED" not in way.attrib["value"]
    return way.get("feature") in OFFER["features"] or way.get("extension") in OFFER["device_extensions"]


class ProgramsTest(unittest.TestCase):
    def output_of(self, *command: str | Path, **variables: str) -> str:
        result = subprocess.run(command, env=os.environ | ON_THE_DRIVER | variables, cwd=ROOT, capture_output=True,
                                stdin=subprocess.DEVNULL, text=True, timeout=900, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def validated_output_of(self, *command: str | Path, **variables: str) -> str:
        output = self.output_of(*command, **variables)
        self.assertIn('Insert instance layer "VK_LAYER_KHRONOS_validation"', output)
        self.assertEqual(re.findall(r"Validation (?:Error|Warning).*\n.*", output), [])
        return output

    def assert_jobs_pass(self, folder: Path, skipped: str = "", is_validated: bool = True) -> None:
        command: tuple[str | Path, ...] = (LANEWISE, "test", "--timeout", "300", "--device", "vulkan", folder)
        output = self.validated_output_of(*command) if is_validated else self.output_of(*command, VK_INSTANCE_LAYERS="")
        jobs = [path.name for path in folder.rglob("*.amber") if path.name != skipped]
        self.assertCountEqual(re.findall(r"^PASS .*/(.*)$", output, re.MULTILINE), jobs, output)

    def test_it_exports_only_what_the_loader_needs(self) -> None:
        symbols = self.output_of("nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY)
        self.assertEqual(symbols.split(), ["vk_icdGetInstanceProcAddr", "vk_icdNegotiateLoaderICDInterfaceVersion"])

    def test_it_loads_no_library_of_cpp(self) -> None:
        needed = re.findall(r"\(NEEDED\).*\[(\w+)", self.output_of("readelf", "--dynamic", LIBRARY))
        self.assertIn("libc", needed)
        self.assertLessEqual(set(needed), {"ld", "libc", "libm", "libz", "libzstd"})

    def test_vulkaninfo_shows_all_that_is_offered(self) -> None:
        output = self.output_of("vulkaninfo", "--show-formats", VK_INSTANCE_LAYERS="", VK_LOADER_DEBUG="")
        self.assertRegex(output, r"conformanceVersion:?\s+(= 0.0.0.0|major\s+= 0)")
        self.assertIn("FORMAT_R32G32B32A32_SFLOAT", output)
        for extension in OFFER["device_extensions"]:
            self.assertRegex(output, rf"\t{extension} +: extension revision")
        self.assertEqual(set(re.findall(r"\t(\w+) += false", output)) & set(OFFER["features"]), set())

    def test_a_shader_may_have_every_capability_and_extension_that_the_offer_implies(self) -> None:
        cache = (BUILD / "CMakeCache.txt").read_text()
        registry = ElementTree.parse(re.findall(r"^LANEWISE_VULKAN_REGISTRY:\w+=(.*)", cache, re.MULTILINE)[0])

        def implied(kind: str) -> set[str]:
            return {each.attrib["name"] for each in registry.iter(kind) if any(map(is_enabled, each))}

        # Vulkan's versions bring these extensions, whose capabilities need features that are not offered.
        of_drawing = {"SPV_KHR_multiview", "SPV_KHR_shader_draw_parameters", "SPV_EXT_shader_viewport_index_layer",
                      "SPV_EXT_demote_to_helper_invocation"}
        capabilities = implied("spirvcapability") - OF_DRAWING
        self.assertGreater(len(capabilities), 70)
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "all.amber").write_text(EMPTY_JOB.format(
            capabilities="\n".join(f"OpCapability {name}" for name in sorted(capabilities)),
            extensions="\n".join(f'OpExtension "{name}"' for name in sorted(implied("spirvextension") - of_drawing))))
        self.assert_jobs_pass(folder, is_validated=False)

    def test_the_workloads_pass(self) -> None:
        self.assert_jobs_pass(ROOT / "bench/workloads")

    def test_the_jobs_pass(self) -> None:
        # That one binds a buffer at an offset that Vulkan does not allow, and the layer refuses some others' shaders.
        self.assert_jobs_pass(ROOT / "tests/jobs", skipped="small_storage.amber", is_validated=False)

    def test_vkfft_is_right_at_each_subgroup_size(self) -> None:
        shapes = ["1024x1x4", "840x1x3", "143x1x20", "64x32x2"]
        for size in (8, 32, 64):
            with self.subTest(size=size):
                output = self.validated_output_of(BUILD / "bin/vkfft", *shapes, LANEWISE_SUBGROUP_SIZE=str(size))
                runs = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
                self.assertEqual([(run["shape"], run["device"], run["subgroup_size"]) for run in runs],
                                 [(shape, "Lanewise cpu", size) for shape in shapes])
                self.assertLess(max(run[way] for run in runs for way in ("forward_error", "inverse_error")), 1e-5)
