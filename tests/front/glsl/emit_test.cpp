#include <gmock/gmock.h>

#include "front/glsl/shaders.h"

namespace lanewise::test {
namespace {

struct Emission {
  ShortShader shader;
  // Each line is a regular expression that the assembly matches, or after a ! one that it does not.
  std::string_view patterns;
};

// clang-format off
constexpr Emission emissions[] = {
  {{"comp AMD_shader_ballot", "buffer B { vec2 v; }; @ v = addInvocationsAMD(v);"},
   "OpCapability Groups\nOpExtension \"SPV_AMD_shader_ballot\"\nOpGroupFAdd %float %uint_3 Reduce"},
  {{"comp AMD_shader_ballot", "buffer B { uint u; }; @ u = mbcntAMD(1ul) + maxInvocationsExclusiveScanNonUniformAMD(u);"},
   "OpExtInstImport \"SPV_AMD_shader_ballot\"\nMbcntAMD\nOpGroupUMaxNonUniformAMD %uint %uint_3 ExclusiveScan"},
  {{"comp AMD_shader_trinary_minmax", "buffer B { int i; }; @ i = mid3(i, 1, 2);"},
   "OpExtension \"SPV_AMD_shader_trinary_minmax\"\nSMid3AMD"},
  {{"comp AMD_gcn_shader", "buffer B { uint64_t t; }; @ t = timeAMD() + gl_SIMDGroupSizeAMD;"},
   "OpCapability Int64\nOpExtension \"SPV_AMD_gcn_shader\"\nTimeAMD\nBuiltIn SubgroupSize"},
  {{"frag AMD_shader_explicit_vertex_parameter",
    "__explicitInterpAMD in int i; out vec3 o; @ o = gl_BaryCoordPullModelAMD * interpolateAtVertexAMD(i, 2);"},
   "OpCapability InterpolationFunction\nOpExtension \"SPV_AMD_shader_explicit_vertex_parameter\"\n%i ExplicitInterpAMD\n%i Flat\n"
   "BuiltIn BaryCoordPullModelAMD\nInterpolateAtVertexAMD %i %uint_2"},

  {{"comp", "buffer B { float a, b; }; @ float product = a * a; precise float sum = product + a; b = sum;"},
   "NoContraction.*NoContraction"},
  {{"comp", "buffer B { float a; }; @ a = a * a + a;"}, "!NoContraction"},
  {{"comp", "layout(constant_id = 3) const int n = 2; const bool b = n > 1 && n < 5; shared int s[b ? n : 1]; @ s[0] = 1;"},
   "%n SpecId 3\nOpSpecConstantOp %bool LogicalAnd\nOpSpecConstantOp %int Select\n!OpBranchConditional"},
  {{"comp", "layout(constant_id = 1) gl_MaxImageUnits; buffer B { int i; }; @ i = gl_MaxImageUnits;"}, "SpecId 1"},
  {{"comp", "buffer B { int r; float a[]; }; @ r = (a, 1);"}, "!OpLoad"},
  {{"comp", "buffer B { double d; }; @ d = -0.1;"}, "OpConstant %double -0.1"},
  {{"comp", "buffer B { int a, b; }; @ for (;;) a++; b = 7;"}, "OpUnreachable\n!%int_7"},
  {{"comp", "buffer B { int a, b; }; @ if (a > 0) return; else return; b = 7;"}, "!%int_7"},
  {{"comp EXT_control_flow_attributes", "buffer B { int a; }; @ [[unroll, dependency_length(4)]] while (a > 0) [[flatten]] if (a > 1) a--;"},
   "Unroll.DependencyLength 4\nOpSelectionMerge %[0-9]+ Flatten"},
  {{"comp EXT_maximal_reconvergence EXT_subgroup_uniform_control_flow", "void main() [[maximally_reconverges, subgroup_uniform_control_flow]] {}"},
   "SPV_KHR_maximal_reconvergence\nMaximallyReconvergesKHR\nSubgroupUniformControlFlowKHR"},
  {{"frag EXT_shader_quad_control", "layout(full_quads) in; out int o; @ o = int(subgroupQuadAny(true));"}, "OpCapability QuadControlKHR\nSPV_KHR_quad_control"},
  {{"frag EXT_nonuniform_qualifier", "uniform sampler2D s[]; flat in int i; out vec4 o; @ o = texture(s[nonuniformEXT(i)], vec2(0));"},
   "RuntimeDescriptorArray\nSampledImageArrayNonUniformIndexing\nOpDecorate %[0-9]+ NonUniform"},
  {{"comp EXT_null_initializer", "shared vec2 s[4] = {}; @"}, "OpConstantNull"},
  {{"comp EXT_spirv_intrinsics", "spirv_instruction(set = \"GLSL.std.450\", id = 4) float size(float x); buffer B { float f; }; @ f = size(f);"}, "FAbs"},
  {{"comp KHR_memory_scope_semantics", "buffer B { int i; }; @ atomicAdd(i, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, 0);"},
   "OpAtomicIAdd %int %[0-9]+ %uint_1 %uint_0"},

  {{"comp EXT_shader_16bit_storage", "buffer B { f16vec2 h; i16vec2 s; }; @ h = f16vec2(s.x, 1.5); s = i16vec2(3); h.x = float16_t(2);"},
   "StorageBuffer16BitAccess\n!Capability Float16\n!Capability Int16"},
  {{"frag EXT_shader_explicit_arithmetic_types", "in float16_t h; flat in int16_t s; out vec2 o; @ o = f16vec2(dFdx(h), s) + interpolateAtCentroid(h);"},
   "OpCapability Int16\nOpDPdx %float"},
  {{"comp EXT_buffer_reference2 ARB_gpu_shader_int64",
    "layout(buffer_reference, buffer_reference_align = 8) buffer R { int a, b, c; }; shared int s[int(uint64_t(R(0ul) + 1))]; @ s[0] = 1;"},
   "OpTypeArray %int %uint_16"},
  {{"comp EXT_buffer_reference", "layout(buffer_reference) readonly buffer R { int a; }; uniform U { R r; }; @ r.a = 1;"}, "!NonWritable"},
  {{"comp EXT_buffer_reference", "layout(buffer_reference) buffer R; uniform U { R r; }; @ R copy = r;"}, "OpTypeForwardPointer"},
  {{"comp EXT_buffer_reference", "layout(buffer_reference, buffer_reference_align = 4) buffer R { R next; }; uniform U { R r; }; @ r.next = r;"}, "Aligned 8"},

  {{"comp", "uniform samplerBuffer s; @ textureSize(s);"}, "!OpTypeSampledImage"},
  {{"frag 140", "@ gl_FragColor = vec4(1);"}, "%gl_FragColor Location 0"},
  {{"frag", "layout(location = 1) in vec4 a; in mat2 b; in float c; @"}, "%b Location 2\n%c Location 4"},
  {{"comp", "buffer A { int a; } x; layout(binding = 0) buffer B { int b; } y; @ x.a = y.b;"}, "%x Binding 1"},
  {{"frag 320", "flat in int i; @ gl_SampleMask[i] = gl_SampleMaskIn.length();"}, "BuiltIn SampleMask"},
  {{"vert AMD_gpu_shader_int16", "layout(xfb_offset = 0) out B { int16_t a; i16vec2 b; }; @"}, "%B 1 Offset 2\nXfbStride 6"},
};
// clang-format on

TEST(GlslEmitter, WritesWhatEachFeatureNeeds) {
  for (const auto& [shader, patterns] : emissions) {
    const std::string assembly = shader.assembly();
    std::istringstream lines{std::string(patterns)};
    for (std::string line; std::getline(lines, line);) {
      const bool is_wanted = !line.starts_with('!');
      EXPECT_EQ(testing::Value(assembly, testing::ContainsRegex(line.substr(is_wanted ? 0 : 1))), is_wanted)
          << line << " in\n"
          << assembly;
    }
  }
}

TEST(GlslEmitter, DescribesScopesVariablesAndTypesOnlyOnRequest) {
  const ShortShader shader = {"comp", R"(struct Pair { vec2 first; int second[3]; };
    float twice(float x) { if (x > 0) { Pair inner; return inner.first.x; } return x * 2; }
    @ float outer = twice(1);)"};
  EXPECT_THAT(shader.assembly(),
              testing::AllOf(testing::HasSubstr("OpLine"), testing::Not(testing::HasSubstr("DebugInfo"))));
  const std::string described = shader.assembly({.has_debug_info = true});
  for (const char* part :
       {"NonSemantic.Shader.DebugInfo.100", "DebugCompilationUnit", "DebugTypeComposite", "DebugTypeArray",
        "DebugFunctionDefinition", "DebugLexicalBlock", "DebugLocalVariable", "DebugDeclare", "DebugScope", "DebugLine",
        "OpString \"inner\"", "OpString \"second\"", "OpString \"x\""}) {
    EXPECT_THAT(described, testing::HasSubstr(part));
  }
}

// The line and column in force at each instruction of an opcode.
std::vector<std::string> places_of(const spirv::Module& module, spv::Op opcode) {
  std::vector<std::string> places;
  module.for_each_instruction([&](const spirv::Instruction& instruction) {
    if (instruction.opcode() != opcode) return;
    const Location place = module.location_of(instruction);
    places.push_back(fmt::format("{}:{}", place.line, place.column));
  });
  return places;
}

TEST(GlslEmitter, GivesEachInstructionThePlaceOfItsExpressionOnRequest) {
  using testing::ElementsAre;
  const ShortShader shader = {"comp", "shared int a[4]; shared float f; @\na[1] +=\n  int(f) / -a[2];"};
  const spirv::Module module = must(shader.compile({.has_debug_info = true}));
  EXPECT_THAT(places_of(module, spv::Op::OpLoad), ElementsAre("3:7", "3:13", "2:1"));
  EXPECT_THAT(places_of(module, spv::Op::OpConvertFToS), ElementsAre("3:3"));
  EXPECT_THAT(places_of(module, spv::Op::OpSNegate), ElementsAre("3:12"));
  EXPECT_THAT(places_of(module, spv::Op::OpSDiv), ElementsAre("3:10"));
  EXPECT_THAT(places_of(module, spv::Op::OpIAdd), ElementsAre("2:6"));
  EXPECT_THAT(places_of(module, spv::Op::OpStore), ElementsAre("2:1"));
}

TEST(GlslEmitter, UndefinesLocalsAndOutputsInEachTurnOnRequest) {
  const ShortShader shader = {"comp", "void f(out float given) {} @ int once; for (;;) { float each; f(each); }"};
  EXPECT_THAT(shader.assembly(), testing::Not(testing::HasSubstr("OpUndef")));
  EXPECT_THAT(shader.assembly({.has_debug_info = true}),
              testing::AllOf(testing::HasSubstr("OpUndef %float"), testing::ContainsRegex("OpStore %each %"),
                             testing::HasSubstr("OpStore %given"), testing::Not(testing::HasSubstr("OpStore %once"))));
}

}  // namespace
}  // namespace lanewise::test
