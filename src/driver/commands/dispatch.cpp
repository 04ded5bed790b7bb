// Dispatches. Descriptors are read when one runs and not when it is recorded, as update after bind needs.
#include <fmt/core.h>

#include "base/error.h"
#include "driver/command_buffer.h"
#include "driver/tools/watched_pipeline.h"

namespace lanewise::driver {
namespace {

using Counts = std::array<uint32_t, 3>;

// What a shader may name but need not have bound, as long as it stays away. Here it reads as zero.
class Vacancies {
 public:
  // An image takes the format of a neighbour, so that it adds nothing to the code.
  Descriptor fill(const HeldDescriptor& held, std::span<const HeldDescriptor> neighbours,
                  const spirv::Resource& resource) {
    static const Sampler any_sampler;
    static std::byte nothing;
    Descriptor descriptor = {held.buffer.data() != nullptr ? held.buffer : Buffer(&nothing, 0), held.image.get(),
                             held.sampler ? held.sampler.get() : &any_sampler};
    if (descriptor.image != nullptr || is_buffer(resource)) return descriptor;
    const auto [known, is_new] = images_.try_emplace(&resource, Image{*format_of(spv::ImageFormat::Rgba32f), 0});
    const auto bound =
        is_new ? std::ranges::find_if(neighbours, [](const HeldDescriptor& each) { return each.image != nullptr; })
               : neighbours.end();
    if (bound != neighbours.end()) known->second.format = bound->image->format;
    descriptor.image = &known->second;
    return descriptor;
  }

 private:
  std::map<const spirv::Resource*, Image> images_;
};

class BoundResources {
 public:
  explicit BoundResources(Execution& execution) {
    for (const spirv::Resource& resource : execution.pipeline->kernel->entry_point().resources) {
      add(resource, resource.set < most_descriptor_sets ? execution.sets[resource.set] : Execution::BoundSet());
    }
    bindings.push_constants = execution.push_constants;
    if (execution.pipeline->uses_addresses) bindings.addressable = execution.device.addressable.all();
  }

  Bindings bindings;

 private:
  void add(const spirv::Resource& resource, const Execution::BoundSet& bound) {
    const SetLayout::Binding* binding = nullptr;
    std::unique_lock<std::mutex> lock;
    if (bound.set != nullptr && bound.set->layout->bindings.contains(resource.binding)) {
      binding = &bound.set->layout->bindings.at(resource.binding);
      lock = std::unique_lock(bound.set->mutex);
    }
    if (binding != nullptr && binding->is_inline()) {
      const Buffer bytes(const_cast<std::byte*>(bound.set->inline_bytes.data()) + binding->first,
                         bound.set->count_of(*binding));
      return bindings.bind(resource.set, resource.binding, vacancies_.fill({bytes}, {}, resource));
    }
    const std::span<const HeldDescriptor> all =
        binding != nullptr ? std::span(bound.set->descriptors).subspan(binding->first, bound.set->count_of(*binding))
                           : std::span<const HeldDescriptor>();
    for (uint32_t index = resource.count != 0 ? resource.count : std::max<size_t>(all.size(), 1); index-- > 0;) {
      HeldDescriptor held = index < all.size() ? all[index] : HeldDescriptor();
      if (index < all.size() && binding->is_dynamic() && binding->first_offset + index < bound.dynamic_offsets.size())
        move_range(held, bound.dynamic_offsets[binding->first_offset + index]);
      bindings.bind(resource.set, resource.binding, vacancies_.fill(held, all, resource), index);
      if (held.image || held.sampler) kept_.push_back(std::move(held));
    }
  }

  static void move_range(HeldDescriptor& held, uint32_t offset) {
    const Buffer rest = held.whole_buffer.subspan(
        std::min<size_t>(held.buffer.data() - held.whole_buffer.data() + offset, held.whole_buffer.size()));
    held.buffer = rest.first(std::min(held.buffer.size(), rest.size()));
  }

  Vacancies vacancies_;
  std::vector<HeldDescriptor> kept_;
};

// Generated code calls it, so it must not throw as fmt::print does when a write fails.
void print_line(std::string_view message) {
  const std::string line = fmt::format("{}{}", message, message.ends_with('\n') ? "" : "\n");
  std::fwrite(line.data(), 1, line.size(), stdout);
}

Result<> dispatch(Execution& execution, Counts base, const Counts& groups) {
  if (execution.pipeline == nullptr) return error({}, "a dispatch has no pipeline bound");
  if (std::ranges::min(groups) == 0) return {};
  Pipeline& pipeline = *execution.pipeline;
  BoundResources resources(execution);
  if (pipeline.base_set) resources.bindings.bind(*pipeline.base_set, 0, {std::as_writable_bytes(std::span(base))});
  const Dispatch request = {.groups = groups, .print = print_line};
  if (pipeline.watched) return pipeline.watched->dispatch(pipeline.name(), resources.bindings, request);
  return pipeline.kernel->dispatch(resources.bindings, request);
}

}  // namespace

void cmd_dispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
  cmd_dispatch_base(buffer, 0, 0, 0, x, y, z);
}

void cmd_dispatch_base(VkCommandBuffer buffer, uint32_t base_x, uint32_t base_y, uint32_t base_z, uint32_t x,
                       uint32_t y, uint32_t z) {
  from(buffer)->commands.emplace_back(
      [=](Execution& execution) { return dispatch(execution, {base_x, base_y, base_z}, {x, y, z}); });
}

void cmd_dispatch_indirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  from(buffer)->commands.emplace_back([bytes = from(counts)->range(offset, sizeof(Counts))](Execution& execution) {
    Counts groups = {};
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(groups)).begin());
    return dispatch(execution, {}, groups);
  });
}

}  // namespace lanewise::driver
