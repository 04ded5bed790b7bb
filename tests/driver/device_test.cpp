// What the driver says of itself, and how it lives beside others.
#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

using Devices = DriverTest;

VkResult device_with(const Gpu& gpu, const void* features, const std::vector<const char*>& extensions) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {S_TYPE(DEVICE_QUEUE_CREATE_INFO), nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info = {
      S_TYPE(DEVICE_CREATE_INFO), features, 0, 1, &queue, 0, nullptr, static_cast<uint32_t>(extensions.size()),
      extensions.data()};
  VkDevice device = {};
  const VkResult result = vkCreateDevice(gpu.physical, &info, nullptr, &device);
  if (result == VK_SUCCESS) {
    EXPECT_EQ(vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR") != nullptr, !extensions.empty());
    vkDestroyDevice(device, nullptr);
  }
  return result;
}

TEST_F(Devices, ItClaimsNeitherConformanceNorGraphics) {
  const auto driver = gpu.properties_of<VkPhysicalDeviceDriverProperties>(S_TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES));
  EXPECT_THAT(driver.conformanceVersion, testing::FieldsAre(0, 0, 0, 0));
  EXPECT_STREQ(driver.driverName, "Lanewise");
  EXPECT_EQ(gpu.properties.deviceType, VK_PHYSICAL_DEVICE_TYPE_CPU);
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties2(gpu.physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties2> families(count, {S_TYPE(QUEUE_FAMILY_PROPERTIES_2)});
  vkGetPhysicalDeviceQueueFamilyProperties2(gpu.physical, &count, families.data());
  ASSERT_EQ(count, 2);
  EXPECT_EQ(families[0].queueFamilyProperties.queueFlags, VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT);
  EXPECT_EQ(families[1].queueFamilyProperties.queueFlags, VK_QUEUE_TRANSFER_BIT);
}

TEST_F(Devices, EveryExtensionOnOfferCanBeEnabledAndNoOtherFeature) {
  const Gpu plain({.is_validated = false});
  std::vector<VkExtensionProperties> offered(256);
  uint32_t count = 3;
  EXPECT_EQ(vkEnumerateDeviceExtensionProperties(plain.physical, nullptr, &count, offered.data()), VK_INCOMPLETE);
  count = offered.size();
  EXPECT_VK(vkEnumerateDeviceExtensionProperties(plain.physical, nullptr, &count, offered.data()));
  std::vector<const char*> names;
  for (uint32_t index = 0; index < count; ++index) names.push_back(offered[index].extensionName);
  EXPECT_VK(device_with(plain, nullptr, names));
  EXPECT_VK(device_with(plain, nullptr, {}));

  Gpu refusing({.is_validated = false});
  refusing.expect_messages("Loader Message");
  const VkPhysicalDeviceFeatures2 older = {S_TYPE(PHYSICAL_DEVICE_FEATURES_2), nullptr, {.geometryShader = VK_TRUE}};
  const VkPhysicalDeviceVulkan13Features newer = {.sType = S_TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                  .dynamicRendering = VK_TRUE};
  EXPECT_EQ(device_with(refusing, &older, {}), VK_ERROR_FEATURE_NOT_PRESENT);
  EXPECT_EQ(device_with(refusing, &newer, {}), VK_ERROR_FEATURE_NOT_PRESENT);
}

TEST_F(Devices, DrawingIsRefusedWithAReason) {
  Gpu plain({.is_validated = false});
  plain.expect_messages("Lanewise-unsupported");
  const VkSubpassDescription subpass = {};
  const VkRenderPassCreateInfo info = {
      .sType = S_TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1, .pSubpasses = &subpass};
  VkRenderPass pass = {};
  testing::internal::CaptureStderr();
  EXPECT_EQ(vkCreateRenderPass(plain.device, &info, nullptr, &pass), VK_ERROR_FEATURE_NOT_PRESENT);
  const std::string reason =
      "lanewise: error: vkCreateRenderPass is not supported; this driver has compute and transfer queues only";
  EXPECT_EQ(testing::internal::GetCapturedStderr(), reason + "\n");
  EXPECT_THAT(plain.take_messages(), testing::ElementsAre(reason));
}

TEST_F(Devices, AClientsOwnMessageArrivesOnce) {
  Gpu plain({.is_validated = false});
  plain.expect_messages("own");
  const VkDebugUtilsMessengerCallbackDataEXT message = {
      .sType = S_TYPE(DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT), .pMessageIdName = "own", .pMessage = "hello"};
  EXTENSION(vkSubmitDebugUtilsMessageEXT)(plain.instance, VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
                                          VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, &message);
  EXPECT_THAT(plain.take_messages(), testing::ElementsAre("hello"));
}

TEST_F(Devices, PrivateDataIsPerSlotAndEndsWithItsObject) {
  Gpu plain({.is_validated = false});
  Client owner(plain);
  const auto slot_in = [](Client& client) {
    return client.make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot, {S_TYPE(PRIVATE_DATA_SLOT_CREATE_INFO)});
  };
  const VkPrivateDataSlot lasting = slot_in(owner);
  // Later turns get the addresses of earlier ones.
  for (uint64_t turn = 1; turn <= 20; ++turn) {
    Client brief(plain);
    const auto expect_fresh = [&](VkObjectType type, const void* handle, VkPrivateDataSlot slot) {
      const auto object = reinterpret_cast<uint64_t>(handle);
      uint64_t word = 99;
      vkGetPrivateData(plain.device, type, object, slot, &word);
      EXPECT_EQ(word, 0) << type;
      EXPECT_VK(vkSetPrivateData(plain.device, type, object, slot, turn << 40));
      vkGetPrivateData(plain.device, type, object, slot, &word);
      EXPECT_EQ(word, turn << 40) << type;
    };
    const VkFence made = brief.fence();
    expect_fresh(VK_OBJECT_TYPE_FENCE, made, lasting);
    expect_fresh(VK_OBJECT_TYPE_FENCE, made, slot_in(brief));
    expect_fresh(VK_OBJECT_TYPE_DEVICE, plain.device, slot_in(brief));
    expect_fresh(VK_OBJECT_TYPE_DEVICE_MEMORY, brief.memory(4), lasting);
    expect_fresh(VK_OBJECT_TYPE_DESCRIPTOR_SET, brief.set(brief.set_layout({{0}})), lasting);
    expect_fresh(VK_OBJECT_TYPE_COMMAND_BUFFER, brief.record(barrier), lasting);
  }
}

// A library is loaded once in a process, so each order needs a new one.
void run_beside_lavapipe(const std::string& first, const std::string& second) {
  {
    const auto manifest = [](const std::string& name) {
      return name == "Lanewise" ? lanewise_manifest() : lavapipe_manifest();
    };
    Gpu earlier({manifest(first), first, false});
    const auto expect_to_work = [](Gpu& gpu, uint32_t added) {
      EXPECT_EQ(Client(gpu).results_of("void main() { results[id] = id + " + std::to_string(added) + "; }", {}, 8, 8),
                counting(8, added));
    };
    expect_to_work(earlier, 1);
    Gpu later({manifest(first) + ":" + manifest(second), second, false});
    expect_to_work(later, 2);
    expect_to_work(earlier, 3);
  }
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

TEST(Neighbours, ItSharesAProcessWithLavapipeInEitherOrder) {
  if (!can_use_lavapipe) GTEST_SKIP();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_beside_lavapipe("Lanewise", "llvmpipe"), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(run_beside_lavapipe("llvmpipe", "Lanewise"), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace lanewise::driver_test
