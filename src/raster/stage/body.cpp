#include "raster/stage/body.h"

#include <algorithm>
#include <set>

#include <lanewise/passes.h>

#include "base/error.h"
#include "passes/editing.h"
#include "passes/explicit_vertices.h"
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
void drop_stage_declarations(Body& body) {
  spirv::Module& module = body.module;
  using enum spv::Capability;
  const std::set capabilities = {
      ClipDistance,   CullDistance, DerivativeControl, InterpolationFunction,    SampleRateShading,
      DrawParameters, MultiView,    Geometry,          DemoteToHelperInvocation, FragmentBarycentricKHR};
  const std::set<std::string> extensions = {
      "SPV_KHR_shader_draw_parameters", "SPV_KHR_multiview", "SPV_EXT_demote_to_helper_invocation",
      "SPV_KHR_fragment_shader_barycentric", "SPV_NV_fragment_shader_barycentric"};
  passes::erase_where(module, Section::capabilities, [&](const Instruction& each) {
    const std::string_view name = spirv::enumerant_name("Capability", each.operand(0));
    body.sees_subgroups |= name.starts_with("Group") || name.starts_with("Subgroup");
    return capabilities.contains(spv::Capability{each.operand(0)});
  });
  passes::erase_where(module, Section::extensions,
                      [&](const Instruction& each) { return extensions.contains(each.string_operand(0)); });
  passes::erase_where(module, Section::execution_modes, [&](const Instruction& each) {
    const std::string_view name = spirv::enumerant_name("ExecutionMode", each.operand(1));
    body.tests_early |= name == "EarlyFragmentTests";
    return name.starts_with("Depth") || name.starts_with("Origin") || name.find("Quad") != std::string_view::npos ||
           name == "EarlyFragmentTests";
  });
  passes::erase_where(module, Section::entry_points, [](const Instruction&) { return true; });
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

Id pointer_to(spirv::Builder& build, Id variable, const std::vector<uint32_t>& path) {
  std::vector<Id> indices;
  for (const uint32_t index : path) indices.push_back(build.uint_constant(index));
  return indices.empty() ? variable : build.access_chain(variable, indices);
}

// A narrow number travels as one of 32 bits.
Id carrier_of(spirv::Builder& build, const Instruction& type) {
  return type.opcode() == Op::OpTypeFloat ? build.float_type()
         : spirv::is_signed_type(type)    ? build.int_type()
                                          : build.uint_type();
}

Id as(spirv::Builder& build, Id type, Id value) {
  return build.type_of(value) == type ? value : build.emit(Op::OpBitcast, type, {value});
}

Leaf high_half(Leaf leaf) {
  ++leaf.port.word;
  return leaf;
}

void read_leaf(spirv::Builder& build, const Leaf& leaf, const Body::ReadWord& read) {
  const Instruction& type = build.module().at(leaf.type);
  Id value = Id::none;
  if (is_of_subgroups(leaf.port.built_in)) {
    value = as(build, leaf.type, build.load(pointer_to(build, build.built_in(leaf.port.built_in), leaf.path)));
  } else if (spirv::width_of(type) == 64) {
    const std::vector<Id> words = {read(leaf), read(high_half(leaf))};
    value = as(build, leaf.type, build.construct(build.vector_type(build.uint_type(), 2), words));
  } else {
    value = build.convert(leaf.type, as(build, carrier_of(build, type), read(leaf)));
  }
  build.store(pointer_to(build, leaf.variable, leaf.path), value);
}

void write_leaf(spirv::Builder& build, const Leaf& leaf, const Body::WriteWord& write) {
  const Instruction& type = build.module().at(leaf.type);
  const Id value = build.load(pointer_to(build, leaf.variable, leaf.path));
  if (spirv::width_of(type) != 64)
    return write(leaf, as(build, build.uint_type(), build.convert(carrier_of(build, type), value)));
  const Id words = as(build, build.vector_type(build.uint_type(), 2), value);
  write(leaf, build.extract(words, {0}));
  write(high_half(leaf), build.extract(words, {1}));
}

}  // namespace

Result<Body> Body::of(spirv::Module module, const spirv::EntryPoint& entry) {
  if (discards_in_callee(module, entry.function)) LW_TRY(passes::inline_calls(module));
  LW_TRY(passes::lower_explicit_vertices(module));
  Body body = {std::move(module), entry.function};
  body.module.for_each_instruction(
      [&](const Instruction& each) { body.has_side_effects |= is_side_effect(body.module, each); });
  body.inputs = LW_TRY(leaves_of(body.module, StorageClass::Input));
  body.outputs = LW_TRY(leaves_of(body.module, StorageClass::Output));
  drop_unwritten_built_ins(body.module, body.outputs);
  LW_TRY(check_built_ins(body.module, body.inputs));
  LW_TRY(check_built_ins(body.module, body.outputs));
  drop_stage_declarations(body);
  make_interface_private(body.module);

  if (entry.stage == spv::ExecutionModel::Fragment) {
    const auto helper =
        std::ranges::find_if(body.inputs, [](const Leaf& leaf) { return leaf.port.is(BuiltIn::HelperInvocation); });
    body.fragment = LW_TRY(
        lower_fragment_code(body.module, entry.function, helper != body.inputs.end() ? helper->variable : Id::none));
  }
  return body;
}

void Body::read_inputs(spirv::Builder& build, const ReadWord& read) const {
  for (const Leaf& leaf : inputs) {
    read_leaf(build, leaf, read);
    const auto twins = fragment.twins.find(leaf.variable);
    for (uint32_t index = 0; twins != fragment.twins.end() && index < twins->second.size(); ++index) {
      Leaf twin = leaf;
      twin.variable = twins->second[index];
      twin.port.part = static_cast<Port::Part>(index + 1);
      read_leaf(build, twin, read);
    }
  }
  if (fragment.is_helper != Id::none)
    read_leaf(build, {fragment.is_helper, {}, build.bool_type(), {BuiltIn::HelperInvocation}}, read);
  if (fragment.is_discarded != Id::none) build.store(fragment.is_discarded, build.constant(build.bool_type(), false));
}

void Body::write_outputs(spirv::Builder& build, const WriteWord& write) const {
  for (const Leaf& leaf : outputs) write_leaf(build, leaf, write);
  if (fragment.is_discarded != Id::none)
    write_leaf(build, {fragment.is_discarded, {}, build.bool_type(), {BuiltIn::HelperInvocation}}, write);
}

Result<> Body::finish(spirv::Builder& build, Id entry, uint32_t group_width) {
  build.return_();
  for (Instruction& mode : module.section(Section::execution_modes)) module.set_operand(mode, 0, entry);
  build.compute_entry_point(entry, "main", {group_width, 1, 1});
  return build.finish();
}

}  // namespace lanewise::raster
