// Calls of the built-in functions, but for those on images.
#include <spirv/unified1/GLSL.std.450.h>

#include "front/glsl/builtins/functions.h"
#include "front/glsl/emit/emitter.h"

namespace lanewise::glsl {
namespace {

using enum spv::Op;

constexpr uint32_t acquire_release = 0x8;
constexpr uint32_t volatile_semantics = 0x8000;

// Vulkan wants an order and the storage that it is for to come together.
uint32_t semantics_of(uint64_t storage, uint64_t bits) {
  constexpr uint64_t orders = 0xE;
  return storage != 0 && (bits & orders) != 0 ? storage | bits : bits & volatile_semantics;
}

std::string_view set_of(Form form) {
  switch (form) {
    case Form::amd_ballot: return "SPV_AMD_shader_ballot";
    case Form::amd_trinary: return "SPV_AMD_shader_trinary_minmax";
    case Form::amd_gcn: return "SPV_AMD_gcn_shader";
    case Form::at_vertex: return "SPV_AMD_shader_explicit_vertex_parameter";
    case Form::print: return "NonSemantic.DebugPrintf";
    default: return "GLSL.std.450";
  }
}

}  // namespace

std::vector<Id> Emitter::values_of(const Expr& call, size_t first) {
  std::vector<Id> values;
  for (size_t index = first; index < call.operands.size(); ++index) {
    const bool is_output =
        call.signature != nullptr && call.signature->parameters[index].passing == Parameter::Passing::out;
    if (!is_output) values.push_back(value(*call.operands[index]));
  }
  mark_line(call.place);
  return values;
}

Id Emitter::scope(spv::Scope which) { return build_.uint_constant(static_cast<uint32_t>(which)); }

// For an instruction that takes only a column or only a scalar.
Id Emitter::by_parts(const Expr& call, uint32_t code, const Operands& before) {
  const std::vector<Id> given = values_of(call);
  std::vector<Id> parts;
  for (uint32_t part = 0; part < call.type->part_count(); ++part) {
    Operands operands = before;
    for (size_t index = 0; index < given.size(); ++index)
      operands.add(extract({given[index], call.operands[index]->type}, part));
    parts.push_back(call.type->is_matrix() ? arithmetic(call, spv::Op{code}, call.type->part(0), operands)
                                           : operation(spv::Op{code}, call.type->part(0), operands));
  }
  return compose(call.type, parts);
}

// Counts or finds bits of a long integer in each of its halves.
Id Emitter::by_halves(const Expr& call, uint32_t code) {
  const Type* whole = call.operands[0]->type;
  const Type* half = whole->with_scalar(Scalar::u32);
  const Type* count = whole->with_scalar(Scalar::i32);
  Id given = values_of(call)[0];
  const bool counts = call.signature->built_in->form == Form::core;
  if (!counts && code == GLSLstd450FindSMsb) {
    given =
        operation(OpBitwiseXor, whole, {given, operation(OpShiftRightArithmetic, whole, {given, filled(whole, 63)})});
  }
  const bool finds_lowest = !counts && code == GLSLstd450FindILsb;
  const auto in_half = [&](Id bits) {
    const Id word = convert({bits, whole}, half);
    if (counts) return operation(OpBitCount, count, {word});
    return build_.extended(set_of(Form::std450), finds_lowest ? GLSLstd450FindILsb : GLSLstd450FindUMsb, type_id(count),
                           {word});
  };
  const Id low = in_half(given);
  const Id high = in_half(operation(OpShiftRightLogical, whole, {given, filled(whole, 32)}));
  if (counts) return convert({operation(OpIAdd, count, {low, high}), count}, call.type);
  // A half with no bit gives -1, which is the least with a sign and the most without.
  const std::vector places = {low, operation(OpBitwiseOr, count, {high, filled(count, 32)})};
  const Id found =
      build_.extended(set_of(Form::std450), finds_lowest ? GLSLstd450UMin : GLSLstd450SMax, type_id(count), places);
  return convert({found, count}, call.type);
}

Id Emitter::by_widening(const Expr& call, uint32_t code) {
  const Type* narrow = call.operands[0]->type;
  const bool is_core = call.signature->built_in->form == Form::core;
  const bool reverses = is_core && spv::Op{code} == OpBitReverse;
  const bool drops_sign = reverses || (is_core && spv::Op{code} == OpBitCount);
  const Type* seen = drops_sign ? narrow->with_scalar(integer_of(bits_of(narrow->scalar), false)) : narrow;
  const Type* wide = seen->with_scalar(widened(seen->scalar));
  std::vector<Id> given = values_of(call);
  for (size_t index = 0; index < given.size(); ++index) {
    if (call.operands[index]->type == narrow)
      given[index] = convert({convert({given[index], narrow}, seen), seen}, wide);
  }
  const Type* type = is_core ? wide : wide->with_scalar(Scalar::i32);
  Id result = is_core ? operation(spv::Op{code}, type, Operands().add_all(given))
                      : build_.extended(set_of(Form::std450), code, type_id(type), given);
  if (reverses) result = operation(OpShiftRightLogical, type, {result, filled(type, 32 - bits_of(narrow->scalar))});
  return convert({result, type}, call.type);
}

Id Emitter::two_results(const Expr& call, uint32_t code) {
  const Type* first = call.operands[0]->type;
  const Type* output = call.operands.back()->type;
  const Type* second = output->is_integral() ? output->with_scalar(widened(output->scalar)) : output;
  const std::vector<Id> given = values_of(call);
  Id& pair = result_pairs_[{first, second}];
  if (pair == Id::none) pair = build_.struct_type({type_id(first), type_id(second)});
  const Id both = spv::Op{code} == OpExtInst
                      ? build_.extended(set_of(Form::std450), call.signature->built_in->variant, pair, given)
                      : build_.emit(spv::Op{code}, pair, Operands().add_all(given));
  const Id low = operation(OpCompositeExtract, first, {both, 0});
  // A long product has its high half first.
  store(reference(*call.operands[given.size()]),
        convert({operation(OpCompositeExtract, second, {both, 1}), second}, output));
  if (call.type->is(Kind::none)) store(reference(*call.operands.back()), low);
  return low;
}

Id Emitter::integer_dot(const Expr& call) {
  const BuiltIn& built_in = *call.signature->built_in;
  const Type& left = *call.operands[0]->type;
  const bool is_mixed = left.scalar != call.operands[1]->type->scalar;
  std::vector<Id> given = values_of(call);
  if (is_mixed && !is_signed(left.scalar)) std::swap(given[0], given[1]);
  using enum spv::Capability;
  build_.require(built_in.variant != 0                         ? DotProductInput4x8BitPacked
                 : bits_of(left.scalar) == 8 && left.rows == 4 ? DotProductInput4x8Bit
                                                               : DotProductInputAll);
  Operands operands = Operands().add_all(given);
  if (built_in.variant != 0) operands.add(spv::PackedVectorFormat::PackedVectorFormat4x8Bit);
  return operation(spv::Op{built_in.codes[is_mixed ? 2 : is_signed(left.scalar) ? 0 : 1].value}, call.type, operands);
}

Id Emitter::subgroup_operation(const Expr& call, uint32_t code) {
  const uint32_t variant = call.signature->built_in->variant;
  const spv::Op opcode{code};
  Operands operands = {scope(spv::Scope::Subgroup)};
  if (variant != 0 && opcode != OpGroupNonUniformQuadSwap) operands.add(variant - 1);
  const bool wants_constant = (opcode == OpGroupNonUniformBroadcast || opcode == OpGroupNonUniformQuadBroadcast) &&
                              call.operands[1]->has_value();
  operands.add_all(wants_constant ? std::vector{value(*call.operands[0]), constant_value(*call.operands[1])}
                                  : values_of(call));
  mark_exactly(call.place);
  if (opcode == OpGroupNonUniformQuadSwap) operands.add(build_.uint_constant(variant - 1));
  return operation(opcode, call.type, operands);
}

// The instruction takes a whole input, so components are picked from its result.
Id Emitter::interpolation(const Expr& call, uint32_t code) {
  Reference input = reference(*call.operands[0]);
  Id component = Id::none;
  const Expr* whole = call.operands[0];
  while (whole->is_part() && whole->operands[0]->type->is_vector()) whole = whole->operands[0];
  if (input.type != whole->type) {
    component = input.indices.back();
    input.indices.pop_back();
    input.type = whole->type;
  }
  std::vector<Id> given = values_of(call, 1);
  given.insert(given.begin(), pointer(input));
  mark_exactly(call.place);
  build_.require(spv::Capability::InterpolationFunction);
  if (input.type->scalar == Scalar::f16) build_.require_extension("SPV_AMD_gpu_shader_half_float");
  const Id result = build_.extended(set_of(call.signature->built_in->form), code, type_id(input.type), given);
  if (component != Id::none) return operation(OpVectorExtractDynamic, call.type, {result, component});
  return input.swizzle.empty() ? result
                               : operation(OpVectorShuffle, call.type, Operands{result, result}.add_all(input.swizzle));
}

void Emitter::barrier(const Expr& call) {
  const BuiltIn& built_in = *call.signature->built_in;
  const spv::Op opcode{built_in.codes[0].value};
  Operands operands;
  mark_line(call.place);
  if (call.operands.empty()) {
    spv::Scope reach{built_in.codes[1].value};
    if (reach == spv::Scope::Device && unit_.uses_vulkan_memory_model) reach = spv::Scope::QueueFamily;
    if (opcode == OpControlBarrier) operands.add(scope(reach));
    return build_.emit(opcode,
                       operands.add(scope(reach)).add(build_.uint_constant(built_in.variant | acquire_release)));
  }
  const size_t first = call.operands.size() - 2;
  for (size_t index = 0; index < first; ++index) operands.add(build_.uint_constant(call.operands[index]->value[0]));
  build_.emit(opcode, operands.add(build_.uint_constant(
                          semantics_of(call.operands[first]->value[0], call.operands[first + 1]->value[0]))));
}

Id Emitter::atomic(const Expr& call, Id place, size_t first_value) {
  const std::optional<size_t> first_scope = first_scope_argument(*call.signature);
  const spv::Op opcode{call.signature->built_in->code_for(call.operands[0]->type->scalar)};
  std::vector<Id> values;
  for (size_t index = first_value; index < first_scope.value_or(call.operands.size()); ++index)
    values.insert(values.begin(), value(*call.operands[index]));
  mark_line(call.place);

  const auto given = [&](size_t index) { return first_scope ? call.operands[*first_scope + index]->value[0] : 0; };
  const bool is_volatile = unit_.uses_vulkan_memory_model && (call.operands[0]->flags & flag::is_volatile) != 0;
  const auto semantics = [&](size_t index) {
    return build_.uint_constant(semantics_of(given(index), given(index + 1) | (is_volatile ? volatile_semantics : 0)));
  };
  const spv::Scope usual = unit_.uses_vulkan_memory_model ? spv::Scope::QueueFamily : spv::Scope::Device;
  Operands operands = {place, first_scope ? build_.uint_constant(given(0)) : scope(usual), semantics(1)};
  if (opcode == OpAtomicCompareExchange) operands.add(semantics(3));
  return operation(opcode, call.type, operands.add_all(values));
}

Id Emitter::built_in_call(const Expr& call) {
  const BuiltIn& built_in = *call.signature->built_in;
  if (built_in.stages == in_fragment) require_fragment(call.place, built_in.name);
  if (built_in.is_on_images()) return image_call(call);
  const Scalar scalar = call.operands.empty() ? Scalar::f32 : call.operands[0]->type->scalar;
  const uint32_t code = built_in.code_for(scalar);
  if (scalar == Scalar::f64 && built_in.stages == in_fragment) {
    report_.give_up(call.place, "in Vulkan, '{}' takes no double", built_in.name);
  }
  if ((built_in.form == Form::core || built_in.form == Form::std450) && built_in.variant == in_words &&
      bits_of(scalar) != 32) {
    return bits_of(scalar) == 64 ? by_halves(call, code) : by_widening(call, code);
  }
  switch (built_in.form) {
    case Form::core: return operation(spv::Op{code}, call.type, Operands().add_all(values_of(call)));
    case Form::each_component: return by_parts(call, code, {});
    case Form::two_results: return two_results(call, code);
    case Form::integer_dot: return integer_dot(call);
    case Form::subgroup: return subgroup_operation(call, code);
    case Form::interpolate:
    case Form::at_vertex: return interpolation(call, code);
    case Form::barrier: return barrier(call), Id::none;
    case Form::atomic: return atomic(call, pointer(reference(*call.operands[0])), 1);
    case Form::scoped:
      return mark_line(call.place), operation(spv::Op{code}, call.type, {scope(spv::Scope{built_in.variant})});
    case Form::dot:
      return arithmetic(call, call.operands[0]->type->is_scalar() ? OpFMul : OpDot, call.type,
                        Operands().add_all(values_of(call)));
    case Form::amd_group:
      build_.require(spv::Capability::Groups);
      build_.require_extension(set_of(Form::amd_ballot));
      return by_parts(call, code, {scope(spv::Scope::Subgroup), built_in.variant - 1});
    case Form::select: {
      const std::vector<Id> given = values_of(call);
      return operation(OpSelect, call.type, {given[2], given[1], given[0]});
    }
    case Form::ballot64: {
      const Id words = operation(spv::Op{code}, numeric_type(Scalar::u32, 4), Operands().add_all(values_of(call)));
      return operation(OpBitcast, call.type,
                       {operation(OpVectorShuffle, numeric_type(Scalar::u32, 2), {words, words, 0, 1})});
    }
    default: {
      const Id result = build_.extended(set_of(built_in.form), code, type_id(call.type), values_of(call));
      if ((call.flags & flag::precise) != 0 && built_in.name == "fma")
        build_.decorate(result, spv::Decoration::NoContraction);
      return result;
    }
  }
}

}  // namespace lanewise::glsl
