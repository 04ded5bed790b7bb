// The few operations that are calls: to the host, and to the search of the address table.
#pragma once

#include "back/cpu/codegen/values.h"

namespace lanewise::cpu::codegen {

void emit_print(Frame& frame, Values& values, const Node& print);
llvm::Value* emit_clock(Frame& frame);
// For a scalar or a slice.
llvm::Value* emit_find_buffer(Frame& frame, const Node& node, llvm::Value* address);

}  // namespace lanewise::cpu::codegen
