// Which variables an entry point must list: its inputs and outputs, and from SPIR-V 1.4 every global that it uses.
#pragma once

#include <unordered_map>
#include <vector>

#include "spirv/operands.h"

namespace lanewise::spirv {

// The index of an OpEntryPoint's first interface operand.
inline size_t interface_start(const Instruction& entry_point) { return 3 + entry_point.string_operand(2).size() / 4; }

// It reads each function once, however many entry points reach it, and so misses what is added to one later.
class Interfaces {
 public:
  explicit Interfaces(Module& module) : module_(module), decoder_(module) {}

  // Adds what is missing, and removes nothing.
  Result<> complete(Instruction& entry_point);

 private:
  bool must_list(const Instruction& definition) const;
  // The functions and listed variables that a function or a variable refers to.
  const std::vector<Id>& references_of(const Instruction& definition);

  Module& module_;
  OperandDecoder decoder_;
  std::unordered_map<Id, std::vector<Id>> references_;
};

}  // namespace lanewise::spirv
