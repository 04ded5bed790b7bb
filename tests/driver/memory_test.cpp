#include <fstream>

#include <sys/mman.h>
#include <sys/resource.h>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

class Memories : public DriverTest {
 protected:
  uint64_t bytes_in_use() const {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {S_TYPE(PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)};
    VkPhysicalDeviceMemoryProperties2 all = {S_TYPE(PHYSICAL_DEVICE_MEMORY_PROPERTIES_2), &budget};
    vkGetPhysicalDeviceMemoryProperties2(gpu.physical, &all);
    EXPECT_THAT(budget.heapBudget[0],
                testing::AllOf(testing::Gt(0), testing::Le(all.memoryProperties.memoryHeaps[0].size)));
    return budget.heapUsage[0];
  }
  uint64_t largest_allocation() const {
    return gpu.properties_of<VkPhysicalDeviceVulkan11Properties>(S_TYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES))
        .maxMemoryAllocationSize;
  }
};

TEST_F(Memories, BuffersAliasAtOffsetsAndAMappingMayStartAnywhere) {
  const VkDeviceMemory shared = memory(1024);
  const std::array buffers = {unbound_buffer(1024), unbound_buffer(8)};
  const VkBindBufferMemoryInfo binds[] = {{S_TYPE(BIND_BUFFER_MEMORY_INFO), nullptr, buffers[0], shared, 0},
                                          {S_TYPE(BIND_BUFFER_MEMORY_INFO), nullptr, buffers[1], shared, 256}};
  EXPECT_VK(vkBindBufferMemory2(device, 2, binds));
  run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, buffers[0], 0, VK_WHOLE_SIZE, 1);
    barrier(commands);
    vkCmdFillBuffer(commands, buffers[1], 0, VK_WHOLE_SIZE, 2);
  });
  EXPECT_EQ(reinterpret_cast<uintptr_t>(map(shared)) % gpu.properties.limits.minMemoryMapAlignment, 0);
  const VkMappedMemoryRange range = {S_TYPE(MAPPED_MEMORY_RANGE), nullptr, shared, 0, VK_WHOLE_SIZE};
  EXPECT_VK(vkInvalidateMappedMemoryRanges(device, 1, &range));
  EXPECT_VK(vkFlushMappedMemoryRanges(device, 1, &range));
  vkUnmapMemory(device, shared);
  uint32_t* words = nullptr;
  EXPECT_VK(vkMapMemory(device, shared, 252, 16, 0, reinterpret_cast<void**>(&words)));
  EXPECT_EQ(Words(words, words + 4), (Words{1, 2, 2, 1}));
}

TEST_F(Memories, EachWayToAskForRequirementsAgrees) {
  const VkBufferCreateInfo buffer_info = {S_TYPE(BUFFER_CREATE_INFO), nullptr, 0, 1001,
                                          VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  const VkImageCreateInfo image_info = ImageShape{.extent = {5, 3, 1}, .levels = 3, .layers = 2}.info();
  const VkBufferMemoryRequirementsInfo2 of_buffer = {S_TYPE(BUFFER_MEMORY_REQUIREMENTS_INFO_2), nullptr,
                                                     make(vkCreateBuffer, vkDestroyBuffer, buffer_info)};
  const VkImageMemoryRequirementsInfo2 of_image = {S_TYPE(IMAGE_MEMORY_REQUIREMENTS_INFO_2), nullptr,
                                                   make(vkCreateImage, vkDestroyImage, image_info)};
  VkMemoryDedicatedRequirements dedicated = {S_TYPE(MEMORY_DEDICATED_REQUIREMENTS), nullptr, VK_TRUE, VK_TRUE};
  VkMemoryRequirements2 made = {S_TYPE(MEMORY_REQUIREMENTS_2), &dedicated};
  VkMemoryRequirements2 planned = {S_TYPE(MEMORY_REQUIREMENTS_2)};
  VkMemoryRequirements plain = {};
  const auto expect_agreement = [&](uint64_t least) {
    EXPECT_GE(plain.size, least);
    for (const VkMemoryRequirements& each : {made.memoryRequirements, planned.memoryRequirements})
      EXPECT_THAT(each, testing::FieldsAre(plain.size, plain.alignment, 1));
    EXPECT_FALSE(dedicated.requiresDedicatedAllocation);
  };

  const VkDeviceBufferMemoryRequirements buffer_plan = {S_TYPE(DEVICE_BUFFER_MEMORY_REQUIREMENTS), nullptr,
                                                        &buffer_info};
  vkGetBufferMemoryRequirements(device, of_buffer.buffer, &plain);
  vkGetBufferMemoryRequirements2(device, &of_buffer, &made);
  vkGetDeviceBufferMemoryRequirements(device, &buffer_plan, &planned);
  expect_agreement(1001);
  EXPECT_EQ(plain.alignment % gpu.properties.limits.minStorageBufferOffsetAlignment, 0);

  const VkDeviceImageMemoryRequirements image_plan = {S_TYPE(DEVICE_IMAGE_MEMORY_REQUIREMENTS), nullptr, &image_info};
  vkGetImageMemoryRequirements(device, of_image.image, &plain);
  vkGetImageMemoryRequirements2(device, &of_image, &made);
  vkGetDeviceImageMemoryRequirements(device, &image_plan, &planned);
  expect_agreement(4 * 2 * (15 + 2 + 1));
  const VkMemoryDedicatedAllocateInfo own_memory = {S_TYPE(MEMORY_DEDICATED_ALLOCATE_INFO), nullptr, of_image.image};
  const VkBindImageMemoryInfo bind = {S_TYPE(BIND_IMAGE_MEMORY_INFO), nullptr, of_image.image,
                                      memory(plain.size, &own_memory)};
  EXPECT_VK(vkBindImageMemory2(device, 1, &bind));
}

TEST_F(Memories, TheBudgetCountsWhatIsAllocated) {
  const uint64_t before = bytes_in_use();
  {
    Client other;
    other.memory(5 << 20);
    EXPECT_EQ(bytes_in_use(), before + (5 << 20));
  }
  EXPECT_EQ(bytes_in_use(), before);
}

// No page is touched, so this costs only addresses.
TEST_F(Memories, AFullHeapIsAnErrorCode) {
  const VkMemoryAllocateInfo info = {S_TYPE(MEMORY_ALLOCATE_INFO), nullptr, 1 << 30, 0};
  VkPhysicalDeviceMemoryProperties heaps;
  vkGetPhysicalDeviceMemoryProperties(gpu.physical, &heaps);
  VkResult result = VK_SUCCESS;
  for (uint64_t total = 0; result == VK_SUCCESS && total <= heaps.memoryHeaps[0].size; total += info.allocationSize) {
    VkDeviceMemory made = {};
    result = vkAllocateMemory(device, &info, nullptr, &made);
    if (result == VK_SUCCESS) own(made, vkFreeMemory);
  }
  EXPECT_EQ(result, VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST_F(Memories, WhatIsTooLargeIsAnErrorCode) {
  Gpu plain({.is_validated = false});
  const VkMemoryAllocateInfo allocation = {S_TYPE(MEMORY_ALLOCATE_INFO), nullptr, largest_allocation() + 1, 0};
  VkDeviceMemory no_memory = {};
  EXPECT_EQ(vkAllocateMemory(plain.device, &allocation, nullptr, &no_memory), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  const VkImageCreateInfo vast = ImageShape{.extent = {16'384, 16'384, 1}, .layers = 2048}.info();
  VkImage no_image = {};
  EXPECT_EQ(vkCreateImage(plain.device, &vast, nullptr, &no_image), VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

// A sanitizer's allocator ends the process, and does not throw.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST(HostMemory, RunningOutIsAnErrorCode) {
  Gpu gpu({.is_validated = false});
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit usual = {};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit tight = {pages * getpagesize() + (256 << 20), usual.rlim_max};
  const VkQueryPoolCreateInfo queries = {S_TYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 1 << 28};
  const VkMemoryAllocateInfo allocation = {S_TYPE(MEMORY_ALLOCATE_INFO), nullptr, 1 << 30, 0};
  VkQueryPool pool = {};
  VkDeviceMemory memory = {};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  EXPECT_EQ(vkCreateQueryPool(gpu.device, &queries, nullptr, &pool), VK_ERROR_OUT_OF_HOST_MEMORY);
  EXPECT_EQ(vkAllocateMemory(gpu.device, &allocation, nullptr, &memory), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  setrlimit(RLIMIT_AS, &usual);
}
#endif

TEST_F(Memories, AShaderReachesTheEndOfTheLargestRange) {
  const uint64_t size = gpu.properties.limits.maxStorageBufferRange;
  const MappedBuffer vast = {unbound_buffer(size), memory(size)};
  EXPECT_VK(vkBindBufferMemory(device, vast.handle, vast.memory, 0));
  uint32_t* const end = reinterpret_cast<uint32_t*>(map(vast.memory) + size);
  std::ranges::copy(counting(8, 1), end - 8);
  EXPECT_EQ(results_of(R"(layout(binding = 1) buffer B { uint v[]; };
                          void main() { results[id] = v[v.length() - 8 + id]++; })",
                       {{storage(vast)}}, 8, 8),
            counting(8, 1));
  EXPECT_EQ(Words(end - 8, end), counting(8, 2));
}

TEST_F(Memories, AddressesLinkBuffersAndMayBeOffset) {
  const MappedBuffer last = buffer({0, 0, 0, 0, 0, 0, 30, 0});
  const uint64_t inside_last = address_of(last.handle) + 16;
  const MappedBuffer first =
      buffer({static_cast<uint32_t>(inside_last), static_cast<uint32_t>(inside_last >> 32), 12, 0});
  const Program walk = program({set_layout({{0}})}, R"(
      layout(buffer_reference) buffer Node { Node next; uint value; };
      layout(push_constant) uniform Push { Node head; };
      void main() { for (Node at = head; uint64_t(at) != 0; at = at.next) results[0] += at.value++; })");
  const VkDeviceAddress head = address_of(first.handle);
  EXPECT_EQ(results_of(walk, 1,
                       [&](VkCommandBuffer commands) {
                         vkCmdPushConstants(commands, walk.layout, compute_stage, 0, sizeof head, &head);
                         vkCmdDispatch(commands, 1, 1, 1);
                       }),
            Words{42});
  EXPECT_EQ(last.words[6], 31);
}

TEST_F(Memories, ImportedMemoryIsTheHostsOwn) {
  constexpr VkExternalMemoryHandleTypeFlagBits kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  const size_t size =
      std::max<size_t>(getpagesize(), gpu.properties_of<VkPhysicalDeviceExternalMemoryHostPropertiesEXT>(
                                             S_TYPE(PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT))
                                          .minImportedHostPointerAlignment);
  // Nothing may be read past its end.
  auto* words = static_cast<uint32_t*>(mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(words, size, PROT_READ | PROT_WRITE), 0);
  std::ranges::copy(counting(size / 4), words);

  VkPhysicalDeviceExternalBufferInfo asked = {S_TYPE(PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO), nullptr, 0,
                                              VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, kind};
  VkExternalBufferProperties answer = {S_TYPE(EXTERNAL_BUFFER_PROPERTIES)};
  vkGetPhysicalDeviceExternalBufferProperties(gpu.physical, &asked, &answer);
  EXPECT_EQ(answer.externalMemoryProperties.externalMemoryFeatures, VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
  asked.handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  vkGetPhysicalDeviceExternalBufferProperties(gpu.physical, &asked, &answer);
  EXPECT_EQ(answer.externalMemoryProperties.externalMemoryFeatures, 0);
  VkMemoryHostPointerPropertiesEXT types = {S_TYPE(MEMORY_HOST_POINTER_PROPERTIES_EXT)};
  EXPECT_VK(EXTENSION(vkGetMemoryHostPointerPropertiesEXT)(device, kind, words, &types));
  EXPECT_EQ(types.memoryTypeBits, 1);
  {
    Client importer;
    const VkImportMemoryHostPointerInfoEXT import = {S_TYPE(IMPORT_MEMORY_HOST_POINTER_INFO_EXT), nullptr, kind, words};
    const VkExternalMemoryBufferCreateInfo external = {S_TYPE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO), nullptr, kind};
    const MappedBuffer imported = {importer.unbound_buffer(size, &external), importer.memory(size, &import)};
    EXPECT_VK(vkBindBufferMemory(device, imported.handle, imported.memory, 0));
    const uint32_t tail = size / 4 - 4;
    EXPECT_EQ(importer.results_of("layout(binding = 1) buffer B { uint v[]; }; void main() { results[id] = v[id]++; }",
                                  {{storage(imported, size - 16)}}, 6, 6),
              (Words{tail, tail + 1, tail + 2, tail + 3, 0, 0}));
  }
  EXPECT_EQ(words[size / 4 - 1], size / 4);
  munmap(words, 2 * size);
}

}  // namespace
}  // namespace lanewise::driver_test
