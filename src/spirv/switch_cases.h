// The cases of an OpSwitch, whose literals are as wide as its selector.
#pragma once

#include <vector>

#include <lanewise/spirv/module.h>

#include "spirv/bits.h"

namespace lanewise::spirv {

struct CaseTarget {
  uint64_t literal = 0;
  Id target = Id::none;
};

// Without the default.
inline std::vector<CaseTarget> cases_of(const Module& module, const Instruction& terminator) {
  const uint32_t bits = width_of(module.at(module.at(terminator.id_operand(0)).type()));
  const size_t words = bits > 32 ? 2 : 1;
  std::vector<CaseTarget> cases;
  for (size_t at = 2; at + words < terminator.operand_count(); at += words + 1) {
    const uint64_t literal = literal_bits(terminator.operands().subspan(at, words));
    cases.push_back({truncate(literal, bits), terminator.id_operand(at + words)});
  }
  return cases;
}

}  // namespace lanewise::spirv
