// How each operation of the lane IR is emitted. The JIT and object files use the stock table, and the code generation
// hooks a copy with entries of their own.
#pragma once

#include <functional>

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::codegen {

class BodyEmitter;
class Frame;

struct Emission {
  using Action = std::function<void(BodyEmitter&, const lane::Node&)>;

  static const Emission& stock();

  Action& operator[](lane::Op op) { return actions[static_cast<size_t>(op)]; }
  const Action& operator[](lane::Op op) const { return actions[static_cast<size_t>(op)]; }

  // Neighbouring loads and stores are emitted together, so they have none. Nor, in stock, has what only hooks make.
  std::array<Action, lane::op_count> actions;
  // Around each tile, or each row of them where they are swept.
  std::function<void(Frame&)> prologue = [](Frame&) {};
  std::function<void(Frame&)> epilogue = [](Frame&) {};
};

}  // namespace lanewise::cpu::codegen
