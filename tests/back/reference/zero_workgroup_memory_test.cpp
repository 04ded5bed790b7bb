// The reference device starts with zeros anyway, so the test dirties the memory and then calls the pass's function
// again.
#include <gmock/gmock.h>

#include "back/reference/reference_device.h"
#include "support/passes.h"

namespace lanewise::test {
namespace {

TEST(ZeroWorkgroupMemory, ClearsEveryElementWhateverTheWorkgroupSize) {
  spirv::Module module = after_pass(passes::zero_workgroup_memory, compile_glsl(R"(#version 450
    layout(local_size_x_id = 0, local_size_y = 2) in;
    layout(binding = 0) buffer B { uint left_over; };
    struct Mixed { bool flag; vec2 pairs[3]; };
    shared uint grid[5][7];
    shared Mixed mixed;
    void again() {}
    void main() {
      if (gl_LocalInvocationIndex == 0u) {
        for (int i = 0; i < 35; ++i) grid[i / 7][i % 7] = 1u;
        mixed = Mixed(true, vec2[](vec2(1), vec2(1), vec2(1)));
      }
      barrier();
      again();
      uint sum = uint(mixed.flag) + uint(mixed.pairs[0].x + mixed.pairs[1].y + mixed.pairs[2].y);
      for (int i = 0; i < 35; ++i) sum += grid[i / 7][i % 7];
      atomicMax(left_over, sum);
    })",
                                                                                {.env = {2, 5}}));
  const auto left_over = [&](uint32_t width) {
    uint32_t result = 0;
    Bindings bindings;
    bindings.bind(0, 0, {.buffer = std::as_writable_bytes(std::span(&result, 1))});
    const auto device = must(reference::create_device({.subgroup_size = 4}));
    must(must(device->create_kernel(module, {.specialization = {{0, width}}}))->dispatch(bindings, {}));
    return result;
  };
  EXPECT_EQ(left_over(3), 39U);
  must(spirv::rewrite_each(module, spv::Op::OpFunctionCall, [&](spirv::Builder&, spirv::Instruction& call) {
    module.set_operand(call, 0, module.find_named("zero_workgroup_memory"));
    return spirv::Changed::yes;
  }));
  for (const uint32_t width : {1, 3, 32}) EXPECT_EQ(left_over(width), 0U) << width;
}

}  // namespace
}  // namespace lanewise::test
