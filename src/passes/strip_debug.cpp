// An OpString goes only if debug information was all that used it. One that nothing uses may be a note for a driver.
#include <unordered_set>

#include <lanewise/passes.h>
#include <lanewise/spirv/uses.h>

namespace lanewise::passes {
namespace {

class Stripper {
 public:
  explicit Stripper(spirv::Module& module) : module_(module) {}

  Changed run() {
    module_.for_each_instruction([&](const spirv::Instruction& instruction) { sort_out(instruction); });
    for (const spirv::Id string : debug_strings_) {
      if (!needed_.contains(string)) doomed_.insert(&module_.at(string));
    }
    for (size_t index = 0; index < spirv::section_count; ++index)
      sweep(module_.section(static_cast<spirv::Section>(index)));
    for (spirv::Function& function : module_.functions()) {
      sweep(function.header());
      sweep(function.trailer());
      for (spirv::Block& block : function.blocks()) {
        sweep(block.instructions());
        sweep(block.trailer());
      }
    }
    return spirv::changed_if(!doomed_.empty());
  }

 private:
  static bool is_debug(const spirv::Instruction& instruction) {
    const spv::Op opcode = instruction.opcode();
    if (opcode == spv::Op::OpExtInstImport) return instruction.string_operand(0).find("DebugInfo") != std::string::npos;
    if (opcode == spv::Op::OpLine || opcode == spv::Op::OpNoLine) return true;
    return spirv::section_of(opcode) == spirv::Section::debug && opcode != spv::Op::OpString;
  }

  // Whatever uses debug information is non-semantic itself, and goes with it.
  void sort_out(const spirv::Instruction& instruction) {
    bool goes = is_debug(instruction);
    std::vector<spirv::Id> strings;
    spirv::for_each_id_operand(module_, instruction, [&](size_t index) {
      const spirv::Instruction& used = module_.at(instruction.id_operand(index));
      goes |= doomed_.contains(&used);
      if (used.opcode() == spv::Op::OpString) strings.push_back(used.result());
    });
    if (goes) doomed_.insert(&instruction);
    const bool only_names = instruction.opcode() == spv::Op::OpName;
    if (!only_names) (goes ? debug_strings_ : needed_).insert(strings.begin(), strings.end());
  }

  // From the end, because erasing a string erases its name, which comes after it.
  void sweep(spirv::InstructionList& list) {
    for (spirv::Instruction* at = list.last(); at != nullptr;) {
      spirv::Instruction& instruction = *std::exchange(at, at->previous());
      if (doomed_.contains(&instruction)) module_.erase(list, instruction);
    }
  }

  spirv::Module& module_;
  std::unordered_set<const spirv::Instruction*> doomed_;
  std::unordered_set<spirv::Id> debug_strings_;
  std::unordered_set<spirv::Id> needed_;
};

}  // namespace

Result<Changed> strip_debug(spirv::Module& module) { return Stripper(module).run(); }

}  // namespace lanewise::passes
