#include <gmock/gmock.h>

#include "front/glsl/shaders.h"

namespace lanewise::test {
namespace {

struct Mistake {
  ShortShader shader;
  std::string_view error;  // the start of the first, after its file
};

// clang-format off
constexpr Mistake mistakes[] = {
  {{"comp", "int f() { return 1 }"}, "1:19: error: expected ';' after '1'"},
  {{"comp", "void f() {"}, "1:10: error: this '{' has no '}'"},
  {{"comp", "int x = (int)1.5;"}, "1:9: error: GLSL has no casts; write int(...)"},
  {{"comp", "int class;"}, "1:5: error: expected a name, but 'class' is a reserved word"},
  {{"comp", "flaot x;"}, "1:1: error: 'flaot' is not a type; did you mean 'float'?"},
  {{"comp", "int total; int x = totl;"}, "1:20: error: 'totl' is not declared; did you mean 'total'?"},
  {{"comp", "float x = lenght(1.);"}, "1:11: error: there is no function 'lenght'; did you mean 'length'?"},
  {{"comp", "struct S { int size; } s; int x = s.sise;"}, "1:37: error: 'S' has no member 'sise'; did you mean 'size'?"},
  {{"comp", "layout(bindng = 0) buffer B { int x; };"}, "1:8: error: there is no layout 'bindng'; did you mean 'binding'?"},
  {{"comp", "int x = 1.5;"}, "1:9: error: cannot convert 'float' to 'int' in an initialiser"},
  {{"comp", "vec2 x = vec2(1) + vec3(1);"}, "1:18: error: '+' cannot be applied to 'vec2' and 'vec3'"},
  {{"comp", "vec3 x = vec3(1, 2);"}, "1:10: error: 'vec3' has 3 components, but only 2 are given"},
  {{"comp", "float x = vec2(1).z;"}, "1:19: error: 'vec2' has no component 'z'"},
  {{"comp", "int a[2]; int x = a[2];"}, "1:21: error: the index 2 is outside 'int[2]', which ends at 1"},
  {{"comp", "int n; int a[n];"}, "1:14: error: an array's length must be a constant integer"},
  {{"comp", "layout(constant_id = 0) const int n = 0; int a[n];"}, "1:48: error: an array's length must be at least 1"},
  {{"comp", "int x = 09;"}, "1:9: error: '09' starts with 0, so it is octal, but has a 9"},
  {{"comp", "uint x = 4294967296u;"}, "1:10: error: '4294967296u' does not fit in 32 bits"},
  {{"comp", "int x; float x;"}, "1:14: error: 'x' is declared again"},
  {{"comp", "uniform U { int u; }; void f() { u = 1; }"}, "1:34: error: 'u' cannot be changed, as it is a uniform"},
  {{"comp", "readonly buffer B { int b; }; void f() { b++; }"}, "1:42: error: 'b' cannot be changed, as it is readonly"},
  {{"comp", "uniform float x;"}, "1:15: error: in Vulkan, a uniform that is not opaque must be in a block"},
  {{"comp", "void f() { break; }"}, "1:12: error: 'break' is outside any loop or switch"},
  {{"comp", "void f() { discard; }"}, "1:12: error: 'discard' is not for a compute shader"},
  {{"comp", "void f() { switch (1) { case 1: case 1:; } }"}, "1:33: error: the switch has this label twice"},
  {{"comp", "void main(); int f() { main(); return 1; } int g = f(); @"}, "1:24: error: 'main' comes to call itself"},
  {{"comp EXT_spirv_intrinsics", "int g; spirv_type(id = 21, g) x; @"}, " error: OpTypeInt lacks an operand"},
  {{"comp EXT_spirv_intrinsics", "spirv_instruction(id = 1) uimage2D get(); @ imageAtomicAdd(get(), ivec2(0), 1u);"}, "1:72: error: "},
  {{"comp", "void f() { f(); } @"}, "1:12: error: 'f' comes to call itself, and GLSL has no recursion"},
  {{"comp", "void f(); void main() { f(); }"}, "1:25: error: 'f' is called but never defined"},
  {{"comp", "void other() {}"}, " error: the shader has no 'void main()'"},
  {{"comp", "layout(std430) buffer B { layout(offset = 4) vec2 v; };"}, "1:34: error: the offset of 'vec2' must be a multiple of 8"},
  {{"comp", "buffer B { int a[]; layout(offset = 8) int b; }; @ a[2] = 1;"}, "1:44: error: 'b' is at offset 8, inside a member that ends at 12"},
  {{"comp", "float x = subgroupAdd(1.);"}, "1:11: error: 'subgroupAdd' needs '#extension GL_KHR_shader_subgroup_arithmetic : require'"},
  {{"comp", "float x = min3(1., 2., 3.);"}, "1:11: error: 'min3' needs '#extension GL_AMD_shader_trinary_minmax : require'"},
  {{"comp", "uint x = addInvocationsAMD(1u);"}, "1:10: error: 'addInvocationsAMD' needs '#extension GL_AMD_shader_ballot : require'"},
  {{"comp", "float x = cubeFaceIndexAMD(vec3(1));"}, "1:11: error: 'cubeFaceIndexAMD' needs '#extension GL_AMD_gcn_shader : require'"},
  {{"frag", "vec2 x = gl_BaryCoordSmoothAMD;"}, "1:10: error: 'gl_BaryCoordSmoothAMD' needs '#extension GL_AMD_shader_explicit_vertex_parameter : require'"},
  {{"comp AMD_shader_ballot", "uint x = swizzleInvocationsAMD(1u, uvec4(4));"}, "1:36: error: in 'swizzleInvocationsAMD', each part of the pattern must be from 0 to 3"},
  {{"comp", "float16_t x;"}, "1:1: error: 'float16_t' needs '#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require'"},
  {{"frag 330", "double x;"}, "1:1: error: 'double' needs '#version 400' or '#extension GL_ARB_gpu_shader_fp64 : require'"},
  {{"frag", "in int x;"}, "1:8: error: a fragment input with integers or doubles must be 'flat'"},
  {{"frag", "layout(location = 0) in vec4 a, b; @"}, "1:33: error: location 0 is taken"},
  {{"frag", "void f() { gl_FragColor = vec4(1); }"}, "1:12: error: this GLSL has no 'gl_FragColor'; declare an 'out' variable"},
  {{"frag 310", "float x;"}, "1:7: error: in a fragment shader of GLSL ES, a float needs a precision"},
  {{"vert 310", "float x = 1;"}, "1:11: error: cannot convert 'int' to 'float'"},
  {{"frag", "flat in double d; void main() { dFdx(d); }"}, "1:33: error: in Vulkan, 'dFdx' takes no double"},
};
// clang-format on

TEST(GlslErrors, NameThePlaceAndTheCause) {
  for (const auto& [shader, error] : mistakes) {
    const Result<spirv::Module> module = shader.compile();
    EXPECT_THAT(error_of(module), testing::StartsWith(fmt::format("a:{}", error))) << shader.code;
    EXPECT_TRUE(module.ok() || module.error().failure == Failure::bad_input) << shader.code;
  }
}

// Each diagnostic as "LINE: MESSAGE".
std::vector<std::string> diagnostics_of(std::string_view code) {
  std::vector<std::string> all;
  const Result<spirv::Module> module = ShortShader{"comp", code}.compile();
  for (const Diagnostic& each : module.error().diagnostics)
    all.push_back(fmt::format("{}: {}", each.location.line, each.message));
  return all;
}

TEST(GlslErrors, ComeSeveralToARunAndOnceEach) {
  EXPECT_THAT(diagnostics_of("@ int a = b + b * 2;\nint c = (1;\nc = a + b;\nvec2 d = true;"),
              testing::ElementsAre("1: 'b' is not declared", "2: expected ')', but found ';'",
                                   "4: cannot convert 'bool' to 'vec2' in an initialiser"));
}

TEST(GlslErrors, ShowTheMacrosThatLedThere) {
  EXPECT_THAT(diagnostics_of("#define INNER(x) -x\n#define OUTER INNER(true)\nint x = OUTER;"),
              testing::ElementsAre("3: '-' cannot be applied to 'bool'", "2: expanded from the macro 'OUTER'",
                                   "1: expanded from the macro 'INNER'"));
}

TEST(GlslErrors, ListTheCandidatesOfACall) {
  EXPECT_THAT(
      diagnostics_of("void f(int a, int b) {}\nvoid f(out vec2 a) {}\n@ f(true);"),
      testing::ElementsAre("3: no 'f' takes (bool)", "2: a candidate is 'void f(out vec2)': argument 1 is 'bool'",
                           "1: a candidate is 'void f(int, int)': it takes 2 arguments"));
  EXPECT_EQ(diagnostics_of("void f(int a, float b) {}\nvoid f(float a, int b) {}\n@ f(1, 1);")[0],
            "3: more than one 'f' takes (int, int)");
}

TEST(GlslErrors, BlameAnExtensionThatWeLackOnlyIfTheShaderNeedsIt) {
  EXPECT_TRUE((ShortShader{"comp", "#extension GL_EXT_ray_query : enable\n@"}.compile().ok()));
  const auto module = ShortShader{"comp", "#extension GL_EXT_ray_query : enable\n@ rayQueryEXT q;"}.compile();
  EXPECT_EQ(error_of(module), "a:1:12: error: the extension GL_EXT_ray_query is not supported");
  EXPECT_EQ(module.error().failure, Failure::unsupported);
}

std::string repeated(std::string_view piece, size_t count) {
  std::string text;
  for (size_t index = 0; index < count; ++index) text += piece;
  return text;
}

TEST(GlslLimits, AreNamedWhenTheyArePassed) {
  constexpr size_t many = 5000;
  std::string chain = "#define M0 1\n";
  std::string doubling = "#define M0 ;\n";
  std::string structs = "struct S0 { int a; };\n";
  for (int level = 1; level < 300; ++level) {
    chain += fmt::format("#define M{} M{}\n", level, level - 1);
    doubling += fmt::format("#define M{0} M{1} M{1}\n", level, level - 1);
    structs += fmt::format("struct S{} {{ S{} a; }};\n", level, level - 1);
  }
  const std::pair<std::string, const char*> cases[] = {
      {"int x = " + repeated("(", many), "nest deeper than the limit of 1024"},
      {"int x = " + repeated("- ", many), "nest deeper than the limit of 1024"},
      {"int x[] = " + repeated("{", many), "nest deeper than the limit of 1024"},
      {"@" + repeated("if (true) ", many), "nest deeper than the limit of 1024"},
      {"#if " + repeated("(", many), "nest deeper than the limit of 1024"},
      {"int y; int x = y" + repeated(" + y", many), "deeper than the limit of 2048"},
      {"int x" + repeated("[1]", many) + ";", "types nest deeper than the limit of 250"},
      {structs, "types nest deeper than the limit of 250"},
      {chain + "M299", "macros nest deeper than the limit of 256"},
      {"#define F(x) x\n" + repeated("F(", 300) + repeated(")", 300), "macros nest deeper than the limit of 256"},
      {doubling + "M60", "more tokens than the limit of 4194304"},
  };
  for (const auto& [code, cause] : cases) {
    EXPECT_THAT(error_of(ShortShader{"comp", code}.compile()), testing::HasSubstr(cause)) << code.substr(0, 40);
  }
}

}  // namespace
}  // namespace lanewise::test
