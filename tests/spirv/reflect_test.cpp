#include <gmock/gmock.h>

#include <lanewise/spirv/reflect.h>

#include "support/modules.h"

namespace lanewise::test {
namespace {

using spirv::Module;
using spirv::Resource;
using spirv::ResourceKind;
using testing::ElementsAre;

template <typename Field>
std::vector<Field> each(const std::vector<Resource>& resources, Field Resource::* field) {
  std::vector<Field> fields;
  for (const Resource& resource : resources) fields.push_back(resource.*field);
  return fields;
}

// Before SPIR-V 1.3 a storage buffer is spelt as a uniform one, and before 1.6 a workgroup's size as a built-in.
class Reflect : public testing::TestWithParam<const char*> {
 protected:
  static Module compile(const std::string& text) {
    return compile_glsl("#version 450\n" + text, {.env = spirv::parse_target_env(GetParam()).value()});
  }
};

INSTANTIATE_TEST_SUITE_P(OldAndNew, Reflect, testing::Values("vulkan1.0", "vulkan1.3"));

TEST_P(Reflect, TellsEveryKindOfResourceInOrderOfBinding) {
  const Module module = compile(R"(
    layout(set = 1, binding = 0) uniform samplerBuffer h;
    layout(binding = 6, r32f) uniform imageBuffer g;
    layout(binding = 5) uniform sampler f;
    layout(binding = 4) uniform sampler2D e;
    layout(binding = 3) uniform texture2D d;
    layout(binding = 2, rgba8) uniform image2D c;
    layout(binding = 1) uniform B { int x; } b;
    layout(binding = 0) buffer A { int y; };
    void main() {})");
  const std::vector<Resource> resources = spirv::declared_resources(module);
  EXPECT_THAT(each(resources, &Resource::kind),
              ElementsAre(ResourceKind::storage_buffer, ResourceKind::uniform_buffer, ResourceKind::storage_image,
                          ResourceKind::sampled_image, ResourceKind::combined_image_sampler, ResourceKind::sampler,
                          ResourceKind::storage_texel_buffer, ResourceKind::uniform_texel_buffer));
  EXPECT_THAT(each(resources, &Resource::name), ElementsAre("", "b", "c", "d", "e", "f", "g", "h"));
  EXPECT_EQ(resources.front().block_name, "A");
  EXPECT_EQ(resources.back().set, 1U);
}

TEST_P(Reflect, KnowsWhatMayBeReadAndWritten) {
  const std::vector<Resource> resources = spirv::declared_resources(compile(R"(
    layout(binding = 0) readonly buffer A { int a; };
    layout(binding = 1) buffer B { readonly int b; writeonly int c; };
    layout(binding = 2) writeonly uniform image2D d;
    layout(binding = 3) uniform E { int e; };
    void main() {})"));
  EXPECT_THAT(each(resources, &Resource::readable), ElementsAre(true, true, false, true));
  EXPECT_THAT(each(resources, &Resource::writable), ElementsAre(false, true, true, false));
}

TEST_P(Reflect, CountsTheDescriptorsOfAnArray) {
  const std::vector<Resource> resources = spirv::declared_resources(compile(R"(
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) buffer A { int x; } a;
    layout(binding = 1) buffer B { int x; } b[3];
    layout(binding = 2) buffer C { int x; } c[];
    void main() { c[a.x].x = 1; })"));
  EXPECT_THAT(each(resources, &Resource::is_array), ElementsAre(false, true, true));
  EXPECT_THAT(each(resources, &Resource::count), ElementsAre(1, 3, 0));
}

TEST_P(Reflect, GivesAnEntryPointOnlyWhatItsCallsReach) {
  const Module module = compile(R"(
    layout(binding = 0) buffer A { int x; } unused;
    layout(binding = 1) buffer B { int x; } used;
    layout(push_constant) uniform P { int x; } pushed;
    void inner() { used.x = pushed.x; }
    void outer() { inner(); }
    void main() { outer(); })");
  const spirv::EntryPoint entry = must(spirv::find_entry_point(module, ""));
  EXPECT_THAT(each(entry.resources, &Resource::name), ElementsAre("used"));
  EXPECT_EQ(entry.push_constants, id_named(module, "pushed"));
}

TEST_P(Reflect, GivesTheWorkgroupSizeAtItsDefault) {
  const Module module = compile("layout(local_size_x = 8, local_size_y = 4, local_size_y_id = 1) in; void main() {}");
  EXPECT_THAT(spirv::entry_points(module).at(0).workgroup_size, ElementsAre(8, 4, 1));
}

TEST_P(Reflect, ListsSpecialisationConstants) {
  const std::vector<spirv::SpecConstant> constants = spirv::spec_constants(compile(R"(
    layout(constant_id = 5) const int low = -1;
    layout(constant_id = 2) const bool on = true;
    layout(constant_id = 9) const double one = 1;
    const int derived = low + 1;
    void main() {})"));
  std::vector<std::tuple<std::string, uint32_t, uint64_t>> found;
  for (const auto& constant : constants) found.emplace_back(constant.name, constant.spec_id, constant.default_bits);
  EXPECT_EQ(found, (decltype(found){{"low", 5, 0xFFFFFFFF}, {"on", 2, 1}, {"one", 9, 0x3FF0000000000000}}));
}

Module with_entry_points(const std::string& declarations) {
  return must(read_assembly(declarations + R"(
    %void = OpTypeVoid  %type = OpTypeFunction %void
    %f = OpFunction %void None %type  %entry = OpLabel  OpReturn  OpFunctionEnd)"));
}

TEST(FindEntryPoint, PrefersTheOnlyOneThenMainThenCompute) {
  EXPECT_EQ(must(spirv::find_entry_point(with_entry_points("OpEntryPoint Vertex %f \"only\""), "")).name, "only");
  const Module several = with_entry_points(
      R"(OpEntryPoint GLCompute %f "other"  OpEntryPoint Vertex %f "main"  OpEntryPoint GLCompute %f "main")");
  const spirv::EntryPoint entry = must(spirv::find_entry_point(several, ""));
  EXPECT_EQ(entry.name, "main");
  EXPECT_EQ(entry.stage, spv::ExecutionModel::GLCompute);
}

TEST(FindEntryPoint, ListsThoseThatThereAre) {
  const Module module = with_entry_points(R"(OpEntryPoint GLCompute %f "a"  OpEntryPoint GLCompute %f "b")");
  EXPECT_EQ(error_of(spirv::find_entry_point(module, "c")),
            "a.spvasm: error: there is no entry point 'c'; the module has 'a', 'b'");
  EXPECT_EQ(error_of(spirv::find_entry_point(with_entry_points(""), "")),
            "a.spvasm: error: the module has no entry point");
}

}  // namespace
}  // namespace lanewise::test
