#include "driver/client.h"

#include <bit>
#include <numeric>

#include "front/glsl/compile.h"

namespace lanewise::driver_test {
namespace {

uint32_t size_of(const auto& items) { return static_cast<uint32_t>(items.size()); }

VkBufferImageCopy whole_level(const ImageShape& shape, uint32_t level) {
  return {.imageSubresource = {shape.aspect, level, 0, shape.layers}, .imageExtent = shape.extent_at(level)};
}

std::vector<VkSemaphoreSubmitInfo> submit_infos(const std::vector<Point>& points) {
  std::vector<VkSemaphoreSubmitInfo> infos;
  for (const auto& [semaphore, value] : points)
    infos.push_back({S_TYPE(SEMAPHORE_SUBMIT_INFO), nullptr, semaphore, value, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT});
  return infos;
}

}  // namespace

Words counting(uint32_t count, uint32_t first) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

Words bits_of(const std::vector<float>& numbers) {
  Words bits;
  for (const float number : numbers) bits.push_back(std::bit_cast<uint32_t>(number));
  return bits;
}

std::vector<float> floats_of(const Words& bits) {
  std::vector<float> numbers;
  for (const uint32_t word : bits) numbers.push_back(std::bit_cast<float>(word));
  return numbers;
}

Words compile(const std::string& glsl, const std::string& local_size) {
  const std::string text = R"(#version 460
    #extension GL_EXT_buffer_reference : enable
    #extension GL_EXT_nonuniform_qualifier : enable
    #extension GL_EXT_samplerless_texture_functions : enable
    #extension GL_EXT_shader_explicit_arithmetic_types : enable
    #extension GL_EXT_shader_image_load_formatted : enable
    #extension GL_EXT_shader_image_int64 : enable
    #extension GL_KHR_shader_subgroup_arithmetic : enable
    #define id gl_GlobalInvocationID.x
    layout()" + local_size +
                           R"() in;
    layout(binding = 0) buffer Results { uint results[]; };
    void put(uint at, uvec4 v) { for (uint i = 0; i < 4; ++i) results[4 * at + i] = v[i]; }
    void put(uint at, ivec4 v) { put(at, uvec4(v)); }
    void put(uint at, vec4 v) { put(at, floatBitsToUint(v)); }
    )" + glsl;
  const Result<spirv::Module> module = glsl::compile(std::make_shared<const Source>(Source{"test.comp", text}));
  if (!module) throw std::runtime_error(module.error().to_string());
  return spirv::write_binary(*module);
}

void barrier(VkCommandBuffer commands) {
  constexpr VkAccessFlags2 any = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;
  const VkMemoryBarrier2 all = {S_TYPE(MEMORY_BARRIER_2),
                                nullptr,
                                VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                any,
                                VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_2_HOST_BIT,
                                any};
  const VkDependencyInfo dependency = {S_TYPE(DEPENDENCY_INFO), nullptr, 0, 1, &all};
  vkCmdPipelineBarrier2(commands, &dependency);
}

VkImageCreateInfo ImageShape::info() const {
  return {S_TYPE(IMAGE_CREATE_INFO), nullptr, flags, type, format, extent, levels, layers,
          VK_SAMPLE_COUNT_1_BIT,     tiling,  usage};
}

VkExtent3D ImageShape::extent_at(uint32_t level) const {
  return {std::max(extent.width >> level, 1U), std::max(extent.height >> level, 1U),
          std::max(extent.depth >> level, 1U)};
}

VkWriteDescriptorSet Resource::write(VkDescriptorSet set, uint32_t binding, uint32_t element) const {
  return {S_TYPE(WRITE_DESCRIPTOR_SET), nullptr, set, binding, element, 1, type, &image, &buffer, &texels};
}

Resource storage(const MappedBuffer& buffer, VkDeviceSize offset, VkDeviceSize range) {
  return {.buffer = {buffer.handle, offset, range}};
}

Resource storage(VkImageView view) { return {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = {{}, view, general}}; }

Resource sampled(VkImageView view, VkSampler sampler) {
  return {.type = sampler ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
          .image = {sampler, view, general}};
}

Resource as(VkDescriptorType type, Resource resource) {
  resource.type = type;
  return resource;
}

void Program::bind(VkCommandBuffer commands, const std::vector<VkDescriptorSet>& sets, const Words& offsets) const {
  vkCmdBindPipeline(commands, compute_point, pipeline);
  if (sets.empty()) return;
  vkCmdBindDescriptorSets(commands, compute_point, layout, 0, size_of(sets), sets.data(), size_of(offsets),
                          offsets.data());
}

Client::~Client() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
}

VkDeviceMemory Client::memory(VkDeviceSize size, const void* next) {
  const VkMemoryAllocateFlagsInfo flags = {S_TYPE(MEMORY_ALLOCATE_FLAGS_INFO), next,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vkAllocateMemory, vkFreeMemory, {S_TYPE(MEMORY_ALLOCATE_INFO), &flags, size, 0});
}

std::byte* Client::map(VkDeviceMemory memory) {
  void* data = nullptr;
  EXPECT_VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &data));
  return static_cast<std::byte*>(data);
}

VkBuffer Client::unbound_buffer(VkDeviceSize size, const void* next) {
  constexpr VkBufferUsageFlags usage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
  return make(vkCreateBuffer, vkDestroyBuffer, {S_TYPE(BUFFER_CREATE_INFO), next, 0, size, usage});
}

MappedBuffer Client::buffer(const Words& contents) {
  MappedBuffer made = {unbound_buffer(4 * contents.size())};
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, made.handle, &needs);
  made.memory = memory(needs.size);
  EXPECT_VK(vkBindBufferMemory(device, made.handle, made.memory, 0));
  made.words = {reinterpret_cast<uint32_t*>(map(made.memory)), contents.size()};
  std::ranges::copy(contents, made.words.begin());
  return made;
}

VkDeviceAddress Client::address_of(VkBuffer buffer) {
  const VkBufferDeviceAddressInfo info = {S_TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, buffer};
  return vkGetBufferDeviceAddress(device, &info);
}

Resource Client::texel_buffer(VkDescriptorType type, const MappedBuffer& buffer, VkFormat format, VkDeviceSize offset,
                              VkDeviceSize range) {
  // A view's format must suit every usage of its buffer, so this makes another over the same memory.
  const VkBufferUsageFlags usage = type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                                       ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
                                       : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
  const VkBuffer alias =
      make(vkCreateBuffer, vkDestroyBuffer, {S_TYPE(BUFFER_CREATE_INFO), nullptr, 0, buffer.words.size_bytes(), usage});
  EXPECT_VK(vkBindBufferMemory(device, alias, buffer.memory, 0));
  return {.type = type,
          .texels = make(vkCreateBufferView, vkDestroyBufferView,
                         {S_TYPE(BUFFER_VIEW_CREATE_INFO), nullptr, 0, alias, format, offset, range})};
}

BoundImage Client::image(const ImageShape& shape) {
  const VkImage handle = make(vkCreateImage, vkDestroyImage, shape.info());
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, handle, &needs);
  const VkDeviceMemory bound = memory(needs.size);
  EXPECT_VK(vkBindImageMemory(device, handle, bound, 0));
  const VkImageMemoryBarrier to_general = {.sType = S_TYPE(IMAGE_MEMORY_BARRIER),
                                           .newLayout = general,
                                           .image = handle,
                                           .subresourceRange = {shape.aspect, 0, shape.levels, 0, shape.layers}};
  run([&](VkCommandBuffer commands) {
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &to_general);
  });
  return {handle, shape, shape.tiling == VK_IMAGE_TILING_LINEAR ? map(bound) : nullptr};
}

void Client::upload(const BoundImage& image, const Words& texels, uint32_t level) {
  const VkBufferImageCopy region = whole_level(image.shape, level);
  const VkBuffer source = buffer(texels).handle;
  run([&](VkCommandBuffer commands) { vkCmdCopyBufferToImage(commands, source, image.handle, general, 1, &region); });
}

Words Client::download(const BoundImage& image, uint32_t level, uint32_t texel_bytes) {
  const VkBufferImageCopy region = whole_level(image.shape, level);
  const auto [width, height, depth] = region.imageExtent;
  const MappedBuffer target = buffer(Words((width * height * depth * image.shape.layers * texel_bytes + 3) / 4));
  run([&](VkCommandBuffer commands) {
    vkCmdCopyImageToBuffer(commands, image.handle, general, target.handle, 1, &region);
  });
  return target.read();
}

VkImageView Client::view(const BoundImage& image, VkImageViewType type, VkImageSubresourceRange range,
                         VkComponentMapping swizzles, VkFormat format) {
  range.aspectMask = image.shape.aspect;
  return make(vkCreateImageView, vkDestroyImageView,
              {S_TYPE(IMAGE_VIEW_CREATE_INFO), nullptr, 0, image.handle, type,
               format != VK_FORMAT_UNDEFINED ? format : image.shape.format, swizzles, range});
}

VkSampler Client::sampler(VkSamplerCreateInfo info) {
  info.sType = S_TYPE(SAMPLER_CREATE_INFO);
  return make(vkCreateSampler, vkDestroySampler, info);
}

VkDescriptorSetLayout Client::set_layout(const std::vector<Slot>& slots, VkDescriptorSetLayoutCreateFlags flags) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorBindingFlags> own_flags;
  for (const Slot& slot : slots) {
    bindings.push_back({slot.binding, slot.type, slot.count, compute_stage, slot.samplers});
    own_flags.push_back(slot.flags);
    if ((slot.flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT) != 0)
      flags |= VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
  }
  const VkDescriptorSetLayoutBindingFlagsCreateInfo next = {S_TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
                                                            nullptr, size_of(slots), own_flags.data()};
  return make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
              {S_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), &next, flags, size_of(slots), bindings.data()});
}

VkDescriptorPool Client::descriptor_pool(uint32_t sets) {
  constexpr uint32_t plenty = 1 << 17;
  const uint32_t count = std::string_view(gpu.properties.deviceName).starts_with("Lanewise") ? plenty : 256;
  std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, count}};
  for (int type = VK_DESCRIPTOR_TYPE_SAMPLER; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC; ++type)
    sizes.push_back({static_cast<VkDescriptorType>(type), count});
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {S_TYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO),
                                                               nullptr, 16};
  return make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
              {S_TYPE(DESCRIPTOR_POOL_CREATE_INFO), &blocks,
               VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT | VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
               sets, size_of(sizes), sizes.data()});
}

VkDescriptorSet Client::set(VkDescriptorSetLayout layout, uint32_t variable_count) {
  const VkDescriptorSetVariableDescriptorCountAllocateInfo count = {
      S_TYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO), nullptr, 1, &variable_count};
  const VkDescriptorSetAllocateInfo info = {S_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                            variable_count != 0 ? &count : nullptr, descriptor_pool(1), 1, &layout};
  VkDescriptorSet made = {};
  EXPECT_VK(vkAllocateDescriptorSets(device, &info, &made));
  return made;
}

void Client::write(VkDescriptorSet set, uint32_t binding, const Resource& resource, uint32_t element) {
  const VkWriteDescriptorSet one = resource.write(set, binding, element);
  vkUpdateDescriptorSets(device, 1, &one, 0, nullptr);
}

VkPipelineLayout Client::pipeline_layout(const std::vector<VkDescriptorSetLayout>& sets) {
  const VkPushConstantRange range = {compute_stage, 0, gpu.properties.limits.maxPushConstantsSize};
  return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
              {S_TYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr, 0, size_of(sets), sets.data(), 1, &range});
}

VkComputePipelineCreateInfo Client::pipeline_info(VkPipelineLayout layout, const Words& code) {
  const VkShaderModule module = make(vkCreateShaderModule, vkDestroyShaderModule,
                                     {S_TYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, 4 * code.size(), code.data()});
  return {.sType = S_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
          .stage = {S_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), nullptr, 0, compute_stage, module, "main"},
          .layout = layout};
}

Program Client::program(const VkComputePipelineCreateInfo& info, VkPipelineCache cache) {
  VkPipeline pipeline = {};
  if (const VkResult result = vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline);
      result != VK_SUCCESS)
    throw std::runtime_error("vkCreateComputePipelines gave " + std::to_string(result));
  return {info.layout, own(pipeline, vkDestroyPipeline)};
}

Program Client::program(const std::vector<VkDescriptorSetLayout>& sets, const std::string& glsl) {
  return program(pipeline_info(pipeline_layout(sets), compile(glsl)));
}

VkCommandPool Client::command_pool(uint32_t family) {
  return make(vkCreateCommandPool, vkDestroyCommandPool,
              {S_TYPE(COMMAND_POOL_CREATE_INFO), nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family});
}

VkCommandBuffer Client::record(const Recording& recording, uint32_t family, VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info = {S_TYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr, command_pool(family), level,
                                            1};
  VkCommandBuffer commands = {};
  EXPECT_VK(vkAllocateCommandBuffers(device, &info, &commands));
  const VkCommandBufferInheritanceInfo inherited = {S_TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
  const VkCommandBufferBeginInfo begin = {S_TYPE(COMMAND_BUFFER_BEGIN_INFO), nullptr,
                                          VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inherited};
  EXPECT_VK(vkBeginCommandBuffer(commands, &begin));
  barrier(commands);
  recording(commands);
  barrier(commands);
  EXPECT_VK(vkEndCommandBuffer(commands));
  return commands;
}

VkFence Client::fence(VkFenceCreateFlags flags) {
  return make(vkCreateFence, vkDestroyFence, {S_TYPE(FENCE_CREATE_INFO), nullptr, flags});
}

VkSemaphore Client::timeline(uint64_t value) {
  const VkSemaphoreTypeCreateInfo type = {S_TYPE(SEMAPHORE_TYPE_CREATE_INFO), nullptr, VK_SEMAPHORE_TYPE_TIMELINE,
                                          value};
  return make(vkCreateSemaphore, vkDestroySemaphore, {S_TYPE(SEMAPHORE_CREATE_INFO), &type});
}

VkSemaphore Client::binary_semaphore() {
  return make(vkCreateSemaphore, vkDestroySemaphore, {S_TYPE(SEMAPHORE_CREATE_INFO)});
}

VkFence Client::submit(VkQueue to, VkCommandBuffer commands, const std::vector<Point>& waits,
                       const std::vector<Point>& signals) {
  const std::vector<VkSemaphoreSubmitInfo> before = submit_infos(waits);
  const std::vector<VkSemaphoreSubmitInfo> after = submit_infos(signals);
  const VkCommandBufferSubmitInfo work = {S_TYPE(COMMAND_BUFFER_SUBMIT_INFO), nullptr, commands};
  const VkSubmitInfo2 info = {
      S_TYPE(SUBMIT_INFO_2), nullptr,     0, size_of(before), before.data(), commands != VK_NULL_HANDLE, &work,
      size_of(after),        after.data()};
  const VkFence done = fence();
  EXPECT_VK(vkQueueSubmit2(to, 1, &info, done));
  return done;
}

void Client::signal(Point point) {
  const VkSemaphoreSignalInfo info = {S_TYPE(SEMAPHORE_SIGNAL_INFO), nullptr, point.semaphore, point.value};
  EXPECT_VK(vkSignalSemaphore(device, &info));
}

void Client::wait(VkFence fence) { EXPECT_VK(vkWaitForFences(device, 1, &fence, VK_TRUE, forever)); }

void Client::run(const Recording& recording) { wait(submit(queue, record(recording))); }

Words Client::results_of(const std::string& glsl, const std::vector<std::vector<Resource>>& bindings, uint32_t count,
                         uint32_t invocations) {
  std::vector<Slot> slots = {{0}};
  for (const std::vector<Resource>& array : bindings) slots.push_back({size_of(slots), array[0].type, size_of(array)});
  const VkDescriptorSetLayout layout = set_layout(slots);
  const VkDescriptorSet bound = set(layout);
  const MappedBuffer results = buffer(Words(count));
  write(bound, 0, storage(results));
  for (uint32_t index = 0; index < bindings.size(); ++index) {
    for (uint32_t element = 0; element < bindings[index].size(); ++element)
      write(bound, index + 1, bindings[index][element], element);
  }
  const Program made =
      program(pipeline_info(pipeline_layout({layout}), compile(glsl, "local_size_x = " + std::to_string(invocations))));
  run([&](VkCommandBuffer commands) {
    made.bind(commands, {bound});
    vkCmdDispatch(commands, 1, 1, 1);
  });
  return results.read();
}

Words Client::results_of(const Program& program, uint32_t count, const Recording& dispatch) {
  const VkDescriptorSet bound = set(set_layout({{0}}));
  const MappedBuffer results = buffer(Words(count));
  write(bound, 0, storage(results));
  run([&](VkCommandBuffer commands) {
    program.bind(commands, {bound});
    dispatch ? dispatch(commands) : vkCmdDispatch(commands, 1, 1, 1);
  });
  return results.read();
}

}  // namespace lanewise::driver_test
