#include "front/tgsi/emit/interface.h"

#include <algorithm>

namespace lanewise::tgsi {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::StorageClass;

constexpr uint32_t height_constant_id = 0;

std::string varying_name(const Semantic& semantic, uint32_t index) {
  return semantic.count == 1 ? std::string(semantic.name) : fmt::format("{}{}", semantic.name, index);
}

// Vulkan counts vertices and instances from the draw's first, and these semantics from 0.
std::optional<BuiltIn> base_of(const Semantic& semantic) {
  if (semantic.name == "INSTANCEID") return BuiltIn::BaseInstance;
  if (semantic.name == "VERTEXID_NOBASE") return BuiltIn::BaseVertex;
  return std::nullopt;
}

}  // namespace

Id Interface::located_variable(StorageClass storage, std::string_view name, uint32_t location) {
  const Id variable = build_.global_variable(storage, build_.type_for(Scalar::f32, 4));
  build_.name(variable, name);
  build_.decorate(variable, Decoration::Location, {location});
  return variable;
}

Id Interface::input_variable(uint32_t index) {
  Id& variable = inputs_[index];
  if (variable != Id::none) return variable;
  const Declaration& input = program_.declared(File::input).at(index);
  if (input.semantic == nullptr) {
    return variable = located_variable(StorageClass::Input, fmt::format("IN{}", index), index);
  }
  variable = located_variable(StorageClass::Input, varying_name(*input.semantic, input.semantic_index),
                              program_.locates_by_register ? index : input.semantic->location_of(input.semantic_index));
  if (input.interpolation == Interpolation::flat) build_.decorate(variable, Decoration::Flat);
  if (input.interpolation == Interpolation::linear) build_.decorate(variable, Decoration::NoPerspective);
  if (input.is_at_centroid) build_.decorate(variable, Decoration::Centroid);
  if (input.is_per_sample) build_.decorate(variable, Decoration::Sample);
  return variable;
}

// A pointer to its value.
Id Interface::built_in(const Semantic& semantic, StorageClass storage) {
  const BuiltIn which = *semantic.built_in;
  if (which == BuiltIn::PrimitiveId || (which == BuiltIn::Layer && storage == StorageClass::Input)) {
    build_.require(spv::Capability::Geometry);
  }
  if (which == BuiltIn::ViewportIndex) build_.require(spv::Capability::MultiViewport);
  if ((which == BuiltIn::Layer || which == BuiltIn::ViewportIndex) && storage == StorageClass::Output) {
    build_.require(spv::Capability::ShaderViewportIndexLayerEXT);
  }
  if (semantic.name.starts_with("SUBGROUP")) {
    build_.subgroup_scope();
    if (semantic.components == 4) build_.require(spv::Capability::GroupNonUniformBallot);
  }

  Id type = semantic.scalar ? build_.type_for(*semantic.scalar, semantic.components) : build_.bool_type();
  if (which == BuiltIn::SampleMask) type = build_.array_type(type, build_.uint_constant(1));
  const Id variable = build_.built_in(which, type, storage);
  if (build_.module().name(variable).empty()) {
    build_.name(variable, semantic.name);
    const bool is_integer = semantic.scalar && !is_float(*semantic.scalar);
    if (is_integer && program_.stage == Stage::Fragment && storage == StorageClass::Input) {
      build_.decorate(variable, Decoration::Flat);
    }
  }
  return which == BuiltIn::SampleMask ? build_.access_chain(variable, {build_.uint_constant(0)}) : variable;
}

std::vector<Interface::Distance> Interface::distances(File file, uint32_t semantic_index) {
  uint32_t declared = 0;
  for (const auto& [index, each] : program_.declared(file)) {
    if (each.semantic->built_in == BuiltIn::ClipDistance) declared = std::max(declared, 4 * each.semantic_index + 4);
  }
  const uint32_t culls = program_.properties.cull_distances;
  const uint32_t clips = program_.properties.clip_distances.value_or(culls == 0 ? declared : 0);
  const StorageClass storage = file == File::output ? StorageClass::Output : StorageClass::Input;

  std::vector<Distance> found;
  for (uint32_t channel = 0; channel < 4 && 4 * semantic_index + channel < clips + culls; ++channel) {
    const uint32_t number = 4 * semantic_index + channel;
    const bool is_clip = number < clips;
    build_.require(is_clip ? spv::Capability::ClipDistance : spv::Capability::CullDistance);
    const Id type = build_.array_type(build_.float_type(), build_.uint_constant(is_clip ? clips : culls));
    const Id variable = build_.built_in(is_clip ? BuiltIn::ClipDistance : BuiltIn::CullDistance, type, storage);
    found.push_back({channel, build_.access_chain(variable, {build_.uint_constant(number - (is_clip ? 0 : clips))})});
  }
  return found;
}

Id Interface::window_position(Id position) {
  std::vector<Id> parts = build_.channels_of(position);
  if (program_.properties.has_lower_left_origin) {
    // Vulkan has only the upper left origin, and does not tell a shader the height.
    Id height = build_.module().find_named("FRAMEBUFFER_HEIGHT");
    if (height == Id::none) {
      height = build_.spec_constant(build_.uint_type(), height_constant_id, 0);
      build_.name(height, "FRAMEBUFFER_HEIGHT");
    }
    const Id flipped = build_.subtract(build_.convert(build_.float_type(), height), parts[1]);
    parts[1] = build_.select(build_.equal(height, build_.uint_constant(0)), parts[1], flipped);
  }
  if (program_.properties.has_integer_centres) {
    for (const size_t axis : {0, 1}) parts[axis] = build_.subtract(parts[axis], build_.float_constant(0.5F));
  }
  return build_.register_of(parts);
}

Id Interface::load_built_in(File file, const Declaration& input) {
  const Semantic& semantic = *input.semantic;
  const auto number = [&](float value) { return build_.float_constant(value); };
  std::vector<Id> parts;
  if (semantic.built_in == BuiltIn::WorkgroupSize) {
    for (const uint32_t side : program_.properties.block_size) parts.push_back(build_.uint_constant(side));
    return build_.register_of(parts);
  }
  if (semantic.built_in == BuiltIn::ClipDistance) {
    for (const Distance& each : distances(file, input.semantic_index)) parts.push_back(build_.load(each.pointer));
    return build_.register_of(parts);
  }

  Id value = build_.load(built_in(semantic, StorageClass::Input));
  if (semantic.built_in == BuiltIn::FragCoord) return window_position(value);
  if (semantic.built_in == BuiltIn::FrontFacing && file == File::input) {
    return build_.register_of({build_.select(value, number(1), number(-1)), number(0), number(0), number(1)});
  }
  if (const std::optional<BuiltIn> base = base_of(semantic)) {
    value = build_.subtract(value, build_.load(build_.built_in(*base, build_.int_type())));
  }
  parts = build_.channels_of(build_.as(Scalar::u32, value));
  if (parts.size() == 1) parts = std::vector(4, parts.front());
  if (semantic.built_in == BuiltIn::PointCoord) parts.insert(parts.end(), {number(0), number(1)});
  return build_.register_of(parts);
}

void Interface::load_inputs() {
  for (const File file : {File::input, File::system_value}) {
    for (const auto& [index, input] : program_.declared(file)) {
      build_.move_to(input.place, /*is_marked=*/!program_.has_debug_info);
      const bool is_located = file == File::input && program_.locates_by_register;
      const Id value = !is_located && input.semantic != nullptr && input.semantic->built_in
                           ? load_built_in(file, input)
                           : build_.as(Scalar::u32, build_.load(input_variable(index)));
      build_.store(registers_.pointer(file, index), value);
    }
  }
}

void Interface::store_built_in(const Declaration& output, Id value) {
  const Semantic& semantic = *output.semantic;
  if (semantic.built_in == BuiltIn::ClipDistance) {
    for (const Distance& each : distances(File::output, output.semantic_index)) {
      build_.store(each.pointer, build_.channel(value, each.channel));
    }
    return;
  }
  const Id pointer = built_in(semantic, StorageClass::Output);
  build_.store(pointer, semantic.components == 1 ? build_.channel(value, semantic.channel) : value);
  if (semantic.built_in == BuiltIn::Position && output.is_invariant) build_.decorate(pointer, Decoration::Invariant);
  if (semantic.built_in == BuiltIn::FragDepth) modes_.push_back(spv::ExecutionMode::DepthReplacing);
  if (semantic.built_in == BuiltIn::FragStencilRefEXT) modes_.push_back(spv::ExecutionMode::StencilRefReplacingEXT);
}

void Interface::store_outputs() {
  const bool copies_colour = program_.stage == Stage::Fragment && program_.properties.writes_all_targets;
  for (const auto& [index, output] : program_.declared(File::output)) {
    const Semantic& semantic = *output.semantic;
    build_.move_to(output.place, /*is_marked=*/!program_.has_debug_info);
    const Id bits = build_.load(registers_.pointer(File::output, index));
    if (program_.locates_by_register) {
      build_.store(located_variable(StorageClass::Output, varying_name(semantic, output.semantic_index), index),
                   build_.as(Scalar::f32, bits));
      continue;
    }
    const Id value = build_.as(*semantic.scalar, bits);
    if (semantic.built_in) {
      store_built_in(output, value);
      continue;
    }
    if (copies_colour && output.semantic_index != 0) continue;
    const uint32_t end = copies_colour ? semantic.count : output.semantic_index + 1;
    for (uint32_t each = output.semantic_index; each < end; ++each) {
      const Id variable =
          located_variable(StorageClass::Output, varying_name(semantic, each), semantic.location_of(each));
      if (output.is_invariant) build_.decorate(variable, Decoration::Invariant);
      build_.store(variable, value);
    }
  }
}

void Interface::declare_entry_point(Id function) {
  if (program_.stage == Stage::GLCompute) {
    return build_.compute_entry_point(function, "main", program_.properties.block_size);
  }
  build_.entry_point(program_.stage, function, "main");
  if (program_.stage != Stage::Fragment) return;
  modes_.push_back(spv::ExecutionMode::OriginUpperLeft);
  if (program_.properties.tests_early) modes_.push_back(spv::ExecutionMode::EarlyFragmentTests);
  for (const spv::ExecutionMode mode : modes_) build_.execution_mode(function, mode);
}

}  // namespace lanewise::tgsi
