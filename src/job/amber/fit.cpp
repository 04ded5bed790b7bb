#include "job/amber/fit.h"

#include <algorithm>
#include <set>

#include "base/error.h"

namespace lanewise::job {
namespace {

using spirv::Id;
using NamedMembers = std::map<Id, std::set<uint32_t>>;

// By variable. The member's index follows the descriptor's where there is an array of blocks.
NamedMembers find_named_members(const spirv::Module& module) {
  NamedMembers named;
  module.for_each_instruction([&](const spirv::Instruction& chain) {
    if (chain.opcode() != spv::Op::OpAccessChain && chain.opcode() != spv::Op::OpInBoundsAccessChain) return;
    const spirv::Instruction& base = module.at(chain.id_operand(0));
    const bool is_block = module.at(module.at(base.type()).id_operand(1)).opcode() == spv::Op::OpTypeStruct;
    const size_t position = is_block ? 1 : 2;
    if (base.opcode() != spv::Op::OpVariable || position >= chain.operand_count()) return;
    if (const auto member = module.scalar_constant_bits(chain.id_operand(position)))
      named[base.result()].insert(*member);
  });
  return named;
}

Result<> check_reach(const spirv::Module& module, Id block, const std::set<uint32_t>& members, Buffer buffer,
                     const Location& location, std::string_view what) {
  const spirv::Layout layout(module, block, spirv::Packing::decorated);
  for (const uint32_t member : members) {
    const spirv::Layout part = layout.part(member);
    if (part.is_runtime_array()) continue;
    const bool is_array = module.at(part.type()).opcode() == spv::Op::OpTypeArray;
    if (layout.offset_of(member) + (is_array ? 1 : part.size()) <= buffer.size()) continue;
    const std::string name = module.member_name(block, member);
    return error(location, "{} has {} bytes, but the shader uses {}, which ends at byte {}", what, buffer.size(),
                 name.empty() ? fmt::format("member {}", member) : fmt::format("'{}'", name),
                 layout.offset_of(member) + part.size());
  }
  return {};
}

}  // namespace

Result<> check_fit(const amber::Pipeline& pipeline, const StageView& stage, const Bindings& bindings) {
  const spirv::Module& module = stage.module;
  NamedMembers named = find_named_members(module);
  for (const spirv::Resource& resource : stage.entry.resources) {
    const bool is_uniform = resource.kind == spirv::ResourceKind::uniform_buffer;
    if (!is_uniform && resource.kind != spirv::ResourceKind::storage_buffer) continue;
    const amber::Binding& binding = pipeline.bindings.at({resource.set, resource.binding});
    if (binding.is_uniform != is_uniform) {
      return error(binding.location, "{} must be bound AS {}", describe(resource), is_uniform ? "uniform" : "storage");
    }
    const Buffer longest =
        std::ranges::max(bindings.at(resource.set, resource.binding), {}, [](const Descriptor& each) {
          return each.buffer.size();
        }).buffer;
    LW_TRY(check_reach(module, resource.type, named[resource.variable], longest, binding.location, describe(resource)));
  }

  const Id constants = stage.entry.push_constants;
  if (constants == Id::none) return {};
  return check_reach(module, module.at(module.at(constants).type()).id_operand(1), named[constants],
                     bindings.push_constants, pipeline.location, "the buffer of push constants");
}

}  // namespace lanewise::job
