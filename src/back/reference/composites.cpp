// Taking values apart and putting them together.
#include "back/reference/branches.h"
#include "back/reference/families.h"

namespace lanewise::reference {
namespace {

void assemble(Context& context, const Operation&, const std::vector<Move>& moves) {
  for (const Move& move : moves) context.move(move.to, move.from, context.active());
}

void extract_dynamic(Context& context, const Operation& op) {
  const Value& vector = op.operands[0];
  for (const uint32_t lane : context.lanes()) {
    const Cell index = context.row(op.operands[1])[lane];
    context.row(op.result)[lane] = index < vector.count ? context.row(vector, index)[lane] : 0;
  }
}

void insert_dynamic(Context& context, const Operation& op) {
  context.copy(op.result, op.operands[0], context.active());
  for (const uint32_t lane : context.lanes()) {
    const Cell index = context.row(op.operands[2])[lane];
    if (index < op.result.count) context.row(op.result, index)[lane] = context.row(op.operands[1])[lane];
  }
}

void any_or_all(Context& context, const Operation& op, const bool& needs_all) {
  for (const uint32_t lane : context.lanes()) {
    uint32_t trues = 0;
    for (uint32_t scalar = 0; scalar < op.operands[0].count; ++scalar) {
      trues += context.row(op.operands[0], scalar)[lane] != 0;
    }
    context.row(op.result)[lane] = needs_all ? trues == op.operands[0].count : trues != 0;
  }
}

// Where a part starts, by the indices that follow the argument that is the composite.
uint32_t first_scalar_of_part(Decoder& decoder, size_t composite) {
  spirv::Id type = decoder.module.at(decoder.argument_id(composite)).type();
  uint32_t first = 0;
  for (const uint32_t index : decoder.instruction().operands().subspan(composite + 1)) {
    first += decoder.scalars_before(type, index);
    type = decoder.part_type(type, index);
  }
  return first;
}

// The result is these values, one after another.
void emit_joined(Decoder& decoder, const std::vector<Value>& parts) {
  const Value result = decoder.result();
  std::vector<Move> moves;
  uint64_t filled = 0;
  for (const Value& part : parts) {
    moves.push_back({result.part(filled, part.count), part});
    filled += part.count;
  }
  decoder.require(filled == result.count);
  decoder.emit_with<assemble>(std::move(moves), result).role = Role::moves;
}

std::vector<Value> constituents(Decoder& decoder) {
  std::vector<Value> parts;
  for (size_t index = 0; index < decoder.argument_count(); ++index) parts.push_back(decoder.argument(index));
  return parts;
}

std::vector<Value> parts_around_insertion(Decoder& decoder) {
  const Value object = decoder.argument(0);
  const Value whole = decoder.argument(1);
  const uint32_t first = first_scalar_of_part(decoder, 1);
  const uint32_t end = first + object.count;
  return {whole.part(0, first), object, whole.part(end, whole.count - end)};
}

std::vector<Value> shuffled_components(Decoder& decoder) {
  const Value first = decoder.argument(0);
  const Value second = decoder.argument(1);
  std::vector<Value> parts;
  for (const uint32_t index : decoder.instruction().operands().subspan(2)) {
    parts.push_back(index < first.count                  ? first.part(index)
                    : index - first.count < second.count ? second.part(index - first.count)
                                                         : decoder.constant(0));
  }
  return parts;
}

std::vector<Value> transposed_scalars(Decoder& decoder) {
  const Value matrix = decoder.argument(0);
  const uint32_t rows = decoder.module.at(decoder.instruction().type()).operand(1);
  std::vector<Value> parts;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t scalar = row; scalar < matrix.count; scalar += rows) parts.push_back(matrix.part(scalar));
  }
  return parts;
}

// The result is a run of the first argument's own rows.
void alias_part(Decoder& decoder, uint32_t first) {
  const Value whole = decoder.argument(0);
  decoder.require(first + decoder.scalar_count(decoder.instruction().type()) <= whole.count);
  decoder.alias(whole.row + first);
}

}  // namespace

bool decode_composite(Decoder& decoder) {
  using enum spv::Op;
  switch (decoder.opcode()) {
    case OpCompositeExtract: alias_part(decoder, first_scalar_of_part(decoder, 0)); break;
    case OpCopyObject:
      if (decoder.module.at(decoder.instruction().type()).opcode() == OpTypePointer) {
        decoder.set_pointee(decoder.instruction().result(), decoder.pointee(decoder.argument_id(0)));
      }
      [[fallthrough]];
    case OpCopyLogical:
    case OpExpectKHR: alias_part(decoder, 0); break;
    case OpBitcast: emit_bitcast(decoder); break;

    case OpCompositeConstruct: emit_joined(decoder, constituents(decoder)); break;
    case OpCompositeInsert: emit_joined(decoder, parts_around_insertion(decoder)); break;
    case OpVectorShuffle: emit_joined(decoder, shuffled_components(decoder)); break;
    case OpTranspose: emit_joined(decoder, transposed_scalars(decoder)); break;

    case OpVectorExtractDynamic:
      decoder.emit(extract_dynamic, decoder.result(), {decoder.argument(0), decoder.argument(1)});
      break;
    case OpVectorInsertDynamic:
      decoder.emit(insert_dynamic, decoder.result(), {decoder.argument(0), decoder.argument(1), decoder.argument(2)});
      break;
    case OpAny:
    case OpAll:
      decoder.emit_with<any_or_all>(decoder.opcode() == OpAll, decoder.result(), {decoder.argument(0)});
      break;
    default: return false;
  }
  return true;
}

}  // namespace lanewise::reference
