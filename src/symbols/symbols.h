// What a running program's operations, rows and bytes are in its source.
#pragma once

#include "back/reference/address_space.h"
#include "spirv/value_layout.h"
#include "symbols/source_map.h"

namespace lanewise::symbols {

// A variable or a value, as the source declares it.
struct Declared {
  // "tile[3]" of the path "[3]", and "count" of ".count" in a block that has no name.
  std::string with_path(const std::string& path) const;

  std::string name;
  spirv::ValueLayout layout;  // of one descriptor, in an array of them
  uint32_t first_index = 0;   // TGSI's TEMP[4..7] is an array that counts from 4
  bool is_registers = false;
};

class Symbols {
 public:
  explicit Symbols(std::shared_ptr<const reference::Program> of);

  const Position& position(uint32_t operation) const { return *positions_[operation]; }
  // The innermost first. `calls` is as Subgroup::call_stack gives it.
  std::vector<Frame> frames(std::span<const uint32_t> calls, uint32_t operation) const;

  // Of a variable or a pointer, it is what that points at.
  const Declared& declared(spirv::Id id) const;
  // How the scalars of an id's value, or of what it points at, lie in bytes. Rows count as tightly packed.
  spirv::Layout storage_layout(spirv::Id id) const;
  // The smallest part of a region that holds so much from an offset on, in its own units: "tile[3][17].color".
  std::string part_name(const reference::Region& region, uint64_t offset, uint64_t size) const;

  const std::shared_ptr<const reference::Program> program;
  const SourceMap map;

 private:
  void read_descriptions();

  std::vector<const Position*> positions_;
  std::unordered_map<spirv::Id, spirv::Id> descriptions_;  // DebugLocalVariable or DebugGlobalVariable, by variable
  mutable std::unordered_map<spirv::Id, Declared> declared_;
};

// A line that writes "color.rgb" has "color.g" for "color.y".
std::string spelled_as_in(std::string path, const Location& location);

}  // namespace lanewise::symbols
