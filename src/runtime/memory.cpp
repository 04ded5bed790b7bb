#include "runtime/memory.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/multiples.h"

namespace lanewise {
namespace {

constexpr size_t huge_page = size_t{2} << 20;

// The system promises more pages than it has and kills whoever touches them, so we keep count and refuse first.
std::atomic<uint64_t> allocated_bytes = 0;

std::byte* allocate_small(size_t size) {
  const size_t padded = round_up(std::max<size_t>(size, 1), Memory::alignment);
  void* data = std::aligned_alloc(Memory::alignment, padded);
  return static_cast<std::byte*>(data != nullptr ? std::memset(data, 0, padded) : nullptr);
}

// Only an aligned range gets huge pages, so this maps one more and trims both ends.
std::byte* allocate_large(size_t size) {
  const size_t length = round_up(size, huge_page);
  void* mapping = mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;

  const auto address = reinterpret_cast<uintptr_t>(mapping);
  const size_t lead = round_up(address, huge_page) - address;
  std::byte* data = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(data + length, huge_page - lead);
  madvise(data, length, MADV_HUGEPAGE);
  return data;
}

}  // namespace

uint64_t Memory::installed_bytes() {
  static const uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

uint64_t Memory::bytes_in_use() { return allocated_bytes; }

Result<Memory> Memory::allocate(uint64_t size) {
  if (size > limits::buffer_bytes) {
    return error({}, "{} bytes is more than the limit of {} for one buffer or image", size, limits::buffer_bytes);
  }
  std::byte* data = nullptr;
  if ((allocated_bytes += size) <= installed_bytes())
    data = size < huge_page ? allocate_small(size) : allocate_large(size);
  if (data == nullptr) {
    allocated_bytes -= size;
    return error({}, "there is not enough memory for {} more bytes", size);
  }
  Memory memory;
  memory.data_ = {data, Release{size}};
  return memory;
}

Result<Memory> Memory::copy_of(std::span<const std::byte> bytes) {
  Memory memory = LW_TRY(allocate(bytes.size()));
  std::ranges::copy(bytes, memory.data());
  return memory;
}

void Memory::Release::operator()(std::byte* data) const {
  allocated_bytes -= size;
  if (size < huge_page) {
    std::free(data);
  } else {
    munmap(data, round_up(size, huge_page));
  }
}

}  // namespace lanewise
