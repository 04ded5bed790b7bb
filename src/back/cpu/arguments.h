// From a dispatch's bindings to what compiled code reads.
#pragma once

#include <forward_list>
#include <vector>

#include "back/cpu/abi.h"
#include "runtime/device.h"

namespace lanewise::cpu {

// What the code is specialised to, beyond the module.
struct Variant {
  struct Element {
    Format format;
    Swizzles swizzles = identity_swizzles;
    bool has_mips = false;
    Sampler sampler;

    auto operator<=>(const Element&) const = default;
  };
  // For each resource of the entry point, one for each of its descriptors.
  std::vector<std::vector<Element>> resources;

  auto operator<=>(const Variant&) const = default;
};

// A guess that needs no bindings. It is right for a shader that has only buffers, in arrays of stated sizes.
Variant default_variant(const spirv::Module& module, const spirv::EntryPoint& entry);
// The bindings must have passed check_bindings.
Variant variant_for(const spirv::EntryPoint& entry, const Bindings& bindings);

// The second slot holds the push constants, padded with zeros to the size of their block. The resources follow.
constexpr uint32_t push_constant_slot = 1;

// Code sees no more of a slot than this, so adding up to `slot_headroom` to an offset within it cannot wrap.
constexpr uint32_t slot_headroom = 1 << 20;
constexpr uint32_t slot_maximum_bytes = 0 - slot_headroom;

// After the workgroup counts, the parameters have a word for each slot: its size if it is a resource, and otherwise 0.
// Then comes a record for each slot of an image: its number of levels, and room for the levels.
constexpr uint32_t slot_sizes_offset = group_count_offset + 12;

struct LevelRecord {
  uint32_t offset = 0;  // from the start of the slot
  std::array<uint32_t, 3> extent = {};
  uint32_t row_pitch = 0;
  uint32_t slice_pitch = 0;
};
constexpr uint32_t image_levels_offset = 4;

// Where a resource lies. An array has one more slot than it has descriptors, an empty one for indices past its end.
struct ResourceSlots {
  uint32_t first = 0;
  uint32_t count = 0;  // of descriptors
  uint32_t first_record = 0;
  uint32_t record_bytes = 0;
};

struct SlotPlan {
  SlotPlan(const spirv::EntryPoint& entry, const Variant& variant);
  SlotPlan(const spirv::EntryPoint& entry, const Bindings& bindings);

  // Where it starts among the parameters. The slots of its ranges come after all those counted here.
  uint32_t address_table() const { return (parameter_bytes + 7) / 8 * 8; }

  std::vector<ResourceSlots> resources;  // as in the entry point
  uint32_t slot_count = push_constant_slot + 1;
  uint32_t parameter_bytes = 0;  // without the address table

 private:
  void lay_out(const spirv::EntryPoint& entry);
};

// What a dispatch would otherwise have to find in the module each time.
struct ModuleNeeds {
  ModuleNeeds(const spirv::Module& module, const spirv::EntryPoint& entry);

  bool has_addresses;
  size_t push_bytes;
};

// The slots of one dispatch, with the memory of those that are not the caller's. It must end with the dispatch.
class SlotTable {
 public:
  SlotTable(const ModuleNeeds& needs, const spirv::EntryPoint& entry, const Bindings& bindings,
            const std::array<uint32_t, 3>& groups);
  SlotTable(const SlotTable&) = delete;
  ~SlotTable();

  std::byte* const* slots() const { return slots_.data(); }

 private:
  // A copy of memory so short, and so near the end of a page, that reading `slot_minimum_bytes` of it could fault.
  struct StandIn {
    Buffer original;
    bool writable = false;
    alignas(uint64_t) std::array<std::byte, slot_minimum_bytes> bytes = {};
  };

  void set_slot(uint32_t slot, Buffer memory, bool writable);
  std::byte* readable_start(Buffer memory, bool writable);
  void set_address_table(uint32_t table, std::span<const Buffer> ranges);
  Buffer describe_image(const Image& image, uint32_t level_count, uint32_t record);
  template <typename T>
  void set_parameter(uint32_t offset, const T& value);

  std::vector<std::byte*> slots_;
  std::vector<std::byte> owned_;  // the parameters, then the push constants
  std::forward_list<StandIn> stand_ins_;
};

}  // namespace lanewise::cpu
