// The tests of depth bounds, stencil and depth, and what they write.
#pragma once

#include "raster/quad.h"
#include "runtime/draw.h"

namespace lanewise::raster {

class DepthStencil {
 public:
  explicit DepthStencil(const Draw& draw);

  bool is_active() const { return tests_depth_ || tests_stencil_ || has_bounds_; }
  // Gives the pixels that pass.
  uint32_t test(const Quad& quad, Floats depth) const {
    const QuadWords words(level_);
    if (!is_only_float_depth_ || !words.holds(quad)) return test_each(quad, depth);
    const Ints given = std::bit_cast<Ints>(clamped(depth));
    const Ints stored = words.load(quad);
    const Ints is_near =
        truths_of(quad.mask) &
        (((given < stored) & passes_if_[0]) | ((given == stored) & passes_if_[1]) | ((given > stored) & passes_if_[2]));
    if (state_.depth.writes) words.store(quad, is_near ? given : stored);
    return mask_of(is_near);
  }
  Floats clamped(Floats depth) const { return clamp(depth, range_[0], range_[1]); }

 private:
  uint32_t test_each(const Quad& quad, Floats depth) const;
  uint32_t stored_form(float depth) const;

  const DrawState& state_;
  ImageLevel level_;
  uint32_t texel_bytes_ = 0;
  Channel depth_;
  uint32_t stencil_byte_ = 0;
  bool tests_depth_ = false;
  bool tests_stencil_ = false;
  bool has_bounds_ = false;
  bool is_only_float_depth_ = false;
  std::array<Ints, 3> passes_if_ = {};  // less, equal and greater
  std::array<float, 2> range_ = {0, 1};
};

}  // namespace lanewise::raster
