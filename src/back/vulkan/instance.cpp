#include "back/vulkan/instance.h"

#include <algorithm>

#include <dlfcn.h>

#include "back/vulkan/registry.h"
#include "base/error.h"

namespace lanewise::vulkan {

Result<std::shared_ptr<const Instance>> Instance::open() {
  // It is never closed, because drivers leave threads and exit handlers behind.
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  const auto find =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(loader ? dlsym(loader, "vkGetInstanceProcAddr") : nullptr);
  if (find == nullptr) {
    return unsupported({}, "Vulkan's loader cannot be opened: {}", dlerror())
        .note({}, "on Debian, it is in the package libvulkan1");
  }

  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pApplicationName = "Lanewise",
                                         .apiVersion = VK_MAKE_API_VERSION(0, 1, newest_minor, 0)};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance handle = VK_NULL_HANDLE;
  const VkResult made =
      reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &handle);
  if (made == VK_ERROR_INCOMPATIBLE_DRIVER) {
    return unsupported({}, "no Vulkan driver is installed").note({}, "on Debian, mesa-vulkan-drivers has several");
  }
  LW_TRY(check(made, "starting"));

  auto instance = std::make_shared<Instance>();
  instance->handle = handle;
#define LANEWISE_CALL(name) instance->name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));
  LANEWISE_VULKAN_CALLS(LANEWISE_CALL)
#undef LANEWISE_CALL
  return instance;
}

Instance::~Instance() { DestroyInstance(handle, nullptr); }

// None of these is Failure::unsupported, for which a job would be skipped.
Result<> check(VkResult result, std::string_view doing) {
  switch (result) {
    case VK_SUCCESS: return {};
    case VK_ERROR_DEVICE_LOST:
      return error({}, "the Vulkan device was lost while {}", doing)
          .note({}, "a GPU is reset when a shader faults or runs for too long");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return error({}, "the Vulkan device ran out of memory while {}", doing);
    case VK_ERROR_OUT_OF_HOST_MEMORY: return error({}, "the Vulkan driver ran out of host memory while {}", doing);
    default:
      const auto known = std::ranges::find(result_numbers, result, &NamedNumber::number);
      return error({}, "the Vulkan driver failed with {} while {}",
                   known != result_numbers.end() ? std::string(known->name) : std::to_string(result), doing);
  }
}

}  // namespace lanewise::vulkan
