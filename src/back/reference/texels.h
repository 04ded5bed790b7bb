// Texels as the cells that a shader sees. A `type` is that of the shader's components.
#pragma once

#include "back/reference/numbers.h"
#include "back/reference/sampling.h"
#include "runtime/texel.h"

namespace lanewise::reference {

using Color = std::array<Cell, 4>;

// Empty outside the image.
Buffer texel_bytes(const Image& image, const TexelCoordinates& coordinates, int64_t level);

// For filtering. Outside the image, it is the sampler's border.
Texel texel_numbers(const Image& image, Buffer bytes, BorderColor border);

Color color_of(const Texel& numbers, const Value& type);
// Keeps every bit of a channel that needs no conversion.
Color read_color(const Image& image, Buffer bytes, const Value& type);
void write_color(const Format& format, Buffer bytes, const Color& color, const Value& type);
Color swizzled(const Color& color, const Swizzles& swizzles, const Value& type);

// 1 or 0.
double compare_depth(const Format& format, CompareOp compare, double reference, double depth);

}  // namespace lanewise::reference
