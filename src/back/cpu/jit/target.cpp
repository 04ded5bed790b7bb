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

Target x86_target(std::string triple, std::string_view cpu, const Features& features, std::string feature_list) {
  // Without it, LLVM turns a masked gather into a branch for each lane on many CPUs.
  feature_list += "+fast-gather";
  return {std::move(triple), std::string(cpu), std::move(feature_list), x86_machine(features)};
}

}  // namespace

Result<Target> find_target(std::string_view name) {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  Features own;
  std::set<std::string> switches;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    if (feature.getValue()) own.insert(feature.getKey().str());
    switches.insert(fmt::format("{}{},", feature.getValue() ? '+' : '-', std::string_view(feature.getKey())));
  }

  if (name.empty()) {
    const std::string cpu = llvm::sys::getHostCPUName().str();
    const std::string list = fmt::format("{}", fmt::join(switches, ""));
    if (triple.isAArch64()) {
      return Target{
          triple.str(), cpu, list + "+neon", {.vector_registers = 32, .has_fma = true, .has_half = true}, true};
    }
    if (!own.contains("sse4.2")) return unsupported({}, "the CPU device needs SSE4.2 or AArch64");
    Target target = x86_target(triple.str(), cpu, own, list);
    target.runs_here = true;
    return target;
  }

  if (!llvm::is_contained(x86_levels, name)) {
    return error({}, "there is no target '{}'; the targets are {}", name, fmt::join(x86_levels, ", "));
  }
  if (!triple.isX86()) return unsupported({}, "this build cannot make code for {}", name);
  llvm::SmallVector<llvm::StringRef> names;
  llvm::X86::getFeaturesForCPU(name, names);
  Features features;
  for (const llvm::StringRef feature : names) features.insert(feature.str());
  Target target = x86_target(triple.str(), name, features, "");
  const Machine host = x86_machine(own);
  target.runs_here = own.contains("sse4.2") && target.machine.vector_bits <= host.vector_bits;
  return target;
}

}  // namespace lanewise::cpu
