// Vulkan's fixed-function state, which jobs spell out and devices obey. Enumerations are in Vulkan's order.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace lanewise {

enum class Filter : uint8_t { nearest, linear };
enum class AddressMode : uint8_t { repeat, mirrored_repeat, clamp_to_edge, clamp_to_border, mirror_clamp_to_edge };
enum class BorderColor : uint8_t { transparent_black, opaque_black, opaque_white };
enum class CompareOp : uint8_t { never, less, equal, less_or_equal, greater, not_equal, greater_or_equal, always };
enum class Topology : uint8_t { point_list, line_list, line_strip, triangle_list, triangle_strip, triangle_fan };
enum class PolygonMode : uint8_t { fill, line, point };
enum class CullMode : uint8_t { none, front, back, front_and_back };
enum class StencilOp : uint8_t {
  keep,
  zero,
  replace,
  increment_and_clamp,
  decrement_and_clamp,
  invert,
  increment_and_wrap,
  decrement_and_wrap
};
enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };
enum class BlendFactor : uint8_t {
  zero,
  one,
  src_color,
  one_minus_src_color,
  dst_color,
  one_minus_dst_color,
  src_alpha,
  one_minus_src_alpha,
  dst_alpha,
  one_minus_dst_alpha,
  constant_color,
  one_minus_constant_color,
  constant_alpha,
  one_minus_constant_alpha,
  src_alpha_saturate,
  src1_color,
  one_minus_src1_color,
  src1_alpha,
  one_minus_src1_alpha,
};

struct Viewport {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float min_depth = 0;
  float max_depth = 1;

  bool operator==(const Viewport&) const = default;
};

struct DepthState {
  bool tests = false;
  bool writes = false;
  bool clamps = false;  // in place of clipping
  CompareOp compare = CompareOp::always;
  std::array<float, 2> bounds = {0, 1};
  float bias_constant = 0;
  float bias_clamp = 0;
  float bias_slope = 0;

  bool has_bounds() const { return bounds[0] > 0 || bounds[1] < 1; }
  bool has_bias() const { return bias_constant != 0 || bias_slope != 0; }
  bool operator==(const DepthState&) const = default;
};

struct StencilFace {
  StencilOp on_fail = StencilOp::keep;
  StencilOp on_pass = StencilOp::keep;
  StencilOp on_depth_fail = StencilOp::keep;
  CompareOp compare = CompareOp::always;
  uint32_t compare_mask = ~0U;
  uint32_t write_mask = ~0U;
  uint32_t reference = 0;

  bool operator==(const StencilFace&) const = default;
};

struct BlendRule {
  BlendFactor source = BlendFactor::one;
  BlendFactor destination = BlendFactor::zero;
  BlendOp op = BlendOp::add;

  bool operator==(const BlendRule&) const = default;
};

struct DrawState {
  std::array<uint32_t, 2> size = {250, 250};       // of the framebuffer
  std::optional<Viewport> viewport;                // none: all of it
  std::optional<std::array<uint32_t, 4>> scissor;  // x, y, width and height
  PolygonMode polygon_mode = PolygonMode::fill;
  CullMode cull_mode = CullMode::none;
  bool front_is_clockwise = false;
  DepthState depth;
  bool tests_stencil = false;
  std::array<StencilFace, 2> stencil;  // front and back
  bool blends = false;                 // in every target, with a constant colour of zero
  std::array<BlendRule, 2> blend;      // colour and alpha

  Viewport viewport_or_whole() const {
    return viewport.value_or(Viewport{0, 0, static_cast<float>(size[0]), static_cast<float>(size[1])});
  }
  bool operator==(const DrawState&) const = default;
};

}  // namespace lanewise
