// The watchpoints of one dispatch.
#pragma once

#include "debug/breakpoints.h"
#include "debug/stop.h"

namespace lanewise::debug {

// What tells shaders apart from one run to the next.
std::string shader_key(const symbols::Symbols& symbols);

// Fails for a value that lies nowhere.
Result<Watched> watched_of(const Variable& value, const View& view);

class Watches {
 public:
  // Call it again after the timeline has jumped, or the breakpoints have changed.
  void attach(Breakpoints& breakpoints, const Scene& scene, Calculator& calculator);
  bool is_empty() const { return entries_.empty(); }

  struct Change {
    Breakpoint* breakpoint = nullptr;
    std::string text;
    std::optional<uint32_t> writer;         // known at once only for an invocation's own variable
    std::span<const std::byte> bytes = {};  // some that changed, in any other
  };

  // After each step, with the first operation of its instruction.
  std::optional<Change> look(const Scene& scene, const reference::Operation& operation);

 private:
  struct Entry {
    Breakpoint* breakpoint = nullptr;
    std::shared_ptr<const spirv::ValueLayout> layout;
    const std::byte* in_buffer = nullptr;
    const reference::Variable* variable = nullptr;
    std::optional<uint32_t> owner = {};  // in the running workgroup
    std::vector<std::byte> last = {};
  };

  void find_owners(const Scene& scene);
  static std::span<const std::byte> bytes_now(const Entry& entry, const Scene& scene, std::vector<std::byte>& room);

  std::vector<Entry> entries_;
  Time group_start_ = 0;
};

// Takes the step that is due again, and gives the invocation that writes to any of those bytes in it.
uint32_t find_writer(Timeline& timeline, std::span<const std::byte> bytes);

}  // namespace lanewise::debug
