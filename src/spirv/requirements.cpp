#include "spirv/requirements.h"

#include <algorithm>
#include <bit>

#include "spirv/bits.h"

namespace lanewise::spirv {
namespace {

using spv::Capability;
using spv::Op;

constexpr uint8_t narrow_int8 = 1;
constexpr uint8_t narrow_int16 = 2;
constexpr uint8_t narrow_float16 = 4;

uint8_t narrow_kind(Op opcode, uint32_t width) {
  if (opcode == Op::OpTypeFloat) return width == 16 ? narrow_float16 : 0;
  return width == 8 ? narrow_int8 : width == 16 ? narrow_int16 : 0;
}

// The storage capabilities allow these on narrow numbers.
bool only_moves_numbers(Op opcode) {
  return opcode == Op::OpLoad || opcode == Op::OpCopyObject || opcode == Op::OpCopyLogical ||
         opcode == Op::OpFConvert || opcode == Op::OpSConvert || opcode == Op::OpUConvert;
}

const GrammarEntry* capability_entry(Capability capability) {
  static const OperandKind* const kind = grammar.find_kind("Capability");
  return kind->enumerants.find(static_cast<uint32_t>(capability));
}

}  // namespace

Requirements::Requirements(Module& module) : module_(module) {
  for (const Instruction& declared : module.section(Section::capabilities)) enable(Capability{declared.operand(0)});
  for (const Instruction& global : module.section(Section::globals)) note_global(global);
}

void Requirements::declare(Capability capability) {
  if (module_.has_capability(capability)) return;
  module_.add_to_section(module_.create(Op::OpCapability, Id::none, Id::none, Operands{capability}));
  enable(capability);
  if (const GrammarEntry* entry = capability_entry(capability)) need_extension_of(*entry);
}

void Requirements::declare_extension(std::string_view name) {
  if (has_extension(name)) return;
  module_.add_to_section(module_.create(Op::OpExtension, Id::none, Id::none, Operands().add_string(name)));
}

void Requirements::meet(const InstructionWords& instruction, std::span<const Operand> operands) {
  // Where the grammar offers a choice, types and operands settle it, so they come first.
  meet_types(instruction);
  for (const Operand& operand : operands) meet_operand(instruction, operand);
  need_all_of(instruction.opcode);
}

void Requirements::note_global(const Instruction& global) {
  uint8_t narrow = 0;
  switch (global.opcode()) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat: narrow = narrow_kind(global.opcode(), global.operand(0)); break;
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray: narrow = narrow_in(global.id_operand(0)); break;
    case Op::OpTypeStruct:
      for (const uint32_t member : global.operands()) narrow |= narrow_in(Id{member});
      break;
    default: break;
  }
  if (narrow != 0) narrow_[global.result()] = narrow;
}

bool Requirements::has_extension(std::string_view name) const {
  return std::ranges::any_of(module_.section(Section::extensions),
                             [&](const Instruction& declared) { return declared.string_operand(0) == name; });
}

void Requirements::enable(Capability capability) {
  const GrammarEntry* entry = capability_entry(capability);
  if (!enabled_.insert(capability).second || entry == nullptr) return;
  for (const uint32_t implied : entry->capabilities) enable(Capability{implied});
}

void Requirements::need(Capability capability) {
  if (!has(capability)) declare(capability);
}

void Requirements::need_extension_of(const GrammarEntry& entry) {
  if (entry.extensions.empty() || module_.version() >= entry.core_version) return;
  if (std::ranges::any_of(entry.extensions, [&](std::string_view name) { return has_extension(name); })) return;
  for (const std::string_view vendor : {"SPV_KHR", "SPV_EXT", ""}) {
    for (const std::string_view name : entry.extensions) {
      if (name.starts_with(vendor)) return declare_extension(name);
    }
  }
}

void Requirements::need_all_of(const GrammarEntry* entry) {
  if (entry == nullptr) return;
  const std::span<const uint32_t> choices = entry->capabilities;
  if (!choices.empty() && std::ranges::none_of(choices, [&](uint32_t each) { return has(Capability{each}); })) {
    // Vulkan has neither Kernel nor Addresses, and a shader that needs the first is not helped by it.
    const auto for_vulkan = std::ranges::find_if(choices, [](uint32_t each) {
      return Capability{each} != Capability::Kernel && Capability{each} != Capability::Addresses;
    });
    const Capability chosen{for_vulkan != choices.end() ? *for_vulkan : choices.front()};
    if (chosen != Capability::Kernel || !has(Capability::Shader)) declare(chosen);
  }
  need_extension_of(*entry);
}

void Requirements::meet_operand(const InstructionWords& instruction, const Operand& operand) {
  const OperandKind& kind = *operand.kind;
  const uint32_t word = instruction.operands[operand.first];
  if (kind.form == OperandForm::mask) {
    for (uint32_t rest = word; rest != 0; rest -= std::bit_floor(rest))
      need_all_of(kind.enumerants.find(std::bit_floor(rest)));
  } else if (kind.name == "IdScope") {
    const bool is_device = module_.scalar_constant_bits(Id{word}) == static_cast<uint64_t>(spv::Scope::Device);
    if (is_device && has(Capability::VulkanMemoryModel)) need(Capability::VulkanMemoryModelDeviceScope);
  } else if (kind.form != OperandForm::enumerant || kind.name == "Dim") {
    return;
  } else if (kind.name == "Capability") {
    enable(Capability{word});
    need_extension_of(*kind.enumerants.find(word));
  } else if (kind.name == "GroupOperation" && word <= static_cast<uint32_t>(spv::GroupOperation::ExclusiveScan)) {
    if (!instruction.opcode->capabilities.empty()) need(Capability{instruction.opcode->capabilities.front()});
  } else if (kind.name == "BuiltIn" && word >= static_cast<uint32_t>(spv::BuiltIn::SubgroupEqMask) &&
             word <= static_cast<uint32_t>(spv::BuiltIn::SubgroupLtMask) && module_.version() >= version_word(1, 3)) {
    if (!has(Capability::SubgroupBallotKHR)) need(Capability::GroupNonUniformBallot);
  } else {
    need_all_of(kind.enumerants.find(word));
  }
}

void Requirements::meet_types(const InstructionWords& instruction) {
  const Op opcode{instruction.opcode->value};
  const std::span<const uint32_t> operands = instruction.operands;
  switch (opcode) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat: {
      if (operands[0] == 64) need(opcode == Op::OpTypeInt ? Capability::Int64 : Capability::Float64);
      // Whoever declared narrow storage first may want no narrow arithmetic, which not every device has.
      const bool is_stored = operands[0] == 8
                                 ? has(Capability::StorageBuffer8BitAccess) || has(Capability::StoragePushConstant8)
                                 : has(Capability::StorageBuffer16BitAccess) ||
                                       has(Capability::StoragePushConstant16) || has(Capability::StorageInputOutput16);
      if (!is_stored) meet_arithmetic(narrow_kind(opcode, operands[0]));
      return;
    }
    case Op::OpTypeImage: return meet_image(operands);
    case Op::OpTypePointer:
      if (spv::StorageClass{operands[0]} != spv::StorageClass::PhysicalStorageBuffer) return;
      return meet_storage(spv::StorageClass::StorageBuffer, Id{operands[1]});
    case Op::OpVariable:
      if (const Instruction* type = module_.find(instruction.type);
          type != nullptr && type->opcode() == Op::OpTypePointer) {
        meet_storage(spv::StorageClass{operands[0]}, type->id_operand(1));
      }
      return;
    default:
      if (instruction.opcode->name.starts_with("OpAtomic")) meet_atomic(instruction);
      if (!only_moves_numbers(opcode)) meet_arithmetic(narrow_in(instruction.type));
  }
}

void Requirements::meet_image(std::span<const uint32_t> operands) {
  const bool is_arrayed = operands[3] != 0;
  const bool is_storage = operands[5] == 2;
  switch (spv::Dim{operands[1]}) {
    case spv::Dim::Dim1D: return need(is_storage ? Capability::Image1D : Capability::Sampled1D);
    case spv::Dim::Rect: return need(is_storage ? Capability::ImageRect : Capability::SampledRect);
    case spv::Dim::Buffer: return need(is_storage ? Capability::ImageBuffer : Capability::SampledBuffer);
    case spv::Dim::SubpassData: return need(Capability::InputAttachment);
    case spv::Dim::Cube:
      if (is_arrayed) need(is_storage ? Capability::ImageCubeArray : Capability::SampledCubeArray);
      return;
    default:
      if (!is_storage || operands[4] == 0) return;
      need(Capability::StorageImageMultisample);
      if (is_arrayed) need(Capability::ImageMSArray);
  }
}

void Requirements::meet_atomic(const InstructionWords& instruction) {
  const Op opcode{instruction.opcode->value};
  const Instruction* stored = opcode == Op::OpAtomicStore ? module_.find(Id{instruction.operands[3]}) : nullptr;
  const Instruction* type = module_.find(stored != nullptr ? stored->type() : instruction.type);
  if (type == nullptr || !is_number_type(*type)) return;
  const auto by_width = [&](Capability half, Capability single, Capability wide) {
    need(width_of(*type) == 16 ? half : width_of(*type) == 32 ? single : wide);
  };
  if (opcode == Op::OpAtomicFAddEXT) {
    by_width(Capability::AtomicFloat16AddEXT, Capability::AtomicFloat32AddEXT, Capability::AtomicFloat64AddEXT);
  } else if (opcode == Op::OpAtomicFMinEXT || opcode == Op::OpAtomicFMaxEXT) {
    by_width(Capability::AtomicFloat16MinMaxEXT, Capability::AtomicFloat32MinMaxEXT,
             Capability::AtomicFloat64MinMaxEXT);
  } else if (type->opcode() == Op::OpTypeInt && width_of(*type) == 64) {
    need(Capability::Int64Atomics);
  }
}

void Requirements::meet_storage(spv::StorageClass storage, Id pointee) {
  const uint8_t narrow = narrow_in(pointee);
  if (narrow == 0) return;
  const auto by_width = [&](Capability bytes, Capability halves) {
    if ((narrow & narrow_int8) != 0) need(bytes);
    if ((narrow & ~narrow_int8) != 0) need(halves);
  };
  switch (storage) {
    case spv::StorageClass::StorageBuffer:
      return by_width(Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess);
    case spv::StorageClass::Uniform:
      return by_width(Capability::UniformAndStorageBuffer8BitAccess,
                      module_.decoration(pointee, spv::Decoration::BufferBlock)
                          ? Capability::StorageBuffer16BitAccess
                          : Capability::UniformAndStorageBuffer16BitAccess);
    case spv::StorageClass::PushConstant:
      return by_width(Capability::StoragePushConstant8, Capability::StoragePushConstant16);
    case spv::StorageClass::Input:
    case spv::StorageClass::Output: return by_width(Capability::Int8, Capability::StorageInputOutput16);
    default: return meet_arithmetic(narrow);
  }
}

void Requirements::meet_arithmetic(uint8_t narrow) {
  if ((narrow & narrow_int8) != 0) need(Capability::Int8);
  if ((narrow & narrow_int16) != 0) need(Capability::Int16);
  if ((narrow & narrow_float16) != 0) need(Capability::Float16);
}

uint8_t Requirements::narrow_in(Id type) const {
  const auto found = narrow_.find(type);
  return found != narrow_.end() ? found->second : 0;
}

}  // namespace lanewise::spirv
