// Names and checks in front of a device's kernel, for the public Shader and for the C API.
#pragma once

#include "api/push_constants.h"
#include "runtime/device.h"

namespace lanewise {

// One thread may use it at a time. Its errors have no location. The device must outlive it.
class BoundKernel {
 public:
  struct Place {
    uint32_t set = 0;
    uint32_t binding = 0;

    auto operator<=>(const Place&) const = default;
  };
  // Each by its name, or by its SpecId in decimal.
  using Constants = std::map<std::string, AnyNumber>;

  // The module must be valid. `options` has no specialisation of its own.
  static Result<BoundKernel> create(Device& device, const spirv::Module& module, KernelOptions options,
                                    const Constants& constants);

  const Kernel& kernel() const { return *kernel_; }
  PushConstants& push_constants() { return push_constants_; }

  Result<Place> find_buffer(std::string_view name) const { return find(name, true); }
  Result<Place> find_image(std::string_view name) const { return find(name, false); }
  Result<> bind(Place place, uint32_t index, MemoryView memory);
  Result<> bind(Place place, uint32_t index, const std::optional<Image>& image, const Sampler& sampler);
  Result<uint64_t> expose(MemoryView memory);

  Result<> dispatch(const Dispatch& dispatch);

 private:
  BoundKernel(Device& device, std::unique_ptr<Kernel> kernel, PushConstants push_constants);

  Result<Place> find(std::string_view name, bool wants_buffer) const;
  Result<std::vector<spirv::Resource>> users_of(Place place, uint32_t index, bool wants_buffer) const;
  Error with_listing(Error problem, bool of_buffers) const;

  Device* device_;
  std::unique_ptr<Kernel> kernel_;
  PushConstants push_constants_;
  std::vector<spirv::Resource> declared_;  // used or not
  Bindings bindings_;
  std::map<std::pair<Place, uint32_t>, std::pair<Image, Sampler>> images_;  // which the bindings point at
};

bool is_buffer(const spirv::Resource& resource);

}  // namespace lanewise
