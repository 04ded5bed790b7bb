// Recognises `for (i = a; i < b; i += c)` and its relatives.
#pragma once

#include <optional>

#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {

// `left < right` or `left <= right`.
struct Order {
  const Node* left = nullptr;
  const Node* right = nullptr;
  bool is_signed = false;
  bool is_strict = false;
};

// What it means that an integer comparison has this value. Nothing for any other node.
std::optional<Order> order_of(const Node& comparison, bool truth);

// A condition and the value that it is wanted to have.
struct Literal {
  const Node* condition = nullptr;
  bool truth = true;

  bool operator==(const Literal&) const = default;
};

// Takes `and`, `or` and `not` apart, into literals that all hold just if `whole` does.
std::vector<Literal> conjuncts_of(Literal whole);

// What each turn adds to a parameter, or takes from it. It is made before the loop.
struct Step {
  const Node* amount = nullptr;
  bool subtracts = false;
};

struct CountedLoop {
  const Node* test = nullptr;  // a branch in the loop's own body, which lanes pass before each new turn
  size_t staying_side = 0;
  const Node* next_turn = nullptr;  // the loop's only exit
  const Node* comparison = nullptr;
  Order order;
  bool counts_up = true;
  const Node* counter = nullptr;
  int64_t addend = 0;  // the comparison is of the counter plus this

  const Node* bound() const { return counts_up ? order.right : order.left; }
  std::optional<Step> step_of(const Node& parameter) const;
};

std::optional<CountedLoop> as_counted(const Node& loop, const Structure& structure);

// Whether no lane that takes this arm of a branch in `loop` stays in the loop.
bool always_leaves(const Nodes& arm, const Node* branch, const Node& loop);

inline bool is_made_before(const Node* value, const Node& construct) {
  return value->invariant || value->id < construct.id;
}

}  // namespace lanewise::cpu::lane
