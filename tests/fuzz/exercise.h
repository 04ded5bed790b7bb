// What must hold of any module that reads, whichever parser made it.
#pragma once

#include <lanewise/spirv/io.h>
#include <lanewise/spirv/reflect.h>

#include "base/error.h"

namespace lanewise::test {

inline void exercise_module(const spirv::Module& module) {
  const std::vector<uint32_t> words = spirv::write_binary(module);
  const Result<spirv::Module> again = spirv::read_binary(std::as_bytes(std::span(words)));
  LW_ASSERT(again.ok() && spirv::write_binary(*again) == words);
  LW_ASSERT(spirv::write_binary(module.clone()) == words);
  for (const spirv::IdStyle style : {spirv::IdStyle::friendly, spirv::IdStyle::numeric}) {
    LW_ASSERT(!spirv::write_text(module, style).empty());
  }

  if (const Result<> valid = spirv::validate(module); !valid) {
    LW_ASSERT(!valid.error().to_string().empty());
    return;
  }
  LW_ASSERT(!spirv::entry_points(module).empty());
  spirv::declared_resources(module);
  spirv::spec_constants(module);
}

}  // namespace lanewise::test
