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
  uint32_t test(const Quad& quad, Floats depth) const;
  Floats clamped(Floats depth) const { return clamp(depth, range_[0], range_[1]); }

 private:
  uint32_t stored_form(float depth) const;

  const DrawState& state_;
  ImageLevel level_;
  uint32_t texel_bytes_ = 0;
  Channel depth_;
  uint32_t stencil_byte_ = 0;
  bool tests_depth_ = false;
  bool tests_stencil_ = false;
  bool has_bounds_ = false;
  std::array<float, 2> range_ = {0, 1};
};

}  // namespace lanewise::raster
