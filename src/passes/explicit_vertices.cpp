// What is read at a vertex comes from a new input, which is an array of three. The old one goes, unless it is a block
// with other members that are read.
#include "passes/explicit_vertices.h"

#include <algorithm>
#include <map>
#include <set>

#include <lanewise/passes.h>
#include <lanewise/spirv/transformer.h>

#include "base/error.h"
#include "passes/editing.h"
#include "spirv/interfaces.h"

namespace lanewise::passes {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::BuiltIn;
using spv::Decoration;
using spv::Op;

constexpr std::string_view explicit_vertex_extension = "SPV_AMD_shader_explicit_vertex_parameter";

class VertexLowering {
 public:
  explicit VertexLowering(spirv::Module& module) : module_(module), edit_(module), build_(edit_.builder()) {}

  Result<> run() {
    edit_.on(Op::OpExtInst, [&](Instruction& call) { read_at_vertex(call); });
    edit_.on(Op::OpLoad, [&](Instruction& load) { read_weights(load); });
    build_.require_extension("SPV_KHR_fragment_shader_barycentric");
    build_.require(spv::Capability::FragmentBarycentricKHR);
    LW_TRY(edit_.run());
    drop_old_inputs();
    return {};
  }

 private:
  // Through access chains.
  Id root_of(Id pointer, std::vector<Id>& indices) const {
    const Instruction& made = module_.at(pointer);
    if (made.opcode() != Op::OpAccessChain && made.opcode() != Op::OpInBoundsAccessChain) return pointer;
    const Id root = root_of(made.id_operand(0), indices);
    for (size_t index = 1; index < made.operand_count(); ++index) indices.push_back(made.id_operand(index));
    return root;
  }

  Id per_vertex_twin(Id input) {
    Id& twin = twins_[input];
    if (twin != Id::none) return twin;
    twin = build_.global_variable(spv::StorageClass::Input,
                                  build_.array_type(pointee_of(module_, input), build_.uint_constant(3)));
    build_.decorate(twin, Decoration::PerVertexKHR);
    build_.name(twin, module_.name(input));
    for (const Decoration kept : {Decoration::Location, Decoration::Component}) {
      if (const auto given = module_.decoration(input, kept)) build_.decorate(twin, kept, {given->front()});
    }
    return twin;
  }

  void read_at_vertex(const Instruction& call) {
    if (module_.at(call.id_operand(0)).string_operand(0) != explicit_vertex_extension) return;
    std::vector<Id> indices = {call.operand_count() == 4 ? call.id_operand(3) : Id::none};
    const Instruction* input = indices[0] != Id::none ? &module_.at(root_of(call.id_operand(2), indices)) : nullptr;
    if (input == nullptr || input->opcode() != Op::OpVariable ||
        spv::StorageClass{input->operand(0)} != spv::StorageClass::Input) {
      return edit_.fail(error(module_.location_of(call), "InterpolateAtVertexAMD must name an input and a vertex"));
    }
    const Id twin = per_vertex_twin(input->result());
    edit_.replace(Op::OpLoad, {edit_.before().access_chain(twin, indices)});
  }

  std::optional<BuiltIn> weights_in(Id variable) const {
    const auto given = module_.decoration(variable, Decoration::BuiltIn);
    const BuiltIn which = given ? BuiltIn{given->front()} : BuiltIn::Max;
    return which >= BuiltIn::BaryCoordNoPerspAMD && which <= BuiltIn::BaryCoordPullModelAMD ? std::optional(which)
                                                                                            : std::nullopt;
  }

  // AMD's pair weighs the second and the third vertex. Its centroid and sample forms are read at the centre.
  void read_weights(const Instruction& load) {
    std::vector<Id> indices;
    const Id root = root_of(load.id_operand(0), indices);
    const std::optional<BuiltIn> which = weights_in(root);
    if (!which) return;
    const Id real = edit_.before().float_type();
    const BuiltIn source = *which < BuiltIn::BaryCoordSmoothAMD ? BuiltIn::BaryCoordNoPerspKHR : BuiltIn::BaryCoordKHR;
    const Id all = build_.load(build_.built_in(source, build_.vector_type(real, 3)));
    Id value = build_.emit(Op::OpVectorShuffle, build_.vector_type(real, 2), {all, all, 1, 2});
    if (*which == BuiltIn::BaryCoordPullModelAMD) {
      const Id inverse_w =
          build_.extract(build_.load(build_.built_in(BuiltIn::FragCoord, build_.vector_type(real, 4))), {3});
      value = build_.construct(pointee_of(module_, root), {inverse_w, build_.multiply(value, inverse_w)});
    }
    indices.empty() ? edit_.replace(Op::OpCopyObject, {value})
                    : edit_.replace(Op::OpVectorExtractDynamic, {value, indices[0]});
  }

  bool is_explicit(Id variable) const {
    return module_.decoration(variable, Decoration::ExplicitInterpAMD).has_value();
  }

  void drop_old_inputs() {
    std::set<Id> old;
    for (const Instruction& global : module_.section(spirv::Section::globals)) {
      if (global.opcode() != Op::OpVariable || spv::StorageClass{global.operand(0)} != spv::StorageClass::Input)
        continue;
      if (weights_in(global.result()) || is_explicit(global.result()) || twins_.contains(global.result()))
        old.insert(global.result());
    }
    for (spirv::Function& function : module_.functions()) {
      for (spirv::Block& block : function.blocks()) {
        for (const Instruction& each : block.instructions()) {
          std::vector<Id> indices;
          if (each.opcode() == Op::OpLoad) old.erase(root_of(each.id_operand(0), indices));
        }
      }
    }
    for (Instruction& entry : module_.section(spirv::Section::entry_points)) {
      std::vector<uint32_t> words(entry.operands().begin(), entry.operands().end());
      const auto interface = words.begin() + static_cast<ptrdiff_t>(interface_start(entry));
      words.erase(std::remove_if(interface, words.end(), [&](uint32_t id) { return old.contains(Id{id}); }),
                  words.end());
      module_.replace(entry, Op::OpEntryPoint, words);
    }
  }

  spirv::Module& module_;
  spirv::Transformer edit_;
  spirv::Builder& build_;
  std::map<Id, Id> twins_;
};

}  // namespace

Result<spirv::Changed> lower_explicit_vertices(spirv::Module& module) {
  const auto is_declaration = [](const Instruction& each) {
    return each.string_operand(0) == explicit_vertex_extension;
  };
  if (std::ranges::none_of(module.section(spirv::Section::extensions), is_declaration)) return spirv::Changed::no;
  const auto is_fragment = [](const Instruction& entry) {
    return spv::ExecutionModel{entry.operand(0)} == spv::ExecutionModel::Fragment;
  };
  if (std::ranges::any_of(module.section(spirv::Section::entry_points), is_fragment))
    LW_TRY(VertexLowering(module).run());
  erase_where(module, spirv::Section::annotations, [](const Instruction& each) {
    const size_t position = each.opcode() == Op::OpDecorate ? 1 : each.opcode() == Op::OpMemberDecorate ? 2 : 0;
    return position != 0 && Decoration{each.operand(position)} == Decoration::ExplicitInterpAMD;
  });
  erase_where(module, spirv::Section::extensions, is_declaration);
  erase_where(module, spirv::Section::imports, is_declaration);
  LW_TRY(remove_dead_code(module));
  return spirv::Changed::yes;
}

}  // namespace lanewise::passes
