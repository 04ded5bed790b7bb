#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

TEST(ZeroWorkgroupMemory, CallsTheClearingFirstAndDropsTheInitializer) {
  const std::string text =
      listing(after_pass(passes::zero_workgroup_memory, compute_module(R"(
    %null = OpConstantNull %uint
    %pointer = OpTypePointer Workgroup %uint
    %cell = OpVariable %pointer Workgroup %null)",
                                                                       "%seen = OpLoad %uint %cell")));
  EXPECT_THAT(text, testing::ContainsRegex("OpLabel\n%[0-9]+ = OpFunctionCall %void %zero_workgroup_memory\n"));
  EXPECT_THAT(text, testing::HasSubstr("_uint Workgroup\n"));
  EXPECT_THAT(text, testing::HasSubstr("OpControlBarrier %uint_2 %uint_2 %uint_264\nOpReturn"));
}

TEST(ZeroWorkgroupMemory, ClearsNumbersThatTheShaderCanOnlyStore) {
  std::string text = listing(compile_glsl(R"(#version 450
    #extension GL_EXT_shared_memory_block : require
    #extension GL_EXT_shader_16bit_storage : require
    #extension GL_EXT_shader_8bit_storage : require
    shared Narrow { f16vec2 halves[3]; int8_t small; uint whole; };
    void main() { whole = uint(vec2(halves[1]).x) + int(small); })"));
  // Not every compiler sees that the shader can do without these.
  for (const std::string_view line : {"OpCapability Float16\n", "OpCapability Int8\n"}) {
    if (const size_t place = text.find(line); place != std::string::npos) text.erase(place, line.size());
  }
  const spirv::Module module = after_pass(passes::zero_workgroup_memory, must(read_assembly(text)));
  EXPECT_FALSE(module.has_capability(spv::Capability::Float16));
  EXPECT_FALSE(module.has_capability(spv::Capability::Int8));
}

TEST(ZeroWorkgroupMemory, LeavesAShaderWithoutSharedMemoryAlone) {
  EXPECT_TRUE(unchanged_by(passes::zero_workgroup_memory, compute_module("")));
}

}  // namespace
}  // namespace lanewise::test
