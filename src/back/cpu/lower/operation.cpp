#include "back/cpu/lower/operation.h"

#include "back/cpu/lower/opaque.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/rounding.h"
#include "back/cpu/lower/usage.h"
#include "spirv/grammar.h"
#include "spirv/newer.h"
#include "spirv/opaque.h"

namespace lanewise::cpu::lowering {
namespace {

spirv::ScalarType first_scalar_type(Layout layout) {
  while (!layout.scalar()) layout = layout.part(0);
  return *layout.scalar();
}

bool is_flushed(const Context& context, spirv::ScalarType type) {
  return type.kind == spirv::ScalarKind::floating_point &&
         context.float_controls.of_width(type.bits).denormals == Denormals::flushed;
}

bool lower_in_set(const Operation& op, std::string_view set, uint32_t number) {
  if (set == "GLSL.std.450") {
    return lower_glsl_std(op, number) || lower_glsl_geometry(op, number) || lower_glsl_packing(op, number);
  }
  if (set == "SPV_AMD_shader_ballot") return lower_amd_ballot(op, number);
  if (set == "SPV_AMD_shader_trinary_minmax") return lower_amd_trinary(op, number);
  if (set == "SPV_AMD_gcn_shader") return lower_amd_gcn(op, number);
  if (set == "NonSemantic.DebugPrintf") return lower_debug_printf(op, number);
  if (spirv::is_opaque_set(set) && op.context.embedding.has_calls) return lower_opaque_call(op, number);
  return is_debug_info(set);
}

void lower_extended(const Operation& op) {
  Context& context = op.context;
  const std::string set = context.module.at(op.instruction.id_operand(0)).string_operand(0);
  const uint32_t number = op.instruction.operand(1);
  if (lower_in_set(op, set, number)) return;

  const std::string_view name = spirv::extended_instruction_name(set, number);
  context.refuse_feature(
      fmt::format("the instruction {} of {}", name.empty() ? std::to_string(number) : std::string(name), set));
}

}  // namespace

spirv::ScalarType Operation::scalar_type(size_t index) const { return first_scalar_type(layout(index)); }
spirv::ScalarType Operation::result_scalar_type() const { return first_scalar_type(result_layout()); }

Values Operation::scalars(size_t index) const { return scalars_of(context, id(index)); }

Values Operation::numbers(size_t index) const {
  Values values = scalars(index);
  const spirv::ScalarType type = scalar_type(index);
  for (Value& value : values) {
    if (is_flushed(context, type)) value = flush_denormal(value);
    if (is_half(type)) value = value.convert(Op::half_to_float, Type::f32);
  }
  return values;
}

bool Operation::give(Operand operand) const {
  context.define(instruction.result(), std::move(operand));
  return true;
}

bool Operation::give(Values values) const {
  spirv::for_each_element(result_layout(), [&](const spirv::Element& element) {
    Value& value = values[element.index];
    if (is_half(element.type) && value.type() == Type::f32) value = convert_rounded(value, Type::i16, mode.rounding);
    if (is_flushed(context, element.type)) value = flush_denormal(value);
  });
  return give(Operand{std::move(values)});
}

bool Operation::each(Op op) const {
  if (operand_count() == 1) return each([&](Value a) { return a.apply(op); });
  return each([&](Value a, Value b) { return apply(op, a, b); });
}

bool Operation::map_components(size_t count, const std::function<Value(const Values&)>& function) const {
  std::vector<Values> operands;
  for (size_t index = 0; index < count; ++index) operands.push_back(numbers(index));
  Values results(result_layout().element_count());
  Values inputs(count);
  for (size_t component = 0; component < results.size(); ++component) {
    for (size_t index = 0; index < count; ++index) {
      inputs[index] = operands[index][operands[index].size() == 1 ? 0 : component];
    }
    results[component] = function(inputs);
  }
  return give(std::move(results));
}

void lower_instruction(Context& context, const Instruction& instruction) {
  switch (instruction.opcode()) {
    case OpLine: return context.build.set_line({instruction.operand(0), instruction.operand(1)});
    case OpNoLine: return context.build.set_line({});
    case OpNop:
    case OpUndef:
    case OpAssumeTrueKHR: return;
    default: break;
  }

  const bool is_extended = spirv::is_extended_instruction(instruction.opcode());
  const Operation op(context, instruction, is_extended ? 2 : 0);
  context.build.allow_fusing(op.mode.may_fuse);
  if (is_extended) return lower_extended(op);
  for (const auto family : {lower_access, lower_arithmetic, lower_composite, lower_conversion, lower_linear_algebra,
                            lower_synchronization, lower_subgroup, lower_image, lower_integer_dot}) {
    if (family(op)) return;
  }
  context.refuse_feature(fmt::format("the instruction {}", spirv::opcode_name(instruction.opcode())));
}

}  // namespace lanewise::cpu::lowering
