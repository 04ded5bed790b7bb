#include "back/cpu/lower/constants.h"

#include <cstring>

#include "back/cpu/lower/pointer.h"
#include "base/limits.h"

namespace lanewise::cpu::lowering {
namespace {

// Calls visit(offset, type, bits) for each scalar, with offsets as in `layout`.
template <typename Visit>
void for_each_scalar(const spirv::Module& module, Id id, const Layout& layout, uint64_t start, const Visit& visit) {
  const Instruction& constant = module.at(id);
  if (constant.opcode() == OpConstantComposite && layout.element_count() != 0) {
    for (uint32_t index = 0; index < constant.operand_count(); ++index) {
      for_each_scalar(module, constant.id_operand(index), layout.part(index), start + layout.offset_of(index), visit);
    }
    return;
  }
  const uint64_t bits = module.scalar_constant_bits(id).value_or(0);
  spirv::for_each_element(
      layout, [&](const spirv::Element& element) { visit(start + element.offset, lane_type(element.type), bits); });
}

}  // namespace

Operand constant_operand(Context& context, Id constant) {
  const Layout& layout = context.layout(context.type_of(constant));
  if (is_large(layout)) return {.pointer = constant_table(context, constant)};
  Values scalars;
  for_each_scalar(context.module, constant, layout, 0,
                  [&](uint64_t, Type type, uint64_t bits) { scalars.push_back(context.constant(type, bits)); });
  return {std::move(scalars)};
}

Pointer constant_table(Context& context, Id constant) {
  if (const auto known = context.storage.find(constant); known != context.storage.end()) return known->second;
  const Layout& layout = context.layout(context.type_of(constant));
  if (layout.size() > limits::private_bytes) {
    context.refuse("a constant takes {} bytes, and the limit is {}", layout.size(), limits::private_bytes);
  }
  if (context.error() || context.module.at(constant).opcode() != OpConstantComposite) return nowhere(context, layout);

  std::string bytes(std::max<size_t>(layout.size(), slot_minimum_bytes), '\0');
  for_each_scalar(context.module, constant, layout, 0, [&](uint64_t offset, Type type, uint64_t bits) {
    std::memcpy(bytes.data() + offset, &bits, lane::byte_size(type));
  });
  const auto size = static_cast<uint32_t>(bytes.size());
  const RegionId region = context.kernel.add_region({.space = Space::table, .size = size, .table = std::move(bytes)});
  return context.storage.emplace(constant, start_of(context, region, layout)).first->second;
}

}  // namespace lanewise::cpu::lowering
