#pragma once

#include "back/cpu/codegen/regions.h"

namespace lanewise::cpu::codegen {

// Loads, or stores, that differ only in displacement, validity and data.
void emit_accesses(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group);

void emit_atomic(Frame& frame, Values& values, Regions& regions, const Node& atomic, bool is_result_used);

}  // namespace lanewise::cpu::codegen
