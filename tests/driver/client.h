// Short ways to make and use Vulkan's objects. A Client owns what it makes.
#pragma once

#include <functional>
#include <span>

#include "driver/gpu.h"

namespace lanewise::driver_test {

using Words = std::vector<uint32_t>;
using Recording = std::function<void(VkCommandBuffer)>;

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkPipelineBindPoint compute_point = VK_PIPELINE_BIND_POINT_COMPUTE;
constexpr VkShaderStageFlagBits compute_stage = VK_SHADER_STAGE_COMPUTE_BIT;
constexpr VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT;
constexpr VkImageSubresourceRange whole_image = {color, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
constexpr VkImageUsageFlags transfers = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr uint64_t forever = UINT64_MAX;

// first, first + 1, and so on.
Words counting(uint32_t count, uint32_t first = 0);
Words bits_of(const std::vector<float>& numbers);
std::vector<float> floats_of(const Words& bits);

// After a header that declares `uint results[]` at set 0, binding 0, `id`, and `put`, which writes a vector's bits.
Words compile(const std::string& glsl, const std::string& local_size = "local_size_x = 1");

// Everything before it happens before everything after it, on the host too.
void barrier(VkCommandBuffer commands);

struct MappedBuffer {
  Words read() const { return {words.begin(), words.end()}; }

  VkBuffer handle = {};
  VkDeviceMemory memory = {};
  std::span<uint32_t> words;
};

struct ImageShape {
  VkImageCreateInfo info() const;
  VkExtent3D extent_at(uint32_t level) const;

  VkFormat format = VK_FORMAT_R32_UINT;
  VkImageType type = VK_IMAGE_TYPE_2D;
  VkExtent3D extent = {4, 4, 1};
  uint32_t levels = 1;
  uint32_t layers = 1;
  VkImageCreateFlags flags = 0;
  VkImageUsageFlags usage = transfers | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
  VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL;
  VkImageAspectFlags aspect = color;
};

// In the general layout.
struct BoundImage {
  VkImage handle = {};
  ImageShape shape;
  std::byte* memory = nullptr;
};

// What one descriptor holds.
struct Resource {
  VkWriteDescriptorSet write(VkDescriptorSet set, uint32_t binding, uint32_t element = 0) const;

  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorBufferInfo buffer = {};
  VkDescriptorImageInfo image = {};
  VkBufferView texels = {};
};

Resource storage(const MappedBuffer& buffer, VkDeviceSize offset = 0, VkDeviceSize range = VK_WHOLE_SIZE);
Resource storage(VkImageView view);
// Without a sampler, a sampled image.
Resource sampled(VkImageView view, VkSampler sampler = {});
Resource as(VkDescriptorType type, Resource resource);

struct Slot {
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  uint32_t count = 1;
  VkDescriptorBindingFlags flags = 0;
  const VkSampler* samplers = nullptr;
};

struct Program {
  // Binds the pipeline, and those sets from 0 on.
  void bind(VkCommandBuffer commands, const std::vector<VkDescriptorSet>& sets = {}, const Words& offsets = {}) const;

  VkPipelineLayout layout = {};
  VkPipeline pipeline = {};
};

struct Point {
  VkSemaphore semaphore = {};
  uint64_t value = 0;
};

class Client {
 public:
  explicit Client(Gpu& on = Gpu::usual()) : gpu(on), device(on.device), queue(on.queues[0][0]) {}
  ~Client();
  Client(const Client&) = delete;

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const std::type_identity_t<Info>& info) {
    Handle handle = {};
    EXPECT_VK(create(device, &info, nullptr, &handle));
    return own(handle, destroy);
  }
  template <typename Handle>
  Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
    cleanups_.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkDeviceMemory memory(VkDeviceSize size, const void* next = nullptr);
  std::byte* map(VkDeviceMemory memory);
  VkBuffer unbound_buffer(VkDeviceSize size, const void* next = nullptr);
  MappedBuffer buffer(const Words& contents);
  VkDeviceAddress address_of(VkBuffer buffer);
  Resource texel_buffer(VkDescriptorType type, const MappedBuffer& buffer, VkFormat format, VkDeviceSize offset = 0,
                        VkDeviceSize range = VK_WHOLE_SIZE);

  BoundImage image(const ImageShape& shape);
  // All layers of one level. The last word may be padded.
  void upload(const BoundImage& image, const Words& texels, uint32_t level = 0);
  Words download(const BoundImage& image, uint32_t level = 0, uint32_t texel_bytes = 4);
  VkImageView view(const BoundImage& image, VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D,
                   VkImageSubresourceRange range = whole_image, VkComponentMapping swizzles = {},
                   VkFormat format = VK_FORMAT_UNDEFINED);
  VkSampler sampler(VkSamplerCreateInfo info = {});

  VkDescriptorSetLayout set_layout(const std::vector<Slot>& slots, VkDescriptorSetLayoutCreateFlags flags = 0);
  VkDescriptorPool descriptor_pool(uint32_t sets);
  VkDescriptorSet set(VkDescriptorSetLayout layout, uint32_t variable_count = 0);
  void write(VkDescriptorSet set, uint32_t binding, const Resource& resource, uint32_t element = 0);

  VkPipelineLayout pipeline_layout(const std::vector<VkDescriptorSetLayout>& sets);
  VkComputePipelineCreateInfo pipeline_info(VkPipelineLayout layout, const Words& code);
  Program program(const VkComputePipelineCreateInfo& info, VkPipelineCache cache = {});
  Program program(const std::vector<VkDescriptorSetLayout>& sets, const std::string& glsl);

  VkCommandPool command_pool(uint32_t family = 0);
  // It begins and ends with a barrier.
  VkCommandBuffer record(const Recording& recording, uint32_t family = 0,
                         VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  VkFence fence(VkFenceCreateFlags flags = 0);
  VkSemaphore timeline(uint64_t value = 0);
  VkSemaphore binary_semaphore();
  // Gives a fence for it. The commands may be null.
  VkFence submit(VkQueue to, VkCommandBuffer commands, const std::vector<Point>& waits = {},
                 const std::vector<Point>& signals = {});
  void signal(Point point);
  void wait(VkFence fence);
  void run(const Recording& recording);

  // The first `count` results of one workgroup, with those arrays of resources at the bindings from 1 on.
  Words results_of(const std::string& glsl, const std::vector<std::vector<Resource>>& bindings, uint32_t count,
                   uint32_t invocations = 1);
  // For a pipeline whose only set has the layout `set_layout({{0}})`.
  Words results_of(const Program& program, uint32_t count, const Recording& dispatch = {});

  Gpu& gpu;
  VkDevice device;
  VkQueue queue;

 private:
  std::vector<std::function<void()>> cleanups_;
};

class DriverTest : public testing::Test, public Client {};

}  // namespace lanewise::driver_test
