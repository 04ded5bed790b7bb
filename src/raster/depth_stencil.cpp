#include "raster/depth_stencil.h"

#include <algorithm>

namespace lanewise::raster {
namespace {

// The bits of a CompareOp are for less, equal and greater.
bool passes(CompareOp op, uint32_t given, uint32_t stored) {
  return static_cast<uint32_t>(op) >> ((given >= stored) + (given > stored)) & 1;
}

uint8_t after(StencilOp op, uint8_t value, uint32_t reference) {
  switch (op) {
    case StencilOp::keep: return value;
    case StencilOp::zero: return 0;
    case StencilOp::replace: return reference;
    case StencilOp::increment_and_clamp: return std::min(value + 1, 255);
    case StencilOp::decrement_and_clamp: return std::max(value - 1, 0);
    case StencilOp::invert: return ~value;
    case StencilOp::increment_and_wrap: return value + 1;
    default: return value - 1;
  }
}

}  // namespace

DepthStencil::DepthStencil(const Draw& draw) : state_(draw.state) {
  const Viewport viewport = state_.viewport_or_whole();
  if (state_.depth.clamps)
    range_ = {std::min(viewport.min_depth, viewport.max_depth), std::max(viewport.min_depth, viewport.max_depth)};
  if (!draw.depth_stencil) return;
  const Format& format = draw.depth_stencil->format;
  level_ = draw.depth_stencil->levels[0];
  texel_bytes_ = format.bytes;
  if (format.has_depth) depth_ = format.channels[0];
  stencil_byte_ = format.channels[format.has_depth].offset / 8;
  tests_depth_ = state_.depth.tests && format.has_depth;
  has_bounds_ = state_.depth.has_bounds() && format.has_depth;
  tests_stencil_ = state_.tests_stencil && format.has_stencil;
  is_only_float_depth_ = tests_depth_ && !has_bounds_ && texel_bytes_ == 4 && depth_.bits == 32;
  for (uint32_t order = 0; order < 3; ++order)
    passes_if_[order] = truths_of(passes(state_.depth.compare, order, 1) ? 15 : 0);
}

// Floats that are not negative are in the order of their bits.
uint32_t DepthStencil::stored_form(float depth) const {
  if (depth_.encoding != Encoding::unorm) return std::bit_cast<uint32_t>(depth);
  return static_cast<uint32_t>(static_cast<double>(depth) * ((1U << depth_.bits) - 1) + 0x1p52 - 0x1p52);
}

uint32_t DepthStencil::test_each(const Quad& quad, Floats depth) const {
  depth = clamped(depth);
  const StencilFace& face = state_.stencil[quad.is_back];
  const uint32_t depth_bits = depth_.bits == 32 ? ~0U : (1U << depth_.bits) - 1;
  uint32_t passed = 0;
  for_each_pixel(quad.mask, [&](uint32_t pixel) {
    std::byte* texel =
        level_.data + (size_t{quad.y} + pixel / 2) * level_.row_pitch + (size_t{quad.x} + pixel % 2) * texel_bytes_;
    uint32_t word = 0;
    if (depth_.bits > 16) std::memcpy(&word, texel, 4);
    if (depth_.bits == 16) std::memcpy(&word, texel, 2);
    const uint32_t stored = word & depth_bits;
    if (has_bounds_ && (stored < stored_form(state_.depth.bounds[0]) || stored > stored_form(state_.depth.bounds[1])))
      return;

    const uint32_t given = tests_depth_ ? stored_form(depth[pixel]) : 0;
    const bool is_near = !tests_depth_ || passes(state_.depth.compare, given, stored);
    const uint8_t stencil = tests_stencil_ ? static_cast<uint8_t>(texel[stencil_byte_]) : 0;
    const bool is_open =
        !tests_stencil_ || passes(face.compare, face.reference & face.compare_mask & 255, stencil & face.compare_mask);
    if (is_near && is_open) passed |= 1 << pixel;
    if (is_near && is_open && tests_depth_ && state_.depth.writes) {
      word = (word & ~depth_bits) | given;
      depth_.bits > 16 ? std::memcpy(texel, &word, 4) : std::memcpy(texel, &word, 2);
    }
    if (!tests_stencil_) return;
    const uint8_t changed = after(!is_open  ? face.on_fail
                                  : is_near ? face.on_pass
                                            : face.on_depth_fail,
                                  stencil, face.reference);
    texel[stencil_byte_] = static_cast<std::byte>((stencil & ~face.write_mask) | (changed & face.write_mask));
  });
  return passed;
}

}  // namespace lanewise::raster
