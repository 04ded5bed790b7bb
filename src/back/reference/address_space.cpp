#include "back/reference/address_space.h"

#include "base/limits.h"

namespace lanewise::reference {
namespace {

Buffer within_reach(Buffer bytes) { return bytes.first(std::min<uint64_t>(bytes.size(), limits::buffer_bytes)); }

Buffer first_level_bytes(const Image& image) {
  const uint64_t bytes = image.level_count == 0 ? 0 : bytes_spanned(image.levels[0], image.format);
  return bytes == 0 ? Buffer() : Buffer(image.levels[0].data, bytes);
}

}  // namespace

AddressSpace::AddressSpace(const Program& program, const Bindings& bindings)
    : program_(program), regions_(region_of_variable(program.variables.size())) {
  for (size_t index = 0; index < program.variables.size(); ++index) {
    const Variable& variable = program.variables[index];
    Region& own = regions_[region_of_variable(index)];
    own = {.variable = variable.id, .storage = variable.storage, .contents = variable.contents};
    variable_pointers_.push_back(make_pointer(region_of_variable(index), 0));

    if (variable.storage == spv::StorageClass::Workgroup) {
      shared_variables_.push_back(index);
    } else if (variable.storage == spv::StorageClass::PushConstant) {
      if (push_constants_.empty()) {
        push_constants_.assign(bindings.push_constants.begin(), bindings.push_constants.end());
        push_constants_.resize(std::max(variable.bytes, 1U));
      }
      own.bytes = push_constants_;
    } else if (variable.resource) {
      add_descriptors(index, program.entry.resources[*variable.resource], bindings);
    }
  }
  first_addressable_ = regions_.size();
  for (const Buffer& buffer : bindings.addressable) regions_.push_back({.bytes = within_reach(buffer)});
}

// A single descriptor has its variable's region. An array's length may be unknown until now, so it takes new ones.
void AddressSpace::add_descriptors(size_t index, const spirv::Resource& resource, const Bindings& bindings) {
  std::span<const Descriptor> bound = bindings.at(resource.set, resource.binding);
  if (resource.count != 0) bound = bound.first(resource.count);

  Region element = regions_[region_of_variable(index)];
  element.descriptor_count = bound.size();
  if (resource.is_array) variable_pointers_[index] = make_pointer(regions_.size(), 0);
  for (const Descriptor& descriptor : bound) {
    element.image = descriptor.image;
    element.sampler = descriptor.sampler;
    if (is_buffer(resource)) {
      element.bytes = within_reach(descriptor.buffer);
    } else if (descriptor.image != nullptr) {
      element.bytes = within_reach(first_level_bytes(*descriptor.image));
    }
    (resource.is_array ? regions_.emplace_back() : regions_[region_of_variable(index)]) = element;
    ++element.descriptor;
  }
}

void AddressSpace::attach(Workgroup& group) {
  for (const size_t index : shared_variables_) {
    const Variable& variable = program_.variables[index];
    regions_[region_of_variable(index)].bytes = Buffer(group.shared).subspan(variable.shared_offset, variable.bytes);
  }
}

Cell AddressSpace::translate(Cell address, uint64_t size) const {
  const auto in_region = [&](uint32_t number) -> Cell {
    const Buffer& bytes = regions_[number].bytes;
    const uint64_t offset = address - reinterpret_cast<uintptr_t>(bytes.data());
    return offset < bytes.size() && size <= bytes.size() - offset ? make_pointer(number, offset) : 0;
  };
  if (const Cell pointer = in_region(last_translated_)) return pointer;
  for (uint32_t number = first_addressable_; number < regions_.size(); ++number) {
    if (const Cell pointer = in_region(number)) {
      last_translated_ = number;
      return pointer;
    }
  }
  return 0;
}

}  // namespace lanewise::reference
