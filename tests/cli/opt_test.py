"""lanewise opt, and runs of the passes that the corpus does not reach."""

import re
import struct

import subgroups_test
from modelled import DEVICES, ModelTest
from program import ProgramTest

SETTINGS = """layout(constant_id = 4) const float scale = 1.5;
layout(constant_id = 5) const int bias = 1;
layout(binding = 0) buffer B { float v[]; };
void main() { v[gl_GlobalInvocationID.x] = scale + bias; }"""

# v[i + 2] = v[i] + 10, with the second pointer stepped from the first.
STEPPING = """OpCapability Shader
OpCapability Addresses
OpMemoryModel Physical32 GLSL450
OpEntryPoint GLCompute %main "main" %data %id
OpExecutionMode %main LocalSize 2 1 1
OpName %data "v"
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %array ArrayStride 4
OpDecorate %to_uint ArrayStride 4
OpDecorate %to_block ArrayStride 16
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%ten = OpConstant %uint 10
%array = OpTypeRuntimeArray %uint
%block = OpTypeStruct %array
%to_block = OpTypePointer StorageBuffer %block
%to_uint = OpTypePointer StorageBuffer %uint
%to_input = OpTypePointer Input %uint
%data = OpVariable %to_block StorageBuffer
%id = OpVariable %to_input Input
%main = OpFunction %void None %function
%entry = OpLabel
%i = OpLoad %uint %id
%from = OpInBoundsPtrAccessChain %to_uint %data %zero %zero %i
%to = OpInBoundsPtrAccessChain %to_uint %from %two
%old = OpLoad %uint %from
%new = OpIAdd %uint %old %ten
OpStore %to %new
OpReturn
OpFunctionEnd
"""

GLOBALS = """struct S { bvec2 on; mat2 m[2]; vec3 p; };
layout(binding = 0) buffer B { float v[]; };
int n; S s; bool flag; float kept;
void fill(inout S t, float x) { t.on.y = true; t.m[1] = mat2(x, 2, 3, 4); t.p = vec3(5, 6, 7); }
void main() {
  n = 1; flag = n > 0; kept = 8; s.on = bvec2(false); s.m[0] = mat2(0);
  fill(s, 9);
  S copy = s;
  v[0] = copy.m[n][0][0]; v[1] = (s.m[n] * vec2(0, 1)).y; v[2] = s.p[n];
  v[3] = flag && s.on[n] && !copy.on.x ? kept : 0;
}"""


class OptTest(ProgramTest):
    def assert_prints(self, command: str, values: list[float]) -> None:
        for device in DEVICES:
            self.assertEqual([float(word) for word in self.output_of(f"{command} --device {device}").split()], values)

    def test_no_pass_keeps_the_words_and_text_keeps_the_version(self) -> None:
        self.shader(SETTINGS)
        self.output_of("compile s.comp --target-env vulkan1.0 -o a.spv")
        self.output_of("opt a.spv -o b.spv")
        self.assertEqual((self.folder / "a.spv").read_bytes(), (self.folder / "b.spv").read_bytes())
        self.output_of("opt a.spv -o a.spvasm")
        self.assertIn("; Version: 1.0\n", self.output_of("opt a.spvasm -o -"))

    def test_every_listed_pass_runs(self) -> None:
        self.shader("int A, B;" + SETTINGS.replace("B {", "C {").replace("scale + bias", "(A = 1) + (B = 2)"))
        names = [line.split()[0] for line in self.output_of("opt --list").splitlines()]
        self.assertIn("lower-amd", names)
        for name in names:
            self.output_of(f"opt s.comp --pass {name.removesuffix('=ID:VALUE+...')} -o a.spv")

    def test_specialize_takes_typed_values_by_id_or_name(self) -> None:
        self.shader(SETTINGS, "local_size_x = 1")
        self.output_of("opt s.comp --pass specialize=4:+2.5e+1+bias:-3,lower-amd --pass specialize -o a.spv")
        self.assert_prints("run a.spv --out v=-:1", [22])

    def test_an_insertion_past_a_specialised_length_is_refused(self) -> None:
        self.write("a.spvasm", """OpCapability Shader OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1 OpDecorate %n SpecId 0
            %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0 %one = OpConstant %uint 1
            %n = OpSpecConstant %uint 3 %list = OpTypeArray %uint %n %all = OpSpecConstantComposite %list %one %one %one
            %changed = OpSpecConstantOp %list CompositeInsert %one %all 2
            %main = OpFunction %void None %action %start = OpLabel OpReturn OpFunctionEnd""")
        self.assertIn("part 2 of a value that has 1", self.error_of("opt a.spvasm --pass specialize=0:1 -o a.spv"))

    def test_a_mistake_is_named(self) -> None:
        self.shader(SETTINGS)
        for request, message in {
            "fast": "unknown pass 'fast'",
            "lower-amd,": "unknown pass ''",
            "lower-amd=1": "the pass 'lower-amd' takes no arguments",
            "specialize=4": "'4' is not ID:VALUE or NAME:VALUE",
            "specialize=9:1": "the shader has no specialisation constant '9'",
            "specialize=bias:1.5": "'1.5' is not a whole number",
            "specialize=5:1+bias:2": "'bias' is given twice",
            "merge-globals=a+": "the pass 'merge-globals' takes A+B, not 'a+'",
            "merge-globals=v": "no private global is named 'v'",
        }.items():
            self.assertIn(message, self.error_of(f"opt s.comp --pass {request} -o a.spv"))
        self.assertIn("must end in .spv or .spvasm", self.error_of("opt s.comp -o a.ll"))
        self.assertIn("opt takes a FILE and -o OUT", self.error_of("opt s.comp"))

    def test_pointer_steps_run_once_they_are_logical(self) -> None:
        self.write("a.spvasm", STEPPING)
        self.write("v.bin", struct.pack("4I", 1, 2, 0, 0))
        self.assertIn("run 'logical-access-chains' first", self.error_of("opt a.spvasm --pass specialize -o a.spv", 3))
        self.output_of("opt a.spvasm --pass logical-access-chains -o a.spv")
        self.assert_prints("run a.spv --in 0.0=v.bin --out 0.0=- --groups 1", [1, 2, 11, 12])

    def test_merged_globals_give_the_same_results_and_show_in_their_buffer(self) -> None:
        self.shader(GLOBALS, "local_size_x = 1")
        self.assert_prints("run s.comp --out v=-:4 --groups 1", [9, 4, 6, 8])
        for minor in range(7):
            self.output_of(f"opt s.comp --target-env spv1.{minor} --pass merge-globals=flag+s+n -o a.spv")
            self.assert_prints("run a.spv --out v=-:4 --out 0.1=g.bin --groups 1", [9, 4, 6, 8])
            self.assertEqual(
                struct.unpack("I12x2I8f8x3f4xi", (self.folder / "g.bin").read_bytes()[:84]),
                (1, 0, 1, 0, 0, 0, 0, 9, 2, 3, 4, 5, 6, 7, 1),
            )
        self.assertIn('".rsov.ExportedVars:0;16;80;"', self.output_of("opt a.spv -o -"))


class LoweredAmdTest(ModelTest):
    def lowered(self, job: str) -> str:
        self.write("source.amber", "#!amber\n" + job)
        text = self.output_of("opt source.amber --pass lower-amd -o -")
        (self.folder / "source.amber").unlink()
        self.assertNotRegex(text, r"SPV_AMD|Op\w+AMD %|Capability Groups")
        shader = f"SHADER compute s SPIRV-ASM TARGET_ENV spv1.6\n{text}END\n"
        return re.sub(r"SHADER.*?\nEND\n", lambda _: shader, job, count=1, flags=re.DOTALL)

    def jobs(self, size: int) -> dict[str, str]:
        extensions = "AMD_shader_ballot AMD_gcn_shader AMD_shader_trinary_minmax"
        divergent = subgroups_test.amd_arithmetic("NonUniform") | subgroups_test.amd_others()
        uniform = subgroups_test.amd_arithmetic("")
        return {
            f"divergent_{size}": self.lowered(subgroups_test.job(extensions, divergent, size)),
            f"uniform_{size}": self.lowered(subgroups_test.job(extensions, uniform, size, diverges=False)),
        }

    def test_lowered_modules_give_the_results_of_the_model(self) -> None:
        self.check(self.jobs(8) | self.jobs(64))
