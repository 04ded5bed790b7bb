// Subgroup operations. Using any that looks at other lanes makes a batch exactly one subgroup.
#include "back/cpu/lower/subgroup.h"

#include "back/cpu/lower/builtins.h"
#include "back/cpu/lower/maths.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/rounding.h"
#include "spirv/grammar.h"
#include "spirv/newer.h"

namespace lanewise::cpu::lowering {
namespace {

using spv::GroupOperation;

Value across_lanes(Context& context, Op op, Type type, lane::Nodes operands) {
  context.kernel.subgroup_size = context.subgroup_size;
  return context.value(context.build.make(op, type, std::move(operands)));
}

Value lowest_lane(Value lanes) { return lanes.apply(Op::trailing_zeros).resize(Type::i32); }
Value first_active_lane(Context& context) { return lowest_lane(ballot(context, context.boolean(true))); }
Value any(Context& context, Value condition) { return ~equal(ballot(context, condition), 0); }

Value all_equal(Context& context, const Values& components) {
  const Value first = first_active_lane(context);
  Value same = context.boolean(true);
  for (const Value component : components) same = same & equal(component, shuffle(context, component, first));
  return ~any(context, ~same);
}

bool give_from_lane(const Operation& op, size_t value_operand, Value lane) {
  Values components = op.scalars(value_operand);
  for (Value& component : components) component = shuffle(op.context, component, lane);
  return op.give_bits(std::move(components));
}

// The lane after `delta` more, within a cluster.
Value rotated_lane(const Operation& op) {
  const Value lane = subgroup_lane(op.context);
  const uint32_t low_bits = (op.operand_count() > 3 ? op.constant(3) : op.context.subgroup_size) - 1;
  return (lane & ~low_bits) | ((lane + op.scalar(2).resize(Type::i32)) & low_bits);
}

Value lanes_operand(const Operation& op, size_t index) {
  const Values words = op.scalars(index);
  return (words[0].resize(Type::i64) | words[1].resize(Type::i64) << 32) & all_lanes(op.context);
}

Value count_lanes(const Operation& op) {
  Value lanes = lanes_operand(op, 2);
  const GroupOperation operation{op.literal(1)};
  if (operation == GroupOperation::InclusiveScan) lanes = lanes & lanes_up_to(subgroup_lane(op.context));
  if (operation == GroupOperation::ExclusiveScan) lanes = lanes & lanes_below(subgroup_lane(op.context));
  return lanes.apply(Op::popcount).resize(op.result_type());
}

// The value that changes no other.
Value identity(Op combine, Value like) {
  const uint64_t ones = lane::all_ones(like.type());
  switch (combine) {
    case Op::mul:
    case Op::fmul: return like.number(1);
    case Op::fadd: return like.number(-0.0);
    case Op::fmin: return like.number(infinity);
    case Op::fmax: return like.number(-infinity);
    case Op::bit_and:
    case Op::umin: return like.bits(ones);
    case Op::smin: return like.bits(ones >> 1);
    case Op::smax: return like.bits(~(ones >> 1));
    default: return like.bits(0);
  }
}

Value combined(const Operation& op, Op combine, Value a, Value b) {
  return combine == Op::fadd || combine == Op::fmul ? apply_rounded(combine, a, b, op.mode.rounding)
                                                    : apply(combine, a, b);
}

// Every lane gets the total of its cluster.
Value butterfly(const Operation& op, Op combine, Value x, uint32_t cluster_size) {
  Context& context = op.context;
  for (uint32_t distance = std::min(cluster_size, context.subgroup_size) / 2; distance > 0; distance /= 2) {
    x = combined(op, combine, x, shuffle(context, x, subgroup_lane(context) ^ distance));
  }
  return x;
}

Value shift_up(Context& context, Value x, uint32_t distance, Value filler) {
  const Value lane = subgroup_lane(context);
  return select(lane < distance, filler, shuffle(context, x, lane - distance));
}

Value inclusive_scan(const Operation& op, Op combine, Value x) {
  Context& context = op.context;
  for (uint32_t distance = 1; distance < context.subgroup_size; distance *= 2) {
    x = combined(op, combine, shift_up(context, x, distance, identity(combine, x)), x);
  }
  return x;
}

Value combine_lanes(const Operation& op, Op combine, Value x) {
  Context& context = op.context;
  x = select(across_lanes(context, Op::active, Type::boolean, {}), x, identity(combine, x));
  const GroupOperation operation{op.literal(1)};
  switch (operation) {
    // Taking it from one lane shows that it is uniform.
    case GroupOperation::Reduce:
      return shuffle(context, butterfly(op, combine, x, context.subgroup_size), context.u32(0));
    case GroupOperation::ClusteredReduce: return butterfly(op, combine, x, op.constant(3));
    case GroupOperation::InclusiveScan: return inclusive_scan(op, combine, x);
    case GroupOperation::ExclusiveScan: {
      // An empty sum is +0.
      const Value empty = combine == Op::fadd ? x.number(0) : identity(combine, x);
      const Value before = shift_up(context, inclusive_scan(op, combine, x), 1, empty);
      return combine == Op::fadd ? before + empty : before;
    }
    default:
      context.refuse_feature(
          fmt::format("the group operation {}", spirv::enumerant_text("GroupOperation", op.literal(1))));
  }
  return x;
}

std::optional<Op> combining_op(spv::Op opcode) {
  switch (opcode) {
    case OpGroupIAdd:
    case OpGroupIAddNonUniformAMD:
    case OpGroupNonUniformIAdd: return Op::add;
    case OpGroupFAdd:
    case OpGroupFAddNonUniformAMD:
    case OpGroupNonUniformFAdd: return Op::fadd;
    case OpGroupNonUniformIMul: return Op::mul;
    case OpGroupNonUniformFMul: return Op::fmul;
    case OpGroupSMin:
    case OpGroupSMinNonUniformAMD:
    case OpGroupNonUniformSMin: return Op::smin;
    case OpGroupUMin:
    case OpGroupUMinNonUniformAMD:
    case OpGroupNonUniformUMin: return Op::umin;
    case OpGroupFMin:
    case OpGroupFMinNonUniformAMD:
    case OpGroupNonUniformFMin: return Op::fmin;
    case OpGroupSMax:
    case OpGroupSMaxNonUniformAMD:
    case OpGroupNonUniformSMax: return Op::smax;
    case OpGroupUMax:
    case OpGroupUMaxNonUniformAMD:
    case OpGroupNonUniformUMax: return Op::umax;
    case OpGroupFMax:
    case OpGroupFMaxNonUniformAMD:
    case OpGroupNonUniformFMax: return Op::fmax;
    case OpGroupNonUniformBitwiseAnd:
    case OpGroupNonUniformLogicalAnd: return Op::bit_and;
    case OpGroupNonUniformBitwiseOr:
    case OpGroupNonUniformLogicalOr: return Op::bit_or;
    case OpGroupNonUniformBitwiseXor:
    case OpGroupNonUniformLogicalXor: return Op::bit_xor;
    default: return std::nullopt;
  }
}

bool lower_group_arithmetic(const Operation& op) {
  const std::optional<Op> combine = combining_op(op.opcode());
  if (!combine) return false;
  op.context.build.allow_fusing(false);
  Values components = op.numbers(2);
  for (Value& component : components) component = combine_lanes(op, *combine, component);
  return op.give(std::move(components));
}

// The older KHR instructions have no scope operand, so these find their operands from the end.
bool lower_vote(const Operation& op) {
  Context& context = op.context;
  const size_t last = op.operand_count() - 1;
  switch (op.opcode()) {
    case OpGroupNonUniformElect: return op.give(equal(subgroup_lane(context), first_active_lane(context)));
    case OpGroupAll:
    case OpSubgroupAllKHR:
    case OpGroupNonUniformAll: return op.give(~any(context, ~op.scalar(last)));
    case OpGroupAny:
    case OpSubgroupAnyKHR:
    case OpGroupNonUniformAny: return op.give(any(context, op.scalar(last)));
    case OpSubgroupAllEqualKHR:
    case OpGroupNonUniformAllEqual: return op.give(all_equal(context, op.numbers(last)));
    case OpSubgroupBallotKHR:
    case OpGroupNonUniformBallot: return op.give(words_of_lanes(ballot(context, op.scalar(last))));
    case OpSubgroupFirstInvocationKHR:
    case OpGroupNonUniformBroadcastFirst: return give_from_lane(op, last, first_active_lane(context));
    case OpGroupBroadcast:
    case OpSubgroupReadInvocationKHR:
    case OpGroupNonUniformBroadcast: return give_from_lane(op, last - 1, op.scalar(last));
    default: return false;
  }
}

bool lower_quad_vote(const Operation& op) {
  const auto any_in_quad = [&](Value condition) {
    const Value first = (subgroup_lane(op.context) & ~3U).resize(Type::i64);
    return ~equal(ballot(op.context, condition) >> first & 15, 0);
  };
  if (op.opcode() == spirv::newer::OpGroupNonUniformQuadAnyKHR) return op.give(any_in_quad(op.scalar(0)));
  return op.opcode() == spirv::newer::OpGroupNonUniformQuadAllKHR && op.give(~any_in_quad(~op.scalar(0)));
}

// Only the instructions of the Groups capability may name a wider scope.
bool has_wider_scope(const Operation& op) {
  const bool is_of_groups = (op.opcode() >= OpGroupAll && op.opcode() <= OpGroupSMax) ||
                            (op.opcode() >= OpGroupIAddNonUniformAMD && op.opcode() <= OpGroupSMaxNonUniformAMD);
  return is_of_groups && spv::Scope{op.constant(0)} != spv::Scope::Subgroup;
}

bool lower_ballot_query(const Operation& op) {
  switch (op.opcode()) {
    case OpGroupNonUniformInverseBallot: return op.give(has_lane(lanes_operand(op, 1), subgroup_lane(op.context)));
    case OpGroupNonUniformBallotBitExtract: return op.give(has_lane(lanes_operand(op, 1), op.scalar(2)));
    case OpGroupNonUniformBallotBitCount: return op.give(count_lanes(op));
    case OpGroupNonUniformBallotFindLSB: return op.give(lowest_lane(lanes_operand(op, 1)).resize(op.result_type()));
    case OpGroupNonUniformBallotFindMSB:
      return op.give((63 - lanes_operand(op, 1).apply(Op::leading_zeros)).resize(op.result_type()));
    default: return false;
  }
}

bool lower_shuffle(const Operation& op) {
  const auto lane = [&] { return subgroup_lane(op.context); };
  const auto argument = [&] { return op.scalar(2).resize(Type::i32); };
  switch (op.opcode()) {
    case OpGroupNonUniformShuffle: return give_from_lane(op, 1, argument());
    case OpGroupNonUniformShuffleXor: return give_from_lane(op, 1, lane() ^ argument());
    case OpGroupNonUniformShuffleUp: return give_from_lane(op, 1, lane() - argument());
    case OpGroupNonUniformShuffleDown: return give_from_lane(op, 1, lane() + argument());
    case OpGroupNonUniformRotateKHR: return give_from_lane(op, 1, rotated_lane(op));
    case OpGroupNonUniformQuadBroadcast: return give_from_lane(op, 1, (lane() & ~3U) + argument());
    case OpGroupNonUniformQuadSwap: return give_from_lane(op, 1, lane() ^ (argument() + 1));
    default: return false;
  }
}

}  // namespace

Value ballot(Context& context, Value condition) {
  return across_lanes(context, Op::ballot, Type::i64, {condition.node()});
}

Value shuffle(Context& context, Value value, Value lane) {
  if (value.type() == Type::boolean) return ~equal(shuffle(context, value.resize(Type::i32), lane), 0);
  return across_lanes(context, Op::shuffle, value.type(), {value.node(), lane.resize(Type::i32).node()});
}

Value has_lane(Value lanes, Value lane) { return ~equal(lanes >> lane.resize(Type::i64) & 1, 0); }

bool lower_subgroup(const Operation& op) {
  if (has_wider_scope(op)) {
    op.context.refuse_feature(
        fmt::format("a group operation with the scope {}", spirv::enumerant_text("Scope", op.constant(0))));
    return true;
  }
  return lower_vote(op) || lower_quad_vote(op) || lower_ballot_query(op) || lower_shuffle(op) ||
         lower_group_arithmetic(op);
}

}  // namespace lanewise::cpu::lowering
