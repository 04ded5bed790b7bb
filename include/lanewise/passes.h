// The passes that come with Lanewise. docs/passes.md describes each. All take a valid module.
#pragma once

#include <map>

#include <lanewise/pass.h>

namespace lanewise::passes {

using spirv::Changed;

// Gives each Output, Private and Function variable that has no initialiser a null one.
Result<Changed> generate_initializers(spirv::Module& module);
// Turns the initialisers of Output, Private and Function variables into stores.
Result<Changed> decompose_initializers(spirv::Module& module);
// Clears shared variables at the start of each entry point, before a barrier.
Result<Changed> zero_workgroup_memory(spirv::Module& module);
// Rewrites AMD's ballot, trinary, GCN and explicit vertex instructions as core and KHR ones.
Result<Changed> lower_amd(spirv::Module& module);
// Rewrites pointer access chains as logical ones, and drops Addresses. Fails, saying why, where that is not legal.
Result<Changed> logical_access_chains(spirv::Module& module);
// Moves the Private variables with these names into one storage buffer, and records their offsets in an OpString.
Result<Changed> merge_globals(spirv::Module& module, const std::vector<std::string>& names);

// Turns specialisation constants into plain ones. `values` has bits by SpecId, and the others keep their defaults.
// Floats are converted as the function `entry` asks, or else as the first entry point does.
// Fails if the values give an array a length that its uses do not fit.
Result<Changed> specialize(spirv::Module& module, const std::map<uint32_t, uint64_t>& values = {},
                           spirv::Id entry = spirv::Id::none);
// Replaces each call with the body of its function.
Result<Changed> inline_calls(spirv::Module& module);
// Turns Function variables into values and phis.
Result<Changed> promote_variables(spirv::Module& module);
// Removes functions, blocks, instructions and declarations that no result depends on. It keeps every OpString.
Result<Changed> remove_dead_code(spirv::Module& module);
// Removes names, source text, lines and debug information.
Result<Changed> strip_debug(spirv::Module& module);
// Numbers the ids from 1, with no gaps.
Result<Changed> compact_ids(spirv::Module& module);

// A pass by its name in `lanewise opt`, such as "inline" or "merge-globals=a+b".
Result<spirv::Pass> find_pass(std::string_view request);

struct PassInfo {
  std::string_view name;
  std::string_view arguments;  // what may follow '=', for people; empty if nothing
  std::string_view summary;
};
std::vector<PassInfo> list_passes();

}  // namespace lanewise::passes
