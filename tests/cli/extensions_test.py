"""Device addresses, printing and AMD's vertex parameters, as a user of the command line meets them."""

import json

import numpy as np

from modelled import DEVICES
from program import ProgramTest

ADDRESSES = """#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Floats { float at[]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; Floats weights; float scale; };
layout(push_constant) uniform Arguments { Floats x; Floats y; Node node; Floats spare; };
void main() { uint i = gl_GlobalInvocationID.x; y.at[i] = x.at[i] * node.scale + node.weights.at[1]; }"""
NODE = "--set node.scale=2 --set node.weights=5,6 --set node.next=null"


class ExtensionsTest(ProgramTest):
    def test_an_address_is_given_as_the_buffer_behind_it(self) -> None:
        self.shader(ADDRESSES)
        np.save(self.folder / "x.npy", np.arange(4))
        for device in DEVICES:
            command = f"run s.comp --in x=x.npy --out y=- {NODE} --set spare=null --device {device}"
            self.assertEqual(self.output_of(command).split(), ["6", "8", "10", "12"])

    def test_an_address_that_is_left_out_is_asked_for(self) -> None:
        self.shader(ADDRESSES)
        message = self.error_of(f"run s.comp --set x=1 --out y=-:4 {NODE}")
        self.assertIn("'spare' (Floats*) in the push constants: --in or --out spare=FILE, or --set spare=null", message)

    def test_a_pointer_with_a_stride_leads_to_an_array(self) -> None:
        self.write("s.spvasm", """OpCapability Shader  OpCapability PhysicalStorageBufferAddresses
            OpMemoryModel PhysicalStorageBuffer64 GLSL450
            OpEntryPoint GLCompute %main "main" %arguments  OpExecutionMode %main LocalSize 1 1 1
            OpMemberName %block 0 "x"
            OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpDecorate %address ArrayStride 4
            %void = OpTypeVoid  %action = OpTypeFunction %void  %int = OpTypeInt 32 1
            %zero = OpConstant %int 0  %two = OpConstant %int 2
            %address = OpTypePointer PhysicalStorageBuffer %int  %block = OpTypeStruct %address
            %to_block = OpTypePointer PushConstant %block  %to_address = OpTypePointer PushConstant %address
            %arguments = OpVariable %to_block PushConstant
            %main = OpFunction %void None %action  %start = OpLabel
            %member = OpAccessChain %to_address %arguments %zero  %x = OpLoad %address %member
            %third = OpPtrAccessChain %address %x %two  OpStore %third %two Aligned 4
            OpReturn  OpFunctionEnd""")
        for device in DEVICES:
            self.assertEqual(self.output_of(f"run s.spvasm --set x=7,8,9 --out x=- --groups 1 --device {device}"),
                             "7\n8\n2\n")

    def test_an_array_of_descriptors_with_no_length_has_those_that_are_named(self) -> None:
        self.shader("""#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) buffer Part { int value; } parts[];
            layout(binding = 1) buffer B { int all[4]; };
            void main() { uint i = gl_LocalInvocationIndex; all[i] = parts[nonuniformEXT(i % 2)].value; }""")
        for device in DEVICES:
            command = f"run s.comp --set parts[0]=5 --set parts[1].value=6 --out all=- --device {device}"
            self.assertEqual(self.output_of(command).split(), ["5", "6", "5", "6"])
        self.assertIn("nothing is given for 'parts[0]", self.error_of("run s.comp --set parts[1]=6 --out all=-"))

    def test_printed_messages_reach_the_user(self) -> None:
        self.job("a.amber", '#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT("n=%d", -3); }')
        for device in DEVICES:
            self.assertEqual(self.output_of(f"run a.amber --device {device}").splitlines()[0], "n=-3")
            result = self.attempt("test", "a.amber", "--device", device)
            self.assertEqual((result.returncode, result.stderr), (0, "n=-3\n"))

    def test_explicit_vertex_parameters_compile_and_reflect(self) -> None:
        self.write("s.frag", """#version 450
            #extension GL_AMD_shader_explicit_vertex_parameter : require
            layout(location = 0) __explicitInterpAMD in vec2 uv;
            layout(location = 1) __explicitInterpAMD in int index;
            layout(location = 0) out vec4 colour;
            void main() {
              colour = vec4(interpolateAtVertexAMD(uv, 1) + gl_BaryCoordSmoothAMD + gl_BaryCoordNoPerspSampleAMD,
                            interpolateAtVertexAMD(index, 2), gl_BaryCoordPullModelAMD.z);
            }""")
        text = self.output_of("compile s.frag -o -")
        for line in ["OpCapability InterpolationFunction", "%index Flat", "%uv ExplicitInterpAMD"]:
            self.assertIn(line, text)
        self.assertEqual(json.loads(self.output_of("reflect s.frag --json"))["entry_points"][0]["stage"], "fragment")

    def test_full_subgroups_divide_the_workgroup(self) -> None:
        job = """#!amber
            SHADER compute s GLSL
            #version 450
            #extension GL_KHR_shader_subgroup_basic : require
            layout(local_size_x = 24) in;
            layout(binding = 0) buffer B {{ uint size; }};
            void main() {{ size = gl_SubgroupSize; }}\nEND
            BUFFER v DATA_TYPE uint32 DATA 0 END
            PIPELINE compute p
              ATTACH s
              BIND BUFFER v AS storage DESCRIPTOR_SET 0 BINDING 0
              SUBGROUP s
                FULLY_POPULATED on {}
              END
            END
            RUN p 1 1 1
            EXPECT v IDX 0 EQ 8"""
        self.write("open.amber", job.format(""))
        self.write("fixed.amber", job.format("REQUIRED_SIZE 16"))
        self.output_of("run open.amber")
        self.assertIn("subgroups of 16 cannot be FULLY_POPULATED", self.error_of("run fixed.amber"))
