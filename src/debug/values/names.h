// Which names the source has at each place in a program.
#pragma once

#include <lanewise/spirv/control_flow.h>

#include "debug/values/variable.h"
#include "runtime/draw.h"
#include "symbols/symbols.h"

namespace lanewise::debug {

// A name, and the way to its value.
struct Name {
  std::string text;
  spirv::Id id = spirv::Id::none;                    // a value, or a pointer to it
  std::shared_ptr<const spirv::ValueLayout> layout;  // of all that the id has
  Storage storage = Storage::local;
  std::optional<uint32_t> part = {};  // for a member of a block with no name, or one of several registers
  uint32_t descriptor = 0;
  bool is_argument = false;
  bool is_register = false;
};

class Names {
 public:
  explicit Names(const symbols::Symbols& of) : symbols(of) {}

  // In the order of their declaration, without those that others hide.
  const std::vector<Name>& locals(const symbols::Frame& frame) const;
  // An array of descriptors has a name for each, as far as these bindings go.
  std::vector<Name> globals(const reference::AddressSpace& memory, const StageLanes* stage) const;

  const symbols::Symbols& symbols;

 private:
  class LocalFinder;

  Name name_of(spirv::Id id, Storage storage) const;
  void add_constants(std::vector<Name>& names) const;

  mutable std::map<std::tuple<uint32_t, spirv::Id, spirv::Id>, std::vector<Name>> locals_;
  mutable std::map<spirv::Id, spirv::ControlFlow> flows_;  // by function
};

}  // namespace lanewise::debug
