// From triangles to pixels: quads are gathered until the shader's planes are full, shaded together, and written in
// order.
#pragma once

#include "raster/color_target.h"
#include "raster/depth_stencil.h"
#include "raster/setup.h"

namespace lanewise::raster {

// For one worker.
class Fragments {
 public:
  // `planes` is null if there is no fragment shader.
  Fragments(const Draw& draw, const Stage& vertex_stage, const Setup& setup, Planes* planes, uint32_t worker);

  void add(const Triangle& triangle, const Bounds& tile);
  void flush();

 private:
  static constexpr size_t most_quads = Stage::lanes / 4;

  struct Input {
    Port port;
    size_t word = 0;  // of a vertex
    uint32_t* plane = nullptr;
  };

  // Where a quad lies in its triangle.
  struct Weights {
    Floats inverse_w;
    Floats second;
    Floats third;
  };

  void fill_inputs(const Triangle& triangle, size_t first);
  void fill_built_in(const Input& input, const Triangle& triangle, size_t first);
  void fill_varying(const Input& input, const Triangle& triangle, size_t first);
  uint32_t unclipped(const Triangle& triangle, const Quad& quad) const;

  DepthStencil depth_stencil_;
  Planes* planes_;
  uint32_t worker_;
  size_t w_word_;
  std::vector<size_t> clip_distances_;
  std::vector<Input> inputs_;
  bool needs_weights_ = false;
  bool tests_early_ = true;
  const uint32_t* depth_output_ = nullptr;
  const uint32_t* discarded_ = nullptr;
  const uint32_t* sample_mask_ = nullptr;
  std::vector<std::pair<ColorTarget, ColorTarget::Sources>> targets_;

  size_t count_ = 0;
  std::array<Quad, most_quads> quads_;
  std::array<Floats, most_quads> depths_;
  std::array<Weights, most_quads> weights_;
};

}  // namespace lanewise::raster
