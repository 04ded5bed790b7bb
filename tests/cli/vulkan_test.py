"""The Vulkan device on lavapipe, and --compare. A message of the validation layer would be in the output."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np

from program import ENDLESS, EXAMPLES, ProgramTest

SAXPY = "run saxpy.comp --in x=x.npy --in y=y.npy --set a=2.5 --size 1000"
# What a device may still be using is not freed.
ABANDONS_THE_DEVICE = mock.patch.dict(os.environ, LSAN_OPTIONS="detect_leaks=0")


class VulkanTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)

    def assert_agree(self, command: str) -> None:
        self.assertRegex(self.output_of(f"{command} --device vulkan --compare reference"),
                         r"^\S+: vulkan:0 and reference agree on all \d+ values\n$")

    def test_a_device_goes_by_its_number_or_a_part_of_its_description(self) -> None:
        self.assertRegex(self.output_of("devices"), r"\nvulkan:0 +llvmpipe .* by lavapipe")
        for name in ("vulkan", "vulkan:0", "vulkan:LLVMpipe", "vulkan:lavapipe"):
            values = self.output_of(f"{SAXPY} --out y=- --device {name}").split()
            self.assertEqual(list(map(float, values)), [2.5 * x + 1 for x in range(1000)])
        self.assertRegex(self.error_of("run sum.amber --device vulkan:7"), "goes by '7'\n.*vulkan:0 is llvmpipe")

    def test_the_validation_layer_is_loaded_where_it_is_asked_for(self) -> None:
        if "validation" not in os.environ.get("VK_INSTANCE_LAYERS", ""):
            self.skipTest("./dev test asks for it")
        with mock.patch.dict(os.environ, VK_LOADER_DEBUG="layer"):
            said = self.attempt("run", "sum.amber", "--device", "vulkan").stderr
        self.assertRegex(said, "Inserted device layer .VK_LAYER_KHRONOS_validation")

    def test_with_no_driver_the_rest_works(self) -> None:
        with mock.patch.dict(os.environ, VK_ICD_FILENAMES=str(self.folder / "none.json")):
            self.assertEqual([line.split()[0] for line in self.output_of("devices").splitlines()], ["cpu", "reference"])
            self.assertIn("no Vulkan driver", self.error_of("run sum.amber --device vulkan", 3))

    def test_images_of_every_kind(self) -> None:
        self.shader("""layout(binding = 0) uniform sampler2D flat_; layout(binding = 1) uniform isampler3D solid;
            layout(binding = 2) uniform samplerCube cube; layout(binding = 3) uniform texture1DArray lines;
            layout(binding = 4) uniform sampler plain; layout(binding = 5) uniform sampler2DShadow shadow;
            layout(binding = 6) uniform samplerBuffer row; layout(binding = 7, rgba32f) uniform image2DArray layers;
            void main() {
              int i = int(gl_GlobalInvocationID.x); vec3 p = vec3(0.1, 0.3, 0.6) * i + 0.01;
              vec4 sum = textureLod(flat_, p.xy, 1) + textureLod(solid, p, 0) + textureLod(cube, p - 0.4, 0)
                  + textureLod(sampler1DArray(lines, plain), p.yz, 0) + textureLod(shadow, p, 0) + texelFetch(row, i);
              imageStore(layers, ivec3(i, 1, 1), sum + imageLoad(layers, ivec3(i, 0, 0)));
            }""")
        shapes = {"flat_": (4, 4, 4), "solid": (2, 3, 4, 4), "cube": (6, 2, 2, 4), "lines": (3, 5, 4), "shadow": (4, 4),
                  "row": (4, 4), "layers": (2, 2, 4, 4)}
        for name, shape in shapes.items():
            values = np.random.default_rng(1).integers(0, 64, shape)
            np.save(self.folder / f"{name}.npy", values if name == "solid" else values / 64)
        self.assert_agree(f"run s.comp {' '.join(f'--in {name}={name}.npy' for name in shapes)} --size 4 "
                          "--set flat_=nearest,mipmaps,repeat --set solid=clamp_to_border,opaque_white "
                          "--set cube=nearest --set plain=nearest --set shadow=nearest,greater")

    def test_a_target_with_no_output_is_left_alone(self) -> None:
        self.write("a.amber", """#!amber
SHADER vertex v PASSTHROUGH
SHADER fragment f GLSL
#version 450
layout(location = 0) out vec4 first[2];
void main() { first[0] = first[1] = vec4(1, 0, 0, 1); }
END
BUFFER a FORMAT R8G8B8A8_UNORM
BUFFER b FORMAT R8G8B8A8_UNORM
BUFFER c FORMAT R8G8B8A8_UNORM
PIPELINE graphics p
  ATTACH v
  ATTACH f
  FRAMEBUFFER_SIZE 4 4
  BIND BUFFER a AS color LOCATION 0
  BIND BUFFER b AS color LOCATION 1
  BIND BUFFER c AS color LOCATION 2
END
CLEAR_COLOR p 1 2 3 4
CLEAR p
RUN p DRAW_RECT POS 0 0 SIZE 4 4
EXPECT b IDX 0 0 SIZE 4 4 EQ_RGBA 255 0 0 255
EXPECT c IDX 0 0 SIZE 4 4 EQ_RGBA 1 2 3 4
""")
        self.output_of("run a.amber --device vulkan")

    def test_a_texel_buffer_of_depths_is_refused(self) -> None:
        self.write("a.amber", """#!amber
SHADER compute s GLSL
#version 450
layout(binding = 0) uniform samplerBuffer row;
shared float first;
void main() { first = texelFetch(row, 0).r; }
END
IMAGE row FORMAT D24_UNORM_S8_UINT DIM_2D WIDTH 4 HEIGHT 1 FILL 0
PIPELINE compute p
  ATTACH s
  BIND BUFFER row AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 0
END
RUN p 1 1 1
""")
        self.assertIn("no texel buffer of the format D24", self.error_of("run a.amber --device vulkan", 3))

    def test_device_addresses_and_specialisation(self) -> None:
        self.shader("""#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Floats { float v[]; };
            layout(push_constant) uniform P { Floats x; }; layout(constant_id = 2) const double gain = 1;
            void main() { x.v[gl_GlobalInvocationID.x] *= float(gain); }""")
        values = self.output_of("run s.comp --in x=x.npy --out x=- --set gain=3 --size 1000 --device vulkan").split()
        self.assertEqual(list(map(float, values)), [3 * x for x in range(1000)])

    def test_amd_instructions_are_lowered(self) -> None:
        self.shader("""#extension GL_AMD_shader_trinary_minmax : require
            #extension GL_AMD_shader_ballot : require
            layout(binding = 0) buffer X { float x[]; };
            void main() { uint i = gl_GlobalInvocationID.x; x[i] = addInvocationsAMD(mid3(x[i], 20, 500)); }""",
                    "local_size_x = 40")
        self.assert_agree("run s.comp --in x=x.npy --size 1000")

    def test_what_the_device_lacks_is_named(self) -> None:
        self.shader("#extension GL_KHR_shader_subgroup_basic : require\nvoid main() { subgroupElect(); }")
        self.assertRegex(self.error_of("run s.comp --device vulkan --subgroup-size 1", 3), r"of \d+, not of 1")
        self.shader("shared uint a[200000]; layout(binding = 0) buffer B { uint v; }; void main() { v = a[v]; }")
        self.assertIn("is 800000, and the Vulkan device's maxComputeSharedMemorySize is",
                      self.error_of("run s.comp --set v=1 --device vulkan", 3))
        self.shader("#extension GL_AMD_shader_fragment_mask : require\nlayout(binding = 0) uniform sampler2DMS s;"
                    "void main() { fragmentMaskFetchAMD(s, ivec2(0)); }")
        self.assertIn("the capability FragmentMaskAMD needs VK_AMD_shader_fragment_mask",
                      self.error_of("run s.comp --device vulkan", 3))

    def test_the_host_sees_and_changes_what_stays_on_the_device(self) -> None:
        self.job("a.amber", "layout(binding = 0) buffer B { uint v[]; }; void main() { v[0] += 3u; }",
                 "BUFFER saved DATA_TYPE uint32 DATA 0 0 END\nCOPY v TO saved\nRUN p 1 1 1\nRUN p 1 1 1\n"
                 "EXPECT v IDX 0 EQ 9\nCOPY saved TO v\nRUN p 1 1 1\nEXPECT v IDX 0 EQ 6")
        self.assertIn("2 expectations met", self.output_of("run a.amber --device vulkan"))
        timing = json.loads(self.output_of("bench a.amber --device vulkan --json"))
        self.assertTrue(timing["ok"] and 0 < timing["best_ms"] <= timing["median_ms"], timing)

    @ABANDONS_THE_DEVICE
    def test_a_dispatch_that_does_not_end_is_left_behind(self) -> None:
        self.shader(ENDLESS)
        self.assertIn("time limit", self.error_of("run s.comp --set v=0,0 --groups 65535,65535 --device vulkan "
                                                  "--timeout 1", 4))

    @ABANDONS_THE_DEVICE
    def test_a_lost_device_and_a_lack_of_memory_are_reported(self) -> None:
        real = Path(subprocess.check_output(["cc", "-print-file-name=libvulkan.so.1"], text=True).strip()).resolve()
        source = Path(__file__).with_name("failing_loader.c")
        subprocess.run(["cc", "-shared", "-fPIC", f'-DREAL_LOADER="{real}"', source, "-o", "libvulkan.so.1"],
                       cwd=self.folder, check=True)
        for call, result, message in (("vkWaitForFences", -4, "the Vulkan device was lost while running"),
                                      ("vkAllocateMemory", -2, "ran out of memory while making room for 4096 bytes"),
                                      ("vkCreateComputePipelines", -13, "VK_ERROR_UNKNOWN while compiling the shader")):
            with mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.folder), VK_INSTANCE_LAYERS="",
                                 FAILING_CALL=call, FAILING_RESULT=str(result)):
                self.assertIn(message, self.error_of(f"{SAXPY} --out y=out.npy --device vulkan"))

    def test_a_comparison_says_where_and_by_how_much(self) -> None:
        # The reference device's clock counts its reads, and the other's does not, so they differ by `gap`.
        self.shader("""#extension GL_ARB_shader_clock : require
            layout(binding = 0) buffer B { vec2 v[]; }; layout(push_constant) uniform P { float gap; };
            void main() {
              uint i = gl_GlobalInvocationID.x;
              bool counts = clock2x32ARB() == uvec2(1, 0);
              v[i] = vec2(100, counts && i > 1u ? 100 + gap * i : 100);
            }""")
        command = "run s.comp --size 4 --out v=v.npy --compare reference --set gap="
        result = self.attempt(*f"{command}0.5".split())
        self.assertEqual((result.returncode, result.stderr.splitlines()), (1, [
            "s.comp: error: 'v' differs in 2 of its 8 values",
            "note: v[2, 1] is 100 on cpu, and 101 on reference",
            "note: v[3, 1] is 100 on cpu, and 101.5 on reference",
        ]))
        np.testing.assert_array_equal(np.load(self.folder / "v.npy"), np.full((4, 2), 100))
        for flags, status in {"0.001": 0, "0.5 --tolerance 1.5": 0, "0.5 --tolerance 1.2": 1, "0.5 --tolerance 2%": 0,
                              "0.001 --tolerance 0": 1, "nan --tolerance 1e9": 1, "0 --tolerance much": 2}.items():
            self.assertEqual(self.attempt(*(command + flags).split()).returncode, status, flags)

    def test_jobs_and_scripts_are_compared_too(self) -> None:
        self.assert_agree("run sum.amber")
        self.assert_agree("run range.rs --in value=x.npy")
