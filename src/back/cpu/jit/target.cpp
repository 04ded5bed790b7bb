#include "back/cpu/jit/target.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include "base/error.h"

namespace lanewise::cpu {
namespace {

using Features = std::set<std::string, std::less<>>;

constexpr std::array<std::string_view, 3> x86_levels = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};

Machine x86_machine(const Features& features) {
  const bool has_avx2 = features.contains("avx2") && features.contains("fma");
  const bool has_avx512 =
      features.contains("avx512vl") && features.contains("avx512bw") && features.contains("avx512dq");
  return {.vector_bits = has_avx512 ? 512U : (has_avx2 ? 256U : 128U),
          .vector_registers = has_avx512 ? 32U : 16U,
          .has_fma = has_avx2,
          .has_masks = has_avx512,
          .has_half = features.contains("f16c"),
          .has_gather = has_avx2,
          .has_root_estimate = has_avx2};
}

Target x86_target(std::string_view cpu, const Features& features, const std::string& switches) {
  // Without it, LLVM turns a masked gather into a branch for each lane on many CPUs.
  return {Architecture::x86_64, std::string(cpu), switches + "+fast-gather", x86_machine(features)};
}

Target aarch64_target(std::string_view cpu, const std::string& switches) {
  // Outlined atomics are calls to the compiler's library.
  return {Architecture::aarch64,
          std::string(cpu),
          switches + "+neon,-outline-atomics",
          {.vector_registers = 32, .has_fma = true, .has_half = true}};
}

bool host_is_aarch64() { return llvm::Triple(llvm::sys::getProcessTriple()).isAArch64(); }

Result<Target> native_target() {
  Features own;
  std::set<std::string> switches;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    if (feature.getValue()) own.insert(feature.getKey().str());
    switches.insert(fmt::format("{}{},", feature.getValue() ? '+' : '-', std::string_view(feature.getKey())));
  }
  if (!host_is_aarch64() && !own.contains("sse4.2")) return unsupported({}, "the CPU device needs SSE4.2 or AArch64");

  const std::string_view cpu = llvm::sys::getHostCPUName();
  const std::string list = fmt::format("{}", fmt::join(switches, ""));
  return host_is_aarch64() ? aarch64_target(cpu, list) : x86_target(cpu, own, list);
}

Target x86_level(std::string_view name) {
  llvm::SmallVector<llvm::StringRef> names;
  llvm::X86::getFeaturesForCPU(name, names);
  const Features features(names.begin(), names.end());
  Target target = x86_target(name, features, "");
  if (host_is_aarch64()) {
    target.lacking = {"x86-64"};
    return target;
  }
  const llvm::StringMap<bool> own = llvm::sys::getHostCPUFeatures();
  for (const std::string& feature : features) {
    if (own.contains(feature) && !own.lookup(feature)) target.lacking.push_back(feature);
  }
  return target;
}

}  // namespace

Result<Target> find_target(std::string_view name) {
  if (name.empty() || name == "native") return native_target();
  if (llvm::is_contained(x86_levels, name)) return x86_level(name);
  if (name != "aarch64") {
    return error({}, "there is no target '{}'; the targets are native, {}, aarch64", name, fmt::join(x86_levels, ", "));
  }
  Target target = aarch64_target("generic", "");
  if (!host_is_aarch64()) target.lacking = {"AArch64"};
  return target;
}

}  // namespace lanewise::cpu
