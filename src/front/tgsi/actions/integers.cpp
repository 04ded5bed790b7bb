// Integer operations that TGSI defines for more operands than SPIR-V does.
#include "front/tgsi/actions/actions.h"

namespace lanewise::tgsi::actions {

Emit shift(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    const uint32_t width = build.module().at(a.type).operand(0);
    return build.emit(opcode, a.type, {a[0], build.and_(a[1], build.uint_constant(width - 1))});
  };
}

// By zero, a signed quotient is 0 and all else has every bit set, as in softpipe.
Emit division(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    const auto number = [&](int64_t value) { return build.constant(a.type, value); };
    const bool is_signed = opcode == spv::Op::OpSDiv || opcode == spv::Op::OpSRem;
    const Id is_by_zero = build.equal(a[1], number(0));
    // The least integer over -1 overflows.
    const Id is_by_minus_one = is_signed ? build.equal(a[1], number(-1)) : Id::none;
    const Id is_unsafe = is_signed ? build.or_(is_by_zero, is_by_minus_one) : is_by_zero;
    Id result = build.emit(opcode, a.type, {a[0], build.select(is_unsafe, number(1), a[1])});
    if (opcode == spv::Op::OpSDiv) result = build.select(is_by_minus_one, build.negate(a[0]), result);
    return build.select(is_by_zero, number(opcode == spv::Op::OpSDiv ? 0 : -1), result);
  };
}

Emit high_product(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    return build.extract(build.emit(opcode, build.pair_type(a.type, a.type), {a[0], a[1]}), {1});
  };
}

}  // namespace lanewise::tgsi::actions
