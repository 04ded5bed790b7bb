// Runs the loop's constant part, which handles any counter: shifts, products and several at once.
#include "back/cpu/opt/trip_count.h"

#include <unordered_map>

#include "back/cpu/lane/evaluate.h"
#include "back/cpu/opt/counted_loop.h"

namespace lanewise::cpu::lane {
namespace {

using Bits = std::optional<uint64_t>;
using KnownBits = std::unordered_map<const Node*, Bits>;

// A counter is a short formula. The bound keeps the search off long chains.
constexpr uint32_t formula_depth = 12;

Bits value_of(const Node* node, KnownBits& values, uint32_t depth = formula_depth) {
  if (node->is_constant()) return node->immediate;
  if (const auto found = values.find(node); found != values.end()) return found->second;
  if (depth == 0 || effect_of(node->op) != Effect::pure) return std::nullopt;

  std::vector<uint64_t> operands;
  for (const Node* operand : node->operands) {
    const Bits bits = value_of(operand, values, depth - 1);
    if (node->op == Op::bit_and && bits == 0) return values[node] = 0;
    if (bits) operands.push_back(*bits);
  }
  return values[node] = operands.size() == node->operands.size() ? evaluate(*node, operands) : std::nullopt;
}

// Whether no lane comes to the end of this turn.
bool is_last_turn(const Node& loop, const Node* next_turn, const Structure& structure, KnownBits& values) {
  for (const Node* node : loop.bodies[0]) {
    if (node->op != Op::branch || !structure[node].escapes) continue;
    const Bits condition = value_of(node->operands[0], values);
    if (condition && always_leaves(node->bodies[*condition != 0 ? 0 : 1], node, loop)) return true;
    if (structure.parent(next_turn) == node) break;
  }
  return false;
}

}  // namespace

std::optional<uint32_t> trip_count(const Node& loop, const Structure& structure, uint32_t limit) {
  const Nodes& exits = structure[&loop].exits;
  if (exits.empty()) return 0;
  const Node* holder = structure.parent(exits[0]);
  const bool is_plain = holder == &loop || (holder->op == Op::branch && structure.parent(holder) == &loop);
  if (exits.size() > 1 || !is_plain) return std::nullopt;

  KnownBits values;
  const Nodes* incoming = &loop.operands;
  for (uint32_t turn = 0; turn <= limit; ++turn) {
    KnownBits parameters;
    for (const Node* output : loop.outputs) {
      if (const Bits bits = value_of((*incoming)[output->immediate], values)) parameters[output] = bits;
    }
    if (parameters.empty()) break;
    values = std::move(parameters);
    if (is_last_turn(loop, exits[0], structure, values)) return turn;
    incoming = &exits[0]->operands;
  }
  return std::nullopt;
}

}  // namespace lanewise::cpu::lane
