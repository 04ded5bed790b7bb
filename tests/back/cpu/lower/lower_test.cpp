// What the lowering refuses, and the forms that the optimiser counts on.
#include "back/cpu/lower/lower.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "runtime/features.h"
#include "spirv/grammar.h"
#include "support/modules.h"

namespace lanewise::test {
namespace {

using cpu::lane::Access;
using cpu::lane::Node;
using cpu::lane::Op;
using cpu::lane::Space;

Result<cpu::lane::Kernel> lower_glsl(const std::string& text) {
  const spirv::Module module = compile_glsl("#version 450\n" + text, {.env = {2, 5}});
  const spirv::EntryPoint entry = must(spirv::find_entry_point(module, ""));
  return cpu::lower(module, entry, 32, cpu::default_variant(module, entry), {});
}

std::string refusal_of(const std::string& text) {
  const Result<cpu::lane::Kernel> result = lower_glsl(text);
  if (result || result.error().failure != Failure::unsupported) return "not refused";
  return result.error().diagnostics.front().message;
}

std::vector<const Node*> loads_from(const cpu::lane::Kernel& kernel, Space space) {
  std::vector<const Node*> loads;
  for_each_node(kernel.body, [&](const Node* node) {
    if (node->op == Op::load && kernel.space_of(*node) == space) loads.push_back(node);
  });
  return loads;
}

TEST(Lower, GivesTheScalarsOfAVectorOneOffsetAndOneCompareWithAUniform) {
  const cpu::lane::Kernel kernel = must(lower_glsl(R"(
    layout(binding = 0) buffer B { vec4 first; vec4 v[]; };
    void main() { first = v[gl_GlobalInvocationID.x]; })"));
  const std::vector<const Node*> loads = loads_from(kernel, Space::buffer);
  ASSERT_EQ(loads.size(), 4);
  for (size_t index = 0; index < loads.size(); ++index) {
    EXPECT_EQ(loads[index]->operands, loads[0]->operands);
    EXPECT_EQ(loads[index]->immediate, 16 + 4 * index);
  }
  const Node* valid = loads[0]->operands[Access::valid];
  ASSERT_EQ(valid->op, Op::ult);
  EXPECT_TRUE(valid->operands[1]->invariant);
}

TEST(Lower, ReadsAConstantArrayFromOneTableUnlessItChanges) {
  const auto table_loads = [](const std::string& change) {
    const cpu::lane::Kernel kernel = must(lower_glsl(R"(
      layout(binding = 0) buffer B { uint x; };
      void main() { uint primes[] = {2, 3, 5, 7}; )" +
                                                     change + " x = primes[x]; }"));
    return loads_from(kernel, Space::table).size();
  };
  EXPECT_EQ(table_loads(""), 1);
  EXPECT_EQ(table_loads("primes[1] = x;"), 0);
}

TEST(Lower, FixesTheSubgroupSizeOnlyWhereLanesMeet) {
  const auto size_for = [](const std::string& expression) {
    return must(lower_glsl("#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                           "layout(binding = 0) buffer B { uint x; }; void main() { x = " +
                           expression + "; }"))
        .subgroup_size;
  };
  EXPECT_EQ(size_for("gl_SubgroupInvocationID + gl_SubgroupSize"), 0);
  EXPECT_EQ(size_for("subgroupAdd(x)"), 32);
}

TEST(Lower, DoesNotFusePreciseArithmetic) {
  const auto fuses = [](const std::string& qualifier) {
    const cpu::lane::Kernel kernel = must(lower_glsl("layout(binding = 0) buffer B { float x; }; void main() { " +
                                                     qualifier + " float y = x * x + 1.0; x = y; }"));
    return any_node(kernel.body, [](const Node* node) { return node->may_fuse; });
  };
  EXPECT_TRUE(fuses(""));
  EXPECT_FALSE(fuses("precise"));
}

TEST(Lower, NamesWhatItDoesNotSupport) {
  EXPECT_EQ(error_of(lower_glsl(R"(layout(binding = 0) uniform sampler2DMS picture;
    layout(binding = 1) buffer B { vec4 colour; };
    void main() { colour = texelFetch(picture, ivec2(0), 0); })")),
            "a.comp:4:19: error: a multisampled image is not supported on the cpu device");
  EXPECT_EQ(refusal_of(R"(layout(binding = 0, r32f) uniform image2DMS picture;
    void main() { imageStore(picture, ivec2(0), 0, vec4(0)); })"),
            "the capability StorageImageMultisample is not supported on the cpu device");
}

TEST(Lower, RefusesMemoryAndWorkgroupsPastTheLimits) {
  EXPECT_EQ(refusal_of("shared uint a[262144]; void main() { a[0] = 1; }"), "not refused");
  EXPECT_EQ(refusal_of("shared uint a[262145]; void main() { a[0] = 1; }"),
            "the shader's shared variables take more than 1048576 bytes");
  EXPECT_EQ(refusal_of("void main() { uint a[65536][65536], b[65536][65536]; a[0][0] = 1; b = a; }"),
            "the shader's variables take more than 1048576 bytes for each invocation");
  EXPECT_EQ(refusal_of("layout(local_size_x = 64, local_size_y = 32) in; void main() {}"),
            "the workgroup size is 64x32x1, and a workgroup must have 1 to 1024 invocations");
}

// Each function calls the one before it `calls` times, inside an `if`.
std::string call_tree(int depth, int calls) {
  std::string text = "void f0() {}\n";
  for (int level = 1; level <= depth; ++level) {
    text += fmt::format("void f{}() {{", level);
    for (int call = 0; call < calls; ++call) text += fmt::format(" if (gl_WorkGroupID.x > 0u) f{}();", level - 1);
    text += " }\n";
  }
  return text + fmt::format("void main() {{ f{}(); }}", depth);
}

TEST(Lower, RefusesCodePastTheLimits) {
  EXPECT_EQ(refusal_of(call_tree(600, 1)), "selections, loops and calls are nested more than 1024 deep");
  EXPECT_EQ(refusal_of(call_tree(40, 2)), "the shader has more than 2000000 operations once its calls are inlined");
}

TEST(Lower, ListsOnlyCapabilitiesThatExist) {
  const spirv::GrammarTable& known = spirv::grammar.find_kind("Capability")->enumerants;
  for (const std::string_view name : supported_capabilities()) EXPECT_TRUE(known.find(name)) << name;
}

}  // namespace
}  // namespace lanewise::test
