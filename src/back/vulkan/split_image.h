// The host keeps depth and stencil together in each texel, and Vulkan copies them only apart.
#pragma once

#include "runtime/owned_image.h"

namespace lanewise::vulkan {

class SplitImage {
 public:
  // Of its first level.
  static Result<SplitImage> of(const Image& joined);
  void join() const;

  // The stencil bytes follow the depths in one piece of memory.
  Image depths;
  Image stencils;
  Memory memory;

 private:
  template <typename Copy>
  void for_each_texel(const Copy& copy) const;

  Image joined_;
};

}  // namespace lanewise::vulkan
