#include "check/values/good_bits.h"

#include "back/reference/numbers.h"

namespace lanewise::check {
namespace {

// One lane's view of an operation. Bits beyond a scalar's width count as good.
class LaneBits {
 public:
  LaneBits(const Event& event, const ShadowRows& rows, const Origins& origins, uint32_t lane)
      : event_(event), op_(event.operation), rows_(rows), origins_(origins), lane_(lane) {}

  Cell good_in_result(uint32_t scalar) const {
    using enum spv::Op;
    if (op_.role == Role::repacks) return repacked(scalar);
    const auto [a, good_a] = operand(0, scalar);
    const auto [b, good_b] = operand(1, scalar);
    const auto [c, good_c] = operand(2, scalar);
    const uint32_t width = op_.result.bits;
    switch (event_.instruction().opcode()) {
      case OpBitwiseAnd: return (good_a & good_b) | (good_a & ~a) | (good_b & ~b);
      case OpBitwiseOr: return (good_a & good_b) | (good_a & a) | (good_b & b);
      case OpBitwiseXor:
      case OpNot:
      case OpUConvert:
      case OpBitcast: return good_a & good_b;
      case OpSelect: return good_a != all ? 0 : a != 0 ? good_b : good_c;
      case OpShiftLeftLogical: return good_b == all && b < width ? ~(~good_a << b) : 0;
      case OpShiftRightLogical: return good_b == all && b < width ? ~(~good_a >> b) : 0;
      case OpBitFieldUExtract:
      case OpBitFieldSExtract:
        return (good_b & good_c) == all && b < width && c <= width && (~good_a >> b & reference::low_bits(c)) == 0 ? all
                                                                                                                   : 0;
      case OpBitFieldInsert: {
        const auto [count, good_count] = operand(3, scalar);
        if ((good_c & good_count) != all || c >= width || count > width - c) return 0;
        const Cell field = reference::low_bits(count) << c;
        return (good_a & ~field) | (good_b << c & field);
      }
      case OpAll: return has_good_component(0) ? all : 0;
      case OpAny: return has_good_component(1) ? all : 0;
      default: return 0;
    }
  }

 private:
  static constexpr Cell all = ~Cell{0};

  struct Scalar {
    Cell value = 0;
    Cell good = all;
  };

  Scalar operand(size_t index, uint32_t scalar) const {
    const Value& value = op_.operands[index];
    if (value.count == 0) return {};
    const Value part = value.part(scalar < value.count ? scalar : 0);
    const bool is_poisoned = reference::has_lane(rows_.poisoned(part.row), lane_);
    return {event_.row(part)[lane_],
            is_poisoned ? origins_[rows_.origin(part.row, lane_)].good_bits | ~reference::low_bits(value.bits) : all};
  }

  bool has_good_component(Cell wanted) const {
    for (uint32_t index = 0; index < op_.operands[0].count; ++index) {
      if (const Scalar each = operand(0, index); each.good == all && each.value == wanted) return true;
    }
    return false;
  }

  Cell repacked(uint32_t scalar) const {
    const Value& from = op_.operands[0];
    const Value& to = op_.result;
    if (from.count == to.count) return operand(0, scalar).good;
    if (from.count < to.count) {
      const uint32_t fields = to.count / from.count;
      const uint32_t width = from.bits / fields;
      return (~operand(0, scalar / fields).good >> (scalar % fields * width) & reference::low_bits(width)) == 0 ? all
                                                                                                                : 0;
    }
    const uint32_t fields = from.count / to.count;
    const uint32_t width = to.bits / fields;
    Cell good = 0;
    for (uint32_t field = 0; field < fields; ++field) {
      if (operand(0, scalar * fields + field).good == all) good |= reference::low_bits(width) << (field * width);
    }
    return good;
  }

  const Event& event_;
  const reference::Operation& op_;
  const ShadowRows& rows_;
  const Origins& origins_;
  uint32_t lane_;
};

bool can_make_good_bits(const Event& event) {
  using enum spv::Op;
  switch (event.instruction().opcode()) {
    case OpBitwiseAnd:
    case OpBitwiseOr:
    case OpUConvert:
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpBitFieldInsert:
    case OpAll:
    case OpAny: return true;
    default: return event.operation.role == Role::repacks;
  }
}

}  // namespace

void find_good_bits(const Event& event, ShadowRows& rows, Origins& origins) {
  if (!origins.has_good_bits() && !can_make_good_bits(event)) return;
  const Value& result = event.operation.result;
  const Cell whole = reference::low_bits(result.bits);
  for (uint32_t scalar = 0; scalar < result.count; ++scalar) {
    const reference::Row row = result.row + scalar;
    for (const uint32_t lane : Lanes(rows.poisoned(row) & event.active)) {
      const Cell good = LaneBits(event, rows, origins, lane).good_in_result(scalar) & whole;
      if (good == whole) {
        rows.clean(result.part(scalar), reference::lane_bit(lane));
      } else {
        rows.poison(row, lane, origins.with_good_bits(rows.origin(row, lane), good));
      }
    }
  }
}

}  // namespace lanewise::check
