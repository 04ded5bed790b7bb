#include "back/vulkan/needs.h"

#include <algorithm>

#include <fmt/ranges.h>

#include <lanewise/passes.h>
#include <lanewise/spirv/control_flow.h>

#include "back/vulkan/registry.h"
#include "base/error.h"
#include "passes/editing.h"
#include "passes/one_entry.h"
#include "spirv/bits.h"
#include "spirv/grammar.h"
#include "spirv/newer.h"

namespace lanewise::vulkan {
namespace {

using spirv::Instruction;
using spirv::Section;
using spv::Op;

template <typename Matches>
Names ways_where(const Matches& matches) {
  Names ways;
  for (const Enabler& enabler : enablers) {
    if (matches(enabler.spirv)) ways.emplace(enabler.vulkan);
  }
  return ways;
}

Names ways_to_extension(std::string_view name) {
  return ways_where([&](std::string_view spirv) { return spirv == name; });
}

// A capability may have several names.
Names ways_to_capability(uint32_t value) {
  if (spv::Capability{value} == spv::Capability::Groups) return ways_to_extension("SPV_AMD_shader_ballot");
  const spirv::GrammarTable& capabilities = spirv::grammar.find_kind("Capability")->enumerants;
  return ways_where([&](std::string_view spirv) {
    const spirv::GrammarEntry* entry = capabilities.find(spirv);
    return entry != nullptr && entry->value == value;
  });
}

class Survey {
 public:
  Survey(const spirv::Module& module, const Adapter& adapter) : module_(module), adapter_(adapter) {}

  void read_declarations(const spirv::EntryPoint& entry) {
    const uint32_t minor = (module_.version() >> 8) & 0xFF;
    Names versions = {fmt::format("Vulkan 1.{}", minor <= 3 ? 1 : minor <= 5 ? 2 : 3)};
    if (minor == 4) versions.insert("VK_KHR_spirv_1_4");
    need(fmt::format("SPIR-V 1.{} (see --target-env)", minor), versions);

    for (const Instruction& each : module_.section(Section::capabilities)) {
      const std::string_view name = spirv::enumerant_name("Capability", each.operand(0));
      need(fmt::format("the capability {}", name), ways_to_capability(each.operand(0)));
    }
    for (const Instruction& each : module_.section(Section::extensions)) {
      need("the extension " + each.string_operand(0), ways_to_extension(each.string_operand(0)));
    }
    for (const Instruction& each : module_.section(Section::execution_modes)) {
      if (each.id_operand(0) == entry.function) read_mode(each);
    }
    for (const Instruction& each : module_.section(Section::globals)) {
      if (is_shared_variable(each) && each.operand_count() > 1) {
        need("a shared variable's initialiser", {"shaderZeroInitializeWorkgroupMemory"});
      }
    }
  }

  // The capabilities of wide and floating-point atomics do not say in which memory.
  void read_atomic(const Instruction& instruction) {
    const Op opcode = instruction.opcode();
    const bool adds = opcode == Op::OpAtomicFAddEXT;
    const bool bounds = opcode == Op::OpAtomicFMinEXT || opcode == Op::OpAtomicFMaxEXT;
    if (!adds && !bounds && (opcode < Op::OpAtomicLoad || opcode > Op::OpAtomicXor)) return;
    const Instruction& pointer = module_.at(module_.at(instruction.id_operand(0)).type());
    const Instruction& number = module_.at(pointer.id_operand(1));
    const bool is_float = number.opcode() == Op::OpTypeFloat;
    if (!is_float && spirv::width_of(number) == 32) return;
    const spv::StorageClass storage{pointer.operand(0)};
    const auto* memory = storage == spv::StorageClass::Workgroup ? "Shared"
                         : storage == spv::StorageClass::Image   ? "Image"
                                                                 : "Buffer";
    need("an atomic operation",
         {fmt::format("shader{}{}{}Atomic{}", memory, is_float ? "Float" : "Int", spirv::width_of(number),
                      adds     ? "Add"
                      : bounds ? "MinMax"
                               : "s")});
  }

  Result<Names> outcome() const {
    if (lacking_.empty()) return needs_;
    Error problem = unsupported(module_.origin(), "{} lacks what the shader needs", adapter_.properties.deviceName);
    for (const std::string& line : lacking_) problem.diagnostics.push_back({Severity::note, {}, line});
    return problem;
  }

  static bool is_shared_variable(const Instruction& global) {
    return global.opcode() == Op::OpVariable && spv::StorageClass{global.operand(0)} == spv::StorageClass::Workgroup;
  }

 private:
  void read_mode(const Instruction& mode) {
    using enum spv::ExecutionMode;
    const spv::ExecutionMode which{mode.operand(1)};
    const std::string_view name = spirv::enumerant_name("ExecutionMode", mode.operand(1));
    const std::string subject = fmt::format("the execution mode {}", name);
    if (which >= DenormPreserve && which <= RoundingModeRTZ) {
      need(subject, {fmt::format("shader{}Float{}", name, mode.operand(2))});
    }
    if (which == LocalSizeId) need(subject, {"maintenance4"});
    if (which == SubgroupUniformControlFlowKHR) need(subject, {"shaderSubgroupUniformControlFlow"});
  }

  // Any one of the ways will do, and all that are offered are taken.
  void need(std::string_view subject, const Names& ways) {
    bool is_met = false;
    for (const std::string& way : ways) {
      if (!adapter_.offers(way)) continue;
      needs_.insert(way);
      is_met = true;
    }
    if (is_met) return;
    lacking_.insert(ways.empty() ? fmt::format("{} is not in the Vulkan that Lanewise was built with", subject)
                                 : fmt::format("{} needs {}", subject, fmt::join(ways, " or ")));
  }

  const spirv::Module& module_;
  const Adapter& adapter_;
  Names needs_;
  Names lacking_;
};

// Blocks with an explicit layout lie over one another.
uint64_t shared_bytes(const spirv::Module& module) {
  const bool overlap = module.has_capability(spv::Capability::WorkgroupMemoryExplicitLayoutKHR);
  uint64_t bytes = 0;
  for (const Instruction& global : module.section(Section::globals)) {
    if (!Survey::is_shared_variable(global)) continue;
    const uint64_t size =
        spirv::Layout(module, module.at(global.type()).id_operand(1), spirv::Packing::decorated).size();
    bytes = overlap ? std::max(bytes, size) : spirv::saturating_add(bytes, size);
  }
  return bytes;
}

// So that a double in a script's invokable asks nothing of the GPU.
Result<> keep_only(spirv::Module& module, spirv::Id entry) {
  LW_TRY(passes::keep_only_entry(module, entry));
  using enum spv::Capability;
  std::set unused = {Int8, Int16, Int64, Float16, Float64};
  for (const Instruction& type : module.section(Section::globals)) {
    if (!spirv::is_number_type(type) || spirv::width_of(type) == 32) continue;
    const uint32_t bits = spirv::width_of(type);
    unused.erase(type.opcode() == Op::OpTypeFloat ? (bits == 16 ? Float16 : Float64)
                 : bits == 8                      ? Int8
                 : bits == 16                     ? Int16
                                                  : Int64);
  }
  passes::erase_where(module, Section::capabilities,
                      [&](const Instruction& each) { return unused.contains(spv::Capability{each.operand(0)}); });
  return {};
}

// Maximal reconvergence lets paths meet only where the structure says.
bool joins_only_by_structure(const spirv::Module& module, const spirv::Function& function) {
  const spirv::ControlFlow flow(module, function);
  std::set<spirv::Id> may_join;
  for (const spirv::Block& block : function.blocks()) {
    const Instruction& last = block.terminator();
    if (last.opcode() == Op::OpBranchConditional && last.operand(1) == last.operand(2)) return false;
    const Instruction* merge = block.merge();
    if (merge == nullptr) continue;
    may_join.insert(merge->id_operand(0));
    if (merge->opcode() == Op::OpLoopMerge) may_join.insert({block.id(), merge->id_operand(1)});
    if (last.opcode() != Op::OpSwitch) continue;
    for (const spirv::Id target : flow.successors(block.id())) may_join.insert(target);
  }
  std::map<spirv::Id, spirv::Id> entered_from;
  return std::ranges::all_of(function.blocks(), [&](const spirv::Block& block) {
    return std::ranges::all_of(flow.successors(block.id()), [&](spirv::Id next) {
      return may_join.contains(next) || entered_from.emplace(next, block.id()).second;
    });
  });
}

// It promises all that uniform control flow does.
void reconverge_maximally(spirv::Module& module) {
  if (!std::ranges::all_of(module.functions(), std::bind_front(joins_only_by_structure, std::cref(module)))) return;
  for (Instruction& mode : module.section(Section::execution_modes)) {
    if (spv::ExecutionMode{mode.operand(1)} != spv::ExecutionMode::SubgroupUniformControlFlowKHR) continue;
    module.set_operand(mode, 1, spirv::newer::MaximallyReconvergesKHR);
  }
  for (Instruction& each : module.section(Section::extensions)) {
    if (each.string_operand(0) != "SPV_KHR_subgroup_uniform_control_flow") continue;
    module.replace(each, Op::OpExtension, spirv::Operands().add_string("SPV_KHR_maximal_reconvergence"));
  }
}

}  // namespace

Names always_wanted() {
  return {"robustBufferAccess",
          "robustBufferAccess2",
          "robustImageAccess",
          "imageCubeArray",
          "scalarBlockLayout",
          "uniformBufferStandardLayout",
          "shaderSubgroupExtendedTypes",
          "subgroupSizeControl",
          "maintenance4",
          "VK_KHR_sampler_mirror_clamp_to_edge",
          "VK_KHR_portability_subset",
          "fillModeNonSolid",
          "depthClamp",
          "depthBiasClamp",
          "depthBounds",
          "dualSrcBlend",
          "independentBlend",
          "largePoints",
          "fullDrawIndexUint32",
          "indexTypeUint8",
          "fragmentStoresAndAtomics",
          "vertexPipelineStoresAndAtomics"};
}

Result<> adapt(spirv::Module& module, spirv::Id entry, const Adapter& adapter) {
  if (spirv::entry_points(module).size() > 1) LW_TRY(keep_only(module, entry));
  const auto lacks = [&](const Names& ways) {
    return std::ranges::none_of(ways, [&](const std::string& way) { return adapter.offers(way); });
  };
  const auto lacks_some = [&](std::string_view prefix) {
    return std::ranges::any_of(module.section(Section::extensions), [&](const Instruction& each) {
      return each.string_operand(0).starts_with(prefix) && lacks(ways_to_extension(each.string_operand(0)));
    });
  };
  const bool lacks_groups = module.has_capability(spv::Capability::Groups) && !adapter.offers("VK_AMD_shader_ballot");
  if (lacks_groups || lacks_some("SPV_AMD_")) LW_TRY(passes::lower_amd(module));
  if (!adapter.offers("shaderSubgroupUniformControlFlow") && adapter.offers("shaderMaximalReconvergence"))
    reconverge_maximally(module);
  if (lacks_some("SPV_KHR_non_semantic_info") || lacks_some("SPV_KHR_relaxed_extended_instruction")) {
    LW_TRY(passes::strip_debug(module));
  }
  return {};
}

Result<Names> needs_of(const spirv::Module& module, const spirv::EntryPoint& entry, const Adapter& adapter) {
  Survey survey(module, adapter);
  survey.read_declarations(entry);
  module.for_each_instruction([&](const Instruction& instruction) { survey.read_atomic(instruction); });
  return survey.outcome();
}

Result<> check_sizes(const spirv::Module& module, const spirv::EntryPoint& entry, const Adapter& adapter) {
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  uint64_t invocations = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (entry.workgroup_size[axis] == 0) return error({}, "a workgroup must have at least one invocation");
    LW_TRY(check_limit("a side of the workgroup", entry.workgroup_size[axis], "maxComputeWorkGroupSize",
                       limits.maxComputeWorkGroupSize[axis]));
    invocations *= entry.workgroup_size[axis];
  }
  LW_TRY(check_limit("the workgroup's size", invocations, "maxComputeWorkGroupInvocations",
                     limits.maxComputeWorkGroupInvocations));
  spirv::Module live = module.clone();
  LW_TRY(passes::remove_dead_code(live));
  if (spirv::entry_points(live).size() > 1) return {};  // which of them uses what is for the driver to find
  return check_limit("the size of shared memory", shared_bytes(live), "maxComputeSharedMemorySize",
                     limits.maxComputeSharedMemorySize);
}

Result<> check_limit(std::string_view what, uint64_t amount, std::string_view limit, uint64_t most) {
  if (amount <= most) return {};
  return unsupported({}, "{} is {}, and the Vulkan device's {} is {}", what, amount, limit, most);
}

}  // namespace lanewise::vulkan
