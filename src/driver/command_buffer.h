// A command buffer is a list of functions, which a queue calls in order.
#pragma once

#include <functional>

#include "driver/descriptors.h"
#include "driver/pipeline.h"
#include "driver/properties.h"

namespace lanewise::driver {

// What is bound while one command buffer runs.
struct Execution {
  struct BoundSet {
    const DescriptorSet* set = nullptr;
    std::span<const uint32_t> dynamic_offsets;
  };

  LogicalDevice& device;
  Pipeline* pipeline = nullptr;
  std::array<BoundSet, most_descriptor_sets> sets = {};
  alignas(16) std::array<std::byte, push_constant_room> push_constants = {};
};

struct CommandBuffer : Dispatchable {
  // A failure loses the device.
  using Command = std::function<Result<>(Execution&)>;

  explicit CommandBuffer(LogicalDevice& of) : device(of) {}

  // For a command that cannot fail.
  template <typename Action>
  void record(Action action) {
    commands.emplace_back([action = std::move(action)](Execution& execution) { return action(execution), Result<>(); });
  }
  void fail(VkResult result) { status = result; }
  void reset();
  Result<> execute() const;

  LogicalDevice& device;
  std::vector<Command> commands;
  VkResult status = VK_SUCCESS;
  std::map<uint32_t, std::shared_ptr<const DescriptorSet>> pushed_sets;  // as recorded so far
};

struct CommandPool {
  ~CommandPool();

  std::unordered_map<CommandBuffer*, std::unique_ptr<CommandBuffer>> buffers;
};

}  // namespace lanewise::driver
