#include "runtime/bindings.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise {
namespace {

using spirv::ResourceKind;

bool serves_as(const Descriptor& descriptor, ResourceKind kind) {
  switch (kind) {
    case ResourceKind::storage_buffer:
    case ResourceKind::uniform_buffer: return descriptor.buffer.data() != nullptr;
    case ResourceKind::storage_image:
    case ResourceKind::sampled_image:
    case ResourceKind::storage_texel_buffer:
    case ResourceKind::uniform_texel_buffer: return descriptor.image != nullptr;
    case ResourceKind::combined_image_sampler: return descriptor.image != nullptr && descriptor.sampler != nullptr;
    case ResourceKind::sampler: return descriptor.sampler != nullptr;
  }
  LW_UNREACHABLE();
}

bool is_empty(const Descriptor& descriptor) {
  return descriptor.buffer.data() == nullptr && descriptor.image == nullptr && descriptor.sampler == nullptr;
}

Result<> check_resource(const spirv::Resource& resource, std::span<const Descriptor> slots, const Location& origin) {
  const size_t needed = resource.count > 0 ? resource.count : std::max<size_t>(slots.size(), 1);
  for (size_t index = 0; index < needed; ++index) {
    const Descriptor descriptor = index < slots.size() ? slots[index] : Descriptor();
    if (serves_as(descriptor, resource.kind)) continue;

    const std::string element = resource.is_array ? fmt::format("element {} of ", index) : "";
    const std::string_view what = is_empty(descriptor) ? "nothing" : "something of another kind";
    return error(origin, "{} is bound to {}{}", what, element, describe(resource));
  }
  return {};
}

}  // namespace

void Bindings::bind(uint32_t set, uint32_t binding, const Descriptor& descriptor, uint32_t array_index) {
  std::vector<Descriptor>& slots = slots_[{set, binding}];
  if (array_index >= slots.size()) slots.resize(size_t{array_index} + 1);
  slots[array_index] = descriptor;
}

std::span<const Descriptor> Bindings::at(uint32_t set, uint32_t binding) const {
  const auto found = slots_.find({set, binding});
  return found == slots_.end() ? std::span<const Descriptor>() : found->second;
}

std::string name_in_source(const spirv::Module& module, const spirv::Resource& resource) {
  if (!resource.name.empty()) return resource.name;
  const bool has_one_member = is_buffer(resource) && module.at(resource.type).operand_count() == 1;
  const std::string member = has_one_member ? module.member_name(resource.type, 0) : "";
  return member.empty() ? resource.block_name : member;
}

std::string_view kind_name(ResourceKind kind) {
  switch (kind) {
    case ResourceKind::storage_buffer: return "storage buffer";
    case ResourceKind::uniform_buffer: return "uniform buffer";
    case ResourceKind::storage_image: return "storage image";
    case ResourceKind::sampled_image: return "sampled image";
    case ResourceKind::combined_image_sampler: return "combined image sampler";
    case ResourceKind::sampler: return "sampler";
    case ResourceKind::storage_texel_buffer: return "storage texel buffer";
    case ResourceKind::uniform_texel_buffer: return "uniform texel buffer";
  }
  LW_UNREACHABLE();
}

std::string describe(const spirv::Resource& resource) {
  const std::string& name = resource.name.empty() ? resource.block_name : resource.name;
  const std::string quoted = name.empty() ? "" : fmt::format(" '{}'", name);
  return fmt::format("the {}{} at set {}, binding {}", kind_name(resource.kind), quoted, resource.set,
                     resource.binding);
}

Result<> check_bindings(const spirv::Module& module, const spirv::EntryPoint& entry, const Bindings& bindings) {
  const Location origin = module.origin();
  for (const spirv::Resource& resource : entry.resources) {
    LW_TRY(check_resource(resource, bindings.at(resource.set, resource.binding), origin));
  }
  if (entry.push_constants != spirv::Id::none && bindings.push_constants.empty()) {
    return error(origin, "the shader reads push constants, but none are given");
  }
  return {};
}

}  // namespace lanewise
