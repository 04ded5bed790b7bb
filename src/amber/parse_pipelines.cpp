// PIPELINE and DERIVE_PIPELINE, and all that may stand inside them.
#include <bit>
#include <set>
#include <utility>

#include "amber/parser.h"

namespace lanewise::amber {
namespace {

// What follows AS.
struct Use {
  BindingKind kind = BindingKind::buffer;
  bool is_uniform = false;
  bool has_dynamic_offset = false;
  bool has_sampler = false;
};

constexpr Keyword<Use> uses[] = {
    {"storage", {}},
    {"uniform", {.is_uniform = true}},
    {"storage_dynamic", {.has_dynamic_offset = true}},
    {"uniform_dynamic", {.is_uniform = true, .has_dynamic_offset = true}},
    {"storage_texel_buffer", {.kind = BindingKind::texel_buffer}},
    {"uniform_texel_buffer", {.kind = BindingKind::texel_buffer}},
    {"storage_image", {.kind = BindingKind::image}},
    {"sampled_image", {.kind = BindingKind::image}},
    {"combined_image_sampler", {.kind = BindingKind::image, .has_sampler = true}},
};

using Slot = std::pair<uint32_t, uint32_t>;

Result<Slot> take_slot(Words& words) {
  LW_TRY(words.require("DESCRIPTOR_SET"));
  const uint32_t set = LW_TRY(words.take_count("the set"));
  LW_TRY(words.require("BINDING"));
  return Slot(set, LW_TRY(words.take_count("the binding")));
}

Result<> parse_offsets(Words& words, Binding& binding) {
  for (Descriptor& descriptor : binding.descriptors) descriptor.offset += LW_TRY(words.take_count("an offset"));
  return {};
}

Result<> parse_window(Words& words, const Use& use, Binding& binding) {
  if (use.has_dynamic_offset) {
    LW_TRY(words.require("OFFSET"));
    LW_TRY(parse_offsets(words, binding));
  }
  if (words.accept("DESCRIPTOR_OFFSET")) LW_TRY(parse_offsets(words, binding));
  if (!words.accept("DESCRIPTOR_RANGE")) return {};
  for (Descriptor& descriptor : binding.descriptors) {
    if (!words.accept("-1")) descriptor.range = LW_TRY(words.take_count("a range", 1));
  }
  return {};
}

Result<> parse_buffer_binding(Parser& parser, bool is_array, Pipeline& pipeline) {
  Words& words = parser.words;
  Binding binding = {.location = words.location()};
  do {
    const Ref<Buffer> buffer = LW_TRY(parser.buffers.take_known(words));
    binding.descriptors.push_back({.buffer = buffer});
  } while (is_array && !words.at_end_of_line() && words.peek() != "AS");
  LW_TRY(words.require("AS"));

  if (!is_array && LW_TRY(accept_target(parser, *binding.descriptors.front().buffer, pipeline))) return {};
  if (!is_array && words.accept("push_constant")) {
    pipeline.push_constants = binding.descriptors.front().buffer;
    return {};
  }
  const Use use = LW_TRY(words.take_one_of(uses));
  binding.kind = use.kind;
  if (use.has_sampler) {
    LW_TRY(words.require("SAMPLER"));
    const Ref<Sampler> sampler = LW_TRY(parser.samplers.take_known(words));
    for (Descriptor& descriptor : binding.descriptors) descriptor.sampler = sampler;
  }
  const Slot slot = LW_TRY(take_slot(words));
  binding.is_uniform = use.is_uniform;
  if (use.kind == BindingKind::buffer) LW_TRY(parse_window(words, use, binding));
  if (use.kind == BindingKind::image) {
    binding.base_mip_level = LW_TRY(words.accept_count_after("BASE_MIP_LEVEL")).value_or(0);
  }
  pipeline.bindings[slot] = std::move(binding);
  return {};
}

Result<> parse_sampler_binding(Parser& parser, bool is_array, Pipeline& pipeline) {
  Words& words = parser.words;
  Binding binding = {.location = words.location(), .kind = BindingKind::sampler};
  do {
    const Ref<Sampler> sampler = LW_TRY(parser.samplers.take_known(words));
    binding.descriptors.push_back({.sampler = sampler});
  } while (is_array && !words.at_end_of_line() && words.peek() != "DESCRIPTOR_SET");
  const Slot slot = LW_TRY(take_slot(words));
  pipeline.bindings[slot] = std::move(binding);
  return {};
}

Result<> parse_bind(Parser& parser, Pipeline& pipeline) {
  Words& words = parser.words;
  if (words.accept("BUFFER")) return parse_buffer_binding(parser, false, pipeline);
  if (words.accept("BUFFER_ARRAY")) return parse_buffer_binding(parser, true, pipeline);
  if (words.accept("SAMPLER")) return parse_sampler_binding(parser, false, pipeline);
  if (words.accept("SAMPLER_ARRAY")) return parse_sampler_binding(parser, true, pipeline);
  return words.expected("BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY");
}

// A derived pipeline may attach another shader in place of its parent's, or the same one to specialise it further.
Result<> parse_attach(Parser& parser, Pipeline& whole, std::set<Stage>& attached) {
  Words& words = parser.words;
  const Location location = words.location();
  const Ref<Shader> shader = LW_TRY(parser.shaders.take_known(words));
  const Stage declared = parser.script[shader].stage;
  const Stage stage = words.accept("TYPE") ? LW_TRY(take_stage(words)) : declared;
  if (stage == Stage::multi) return words.expected("TYPE, which a 'multi' shader needs");
  if (stage == Stage::other) return unsupported(location, "only compute, vertex and fragment shaders are supported");
  if ((stage == Stage::compute) == whole.graphics.has_value() || (declared != stage && declared != Stage::multi)) {
    return error(location, "{}",
                 whole.graphics ? "a graphics pipeline takes only vertex and fragment shaders"
                                : "a compute pipeline takes only a compute shader");
  }
  if (!attached.insert(stage).second) {
    return error(
        location, "{}",
        whole.graphics ? "a pipeline takes only one shader of each stage" : "a compute pipeline takes only one shader");
  }

  if (stage == Stage::fragment && !whole.graphics->fragment) whole.graphics->fragment = {shader};
  Attached& pipeline = stage == Stage::fragment ? *whole.graphics->fragment : whole;
  if (shader != pipeline.shader) pipeline = {shader};
  if (words.accept("ENTRY_POINT")) pipeline.entry_point = LW_TRY(words.take_name("the name of an entry point"));
  while (words.accept("SPECIALIZE")) {
    const uint32_t id = LW_TRY(words.take_count("the constant's id"));
    LW_TRY(words.require("AS"));
    const Scalar type = LW_TRY(take_scalar_type(words));
    pipeline.specializations[id] = {type, LW_TRY(words.take_number())};
  }
  return {};
}

Result<> parse_required_size(Words& words, SubgroupControl& subgroup) {
  using enum SubgroupControl::Size;
  subgroup.size = words.accept_one_of<SubgroupControl::Size>({{"MIN", smallest}, {"MAX", largest}}).value_or(exact);
  if (subgroup.size != exact) return {};

  const Location location = words.location();
  subgroup.exact_size = LW_TRY(words.take_count("the subgroup size", 1, 128));
  if (!std::has_single_bit(subgroup.exact_size)) return error(location, "the subgroup size must be a power of two");
  return {};
}

Result<> parse_subgroup(Parser& parser, const Location& opening, SubgroupControl& subgroup) {
  Words& words = parser.words;
  LW_TRY(parser.shaders.take_known(words));
  while (LW_TRY(words.find_word_in_block(opening))) {
    if (words.accept("FULLY_POPULATED")) {
      subgroup.is_fully_populated = LW_TRY(words.take_on_or_off());
    } else if (words.accept("VARYING_SIZE")) {
      LW_TRY(words.take_on_or_off());  // it allows sizes to differ, and ours never do
    } else if (words.accept("REQUIRED_SIZE")) {
      LW_TRY(parse_required_size(words, subgroup));
    } else {
      return words.expected("FULLY_POPULATED, VARYING_SIZE, REQUIRED_SIZE or END");
    }
  }
  return {};
}

// Flags for other tools, which do not change what a shader means.
Result<> skip_tool_flags(Parser& parser, const Location& opening) {
  LW_TRY(parser.shaders.take_known(parser.words));
  while (LW_TRY(parser.words.find_word_in_block(opening))) parser.words.take();
  return {};
}

Result<> parse_body(Parser& parser, Pipeline pipeline, bool inherits_shader) {
  Words& words = parser.words;
  std::set<Stage> attached;
  Graphics unused;  // Amber allows its statements in any pipeline
  LW_TRY(words.end_line());
  while (LW_TRY(words.find_word_in_block(parser.statement))) {
    const Location location = words.location();
    if (words.accept("ATTACH")) {
      LW_TRY(parse_attach(parser, pipeline, attached));
    } else if (words.accept("BIND")) {
      LW_TRY(parse_bind(parser, pipeline));
    } else if (words.accept("SUBGROUP")) {
      LW_TRY(parse_subgroup(parser, location, pipeline.subgroup));
    } else if (words.accept("SHADER_OPTIMIZATION") || words.accept("COMPILE_OPTIONS")) {
      LW_TRY(skip_tool_flags(parser, location));
    } else if (!LW_TRY(accept_graphics_statement(parser, pipeline.graphics ? *pipeline.graphics : unused))) {
      return words.expected(pipeline.graphics ? "a statement such as ATTACH, BIND, VERTEX_DATA or END"
                                              : "ATTACH, BIND, SUBGROUP or END");
    }
    LW_TRY(words.end_line());
  }
  if (!attached.contains(pipeline.graphics ? Stage::vertex : Stage::compute) && !inherits_shader) {
    return error(pipeline.location, "the pipeline '{}' has no {}shader; ATTACH one", pipeline.name,
                 pipeline.graphics ? "vertex " : "");
  }
  if (pipeline.graphics) LW_TRY(settle_targets(parser, pipeline));
  parser.pipelines.add(std::move(pipeline));
  return {};
}

}  // namespace

Result<> parse_pipeline(Parser& parser) {
  Words& words = parser.words;
  if (words.next_is_one_of({"ray_tracing", "raytracing"}))
    return unsupported(words.location(), "ray tracing is not supported");
  const bool draws = LW_TRY(words.take_one_of<bool>({{"compute", false}, {"graphics", true}}));
  Pipeline pipeline = LW_TRY(parser.pipelines.take_new(words));
  if (draws) pipeline.graphics.emplace();
  return parse_body(parser, std::move(pipeline), false);
}

Result<> parse_derived_pipeline(Parser& parser) {
  const Declaration declaration = LW_TRY(parser.pipelines.take_new(parser.words));
  LW_TRY(parser.words.require("FROM"));
  Pipeline pipeline = parser.script[LW_TRY(parser.pipelines.take_known(parser.words))];
  static_cast<Declaration&>(pipeline) = declaration;
  return parse_body(parser, std::move(pipeline), true);
}

}  // namespace lanewise::amber
