// The C header of an object file: a struct of the shader's resources, and an inline function that runs it.
#pragma once

#include "back/cpu/program.h"

namespace lanewise::cpu {

// What the header has to know of the object.
struct ObjectFacts {
  std::string name;  // a C identifier
  std::string tiles_symbol;
  std::string single_symbol;  // runs workgroups one by one; the same unless they are joined
  uint32_t joined_groups = 1;
  uint64_t scratch_bytes = 0;
  bool reads_clock = false;
  bool waits_for_others = false;
};

struct Header {
  std::string text;
  // For each resource of the entry point, its member of the arguments. A sampler has none, and aliases share one.
  std::vector<std::string> members;
};

Header write_header(const Program& program, const Variant& variant, const ObjectFacts& facts);

bool is_written_header(std::string_view text);

}  // namespace lanewise::cpu
