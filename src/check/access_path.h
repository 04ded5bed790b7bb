// What one lane's access names, as its source spells it, by following its access chains back to a variable.
#pragma once

#include "check/reporter.h"

namespace lanewise::check {

struct AccessPath {
  // The first index that is outside its own array.
  struct Stray {
    std::string array;
    std::string index;
    uint64_t length = 0;
  };

  std::string text;  // "tile[3][17].color.y"
  std::optional<Stray> stray;
};

// `pointer` may also be an image that was loaded.
AccessPath access_path(const Reporter& reporter, const Event& event, uint32_t lane, spirv::Id pointer);

// What a load, a store, an update or an image operation goes through.
spirv::Id pointer_of(const reference::Operation& operation);
// What a pointer or an image was made from by one instruction, or none.
spirv::Id made_from(const spirv::Module& module, spirv::Id pointer);
bool is_chain(const spirv::Instruction& instruction);
// Those that lead into what the base points at.
std::span<const uint32_t> indices_of(const spirv::Instruction& chain);

}  // namespace lanewise::check
