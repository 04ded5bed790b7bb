#include "back/cpu/lane/ir.h"

#include <bit>

#include "back/cpu/machine.h"
#include "base/error.h"
#include "base/multiples.h"

namespace lanewise::cpu::lane {
namespace {

struct OpFacts {
  std::string_view name;
  Effect effect;
  uint32_t cost;
};

#define LANEWISE_FACTS(name, effect, cost) OpFacts{#name, Effect::effect, cost},
constexpr std::array op_facts = {LANEWISE_LANE_OPS(LANEWISE_FACTS)};
#undef LANEWISE_FACTS
static_assert(op_facts.size() == op_count);

}  // namespace

uint32_t bit_width(Type type) {
  switch (type) {
    case Type::none:
    case Type::boolean: return 1;
    case Type::i8: return 8;
    case Type::i16: return 16;
    case Type::i32:
    case Type::f32: return 32;
    case Type::i64:
    case Type::f64: return 64;
  }
  LW_UNREACHABLE();
}

uint32_t byte_size(Type type) { return type == Type::boolean ? 4 : bit_width(type) / 8; }

Type integer_type(uint32_t bits) {
  LW_ASSERT(std::has_single_bit(bits) && bits >= 8 && bits <= 64);
  return std::array{Type::i8, Type::i16, Type::i32, Type::i64}[std::countr_zero(bits / 8)];
}

int64_t sign_extend(uint64_t bits, Type type) {
  const uint32_t unused = 64 - bit_width(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

std::string_view name_of(Type type) {
  return std::array{"none", "bool", "i8", "i16", "i32", "i64", "f32", "f64"}[static_cast<size_t>(type)];
}

std::string_view name_of(Atomic atomic) {
  return std::array{
      "",    "load", "store", "exchange", "compare_exchange", "add", "smin", "umin", "smax", "umax", "and", "or",
      "xor", "fadd", "fmin",  "fmax"}[static_cast<size_t>(atomic)];
}

std::string_view name_of(Op op) { return op_facts[static_cast<size_t>(op)].name; }
Effect effect_of(Op op) { return op_facts[static_cast<size_t>(op)].effect; }
uint32_t cost_of(Op op) { return op_facts[static_cast<size_t>(op)].cost; }

RegionId Resources::add_region(Region region) {
  regions.push_back(std::move(region));
  return static_cast<RegionId>(regions.size() - 1);
}

RegionId Resources::add_shared_region(uint32_t size) {
  const uint32_t start = round_up(shared_bytes, cache_line_bytes);
  shared_bytes = start + size;
  return add_region({.space = Space::shared, .size = size, .shared_start = start});
}

uint32_t Resources::tile_invocations() const {
  return placement.joined_groups * workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
}

}  // namespace lanewise::cpu::lane
