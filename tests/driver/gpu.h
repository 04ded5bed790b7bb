// An instance and a device, opened through the loader as any program would.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <vulkan/vulkan.h>

#define S_TYPE(name) VK_STRUCTURE_TYPE_##name
#define EXPECT_VK(call) EXPECT_EQ(call, VK_SUCCESS)
// The loader exports no command of an extension.
#define EXTENSION(name) reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(gpu.instance, #name))

namespace lanewise::driver_test {

// Lavapipe leaks, and the thread sanitizer cannot see how it orders its threads.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool can_use_lavapipe = false;
#else
constexpr bool can_use_lavapipe = true;
#endif

// The manifests of the two drivers.
std::string lanewise_manifest();
std::string lavapipe_manifest();

struct GpuOptions {
  std::string manifests = lanewise_manifest();
  std::string name = "Lanewise";  // how the device's starts
  bool is_validated = true;
};

// Every feature is on. A warning or an error from the validation layer or the driver fails the test that is running.
class Gpu {
 public:
  explicit Gpu(const GpuOptions& options = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;

  // The one that tests share.
  static Gpu& usual();

  // Messages with that id are kept until they are taken, and fail nothing.
  void expect_messages(const std::string& id);
  std::vector<std::string> take_messages();

  template <typename Properties>
  Properties properties_of(VkStructureType type) const {
    Properties wanted = {type};
    VkPhysicalDeviceProperties2 all = {S_TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &wanted};
    vkGetPhysicalDeviceProperties2(physical, &all);
    return wanted;
  }
  VkFormatProperties3 features_of(VkFormat format) const;

  VkInstance instance = {};
  VkPhysicalDevice physical = {};
  VkPhysicalDeviceProperties properties = {};
  VkDevice device = {};
  std::vector<std::vector<VkQueue>> queues;  // by family

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL hear(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                             const VkDebugUtilsMessengerCallbackDataEXT* message, void* gpu);
  void open_instance(const GpuOptions& options);
  void open_device();

  VkDebugUtilsMessengerEXT messenger_ = {};
  std::mutex mutex_;
  std::string expected_id_;
  std::vector<std::string> messages_;
};

}  // namespace lanewise::driver_test
