// Which pixels a triangle covers, exactly. A centre on an edge belongs to it only if that is a top or a left edge.
#pragma once

#include "raster/quad.h"
#include "raster/setup.h"

namespace lanewise::raster {

// Calls visit(Quad) for each quad that it touches inside `area`, whose top is even, row by row.
template <typename Visit>
void for_each_quad(const Triangle& triangle, const Bounds& area, const Visit& visit) {
  const Bounds box = triangle.bounds.within(area);
  // A pixel is inside an edge where per_x * x + per_y * y + constant is not negative.
  struct Edge {
    int64_t per_x, per_y, constant;
  };
  std::array<Edge, 3> edges;
  for (size_t from = 0, to = 1; from < 3; ++from, to = (to + 1) % 3) {
    const int64_t a = triangle.y[from] - triangle.y[to];
    const int64_t b = triangle.x[to] - triangle.x[from];
    const bool owns_ties = a > 0 || (a == 0 && b > 0);
    edges[from] = {a * subpixels, b * subpixels,
                   a * (subpixels / 2 - triangle.x[from]) + b * (subpixels / 2 - triangle.y[from]) - !owns_ties};
  }
  const auto span_of = [&](int32_t y) -> std::pair<int32_t, int32_t> {
    if (y < box.top || y >= box.bottom) return {box.right, box.left};
    int64_t left = box.left;
    int64_t right = box.right;
    for (const Edge& edge : edges) {
      const int64_t first = edge.per_x * box.left + edge.per_y * y + edge.constant;
      const int64_t last = first + edge.per_x * (box.right - 1 - box.left);
      if (first < 0 && last < 0) return {box.right, box.left};
      if (first < 0) left = std::max(left, box.left + (edge.per_x - 1 - first) / edge.per_x);
      if (last < 0) right = std::min(right, box.left + first / -edge.per_x + 1);
    }
    return left < right ? std::pair<int32_t, int32_t>(left, right) : std::pair(box.right, box.left);
  };
  for (int32_t y = box.top & ~1; y < box.bottom; y += 2) {
    const auto [upper_left, upper_right] = span_of(y);
    const auto [lower_left, lower_right] = span_of(y + 1);
    const Ints lefts = {upper_left, upper_left - 1, lower_left, lower_left - 1};
    const Ints rights = {upper_right, upper_right - 1, lower_right, lower_right - 1};
    const int32_t first_whole = std::max(upper_left, lower_left);
    const int32_t last_whole = std::min(upper_right, lower_right) - 2;
    for (int32_t x = std::min(upper_left, lower_left) & ~1, end = std::max(upper_right, lower_right); x < end; x += 2) {
      const uint32_t mask = x >= first_whole && x <= last_whole ? 15 : mask_of((x >= lefts) & (x < rights));
      if (mask != 0)
        visit(Quad{static_cast<uint16_t>(x), static_cast<uint16_t>(y), static_cast<uint8_t>(mask), triangle.is_back});
    }
  }
}

}  // namespace lanewise::raster
