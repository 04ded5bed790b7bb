// Filtering and gathering texels, in code made for one format and one sampler.
#pragma once

#include "back/cpu/lower/bound_image.h"

namespace lanewise::cpu::lowering {

// What an instruction asks for, after any projection. Numbers are f32.
struct Lookup {
  Values coordinates;  // one for each dimension, or a direction into a cube
  std::optional<Value> layer;
  std::optional<Value> reference;  // to compare depths with
  // In whole texels: none, or one for each dimension. A gather may have a pair for each of its four texels.
  Values offsets;

  // The change of the coordinates along x and along y, if that is what gives the level of detail. An implicit level
  // of detail is the same, with the differences across a quad.
  std::optional<std::array<Values, 2>> gradients;
  Value lod;  // added to that of the gradients
  std::optional<Value> min_lod;
};

// Both give four values of `type`, as load_texel does. The result of a comparison is the first.
Values sample_image(const BoundImage& image, const Variant::Element& bound, const Lookup& lookup, Type type);
Values gather_texels(const BoundImage& image, const Variant::Element& bound, const Lookup& lookup, Type type,
                     uint32_t component);

}  // namespace lanewise::cpu::lowering
