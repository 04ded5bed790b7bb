#include "back/cpu/lower/context.h"

#include "back/cpu/lower/constants.h"
#include "base/limits.h"
#include "spirv/grammar.h"

namespace lanewise::cpu::lowering {

Type lane_type(spirv::ScalarType type) {
  if (type.kind == spirv::ScalarKind::boolean) return Type::boolean;
  if (type.kind != spirv::ScalarKind::floating_point || is_half(type)) return lane::integer_type(type.bits);
  return type.bits == 32 ? Type::f32 : Type::f64;
}

Context::Context(const spirv::Module& source, const spirv::EntryPoint& entry_point, uint32_t subgroup_lanes,
                 const Variant& bound, const Machine& target)
    : module(source),
      entry(entry_point),
      subgroup_size(subgroup_lanes),
      variant(bound),
      machine(target),
      slots(entry_point, bound),
      float_controls(source, entry_point.function) {}

Value Context::parameter(Value offset, Type type) {
  return value(
      build.load(type, {.region = RegionId::uniforms, .offset = offset.node(), .slot = build.u32(parameter_slot)}));
}

const Layout& Context::layout(Id type, spirv::Packing packing) {
  return layouts_.try_emplace({type, packing}, module, type, packing).first->second;
}

const Operand& Context::operand(Id id) {
  if (const auto known = operands_.find(id); known != operands_.end()) return known->second;
  return operands_.emplace(id, constant_operand(*this, id)).first->second;
}

void Context::begin(const Instruction& instruction) {
  current_ = &instruction;
  ++instruction_count_;
  check_size();
}

void Context::check_size() {
  if (std::max<size_t>(instruction_count_, kernel.nodes.size()) <= limits::inlined_operations) return;
  refuse("the shader has more than {} operations once its calls are inlined", limits::inlined_operations);
}

Location Context::place() const { return current_ != nullptr ? module.location_of(*current_) : module.origin(); }

}  // namespace lanewise::cpu::lowering
