#include "back/reference/sampling.h"

#include <algorithm>

#include "back/reference/numbers.h"
#include "base/error.h"

namespace lanewise::reference {
namespace {

TexelCoordinates extent_of(const ImageLevel& level) { return {level.width, level.height, level.depth}; }

// A NaN gives the lower end.
double limited(double number, double low, double high) { return lesser(greater(number, low), high); }

int64_t modulo(int64_t index, int64_t size) { return (index % size + size) % size; }
int64_t mirrored(int64_t index) { return index >= 0 ? index : -(1 + index); }

int64_t wrapped(int64_t index, int64_t size, AddressMode mode) {
  if (size == 0) return 0;
  switch (mode) {
    case AddressMode::repeat: return modulo(index, size);
    case AddressMode::mirrored_repeat: return size - 1 - mirrored(modulo(index, 2 * size) - size);
    case AddressMode::clamp_to_edge: return std::clamp<int64_t>(index, 0, size - 1);
    case AddressMode::clamp_to_border: return index;
    case AddressMode::mirror_clamp_to_edge: return std::min(mirrored(index), size - 1);
  }
  LW_UNREACHABLE();
}

// The texels around a position in one level.
class Footprint {
 public:
  Footprint(const Lookup& lookup, uint32_t level, Filter filter)
      : lookup_(lookup), level_(level), extent_(extent_of(lookup.image.levels[level])), filter_(filter) {
    Direction position = lookup.position;
    if (lookup.is_cube) {
      face_ = cube_face(position);
      const Direction local = on_face(face_, position);
      position = {face_coordinate(local, 0), face_coordinate(local, 1)};
    }
    for (size_t axis = 0; axis < lookup.axes; ++axis) {
      const float scale = lookup.sampler.normalized_coordinates ? static_cast<float>(extent_[axis]) : 1;
      const double scaled_up = static_cast<float>(position[axis]) * scale;
      const double place =
          (std::isnan(scaled_up) ? 0 : limited(scaled_up, -0x1p40, 0x1p40)) - (filter == Filter::linear ? 0.5 : 0);
      first_[axis] = static_cast<int64_t>(std::floor(place)) + lookup.offset[axis];
      fraction_[axis] = place - std::floor(place);
    }
    if (lookup.axes == 3) return;
    const int64_t faces = lookup.is_cube ? 6 : 1;
    const auto last_layer = static_cast<double>(std::max<int64_t>(extent_[2] / faces - 1, 0));
    first_[2] = faces * std::llrint(limited(lookup.layer, 0, last_layer));
  }

  void add_all(Taps& taps, double weight) const {
    if (filter_ == Filter::nearest) return add_corner(taps, 0, weight);
    for (uint32_t corner = 0; corner < 1U << lookup_.axes; ++corner) {
      double share = weight;
      for (size_t axis = 0; axis < lookup_.axes; ++axis) {
        share *= (corner >> axis & 1) != 0 ? fraction_[axis] : 1 - fraction_[axis];
      }
      add_corner(taps, corner, share);
    }
  }

  // A corner has a bit for each axis.
  void add_corner(Taps& taps, uint32_t corner, double weight) const {
    TexelCoordinates at = first_;
    for (size_t axis = 0; axis < lookup_.axes; ++axis) {
      at[axis] += corner >> axis & 1;
      if (!lookup_.is_cube) at[axis] = wrapped(at[axis], extent_[axis], lookup_.sampler.address[axis]);
    }
    if (!lookup_.is_cube) return taps.add({at, level_, weight});

    const int64_t x = inside_face(at[0]);
    const int64_t y = inside_face(at[1]);
    if (filter_ == Filter::nearest) return taps.add({cube_texel(x, y), level_, weight});
    if (x == at[0] || y == at[1]) return taps.add({cube_texel(at[0], at[1]), level_, weight});
    // Past a corner of the cube there is no texel, and the three that meet there stand in for it.
    for (const TexelCoordinates& each : {cube_texel(x, y), cube_texel(at[0], y), cube_texel(x, at[1])}) {
      taps.add({each, level_, weight / 3});
    }
  }

 private:
  int64_t inside_face(int64_t index) const { return wrapped(index, extent_[0], AddressMode::clamp_to_edge); }

  // The direction of a texel's centre leads to the next face if the texel is past an edge. Units are half texels.
  TexelCoordinates cube_texel(int64_t x, int64_t y) const {
    const auto side = static_cast<double>(extent_[0]);
    const Direction direction =
        off_face(face_, {static_cast<double>(2 * x + 1) - side, static_cast<double>(2 * y + 1) - side, side});
    const uint32_t face = cube_face(direction);
    const Direction local = on_face(face, direction);
    const auto index = [&](double centre) { return inside_face(static_cast<int64_t>((centre + side) / 2)); };
    return {index(local[0]), index(local[1]), first_[2] + face};
  }

  const Lookup& lookup_;
  uint32_t level_;
  TexelCoordinates extent_;
  Filter filter_;
  uint32_t face_ = 0;
  TexelCoordinates first_ = {};
  Direction fraction_ = {};
};

// How a gradient of a direction moves the point on its face.
Direction face_gradient(const Direction& position, const Direction& gradient) {
  const uint32_t face = cube_face(position);
  const Direction point = on_face(face, position);
  const Direction change = on_face(face, gradient);
  const auto along = [&](size_t axis) {
    return (point[2] * change[axis] - point[axis] * change[2]) / (2 * point[2] * point[2]);
  };
  return {along(0), along(1), 0};
}

}  // namespace

double level_of_detail(const Lookup& lookup, const std::array<Direction, 2>& gradients) {
  const TexelCoordinates extent = extent_of(lookup.image.levels[0]);
  double longest = 0;
  for (const Direction& gradient : gradients) {
    Direction texels = lookup.is_cube ? face_gradient(lookup.position, gradient) : gradient;
    for (size_t axis = 0; axis < lookup.axes; ++axis) texels[axis] *= static_cast<double>(extent[axis]);
    longest = greater(longest, std::sqrt(texels[0] * texels[0] + texels[1] * texels[1] + texels[2] * texels[2]));
  }
  return std::log2(longest);
}

Taps filtered_taps(const Lookup& lookup, double detail, double least_detail) {
  const Sampler& sampler = lookup.sampler;
  const double lambda =
      limited(detail + sampler.lod_bias, greater<double>(least_detail, sampler.min_lod), sampler.max_lod);
  const Filter filter = lambda <= 0 ? sampler.magnify : sampler.minify;
  const double level = limited(lambda, 0, lookup.image.level_count - 1);

  Taps taps;
  if (sampler.mipmap == Filter::nearest) {
    Footprint(lookup, static_cast<uint32_t>(std::ceil(level + 0.5)) - 1, filter).add_all(taps, 1);
    return taps;
  }
  const auto finer = static_cast<uint32_t>(level);
  const double coarseness = level - finer;
  Footprint(lookup, finer, filter).add_all(taps, 1 - coarseness);
  if (coarseness > 0) Footprint(lookup, finer + 1, filter).add_all(taps, coarseness);
  return taps;
}

Taps gathered_taps(const Lookup& lookup, uint32_t index) {
  constexpr std::array<uint32_t, 4> corners = {0b10, 0b11, 0b01, 0b00};
  Taps taps;
  Footprint(lookup, 0, Filter::linear).add_corner(taps, corners.at(index), 1);
  return taps;
}

}  // namespace lanewise::reference
