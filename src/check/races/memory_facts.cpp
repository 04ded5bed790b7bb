#include "check/races/memory_facts.h"

#include <algorithm>

#include <lanewise/spirv/uses.h>

#include "check/access_path.h"

namespace lanewise::check {
namespace {

using spirv::Id;
using spv::Op;
using spv::StorageClass;

template <typename Enum>
bool has_any(uint32_t mask, std::initializer_list<Enum> bits) {
  return std::ranges::any_of(bits, [&](Enum bit) { return (mask & static_cast<uint32_t>(bit)) != 0; });
}

constexpr uint8_t bit_of(Channel channel) { return 1 << static_cast<uint32_t>(channel); }

bool is_atomic(const reference::Operation& operation) {
  const Op opcode = operation.instruction->opcode();
  return operation.role == Role::updates || opcode == Op::OpAtomicLoad || opcode == Op::OpAtomicStore;
}

class FactFinder {
 public:
  FactFinder(const reference::Program& program, MemoryFacts& facts)
      : program_(program), module_(program.module), facts_(facts) {
    const spirv::Instruction& model = *module_.section(spirv::Section::memory_model).first();
    is_vulkan_model_ = spv::MemoryModel{model.operand(1)} == spv::MemoryModel::Vulkan;
  }

  void find_all() {
    find_used_components();
    for (const reference::Operation& operation : program_.operations) {
      OperationFacts& facts = facts_.operations.emplace_back();
      if (operation.role == Role::synchronizes) facts = of_synchronization(*operation.instruction);
      if (uses_common_memory(operation)) facts = of_access(operation);
    }
    const auto any = [&](const auto& test) { return std::ranges::any_of(facts_.operations, test); };
    facts_.has_narrow_atomics =
        any([](const OperationFacts& each) { return each.is_atomic && each.scope < Reach::device; });
    facts_.has_atomic_synchronization =
        any([](const OperationFacts& each) { return each.is_atomic; }) && any([](const OperationFacts& each) {
          return each.semantics.releases && (!each.execution || each.scope > *each.execution);
        });
    // Which write a barrier makes available is not followed, so one that makes any available counts for all.
    for (OperationFacts& each : facts_.operations) {
      if (has_availability_ && each.coherence != Reach::invocation) each.coherence = Reach::device;
    }
    for (const size_t index : merely_non_private_) {
      if (!has_availability_) facts_.operations[index].coherence = Reach::invocation;
    }
    facts_.has_private_accesses = any([](const OperationFacts& each) { return each.coherence < Reach::workgroup; });
  }

 private:
  void find_used_components() {
    const auto note_uses = [&](const spirv::Instruction& user) {
      spirv::for_each_id_operand(module_, user, [&](size_t operand) {
        const spirv::Instruction* load = module_.find(user.id_operand(operand));
        if (load == nullptr || load->opcode() != Op::OpLoad || module_.at(load->type()).opcode() != Op::OpTypeVector)
          return;
        used_components_[load->result()] |= components_used_by(user, operand);
      });
    };
    for (const spirv::Function& function : module_.functions()) {
      for (const spirv::Block& block : function.blocks()) std::ranges::for_each(block.instructions(), note_uses);
    }
  }

  uint8_t components_used_by(const spirv::Instruction& user, size_t operand) const {
    if (user.opcode() == Op::OpCompositeExtract) return 1U << (user.operand(1) & 7);
    if (user.opcode() != Op::OpVectorShuffle) return UINT8_MAX;
    const uint32_t first = operand == 0 ? 0 : module_.at(module_.at(user.id_operand(0)).type()).operand(1);
    uint8_t used = 0;
    for (const uint32_t component : user.operands().subspan(2))
      used |= component - first < 8 ? 1U << (component - first) : 0;
    return used;
  }

  static bool uses_common_memory(const reference::Operation& operation) {
    if (operation.role == Role::uses_image) return operation.instruction->opcode() != Op::OpImageTexelPointer;
    return operation.transfer != nullptr && !operation.transfer->is_own && operation.role != Role::loads_descriptors;
  }

  Reach reach_of(Id scope) const {
    switch (static_cast<spv::Scope>(module_.scalar_constant_bits(scope).value_or(0))) {
      case spv::Scope::Invocation: return Reach::invocation;
      case spv::Scope::Subgroup: return Reach::subgroup;
      case spv::Scope::Workgroup: return Reach::workgroup;
      default: return Reach::device;
    }
  }

  Semantics semantics_of(Id given, bool is_fence) {
    using enum spv::MemorySemanticsMask;
    const auto mask = static_cast<uint32_t>(module_.scalar_constant_bits(given).value_or(0));
    has_availability_ |= has_any(mask, {MakeAvailable, MakeVisible});
    Semantics found = {.acquires = has_any(mask, {Acquire, AcquireRelease, SequentiallyConsistent}),
                       .releases = has_any(mask, {Release, AcquireRelease, SequentiallyConsistent})};
    if (has_any(mask, {WorkgroupMemory})) found.channels |= bit_of(Channel::shared);
    if (has_any(mask, {UniformMemory, AtomicCounterMemory})) found.channels |= bit_of(Channel::buffer);
    if (has_any(mask, {ImageMemory})) found.channels |= bit_of(Channel::image);
    // Compilers from before the memory model name a fence's classes and no order.
    if (is_fence && found.channels != 0 && !found.acquires && !found.releases) found.acquires = found.releases = true;
    if (found.acquires || found.releases) found.channels |= bit_of(Channel::execution);
    return found;
  }

  OperationFacts of_synchronization(const spirv::Instruction& instruction) {
    const size_t first = instruction.opcode() == Op::OpControlBarrier ? 1 : 0;
    OperationFacts facts = {.scope = reach_of(instruction.id_operand(first)),
                            .semantics = semantics_of(instruction.id_operand(first + 1), true)};
    if (first != 0) facts.execution = reach_of(instruction.id_operand(0));
    return facts;
  }

  StorageClass storage_of(Id pointer) const {
    const spirv::Instruction& type = module_.at(module_.at(pointer).type());
    return type.opcode() == Op::OpTypePointer ? StorageClass{type.operand(0)} : StorageClass::Image;
  }

  OperationFacts of_access(const reference::Operation& operation) {
    const spirv::Instruction& instruction = *operation.instruction;
    const Id pointer = pointer_of(operation);
    const StorageClass storage = storage_of(pointer);
    note_use(operation, pointer, storage);

    const Op opcode = instruction.opcode();
    OperationFacts facts = {.is_atomic = is_atomic(operation)};
    if (facts.is_atomic) {
      facts.scope = reach_of(instruction.id_operand(1));
      facts.semantics = semantics_of(instruction.id_operand(2), false);
      facts.if_unequal =
          opcode == Op::OpAtomicCompareExchange ? semantics_of(instruction.id_operand(3), false) : facts.semantics;
    } else if (is_vulkan_model_) {
      facts.coherence = coherence_by_operands(instruction);
    } else if (!is_declared_coherent(pointer)) {
      // A workgroup shares its caches, and shaders count on that with no `coherent`.
      facts.coherence = Reach::workgroup;
    }
    if (const auto used = used_components_.find(instruction.result()); used != used_components_.end())
      facts.ignored_components = ~used->second;
    facts.is_polled =
        storage != StorageClass::Workgroup && facts.coherence == Reach::device && operation.result.count != 0;
    return facts;
  }

  // Where the variable is not known, it may be any of its class.
  void note_use(const reference::Operation& operation, Id pointer, StorageClass storage) {
    const auto note = [&](Id variable) {
      MemoryUse& use = facts_.uses[variable];
      use.is_written |= operation.role == Role::stores || operation.role == Role::updates ||
                        operation.instruction->opcode() == Op::OpImageWrite;
      use.is_only_atomic &= is_atomic(operation);
      for (size_t index = 0; operation.transfer != nullptr && index < operation.transfer->elements.size(); ++index) {
        use.smallest_scalar = std::min(use.smallest_scalar, operation.transfer->elements[index].type.bits / 8U);
      }
    };
    if (storage == StorageClass::PhysicalStorageBuffer) return note(Id::none);
    while (made_from(module_, pointer) != Id::none) pointer = made_from(module_, pointer);
    const StorageClass declared = storage == StorageClass::Image ? StorageClass::UniformConstant : storage;
    if (module_.at(pointer).opcode() == Op::OpVariable && storage_of(pointer) == declared) return note(pointer);
    for (const reference::Variable& variable : program_.variables) {
      if (variable.storage == declared) note(variable.id);
    }
  }

  bool is_declared_coherent(Id pointer) const {
    for (const spv::Decoration decoration : {spv::Decoration::Coherent, spv::Decoration::Volatile}) {
      for (Id at = pointer; at != Id::none; at = made_from(module_, at)) {
        const spirv::Instruction& made = module_.at(at);
        if (module_.decoration(at, decoration) || made.opcode() == Op::OpFunctionParameter) return true;
        if (is_chain(made) && passes_member_with(made, decoration)) return true;
      }
    }
    return false;
  }

  bool passes_member_with(const spirv::Instruction& chain, spv::Decoration decoration) const {
    Id type = module_.at(module_.at(chain.id_operand(0)).type()).id_operand(1);
    for (const uint32_t operand : indices_of(chain)) {
      const bool is_struct = module_.at(type).opcode() == Op::OpTypeStruct;
      const uint32_t member = is_struct ? module_.scalar_constant_bits(Id{operand}).value_or(0) : 0;
      if (is_struct && module_.member_decoration(type, member, decoration)) return true;
      type = module_.at(type).id_operand(member);
    }
    return false;
  }

  // The scope is the last operand that these masks have, but for the signedness of a texel, which has none.
  Reach coherence_by_operands(const spirv::Instruction& instruction) {
    const Op opcode = instruction.opcode();
    const bool is_texel = opcode == Op::OpImageRead || opcode == Op::OpImageWrite;
    if (!is_texel && opcode != Op::OpLoad && opcode != Op::OpStore) return Reach::device;
    const size_t position = opcode == Op::OpLoad ? 1 : opcode == Op::OpImageWrite ? 3 : 2;
    const uint32_t mask = position < instruction.operand_count() ? instruction.operand(position) : 0;
    using Memory = spv::MemoryAccessMask;
    using Texel = spv::ImageOperandsMask;
    if (is_texel ? has_any(mask, {Texel::MakeTexelAvailable, Texel::MakeTexelVisible})
                 : has_any(mask, {Memory::MakePointerAvailable, Memory::MakePointerVisible})) {
      return reach_of(instruction.id_operand(instruction.operand_count() - 1));
    }
    if (!(is_texel ? has_any(mask, {Texel::NonPrivateTexel}) : has_any(mask, {Memory::NonPrivatePointer})))
      return Reach::invocation;
    merely_non_private_.push_back(facts_.operations.size() - 1);
    return Reach::device;
  }

  const reference::Program& program_;
  const spirv::Module& module_;
  MemoryFacts& facts_;
  bool is_vulkan_model_ = false;
  bool has_availability_ = false;
  std::vector<size_t> merely_non_private_;
  std::unordered_map<Id, uint8_t> used_components_;  // of each loaded vector
};

}  // namespace

MemoryFacts::MemoryFacts(const reference::Program& program) { FactFinder(program, *this).find_all(); }

}  // namespace lanewise::check
