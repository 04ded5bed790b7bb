// Nulls are found by the id of their type: two structs or arrays that look alike are different types.
//
// Never run it before the checker, since it hides reads of uninitialised variables.
#include <unordered_set>

#include <lanewise/passes.h>

#include "passes/null_values.h"

namespace lanewise::passes {
namespace {

class NullGiver {
 public:
  explicit NullGiver(spirv::Module& module) : module_(module), globals_(module.section(spirv::Section::globals)) {
    for (spirv::Instruction& global : globals_) {
      if (global.opcode() == spv::Op::OpConstantNull) nulls_.try_emplace(global.type(), &global);
    }
  }

  Changed run() {
    Changed changed = Changed::no;
    for (spirv::Instruction& global : globals_) {
      passed_.insert(&global);
      changed |= initialize(global, &global);
    }
    for (spirv::Function& function : module_.functions()) {
      if (function.blocks().empty()) continue;
      for (spirv::Instruction& local : function.blocks().front().instructions()) changed |= initialize(local, nullptr);
    }
    return changed;
  }

 private:
  // The null must be declared before `position`, or anywhere if that is null.
  Changed initialize(spirv::Instruction& variable, spirv::Instruction* position) {
    if (variable.opcode() != spv::Op::OpVariable || variable.operand_count() > 1) return Changed::no;
    using enum spv::StorageClass;
    const spv::StorageClass storage{variable.operand(0)};
    const spirv::Id type = module_.at(variable.type()).id_operand(1);
    if ((storage != Output && storage != Private && storage != Function) || !has_null(module_, type))
      return Changed::no;

    spirv::Instruction*& null = nulls_[type];
    if (passed_.count(null) == 0) {
      if (null != nullptr) globals_.remove(*null);
      if (null == nullptr) null = &module_.create(spv::Op::OpConstantNull, type, module_.new_id(), {});
      passed_.insert(&globals_.insert_before(position, *null));
    }
    module_.replace(variable, spv::Op::OpVariable, spirv::Operands{storage, null->result()});
    return Changed::yes;
  }

  spirv::Module& module_;
  spirv::InstructionList& globals_;
  std::unordered_map<spirv::Id, spirv::Instruction*> nulls_;
  std::unordered_set<const spirv::Instruction*> passed_;
};

}  // namespace

Result<Changed> generate_initializers(spirv::Module& module) { return NullGiver(module).run(); }

}  // namespace lanewise::passes
