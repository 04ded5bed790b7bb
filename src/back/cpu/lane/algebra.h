// Rewrite rules for pure operations. Each gives the same bits as the original, for floats too.
//
// They also pick one form for addresses: constants go to the right and to the outermost addition, shifts by a constant
// become products, and signed operations on values that cannot be negative become unsigned.
#pragma once

#include "back/cpu/lane/builder.h"

namespace lanewise::cpu::lane {

// A simpler node with the same value, or null. May put the node's operands in order.
Node* simplify(Builder& build, Node& node);

// The value as a node plus a number.
std::pair<Node*, uint64_t> split_constant_addend(Builder& build, Node* value);

}  // namespace lanewise::cpu::lane
