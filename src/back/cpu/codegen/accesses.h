#pragma once

#include "back/cpu/codegen/tallies.h"

namespace lanewise::cpu::codegen {

// Each takes a group whose accesses differ only in displacement, validity and data. In private memory it has just one.
void emit_loads(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group);
void emit_stores(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group);

inline void emit_accesses(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group) {
  (group.front()->op == Op::load ? emit_loads : emit_stores)(frame, values, regions, group);
}

void emit_prefetch(Frame& frame, Values& values, Regions& regions, const Node& prefetch);

void emit_atomic(Frame& frame, Values& values, Regions& regions, const Tallies& tallies, const Node& atomic,
                 bool is_result_used);

}  // namespace lanewise::cpu::codegen
