// What code generation made of each operation, for `compile --explain`.
#pragma once

#include <unordered_map>

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::codegen {

enum class Form : uint8_t {
  // Of arithmetic, an access, a branch or a loop.
  uniform,
  // Of arithmetic: done once, for a value that has a known offset in each lane.
  stepped,
  // Of arithmetic or an access.
  vector,
  // Of an access.
  shuffled,
  table,
  selected,
  nearby,
  records,
  scattered,
  // Of an atomic.
  combined,
  tallied,
  in_turn,
  // Of a branch or a loop.
  divergent,
};

struct Remark {
  Form form = Form::uniform;
  bool is_guessed = false;  // where a test at run time fails, the access is scattered
};

using Remarks = std::unordered_map<const lane::Node*, Remark>;

}  // namespace lanewise::cpu::codegen
