// Devices and kernels, and running them.
#include "api/c/kernels.h"

#include <bit>

#include "api/c/modules.h"
#include "api/devices.h"
#include "base/limits.h"
#include "base/text.h"

struct lanewise_stop {
  lanewise::DispatchControl control;
};

namespace lanewise::c {
namespace {

Result<std::unique_ptr<lanewise_device>> new_device(std::string_view name, uint32_t threads, uint32_t subgroup_size) {
  if (threads > limits::threads) return error({}, "{} threads is more than the limit of {}", threads, limits::threads);
  if (subgroup_size != 0 && (!std::has_single_bit(subgroup_size) || subgroup_size > SubgroupSizes().largest)) {
    return error({}, "the subgroup size is {}, but must be a power of two up to {}", subgroup_size,
                 SubgroupSizes().largest);
  }
  const auto shared = std::make_shared<SharedDevice>();
  shared->device =
      LW_TRY(open_device(name, {subgroup_size != 0 ? subgroup_size : DeviceOptions().subgroup_size, threads}));
  shared->subgroup_size = subgroup_size;
  shared->is_vulkan = is_vulkan_device(name);
  return std::make_unique<lanewise_device>(lanewise_device{shared});
}

std::optional<AnyNumber> number_in(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (const auto whole = whole_text_as<int64_t>(text)) return *whole;
  if (const auto large = whole_text_as<uint64_t>(text)) return *large;
  if (const auto real = whole_text_as<double>(text)) return *real;
  return std::nullopt;
}

Result<BoundKernel::Constants> constants_of(const char* const* list) {
  BoundKernel::Constants constants;
  for (const std::string_view text : texts_of(list)) {
    const size_t equals = text.find('=');
    const std::optional<AnyNumber> value = equals != text.npos ? number_in(text.substr(equals + 1)) : std::nullopt;
    if (!value) return error({}, "a specialisation constant is given as NAME=NUMBER, not as '{}'", text);
    if (!constants.emplace(text.substr(0, equals), *value).second) {
      return error({}, "the specialisation constant '{}' is given twice", text.substr(0, equals));
    }
  }
  return constants;
}

spirv::Module copy_of(const lanewise_module& shared) {
  const std::lock_guard lock(shared.mutex);
  return shared.module.clone();
}

Result<std::unique_ptr<lanewise_kernel>> new_kernel(const lanewise_device* device, const lanewise_module* given,
                                                    const char* entry, const char* const* constants) {
  LW_TRY(require({{device, "device"}, {given, "module"}}));
  const spirv::Module module = copy_of(*given);
  SharedDevice& shared = *device->shared;
  const KernelOptions options = {.entry = entry != nullptr ? entry : "", .subgroup_size = shared.subgroup_size};
  const std::unique_lock turn = shared.take_turn();
  Result<BoundKernel> bound = BoundKernel::create(*shared.device, module, options, LW_TRY(constants_of(constants)));
  if (!bound) return located(bound.error(), module.origin());
  return std::unique_ptr<lanewise_kernel>(new lanewise_kernel{device->shared, std::move(*bound), module.origin()});
}

}  // namespace
}  // namespace lanewise::c

lanewise_error* lanewise_device_open(const char* name, uint32_t threads, uint32_t subgroup_size,
                                     lanewise_device** device) {
  return lanewise::c::create(
      device, [&] { return lanewise::c::new_device(name != nullptr ? name : "", threads, subgroup_size); });
}

void lanewise_device_free(lanewise_device* device) { delete device; }

lanewise_error* lanewise_kernel_create(lanewise_device* device, const lanewise_module* module, const char* entry,
                                       const char* const* constants, lanewise_kernel** kernel) {
  return lanewise::c::create(kernel, [&] { return lanewise::c::new_kernel(device, module, entry, constants); });
}

void lanewise_kernel_workgroup_size(const lanewise_kernel* kernel, uint32_t size[3]) {
  if (kernel != nullptr && size != nullptr)
    std::ranges::copy(kernel->bound.kernel().entry_point().workgroup_size, size);
}

void lanewise_kernel_free(lanewise_kernel* kernel) {
  if (kernel == nullptr) return;
  const std::shared_ptr<lanewise::c::SharedDevice> device = kernel->device;
  const std::unique_lock turn = device->take_turn();
  delete kernel;
}

void lanewise_listen(lanewise_kernel* kernel, lanewise_listener listener, void* context) {
  if (kernel == nullptr) return;
  const std::lock_guard lock(kernel->mutex);
  kernel->listener = listener;
  kernel->listeners_context = context;
}

lanewise_error* lanewise_stop_create(lanewise_stop** stop) {
  return lanewise::c::create(
      stop, []() -> lanewise::Result<std::unique_ptr<lanewise_stop>> { return std::make_unique<lanewise_stop>(); });
}

void lanewise_cancel(lanewise_stop* stop) {
  if (stop != nullptr) stop->control.stop_requested = 1;
}

void lanewise_stop_free(lanewise_stop* stop) { delete stop; }

lanewise_error* lanewise_dispatch(lanewise_kernel* kernel, uint32_t x, uint32_t y, uint32_t z, lanewise_stop* stop) {
  return lanewise::c::with_kernel(kernel, [&](lanewise::BoundKernel& bound) {
    const auto tell = [kernel](std::string_view message) {
      if (kernel->listener != nullptr) kernel->listener(kernel->listeners_context, std::string(message).c_str());
    };
    const std::unique_lock turn = kernel->device->take_turn();
    return bound.dispatch({{x, y, z}, stop != nullptr ? &stop->control : nullptr, tell});
  });
}
