#include "back/cpu/machine_code.h"

#include <cstring>

#include "back/cpu/jit/compile.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"

namespace lanewise::cpu {
namespace {

// Between two looks at the request to stop, for a kernel with no loop that looks itself.
constexpr uint64_t invocations_per_chunk = uint64_t{1} << 22;

Result<MachineCode> compile_anew(const Program& program, const Variant& variant) {
  const lane::Kernel kernel = LW_TRY(program.optimized(variant));
  Compiled compiled = compile({{&kernel, kernel_symbol}}, program.code.target, Output::object);
  // A workgroup that waits for the one before it would hold up the whole of a long chunk.
  const uint64_t most_tiles = may_wait_for_others(kernel) ? 1 : invocations_per_chunk / kernel.tile_invocations();
  return MachineCode{{compiled.scratch_bytes, kernel.placement.joined_groups, most_tiles}, std::move(compiled.bytes)};
}

}  // namespace

Result<MachineCode> MachineCode::of(const Program& program, const Variant& variant,
                                    const std::optional<DiskCache>& cache) {
  if (!cache) return compile_anew(program, variant);
  const Fingerprint key = program.fingerprint(variant);
  MachineCode code;
  if (const std::optional<std::string> entry = cache->find(key)) {
    std::memcpy(&code.facts, entry->data(), sizeof code.facts);
    code.object = entry->substr(sizeof code.facts);
    return code;
  }
  code = LW_TRY(compile_anew(program, variant));
  cache->store(key, std::string(reinterpret_cast<const char*>(&code.facts), sizeof code.facts) + code.object);
  return code;
}

}  // namespace lanewise::cpu
