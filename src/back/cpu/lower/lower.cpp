#include "back/cpu/lower/lower.h"

#include "back/cpu/lower/control_flow.h"
#include "back/cpu/lower/variables.h"
#include "runtime/features.h"
#include "spirv/call_limits.h"

namespace lanewise::cpu {

Result<lane::Kernel> lower(const spirv::Module& module, const spirv::EntryPoint& entry, uint32_t subgroup_size,
                           const Variant& variant, const Machine& machine, Embedding embedding) {
  LW_TRY(check_features(module, entry, "cpu"));
  LW_TRY(spirv::check_inlined_size(module, entry.function));
  lowering::Context context(module, entry, subgroup_size, variant, machine);
  context.embedding = embedding;
  context.kernel.workgroup_size = entry.workgroup_size;
  for (const auto step : {lowering::declare_globals, lowering::lower_entry_function}) {
    step(context);
    if (context.error()) return *context.error();
  }
  return std::move(context.kernel);
}

}  // namespace lanewise::cpu
