// What a pipeline's kernel was made from, kept so that the tools can make it again.
#pragma once

#include "runtime/device.h"

namespace lanewise::driver {

struct KernelRecipe {
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words)); }

  std::vector<uint32_t> words;
  KernelOptions options;  // with a subgroup size
};

}  // namespace lanewise::driver
