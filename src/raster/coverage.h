// Which pixels a triangle covers, exactly. A centre on an edge belongs to it only if that is a top or a left edge.
#pragma once

#include <cstdlib>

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
  const auto give = [&](int32_t x, int32_t y, uint32_t mask) {
    if (mask != 0)
      visit(Quad{static_cast<uint16_t>(x), static_cast<uint16_t>(y), static_cast<uint16_t>(mask), triangle.is_back});
  };
  // Near a short edge its function fits 32 bits, and testing each quad is quicker than finding spans.
  constexpr int64_t short_step = int64_t{12} * subpixels * subpixels;
  const auto is_short = [](const Edge& edge) {
    return std::abs(edge.per_x) < short_step && std::abs(edge.per_y) < short_step;
  };
  if (is_short(edges[0]) & is_short(edges[1]) & is_short(edges[2])) {
    const int32_t left = box.left & ~1;
    for (int32_t y = box.top & ~1; y < box.bottom; y += 2) {
      const auto start = [&](const Edge& edge) {
        const auto per_x = static_cast<int32_t>(edge.per_x);
        const auto per_y = static_cast<int32_t>(edge.per_y);
        return static_cast<int32_t>(edge.per_x * left + edge.per_y * y + edge.constant) + (Ints{0, -1, 0, -1} & per_x) +
               (Ints{0, 0, -1, -1} & per_y);
      };
      std::array values = {start(edges[0]), start(edges[1]), start(edges[2])};
      const uint32_t rows = (y >= box.top ? 3 : 0) | (y + 1 < box.bottom ? 12 : 0);
      for (int32_t x = left; x < box.right; x += 2) {
        const uint32_t columns = (x >= box.left ? 5 : 0) | (x + 1 < box.right ? 10 : 0);
        give(x, y, rows & columns & mask_of((values[0] | values[1] | values[2]) >= 0));
        for (size_t edge = 0; edge < 3; ++edge) values[edge] += static_cast<int32_t>(2 * edges[edge].per_x);
      }
    }
    return;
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
      give(x, y, x >= first_whole && x <= last_whole ? 15 : mask_of((x >= lefts) & (x < rights)));
    }
  }
}

}  // namespace lanewise::raster
