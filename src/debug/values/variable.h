// A typed value that a user can look at: a variable, a part of one, or the result of an expression.
#pragma once

#include "spirv/value_layout.h"

namespace lanewise::debug {

enum class Storage : uint8_t { local, global, shared, buffer, computed };

// It is good until the program moves.
struct Variable {
  // It keeps its own copy of the bytes, which are padded with zeros if they are too few.
  static Variable holding(std::string name, std::shared_ptr<const spirv::ValueLayout> layout,
                          std::vector<std::byte> bytes);

  uint32_t part_count() const { return layout->part_count(); }
  Variable part(uint32_t index) const;
  // Lists are cut short after so many scalars.
  std::string text(uint64_t most_scalars, bool in_hexadecimal = false) const;

  std::string name;  // of a part, its own step, such as "[3]" or "color"
  std::string path;  // an expression for it
  std::shared_ptr<const spirv::ValueLayout> layout;
  const std::byte* bytes = nullptr;
  std::shared_ptr<const void> owner = {};

  // Where it lives, so that it can be watched.
  Storage storage = Storage::computed;
  spirv::Id variable = spirv::Id::none;
  uint64_t offset = 0;  // in bytes, which are tightly packed in an invocation's own variable

  bool is_fixed = false;  // its path leads to the same variable and offset, whichever invocation follows it
  bool is_argument = false;
  bool is_register = false;  // it holds bits, which may well be floats
  std::string summary = {};  // in place of a value, for an image or a sampler
};

}  // namespace lanewise::debug
