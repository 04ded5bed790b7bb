#include "check/values/arithmetic.h"

#include <cmath>

#include "back/reference/numbers.h"
#include "check/values/good_bits.h"

namespace lanewise::check {
namespace {

using reference::low_bits;
using reference::Operation;
using reference::Row;

Row row_for(const Value& operand, uint32_t scalar) { return operand.row + (operand.count > 1 ? scalar : 0); }

// The lanes of `among` in which one scalar of an operand passes a test.
template <typename Test>
Mask lanes_where(const Event& event, const Value& operand, uint32_t scalar, Mask among, const Test& test) {
  const Cell* cells = event.row(operand, operand.count > 1 ? scalar : 0);
  bool is_any = false;
  reference::for_each_lane(among, [&](size_t lane) { is_any |= test(cells[lane]); });
  Mask found = 0;
  for (const uint32_t lane : Lanes(is_any ? among : 0)) found |= Mask{test(cells[lane])} << lane;
  return found;
}

void pass_by_component(const Event& event, Rule rule, ShadowRows& rows) {
  const Operation& op = event.operation;
  const Cell absorbing = rule == Rule::absorbs_ones ? low_bits(op.result.bits) : 0;
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    std::array<Mask, 4> matters = {event.active, event.active, event.active, event.active};
    if (rule == Rule::selects) {
      matters[2] = lanes_where(event, op.operands[0], scalar, event.active, [](Cell cell) { return cell == 0; });
      matters[1] &= ~matters[2];
    } else if (rule == Rule::absorbs_zero || rule == Rule::absorbs_ones) {
      for (const size_t side : {0, 1}) {
        const Mask known = event.active & ~rows.poisoned(row_for(op.operands[side], scalar));
        matters[1 - side] &=
            ~lanes_where(event, op.operands[side], scalar, known, [&](Cell cell) { return cell == absorbing; });
      }
    }
    for (size_t index = 0; index < op.operands.size(); ++index) {
      if (op.operands[index].count != 0)
        rows.taint(op.result.row + scalar, row_for(op.operands[index], scalar), matters[index]);
    }
  }
}

void pass_through_product(const Event& event, ShadowRows& rows) {
  const auto& [left, right, third, fourth] = event.operation.operands;
  const Value& result = event.operation.result;
  // The three sizes are height * inner, inner * width and height * width.
  const auto inner =
      static_cast<uint32_t>(std::lround(std::sqrt(static_cast<double>(left.count) * right.count / result.count)));
  const uint32_t height = left.count / inner;
  for (uint32_t scalar = 0; scalar < result.count; ++scalar) {
    for (uint32_t term = 0; term < inner; ++term) {
      rows.taint(result.row + scalar, left.row + term * height + scalar % height, event.active);
      rows.taint(result.row + scalar, right.row + scalar / height * inner + term, event.active);
    }
  }
}

void pass_through_repacking(const Event& event, ShadowRows& rows) {
  const Value& from = event.operation.operands[0];
  const Value& to = event.operation.result;
  const uint32_t fields = std::max(from.count, to.count);
  for (uint32_t field = 0; field < fields; ++field) {
    rows.taint(to.row + field * to.count / fields, from.row + field * from.count / fields, event.active);
  }
}

// The lanes whose result one lane's operand goes into.
Mask lanes_reached(const Event& event, uint32_t lane) {
  const spirv::Instruction& instruction = event.instruction();
  const bool has_group_operation = instruction.opcode() != spv::Op::OpExtInst && instruction.operand_count() > 2;
  switch (has_group_operation ? spv::GroupOperation{instruction.operand(1)} : spv::GroupOperation::Reduce) {
    case spv::GroupOperation::InclusiveScan: return ~low_bits(lane);
    case spv::GroupOperation::ExclusiveScan: return ~low_bits(lane + 1);
    case spv::GroupOperation::ClusteredReduce: {
      const uint64_t size = event.program.module.scalar_constant_bits(instruction.id_operand(3)).value_or(1);
      return low_bits(size) << (lane & ~(size - 1));
    }
    default: return ~Mask{0};
  }
}

void pass_across_lanes(const Event& event, ShadowRows& rows) {
  const Value& from = event.operation.operands[0];
  const Value& to = event.operation.result;
  for (uint32_t scalar = 0; scalar < to.count; ++scalar) {
    const Value source = from.count == to.count ? from.part(scalar) : from;
    for (const uint32_t lane : Lanes(rows.poisoned(source) & event.active)) {
      const Mask reached = lanes_reached(event, lane) & event.active & ~rows.poisoned(to.row + scalar);
      for (const uint32_t other : Lanes(reached)) rows.poison(to.row + scalar, other, rows.origin(source, lane));
    }
  }
}

void pass_by_index(const Event& event, Rule rule, ShadowRows& rows) {
  const Operation& op = event.operation;
  const bool inserts = rule == Rule::inserts_component;
  if (inserts) rows.copy(op.result, op.operands[0], event.active);
  for (const uint32_t lane : Lanes(event.active)) {
    const Cell index = event.row(op.operands[inserts ? 2 : 1])[lane];
    if (index >= op.operands[0].count) continue;
    rows.copy(inserts ? op.result.part(index) : op.result, inserts ? op.operands[1] : op.operands[0].part(index),
              reference::lane_bit(lane));
  }
}

void pass_on(const Event& event, Rule rule, ShadowRows& rows) {
  const Operation& op = event.operation;
  if (rule == Rule::extracts_component || rule == Rule::inserts_component) return pass_by_index(event, rule, rows);
  switch (op.role) {
    case Role::componentwise: return pass_by_component(event, rule, rows);
    case Role::multiplies: return pass_through_product(event, rows);
    case Role::repacks: return pass_through_repacking(event, rows);
    case Role::combines_lanes: return pass_across_lanes(event, rows);
    default:
      for (const Value& operand : op.operands) rows.taint(op.result, operand, event.active);
  }
}

void find_undefined(const Event& event, Rule rule, uint32_t scalar, ShadowRows& rows, Origins& origins) {
  using enum Origin::Cause;
  const Operation& op = event.operation;
  const Row row = op.result.row + scalar;
  const Cell bits = op.result.bits;
  const auto where = [&](size_t operand, const auto& test) {
    return lanes_where(event, op.operands[operand], scalar, event.active & ~rows.poisoned(row), test);
  };
  const auto cell = [&](size_t operand, uint32_t lane) {
    return event.row({row_for(op.operands[operand], scalar)})[lane];
  };
  const auto poison = [&](Mask lanes, Origin::Cause cause, size_t operand) {
    for (const uint32_t lane : Lanes(lanes)) {
      rows.poison(
          row, lane,
          origins.intern({.cause = cause, .operation = event.program.index_of(op), .operand = cell(operand, lane)}));
    }
  };
  switch (rule) {
    case Rule::divides_signed:
      if (const Mask lowest = where(0, [&](Cell value) { return value == reference::sign_bit(bits); })) {
        poison(lowest & where(1, [&](Cell value) { return value == low_bits(bits); }), division_overflow, 1);
      }
      [[fallthrough]];
    case Rule::divides: return poison(where(1, [](Cell value) { return value == 0; }), division_by_zero, 1);
    case Rule::shifts: return poison(where(1, [&](Cell value) { return value >= bits; }), shift, 1);
    case Rule::extracts_bits:
    case Rule::inserts_bits: {
      const size_t offset = rule == Rule::inserts_bits ? 2 : 1;
      for (const uint32_t lane : Lanes(event.active & ~rows.poisoned(row))) {
        const bool fits = cell(offset, lane) <= bits && cell(offset + 1, lane) <= bits - cell(offset, lane);
        if (!fits) poison(reference::lane_bit(lane), bit_field, offset);
      }
      return;
    }
    case Rule::converts: {
      const bool is_signed = op.result.kind == spirv::ScalarKind::signed_integer;
      const double end = std::ldexp(1.0, op.result.bits - is_signed);
      const double lowest = is_signed ? -end : 0;
      return poison(where(0,
                          [&](Cell value) {
                            const double number = reference::number_in(value, op.operands[0]);
                            return !((number >= lowest || number > lowest - 1) && number < end);
                          }),
                    conversion, 0);
    }
    default: return;
  }
}

}  // namespace

Rule rule_of(const Operation& operation) {
  using enum spv::Op;
  switch (operation.instruction->opcode()) {
    case OpSelect: return Rule::selects;
    case OpIMul:
    case OpLogicalAnd:
    case OpBitwiseAnd: return Rule::absorbs_zero;
    case OpLogicalOr:
    case OpBitwiseOr: return Rule::absorbs_ones;
    case OpUDiv:
    case OpUMod: return Rule::divides;
    case OpSDiv:
    case OpSRem:
    case OpSMod: return Rule::divides_signed;
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic: return Rule::shifts;
    case OpBitFieldUExtract:
    case OpBitFieldSExtract: return Rule::extracts_bits;
    case OpBitFieldInsert: return Rule::inserts_bits;
    case OpConvertFToS:
    case OpConvertFToU: return Rule::converts;
    case OpVectorExtractDynamic: return Rule::extracts_component;
    case OpVectorInsertDynamic: return Rule::inserts_component;
    default: return Rule::plain;
  }
}

void compute_poison(const Event& event, Rule rule, ShadowRows& rows, Origins& origins) {
  const Operation& op = event.operation;
  Mask given = 0;
  for (const Value& operand : op.operands) given |= rows.poisoned(operand);
  // The steps of one access chain all have the same row.
  if (op.result.row != op.operands[0].row) rows.clean(op.result, event.active);
  if ((given & event.active) != 0) {
    pass_on(event, rule, rows);
    if (rule != Rule::extracts_component && rule != Rule::inserts_component) find_good_bits(event, rows, origins);
  }
  if (rule < Rule::divides) return;
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) find_undefined(event, rule, scalar, rows, origins);
}

}  // namespace lanewise::check
