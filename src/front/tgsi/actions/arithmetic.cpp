// Floats and doubles, and what is one SPIR-V instruction for any type.
#include "front/tgsi/actions/actions.h"

namespace lanewise::tgsi::actions {
namespace {

Id vector_of(Writer& build, const std::vector<Id>& parts) {
  return build.construct(build.type_for(Scalar::f32, 4), parts);
}

}  // namespace

Emit operation(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    using enum spv::Op;
    const Id result = translator.build.emit(opcode, a.type, spirv::Operands().add_all(a.arguments));
    const bool may_fuse = opcode == OpFAdd || opcode == OpFSub || opcode == OpFMul || opcode == OpFDiv;
    if (may_fuse && translator.instruction().is_precise) {
      translator.build.decorate(result, spv::Decoration::NoContraction);
    }
    return result;
  };
}

Emit extended(GLSLstd450 instruction) {
  return [=](Translator& translator, const Call& a) { return translator.build.glsl(instruction, a.arguments, a.type); };
}

Emit comparison(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    return translator.build.emit(opcode, translator.build.bool_type(), {a[0], a[1]});
  };
}

Emit chain(std::string_view inner, std::string_view outer) {
  return [=](Translator& translator, const Call& a) {
    if (a.arguments.size() == 1) return translator.apply(outer, {translator.apply(inner, {a[0]})});
    return translator.apply(outer, {translator.apply(inner, {a[0], a[1]}), a[2]});
  };
}

Emit dot(uint32_t components) {
  return [components](Translator& translator, const Call& a) {
    const std::vector<Id> left = translator.build.channels_of(a[0]);
    const std::vector<Id> right = translator.build.channels_of(a[1]);
    Id sum = translator.apply("MUL", {left[0], right[0]});
    for (uint32_t index = 1; index < components; ++index) {
      sum = translator.apply("MAD", {left[index], right[index], sum});
    }
    return sum;
  };
}

Emit pack(GLSLstd450 instruction, uint32_t components) {
  return [=](Translator& translator, const Call& a) {
    return translator.build.glsl(instruction, {translator.build.first_channels(a[0], components)}, a.type);
  };
}

Emit unpack(GLSLstd450 instruction, uint32_t components) {
  return [=](Translator& translator, const Call& a) {
    return translator.build.glsl(instruction, {a[0]}, translator.build.vector_type(a.type, components));
  };
}

Id move(Translator&, const Call& a) { return a[0]; }

Id convert(Translator& translator, const Call& a) { return translator.build.convert(a.type, a[0]); }

Id multiply(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id product = operation(spv::Op::OpFMul)(translator, a);
  if (!translator.program.properties.has_legacy_maths) return product;
  const Id zero = build.like(product, 0);
  const Id is_first_zero = build.equal(a[0], zero);
  return build.select(build.or_(is_first_zero, build.equal(a[1], zero)), zero, product);
}

Id reciprocal(Translator& translator, const Call& a) {
  return translator.build.divide(translator.build.like(a[0], 1), a[0]);
}

Id blend(Translator& translator, const Call& a) {
  const Id rest = translator.apply("SUB", {translator.build.like(a[0], 1), a[0]});
  return translator.apply("MAD", {a[0], a[1], translator.apply("MUL", {rest, a[2]})});
}

Id clamp(Translator& translator, const Call& a) {
  return translator.apply("MIN", {translator.apply("MAX", {a[0], a[1]}), a[2]});
}

Id round_half_up(Translator& translator, const Call& a) {
  return translator.apply("ARL", {translator.apply("ADD", {a[0], translator.build.like(a[0], 0.5)})});
}

Id select_if_negative(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return build.select(build.less(a[0], build.like(a[0], 0)), a[1], a[2]);
}

Id select_if_set(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return build.select(build.not_equal(a[0], build.uint_constant(0)), a[1], a[2]);
}

Id homogeneous_dot(Translator& translator, const Call& a) {
  return translator.apply("ADD", {translator.apply("DP3", a.arguments), translator.build.channel(a[1], 3)});
}

Id cross(Translator& translator, const Call& a) {
  const std::vector<Id> left = translator.build.channels_of(a[0]);
  const std::vector<Id> right = translator.build.channels_of(a[1]);
  const auto minor = [&](size_t i, size_t j) {
    return translator.apply(
        "SUB", {translator.apply("MUL", {left[i], right[j]}), translator.apply("MUL", {left[j], right[i]})});
  };
  return vector_of(translator.build, {minor(1, 2), minor(2, 0), minor(0, 1), translator.build.float_constant(1)});
}

Id cosine_and_sine(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return vector_of(build, {translator.apply("COS", {a[0]}), translator.apply("SIN", {a[0]}), build.float_constant(0),
                           build.float_constant(1)});
}

Id lighting(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const std::vector<Id> in = build.channels_of(a[0]);
  const Id zero = build.float_constant(0);
  const Id one = build.float_constant(1);
  const Id exponent = translator.apply("CLAMP", {in[3], build.float_constant(-128), build.float_constant(128)});
  const Id power = translator.apply("POW", {translator.apply("MAX", {in[1], zero}), exponent});
  // SPIR-V leaves zero to the power of zero undefined.
  const Id specular = build.select(build.equal(exponent, zero), one, power);
  return vector_of(build, {one, translator.apply("MAX", {in[0], zero}),
                           build.select(build.greater(in[0], zero), specular, zero), one});
}

Id distance_vector(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id product = translator.apply("MUL", {build.channel(a[0], 1), build.channel(a[1], 1)});
  return vector_of(build, {build.float_constant(1), product, build.channel(a[0], 2), build.channel(a[1], 3)});
}

Id exponential_parts(Translator& translator, const Call& a) {
  const Id whole = translator.apply("FLR", {a[0]});
  return vector_of(translator.build, {translator.apply("EX2", {whole}), translator.apply("SUB", {a[0], whole}),
                                      translator.apply("EX2", {a[0]}), translator.build.float_constant(1)});
}

Id logarithm_parts(Translator& translator, const Call& a) {
  const Id size = translator.apply("ABS", {a[0]});
  const Id logarithm = translator.apply("LG2", {size});
  const Id whole = translator.apply("FLR", {logarithm});
  const Id mantissa = translator.apply("DIV", {size, translator.apply("EX2", {whole})});
  return vector_of(translator.build, {whole, mantissa, logarithm, translator.build.float_constant(1)});
}

Id fraction_and_exponent(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return build.glsl(GLSLstd450FrexpStruct, {a[0]}, build.pair_type(a.type, build.int_type()));
}

}  // namespace lanewise::tgsi::actions
