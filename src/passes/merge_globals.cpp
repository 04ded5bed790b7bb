// Moves Private variables into one storage buffer that all invocations share. Its members are in the order of the
// names.
//
// A buffer has no initialiser, so the host must fill it. OpStrings tell it how; the first two are those of Android's
// RenderScript driver:
//   .rsov.ExportedVars:0;16;     each variable's offset
//   .rsov.GlobalSize:32          the buffer's size
//   .lanewise.GlobalImage:07…    its first bytes in hexadecimal, if any is not zero. The rest are zero
#include <algorithm>
#include <set>

#include <lanewise/passes.h>
#include <lanewise/spirv/constants.h>
#include <lanewise/spirv/layout.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "base/limits.h"
#include "passes/editing.h"
#include "passes/stored_types.h"
#include "spirv/interfaces.h"

namespace lanewise::passes {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

constexpr std::string_view merged_offsets_prefix = ".rsov.ExportedVars:";
constexpr uint64_t most_image_bytes = 130'000;  // two digits each must fit one instruction
constexpr uint64_t most_conversion_steps = 65'000;

bool derives_pointer(Op opcode) {
  return opcode == Op::OpAccessChain || opcode == Op::OpInBoundsAccessChain || opcode == Op::OpCopyObject;
}

Result<std::vector<Id>> find_private_variables(const spirv::Module& module, const std::vector<std::string>& names) {
  if (names.empty()) return error({}, "merge-globals needs the names of variables, as in merge-globals=a+b");
  if (names.size() > limits::struct_members)
    return unsupported({}, "a buffer has at most {} members", limits::struct_members);
  std::multimap<std::string, Id> by_name;
  for (const Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() != Op::OpVariable) continue;
    if (static_cast<spv::StorageClass>(global.operand(0)) != spv::StorageClass::Private) continue;
    by_name.emplace(module.name(global.result()), global.result());
  }
  std::vector<Id> variables;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) return error({}, "'{}' is given twice", name);
    const size_t count = by_name.count(name);
    if (count != 1)
      return error(module.origin(), "{} private global is named '{}'", count ? "more than one" : "no", name);
    variables.push_back(by_name.find(name)->second);
  }
  return variables;
}

bool reaches_a_call(spirv::Module& module, std::vector<Id> pointers) {
  const spirv::Uses uses(module);
  while (!pointers.empty()) {
    const Id pointer = pointers.back();
    pointers.pop_back();
    for (const spirv::Use& use : uses.of(pointer)) {
      if (use.user->opcode() == Op::OpFunctionCall) return true;
      if (derives_pointer(use.user->opcode())) pointers.push_back(use.user->result());
    }
  }
  return false;
}

// The lowest in set 0.
uint32_t first_free_binding(const spirv::Module& module) {
  std::set<uint32_t> taken;
  for (const Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() != Op::OpVariable) continue;
    const auto set = module.decoration(global.result(), spv::Decoration::DescriptorSet);
    const auto binding = module.decoration(global.result(), spv::Decoration::Binding);
    if (binding && (!set || set->front() == 0)) taken.insert(binding->front());
  }
  uint32_t binding = 0;
  while (taken.contains(binding)) ++binding;
  return binding;
}

// The image grows only as far as its last byte that is not zero.
void paint_constant(const spirv::Constant& constant, const spirv::Layout& layout, uint64_t offset,
                    std::vector<uint8_t>& image) {
  for (uint32_t index = 0; index < constant.parts.size(); ++index) {
    paint_constant(*constant.parts[index], layout.part(index), offset + layout.offset_of(index), image);
  }
  for (uint64_t bits = constant.bits; bits != 0; bits >>= 8, ++offset) {
    if (image.size() <= offset) image.resize(offset + 1);
    image[offset] = static_cast<uint8_t>(bits);
  }
}

class GlobalMerger {
 public:
  GlobalMerger(spirv::Module& module, std::vector<Id> variables)
      : module_(module), build_(module), stored_(build_), variables_(std::move(variables)) {}

  Result<> run() {
    LW_TRY(declare_buffer());
    for (spirv::Function& function : module_.functions()) {
      for (spirv::Block& block : function.blocks()) {
        for (Instruction& instruction : block.instructions()) {
          build_.insert_before(block, instruction);
          LW_TRY(rewrite(instruction));
        }
      }
    }
    update_interfaces();
    spirv::InstructionList& globals = module_.section(spirv::Section::globals);
    for (Instruction& global : globals) {
      if (global.opcode() == Op::OpExtInst) forget_in_debug_info(global);
    }
    for (const Id variable : variables_) module_.erase(globals, module_.at(variable));
    return {};
  }

 private:
  Result<> declare_buffer() {
    std::vector<Id> types;
    for (const Id variable : variables_) {
      members_.emplace(variable, static_cast<uint32_t>(types.size()));
      types.push_back(pointee_of(module_, variable));
      const Result<StoredTypes::Form> form = stored_.form_of(types.back());
      if (!form) return located(form.error(), module_.location_of(module_.at(variable)));
    }
    const StoredTypes::Form block = LW_TRY(stored_.struct_of(types));
    build_.decorate(block.type, spv::Decoration::Block);
    build_.name(block.type, "__GPUBuffer");
    // Under Vulkan's memory model it is each access that says so.
    const bool is_coherent = !module_.has_capability(spv::Capability::VulkanMemoryModel);
    for (uint32_t member = 0; member < variables_.size(); ++member) {
      build_.name_member(block.type, member, module_.name(variables_[member]));
      if (is_coherent) build_.decorate_member(block.type, member, spv::Decoration::Coherent);
    }

    buffer_ = build_.global_variable(spv::StorageClass::StorageBuffer, block.type);
    build_.name(buffer_, "__GPUBlock");
    build_.decorate(buffer_, spv::Decoration::DescriptorSet, {0});
    build_.decorate(buffer_, spv::Decoration::Binding, {first_free_binding(module_)});
    return tell_host(block);
  }

  Result<> tell_host(const StoredTypes::Form& block) {
    const spirv::Layout layout(module_, block.type, spirv::Packing::decorated);
    const spirv::Constants constants = LW_TRY(spirv::Constants::evaluate(module_));
    std::string offsets(merged_offsets_prefix);
    std::vector<uint8_t> image;
    for (uint32_t member = 0; member < variables_.size(); ++member) {
      offsets += fmt::format("{};", layout.offset_of(member));
      const Instruction& variable = module_.at(variables_[member]);
      if (variable.operand_count() < 2) continue;
      const Instruction& initializer = module_.at(variable.id_operand(1));
      const spirv::Constant* value = constants.find(initializer.result());
      if (value == nullptr ||
          (initializer.opcode() >= Op::OpSpecConstantTrue && initializer.opcode() <= Op::OpSpecConstantOp)) {
        return unsupported(module_.location_of(variable), "the initialiser of {} is not fixed; run 'specialize' first",
                           module_.describe(variable.result()));
      }
      paint_constant(*value, layout.part(member), layout.offset_of(member), image);
    }
    if (image.size() > most_image_bytes) {
      return unsupported(module_.origin(), "the initialisers must lie in the buffer's first {} bytes",
                         most_image_bytes);
    }
    module_.add_string(offsets);
    module_.add_string(fmt::format(".rsov.GlobalSize:{}", block.size));
    std::string digits;
    for (const uint8_t byte : image) digits += fmt::format("{:02x}", byte);
    if (!image.empty()) module_.add_string(".lanewise.GlobalImage:" + digits);
    return {};
  }

  // Blocks come after their dominators, so a pointer is rewritten before its uses.
  Result<> rewrite(Instruction& instruction) {
    std::vector<size_t> moved;
    spirv::for_each_id_operand(module_, instruction, [&](size_t index) {
      const Id id = instruction.id_operand(index);
      if (members_.contains(id) || private_pointees_.contains(id)) moved.push_back(index);
    });
    if (moved.empty()) return {};
    for (const size_t index : moved) {
      const Id variable = instruction.id_operand(index);
      if (!members_.contains(variable)) continue;
      const Id pointer = build_.access_chain(buffer_, {build_.constant(build_.uint_type(), members_.at(variable))});
      private_pointees_[pointer] = pointee_of(module_, variable);
      module_.set_operand(instruction, index, pointer);
    }

    const Op opcode = instruction.opcode();
    if (opcode == Op::OpExtInst) return {};  // modf and frexp write numbers, whose form is the same
    if (derives_pointer(opcode)) {
      const Id pointee = pointee_of(module_, instruction.result());
      private_pointees_[instruction.result()] = pointee;
      module_.set_type(instruction,
                       build_.pointer_type(spv::StorageClass::StorageBuffer, LW_TRY(stored_.form_of(pointee)).type));
      return {};
    }
    if (opcode == Op::OpLoad || opcode == Op::OpCopyMemory || (opcode == Op::OpStore && moved.back() == 0)) {
      return rewrite_access(instruction, private_pointees_.at(instruction.id_operand(moved.front())));
    }
    return unsupported(module_.location_of(instruction),
                       "a pointer to a merged global may only be indexed, read or written");
  }

  Result<> rewrite_access(Instruction& access, Id private_type) {
    const StoredTypes::Form form = LW_TRY(stored_.form_of(private_type));
    if (form.type == private_type) return {};
    if (form.steps > most_conversion_steps) {
      return unsupported(module_.location_of(access), "a merged global of more than {} parts cannot be copied whole",
                         most_conversion_steps);
    }
    const Id pointer = access.id_operand(0);
    if (access.opcode() == Op::OpLoad) {
      const Id loaded = build_.emit(Op::OpLoad, form.type, spirv::Operands().add_all(access.operands()));
      build_.replace(access, Op::OpCopyObject, {stored_.convert(loaded, private_type)});
    } else if (access.opcode() == Op::OpStore) {
      module_.set_operand(access, 1, stored_.convert(access.id_operand(1), form.type));
    } else {
      build_.replace(access, Op::OpStore,
                     {pointer, stored_.convert(build_.load(access.id_operand(1)), pointee_of(module_, pointer))});
    }
    return {};
  }

  // Only from SPIR-V 1.4 does an entry point list such variables.
  void update_interfaces() {
    for (Instruction& entry : module_.section(spirv::Section::entry_points)) {
      const size_t first = interface_start(entry);
      spirv::Operands operands;
      operands.add_all(entry.operands().first(first));
      bool uses_buffer = false;
      for (const uint32_t word : entry.operands().subspan(first)) {
        const bool is_merged = members_.contains(Id{word}) || Id{word} == buffer_;
        if (!is_merged) operands.add(word);
        uses_buffer |= is_merged;
      }
      if (uses_buffer) module_.replace(entry, Op::OpEntryPoint, operands.add(buffer_));
    }
  }

  // DebugInfoNone, which is instruction 0, stands for a variable that is gone.
  void forget_in_debug_info(Instruction& info) {
    spirv::for_each_id_operand(module_, info, [&](size_t index) {
      if (!members_.contains(info.id_operand(index))) return;
      Instruction& none =
          module_.create(Op::OpExtInst, info.type(), module_.new_id(), spirv::Operands{info.operand(0), 0});
      module_.section(spirv::Section::globals).insert_before(&info, none);
      module_.set_operand(info, index, none.result());
    });
  }

  spirv::Module& module_;
  spirv::Builder build_;
  StoredTypes stored_;
  std::vector<Id> variables_;
  std::unordered_map<Id, uint32_t> members_;     // by variable
  std::unordered_map<Id, Id> private_pointees_;  // what each pointer into the buffer used to point to
  Id buffer_ = Id::none;
};

}  // namespace

Result<Changed> merge_globals(spirv::Module& module, const std::vector<std::string>& names) {
  if (module.find_string(merged_offsets_prefix))
    return error(module.origin(), "the module's globals are already merged");
  std::vector<Id> variables = LW_TRY(find_private_variables(module, names));
  // A parameter cannot point into a buffer at one call and to private memory at another.
  if (reaches_a_call(module, variables)) LW_TRY(inline_calls(module));
  LW_TRY(GlobalMerger(module, std::move(variables)).run());
  return Changed::yes;
}

}  // namespace lanewise::passes
