#include "spirv/call_limits.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"

namespace lanewise::spirv {
namespace {

// A debug instruction has no code, and gives no value.
bool may_be_debug_info(const Module& module, const Instruction& instruction) {
  if (instruction.opcode() == spv::Op::OpLine || instruction.opcode() == spv::Op::OpNoLine) return true;
  if (instruction.opcode() != spv::Op::OpExtInst) return false;
  const Instruction* type = module.find(instruction.type());
  return type != nullptr && type->opcode() == spv::Op::OpTypeVoid;
}

class CallTrees {
 public:
  struct Size {
    uint64_t operations = 0;
    uint32_t depth = 0;
  };

  explicit CallTrees(const Module& module) : module_(module) {
    for (const Function& function : module.functions()) unmeasured_.emplace(function.id(), &function);
  }

  // It stops at the limit on depth, and then gives a depth that is past it.
  Size measure(Id id, uint32_t callers = 0) {
    if (callers > limits::nesting_depth) return {};
    const auto found = unmeasured_.extract(id);
    if (!found) return sizes_[id];

    Size size;
    for (const Block& block : found.mapped()->blocks()) {
      for (const Instruction& instruction : block.instructions()) {
        if (!may_be_debug_info(module_, instruction)) size.operations = saturating_add(size.operations, 1);
        if (instruction.opcode() != spv::Op::OpFunctionCall) continue;
        const Size callee = measure(instruction.id_operand(0), callers + 1);
        size = {saturating_add(size.operations, callee.operations), std::max(size.depth, callee.depth + 1)};
      }
    }
    return sizes_[id] = size;
  }

 private:
  const Module& module_;
  std::unordered_map<Id, const Function*> unmeasured_;
  std::unordered_map<Id, Size> sizes_;
};

}  // namespace

Result<> check_call_depth(const Module& module) {
  if (module.functions().size() <= limits::nesting_depth) return {};
  CallTrees trees(module);
  for (const Function& function : module.functions()) {
    if (trees.measure(function.id()).depth <= limits::nesting_depth) continue;
    return unsupported(module.location_of(function.definition()), "calls in {} are nested more than {} deep",
                       module.describe(function.id()), limits::nesting_depth);
  }
  return {};
}

Result<> check_inlined_size(const Module& module, Id function) {
  if (CallTrees(module).measure(function).operations <= limits::inlined_operations) return {};
  return unsupported(module.origin(), "the shader has more than {} operations once its calls are inlined",
                     limits::inlined_operations);
}

}  // namespace lanewise::spirv
