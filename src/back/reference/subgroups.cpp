// Votes, ballots and reading from other lanes. A lane that is not active reads as zero.
#include <algorithm>

#include <spirv/unified1/AMD_shader_ballot.h>

#include "back/reference/families.h"
#include "back/reference/numbers.h"
#include "spirv/newer.h"

namespace lanewise::reference {
namespace {

// One lane's view of an operation.
struct InLane {
  const Context& context;
  const Operation& op;
  uint32_t lane;

  // Zero for a component that the operand lacks.
  Cell operand(size_t index, uint32_t scalar = 0) const {
    return scalar < op.operands[index].count ? context.row(op.operands[index], scalar)[lane] : 0;
  }
  // The first operand as a set of lanes, without the bits past the subgroup's size.
  Mask ballot() const { return (operand(0) | operand(0, 1) << 32) & low_bits(context.program.subgroup_size); }
  uint32_t first_active() const { return *context.lanes(); }
};

using LaneRule = Cell (*)(const InLane&);

void compute_in_lanes(Context& context, const Operation& op, const LaneRule& rule) {
  for (const uint32_t lane : context.lanes()) {
    context.row(op.result)[lane] = rule({context, op, lane}) & low_bits(op.result.bits);
  }
}

// The rule gives the lane to read the first operand from.
void read_other_lanes(Context& context, const Operation& op, const LaneRule& rule) {
  for (const uint32_t lane : context.lanes()) {
    const Cell source = rule({context, op, lane});
    if (context.observer != nullptr) context.observer->on_lane_read(context.event(op), lane, source);
    for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
      context.row(op.result, scalar)[lane] =
          has_lane(context.active(), source) ? context.row(op.operands[0], scalar)[source] : 0;
    }
  }
}

void write_one_lane(Context& context, const Operation& op) {
  for (const uint32_t lane : context.lanes()) {
    context.move(op.result, op.operands[context.row(op.operands[2])[lane] == lane ? 1 : 0], lane_bit(lane));
  }
}

void take_ballot(Context& context, const Operation& op) {
  const Mask ballot = context.ballot(op.operands[0]);
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    const uint32_t first = scalar * op.result.bits;
    context.fill(op.result.part(scalar), first < most_lanes ? ballot >> first & low_bits(op.result.bits) : 0);
  }
}

struct Vote {
  bool needs_all;
  uint32_t voters = most_lanes;
};

void take_vote(Context& context, const Operation& op, const Vote& vote) {
  const Mask ayes = context.ballot(op.operands[0]);
  for (const uint32_t lane : context.lanes()) {
    const Mask asked = context.active() & low_bits(vote.voters) << (lane & ~(vote.voters - 1));
    context.row(op.result)[lane] = vote.needs_all ? (ayes & asked) == asked : (ayes & asked) != 0;
  }
}

void all_lanes_equal(Context& context, const Operation& op) {
  const Value& value = op.operands[0];
  bool are_equal = true;
  for (uint32_t scalar = 0; scalar < value.count; ++scalar) {
    const Cell* cells = context.row(value, scalar);
    const Cell first = cells[*context.lanes()];
    for (const uint32_t lane : context.lanes()) {
      are_equal &= value.is_float() ? number_in(cells[lane], value) == number_in(first, value) : cells[lane] == first;
    }
  }
  context.fill(op.result, are_equal);
}

Cell rotated_lane(const InLane& in) {
  const Cell size = in.context.program.subgroup_size;
  const Cell within = (in.op.operands[2].count != 0 ? std::min(in.operand(2), size) : size) - 1;
  return (in.lane & ~within) | ((in.lane + in.operand(1)) & within);
}

Cell masked_swizzle_lane(const InLane& in) {
  return (((in.lane & 31 & in.operand(1, 0)) | in.operand(1, 1)) ^ in.operand(1, 2)) | (in.lane & 32);
}

// Its operands are the arguments from `first` on.
class GroupEmitter {
 public:
  GroupEmitter(Decoder& decoder, size_t first) : decoder_(decoder), first_(first) {}

  bool plain(Handler handler, Role role = Role::combines_lanes) {
    return complete(decoder_.emit(handler, decoder_.result()), role);
  }
  bool vote(Vote kind) {
    return complete(decoder_.emit_with<take_vote>(kind, decoder_.result()), Role::combines_lanes);
  }
  bool compute(LaneRule rule) {
    return complete(decoder_.emit_with<compute_in_lanes>(rule, decoder_.result()), Role::computes);
  }

  bool read(LaneRule rule) {
    decoder_.require(decoder_.argument(first_).count == decoder_.result().count);
    return complete(decoder_.emit_with<read_other_lanes>(rule, decoder_.result()), Role::moves);
  }

 private:
  bool complete(Operation& op, Role role) {
    op.role = role;
    if (first_ != 0) require_subgroup_scope(decoder_);
    decoder_.require(op.result.count != 0);
    for (size_t index = 0; index < op.operands.size() && first_ + index < decoder_.argument_count(); ++index) {
      op.operands[index] = decoder_.argument(first_ + index);
      decoder_.require(op.operands[index].count != 0);
    }
    return true;
  }

  Decoder& decoder_;
  size_t first_;
};

bool emit_ballot_count(Decoder& decoder) {
  GroupEmitter emit(decoder, 2);
  switch (spv::GroupOperation{decoder.instruction().operand(1)}) {
    case spv::GroupOperation::Reduce:
      return emit.compute([](const InLane& in) -> Cell { return std::popcount(in.ballot()); });
    case spv::GroupOperation::InclusiveScan:
      return emit.compute([](const InLane& in) -> Cell { return std::popcount(in.ballot() & low_bits(in.lane + 1)); });
    case spv::GroupOperation::ExclusiveScan:
      return emit.compute([](const InLane& in) -> Cell { return std::popcount(in.ballot() & low_bits(in.lane)); });
    default: return false;
  }
}

}  // namespace

void require_subgroup_scope(Decoder& decoder) {
  if (decoder.module.scalar_constant_bits(decoder.argument_id(0)) == static_cast<uint64_t>(spv::Scope::Subgroup))
    return;
  decoder.refuse("the instruction " + decoder.instruction_name() + " at any scope but Subgroup");
}

bool decode_subgroup(Decoder& decoder) {
  using enum spv::Op;
  using In = const InLane&;
  GroupEmitter scoped(decoder, 1);
  GroupEmitter unscoped(decoder, 0);
  const LaneRule named_lane = [](In in) { return in.operand(1); };
  const LaneRule first_lane = [](In in) -> Cell { return in.first_active(); };
  if (decoder.opcode() == spirv::newer::OpGroupNonUniformQuadAllKHR) return unscoped.vote({true, 4});
  if (decoder.opcode() == spirv::newer::OpGroupNonUniformQuadAnyKHR) return unscoped.vote({false, 4});
  switch (decoder.opcode()) {
    case OpGroupNonUniformElect: return scoped.compute([](In in) -> Cell { return in.lane == in.first_active(); });
    case OpGroupAll:
    case OpGroupNonUniformAll: return scoped.vote({true});
    case OpGroupAny:
    case OpGroupNonUniformAny: return scoped.vote({false});
    case OpGroupNonUniformAllEqual: return scoped.plain(all_lanes_equal);

    case OpGroupNonUniformBallot: return scoped.plain(take_ballot);
    case OpGroupNonUniformInverseBallot:
      return scoped.compute([](In in) -> Cell { return has_lane(in.ballot(), in.lane); });
    case OpGroupNonUniformBallotBitExtract:
      return scoped.compute([](In in) -> Cell { return has_lane(in.ballot(), in.operand(1)); });
    case OpGroupNonUniformBallotBitCount: return emit_ballot_count(decoder);
    case OpGroupNonUniformBallotFindLSB:
      return scoped.compute([](In in) -> Cell { return in.ballot() != 0 ? std::countr_zero(in.ballot()) : -1; });
    case OpGroupNonUniformBallotFindMSB:
      return scoped.compute([](In in) -> Cell { return 63 - std::countl_zero(in.ballot()); });

    case OpGroupBroadcast:
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle: return scoped.read(named_lane);
    case OpGroupNonUniformBroadcastFirst: return scoped.read(first_lane);
    case OpGroupNonUniformShuffleXor: return scoped.read([](In in) { return in.lane ^ in.operand(1); });
    case OpGroupNonUniformShuffleUp: return scoped.read([](In in) { return in.lane - in.operand(1); });
    case OpGroupNonUniformShuffleDown: return scoped.read([](In in) { return in.lane + in.operand(1); });
    case OpGroupNonUniformRotateKHR: return scoped.read(rotated_lane);
    case OpGroupNonUniformQuadBroadcast: return scoped.read([](In in) { return (in.lane & ~3U) + in.operand(1); });
    case OpGroupNonUniformQuadSwap: return scoped.read([](In in) { return in.lane ^ (in.operand(1) + 1); });

    case OpSubgroupAllKHR: return unscoped.vote({true});
    case OpSubgroupAnyKHR: return unscoped.vote({false});
    case OpSubgroupAllEqualKHR: return unscoped.plain(all_lanes_equal);
    case OpSubgroupBallotKHR: return unscoped.plain(take_ballot);
    case OpSubgroupFirstInvocationKHR: return unscoped.read(first_lane);
    case OpSubgroupReadInvocationKHR: return unscoped.read(named_lane);
    default: return false;
  }
}

bool decode_amd_ballot(Decoder& decoder, uint32_t number) {
  using In = const InLane&;
  GroupEmitter emit(decoder, 0);
  switch (number) {
    case AMD_shader_ballotSwizzleInvocationsAMD:
      return emit.read([](In in) { return (in.lane & ~3U) + in.operand(1, in.lane & 3); });
    case AMD_shader_ballotSwizzleInvocationsMaskedAMD: return emit.read(masked_swizzle_lane);
    case AMD_shader_ballotWriteInvocationAMD:
      decoder.require(decoder.argument(0).count == decoder.result().count &&
                      decoder.argument(1).count == decoder.result().count);
      return emit.plain(write_one_lane, Role::moves);
    case AMD_shader_ballotMbcntAMD:
      return emit.compute([](In in) -> Cell { return std::popcount(in.operand(0) & low_bits(in.lane)); });
    default: return false;
  }
}

}  // namespace lanewise::reference
