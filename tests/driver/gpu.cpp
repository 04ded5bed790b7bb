#include "driver/gpu.h"

#include <cstdlib>
#include <memory>
#include <utility>

namespace lanewise::driver_test {
namespace {

#ifdef __SANITIZE_THREAD__
// The sanitizer cannot see the layer's atomics, and takes what they order for races.
constexpr bool can_validate = false;
#else
constexpr bool can_validate = true;
#endif

std::unique_ptr<Gpu> usual_gpu;

// The layer reports what a test has leaked when the device is destroyed.
class DriverEnvironment : public testing::Environment {
 public:
  void SetUp() override {
    unsetenv("VK_INSTANCE_LAYERS");
    setenv("VK_LAYER_VALIDATE_SYNC", "1", 1);
    setenv("NODEVICE_SELECT", "1", 1);  // Mesa's implicit layer looks for a display
    setenv("LANEWISE_CACHE", "off", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  }
  void TearDown() override { usual_gpu.reset(); }
};

const testing::Environment* const driver_environment = testing::AddGlobalTestEnvironment(new DriverEnvironment);

}  // namespace

std::string lanewise_manifest() { return LANEWISE_BINARY_DIR "/share/vulkan/icd.d/lanewise_icd.json"; }

std::string lavapipe_manifest() {
  const char* chosen = std::getenv("VK_ICD_FILENAMES");
  return chosen != nullptr ? chosen : "/usr/share/vulkan/icd.d/lvp_icd." LANEWISE_PROCESSOR ".json";
}

Gpu::Gpu(const GpuOptions& options) {
  open_instance(options);
  std::array<VkPhysicalDevice, 4> all = {};
  uint32_t count = all.size();
  EXPECT_VK(vkEnumeratePhysicalDevices(instance, &count, all.data()));
  for (uint32_t index = 0; index < count && physical == VK_NULL_HANDLE; ++index) {
    vkGetPhysicalDeviceProperties(all[index], &properties);
    if (std::string_view(properties.deviceName).starts_with(options.name)) physical = all[index];
  }
  if (physical == VK_NULL_HANDLE) throw std::runtime_error("no device is called " + options.name);
  open_device();
}

Gpu::~Gpu() {
  const Gpu& gpu = *this;
  vkDestroyDevice(device, nullptr);
  EXTENSION(vkDestroyDebugUtilsMessengerEXT)(instance, messenger_, nullptr);
  vkDestroyInstance(instance, nullptr);
}

Gpu& Gpu::usual() {
  if (!usual_gpu) usual_gpu = std::make_unique<Gpu>();
  return *usual_gpu;
}

void Gpu::open_instance(const GpuOptions& options) {
  setenv("VK_DRIVER_FILES", options.manifests.c_str(), 1);
  const VkApplicationInfo application = {.sType = S_TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info = {S_TYPE(INSTANCE_CREATE_INFO),         nullptr, 0, &application,
                                     options.is_validated && can_validate, &layer,  1, &extension};
  if (const VkResult result = vkCreateInstance(&info, nullptr, &instance); result != VK_SUCCESS)
    throw std::runtime_error("vkCreateInstance gave " + std::to_string(result));
  const VkDebugUtilsMessengerCreateInfoEXT wishes = {
      .sType = S_TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = hear,
      .pUserData = this};
  const Gpu& gpu = *this;
  EXPECT_VK(EXTENSION(vkCreateDebugUtilsMessengerEXT)(instance, &wishes, nullptr, &messenger_));
}

void Gpu::open_device() {
  VkPhysicalDeviceTexelBufferAlignmentFeaturesEXT texels = {
      S_TYPE(PHYSICAL_DEVICE_TEXEL_BUFFER_ALIGNMENT_FEATURES_EXT)};
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT wide = {
      S_TYPE(PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT), &texels};
  VkPhysicalDeviceVulkan13Features of_1_3 = {S_TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
  VkPhysicalDeviceVulkan12Features of_1_2 = {S_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &of_1_3};
  VkPhysicalDeviceVulkan11Features of_1_1 = {S_TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &of_1_2};
  VkPhysicalDeviceFeatures2 features = {S_TYPE(PHYSICAL_DEVICE_FEATURES_2), &of_1_1};
  std::vector<const char*> extensions;
  if (std::string_view(properties.deviceName).starts_with("Lanewise")) {
    of_1_3.pNext = &wide;
    extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
                  VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, VK_EXT_TEXEL_BUFFER_ALIGNMENT_EXTENSION_NAME,
                  VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME};
  }
  vkGetPhysicalDeviceFeatures2(physical, &features);

  std::array<VkQueueFamilyProperties, 4> families = {};
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
  const std::array<float, 16> priorities = {};
  std::vector<VkDeviceQueueCreateInfo> wanted;
  for (uint32_t family = 0; family < count; ++family) {
    wanted.push_back(
        {S_TYPE(DEVICE_QUEUE_CREATE_INFO), nullptr, 0, family, families[family].queueCount, priorities.data()});
  }
  const VkDeviceCreateInfo info = {.sType = S_TYPE(DEVICE_CREATE_INFO),
                                   .pNext = &features,
                                   .queueCreateInfoCount = count,
                                   .pQueueCreateInfos = wanted.data(),
                                   .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                   .ppEnabledExtensionNames = extensions.data()};
  if (const VkResult result = vkCreateDevice(physical, &info, nullptr, &device); result != VK_SUCCESS)
    throw std::runtime_error("vkCreateDevice gave " + std::to_string(result));
  for (uint32_t family = 0; family < count; ++family) {
    queues.emplace_back(families[family].queueCount);
    for (uint32_t index = 0; index < queues[family].size(); ++index)
      vkGetDeviceQueue(device, family, index, &queues[family][index]);
  }
}

VkFormatProperties3 Gpu::features_of(VkFormat format) const {
  VkFormatProperties3 wide = {S_TYPE(FORMAT_PROPERTIES_3)};
  VkFormatProperties2 narrow = {S_TYPE(FORMAT_PROPERTIES_2), &wide};
  vkGetPhysicalDeviceFormatProperties2(physical, format, &narrow);
  return wide;
}

void Gpu::expect_messages(const std::string& id) {
  const std::lock_guard lock(mutex_);
  expected_id_ = id;
}

std::vector<std::string> Gpu::take_messages() {
  const std::lock_guard lock(mutex_);
  expected_id_.clear();
  return std::exchange(messages_, {});
}

VkBool32 Gpu::hear(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT* message, void* gpu) {
  Gpu& self = *static_cast<Gpu*>(gpu);
  const std::string id = message->pMessageIdName != nullptr ? message->pMessageIdName : "";
  // Vulkan has blits only on a graphics queue. The driver does them on any.
  if (id.starts_with("VUID-vkCmdBlitImage") && id.ends_with("-commandBuffer-cmdpool")) return VK_FALSE;
  const std::lock_guard lock(self.mutex_);
  if (!self.expected_id_.empty() && id.find(self.expected_id_) != std::string::npos) {
    self.messages_.emplace_back(message->pMessage);
  } else {
    ADD_FAILURE() << id << ": " << message->pMessage;
  }
  return VK_FALSE;
}

}  // namespace lanewise::driver_test
