// The watchpoints of one dispatch.
#pragma once

#include "debug/breakpoints.h"
#include "debug/stop.h"

namespace lanewise::debug {

// Fails for a value that lies nowhere.
Result<Watched> watched_of(const Variable& value, const View& view);

class Watches {
 public:
  // Call it again after the timeline has jumped, or the breakpoints have changed.
  void attach(Breakpoints& breakpoints, const Scene& scene);
  bool is_empty() const { return entries_.empty(); }

  // The lanes that began an instruction.
  struct Step {
    uint32_t operation = 0;
    uint32_t subgroup = 0;
    Mask active = 0;
  };

  struct Change {
    Breakpoint* breakpoint = nullptr;
    std::string text;
    uint32_t writer = 0;
  };

  // Call it after each step.
  std::optional<Change> look(const Scene& scene, const Step& step);

 private:
  struct Entry {
    Breakpoint* breakpoint = nullptr;
    std::shared_ptr<const spirv::ValueLayout> layout;
    std::span<const std::byte> in_buffer = {};
    const reference::Variable* variable = nullptr;
    std::optional<uint32_t> owner = {};  // in the running workgroup
    std::vector<std::byte> last = {};
  };

  void find_owners(const Scene& scene);
  static std::span<const std::byte> bytes_now(const Entry& entry, const Scene& scene, std::vector<std::byte>& room);

  std::vector<Entry> entries_;
  Time group_start_ = 0;
};

}  // namespace lanewise::debug
