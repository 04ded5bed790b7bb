"""Help and usage, compile, reflect and devices, and shaders that cannot run."""

import json
import platform
import re
import subprocess
import unittest

from program import PROGRAM, ROOT, ProgramTest

COMMANDS = ["run", "test", "bench", "reflect", "compile", "opt", "devices"]

SCALE = """layout(constant_id = 4) const float scale = 1.5;
layout(binding = 0) buffer B { float v[]; };
void main() { v[gl_GlobalInvocationID.x] *= scale; }"""


class UsageTest(ProgramTest):
    def test_every_command_has_an_example_and_the_manual_has_every_flag(self) -> None:
        manual = (ROOT / "docs/cli.md").read_text()
        for command in COMMANDS:
            self.assertRegex(self.output_of("--help"), rf"\n  {command} ")
            text = self.output_of(f"{command} --help")
            self.assertIn(f"\n  lanewise {command}", text)
            flags = set(re.findall(r"--[a-z-]+", text)) - {"--help", "--output"}
            self.assertEqual([flag for flag in flags if flag not in manual], [])

    def test_version_and_devices(self) -> None:
        self.assertRegex(self.output_of("--version"), r"^lanewise \d+\.\d+\.\d+\n$")
        self.assertRegex(self.output_of("devices"), r"^cpu  +\S.*\nreference  \S")

    def test_a_mistake_is_named(self) -> None:
        self.assertIn("Usage:", self.error_of(""))
        for command, message in {
            "rnu a.comp": "unknown command 'rnu'",
            "run a.comp --fast": "unknown option '--fast'",
            "run a.comp b.comp": "unexpected argument 'b.comp'",
            "run a.comp --jobs -1": "--jobs takes a number from 1 to 1024, not '-1'",
            "run a.comp --width 12": "--width takes a power of two from 1 to 64, not '12'",
            "run a.comp --timeout nan": "--timeout takes a number of seconds, or 0 for no limit, not 'nan'",
            "run a.glsl --stage pixel": "--stage takes comp, vert or frag, not 'pixel'",
        }.items():
            self.assertEqual(self.error_of(command).splitlines()[0], f"lanewise: error: {message}")

    def test_output_that_is_lost_is_an_error(self) -> None:
        with open("/dev/full", "wb") as full:
            result = subprocess.run([PROGRAM, "--version"], stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual((result.returncode, result.stderr), (2, b"lanewise: error: cannot write to standard output\n"))


class ShaderTest(ProgramTest):
    def test_spirv_runs_as_its_source_does(self) -> None:
        self.shader(SCALE)
        self.output_of("compile s.comp -o s.spv")
        self.output_of("compile s.spv -o s.spvasm")
        for file in ["s.comp", "s.spv", "s.spvasm"]:
            self.assertEqual(self.output_of(f"run {file} --set v=2,3 --out v=-"), "3\n4.5\n")
        self.assertEqual(self.output_of("compile s.spv -o -"), (self.folder / "s.spvasm").read_text())

    def test_a_module_with_no_names_is_bound_by_numbers(self) -> None:
        self.shader(SCALE)
        self.write("bare.spvasm", re.sub(r"Op(Member)?Name .*", "", self.output_of("compile s.comp -o -")))
        self.assertIn("--in or --out 0.0=FILE", self.error_of("run bare.spvasm"))
        self.assertEqual(self.output_of("run bare.spvasm --set 0.0=2 --set 4=3 --out 0.0=-"), "6\n")
        self.assertIn("\n  0.0 storage buffer\n", self.output_of("reflect bare.spvasm"))

    def test_compile_can_fix_specialisation_constants(self) -> None:
        self.shader(SCALE)
        self.output_of("compile s.comp --set scale=10 -o s.spv")
        self.assertEqual(self.output_of("run s.spv --set v=2 --out v=-"), "20\n")
        self.assertIn("no specialisation constant 'v'", self.error_of("compile s.comp --set v=1 -o t.spv"))

    def test_listings_show_the_vector_code(self) -> None:
        self.shader(SCALE, "local_size_x = 64")
        self.assertIn("mul", self.output_of("compile s.comp -o -.lane"))
        self.assertRegex(self.output_of("compile s.comp --width 8 -o -.ll"), r"fmul [a-z ]*<8 x float>")

    @unittest.skipUnless(platform.machine() == "x86_64", "the targets are x86's")
    def test_assembly_is_for_the_target(self) -> None:
        self.shader(SCALE, "local_size_x = 64")
        for target, registers in [("v2", {"xmm"}), ("v3", {"ymm"}), ("v4", {"zmm"})]:
            assembly = self.output_of(f"compile s.comp --target x86-64-{target} -o -.s")
            self.assertEqual(set(re.findall(r"mulps.*([xyz]mm)", assembly)), registers)

    def test_macros_and_include_folders_reach_the_compiler(self) -> None:
        self.write("lib/n.h", "const int n = N + M;")
        self.shader("""#extension GL_GOOGLE_include_directive : require
            #include "n.h"
            layout(binding = 0) buffer B { int v; }; void main() { v = n; }""")
        self.assertEqual(self.output_of("run -D N=40 -DM=2 -I lib s.comp --out v=-"), "42\n")

    def test_the_subgroup_size_is_the_users(self) -> None:
        self.shader("""#extension GL_KHR_shader_subgroup_basic : require
            layout(binding = 0) buffer B { uint v; }; void main() { v = gl_SubgroupSize; }""")
        self.assertEqual(self.output_of("run s.comp --out v=-"), "32\n")
        self.assertEqual(self.output_of("run s.comp --out v=- --subgroup-size 64"), "64\n")

    def test_a_shader_that_cannot_run_gives_its_place_and_status(self) -> None:
        self.shader(SCALE)
        self.output_of("compile s.comp -o s.spv")
        self.write("cut.spv", (self.folder / "s.spv").read_bytes()[:-40])
        self.write("a.frag", "#version 450\nvoid main() {}")
        self.shader("void main() { undeclared = 1; }")
        self.assertRegex(self.error_of("compile s.comp -o s.spv"), "^s.comp:3:.*error: .*undeclared")
        self.assertRegex(self.error_of("run cut.spv"), "^cut.spv: error: ")
        self.assertEqual(self.error_of("run no.comp"), "no.comp: error: cannot read it: No such file or directory")
        self.assertIn("give --size", self.error_of("run a.frag"))
        self.assertIn("must end in .spv", self.error_of("compile a.frag -o a.txt"))

    def test_reflect_gives_the_layouts_of_the_specification(self) -> None:
        self.shader("""layout(constant_id = 4) const float scale = 1.5;
            layout(set = 1, binding = 2) uniform U { float a[2]; layout(row_major) mat2x3 m; ivec3 c; } u;
            layout(binding = 0, r32ui) uniform writeonly uimage2D images[3];
            void main() { imageStore(images[1], u.c.xy, uvec4(scale)); }""")
        facts = json.loads(self.output_of("reflect s.comp --json"))
        self.assertEqual(facts["specialization_constants"], [dict(id=4, name="scale", type="float", default=1.5)])
        [entry] = facts["entry_points"]
        self.assertEqual((entry["name"], entry["stage"], entry["workgroup_size"]), ("main", "compute", [4, 1, 1]))
        images, block = entry["bindings"]
        self.assertEqual([images[key] for key in ("type", "count", "format")], ["uimage2D", 3, "R32_UINT"])
        self.assertEqual([block[key] for key in ("set", "binding", "name", "kind")], [1, 2, "u", "uniform buffer"])
        self.assertEqual(
            block["members"],
            [
                dict(name="a", type="float[2]", offset=0, size=20, array_stride=16),
                dict(name="m", type="mat2x3", offset=32, size=40, matrix_stride=16, row_major=True),
                dict(name="c", type="ivec3", offset=80, size=12),
            ],
        )

    def test_a_jobs_shader_is_picked_by_name(self) -> None:
        shader = "SHADER compute {} GLSL\n#version 450\nlayout(local_size_x = {}) in; void main() {{}}\nEND\n"
        self.write("two.amber", "#!amber\n" + shader.format("a", 1) + shader.format("b", 2))
        self.assertIn("workgroup size 2x1x1", self.output_of("reflect two.amber --shader b"))
        self.assertEqual(
            self.error_of("reflect two.amber"), "two.amber: error: --shader must name one of the job's shaders: a, b"
        )
