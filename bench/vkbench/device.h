// A job's buffers, pipelines and dispatches on a Vulkan device.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <vulkan/vulkan.h>

#include "device_features.h"
#include "device_memory.h"
#include "job.h"

namespace vkbench {

// One job on one device. Nothing is destroyed: each job has a process to itself.
class Device {
 public:
  explicit Device(const Job& job) : job_(job) {
    create_instance();
    create_device();
  }

  std::string name() const { return properties_.deviceName; }

  const uint8_t* contents(const std::string& name) {
    if (images_.contains(name)) {
      const VkCommandBuffer commands = begin_commands();
      images_.at(name).copy_to(commands, buffers_.at(name).handle);
      submit(end_commands(commands));
    }
    return buffers_.at(name).mapped;
  }

  // An image has a buffer too, through which the host reaches it.
  void create_buffers() {
    for (const auto& [name, buffer] : job_.buffers) {
      buffers_[name] = create_buffer(buffer.initial.size());
      if (buffer.image) images_.try_emplace(name, physical_, device_, *buffer.image);
    }
  }

  void fill_buffers() {
    for (const auto& [name, buffer] : job_.buffers)
      std::copy(buffer.initial.begin(), buffer.initial.end(), buffers_.at(name).mapped);
    for (const auto& [name, image] : images_) {
      const VkCommandBuffer commands = begin_commands();
      image.copy_from(commands, buffers_.at(name).handle);
      submit(end_commands(commands));
    }
  }

  // Builds the pipelines that the job runs, and a command buffer for each RUN.
  void prepare_runs() {
    std::map<std::string, BuiltPipeline> built;
    for (const Command& command : job_.commands) {
      const Run* run = std::get_if<Run>(&command);
      if (!run) continue;
      if (!built.count(run->pipeline)) built[run->pipeline] = create_pipeline(job_.pipelines.at(run->pipeline));
      recorded_[run] = record(*run, built.at(run->pipeline));
    }
  }

  void execute(const Run& run) { submit(recorded_.at(&run)); }

 private:
  struct MappedBuffer {
    VkBuffer handle;
    uint8_t* mapped;
  };
  struct BuiltPipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    std::vector<VkDescriptorSet> sets;
  };

  void create_instance() {
    auto application = make<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.pApplicationName = "vkbench";
    application.apiVersion = VK_API_VERSION_1_3;
    const std::vector<const char*> extensions = c_strings(job_.instance_extensions);
    auto info = make<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.pApplicationInfo = &application;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    VkInstance instance;
    VK(vkCreateInstance, &info, nullptr, &instance);
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &physical_) < 0 || count == 0) fail("there is no Vulkan device");
    vkGetPhysicalDeviceProperties(physical_, &properties_);
  }

  uint32_t compute_queue_family() const {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
    for (uint32_t i = 0; i < count; ++i)
      if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) return i;
    fail(name() + " has no compute queue");
  }

  void require_extensions() const {
    uint32_t count = 0;
    VK(vkEnumerateDeviceExtensionProperties, physical_, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> offered(count);
    VK(vkEnumerateDeviceExtensionProperties, physical_, nullptr, &count, offered.data());
    for (const std::string& wanted : job_.device_extensions)
      if (std::none_of(offered.begin(), offered.end(), [&](const auto& each) { return wanted == each.extensionName; }))
        fail(name() + " lacks " + wanted);
  }

  void create_device() {
    require_extensions();
    const Features features(physical_, properties_.apiVersion, job_.device_extensions);
    for (const std::string& feature : job_.features)
      if (features.lacks(feature)) fail(name() + " lacks " + feature);

    const float priority = 1;
    auto queue = make<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue.queueFamilyIndex = compute_queue_family();
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    const std::vector<const char*> extensions = c_strings(job_.device_extensions);
    auto info = make<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.pNext = features.chain();
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    VK(vkCreateDevice, physical_, &info, nullptr, &device_);
    vkGetDeviceQueue(device_, queue.queueFamilyIndex, 0, &queue_);

    auto pool = make<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = queue.queueFamilyIndex;
    VK(vkCreateCommandPool, device_, &pool, nullptr, &command_pool_);
    const auto fence = make<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
    VK(vkCreateFence, device_, &fence, nullptr, &fence_);
  }

  MappedBuffer create_buffer(size_t size) {
    auto info = make<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = size;
    info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBuffer buffer;
    VK(vkCreateBuffer, device_, &info, nullptr, &buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    const VkDeviceMemory memory =
        allocate(physical_, device_, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VK(vkBindBufferMemory, device_, buffer, memory, 0);
    void* mapped;
    VK(vkMapMemory, device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    return {buffer, static_cast<uint8_t*>(mapped)};
  }

  std::vector<VkDescriptorSetLayout> create_set_layouts(const Pipeline& pipeline) {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
    for (const Binding& each : pipeline.bindings) {
      if (each.set >= properties_.limits.maxBoundDescriptorSets)
        fail(name() + " has no descriptor set " + std::to_string(each.set));
      if (each.set >= sets.size()) sets.resize(each.set + 1);
      sets[each.set].push_back({each.binding, each.type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
    }
    std::vector<VkDescriptorSetLayout> layouts;
    for (const auto& bindings : sets) {
      auto info = make<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
      info.bindingCount = bindings.size();
      info.pBindings = bindings.data();
      VK(vkCreateDescriptorSetLayout, device_, &info, nullptr, &layouts.emplace_back());
    }
    return layouts;
  }

  std::vector<VkDescriptorSet> create_sets(const Pipeline& pipeline,
                                           const std::vector<VkDescriptorSetLayout>& layouts) {
    if (layouts.empty()) return {};
    std::vector<VkDescriptorPoolSize> sizes;
    for (const Binding& each : pipeline.bindings) sizes.push_back({each.type, 1});
    auto pool = make<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
    pool.maxSets = layouts.size();
    pool.poolSizeCount = sizes.size();
    pool.pPoolSizes = sizes.data();
    auto info = make<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
    VK(vkCreateDescriptorPool, device_, &pool, nullptr, &info.descriptorPool);
    info.descriptorSetCount = layouts.size();
    info.pSetLayouts = layouts.data();
    std::vector<VkDescriptorSet> sets(layouts.size());
    VK(vkAllocateDescriptorSets, device_, &info, sets.data());

    for (const Binding& each : pipeline.bindings) {
      const VkDescriptorBufferInfo buffer{buffers_.at(each.buffer).handle, 0, VK_WHOLE_SIZE};
      VkDescriptorImageInfo image{VK_NULL_HANDLE, VK_NULL_HANDLE, VK_IMAGE_LAYOUT_GENERAL};
      if (images_.contains(each.buffer)) image.imageView = images_.at(each.buffer).view();
      if (!each.sampler.empty()) VK(vkCreateSampler, device_, &job_.samplers.at(each.sampler), nullptr, &image.sampler);
      auto write = make<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
      write.dstSet = sets[each.set];
      write.dstBinding = each.binding;
      write.descriptorCount = 1;
      write.descriptorType = each.type;
      write.pBufferInfo = &buffer;
      write.pImageInfo = &image;  // the type says which of the two is read
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
    return sets;
  }

  VkShaderModule create_module(const Shader& shader) {
    std::vector<uint32_t> words(shader.binary.size() / 4);
    std::memcpy(words.data(), shader.binary.data(), words.size() * 4);
    auto info = make<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    info.codeSize = words.size() * 4;
    info.pCode = words.data();
    VkShaderModule module;
    VK(vkCreateShaderModule, device_, &info, nullptr, &module);
    return module;
  }

  BuiltPipeline create_pipeline(const Pipeline& pipeline) {
    BuiltPipeline built;
    const std::vector<VkDescriptorSetLayout> set_layouts = create_set_layouts(pipeline);
    built.sets = create_sets(pipeline, set_layouts);

    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, uint32_t(pipeline.push_constants.size())};
    if (push.size > properties_.limits.maxPushConstantsSize)
      fail(name() + " has too little room for the push constants");
    auto layout = make<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layout.setLayoutCount = set_layouts.size();
    layout.pSetLayouts = set_layouts.data();
    layout.pushConstantRangeCount = push.size ? 1 : 0;
    layout.pPushConstantRanges = &push;
    VK(vkCreatePipelineLayout, device_, &layout, nullptr, &built.layout);

    const VkSpecializationInfo constants{uint32_t(pipeline.constants.size()), pipeline.constants.data(),
                                         pipeline.constant_data.size(), pipeline.constant_data.data()};
    auto info = make<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.module = create_module(job_.shaders.at(pipeline.shader));
    info.stage.pName = "main";
    info.stage.pSpecializationInfo = &constants;
    info.layout = built.layout;
    VK(vkCreateComputePipelines, device_, VK_NULL_HANDLE, 1, &info, nullptr, &built.handle);
    return built;
  }

  VkCommandBuffer record(const Run& run, const BuiltPipeline& pipeline) {
    const VkCommandBuffer commands = begin_commands();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    if (!pipeline.sets.empty())
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, pipeline.sets.size(),
                              pipeline.sets.data(), 0, nullptr);
    if (const Bytes& push = job_.pipelines.at(run.pipeline).push_constants; !push.empty())
      vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push.size(), push.data());
    vkCmdDispatch(commands, run.x, run.y, run.z);

    return end_commands(commands);
  }

  VkCommandBuffer begin_commands() {
    auto info = make<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = command_pool_;
    info.commandBufferCount = 1;
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers, device_, &info, &commands);
    const auto begin = make<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    VK(vkBeginCommandBuffer, commands, &begin);
    return commands;
  }

  // Later commands, and the host, see what these wrote.
  static VkCommandBuffer end_commands(VkCommandBuffer commands) {
    auto barrier = make<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    barrier.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
    barrier.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT;
    constexpr VkPipelineStageFlags stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    vkCmdPipelineBarrier(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    VK(vkEndCommandBuffer, commands);
    return commands;
  }

  void submit(VkCommandBuffer commands) {
    auto info = make<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    VK(vkQueueSubmit, queue_, 1, &info, fence_);
    VK(vkWaitForFences, device_, 1, &fence_, VK_TRUE, UINT64_MAX);
    VK(vkResetFences, device_, 1, &fence_);
  }

  const Job& job_;
  VkPhysicalDevice physical_{};
  VkPhysicalDeviceProperties properties_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkCommandPool command_pool_{};
  VkFence fence_{};
  std::map<std::string, MappedBuffer> buffers_;
  std::map<std::string, Image> images_;
  std::map<const Run*, VkCommandBuffer> recorded_;
};

}  // namespace vkbench
