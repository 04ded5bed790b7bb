// Atomics. Lanes take their turns in rising order, and only one runs at a time, so scopes and semantics change nothing.
#include "back/reference/combine.h"
#include "back/reference/families.h"
#include "back/reference/transfer.h"

namespace lanewise::reference {
namespace {

struct Update {
  Transfer transfer;
  Combine rule;
};

// The operands are the pointer, the value and, for a compare-exchange, what the memory must hold.
void update_atomically(Context& context, const Operation& op, const Update& update) {
  const RoundingScope scope(op.rounding);
  Places places;
  find_places(context, op, places);
  const size_t size = update.transfer.size;
  for (const uint32_t lane : context.lanes()) {
    const Cell old = places[lane] != nullptr ? read_bytes(places[lane], size) : 0;
    context.row(op.result)[lane] = old;
    if (places[lane] == nullptr || (op.operands[2].count != 0 && context.row(op.operands[2])[lane] != old)) continue;
    write_bytes(places[lane], size, update.rule(old, context.row(op.operands[1])[lane], op));
  }
}

bool emit_update(Decoder& decoder, Combine rule, const Value& value, const Value& expected = {}) {
  const Pointee target = decoder.pointee(decoder.argument_id(0));
  if (target.is_per_invocation()) decoder.refuse("an atomic operation on an invocation's own variable");
  if (!target.layout.scalar()) decoder.refuse("an atomic operation on a vector");
  Operation& op = decoder.emit_with<update_atomically>(Update{transfer_of(decoder, target), rule}, decoder.result(),
                                                       {decoder.argument(0), value, expected});
  op.role = Role::updates;
  op.transfer = &static_cast<const Update*>(op.detail.get())->transfer;
  return true;
}

}  // namespace

bool decode_atomic(Decoder& decoder) {
  using enum spv::Op;
  const auto with_value = [&](Combine rule) { return emit_update(decoder, rule, decoder.argument(3)); };
  switch (decoder.opcode()) {
    case OpAtomicExchange: return with_value(combine::replace);
    case OpAtomicCompareExchange:
      return emit_update(decoder, combine::replace, decoder.argument(4), decoder.argument(5));
    case OpAtomicIIncrement: return emit_update(decoder, combine::add, decoder.constant(1));
    case OpAtomicIDecrement: return emit_update(decoder, combine::subtract, decoder.constant(1));
    case OpAtomicIAdd: return with_value(combine::add);
    case OpAtomicISub: return with_value(combine::subtract);
    case OpAtomicSMin: return with_value(combine::signed_min);
    case OpAtomicUMin: return with_value(combine::unsigned_min);
    case OpAtomicSMax: return with_value(combine::signed_max);
    case OpAtomicUMax: return with_value(combine::unsigned_max);
    case OpAtomicAnd: return with_value(combine::bit_and);
    case OpAtomicOr: return with_value(combine::bit_or);
    case OpAtomicXor: return with_value(combine::bit_xor);
    case OpAtomicFAddEXT: return with_value(combine::float_add);
    case OpAtomicFMinEXT: return with_value(combine::float_min);
    case OpAtomicFMaxEXT: return with_value(combine::float_max);
    default: return false;
  }
}

}  // namespace lanewise::reference
