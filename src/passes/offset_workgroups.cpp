#include "passes/offset_workgroups.h"

#include <lanewise/spirv/reflect.h>
#include <lanewise/spirv/transformer.h>

#include "base/error.h"

namespace lanewise::passes {
namespace {

// A pointer to an input is a variable, or a component of one.
struct InputPart {
  InputPart(const spirv::Module& module, spirv::Id pointer) {
    while (module.at(pointer).opcode() == spv::Op::OpAccessChain ||
           module.at(pointer).opcode() == spv::Op::OpInBoundsAccessChain ||
           module.at(pointer).opcode() == spv::Op::OpCopyObject) {
      if (module.at(pointer).operand_count() > 1) component = module.at(pointer).id_operand(1);
      pointer = module.at(pointer).id_operand(0);
    }
    if (const auto found = module.decoration(pointer, spv::Decoration::BuiltIn))
      built_in = spv::BuiltIn{found->front()};
  }

  std::optional<spv::BuiltIn> built_in;
  spirv::Id component = spirv::Id::none;
};

}  // namespace

Result<uint32_t> offset_workgroups(spirv::Module& module, std::string_view entry) {
  const std::array<uint32_t, 3> size = LW_TRY(spirv::find_entry_point(module, entry)).workgroup_size;
  uint32_t set = 0;
  for (const spirv::Resource& resource : spirv::declared_resources(module)) set = std::max(set, resource.set + 1);

  spirv::Transformer edit(module);
  spirv::Builder& shared = edit.builder();
  const spirv::Id triple = shared.vector_type(shared.uint_type(), 3);
  const spirv::Id base = shared.uniform_buffer(set, 0, {{"first_workgroup", triple}});
  const spirv::Id group_size = shared.composite_constant(
      triple, {shared.uint_constant(size[0]), shared.uint_constant(size[1]), shared.uint_constant(size[2])});
  edit.on(spv::Op::OpLoad, [&](spirv::Instruction& load) {
    const InputPart part(module, load.id_operand(0));
    if (part.built_in != spv::BuiltIn::WorkgroupId && part.built_in != spv::BuiltIn::GlobalInvocationId) return;
    spirv::Builder& build = edit.before();
    spirv::Id offset = build.load(build.access_chain(base, {build.uint_constant(0)}));
    if (part.built_in == spv::BuiltIn::GlobalInvocationId) offset = build.multiply(offset, group_size);
    if (part.component != spirv::Id::none)
      offset = build.emit(spv::Op::OpVectorExtractDynamic, build.uint_type(), {offset, part.component});
    edit.replace(spv::Op::OpIAdd, {build.load(load.id_operand(0)), offset});
  });
  LW_TRY(edit.run());
  return set;
}

}  // namespace lanewise::passes
