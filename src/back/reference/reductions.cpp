// Reductions and scans over a subgroup, in rising order of lanes.
#include <limits>

#include "back/reference/combine.h"
#include "back/reference/families.h"
#include "spirv/grammar.h"

namespace lanewise::reference {
namespace {

struct Reduction {
  Combine rule;
  Cell identity;
  spv::GroupOperation kind;
  uint32_t cluster_size;
};

// The identity is never combined with anything, which would turn a sum of -0 into +0.
void reduce_cluster(const Operation& op, const Reduction& reduction, Mask cluster, const Cell* in, Cell* out) {
  Cell total = reduction.identity;
  for (const uint32_t lane : Lanes(cluster)) {
    const Cell before = total;
    total = lane == *Lanes(cluster) ? in[lane] : reduction.rule(total, in[lane], op);
    out[lane] = reduction.kind == spv::GroupOperation::ExclusiveScan ? before : total;
  }
  if (reduction.kind != spv::GroupOperation::Reduce) return;
  for (const uint32_t lane : Lanes(cluster)) out[lane] = total;
}

void reduce_lanes(Context& context, const Operation& op, const Reduction& reduction) {
  const RoundingScope scope(op.rounding);
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    for (uint32_t first = 0; first < context.row_length; first += reduction.cluster_size) {
      reduce_cluster(op, reduction, context.active() & low_bits(reduction.cluster_size) << first,
                     context.row(op.operands[0], scalar), context.row(op.result, scalar));
    }
  }
}

bool emit_reduction(Decoder& decoder, Combine rule, Cell identity) {
  require_subgroup_scope(decoder);
  Reduction reduction = {rule, identity, spv::GroupOperation{decoder.instruction().operand(1)}, most_lanes};
  if (reduction.kind == spv::GroupOperation::ClusteredReduce) {
    const uint64_t size = decoder.module.scalar_constant_bits(decoder.argument_id(3)).value_or(0);
    decoder.require(std::has_single_bit(size));
    reduction.kind = spv::GroupOperation::Reduce;
    reduction.cluster_size = std::min<uint64_t>(size, most_lanes);
  } else if (reduction.kind > spv::GroupOperation::ClusteredReduce) {
    decoder.refuse("the group operation " +
                   std::string(spirv::enumerant_name("GroupOperation", decoder.instruction().operand(1))));
  }
  Operation& op = decoder.emit_with<reduce_lanes>(reduction, decoder.result(), {decoder.argument(2)});
  op.role = Role::combines_lanes;
  decoder.require(op.operands[0].count == op.result.count);
  return true;
}

}  // namespace

bool decode_reduction(Decoder& decoder) {
  using enum spv::Op;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto bits = [&] { return decoder.result().bits; };
  const auto number = [&](double value) { return cell_for(value, decoder.result()); };
  switch (decoder.opcode()) {
    case OpGroupIAdd:
    case OpGroupIAddNonUniformAMD:
    case OpGroupNonUniformIAdd: return emit_reduction(decoder, combine::add, 0);
    case OpGroupFAdd:
    case OpGroupFAddNonUniformAMD:
    case OpGroupNonUniformFAdd: return emit_reduction(decoder, combine::float_add, 0);
    case OpGroupNonUniformIMul: return emit_reduction(decoder, combine::multiply, 1);
    case OpGroupNonUniformFMul: return emit_reduction(decoder, combine::float_multiply, number(1));
    case OpGroupSMin:
    case OpGroupSMinNonUniformAMD:
    case OpGroupNonUniformSMin: return emit_reduction(decoder, combine::signed_min, sign_bit(bits()) - 1);
    case OpGroupUMin:
    case OpGroupUMinNonUniformAMD:
    case OpGroupNonUniformUMin: return emit_reduction(decoder, combine::unsigned_min, low_bits(bits()));
    case OpGroupFMin:
    case OpGroupFMinNonUniformAMD:
    case OpGroupNonUniformFMin: return emit_reduction(decoder, combine::float_min, number(infinity));
    case OpGroupSMax:
    case OpGroupSMaxNonUniformAMD:
    case OpGroupNonUniformSMax: return emit_reduction(decoder, combine::signed_max, sign_bit(bits()));
    case OpGroupUMax:
    case OpGroupUMaxNonUniformAMD:
    case OpGroupNonUniformUMax: return emit_reduction(decoder, combine::unsigned_max, 0);
    case OpGroupFMax:
    case OpGroupFMaxNonUniformAMD:
    case OpGroupNonUniformFMax: return emit_reduction(decoder, combine::float_max, number(-infinity));
    case OpGroupNonUniformLogicalAnd:
    case OpGroupNonUniformBitwiseAnd: return emit_reduction(decoder, combine::bit_and, low_bits(bits()));
    case OpGroupNonUniformLogicalOr:
    case OpGroupNonUniformBitwiseOr: return emit_reduction(decoder, combine::bit_or, 0);
    case OpGroupNonUniformLogicalXor:
    case OpGroupNonUniformBitwiseXor: return emit_reduction(decoder, combine::bit_xor, 0);
    default: return false;
  }
}

}  // namespace lanewise::reference
