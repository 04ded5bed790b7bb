// How an entry point and all that it calls use their variables.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include <lanewise/spirv/module.h>

namespace lanewise::cpu::lowering {

struct Usage {
  std::unordered_set<spirv::Id> variables;
  // Private and function variables that are only ever given one composite constant, whole, with that constant.
  // This is how compilers index a constant array.
  std::unordered_map<spirv::Id, spirv::Id> constant_variables;
};

// Whether the instructions of an extended set, by its name, only describe the shader.
bool is_debug_info(std::string_view set);

Usage find_usage(const spirv::Module& module, spirv::Id entry_function);

}  // namespace lanewise::cpu::lowering
