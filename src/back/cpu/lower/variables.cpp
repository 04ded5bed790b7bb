#include "back/cpu/lower/variables.h"

#include <algorithm>

#include "back/cpu/lower/builtins.h"
#include "back/cpu/lower/constants.h"
#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/usage.h"
#include "base/limits.h"
#include "spirv/grammar.h"

namespace lanewise::cpu::lowering {
namespace {

using spv::StorageClass;

// Each inlined copy of a function has its own smaller variables, which keeps their lives apart.
constexpr uint64_t reused_variable_bytes = 1024;

bool has_initializer(const Instruction& variable) { return variable.operand_count() > 1; }

Pointer private_memory(Context& context, Id variable) {
  if (const auto known = context.storage.find(variable); known != context.storage.end()) return known->second;
  Pointer memory = allocate_local(context, context.pointee_of(variable));
  if (memory.layout.size() > reused_variable_bytes) context.storage.emplace(variable, memory);
  return memory;
}

void declare_input(Context& context, const Instruction& variable) {
  const auto builtin = context.module.decoration(variable.result(), spv::Decoration::BuiltIn);
  if (!builtin) return context.refuse_feature("an input that is not a built-in");
  const Pointer memory = allocate_local(context, context.pointee_of(variable.result()));
  const Values values = builtin_value(context, spv::BuiltIn{builtin->front()});
  if (context.error()) return;
  if (values.size() != memory.layout.element_count() || memory.layout.alignment() != sizeof(uint32_t)) {
    return context.refuse_feature("a built-in of this type");
  }
  store(context, memory, values);
  context.define(variable.result(), {.pointer = memory});
}

void declare_push_constants(Context& context, Id variable) {
  const Layout& layout = context.layout(context.pointee_of(variable), spirv::Packing::decorated);
  if (layout.size() > limits::push_constant_bytes) {
    return context.refuse("the push constants take {} bytes, and the limit is {}", layout.size(),
                          limits::push_constant_bytes);
  }
  Pointer pointer = start_of(context, RegionId::uniforms, layout);
  pointer.slot = context.u32(push_constant_slot);
  pointer.size = context.u32(variable == context.entry.push_constants ? layout.size() : 0);
  context.define(variable, {.pointer = std::move(pointer)});
}

void declare_resource(Context& context, const Instruction& variable) {
  const std::vector<spirv::Resource>& resources = context.entry.resources;
  const auto resource = std::ranges::find(resources, variable.result(), &spirv::Resource::variable);
  if (resource == resources.end()) {
    return context.refuse_feature(
        fmt::format("this variable of storage class {}", spirv::enumerant_text("StorageClass", variable.operand(0))));
  }
  if (resource->count > limits::array_descriptors) {
    return context.refuse("{} has {} descriptors, and the limit is {}", describe(*resource), resource->count,
                          limits::array_descriptors);
  }
  const Handle handle = {static_cast<size_t>(resource - resources.begin()), context.u32(0)};
  if (!resource->is_array) return context.define(variable.result(), descriptor_operand(context, handle));
  if (context.module.at(context.pointee_of(variable.result())).id_operand(0) != resource->type) {
    return context.refuse_feature("an array of arrays of descriptors");
  }
  context.define(variable.result(), {.handle = handle});
}

// All invocations share the work.
void fill_with_zeros(Context& context, RegionId region) {
  const uint32_t words = context.kernel.region(region).size / sizeof(uint32_t);
  count_up(context, local_index(context), words, context.kernel.tile_invocations(), [&](Value word) {
    context.build.store({.region = region, .offset = (word * 4).node(), .valid = (word < words).node()},
                        context.build.u32(0));
  });
}

// Returns whether it is to start as zeros.
bool declare_shared(Context& context, const Instruction& variable) {
  const Id type = context.pointee_of(variable.result());
  const bool is_block = context.module.decoration(type, spv::Decoration::Block).has_value();
  if (is_block) context.shared_packing = spirv::Packing::decorated;
  const Layout& layout = context.layout(type, is_block ? spirv::Packing::decorated : spirv::Packing::tight);

  lane::Kernel& kernel = context.kernel;
  const uint32_t size = (std::min(layout.size(), limits::shared_bytes + 1) + 3) / 4 * 4;
  // Blocks all start at the same address.
  const RegionId region =
      is_block ? kernel.add_region({.space = Space::shared, .size = size}) : kernel.add_shared_region(size);
  kernel.shared_bytes = std::max(kernel.shared_bytes, size);
  if (kernel.shared_bytes > limits::shared_bytes) {
    context.refuse("the shader's shared variables take more than {} bytes", limits::shared_bytes);
  }
  context.define(variable.result(), {.pointer = start_of(context, region, layout)});
  if (has_initializer(variable)) fill_with_zeros(context, region);
  return has_initializer(variable);
}

}  // namespace

void declare_globals(Context& context) {
  Usage usage = find_usage(context.module, context.entry.function);
  context.constant_variables = std::move(usage.constant_variables);
  bool needs_barrier = false;
  for (const Instruction& global : context.module.section(spirv::Section::globals)) {
    if (!usage.variables.contains(global.result()) || context.error()) continue;
    context.begin(global);
    switch (StorageClass{global.operand(0)}) {
      case StorageClass::Private: declare_local(context, global); break;
      case StorageClass::Input: declare_input(context, global); break;
      case StorageClass::PushConstant: declare_push_constants(context, global.result()); break;
      case StorageClass::Workgroup: needs_barrier |= declare_shared(context, global); break;
      default: declare_resource(context, global); break;
    }
  }
  if (needs_barrier) context.build.make(Op::barrier, Type::none);
}

void declare_local(Context& context, const Instruction& variable) {
  const Id id = variable.result();
  if (const auto constant = context.constant_variables.find(id); constant != context.constant_variables.end()) {
    return context.define(id, {.pointer = constant_table(context, constant->second)});
  }
  const Pointer memory = private_memory(context, id);
  if (has_initializer(variable)) write(context, memory, variable.id_operand(1));
  context.define(id, {.pointer = memory});
}

Operand descriptor_operand(Context& context, const Handle& handle) {
  const spirv::ResourceKind kind = context.entry.resources[handle.resource].kind;
  if (kind != spirv::ResourceKind::storage_buffer && kind != spirv::ResourceKind::uniform_buffer) {
    return {.handle = handle};
  }
  Pointer block = start_of_buffer(context, handle);
  block.is_volatile = is_coherent(context, handle);
  return {.pointer = std::move(block)};
}

bool is_coherent(const Context& context, const Handle& handle) {
  const Id variable = context.entry.resources[handle.resource].variable;
  return context.module.decoration(variable, spv::Decoration::Coherent) ||
         context.module.decoration(variable, spv::Decoration::Volatile);
}

}  // namespace lanewise::cpu::lowering
