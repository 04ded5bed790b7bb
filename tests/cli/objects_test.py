"""Object files and their headers, in C and C++ programs."""

import platform
import re
import shutil
import subprocess

from program import EXAMPLES, ProgramTest

STRICT = ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wcast-qual", "-Werror"]
PRELUDE = "#include <assert.h>\n#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
COUNT = "layout(binding = 0) buffer B { uint v[]; }; void main() { v[gl_GlobalInvocationID.x] += 1u; }"


class ObjectsTest(ProgramTest):
    def call(self, *command: str) -> str:
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout

    def run_main(self, body: str, *stems: str) -> str:
        """Builds the body of a main as C and as C++, which must print the same."""
        includes = "".join(f'#include "{stem}.h"\n' for stem in stems * 2)
        self.write("main.c", f"{PRELUDE}{includes}static char scratch[1 << 16];\nint main(void) {{\n{body}\n}}\n")
        objects = [f"./{stem}.o" for stem in stems]
        self.call("cc", "-std=c99", "-O2", *STRICT, "main.c", *objects, "-o", "as_c")
        self.call("c++", "-std=c++11", *STRICT, "-x", "c++", "main.c", "-x", "none", *objects, "-o", "as_cpp")
        output = self.call("./as_c")
        self.assertEqual(self.call("./as_cpp"), output)
        return output

    def test_the_example_runs_for_each_target(self) -> None:
        shutil.copy(EXAMPLES / "saxpy.comp", self.folder)
        shutil.copy(EXAMPLES / "object_file/saxpy_main.c", self.folder)
        self.job("nothing.amber", "void main() {}")
        for target in ["native", "x86-64-v2", "x86-64-v3", "x86-64-v4", "aarch64"]:
            with self.subTest(target):
                self.output_of(f"compile saxpy.comp --target {target} -o saxpy.o")
                compiler, emulator = "cc", []
                if self.attempt("run", "nothing.amber", "--target", target).returncode != 0:
                    compiler, emulator = "aarch64-linux-gnu-gcc", ["qemu-aarch64"]
                    if target != "aarch64" or not shutil.which(compiler) or not shutil.which(emulator[0]):
                        self.skipTest(f"this machine cannot run {target}")
                self.call(compiler, "-static", *STRICT, "saxpy_main.c", "saxpy.o", "-pthread", "-o", "saxpy")
                self.assertEqual(self.call(*emulator, "./saxpy"), "y[0] = 1.0, y[99999] = 249998.5\n")

    def test_every_range_runs_exactly_its_workgroups(self) -> None:
        self.shader(
            """layout(binding = 0) buffer B { uint v[]; };
            void main() {
              uvec3 n = gl_NumWorkGroups, at = gl_WorkGroupID;
              v[((at.z * n.y + at.y) * n.x + at.x) * 3u + gl_LocalInvocationIndex] += n.x;
            }""",
            "local_size_x = 3",
        )
        self.output_of("compile s.comp --width 4 -o k.o")
        body = """static k_arguments a;
            static uint32_t v[14 * 4 * 3];
            a.v.data = v, a.v.bytes = sizeof v, a.groups[1] = a.groups[2] = 2;
            for (a.groups[0] = 1; a.groups[0] <= 13; ++a.groups[0])
              for (uint64_t end = 0; end <= k_group_count(&a); ++end)
                for (uint64_t first = 0; first <= end; ++first) {
                  memset(v, 0, sizeof v);
                  assert(!k_run(&a, first, end, scratch + end));
                  for (size_t i = 0; i < sizeof v / 4; ++i)
                    assert(v[i] == (i / 3 >= first && i / 3 < end ? a.groups[0] : 0));
                }
            printf("%d", K_GROUP_GRAIN);"""
        self.assertEqual(self.run_main(body, "k"), "4")

    def test_memory_stays_safe_and_mistakes_are_named(self) -> None:
        self.shader(COUNT)
        self.output_of("compile s.comp -o k.o")
        body = """static k_arguments a;
            static uint32_t v[8], stop = 1;
            a.groups[0] = 100, a.groups[1] = a.groups[2] = 1;
            puts(k_run(&a, 0, 1, scratch));
            a.v.data = (char*)v + 1, a.v.bytes = 23;
            puts(k_run(&a, 0, 1, scratch));
            a.v.data = v;
            puts(k_run(&a, 0, 101, scratch));
            puts(k_run(&a, 2, 1, scratch));
            puts(k_run(&a, 0, 1, NULL));
            assert(!k_run(&a, 0, 100, scratch));
            for (int i = 0; i < 8; ++i) printf("%u", v[i]);
            a.stop = &stop;
            puts(k_run(&a, 0, 1, scratch));
            a.groups[0] = a.groups[1] = a.groups[2] = UINT32_MAX;
            puts(k_run(&a, 0, 1, scratch));"""
        self.assertEqual(
            self.run_main(body, "k"),
            "k: 'v' is null, or not aligned to 4 bytes\n" * 2
            + "k: the range is not within 'groups'\n" * 2
            + "k: 'scratch' is null\n11111000k: it was stopped\nk: there are too many workgroups\n",
        )

    def test_structs_lie_as_the_shader_has_them(self) -> None:
        self.shader(
            """struct Light { vec3 colour; float power; vec2 place; };
            layout(constant_id = 0) const int extra = 1;
            layout(binding = 0) uniform Scene {
              float gain; vec3 tint; float steps[2]; Light lights[2]; mat3 turn; layout(row_major) mat2x3 rows;
            } scene;
            layout(binding = 1) buffer Out { uint count; Light items[]; } sums;
            layout(push_constant) uniform Push { layout(offset = 8) double scale; int new; bool errno; };
            void main() {
              sums.count = uint(new + extra + int(errno));
              sums.items[1].place = vec2(scene.gain + scene.tint.z + scene.steps[1] + scene.lights[1].place.y,
                                         scene.turn[2][1] + scene.rows[1][2] + float(scale));
            }"""
        )
        self.output_of("compile s.comp --set extra=500 -o k.o")
        body = """static k_arguments a;
            static k_Scene scene;
            static struct { k_Out head; k_Light items[2]; } sums;
            scene.gain = 1, scene.tint[2] = 2, scene.steps[1][0] = 4, scene.lights[1].place[1] = 8;
            scene.turn[2][1] = 16, scene.rows[2][1] = 32;
            a.push_constants.scale = 64, a.push_constants.new_ = 20, a.push_constants.errno_ = 1;
            a.groups[0] = a.groups[1] = a.groups[2] = 1;
            a.scene.data = &scene, a.scene.bytes = sizeof scene, a.sums.data = &sums, a.sums.bytes = sizeof sums;
            assert(!k_run(&a, 0, 1, scratch));
            printf("%u %g %g", sums.head.count, sums.items[1].place[0], sums.items[1].place[1]);"""
        self.assertEqual(self.run_main(body, "k"), "521 15 112")

    def test_formats_and_samplers_are_set_when_compiling(self) -> None:
        self.shader(
            """layout(binding = 0) uniform sampler2D src;
            layout(binding = 1, r32f) uniform writeonly image2D dst;
            void main() {
              int x = int(gl_GlobalInvocationID.x);
              imageStore(dst, ivec2(x, 0), textureLod(src, vec2(0.5 * float(x) + 0.3, 0.75), 0.0));
            }"""
        )
        self.output_of("compile s.comp --set src=R32_SFLOAT,nearest,repeat -o k.o")
        body = """static k_arguments a;
            static float src[2][3] = {{1, 2, 0}, {3, 4, 0}}, dst[4];
            a.groups[0] = a.groups[1] = a.groups[2] = 1;
            a.src.data = src, a.src.bytes = 19, a.src.width = a.src.height = 2, a.src.row_pitch = 12;
            a.dst.data = dst, a.dst.bytes = sizeof dst, a.dst.width = 3;
            assert(strstr(k_run(&a, 0, 1, scratch), "'src'"));
            a.src.bytes = 20;
            assert(!k_run(&a, 0, 1, scratch));
            printf("%g %g %g %g", dst[0], dst[1], dst[2], dst[3]);"""
        self.assertEqual(self.run_main(body, "k"), "3 4 3 0")

        for setting, problem in {
            "dst=R8_UNORM": "the shader says that its format is R32_SFLOAT",
            "dst=linear": "'linear' is not a format",
            "src=R8_UINT": "the shader takes texels like those of R8G8B8A8_UNORM, and not R8_UINT",
            "src=blurry": "'blurry' is not something that a sampler can be",
            "other=1": "the shader has no specialisation constant, image or sampler 'other'",
        }.items():
            self.assertIn(problem, self.error_of(f"compile s.comp --set {setting} -o k.o"))

    def test_an_array_with_no_length_is_given_one(self) -> None:
        self.shader(
            """#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) buffer B { uint v; } all[];
            void main() { all[nonuniformEXT(gl_LocalInvocationIndex)].v = gl_LocalInvocationIndex + 1u; }"""
        )
        self.output_of("compile s.comp --set all=3 -o k.o")
        body = """static k_arguments a;
            static uint32_t v[4];
            a.groups[0] = a.groups[1] = a.groups[2] = 1;
            for (size_t i = 0; i < sizeof a.all / sizeof *a.all; ++i) a.all[i].data = v + i, a.all[i].bytes = 4;
            assert(!k_run(&a, 0, 1, scratch));
            printf("%u %u %u %u", v[0], v[1], v[2], v[3]);"""
        self.assertEqual(self.run_main(body, "k"), "1 2 3 0")
        self.assertIn("the length must be from 1", self.error_of("compile s.comp --set all=0 -o k.o"))

    def test_any_names_make_headers_that_share_a_program(self) -> None:
        self.shader(COUNT)
        text = self.output_of("compile s.comp -o -")
        kernels = {
            "3d blur": ("kernel_3d_blur", "groups", "groups_2"),
            "größe": ("gru00f6u00dfe", "é", "u00e9"),
            "grüße": ("gru00fcu00dfe", "*/\n#error ??/", "error"),
            "lanewise": ("lanewise", "class", "class_"),
            "int": ("int", "...", "set0_binding0"),
        }
        body = "static uint32_t v[1];"
        for stem, (name, given, member) in kernels.items():
            source = f"{stem}\n#error\\.spvasm"
            self.write(source, text.replace(' 0 "v"', f' 0 "{given}"'))
            self.assertEqual(self.attempt("compile", source, "-o", f"{stem}.o").stderr, "")
            body += f"""{{ static {name}_arguments a;
                a.groups[0] = a.groups[1] = a.groups[2] = 1, a.{member}.data = v, a.{member}.bytes = 4;
                assert(!{name}_run(&a, 0, 1, scratch)); }}"""
        self.assertEqual(self.run_main(body + 'printf("%u", v[0]);', *kernels), "5")

    def test_a_header_names_only_its_own_object(self) -> None:
        def symbols(flags: str) -> set[str]:
            self.output_of(f"compile s.comp --name count {flags} -o k.o")
            return set(re.findall(r"\bcount_[0-9a-f]{8}", (self.folder / "k.h").read_text()))

        self.shader(f"layout(constant_id = 0) const uint step = 1; {COUNT.replace('1u', 'step')}")
        first, again, other = symbols(""), symbols(""), symbols("--set step=2")
        self.assertEqual(first, again)
        self.assertEqual((len(first), len(first | other)), (1, 2))

    def test_refusals(self) -> None:
        self.shader(COUNT)
        self.write("mine.h", "int mine;\n")
        self.assertIn("which Lanewise did not write", self.error_of("compile s.comp -o mine.o"))
        self.assertIn("such as 'a_b', not 'a-b'", self.error_of("compile s.comp --name a-b -o k.o"))
        self.assertIn("ends in .o", self.error_of("compile s.comp --name k -o k.s"))
        self.assertIn("cannot be printed", self.error_of("compile s.comp -o -.o"))
        self.assertIn("there is no target 'arm'", self.error_of("compile s.comp --target arm -o k.o"))
        foreign = "x86-64-v2" if platform.machine() == "aarch64" else "aarch64"
        self.assertIn(f"cannot run code for {foreign}", self.error_of(f"run s.comp --target {foreign}", 3))
        self.shader('#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT("hello"); }')
        self.assertIn("an object file cannot print", self.error_of("compile s.comp -o k.o", 3))
