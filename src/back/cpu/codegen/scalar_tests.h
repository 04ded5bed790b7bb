// Questions about all the lanes of a batch, answered from the two ends of a shape.
#pragma once

#include "back/cpu/codegen/values.h"

namespace lanewise::cpu::codegen {

// A scalar that is true only if each condition is true in every lane, active or not.
llvm::Value* test_all_true(Frame& frame, Values& values, llvm::ArrayRef<const Node*> conditions);

// A scalar that is true only if the node has the shape that was guessed for it, given that its operands have theirs.
llvm::Value* test_guess(Frame& frame, Values& values, const Node& node);

}  // namespace lanewise::cpu::codegen
