#include "front/rs/inlined_size.h"

#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"

namespace lanewise::rs {
namespace {

// Recursion, and code past the limit on depth, count as nothing: the emitter refuses both by name.
class InlinedSizes {
 public:
  uint64_t of(const Function& function, uint32_t depth) {
    if (!function.place.source || !sizes_.try_emplace(&function).second) return sizes_[&function];
    const uint64_t size = of(function.body, depth);
    if (size > limits::inlined_operations) {
      throw Refusal{unsupported(function.place, "the script has more than {} operations once its calls are inlined",
                                limits::inlined_operations)};
    }
    return sizes_[&function] = size;
  }

 private:
  uint64_t of(const Stmt* statement, uint32_t depth) {
    if (statement == nullptr || ++depth > limits::expression_depth) return 0;
    uint64_t size = of(statement->expr, depth) + of(statement->step, depth);
    for (const Stmt* inner : statement->body) size += of(inner, depth);
    if (const Variable* declared = statement->variable; declared && declared->initializer && !declared->is_global) {
      for (const Initializer::Leaf& leaf : declared->initializer->leaves) size += of(leaf.value, depth);
    }
    return size;
  }

  uint64_t of(const Expr* expr, uint32_t depth) {
    if (expr == nullptr || ++depth > limits::expression_depth) return 0;
    uint64_t size = 1 + (expr->kind == Expr::Kind::call ? of(*expr->function, depth) : 0);
    for (const Expr* operand : expr->operands) size += of(operand, depth);
    return size;
  }

  std::unordered_map<const Function*, uint64_t> sizes_;
};

}  // namespace

void check_inlined_size(const Unit& unit) {
  InlinedSizes sizes;
  for (const Function& function : unit.functions) sizes.of(function, 0);
}

}  // namespace lanewise::rs
