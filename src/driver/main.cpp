// What the Vulkan loader sees of the driver, and what makes it a good guest in another's process.
#include <algorithm>

#include <vulkan/vk_icd.h>

#include "driver/tables.h"

#define LANEWISE_EXPORT extern "C" __attribute__((visibility("default"))) VKAPI_ATTR

LANEWISE_EXPORT VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  constexpr uint32_t newest_known = 5;
  *version = std::min(*version, newest_known);
  return VK_SUCCESS;
}

LANEWISE_EXPORT PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return lanewise::driver::get_instance_proc_addr(instance, name);
}

// The linker sends every static destructor of the library here, and it is never unloaded. A client may well exit while
// shaders compile, or destroy its device from a static destructor of its own.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
