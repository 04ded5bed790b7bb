// Owned memory for buffers and images.
#pragma once

#include <memory>

#include <lanewise/result.h>

#include "runtime/resources.h"

namespace lanewise {

// Moving it leaves its bytes where they are, so views stay good.
class Memory {
 public:
  static constexpr size_t alignment = 64;

  Memory() = default;

  // Zeroed. Fails, with no location, past limits::buffer_bytes or when the system has none to give.
  static Result<Memory> allocate(uint64_t size);
  static Result<Memory> copy_of(std::span<const std::byte> bytes);
  static uint64_t installed_bytes();
  static uint64_t bytes_in_use();

  Buffer bytes() const { return {data_.get(), size()}; }
  std::byte* data() const { return data_.get(); }
  size_t size() const { return data_ ? data_.get_deleter().size : 0; }

 private:
  struct Release {
    size_t size;
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Release> data_;
};

}  // namespace lanewise
