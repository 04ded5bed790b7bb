// From SPIR-V to the lane IR.
#pragma once

#include "back/cpu/arguments.h"
#include "back/cpu/lane/ir.h"
#include "back/cpu/machine.h"

namespace lanewise::cpu {

// What an embedder's hooks will emit.
struct Embedding {
  bool has_calls = false;  // those of spirv/opaque.h
  bool fetches_constants = false;
};

// The module must be valid and specialised. Whatever is not supported is refused by name.
//
// Every variable and every merge of values is left in a local region, so no block or branch has outputs, and a value
// may be used after the end of a construct if it was made there on every path. The optimiser mends both.
Result<lane::Kernel> lower(const spirv::Module& module, const spirv::EntryPoint& entry, uint32_t subgroup_size,
                           const Variant& variant, const Machine& machine, Embedding embedding = {});

}  // namespace lanewise::cpu
