// What a kernel can be bound to. These are views: the memory is someone else's, and must outlive the dispatch.
#pragma once

#include <cstddef>
#include <span>

#include "base/draw_state.h"
#include "runtime/format.h"

namespace lanewise {

using Buffer = std::span<std::byte>;

struct ImageLevel {
  std::byte* data = nullptr;
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;        // slices of a 3D image, or else layers, six to a cube
  uint32_t row_pitch = 0;    // in bytes
  uint32_t slice_pitch = 0;  // in bytes
};

// Where a component of a sampled or fetched texel comes from.
enum class Swizzle : uint8_t { red, green, blue, alpha, zero, one };
using Swizzles = std::array<Swizzle, 4>;
constexpr Swizzles identity_swizzles = {Swizzle::red, Swizzle::green, Swizzle::blue, Swizzle::alpha};

// From its first texel to the end of its last.
inline uint64_t bytes_spanned(const ImageLevel& level, const Format& format) {
  if (level.width == 0 || level.height == 0 || level.depth == 0) return 0;
  return uint64_t{level.depth - 1} * level.slice_pitch + uint64_t{level.height - 1} * level.row_pitch +
         uint64_t{level.width} * format.bytes;
}

// The shader says how many dimensions it has. A texel buffer is an image of one row.
struct Image {
  static constexpr uint32_t max_levels = 16;

  Format format;
  uint32_t level_count = 1;
  std::array<ImageLevel, max_levels> levels;
  Swizzles swizzles = identity_swizzles;  // a storage image ignores them
};

struct Sampler {
  Filter magnify = Filter::nearest;
  Filter minify = Filter::nearest;
  Filter mipmap = Filter::nearest;
  std::array<AddressMode, 3> address = {};
  BorderColor border = BorderColor::transparent_black;
  CompareOp compare = CompareOp::never;
  bool normalized_coordinates = true;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 1000;

  auto operator<=>(const Sampler&) const = default;
};

// One slot of a binding. Its kind in the shader decides which members are read.
struct Descriptor {
  Buffer buffer;
  const Image* image = nullptr;
  const Sampler* sampler = nullptr;
};

}  // namespace lanewise
