#include "raster/stage/stage.h"

#include <algorithm>
#include <set>

#include <lanewise/passes.h>

#include "base/error.h"
#include "passes/explicit_vertices.h"
#include "passes/one_entry.h"
#include "raster/stage/fragment_code.h"
#include "raster/stage/ports.h"
#include "spirv/bits.h"
#include "spirv/grammar.h"

namespace lanewise::raster {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::BuiltIn;
using spv::Op;
using spv::StorageClass;

bool is_of_subgroups(BuiltIn which) {
  return which == BuiltIn::SubgroupSize || which == BuiltIn::SubgroupLocalInvocationId ||
         (which >= BuiltIn::SubgroupEqMask && which <= BuiltIn::SubgroupLtMask);
}

Result<> check_built_ins(const spirv::Module& module, std::span<const Leaf> leaves) {
  using enum BuiltIn;
  const std::set known = {
      Max,         Position,         PointSize,    ClipDistance,       CullDistance, VertexIndex,    InstanceIndex,
      BaseVertex,  BaseInstance,     DrawIndex,    DeviceIndex,        ViewIndex,    Layer,          ViewportIndex,
      PrimitiveId, FragCoord,        PointCoord,   FrontFacing,        SampleId,     SamplePosition, SampleMask,
      FragDepth,   HelperInvocation, BaryCoordKHR, BaryCoordNoPerspKHR};
  for (const Leaf& leaf : leaves) {
    if (known.contains(leaf.port.built_in) || is_of_subgroups(leaf.port.built_in)) continue;
    return unsupported(module.origin(), "the built-in {} is not supported",
                       spirv::enumerant_name("BuiltIn", static_cast<uint32_t>(leaf.port.built_in)));
  }
  return {};
}

// What is left is for the device to accept or refuse.
Result<> drop_stage_declarations(spirv::Module& module, Stage& stage) {
  using enum spv::Capability;
  const std::set capabilities = {
      ClipDistance,   CullDistance, DerivativeControl, InterpolationFunction,    SampleRateShading,
      DrawParameters, MultiView,    Geometry,          DemoteToHelperInvocation, FragmentBarycentricKHR};
  const std::set<std::string> extensions = {
      "SPV_KHR_shader_draw_parameters", "SPV_KHR_multiview", "SPV_EXT_demote_to_helper_invocation",
      "SPV_KHR_fragment_shader_barycentric", "SPV_NV_fragment_shader_barycentric"};
  passes::erase_where(module, Section::capabilities, [&](const Instruction& each) {
    const std::string_view name = spirv::enumerant_name("Capability", each.operand(0));
    stage.sees_subgroups |= name.starts_with("Group") || name.starts_with("Subgroup");
    return capabilities.contains(spv::Capability{each.operand(0)});
  });
  passes::erase_where(module, Section::extensions,
                      [&](const Instruction& each) { return extensions.contains(each.string_operand(0)); });
  passes::erase_where(module, Section::execution_modes, [&](const Instruction& each) {
    const std::string_view name = spirv::enumerant_name("ExecutionMode", each.operand(1));
    stage.tests_early |= name == "EarlyFragmentTests";
    return name.starts_with("Depth") || name.starts_with("Origin") || name.find("Quad") != std::string_view::npos ||
           name == "EarlyFragmentTests";
  });
  passes::erase_where(module, Section::entry_points, [](const Instruction&) { return true; });
  return {};
}

void make_interface_private(spirv::Module& module) {
  for (Instruction& global : module.section(Section::globals)) {
    if (global.opcode() != Op::OpTypePointer && global.opcode() != Op::OpVariable) continue;
    const StorageClass storage{global.operand(0)};
    if (storage == StorageClass::Input || storage == StorageClass::Output)
      module.set_operand(global, 0, StorageClass::Private);
  }
  passes::erase_where(module, Section::annotations, [&](const Instruction& each) {
    const size_t position = each.opcode() == Op::OpDecorate ? 1 : each.opcode() == Op::OpMemberDecorate ? 2 : 0;
    return position != 0 && spv::Decoration{each.operand(position)} == spv::Decoration::BuiltIn;
  });
}

// The entry point that fills the inputs, calls the shader and saves the outputs.
class Wrapper {
 public:
  Wrapper(Stage& stage, const FragmentState& fragment) : stage_(stage), fragment_(fragment), build_(stage.kernel) {}

  Result<> build(const std::vector<Leaf>& inputs, const std::vector<Leaf>& outputs) {
    const Id uint = build_.uint_type();
    planes_ = build_.storage_buffer(stage_.set, Stage::planes, {{"words", build_.runtime_array_type(uint)}});
    const Id all_counts = build_.array_type(build_.vector_type(uint, 4), build_.uint_constant(Stage::most_workers));
    const Id counts = build_.uniform_buffer(stage_.set, Stage::counts, {{"counts", all_counts}});
    const Id function = build_.begin_function(build_.void_type()).id();
    const Id id = build_.load(build_.built_in(BuiltIn::GlobalInvocationId));
    const Id lane = build_.extract(id, {0});
    const Id worker = build_.extract(id, {1});
    const Id zero = build_.uint_constant(0);
    build_.if_(build_.greater_equal(lane, build_.load(build_.access_chain(counts, {zero, worker, zero}))),
               [&] { build_.return_(); });
    start_ = build_.add(lane, build_.multiply(worker, zero));
    Instruction& scaled = stage_.kernel.at(stage_.kernel.at(start_).id_operand(1));

    for (const Leaf& leaf : inputs) read(leaf);
    if (fragment_.is_helper != Id::none)
      read({fragment_.is_helper, {}, build_.bool_type(), {BuiltIn::HelperInvocation}});
    if (fragment_.is_discarded != Id::none)
      build_.store(fragment_.is_discarded, build_.constant(build_.bool_type(), false));
    build_.call(stage_.entry.function);
    for (const Leaf& leaf : outputs) write(leaf);
    if (fragment_.is_discarded != Id::none)
      write({fragment_.is_discarded, {}, build_.bool_type(), {BuiltIn::HelperInvocation}});
    build_.return_();

    stage_.kernel.set_operand(
        scaled, 1, build_.uint_constant((stage_.inputs.size() + stage_.outputs.size()) * Stage::plane_words));
    for (Instruction& mode : stage_.kernel.section(Section::execution_modes))
      stage_.kernel.set_operand(mode, 0, function);
    build_.compute_entry_point(function, "main", {Stage::group_width, 1, 1});
    return build_.finish();
  }

 private:
  Id pointer_to(Id variable, const std::vector<uint32_t>& path) {
    std::vector<Id> indices;
    for (const uint32_t index : path) indices.push_back(build_.uint_constant(index));
    return indices.empty() ? variable : build_.access_chain(variable, indices);
  }

  Id new_plane(std::vector<Port>& ports, Port port, uint32_t word) {
    const Id offset = build_.uint_constant((stage_.inputs.size() + stage_.outputs.size()) * Stage::plane_words);
    port.word += word;
    ports.push_back(port);
    return build_.access_chain(planes_, {build_.uint_constant(0), build_.add(start_, offset)});
  }

  // A narrow number travels as one of 32 bits.
  Id carrier_of(const Instruction& type) {
    return type.opcode() == Op::OpTypeFloat ? build_.float_type()
           : spirv::is_signed_type(type)    ? build_.int_type()
                                            : build_.uint_type();
  }

  Id as(Id type, Id value) { return build_.type_of(value) == type ? value : build_.emit(Op::OpBitcast, type, {value}); }

  void read(const Leaf& leaf) {
    if (is_of_subgroups(leaf.port.built_in)) {
      return build_.store(pointer_to(leaf.variable, leaf.path),
                          as(leaf.type, build_.load(pointer_to(build_.built_in(leaf.port.built_in), leaf.path))));
    }
    const Instruction& type = stage_.kernel.at(leaf.type);
    const auto word = [&](uint32_t index) { return build_.load(new_plane(stage_.inputs, leaf.port, index)); };
    const Id low = word(0);
    const Id value = spirv::width_of(type) == 64
                         ? as(leaf.type, build_.construct(build_.vector_type(build_.uint_type(), 2), {low, word(1)}))
                         : build_.convert(leaf.type, as(carrier_of(type), low));
    build_.store(pointer_to(leaf.variable, leaf.path), value);
    const auto twins = fragment_.twins.find(leaf.variable);
    for (uint32_t index = 0; twins != fragment_.twins.end() && index < twins->second.size(); ++index) {
      Leaf twin = leaf;
      twin.variable = twins->second[index];
      twin.port.part = static_cast<Port::Part>(index + 1);
      read(twin);
    }
  }

  void write(const Leaf& leaf) {
    const Instruction& type = stage_.kernel.at(leaf.type);
    const Id value = build_.load(pointer_to(leaf.variable, leaf.path));
    if (spirv::width_of(type) != 64) {
      return build_.store(new_plane(stage_.outputs, leaf.port, 0),
                          as(build_.uint_type(), build_.convert(carrier_of(type), value)));
    }
    const Id words = as(build_.vector_type(build_.uint_type(), 2), value);
    for (const uint32_t half : {0, 1})
      build_.store(new_plane(stage_.outputs, leaf.port, half), build_.extract(words, {half}));
  }

  Stage& stage_;
  const FragmentState& fragment_;
  spirv::Builder build_;
  Id planes_ = Id::none;
  Id start_ = Id::none;
};

// A discard becomes a return, so it must be in the entry point.
bool discards_in_callee(const spirv::Module& module, Id entry) {
  return std::ranges::any_of(module.functions(), [&](const spirv::Function& function) {
    return function.id() != entry && std::ranges::any_of(function.blocks(), [](const spirv::Block& block) {
             return block.terminator().opcode() == Op::OpKill ||
                    block.terminator().opcode() == Op::OpTerminateInvocation;
           });
  });
}

// A shader that declares gl_PerVertex has all of its members, but only means those that it stores to.
void drop_unwritten_built_ins(const spirv::Module& module, std::vector<Leaf>& outputs) {
  std::set<std::pair<Id, uint64_t>> named;
  std::set<Id> whole;
  module.for_each_instruction([&](const Instruction& each) {
    if (each.opcode() == Op::OpStore || each.opcode() == Op::OpCopyMemory) whole.insert(each.id_operand(0));
    if (each.opcode() == Op::OpVariable && each.operand_count() > 1) whole.insert(each.result());
    if ((each.opcode() != Op::OpAccessChain && each.opcode() != Op::OpInBoundsAccessChain) || each.operand_count() < 2)
      return;
    named.emplace(each.id_operand(0), module.scalar_constant_bits(each.id_operand(1)).value_or(0));
  });
  std::erase_if(outputs, [&](const Leaf& leaf) {
    const bool is_member = !leaf.port.is(BuiltIn::Max) && !module.decoration(leaf.variable, spv::Decoration::BuiltIn);
    return is_member && !whole.contains(leaf.variable) && !named.contains({leaf.variable, leaf.path[0]});
  });
}

}  // namespace

Result<Stage> Stage::of(const StageCode& code, spv::ExecutionModel model) {
  Stage stage = {.written = LW_TRY(passes::one_stage(*code.module, code.options.entry, model))};
  LW_TRY(passes::specialize(stage.written, code.options.specialization));
  stage.entry = spirv::entry_points(stage.written)[0];
  for (const spirv::Resource& resource : spirv::declared_resources(stage.written))
    stage.set = std::max(stage.set, resource.set + 1);

  spirv::Module& module = stage.kernel = stage.written.clone();
  if (discards_in_callee(module, stage.entry.function)) LW_TRY(passes::inline_calls(module));
  LW_TRY(passes::lower_explicit_vertices(module));
  module.for_each_instruction([&](const Instruction& each) { stage.has_side_effects |= is_side_effect(module, each); });
  const std::vector<Leaf> inputs = LW_TRY(leaves_of(module, StorageClass::Input));
  std::vector<Leaf> outputs = LW_TRY(leaves_of(module, StorageClass::Output));
  drop_unwritten_built_ins(module, outputs);
  LW_TRY(check_built_ins(module, inputs));
  LW_TRY(check_built_ins(module, outputs));
  LW_TRY(drop_stage_declarations(module, stage));
  make_interface_private(module);

  FragmentState fragment;
  if (model == spv::ExecutionModel::Fragment) {
    const auto helper =
        std::ranges::find_if(inputs, [](const Leaf& leaf) { return leaf.port.is(BuiltIn::HelperInvocation); });
    fragment =
        LW_TRY(lower_fragment_code(module, stage.entry.function, helper != inputs.end() ? helper->variable : Id::none));
  }
  LW_TRY(Wrapper(stage, fragment).build(inputs, outputs));
  return stage;
}

}  // namespace lanewise::raster
