// The extended instructions of SPV_AMD_shader_ballot, SPV_AMD_shader_trinary_minmax and SPV_AMD_gcn_shader.
#include <spirv/unified1/AMD_gcn_shader.h>
#include <spirv/unified1/AMD_shader_ballot.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include "back/cpu/lower/builtins.h"
#include "back/cpu/lower/cube.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/subgroup.h"

namespace lanewise::cpu::lowering {
namespace {

// The validator does not look at the operands of these sets, so their types are checked here.
enum class Kind : uint8_t { as_result, integer, real };
struct Expected {
  Kind kind = Kind::as_result;
  uint32_t components = 1;
};

bool is_numbers(const Operation& op, Id type, Expected expected) {
  if (type == Id::none) return false;
  const spirv::Module& module = op.context.module;
  const Instruction& definition = module.at(type);
  const bool is_vector = definition.opcode() == OpTypeVector;
  const Instruction& scalar = is_vector ? module.at(definition.id_operand(0)) : definition;
  if (expected.kind == Kind::as_result) {
    if (scalar.opcode() != OpTypeInt && scalar.opcode() != OpTypeFloat && scalar.opcode() != OpTypeBool) return false;
    const Layout& layout = op.context.layout(type);
    return layout.element_count() == op.result_layout().element_count() &&
           lane_type(*spirv::scalar_type(module, scalar.result())) == op.result_type();
  }
  if ((is_vector ? definition.operand(1) : 1) != expected.components) return false;
  return scalar.opcode() == (expected.kind == Kind::real ? OpTypeFloat : OpTypeInt);
}

bool has_signature(const Operation& op, Expected result, std::initializer_list<Expected> operands) {
  bool matches = op.operand_count() == operands.size() && is_numbers(op, op.instruction.type(), result);
  size_t index = 0;
  for (const Expected& operand : operands) {
    matches = matches && is_numbers(op, op.context.type_of(op.id(index++)), operand);
  }
  return matches;
}

// A lane that is not active, or not there, gives zero.
bool give_swizzled(const Operation& op, Value source) {
  const Value is_active = has_lane(ballot(op.context, op.context.boolean(true)), source);
  Values components = op.scalars(0);
  for (Value& each : components) each = select(is_active, shuffle(op.context, each, source), each.bits(0));
  return op.give_bits(std::move(components));
}

Value lane_in_quad(Value lane, const Values& offsets) {
  Value packed = lane.bits(0);
  for (size_t index = 0; index < offsets.size(); ++index) {
    packed = packed | (offsets[index].resize(Type::i32) & 3) << 2 * index;
  }
  return (lane & ~3U) | (packed >> (lane & 3) * 2 & 3);
}

Value masked_lane(Value lane, Values masks) {
  for (Value& mask : masks) mask = mask.resize(Type::i32);
  return ((((lane & masks[0]) | masks[1]) ^ masks[2]) & 31) | (lane & 32);
}

bool write_invocation(const Operation& op) {
  const Value is_chosen = equal(subgroup_lane(op.context), op.scalar(2).resize(Type::i32));
  Values components = op.scalars(0);
  const Values written = op.scalars(1);
  for (size_t at = 0; at < components.size(); ++at) components[at] = select(is_chosen, written[at], components[at]);
  return op.give_bits(std::move(components));
}

Value count_bits_below(const Operation& op) {
  const Value below = op.scalar(0).resize(Type::i64) & lanes_below(subgroup_lane(op.context));
  return below.apply(Op::popcount).resize(op.result_type());
}

bool has_three_operands(const Operation& op, Op pick) {
  if (!has_signature(op, {}, {{}, {}, {}})) return false;
  const spirv::ScalarKind kind = op.result_scalar_type().kind;
  const bool wants_floats = pick == Op::fmin || pick == Op::fmax;
  return kind != spirv::ScalarKind::boolean && (kind == spirv::ScalarKind::floating_point) == wants_floats;
}

bool extreme_of_three(const Operation& op, Op pick) {
  return has_three_operands(op, pick) &&
         op.each([&](Value a, Value b, Value c) { return apply(pick, apply(pick, a, b), c); });
}

bool median_of_three(const Operation& op, Op lesser, Op greater) {
  return has_three_operands(op, lesser) && op.each([&](Value a, Value b, Value c) {
    return apply(greater, apply(lesser, a, b), apply(lesser, apply(greater, a, b), c));
  });
}

}  // namespace

bool lower_amd_ballot(const Operation& op, uint32_t number) {
  const auto lane = [&] { return subgroup_lane(op.context); };
  switch (number) {
    case AMD_shader_ballotSwizzleInvocationsAMD:
      return has_signature(op, {}, {{}, {Kind::integer, 4}}) && give_swizzled(op, lane_in_quad(lane(), op.scalars(1)));
    case AMD_shader_ballotSwizzleInvocationsMaskedAMD:
      return has_signature(op, {}, {{}, {Kind::integer, 3}}) && give_swizzled(op, masked_lane(lane(), op.scalars(1)));
    case AMD_shader_ballotWriteInvocationAMD:
      return has_signature(op, {}, {{}, {}, {Kind::integer}}) && write_invocation(op);
    case AMD_shader_ballotMbcntAMD:
      return has_signature(op, {Kind::integer}, {{Kind::integer}}) && op.give(count_bits_below(op));
    default: return false;
  }
}

bool lower_amd_trinary(const Operation& op, uint32_t number) {
  switch (number) {
    case AMD_shader_trinary_minmaxFMin3AMD: return extreme_of_three(op, Op::fmin);
    case AMD_shader_trinary_minmaxUMin3AMD: return extreme_of_three(op, Op::umin);
    case AMD_shader_trinary_minmaxSMin3AMD: return extreme_of_three(op, Op::smin);
    case AMD_shader_trinary_minmaxFMax3AMD: return extreme_of_three(op, Op::fmax);
    case AMD_shader_trinary_minmaxUMax3AMD: return extreme_of_three(op, Op::umax);
    case AMD_shader_trinary_minmaxSMax3AMD: return extreme_of_three(op, Op::smax);
    case AMD_shader_trinary_minmaxFMid3AMD: return median_of_three(op, Op::fmin, Op::fmax);
    case AMD_shader_trinary_minmaxUMid3AMD: return median_of_three(op, Op::umin, Op::umax);
    case AMD_shader_trinary_minmaxSMid3AMD: return median_of_three(op, Op::smin, Op::smax);
    default: return false;
  }
}

bool lower_amd_gcn(const Operation& op, uint32_t number) {
  const auto is_cube_query = [&](uint32_t components) {
    return has_signature(op, {Kind::real, components}, {{Kind::real, 3}}) && op.result_type() == Type::f32 &&
           op.scalar_type(0).bits == 32;
  };
  switch (number) {
    case AMD_gcn_shaderCubeFaceIndexAMD:
      return is_cube_query(1) && op.give(CubeFace(op.numbers(0)).index().convert(Op::stof, Type::f32));
    case AMD_gcn_shaderCubeFaceCoordAMD:
      return is_cube_query(2) && op.give(face_coordinates(CubeFace(op.numbers(0)).project(op.numbers(0))));
    case AMD_gcn_shaderTimeAMD:
      return has_signature(op, {Kind::integer}, {}) && op.result_type() == Type::i64 && give_time(op);
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
