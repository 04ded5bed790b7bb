#include "raster/setup.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/limits.h"

namespace lanewise::raster {
namespace {

// Only what lies further out than this is cut. The rest is left to the scissor, which rounds nothing.
constexpr double guard_band = 4.0 * limits::framebuffer_side;
constexpr float largest_point = 1024;
constexpr double least_w = 1e-30;

float real(uint32_t word) { return std::bit_cast<float>(word); }
// To nearest, without a call to the maths library.
double snapped(double pixels) { return (pixels * subpixels + 0x1.8p52 - 0x1.8p52) / subpixels; }

uint32_t corners_of(Topology topology) {
  return topology == Topology::point_list ? 1 : topology <= Topology::line_strip ? 2 : 3;
}
bool is_list(Topology topology) {
  return topology == Topology::point_list || topology == Topology::line_list || topology == Topology::triangle_list;
}

// The provoking vertex is the first.
std::array<uint32_t, 3> positions_in(Topology topology, uint32_t i) {
  switch (topology) {
    case Topology::point_list: return {i, i, i};
    case Topology::line_list: return {2 * i, 2 * i + 1, 2 * i};
    case Topology::line_strip: return {i, i + 1, i};
    case Topology::triangle_list: return {3 * i, 3 * i + 1, 3 * i + 2};
    case Topology::triangle_strip: return {i, i + 1 + i % 2, i + 2 - i % 2};
    default: return {i + 1, i + 2, 0};
  }
}

}  // namespace

uint32_t primitive_count(Topology topology, uint32_t vertices) {
  const uint32_t corners = corners_of(topology);
  return is_list(topology) ? vertices / corners : vertices < corners ? 0 : vertices - corners + 1;
}

std::pair<uint32_t, uint32_t> positions_of(Topology topology, uint32_t first_primitive, uint32_t count) {
  const uint32_t corners = corners_of(topology);
  return is_list(topology) ? std::pair(first_primitive * corners, count * corners)
                           : std::pair(first_primitive, count + corners - 1);
}

// x, y, z and w, and the weights of the second and third vertex.
struct Setup::Corner : std::array<double, 6> {};

// Each plane adds at most one corner.
struct Setup::Polygon {
  std::array<Corner, 16> corners;
  uint32_t count;
};

// On the screen, with all that is linear there: depth, 1 / w, and the weights over w.
struct Setup::Spot {
  double x;
  double y;
  std::array<double, 4> values;
};

Setup::Setup(const Draw& draw, const Stage& vertex_stage, const Vertices& vertices)
    : draw_(draw), vertices_(vertices), viewport_(draw.state.viewport_or_whole()) {
  const std::vector<Port>& outputs = vertex_stage.outputs;
  for (uint32_t axis = 0; axis < 4; ++axis)
    position_[axis] = find_port(outputs, spv::BuiltIn::Position, axis).value_or(vertices.zero_word());
  point_size_ = find_port(outputs, spv::BuiltIn::PointSize);
  for (size_t port = 0; port < outputs.size(); ++port) {
    if (outputs[port].is(spv::BuiltIn::ClipDistance) || outputs[port].is(spv::BuiltIn::CullDistance))
      distances_.push_back(port);
  }

  // A pixel is in the viewport if its centre is.
  const auto edge = [](double position) {
    return static_cast<int32_t>(std::clamp(std::ceil(position - 0.5), 0.0, guard_band));
  };
  const auto [top, bottom] = std::minmax({viewport_.y, viewport_.y + viewport_.height});
  scissor_ = Bounds{0, 0, edge(draw.state.size[0]), edge(draw.state.size[1])};
  const bool is_filled = corners_of(draw.topology) == 3 && draw.state.polygon_mode == PolygonMode::fill;
  if (is_filled)
    scissor_ = scissor_.within({edge(viewport_.x), edge(top), edge(viewport_.x + viewport_.width), edge(bottom)});
  if (draw.state.scissor) {
    const auto [x, y, width, height] = *draw.state.scissor;
    scissor_ = scissor_.within({edge(x), edge(y), edge(1.0 * x + width), edge(1.0 * y + height)});
  }
  const double wide = is_filled ? guard_band / std::abs(viewport_.width) : 1;
  const double high = is_filled ? guard_band / std::abs(viewport_.height) : 1;
  planes_ = {{1, 0, 0, wide}, {-1, 0, 0, wide}, {0, 1, 0, high}, {0, -1, 0, high}};
  if (!draw.state.depth.clamps) planes_.insert(planes_.begin(), {{0, 0, 1, 0}, {0, 0, -1, 1}});
}

bool Setup::is_culled(std::span<const uint32_t* const> vertices) const {
  return std::ranges::any_of(distances_, [&](size_t word) {
    return std::ranges::all_of(vertices, [&](const uint32_t* vertex) { return real(vertex[word]) < 0; });
  });
}

// An edge is always cut from its inner end, so that two triangles that share it get the same corner.
bool Setup::clip(Polygon& polygon, bool is_closed) const {
  for (const std::array<double, 4>& plane : planes_) {
    const auto distance = [&](const Corner& at) {
      return at[0] * plane[0] + at[1] * plane[1] + at[2] * plane[2] + at[3] * plane[3];
    };
    const std::span corners = std::span(polygon.corners).first(polygon.count);
    if (std::ranges::all_of(corners, [&](const Corner& at) { return distance(at) >= 0; })) continue;
    Polygon kept;
    kept.count = 0;
    for (uint32_t index = 0; index < polygon.count && kept.count + 2 <= kept.corners.size(); ++index) {
      const Corner* inner = &corners[index];
      const Corner* outer = &corners[(index + 1) % polygon.count];
      if (distance(*inner) >= 0) kept.corners[kept.count++] = *inner;
      if ((distance(*inner) >= 0) == (distance(*outer) >= 0) || (!is_closed && index + 1 == polygon.count)) continue;
      if (distance(*inner) < 0) std::swap(inner, outer);
      const double share = distance(*inner) / (distance(*inner) - distance(*outer));
      Corner& cut = kept.corners[kept.count++];
      for (size_t part = 0; part < cut.size(); ++part)
        cut[part] = (*inner)[part] + share * ((*outer)[part] - (*inner)[part]);
    }
    polygon = kept;
  }
  return polygon.count > 0 && std::ranges::all_of(std::span(polygon.corners).first(polygon.count),
                                                  [](const Corner& at) { return at[3] > least_w; });
}

[[gnu::always_inline]] inline Setup::Spot Setup::project(const Corner& corner) const {
  const double inverse = 1 / corner[3];
  const auto place = [&](double start, double length, double position) {
    return snapped(std::clamp(start + (position * inverse + 1) * length / 2, -2 * guard_band, 2 * guard_band));
  };
  const double depth = viewport_.min_depth + corner[2] * inverse * (viewport_.max_depth - viewport_.min_depth);
  return {place(viewport_.x, viewport_.width, corner[0]),
          place(viewport_.y, viewport_.height, corner[1]),
          {depth, inverse, corner[4] * inverse, corner[5] * inverse}};
}

void Setup::add(uint32_t primitive, std::vector<Triangle>& triangles) const {
  Triangle base = {.primitive = primitive};
  Polygon polygon;
  polygon.count = corners_of(draw_.topology);
  const std::array<uint32_t, 3> positions = positions_in(draw_.topology, primitive);
  double sum = 0;
  bool is_in_view = true;
  for (uint32_t index = 0; index < 3; ++index) {
    const uint32_t* vertex = base.vertices[index] = vertices_.at(positions[index]);
    Corner& corner = polygon.corners[index];
    for (size_t axis = 0; axis < 4; ++axis) sum += corner[axis] = real(vertex[position_[axis]]);
    corner[4] = index == 1;
    corner[5] = index == 2;
    const double w = corner[3];
    is_in_view &=
        (std::abs(corner[0]) <= w) & (std::abs(corner[1]) <= w) & (corner[2] >= 0) & (corner[2] <= w) & (w > least_w);
  }
  base.provoking = base.vertices[0];
  const uint32_t corners = polygon.count;
  if (!std::isfinite(sum) || is_culled(base.vertices)) return;
  if (!is_in_view && (!clip(polygon, corners == 3) || polygon.count < corners)) return;
  if (corners == 1) return add_point(project(polygon.corners[0]), base.provoking, base, triangles);
  if (corners == 2) return add_line(project(polygon.corners[0]), project(polygon.corners[1]), base, triangles);
  add_polygon(polygon, base, triangles);
}

double Setup::bias_of(const std::array<const Spot*, 3>& spots) const {
  const auto& [a, b, c] = spots;
  const double area = (b->x - a->x) * (c->y - a->y) - (c->x - a->x) * (b->y - a->y);
  const double to_b = b->values[0] - a->values[0];
  const double to_c = c->values[0] - a->values[0];
  const double steepest = std::max(std::abs(to_b * (c->y - a->y) - to_c * (b->y - a->y)),
                                   std::abs(to_c * (b->x - a->x) - to_b * (c->x - a->x)));
  const Channel& channel = draw_.depth_stencil->format.channels[0];
  const double deepest = std::max({a->values[0], b->values[0], c->values[0], 0x1p-126});
  const double resolution = channel.encoding == Encoding::unorm ? 1 / (std::ldexp(1, channel.bits) - 1)
                                                                : std::ldexp(1, std::ilogb(deepest) - 23);
  const DepthState& depth = draw_.state.depth;
  const double bias = (area != 0 ? steepest / std::abs(area) : 0) * depth.bias_slope + resolution * depth.bias_constant;
  return depth.bias_clamp > 0   ? std::min<double>(bias, depth.bias_clamp)
         : depth.bias_clamp < 0 ? std::max<double>(bias, depth.bias_clamp)
                                : bias;
}

void Setup::add_polygon(const Polygon& polygon, Triangle& base, std::vector<Triangle>& triangles) const {
  std::array<Spot, std::tuple_size_v<decltype(polygon.corners)>> spots;
  const uint32_t count = polygon.count;
  double area = 0;
  for (uint32_t index = 0; index < count; ++index) spots[index] = project(polygon.corners[index]);
  for (uint32_t index = 0, last = count - 1; index < count; last = index++)
    area += spots[last].x * spots[index].y - spots[index].x * spots[last].y;
  const DrawState& state = draw_.state;
  base.is_back = (area > 0) != state.front_is_clockwise;
  if (static_cast<uint32_t>(state.cull_mode) & (base.is_back ? 2 : 1)) return;
  if (state.depth.has_bias() && draw_.depth_stencil) {
    const double bias = bias_of({&spots[0], &spots[count / 2], &spots[count - 1]});
    for (uint32_t index = 0; index < count; ++index) spots[index].values[0] += bias;
  }
  for (uint32_t index = 0; index < count; ++index) {
    const Corner& corner = polygon.corners[index];
    if (state.polygon_mode == PolygonMode::line) add_line(spots[index], spots[(index + 1) % count], base, triangles);
    if (state.polygon_mode == PolygonMode::point)
      add_point(spots[index], base.vertices[corner[4] > 0.5 ? 1 : corner[5] > 0.5 ? 2 : 0], base, triangles);
    if (state.polygon_mode == PolygonMode::fill && index >= 2)
      add_triangle({&spots[0], &spots[index - 1], &spots[index]}, base, triangles);
  }
}

// A rectangle, one pixel wide.
void Setup::add_line(const Spot& from, const Spot& to, const Triangle& base, std::vector<Triangle>& triangles) const {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  if (length == 0) return;
  const double across = snapped((from.y - to.y) / length / 2);
  const double down = snapped((to.x - from.x) / length / 2);
  const auto beside = [&](const Spot& end, double side) {
    return Spot{end.x + side * across, end.y + side * down, end.values};
  };
  const std::array corners = {beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)};
  add_triangle({&corners[0], &corners[1], &corners[2]}, base, triangles);
  add_triangle({&corners[0], &corners[2], &corners[3]}, base, triangles);
}

void Setup::add_point(const Spot& centre, const uint32_t* vertex, Triangle base,
                      std::vector<Triangle>& triangles) const {
  const float size = point_size_ ? real(vertex[*point_size_]) : 1;
  const double half = snapped((size > 1 ? std::min(size, largest_point) : 1) / 2);
  const double inverse = centre.values[1];
  const auto corner = [&](double s, double t) {
    return Spot{centre.x + (2 * s - 1) * half,
                centre.y + (2 * t - 1) * half,
                {centre.values[0], inverse, s * inverse, t * inverse}};
  };
  base.vertices = {vertex, vertex, vertex};
  const std::array corners = {corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)};
  add_triangle({&corners[0], &corners[1], &corners[2]}, base, triangles);
  add_triangle({&corners[0], &corners[2], &corners[3]}, base, triangles);
}

void Setup::add_triangle(std::array<const Spot*, 3> spots, const Triangle& base,
                         std::vector<Triangle>& triangles) const {
  auto& [a, b, c] = spots;
  double area = (b->x - a->x) * (c->y - a->y) - (c->x - a->x) * (b->y - a->y);
  if (area == 0) return;
  if (area < 0) std::swap(b, c);
  area = std::abs(area);

  Triangle made = base;
  for (size_t index = 0; index < 3; ++index) {
    made.x[index] = static_cast<int32_t>(spots[index]->x * subpixels);
    made.y[index] = static_cast<int32_t>(spots[index]->y * subpixels);
  }
  // The pixels whose centres lie from the least on, and before the most.
  const auto next_centre = [](int32_t position) {
    return (position + subpixels / 2 - 1) >> std::countr_zero(unsigned{subpixels});
  };
  const auto [x0, x1, x2] = made.x;
  const auto [y0, y1, y2] = made.y;
  made.bounds = scissor_.within({next_centre(std::min({x0, x1, x2})), next_centre(std::min({y0, y1, y2})),
                                 next_centre(std::max({x0, x1, x2})), next_centre(std::max({y0, y1, y2}))});
  if (made.bounds.is_empty()) return;

  const double inverse_area = 1 / area;
  const std::array slopes = {&made.depth, &made.inverse_w, &made.weights[0], &made.weights[1]};
  for (size_t index = 0; index < slopes.size(); ++index) {
    const double to_b = (b->values[index] - a->values[index]) * inverse_area;
    const double to_c = (c->values[index] - a->values[index]) * inverse_area;
    const double per_x = to_b * (c->y - a->y) - to_c * (b->y - a->y);
    const double per_y = to_c * (b->x - a->x) - to_b * (c->x - a->x);
    const double at_origin =
        a->values[index] + per_x * (made.bounds.left + 0.5 - a->x) + per_y * (made.bounds.top + 0.5 - a->y);
    *slopes[index] = {static_cast<float>(at_origin), static_cast<float>(per_x), static_cast<float>(per_y)};
  }
  triangles.push_back(made);
}

}  // namespace lanewise::raster
