#include <algorithm>

#include <spirv/unified1/GLSL.std.450.h>

#include <lanewise/spirv/transformer.h>

#include "base/error.h"
#include "hooks/opcodes.h"
#include "raster/stage/fragment_code.h"
#include "spirv/operands.h"

namespace lanewise::codegen {
namespace {

using spirv::Instruction;
using spv::Op;

bool uses_image(Op opcode) {
  return opcode >= Op::OpImageSampleImplicitLod && opcode <= Op::OpImageQuerySamples && opcode != Op::OpImage;
}

// Whether each component of the result follows from the same one of each operand, given that their sizes agree.
bool is_by_component(const Instruction& instruction) {
  if (instruction.opcode() == Op::OpVectorTimesScalar) return false;
  if (instruction.opcode() != Op::OpExtInst)
    return instruction.opcode() >= Op::OpConvertFToU && instruction.opcode() <= Op::OpFwidthCoarse;
  const uint32_t number = instruction.operand(1);
  return number < GLSLstd450Length || number > GLSLstd450Refract;
}

class SiteMaker {
 public:
  SiteMaker(spirv::Module& module, const Names& replaced, Sites& sites)
      : module_(module), replaced_(replaced), sites_(sites), edit_(module), decoder_(module) {}

  Result<> run() {
    edit_.on_other([&](Instruction& each) { visit(each); });
    LW_TRY(edit_.run());
    return {};
  }

 private:
  std::string_view name_of(const Instruction& instruction) const {
    if (instruction.opcode() != Op::OpExtInst) return spirv::opcode_name(instruction.opcode());
    if (spirv::imported_set(module_, instruction.id_operand(0)) != glsl_set) return "";
    return spirv::extended_instruction_name(glsl_set, instruction.operand(1));
  }

  // Whether it points to a variable, to shared memory or to a descriptor, which no hook can reach.
  bool is_own_pointer(Id value) const {
    using enum spv::StorageClass;
    const Instruction& type = module_.at(module_.at(value).type());
    if (type.opcode() != Op::OpTypePointer) return false;
    const spv::StorageClass storage{type.operand(0)};
    return storage != StorageBuffer && storage != Uniform && storage != PushConstant &&
           storage != PhysicalStorageBuffer;
  }

  // 0 for anything but a scalar or a vector.
  uint32_t components_in(Id type) const {
    const Instruction& declared = module_.at(type);
    return declared.opcode() == Op::OpTypeVector ? declared.operand(1) : spirv::scalar_type(module_, type) ? 1 : 0;
  }

  void visit(const Instruction& instruction) {
    const std::string_view name = name_of(instruction);
    if (replaced_.contains(name)) return replace(instruction, name);
    if (instruction.opcode() == Op::OpImageTexelPointer) {
      return edit_.fail(unsupported(module_.location_of(instruction),
                                    "an atomic on an image needs an action for the TGSI opcode that made it"));
    }
    if (!uses_image(instruction.opcode())) return;
    edit_.fail(unsupported(module_.location_of(instruction),
                           "images are the embedder's, so {} needs an action, or else the TGSI opcode that made it",
                           name));
  }

  void replace(const Instruction& instruction, std::string_view name) {
    Site site = {.location = module_.location_of(instruction), .call = {std::string(name)}};
    std::vector<Id> operands;
    const size_t first = instruction.opcode() == Op::OpExtInst ? 2 : 0;
    for (const spirv::Operand& operand : decoder_.operands_of(instruction).subspan(first)) {
      const uint32_t word = instruction.operand(operand.first);
      operand.kind->form == spirv::OperandForm::id ? operands.push_back(Id{word}) : site.call.literals.push_back(word);
    }
    if (std::ranges::any_of(operands, [&](Id operand) { return is_own_pointer(operand); })) {
      if (name == "OpLoad" || name == "OpStore" || name.starts_with("OpAtomic")) return;
      return edit_.fail(unsupported(site.location, "the action of {} cannot be given a pointer to a variable", name));
    }

    spirv::Builder& build = edit_.before();
    const Id type = instruction.type();
    if (name == "OpLoad") return edit_.replace_with(access(site, operands[0], Id::none));
    if (name == "OpStore") return access(site, operands[0], operands[1]), edit_.remove();
    const Id result = raster::is_side_effect(module_, instruction) ? sites_.effect(build, site, type, operands)
                      : splits(instruction, operands)              ? by_component(site, type, operands)
                                                                   : sites_.call(build, site, type, operands);
    type == Id::none ? edit_.remove() : edit_.replace_with(result);
  }

  // A load, or else a store of `value`. It goes a scalar at a time, as only the translator knows where each lies.
  Id access(const Site& site, Id pointer, Id value) {
    spirv::Builder& build = edit_.builder();
    const Id type = module_.at(build.type_of(pointer)).id_operand(1);
    const spirv::Layout layout(module_, type, spirv::Packing::tight);
    if (layout.scalar() || scalars_in(module_, type).empty())
      return value == Id::none ? sites_.call(build, site, type, {pointer})
                               : sites_.effect(build, site, Id::none, {pointer, value});
    std::vector<Id> parts;
    for (uint32_t index = 0; index < layout.part_count(); ++index) {
      const Id part = build.access_chain(pointer, {build.uint_constant(index)});
      parts.push_back(access(site, part, value == Id::none ? value : build.extract(value, {index})));
    }
    return value == Id::none ? build.construct(type, parts) : Id::none;
  }

  bool splits(const Instruction& instruction, const std::vector<Id>& operands) const {
    if (!is_by_component(instruction)) return false;
    const uint32_t count = components_in(instruction.type());
    const auto size_of = [&](Id operand) { return components_in(module_.at(operand).type()); };
    return count > 1 && std::ranges::any_of(operands, [&](Id each) { return size_of(each) == count; }) &&
           std::ranges::all_of(operands, [&](Id each) { return size_of(each) == count || size_of(each) == 1; });
  }

  Id by_component(const Site& site, Id type, const std::vector<Id>& operands) {
    spirv::Builder& build = edit_.builder();
    std::vector<Id> components;
    for (uint32_t index = 0; index < components_in(type); ++index) {
      std::vector<Id> parts;
      for (const Id each : operands)
        parts.push_back(components_in(build.type_of(each)) == 1 ? each : build.extract(each, {index}));
      components.push_back(sites_.call(build, site, module_.at(type).id_operand(0), parts));
    }
    return build.construct(type, components);
  }

  spirv::Module& module_;
  const Names& replaced_;
  Sites& sites_;
  spirv::Transformer edit_;
  spirv::OperandDecoder decoder_;
};

}  // namespace

std::optional<SpirvOpcode> SpirvOpcode::named(std::string_view name) {
  // A module has only the number, so an alias would never match.
  if (const spirv::GrammarEntry* core = spirv::grammar.opcodes.find(name))
    return core == spirv::grammar.opcodes.find(core->value) ? std::optional(SpirvOpcode{core}) : std::nullopt;
  const spirv::GrammarEntry* extended = spirv::grammar.find_set(glsl_set)->instructions.find(name);
  return extended != nullptr ? std::optional(SpirvOpcode{extended, true}) : std::nullopt;
}

bool SpirvOpcode::is_operation() const {
  using enum Op;
  if (is_extended) return true;
  const Op opcode{entry->value};
  const auto is_any = [&](auto... each) { return ((opcode == each) || ...); };
  const auto says = [&](auto... word) { return ((entry->name.find(word) != std::string_view::npos) || ...); };
  return opcode >= OpLoad && !spirv::is_terminator(opcode) &&
         !is_any(OpPhi, OpLoopMerge, OpSelectionMerge, OpLabel, OpSampledImage, OpImage, OpNoLine, OpModuleProcessed,
                 OpControlBarrier, OpCopyMemory, OpCopyMemorySized) &&
         !says("AccessChain", "Decorat", "OpType", "Constant", "ExecutionMode", "ExtInst");
}

Result<> make_sites(spirv::Module& module, const Names& replaced, Sites& sites) {
  return SiteMaker(module, replaced, sites).run();
}

}  // namespace lanewise::codegen
