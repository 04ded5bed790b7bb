#include <algorithm>
#include <unordered_set>

#include <lanewise/spirv/control_flow.h>
#include <lanewise/spirv/reflect.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/defaults.h"
#include "spirv/operands.h"

namespace lanewise::spirv {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

uint32_t saturate(uint64_t value) {
  return static_cast<uint32_t>(std::min<uint64_t>(value, std::numeric_limits<uint32_t>::max()));
}

std::optional<uint32_t> decoration_word(const Module& module, Id id, Decoration decoration) {
  const auto operands = module.decoration(id, decoration);
  return operands ? std::optional(operands->front()) : std::nullopt;
}

ResourceKind image_kind(const Instruction& image) {
  const bool is_buffer = spv::Dim{image.operand(1)} == spv::Dim::Buffer;
  const bool is_sampled = image.operand(5) == 1;
  if (is_buffer) return is_sampled ? ResourceKind::uniform_texel_buffer : ResourceKind::storage_texel_buffer;
  return is_sampled ? ResourceKind::sampled_image : ResourceKind::storage_image;
}

std::optional<ResourceKind> kind_of(const Module& module, StorageClass storage, const Instruction& type) {
  if (storage == StorageClass::StorageBuffer) return ResourceKind::storage_buffer;
  if (storage == StorageClass::Uniform) {
    return module.decoration(type.result(), Decoration::BufferBlock) ? ResourceKind::storage_buffer
                                                                     : ResourceKind::uniform_buffer;
  }
  if (storage != StorageClass::UniformConstant) return std::nullopt;
  switch (type.opcode()) {
    case Op::OpTypeSampler: return ResourceKind::sampler;
    case Op::OpTypeImage: return image_kind(type);
    case Op::OpTypeSampledImage: {
      const ResourceKind inner = image_kind(module.at(type.id_operand(0)));
      return inner == ResourceKind::uniform_texel_buffer ? inner : ResourceKind::combined_image_sampler;
    }
    default: return std::nullopt;
  }
}

// On the variable, or on every member of its block.
bool wholly_decorated(const Module& module, Id variable, const Instruction& type, Decoration decoration) {
  if (module.decoration(variable, decoration)) return true;
  if (type.opcode() != Op::OpTypeStruct) return false;
  for (uint32_t member = 0; member < type.operand_count(); ++member) {
    if (!module.member_decoration(type.result(), member, decoration)) return false;
  }
  return true;
}

std::optional<Resource> resource_of(const Module& module, const Instruction& variable, DefaultValues& defaults) {
  Resource resource{.variable = variable.result()};
  const Instruction* type = &module.at(module.at(variable.type()).id_operand(1));
  while (type->opcode() == Op::OpTypeArray || type->opcode() == Op::OpTypeRuntimeArray) {
    const uint64_t length = type->opcode() == Op::OpTypeArray ? defaults.scalar(type->id_operand(1)) : 0;
    resource.is_array = true;
    resource.count = saturate(saturating_multiply(resource.count, length));
    type = &module.at(type->id_operand(0));
  }
  const std::optional<ResourceKind> kind = kind_of(module, StorageClass{variable.operand(0)}, *type);
  if (!kind) return std::nullopt;

  const bool is_storage = kind == ResourceKind::storage_buffer || kind == ResourceKind::storage_image ||
                          kind == ResourceKind::storage_texel_buffer;
  resource.type = type->result();
  resource.kind = *kind;
  resource.set = decoration_word(module, resource.variable, Decoration::DescriptorSet).value_or(0);
  resource.binding = decoration_word(module, resource.variable, Decoration::Binding).value_or(0);
  resource.readable = !wholly_decorated(module, resource.variable, *type, Decoration::NonReadable);
  resource.writable = is_storage && !wholly_decorated(module, resource.variable, *type, Decoration::NonWritable);
  resource.name = module.name(resource.variable);
  if (type->opcode() == Op::OpTypeStruct) resource.block_name = module.name(resource.type);
  return resource;
}

// The variables that `entry` and everything that it calls refer to.
std::unordered_set<Id> named_by_call_tree(const Module& module, Id entry) {
  std::unordered_set<Id> named;
  OperandDecoder decoder(module);
  const auto note_operands = [&](const Instruction& instruction) {
    for (const Operand& operand : decoder.operands_of(instruction)) {
      if (operand.kind->form != OperandForm::id) continue;
      const Id id = instruction.id_operand(operand.first);
      if (module.at(id).opcode() == Op::OpVariable) named.insert(id);
    }
  };
  for (const Id function : call_tree(module, entry)) {
    for (const Block& block : module.function(function).blocks())
      std::ranges::for_each(block.instructions(), note_operands);
  }
  return named;
}

std::array<uint32_t, 3> workgroup_size_of(const Module& module, Id function) {
  DefaultValues defaults(module);
  const auto each_axis = [](auto size_along) {
    return std::array{saturate(size_along(0)), saturate(size_along(1)), saturate(size_along(2))};
  };
  for (const Instruction& global : module.section(Section::globals)) {
    if (global.opcode() != Op::OpVariable && decoration_word(module, global.result(), Decoration::BuiltIn) ==
                                                 static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize)) {
      return each_axis([&](size_t axis) { return defaults.component(global.result(), axis); });
    }
  }
  for (const Instruction& mode : module.section(Section::execution_modes)) {
    if (mode.id_operand(0) != function) continue;
    if (spv::ExecutionMode{mode.operand(1)} == spv::ExecutionMode::LocalSize) {
      return each_axis([&](size_t axis) { return mode.operand(2 + axis); });
    }
    if (spv::ExecutionMode{mode.operand(1)} == spv::ExecutionMode::LocalSizeId) {
      return each_axis([&](size_t axis) { return defaults.scalar(mode.id_operand(2 + axis)); });
    }
  }
  return {1, 1, 1};
}

EntryPoint reflect_entry_point(const Module& module, const Instruction& declaration) {
  EntryPoint entry{.name = declaration.string_operand(2),
                   .stage = spv::ExecutionModel{declaration.operand(0)},
                   .function = declaration.id_operand(1),
                   .workgroup_size = workgroup_size_of(module, declaration.id_operand(1)),
                   .resources = declared_resources(module)};
  const std::unordered_set<Id> named = named_by_call_tree(module, entry.function);
  std::erase_if(entry.resources, [&](const Resource& resource) { return !named.contains(resource.variable); });
  for (const Instruction& global : module.section(Section::globals)) {
    if (global.opcode() == Op::OpVariable && StorageClass{global.operand(0)} == StorageClass::PushConstant &&
        named.contains(global.result())) {
      entry.push_constants = global.result();
    }
  }
  return entry;
}

}  // namespace

std::vector<EntryPoint> entry_points(const Module& module) {
  std::vector<EntryPoint> entries;
  for (const Instruction& declaration : module.section(Section::entry_points)) {
    entries.push_back(reflect_entry_point(module, declaration));
  }
  return entries;
}

Result<EntryPoint> find_entry_point(const Module& module, std::string_view name) {
  const InstructionList& declarations = module.section(Section::entry_points);
  if (declarations.empty()) return error(module.origin(), "the module has no entry point");
  if (name.empty() && declarations.first() == declarations.last()) {
    return reflect_entry_point(module, *declarations.first());
  }

  const std::string_view wanted = name.empty() ? "main" : name;
  const Instruction* match = nullptr;
  std::string names;
  for (const Instruction& declaration : declarations) {
    const std::string declared = declaration.string_operand(2);
    // Stages may share a name, and then the compute shader is the one that can be run alone.
    const bool is_compute = spv::ExecutionModel{declaration.operand(0)} == spv::ExecutionModel::GLCompute;
    if (declared == wanted && (match == nullptr || is_compute)) match = &declaration;
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", declared);
  }
  if (match != nullptr) return reflect_entry_point(module, *match);
  return error(module.origin(), "there is no entry point '{}'; the module has {}", wanted, names);
}

std::vector<Resource> declared_resources(const Module& module) {
  std::vector<Resource> resources;
  DefaultValues defaults(module);
  for (const Instruction& global : module.section(Section::globals)) {
    if (global.opcode() != Op::OpVariable) continue;
    if (auto resource = resource_of(module, global, defaults)) resources.push_back(std::move(*resource));
  }
  std::ranges::sort(resources, {}, [](const Resource& each) {
    return std::tie(each.set, each.binding, each.name, each.block_name, each.variable);
  });
  return resources;
}

std::vector<SpecConstant> spec_constants(const Module& module) {
  std::vector<SpecConstant> constants;
  for (const Instruction& global : module.section(Section::globals)) {
    const std::optional<uint32_t> spec_id = decoration_word(module, global.result(), Decoration::SpecId);
    const std::optional<ScalarType> type = scalar_type(module, global.type());
    if (!spec_id || !type) continue;
    const uint64_t bits = global.opcode() == Op::OpSpecConstant ? truncate(literal_bits(global.operands()), type->bits)
                                                                : global.opcode() == Op::OpSpecConstantTrue;
    constants.push_back({global.result(), *spec_id, module.name(global.result()), *type, bits});
  }
  return constants;
}

}  // namespace lanewise::spirv
