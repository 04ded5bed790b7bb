// What the builder's files share, and its public header need not show.
#pragma once

#include <array>
#include <list>
#include <optional>
#include <unordered_map>
#include <vector>

#include <lanewise/spirv/builder.h>

#include "spirv/interfaces.h"
#include "spirv/requirements.h"

namespace lanewise::spirv {

struct Builder::State {
  explicit State(Module& module) : decoder(module), requirements(module), interfaces(module) {}

  struct Place {
    Id label = Id::none;  // tells a block from an erased one that had its address
    Function* function = nullptr;
    std::list<Block>::iterator block;
  };
  struct Exits {
    Id on_break = Id::none;
    Id on_continue = Id::none;
  };

  OperandDecoder decoder;
  Requirements requirements;
  Interfaces interfaces;
  std::unordered_map<uint64_t, std::vector<Id>> interned;  // by a hash of all but the result id
  std::unordered_map<uint64_t, Id> built_ins;              // by storage class and built-in
  Id last_string = Id::none;

  std::unordered_map<const Block*, Place> places;
  std::unordered_map<const Instruction*, Block*> moved;  // by the splitting of blocks
  Exits exits;
  size_t open_constructs = 0;

  size_t edits = 0;
  std::optional<Error> mistake;
  bool mistake_was_seen = false;
};

// Operands that need no allocation.
template <typename... T>
std::array<uint32_t, sizeof...(T)> words_of(T... operands) {
  return {Word(operands).value...};
}

// A vector's component type, any other type itself, or null if it is undefined.
inline const Instruction* component_type(const Module& module, Id type) {
  const Instruction* found = module.find(type);
  return found != nullptr && found->opcode() == spv::Op::OpTypeVector ? module.find(found->id_operand(0)) : found;
}

// None if the type has no parts, or is a struct and the index is unknown or too large.
inline Id part_type(const Module& module, Id type, std::optional<uint64_t> index) {
  const Instruction* whole = module.find(type);
  switch (whole != nullptr ? whole->opcode() : spv::Op::OpNop) {
    case spv::Op::OpTypeStruct: return index && *index < whole->operand_count() ? whole->id_operand(*index) : Id::none;
    case spv::Op::OpTypeVector:
    case spv::Op::OpTypeMatrix:
    case spv::Op::OpTypeArray:
    case spv::Op::OpTypeRuntimeArray: return whole->id_operand(0);
    default: return Id::none;
  }
}

}  // namespace lanewise::spirv
