// From a dispatch's bindings to what compiled code reads.
#pragma once

#include <vector>

#include "back/cpu/abi.h"
#include "runtime/device.h"

namespace lanewise::cpu {

// What the code is specialised to, beyond the module.
struct Variant {
  struct Element {
    Format format;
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
Variant variant_for(const spirv::Module& module, const spirv::EntryPoint& entry, const Bindings& bindings);

// The slots of one dispatch, with the memory of those that are not the caller's.
class SlotTable {
 public:
  SlotTable(const spirv::Module& module, const spirv::EntryPoint& entry, const Bindings& bindings,
            const std::array<uint32_t, 3>& groups);
  SlotTable(const SlotTable&) = delete;

  std::byte* const* slots() const { return slots_.data(); }

 private:
  std::vector<std::byte*> slots_;
};

}  // namespace lanewise::cpu
