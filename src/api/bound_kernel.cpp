#include "api/bound_kernel.h"

#include <algorithm>

#include "api/numbers.h"
#include "base/error.h"
#include "base/limits.h"
#include "spirv/grammar.h"

namespace lanewise {
namespace {

std::string_view noun_for(bool is_of_buffer) { return is_of_buffer ? "buffer" : "image or sampler"; }

Result<std::map<uint32_t, uint64_t>> bits_by_spec_id(const spirv::Module& module,
                                                     const BoundKernel::Constants& constants) {
  const std::vector<spirv::SpecConstant> declared = spirv::spec_constants(module);
  std::map<uint32_t, uint64_t> values;
  for (const auto& given : constants) {
    const std::string& name = given.first;
    const auto constant = std::ranges::find_if(declared, [&](const spirv::SpecConstant& each) {
      return (!name.empty() && name == each.name) || name == std::to_string(each.spec_id);
    });
    if (constant == declared.end()) return error({}, "the shader has no specialisation constant '{}'", name);
    const uint64_t bits = LW_TRY(bits_of_number(given.second, constant->type, name));
    if (!values.emplace(constant->spec_id, bits).second) {
      return error({}, "the specialisation constant {} is given twice", constant->spec_id);
    }
  }
  return values;
}

bool goes_by(const spirv::Module& module, const spirv::Resource& resource, std::string_view name) {
  if (name.empty()) return false;
  if (name == resource.name || name == resource.block_name) return true;
  if (name == fmt::format("{}.{}", resource.set, resource.binding)) return true;
  return is_buffer(resource) && module.at(resource.type).operand_count() == 1 &&
         name == module.member_name(resource.type, 0);
}

Result<Buffer> as_buffer(MemoryView memory) {
  if (memory.bytes.size() > limits::buffer_bytes) {
    return unsupported({}, "the memory has {} bytes, and the limit is {}", memory.bytes.size(), limits::buffer_bytes);
  }
  // An empty vector has no address, and a buffer with none counts as unbound.
  alignas(uint64_t) static std::byte nowhere;
  if (memory.bytes.empty()) return Buffer(&nowhere, size_t{0});
  return Buffer(const_cast<std::byte*>(memory.bytes.data()), memory.bytes.size());
}

Result<> check_aligned(const spirv::Resource& resource, const std::byte* memory, uint32_t alignment) {
  if (reinterpret_cast<uintptr_t>(memory) % std::max(alignment, 1U) == 0) return {};
  return error({}, "the memory for {} must be aligned to {} bytes", describe(resource), alignment);
}

uint32_t alignment_of_texels(const Format& format) {
  const uint32_t bits = format.channels[0].bits;
  return bits >= 32 && format.bytes * 8U % bits == 0 ? bits / 8 : 1;
}

}  // namespace

BoundKernel::BoundKernel(Device& device, std::unique_ptr<Kernel> kernel, PushConstants push_constants)
    : device_(&device),
      kernel_(std::move(kernel)),
      push_constants_(std::move(push_constants)),
      declared_(spirv::declared_resources(kernel_->module())) {}

Result<BoundKernel> BoundKernel::create(Device& device, const spirv::Module& module, KernelOptions options,
                                        const Constants& constants) {
  const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(module, options.entry));
  if (entry.stage != spv::ExecutionModel::GLCompute) {
    return unsupported({}, "'{}' is a {} shader, and only compute shaders can run", entry.name,
                       spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(entry.stage)));
  }
  options.specialization = LW_TRY(bits_by_spec_id(module, constants));
  std::unique_ptr<Kernel> kernel = LW_TRY(device.create_kernel(module, options));
  PushConstants push_constants = LW_TRY(PushConstants::of(kernel->module(), kernel->entry_point()));
  return BoundKernel(device, std::move(kernel), std::move(push_constants));
}

Error BoundKernel::with_listing(Error problem, bool of_buffers) const {
  for (const spirv::Resource& each : declared_) {
    if (is_buffer(each) == of_buffers) problem.diagnostics.push_back({Severity::note, {}, "it has " + describe(each)});
  }
  return problem;
}

Result<BoundKernel::Place> BoundKernel::find(std::string_view name, bool wants_buffer) const {
  const spirv::Resource* found = nullptr;
  for (const spirv::Resource& each : declared_) {
    if (is_buffer(each) != wants_buffer || !goes_by(kernel_->module(), each, name)) continue;
    if (found != nullptr && (found->set != each.set || found->binding != each.binding)) {
      return error({}, "'{}' could be {} or {}", name, describe(*found), describe(each));
    }
    found = &each;
  }
  if (found != nullptr) return Place{found->set, found->binding};
  return with_listing(error({}, "the shader has no {} named '{}'", noun_for(wants_buffer), name), wants_buffer);
}

// Several variables may share a binding, and what is bound must suit each one that is used.
Result<std::vector<spirv::Resource>> BoundKernel::users_of(Place place, uint32_t index, bool wants_buffer) const {
  const auto is_there = [&](const spirv::Resource& each) {
    return is_buffer(each) == wants_buffer && Place{each.set, each.binding} == place;
  };
  if (std::ranges::none_of(declared_, is_there)) {
    return with_listing(
        error({}, "the shader has no {} at set {}, binding {}", noun_for(wants_buffer), place.set, place.binding),
        wants_buffer);
  }
  std::vector<spirv::Resource> users;
  std::ranges::copy_if(kernel_->entry_point().resources, std::back_inserter(users), is_there);
  for (const spirv::Resource& each : users) {
    if (index >= (each.count > 0 ? each.count : limits::array_descriptors))
      return error({}, "{} has no element {}", describe(each), index);
  }
  return users;
}

Result<> BoundKernel::bind(Place place, uint32_t index, MemoryView memory) {
  const std::vector<spirv::Resource> users = LW_TRY(users_of(place, index, true));
  const Buffer buffer = LW_TRY(as_buffer(memory));
  for (const spirv::Resource& each : users) {
    if (memory.is_const && each.writable && each.kind == spirv::ResourceKind::storage_buffer) {
      return error({}, "the shader may write to {}, but the memory is const", describe(each));
    }
    const spirv::Layout block(kernel_->module(), each.type, spirv::Packing::decorated);
    LW_TRY(check_aligned(each, buffer.data(), block.alignment()));
  }
  if (!users.empty()) bindings_.bind(place.set, place.binding, {.buffer = buffer}, index);
  return {};
}

Result<> BoundKernel::bind(Place place, uint32_t index, const std::optional<Image>& image, const Sampler& sampler) {
  const std::vector<spirv::Resource> users = LW_TRY(users_of(place, index, false));
  for (const spirv::Resource& each : users) {
    if (each.kind == spirv::ResourceKind::sampler) continue;
    if (!image) return error({}, "{} needs an image", describe(each));
    LW_TRY(check_aligned(each, image->levels[0].data, alignment_of_texels(image->format)));
  }
  if (users.empty()) return {};
  const auto& [held_image, held_sampler] = images_[{place, index}] = {image.value_or(Image()), sampler};
  bindings_.bind(place.set, place.binding, {.image = image ? &held_image : nullptr, .sampler = &held_sampler}, index);
  return {};
}

Result<uint64_t> BoundKernel::expose(MemoryView memory) {
  if (memory.is_const) return error({}, "a shader may write through a device address, but the memory is const");
  const Buffer buffer = LW_TRY(as_buffer(memory));
  const uint64_t address = LW_TRY(device_->address_of(buffer));
  bindings_.addressable.push_back(buffer);
  return address;
}

Result<> BoundKernel::dispatch(const Dispatch& dispatch) {
  bindings_.push_constants = LW_TRY(push_constants_.bytes());
  LW_TRY(check_bindings(kernel_->module(), kernel_->entry_point(), bindings_));
  return kernel_->dispatch(bindings_, dispatch);
}

}  // namespace lanewise
