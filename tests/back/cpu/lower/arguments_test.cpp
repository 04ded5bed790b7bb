#include "back/cpu/arguments.h"

#include <cstring>

#include <gtest/gtest.h>

#include "support/modules.h"

namespace lanewise::test {
namespace {

class SlotTables : public testing::Test {
 protected:
  static uint32_t word(const cpu::SlotTable& table, uint32_t slot, uint32_t offset) {
    uint32_t value = 0;
    std::memcpy(&value, table.slots()[slot] + offset, sizeof value);
    return value;
  }
  static uint32_t size_of(const cpu::SlotTable& table, uint32_t slot) {
    return word(table, cpu::parameter_slot, cpu::slot_sizes_offset + 4 * slot);
  }

  void SetUp() override {
    bindings.push_constants = std::as_writable_bytes(std::span(pushed));
    bindings.bind(0, 0, {std::span(pages).first(12)}, 0);
    bindings.bind(0, 0, {std::span(pages).first(0)}, 1);
  }

  const spirv::Module module = compile_glsl(R"(#version 450
    layout(push_constant) uniform P { uint p[4]; };
    layout(binding = 0) buffer B { uint x; } b[2];
    void main() { b[p[0]].x = p[3]; })");
  const spirv::EntryPoint entry = must(spirv::find_entry_point(module, ""));
  std::array<uint32_t, 1> pushed = {7};
  alignas(4096) std::array<std::byte, 8192> pages = {};
  Bindings bindings;
};

TEST_F(SlotTables, PadPushConstantsWithZeros) {
  const cpu::SlotTable table({module, entry}, entry, bindings, {1, 1, 1});
  EXPECT_EQ(word(table, cpu::push_constant_slot, 0), 7);
  EXPECT_EQ(word(table, cpu::push_constant_slot, 12), 0);
}

TEST_F(SlotTables, EndAnArrayWithAnEmptySlotThatCanBeRead) {
  const cpu::SlotTable table({module, entry}, entry, bindings, {1, 1, 1});
  EXPECT_EQ((std::array{size_of(table, 2), size_of(table, 3), size_of(table, 4)}), (std::array{12U, 0U, 0U}));
  EXPECT_EQ(table.slots()[2], pages.data());
  EXPECT_EQ(word(table, 4, cpu::slot_minimum_bytes - 4), 0);
}

TEST_F(SlotTables, StandInForAShortBufferAtTheEndOfAPage) {
  const Buffer last_word = std::span(pages).subspan(4092, 4);
  last_word[0] = std::byte{5};
  bindings.bind(0, 0, {last_word}, 0);
  bindings.bind(0, 0, {last_word}, 1);
  {
    const cpu::SlotTable table({module, entry}, entry, bindings, {1, 1, 1});
    EXPECT_NE(table.slots()[2], last_word.data());
    EXPECT_EQ(table.slots()[2], table.slots()[3]);
    EXPECT_EQ(word(table, 2, 0), 5);
    table.slots()[2][1] = std::byte{6};
  }
  EXPECT_EQ(last_word[1], std::byte{6});
}

}  // namespace
}  // namespace lanewise::test
