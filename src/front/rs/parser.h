// The one call into the module that holds Clang.
#pragma once

#include "front/rs/compile.h"
#include "front/rs/tree.h"

namespace lanewise::rs {

struct RuntimeHeader {
  std::string_view name;
  std::string_view text;
};

struct ParseRequest {
  std::shared_ptr<const Source> source;
  const Options& options;
  std::span<const RuntimeHeader> runtime;  // "prelude.rsh" is included unasked
};

extern "C" [[gnu::visibility("default")]] void lanewise_parse_renderscript(const ParseRequest& request, Unit& unit,
                                                                           Result<>& outcome);

}  // namespace lanewise::rs
