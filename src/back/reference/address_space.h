// What pointers point at during one dispatch.
//
// A logical pointer is a region's number in its high half and an offset in its low half. The offset counts scalars in
// an invocation's own variables, and bytes anywhere else. An image or a sampler is its region's number, in the low and
// the high half respectively. A physical pointer is a host address, and is looked up each time that it is used.
#pragma once

#include <algorithm>
#include <vector>

#include "back/reference/workgroup.h"
#include "runtime/bindings.h"

namespace lanewise::reference {

// The offset of a pointer that has left its array. Nothing is that large, and no step leads back from it.
constexpr uint32_t lost_offset = UINT32_MAX;

constexpr Cell make_pointer(uint64_t region, uint64_t offset) {
  return region << 32 | std::min<uint64_t>(offset, lost_offset);
}
constexpr uint32_t region_number(Cell pointer) { return pointer >> 32; }
constexpr uint32_t pointer_offset(Cell pointer) { return static_cast<uint32_t>(pointer); }
// Region 0 is empty, and so is what a null pointer points at.
constexpr uint32_t region_of_variable(size_t index) { return index + 1; }

// A variable, one element of an array of descriptors, or a buffer that has a device address.
struct Region {
  spirv::Id variable = spirv::Id::none;
  spv::StorageClass storage = spv::StorageClass::PhysicalStorageBuffer;
  uint32_t descriptor = 0;  // its index, among the `descriptor_count` of its variable
  uint32_t descriptor_count = 0;
  Buffer bytes;    // of an image, its first level
  Value contents;  // in place of bytes, where each invocation has its own
  const Image* image = nullptr;
  const Sampler* sampler = nullptr;

  bool holds_scalars(Cell pointer, uint64_t count) const { return pointer_offset(pointer) + count <= contents.count; }
};

class AddressSpace {
 public:
  // The bindings must have passed check_bindings.
  AddressSpace(const Program& program, const Bindings& bindings);
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  // Makes shared variables refer to this workgroup's.
  void attach(Workgroup& group);

  Cell pointer_to_variable(size_t index) const { return variable_pointers_[index]; }
  std::span<const Region> regions() const { return regions_; }
  const Region& region(uint32_t number) const { return regions_[number < regions_.size() ? number : 0]; }

  // Null unless all of the bytes are inside the pointer's region.
  std::byte* find(Cell pointer, uint64_t size) const {
    const Buffer& bytes = region(region_number(pointer)).bytes;
    return pointer_offset(pointer) + size <= bytes.size() ? bytes.data() + pointer_offset(pointer) : nullptr;
  }

  // The logical pointer to the same bytes, which is null unless one buffer holds them all.
  Cell translate(Cell address, uint64_t size) const;

 private:
  void add_descriptors(size_t index, const spirv::Resource& resource, const Bindings& bindings);

  const Program& program_;
  std::vector<Region> regions_;
  std::vector<Cell> variable_pointers_;
  std::vector<size_t> shared_variables_;
  std::vector<std::byte> push_constants_;
  uint32_t first_addressable_ = 0;
  mutable uint32_t last_translated_ = 0;
};

}  // namespace lanewise::reference
