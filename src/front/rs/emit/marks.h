// The line and the scope of each instruction of an entry point.
//
// Moves are only noted as code is made, and finish() puts the marks in. So every block gets its own, even one that the
// builder makes unasked, and a place where no code comes gets none. Code must only be added at the function's end.
#pragma once

#include "spirv/debug_writer.h"

namespace lanewise::rs {

struct Position {
  struct Line {
    spirv::Id file = {};
    uint32_t number = 0;
    uint32_t column = 0;

    bool operator==(const Line&) const = default;
  };
  // None for an entry point's own code.
  struct Scope {
    spirv::Id id = {};
    spirv::Id inlined_at = {};

    bool operator==(const Scope&) const = default;
  };

  Line line;
  Scope scope;
  bool is_jump = false;  // a branch here is the script's own, and no mere structure
};

class Marks {
 public:
  explicit Marks(spirv::Function& function) : function_(function) {}

  Position position() const { return moves_.empty() ? Position() : moves_.back().to; }
  void move(const Position& to);
  void finish(spirv::Builder& build, spirv::DebugWriter& writer);

 private:
  struct Move {
    const spirv::Block* block = nullptr;
    const spirv::Instruction* after = nullptr;  // null for the block's start
    Position to;
  };

  spirv::Function& function_;
  std::vector<Move> moves_;
};

}  // namespace lanewise::rs
