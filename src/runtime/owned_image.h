// An image together with its memory.
#pragma once

#include "runtime/memory.h"

namespace lanewise {

struct ImageShape {
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;   // of a 3D image; it halves from level to level
  uint32_t layers = 1;  // of any other; it does not
  uint32_t levels = 1;
};

// Texels are packed with no gaps: row by row, slice by slice and level by level.
class OwnedImage {
 public:
  // Zeroed. Fails, with no location, on an empty or oversized shape, or more levels than the shape can halve to.
  static Result<OwnedImage> allocate(const Format& format, const ImageShape& shape);

  // A descriptor points at this, so bind it once the OwnedImage has stopped moving.
  const Image& image() const { return image_; }
  Buffer bytes() const { return memory_.bytes(); }
  Buffer level_bytes(uint32_t level) const;

 private:
  Memory memory_;
  Image image_;
};

// An image of one level over tightly packed texels that someone else owns.
Image image_over(std::byte* texels, const Format& format, uint32_t width, uint32_t height = 1, uint32_t depth = 1);

// The levels from `base` on, as an image of their own.
Image levels_from(const Image& image, uint32_t base);

}  // namespace lanewise
