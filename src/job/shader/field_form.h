// How much a field of a buffer holds, and how that is seen as an array of numbers or as a picture.
#pragma once

#include "job/data/array.h"
#include "job/shader/interface.h"
#include "runtime/format.h"

namespace lanewise::job {

// A field is `length` elements after a head. An array has no head, and anything that is no array and does not end in a
// runtime array is one element.
class FieldForm {
 public:
  FieldForm(const Interface& interface, const Field& field);

  const Field& field() const { return field_; }
  // "'x' (float[])".
  const std::string& description() const { return description_; }

  // Nothing where the data decides.
  std::optional<uint64_t> fixed_length() const { return fixed_length_; }
  bool is_array() const { return is_array_; }
  const spirv::Layout& element() const { return element_; }
  // The lengths inside an element: {3} for a vec3, {2, 4} for a mat2x4, and its number of scalars for a struct.
  const Shape& element_shape() const { return element_shape_; }

  // These saturate rather than wrap.
  uint64_t bytes(uint64_t length) const;
  uint64_t scalars(uint64_t length) const;

  // Errors have no location.
  Result<uint64_t> length_of_bytes(uint64_t count) const;
  Result<uint64_t> length_of_scalars(uint64_t count) const;
  Result<uint64_t> length_of_pixels(uint64_t width, uint64_t height) const;
  // As many as a runtime array has in a buffer that leaves the field so many bytes.
  uint64_t length_within(uint64_t count) const;

  // The type of all its scalars, or else double where that holds them all.
  std::optional<spirv::ScalarType> array_type() const;
  // Whether its bytes are its scalars in order, with no gaps.
  bool is_plain(spirv::ScalarType type) const;

  // An array of floats or of their vectors has a pixel in each element. Anything else is RGBA8 pixels, byte for byte.
  struct Pixels {
    Format format;
    uint64_t stride = 0;
  };
  Result<Pixels> pixels() const;

 private:
  Field field_;
  std::string description_;
  std::optional<uint64_t> fixed_length_;
  bool is_array_ = false;
  spirv::Layout element_;
  Shape element_shape_;
  uint32_t components_ = 0;  // of an element that is a scalar or a vector
  uint64_t stride_ = 0;
  uint64_t head_bytes_ = 0;
  uint64_t head_scalars_ = 0;
  std::vector<spirv::ScalarType> types_;  // each once
};

}  // namespace lanewise::job
