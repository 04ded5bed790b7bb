#pragma once

#include "back/cpu/codegen/frame.h"

namespace lanewise::cpu::codegen {

// A pure operation on scalars, or on one slice of each operand. It calls no function, traps never and gives no poison.
llvm::Value* emit_arithmetic(Frame& frame, const Node& node, llvm::ArrayRef<llvm::Value*> operands);

}  // namespace lanewise::cpu::codegen
