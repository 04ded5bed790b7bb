// Descriptor sets, their layouts and pools.
#pragma once

#include <unordered_map>

#include "driver/images.h"

namespace lanewise::driver {

struct SetLayout {
  struct Binding {
    bool is_inline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    bool is_dynamic() const {
      return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    }

    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    uint32_t count = 0;         // of descriptors, or of an inline block's bytes
    uint32_t first = 0;         // among the set's
    uint32_t first_offset = 0;  // among its dynamic offsets
    bool has_variable_count = false;
    std::vector<std::shared_ptr<const Sampler>> fixed_samplers = {};
  };

  std::map<uint32_t, Binding> bindings;
  uint32_t dynamic_offsets = 0;
};

// Sets and pipeline layouts share it, as they may outlive it.
struct SetLayoutObject {
  std::shared_ptr<const SetLayout> layout;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;
};

struct HeldDescriptor {
  Buffer buffer;
  Buffer whole_buffer;  // which a dynamic offset moves the range within
  std::shared_ptr<const Image> image;
  std::shared_ptr<const Sampler> sampler;
};

struct DescriptorSet {
  // Runs of descriptors go on into the bindings that follow, as Vulkan has it.
  struct Place {
    uint32_t binding = 0;
    uint32_t element = 0;
  };

  DescriptorSet(std::shared_ptr<const SetLayout> of, uint32_t variable_count);

  uint32_t count_of(const SetLayout::Binding& binding) const {
    return binding.has_variable_count ? variable_count_ : binding.count;
  }
  // Moves the place to the binding that has it. Null past the end.
  const SetLayout::Binding* settle(Place& place) const;

  const std::shared_ptr<const SetLayout> layout;
  // What no running dispatch uses may be written meanwhile, and a dispatch reads whole arrays.
  mutable std::mutex mutex;
  std::vector<HeldDescriptor> descriptors;
  std::vector<std::byte> inline_bytes;

 private:
  uint32_t variable_count_;
};

struct DescriptorPool {
  ~DescriptorPool() { reset(); }
  void reset();

  LogicalDevice& device;
  uint32_t most_sets = 0;
  std::unordered_map<DescriptorSet*, std::unique_ptr<DescriptorSet>> sets = {};
};

struct UpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

void apply_write(const VkWriteDescriptorSet& write, DescriptorSet& set);
void apply_template(const UpdateTemplate& update, const void* data, DescriptorSet& set);

}  // namespace lanewise::driver
