#include "runtime/owned_image.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/limits.h"

namespace lanewise {
namespace {

uint64_t size_of(const ImageLevel& level) { return uint64_t{level.slice_pitch} * level.depth; }

Result<> check_shape(const Format& format, const ImageShape& shape) {
  uint64_t bytes = format.bytes;
  for (const uint32_t extent : {shape.width, shape.height, shape.depth, shape.layers}) {
    if (extent == 0) return error({}, "an image cannot be empty");
    bytes *= extent;
    if (bytes > limits::buffer_bytes) {
      return error({}, "the image is larger than the limit of {} bytes", limits::buffer_bytes);
    }
  }
  const uint32_t halvings = std::bit_width(std::max({shape.width, shape.height, shape.depth}));
  const uint32_t most_levels = std::min(halvings, Image::max_levels);
  if (shape.levels == 0 || shape.levels > most_levels) {
    return error({}, "an image of this size has 1 to {} mip levels, not {}", most_levels, shape.levels);
  }
  return {};
}

}  // namespace

Result<OwnedImage> OwnedImage::allocate(const Format& format, const ImageShape& shape) {
  LW_TRY(check_shape(format, shape));

  OwnedImage owned;
  owned.image_ = {.format = format, .level_count = shape.levels};
  const std::span levels = std::span(owned.image_.levels).first(shape.levels);
  uint64_t size = 0;
  for (uint32_t index = 0; index < shape.levels; ++index) {
    const auto halved = [&](uint32_t extent) { return std::max(1U, extent >> index); };
    const uint32_t slices = halved(shape.depth) * shape.layers;
    levels[index] = image_over(nullptr, format, halved(shape.width), halved(shape.height), slices).levels[0];
    size += size_of(levels[index]);
  }

  owned.memory_ = LW_TRY(Memory::allocate(size));
  std::byte* next = owned.memory_.data();
  for (ImageLevel& level : levels) {
    level.data = next;
    next += size_of(level);
  }
  return owned;
}

Buffer OwnedImage::level_bytes(uint32_t level) const {
  LW_ASSERT(level < image_.level_count);
  return {image_.levels[level].data, size_of(image_.levels[level])};
}

Image image_over(std::byte* texels, const Format& format, uint32_t width, uint32_t height, uint32_t depth) {
  const uint32_t row_pitch = width * format.bytes;
  Image image = {.format = format};
  image.levels[0] = {texels, width, height, depth, row_pitch, row_pitch * height};
  return image;
}

Image levels_from(const Image& image, uint32_t base) {
  LW_ASSERT(base < image.level_count);
  Image view = {.format = image.format, .level_count = image.level_count - base, .swizzles = image.swizzles};
  std::copy_n(image.levels.begin() + base, view.level_count, view.levels.begin());
  return view;
}

}  // namespace lanewise
