// Finds accesses that are out of bounds. An index is a fault only once something is read or written through it.
#pragma once

#include "check/reporter.h"

namespace lanewise::check {

class Bounds {
 public:
  explicit Bounds(Reporter& reporter);

  // For a load, a store or an update. Gives the lanes whose access is inside its memory.
  Mask check_access(const Event& event, Mask lanes);
  void check_descriptors(const Event& event, Mask lanes);
  // For a texel outside its image.
  void report_texel(const Event& event, const reference::TexelAccess& access);
  // For Role::bounds, and for an index into a vector that is a value.
  void check_index(const Event& event, Mask lanes);

 private:
  struct Level {
    Value index;
    uint32_t length = 0;
  };

  std::vector<Level> levels_of(spirv::Id pointer) const;
  void report_access(const Event& event, Mask lanes);

  Reporter& reporter_;
  // A device address is only a number, so the arrays on its way are checked apart. By operation.
  std::unordered_map<const reference::Operation*, std::vector<Level>> physical_levels_;
};

}  // namespace lanewise::check
