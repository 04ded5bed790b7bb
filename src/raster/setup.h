// From points, lines and triangles in clip space to triangles on the screen.
#pragma once

#include "raster/vertices.h"

namespace lanewise::raster {

constexpr int32_t subpixels = 256;

// In pixels, from a triangle's `left` and `top`.
struct Slope {
  float at_origin = 0;
  float per_x = 0;
  float per_y = 0;
};

struct Bounds {
  bool is_empty() const { return left >= right || top >= bottom; }
  Bounds within(const Bounds& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }

  int32_t left = 0;
  int32_t top = 0;
  int32_t right = 0;
  int32_t bottom = 0;
};

// What a primitive is drawn as, or a part of it. Clipping makes no vertices: weights are those of the primitive's own.
struct Triangle {
  std::array<int32_t, 3> x = {};  // in subpixels, clockwise on the screen
  std::array<int32_t, 3> y = {};
  Bounds bounds;
  Slope depth;
  Slope inverse_w;
  std::array<Slope, 2> weights;  // of the second and third vertex, over w. For a point, its coordinates
  std::array<const uint32_t*, 3> vertices = {};
  const uint32_t* provoking = nullptr;
  uint32_t primitive = 0;
  bool is_back = false;
};

uint32_t primitive_count(Topology topology, uint32_t vertices);
// The first position that those primitives use, but for a fan's hub, and how many they span.
std::pair<uint32_t, uint32_t> positions_of(Topology topology, uint32_t first_primitive, uint32_t count);

class Setup {
 public:
  Setup(const Draw& draw, const Stage& vertex_stage, const Vertices& vertices);

  void add(uint32_t primitive, std::vector<Triangle>& triangles) const;
  // Of the word that holds a vertex's w.
  size_t w_word() const { return position_[3]; }

 private:
  struct Corner;
  struct Polygon;
  struct Spot;

  bool clip(Polygon& polygon, bool is_closed) const;
  bool is_culled(std::span<const uint32_t* const> vertices) const;
  Spot project(const Corner& corner) const;
  double bias_of(const std::array<const Spot*, 3>& spots) const;
  void add_polygon(const Polygon& polygon, Triangle& base, std::vector<Triangle>& triangles) const;
  void add_line(const Spot& from, const Spot& to, const Triangle& base, std::vector<Triangle>& triangles) const;
  void add_point(const Spot& centre, const uint32_t* vertex, Triangle base, std::vector<Triangle>& triangles) const;
  void add_triangle(std::array<const Spot*, 3> spots, const Triangle& base, std::vector<Triangle>& triangles) const;

  const Draw& draw_;
  const Vertices& vertices_;
  Viewport viewport_;
  Bounds scissor_;
  std::array<size_t, 4> position_ = {};
  std::optional<size_t> point_size_;
  std::vector<size_t> distances_;              // for clipping and for culling
  std::vector<std::array<double, 4>> planes_;  // a position is inside where its product with each is not negative
};

}  // namespace lanewise::raster
