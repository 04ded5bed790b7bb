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

// The shader says how many dimensions it has. A texel buffer is an image of one row.
struct Image {
  static constexpr uint32_t max_levels = 16;

  Format format;
  uint32_t level_count = 1;
  std::array<ImageLevel, max_levels> levels;
  Swizzles swizzles = identity_swizzles;  // a storage image ignores them
};

enum class Filter : uint8_t { nearest, linear };
enum class AddressMode : uint8_t { repeat, mirrored_repeat, clamp_to_edge, clamp_to_border, mirror_clamp_to_edge };
enum class BorderColor : uint8_t { transparent_black, opaque_black, opaque_white };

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
