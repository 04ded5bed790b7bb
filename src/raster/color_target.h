// Blending a fragment shader's output into one target, and storing it there.
#pragma once

#include "raster/quad.h"
#include "runtime/draw.h"

namespace lanewise::raster {

class ColorTarget {
 public:
  // The plane of each channel, and then those of a blend's second colour. Null for one that the shader lacks.
  using Sources = std::array<const uint32_t*, 8>;

  ColorTarget(const Image& image, const DrawState& state);

  // So that the memory arrives while the shader runs.
  void prefetch(std::span<const Quad> quads) const;
  // In order, so quads may overlap.
  void write(std::span<const Quad> quads, const Sources& sources) const;

 private:
  using Color = std::array<Floats, 4>;

  std::byte* texel_at(const Quad& quad, uint32_t pixel) const {
    return level_.data + (size_t{quad.y} + pixel / 2) * level_.row_pitch + (size_t{quad.x} + pixel % 2) * format_.bytes;
  }
  Color load(const Quad& quad) const;
  template <typename ColorOf>
  void store_words(std::span<const Quad> quads, ColorOf color_of) const;
  void store(const Quad& quad, const Color& color) const;
  static Ints packed(const Color& color, const std::array<int32_t, 4>& offsets);
  Color blend(Color source, Color second, const Color& destination) const;

  const DrawState& state_;
  Format format_;
  ImageLevel level_;
  bool holds_integers_;
  bool is_four_bytes_;  // of fractions, as nearly every target is
};

}  // namespace lanewise::raster
