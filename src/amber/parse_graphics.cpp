// What only a graphics pipeline has: its state, its targets, its vertex data and its draws.
#include <algorithm>
#include <cmath>

#include "amber/parser.h"
#include "base/limits.h"

namespace lanewise::amber {
namespace {

// Any deeper, and the first level of the largest framebuffer would have sides past 32 bits.
constexpr uint32_t deepest_target_level = 17;

constexpr uint32_t most_grid_cells = 1 << 22;

// The words are in the order of the enumeration.
template <typename Enumeration, size_t count>
Result<Enumeration> take_enumerator(Words& words, const std::string_view (&names)[count]) {
  Keyword<Enumeration> keywords[count];
  for (size_t index = 0; index < count; ++index) keywords[index] = {names[index], static_cast<Enumeration>(index)};
  return words.take_one_of(keywords);
}

Result<float> take_real(Words& words, std::string_view after = {}) {
  if (!after.empty()) LW_TRY(words.require(after));
  const Location location = words.location();
  const auto value = static_cast<float>(LW_TRY(words.take_number()).as_double());
  if (!std::isfinite(value)) return error(location, "the number must be finite");
  return value;
}

Result<> parse_depth(Words& words, const Location& opening, DepthState& depth) {
  while (LW_TRY(words.find_word_in_block(opening))) {
    if (words.accept("TEST")) {
      depth.tests = LW_TRY(words.take_on_or_off());
    } else if (words.accept("WRITE")) {
      depth.writes = LW_TRY(words.take_on_or_off());
    } else if (words.accept("CLAMP")) {
      depth.clamps = LW_TRY(words.take_on_or_off());
    } else if (words.accept("COMPARE_OP")) {
      depth.compare = LW_TRY(take_compare_op(words));
    } else if (words.accept("BOUNDS")) {
      depth.bounds[0] = std::clamp(LW_TRY(take_real(words, "min")), 0.0F, 1.0F);
      depth.bounds[1] = std::clamp(LW_TRY(take_real(words, "max")), 0.0F, 1.0F);
    } else if (words.accept("BIAS")) {
      depth.bias_constant = LW_TRY(take_real(words, "constant"));
      depth.bias_clamp = LW_TRY(take_real(words, "clamp"));
      depth.bias_slope = LW_TRY(take_real(words, "slope"));
    } else {
      return words.expected("TEST, WRITE, COMPARE_OP, CLAMP, BOUNDS, BIAS or END");
    }
  }
  return {};
}

Result<> parse_stencil(Words& words, const Location& opening, DrawState& state) {
  const uint32_t faces = LW_TRY(words.take_one_of<uint32_t>({{"front", 1}, {"back", 2}, {"front_and_back", 3}}));
  const auto set = [&](auto StencilFace::* member, auto value) {
    if (faces & 1) state.stencil[0].*member = value;
    if (faces & 2) state.stencil[1].*member = value;
  };
  using Op = StencilOp StencilFace::*;
  using Count = uint32_t StencilFace::*;
  while (LW_TRY(words.find_word_in_block(opening))) {
    if (words.accept("TEST")) {
      state.tests_stencil = LW_TRY(words.take_on_or_off());
    } else if (words.accept("COMPARE_OP")) {
      set(&StencilFace::compare, LW_TRY(take_compare_op(words)));
    } else if (const auto op = words.accept_one_of<Op>({{"FAIL_OP", &StencilFace::on_fail},
                                                        {"PASS_OP", &StencilFace::on_pass},
                                                        {"DEPTH_FAIL_OP", &StencilFace::on_depth_fail}})) {
      set(*op, LW_TRY(take_enumerator<StencilOp>(
                   words, {"keep", "zero", "replace", "increment_and_clamp", "decrement_and_clamp", "invert",
                           "increment_and_wrap", "decrement_and_wrap"})));
    } else if (const auto count = words.accept_one_of<Count>({{"COMPARE_MASK", &StencilFace::compare_mask},
                                                              {"WRITE_MASK", &StencilFace::write_mask},
                                                              {"REFERENCE", &StencilFace::reference}})) {
      set(*count, LW_TRY(words.take_count("a number")));
    } else {
      return words.expected(
          "TEST, FAIL_OP, PASS_OP, DEPTH_FAIL_OP, COMPARE_OP, COMPARE_MASK, WRITE_MASK, REFERENCE or END");
    }
  }
  return {};
}

bool is_at_advanced_blend(const Words& words) {
  // clang-format off
  return words.next_is_one_of({
      "zero", "src", "dst", "src_over", "dst_over", "src_in", "dst_in", "src_out", "dst_out", "src_atop", "dst_atop",
      "xor", "multiply", "screen", "overlay", "darken", "lighten", "color_dodge", "color_burn", "hard_light",
      "soft_light", "difference", "exclusion", "invert", "invert_rgb", "linear_dodge", "linear_burn", "vivid_light",
      "linear_light", "pin_light", "hard_mix", "hsl_hue", "hsl_saturation", "hsl_color", "hsl_luminosity", "plus",
      "plus_clamped", "plus_clamped_alpha", "plus_darker", "minus", "minus_clamped", "contrast", "invert_org",
      "invert_ovg", "red", "green", "blue"});
  // clang-format on
}

Result<> parse_blend(Words& words, const Location& opening, DrawState& state) {
  state.blends = true;
  auto& [color, alpha] = state.blend;
  while (LW_TRY(words.find_word_in_block(opening))) {
    if (const auto op = words.accept_one_of<BlendOp*>({{"COLOR_OP", &color.op}, {"ALPHA_OP", &alpha.op}})) {
      if (is_at_advanced_blend(words)) {
        return unsupported(words.location(), "the advanced blend operation '{}' is not supported", words.peek());
      }
      const auto as_amber_spells = words.accept_one_of<BlendOp>(
          {{"substract", BlendOp::subtract}, {"reverse_substract", BlendOp::reverse_subtract}});
      **op = as_amber_spells
                 ? *as_amber_spells
                 : LW_TRY(take_enumerator<BlendOp>(words, {"add", "subtract", "reverse_subtract", "min", "max"}));
      continue;
    }
    BlendFactor* factor = LW_TRY(words.take_one_of<BlendFactor*>({{"SRC_COLOR_FACTOR", &color.source},
                                                                  {"DST_COLOR_FACTOR", &color.destination},
                                                                  {"SRC_ALPHA_FACTOR", &alpha.source},
                                                                  {"DST_ALPHA_FACTOR", &alpha.destination}}));
    *factor = LW_TRY(take_enumerator<BlendFactor>(
        words, {"zero", "one", "src_color", "one_minus_src_color", "dst_color", "one_minus_dst_color", "src_alpha",
                "one_minus_src_alpha", "dst_alpha", "one_minus_dst_alpha", "constant_color", "one_minus_constant_color",
                "constant_alpha", "one_minus_constant_alpha", "src_alpha_saturate", "src1_color",
                "one_minus_src1_color", "src1_alpha", "one_minus_src1_alpha"}));
  }
  return {};
}

Result<> parse_viewport(Words& words, const Location& opening, Viewport& viewport) {
  viewport = {LW_TRY(take_real(words)), LW_TRY(take_real(words)), LW_TRY(take_real(words, "SIZE")),
              LW_TRY(take_real(words))};
  if (words.accept("MIN_DEPTH")) viewport.min_depth = LW_TRY(take_real(words));
  if (words.accept("MAX_DEPTH")) viewport.max_depth = LW_TRY(take_real(words));
  const auto [least, most] = std::minmax(viewport.min_depth, viewport.max_depth);
  if (least < 0 || most > 1) return error(opening, "a viewport's depths must be from 0 to 1");
  const float reach = std::max({std::abs(viewport.x), std::abs(viewport.y), viewport.width, std::abs(viewport.height)});
  if (viewport.width > 0 && viewport.height != 0 && reach <= limits::framebuffer_side) return {};
  return error(opening, "a viewport must not be empty, nor its place or size pass {}", limits::framebuffer_side);
}

Result<> parse_vertex_data(Parser& parser, Graphics& graphics) {
  Words& words = parser.words;
  VertexData data = {words.location(), LW_TRY(parser.buffers.take_known(words))};
  LW_TRY(words.require("LOCATION"));
  const uint32_t location = LW_TRY(words.take_count("the location"));
  while (!words.at_end_of_line()) {
    if (words.accept("RATE")) {
      data.is_per_instance = LW_TRY(words.take_one_of<bool>({{"vertex", false}, {"instance", true}}));
    } else if (words.accept("FORMAT")) {
      const Location place = words.location();
      data.format = {LW_TRY(words.take_name("a format")), place};
    } else if (words.accept("OFFSET")) {
      data.offset = LW_TRY(words.take_count("the offset"));
    } else if (words.accept("STRIDE")) {
      data.stride = LW_TRY(words.take_count("the stride"));
    } else {
      return words.expected("RATE, FORMAT, OFFSET or STRIDE");
    }
  }
  graphics.vertex_data[location] = std::move(data);
  return {};
}

// A target that has no size of its own takes that of the last framebuffer that it is in.
void size_as_target(Parser& parser, Target target, const DrawState& state) {
  Buffer& buffer = parser.script.buffers[target.buffer.index];
  if (buffer.extent && !parser.sized_as_targets.contains(target.buffer)) return;
  parser.sized_as_targets.insert(target.buffer);
  buffer.extent = {state.size[0] << target.level, state.size[1] << target.level, 1};
  buffer.size.reset();
}

Ref<Buffer> implied_target(Parser& parser, const Pipeline& pipeline, const std::string& name,
                           const std::string& format) {
  if (!parser.buffers.find(name))
    parser.buffers.add({{name, pipeline.location}, FormatName{format, pipeline.location}});
  return *parser.buffers.find(name);
}

Result<DrawArray> take_draw_array(Parser& parser, const Graphics& graphics) {
  Words& words = parser.words;
  LW_TRY(words.require("AS"));
  if (words.peek() == "PATCH_LIST" || words.peek().ends_with("ADJACENCY")) {
    return unsupported(words.location(), "{} is for geometry or tessellation shaders, which are not supported",
                       words.peek());
  }
  DrawArray draw = {LW_TRY(take_enumerator<Topology>(
      words, {"POINT_LIST", "LINE_LIST", "LINE_STRIP", "TRIANGLE_LIST", "TRIANGLE_STRIP", "TRIANGLE_FAN"}))};
  const Location indexed = words.location();
  draw.is_indexed = words.accept("INDEXED");
  if (draw.is_indexed && !graphics.index_data)
    return error(indexed, "an INDEXED draw needs INDEX_DATA in its pipeline");
  draw.first = LW_TRY(words.accept_count_after("START_IDX")).value_or(0);
  draw.count = LW_TRY(words.accept_count_after("COUNT"));
  draw.first_instance = LW_TRY(words.accept_count_after("START_INSTANCE")).value_or(0);
  draw.instances = LW_TRY(words.accept_count_after("INSTANCE_COUNT")).value_or(1);
  return draw;
}

}  // namespace

Result<CompareOp> take_compare_op(Words& words) {
  return take_enumerator<CompareOp>(
      words, {"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"});
}

Result<bool> accept_graphics_statement(Parser& parser, Graphics& graphics) {
  Words& words = parser.words;
  DrawState& state = graphics.state;
  const Location opening = words.location();
  if (words.accept("FRAMEBUFFER_SIZE")) {
    graphics.has_stated_size = true;
    state.size = {LW_TRY(words.take_count("the width", 1, limits::framebuffer_side)),
                  LW_TRY(words.take_count("the height", 1, limits::framebuffer_side))};
  } else if (words.accept("VIEWPORT")) {
    LW_TRY(parse_viewport(words, opening, state.viewport.emplace()));
  } else if (words.accept("SCISSOR")) {
    for (size_t index = 0; uint32_t& each : state.scissor.emplace()) {
      if (index++ == 2) LW_TRY(words.require("SIZE"));
      each = LW_TRY(words.take_count("a number of pixels", 0, limits::framebuffer_side));
    }
  } else if (words.accept("POLYGON_MODE")) {
    state.polygon_mode = LW_TRY(take_enumerator<PolygonMode>(words, {"fill", "line", "point"}));
  } else if (words.accept("CULL_MODE")) {
    state.cull_mode = LW_TRY(take_enumerator<CullMode>(words, {"none", "front", "back", "front_and_back"}));
  } else if (words.accept("FRONT_FACE")) {
    state.front_is_clockwise = LW_TRY(take_enumerator<bool>(words, {"counter_clockwise", "clockwise"}));
  } else if (words.accept("DEPTH")) {
    LW_TRY(parse_depth(words, opening, state.depth));
  } else if (words.accept("STENCIL")) {
    LW_TRY(parse_stencil(words, opening, state));
  } else if (words.accept("BLEND")) {
    LW_TRY(parse_blend(words, opening, state));
  } else if (words.accept("VERTEX_DATA")) {
    LW_TRY(parse_vertex_data(parser, graphics));
  } else if (words.accept("INDEX_DATA")) {
    graphics.index_data = LW_TRY(parser.buffers.take_known(words));
  } else if (words.accept("PATCH_CONTROL_POINTS")) {
    return unsupported(opening, "tessellation is not supported");
  } else {
    return false;
  }
  return true;
}

Result<bool> accept_target(Parser& parser, Ref<Buffer> buffer, Pipeline& pipeline) {
  Words& words = parser.words;
  if (!words.next_is_one_of({"color", "depth_stencil", "resolve"})) return false;
  if (words.peek() == "resolve") return unsupported(words.location(), "multisampling is not supported");
  if (!pipeline.graphics) return error(words.location(), "only a graphics pipeline has targets");
  if (words.take() == "depth_stencil") {
    pipeline.graphics->depth_stencil = buffer;
    return true;
  }
  LW_TRY(words.require("LOCATION"));
  Target& target =
      pipeline.graphics->colors[LW_TRY(words.take_count("the location", 0, limits::color_targets - 1))] = {buffer};
  if (words.accept("BASE_MIP_LEVEL"))
    target.level =
        LW_TRY(words.take_count("the level", 0, std::min(parser.script[buffer].mip_levels - 1, deepest_target_level)));
  return true;
}

Result<> settle_targets(Parser& parser, Pipeline& pipeline) {
  Graphics& graphics = *pipeline.graphics;
  if (graphics.colors.empty()) graphics.colors[0] = {implied_target(parser, pipeline, "framebuffer", "B8G8R8A8_UNORM")};
  if (!graphics.depth_stencil && (graphics.state.depth.tests || graphics.state.tests_stencil)) {
    graphics.depth_stencil = implied_target(parser, pipeline, "depth_buffer", "D32_SFLOAT_S8_UINT");
  }
  const Target first = graphics.colors.begin()->second;
  if (const auto& extent = parser.script[first.buffer].extent;
      extent && !graphics.has_stated_size && !parser.sized_as_targets.contains(first.buffer)) {
    graphics.state.size = {std::max((*extent)[0] >> first.level, 1U), std::max((*extent)[1] >> first.level, 1U)};
  }
  for (const auto& [location, target] : graphics.colors) size_as_target(parser, target, graphics.state);
  if (graphics.depth_stencil) size_as_target(parser, {*graphics.depth_stencil}, graphics.state);
  return {};
}

Result<> take_draw(Parser& parser, Run& run) {
  Words& words = parser.words;
  if (words.accept("DRAW_ARRAY")) {
    run.draw = LW_TRY(take_draw_array(parser, *parser.script[run.pipeline].graphics));
    return {};
  }
  if (!words.next_is_one_of({"DRAW_RECT", "DRAW_GRID"})) return words.expected("DRAW_RECT, DRAW_GRID or DRAW_ARRAY");
  const bool has_cells = words.take() == "DRAW_GRID";
  DrawGrid grid = {{LW_TRY(take_real(words, "POS")), LW_TRY(take_real(words))},
                   {LW_TRY(take_real(words, "SIZE")), LW_TRY(take_real(words))}};
  if (has_cells) {
    LW_TRY(words.require("CELLS"));
    const uint32_t columns = LW_TRY(words.take_count("the number of columns", 1, most_grid_cells));
    grid.cells = {columns, LW_TRY(words.take_count("the number of rows", 1, most_grid_cells / columns))};
  }
  run.draw = grid;
  return {};
}

}  // namespace lanewise::amber
