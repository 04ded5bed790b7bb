// A kernel as an object file and a C header, which need nothing of ours when they run.
#pragma once

#include "back/cpu/object/header.h"

namespace lanewise::cpu {

struct Object {
  std::string bytes;  // ELF, position-independent
  Header header;
};

// The header's names start with `name`, which is made into an identifier.
Result<Object> compile_object(const Program& program, const Variant& variant, std::string_view name);

}  // namespace lanewise::cpu
