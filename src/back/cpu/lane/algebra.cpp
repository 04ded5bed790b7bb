#include "back/cpu/lane/algebra.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "back/cpu/lane/evaluate.h"

namespace lanewise::cpu::lane {
namespace {

bool is_commutative(Op op) {
  constexpr std::array ops = {Op::add,  Op::mul,  Op::bit_and, Op::bit_or, Op::bit_xor, Op::umin, Op::umax,
                              Op::smin, Op::smax, Op::eq,      Op::ne,     Op::fadd,    Op::fmul, Op::feq};
  return std::ranges::find(ops, op) != ops.end();
}

bool is_comparison(Op op) { return op >= Op::eq && op <= Op::sle; }

bool is_positive(const Node* node) { return node->range.high <= all_ones(node->type) / 2; }

double real_value(const Node& constant) {
  if (constant.type == Type::f64) return std::bit_cast<double>(constant.immediate);
  return std::bit_cast<float>(static_cast<uint32_t>(constant.immediate));
}

// Matches `x op constant`.
bool has_constant(const Node* node, Op op) { return node->op == op && node->operands[1]->is_constant(); }

// Matches `x % constant`, and gives 0 otherwise.
uint64_t divisor_of_remainder(const Node* node) {
  if (has_constant(node, Op::urem)) return node->operands[1]->immediate;
  if (!has_constant(node, Op::bit_and)) return 0;
  const uint64_t divisor = (node->operands[1]->immediate + 1) & all_ones(node->type);
  return std::has_single_bit(divisor) ? divisor : 0;
}

std::optional<Op> unsigned_twin(Op op) {
  switch (op) {
    case Op::sdiv: return Op::udiv;
    case Op::srem: return Op::urem;
    case Op::ashr: return Op::lshr;
    case Op::smin: return Op::umin;
    case Op::smax: return Op::umax;
    case Op::slt: return Op::ult;
    case Op::sle: return Op::ule;
    case Op::sext: return Op::zext;
    default: return std::nullopt;
  }
}

class Rules {
 public:
  Rules(Builder& build, const Node& node)
      : build_(build), node_(node), a_(node.operands[0]), b_(node.operands.size() > 1 ? node.operands[1] : nullptr) {}

  Node* apply() {
    if (const auto twin = unsigned_twin(node_.op); twin && std::ranges::all_of(node_.operands, is_positive)) {
      return build_.make(*twin, node_.type, node_.operands);
    }
    switch (node_.op) {
      case Op::add: return add();
      case Op::sub: return subtract();
      case Op::mul: return multiply();
      case Op::udiv:
      case Op::urem: return divide();
      case Op::bit_and: return bit_and();
      case Op::bit_or: return bit_or();
      case Op::bit_xor: return bit_xor();
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return shift();
      case Op::umin: return a_->range.high <= b_->range.low ? a_ : b_->range.high <= a_->range.low ? b_ : nullptr;
      case Op::umax: return a_->range.high <= b_->range.low ? b_ : b_->range.high <= a_->range.low ? a_ : nullptr;
      case Op::eq:
      case Op::ne: return equality();
      case Op::ult:
      case Op::ule: return a_ == b_ ? build_.boolean(node_.op == Op::ule) : nullptr;
      case Op::select: return select();
      case Op::fmul: return b_ == build_.real(b_->type, 1) ? a_ : nullptr;
      case Op::fdiv: return float_divide();
      case Op::fmin:
      case Op::fmax: return is_clamped_already(a_) ? a_ : nullptr;
      case Op::fneg: return a_->op == Op::fneg ? a_->operands[0] : nullptr;
      case Op::zext:
      case Op::sext:
      case Op::narrow:
      case Op::bitcast:
      case Op::fconvert: return cast();
      // Signed conversion is one instruction on every CPU.
      case Op::utof: return is_positive(a_) ? build_.make(Op::stof, node_.type, {a_}) : nullptr;
      default: return nullptr;
    }
  }

 private:
  Node* number(uint64_t bits) { return build_.constant(a_->type, bits); }
  Node* op(Op which, Node* x, Node* y) { return build_.binary(which, x, y); }

  // (x op c) op d  =  x op (c op d)
  Node* merge_constants() {
    if (!b_->is_constant() || !has_constant(a_, node_.op)) return nullptr;
    return op(node_.op, a_->operands[0], op(node_.op, a_->operands[1], b_));
  }

  // (x + c) ± (y + d)  =  (x ± y) + (c ± d)
  Node* lift_addends() {
    if (!has_constant(a_, Op::add) && !has_constant(b_, Op::add)) return nullptr;
    const auto [x, c] = split_constant_addend(build_, a_);
    const auto [y, d] = split_constant_addend(build_, b_);
    return op(Op::add, op(node_.op, x, y), number(node_.op == Op::add ? c + d : c - d));
  }

  // (x + c) / d and (x + c) % d, with as much of c as can be taken out. Then the indices of a row that is padded or
  // folded differ only in a constant.
  Node* lift_from_division(uint64_t divisor, bool wants_quotient) {
    if (divisor < 2 || !has_constant(a_, Op::add)) return nullptr;
    Node* x = a_->operands[0];
    const uint64_t addend = a_->operands[1]->immediate;
    if (x->range.high > all_ones(a_->type) - addend) return nullptr;
    const uint64_t uncarried = addend % divisor % std::min<uint64_t>(alignment_of(x), divisor & -divisor);
    const uint64_t kept = addend % divisor - uncarried;
    if (kept == addend) return nullptr;
    Node* inner = op(wants_quotient ? Op::udiv : Op::urem, op(Op::add, x, number(kept)), number(divisor));
    return op(Op::add, inner, number(wants_quotient ? addend / divisor : uncarried));
  }

  Node* add() {
    if (b_->is_constant(0)) return a_;
    return b_->is_constant() ? merge_constants() : lift_addends();
  }

  Node* subtract() {
    if (a_ == b_) return number(0);
    if (b_->is_constant()) return op(Op::add, a_, number(-b_->immediate));
    if (a_->op == Op::add && a_->operands[0] == b_) return a_->operands[1];
    if (a_->op == Op::add && a_->operands[1] == b_) return a_->operands[0];
    // x - x % d  =  x / d * d, which has bounds
    if (const uint64_t divisor = divisor_of_remainder(b_); divisor != 0 && b_->operands[0] == a_) {
      return op(Op::mul, op(Op::udiv, a_, number(divisor)), number(divisor));
    }
    // c * x - x % d  =  (c - 1) * x + (x - x % d), which has bounds too. Sorts and transforms find their pairs so.
    if (divisor_of_remainder(b_) != 0 && has_constant(a_, Op::mul) && a_->operands[0] == b_->operands[0]) {
      Node* x = a_->operands[0];
      return op(Op::add, op(Op::mul, x, number(a_->operands[1]->immediate - 1)), op(Op::sub, x, b_));
    }
    return lift_addends();
  }

  Node* multiply() {
    if (b_->is_constant(1)) return a_;
    if (b_->is_constant() && has_constant(a_, Op::add)) {
      return op(Op::add, op(Op::mul, a_->operands[0], b_), op(Op::mul, a_->operands[1], b_));
    }
    return merge_constants();
  }

  Node* divide() {
    const bool wants_quotient = node_.op == Op::udiv;
    if (a_->range.high < b_->range.low) return wants_quotient ? number(0) : a_;
    if (!b_->is_constant()) return nullptr;
    if (!std::has_single_bit(b_->immediate)) return lift_from_division(b_->immediate, wants_quotient);
    if (wants_quotient) return op(Op::lshr, a_, number(std::countr_zero(b_->immediate)));
    return op(Op::bit_and, a_, number(b_->immediate - 1));
  }

  Node* bit_and() {
    if (a_ == b_) return a_;
    const bool is_low_mask = b_->is_constant() && (b_->immediate & (b_->immediate + 1)) == 0;
    if (is_low_mask && a_->range.high <= b_->immediate) return a_;
    Node* lifted = is_low_mask ? lift_from_division(b_->immediate + 1, false) : nullptr;
    return lifted != nullptr ? lifted : merge_constants();
  }

  Node* bit_or() { return a_ == b_ || b_->is_constant(0) ? a_ : merge_constants(); }

  Node* bit_xor() {
    if (a_ == b_) return number(0);
    if (b_->is_constant(0)) return a_;
    if (a_->type == Type::boolean && b_->is_constant(1) && is_comparison(a_->op)) {
      constexpr std::array opposite = {Op::ne, Op::eq, Op::ule, Op::ult, Op::sle, Op::slt};
      return op(opposite[static_cast<size_t>(a_->op) - static_cast<size_t>(Op::eq)], a_->operands[1], a_->operands[0]);
    }
    return merge_constants();
  }

  Node* shift() {
    if (!b_->is_constant()) return nullptr;
    const uint64_t count = b_->immediate % bit_width(a_->type);
    if (count == 0) return a_;
    if (node_.op == Op::shl) return op(Op::mul, a_, number(uint64_t{1} << count));
    if (count != b_->immediate) return op(node_.op, a_, number(count));
    return node_.op == Op::lshr ? lift_from_division(uint64_t{1} << count, true) : nullptr;
  }

  Node* equality() {
    const bool wants_equal = node_.op == Op::eq;
    if (a_ == b_) return build_.boolean(wants_equal);
    if (a_->type == Type::boolean)
      return wants_equal ? build_.invert(op(Op::bit_xor, a_, b_)) : op(Op::bit_xor, a_, b_);
    if (b_->is_constant(0) && a_->op == Op::zext && a_->operands[0]->type == Type::boolean) {
      return wants_equal ? build_.invert(a_->operands[0]) : a_->operands[0];
    }
    return nullptr;
  }

  // As in `a || b`, which chooses between b and a by `!a`.
  bool are_opposite(Node* x, const Node* y) {
    return is_comparison(x->op) && is_comparison(y->op) && build_.invert(x) == y;
  }

  Node* select() {
    Node* otherwise = node_.operands[2];
    if (a_->is_constant()) return a_->immediate != 0 ? b_ : otherwise;
    if (b_ == otherwise) return b_;
    if (has_constant(a_, Op::bit_xor)) return build_.select(a_->operands[0], otherwise, b_);
    if (node_.type != Type::boolean) return nullptr;
    if (otherwise == a_ || otherwise->is_constant(0)) return op(Op::bit_and, a_, b_);
    if (b_ == a_ || b_->is_constant(1)) return op(Op::bit_or, a_, otherwise);
    if (b_->is_constant(0)) return op(Op::bit_and, build_.invert(a_), otherwise);
    if (otherwise->is_constant(1) || are_opposite(a_, otherwise)) return op(Op::bit_or, build_.invert(a_), b_);
    return are_opposite(a_, b_) ? op(Op::bit_and, b_, otherwise) : nullptr;
  }

  // As when a shader clamps a colour, and storing it clamps it again.
  bool is_clamped_already(const Node* value) const {
    if (!b_->is_constant() || (value->op != Op::fmin && value->op != Op::fmax)) return false;
    const Node* limit = value->operands[1];
    if (value->op == node_.op || !limit->is_constant()) return limit == b_;
    const bool leaves_room =
        node_.op == Op::fmax ? real_value(*limit) > real_value(*b_) : real_value(*limit) < real_value(*b_);
    return leaves_room && value->operands[0]->op == node_.op && value->operands[0]->operands[1] == b_;
  }

  // x / 2^k  =  x * 2^-k
  Node* float_divide() {
    if (!b_->is_constant()) return nullptr;
    const double divisor = real_value(*b_);
    int exponent = 0;
    if (std::fabs(std::frexp(divisor, &exponent)) != 0.5 || std::abs(exponent) > 100) return nullptr;
    return op(Op::fmul, a_, build_.real(b_->type, 1 / divisor));
  }

  Node* cast() {
    if (a_->type == node_.type) return a_;
    if (a_->op == node_.op && node_.op != Op::fconvert) return build_.make(node_.op, node_.type, {a_->operands[0]});
    const bool undoes_widening = node_.op == Op::narrow && (a_->op == Op::zext || a_->op == Op::sext);
    return undoes_widening && a_->operands[0]->type == node_.type ? a_->operands[0] : nullptr;
  }

  Builder& build_;
  const Node& node_;
  Node* a_;
  Node* b_;
};

}  // namespace

Node* simplify(Builder& build, Node& node) {
  if (node.operands.empty()) return nullptr;
  if (is_commutative(node.op)) {
    const auto rank = [](const Node* operand) { return std::pair(operand->is_constant(), operand->id); };
    if (rank(node.operands[1]) < rank(node.operands[0])) std::swap(node.operands[0], node.operands[1]);
  }
  return Rules(build, node).apply();
}

std::pair<Node*, uint64_t> split_constant_addend(Builder& build, Node* value) {
  if (value->is_constant()) return {build.constant(value->type, 0), value->immediate};
  if (has_constant(value, Op::add)) return {value->operands[0], value->operands[1]->immediate};
  return {value, 0};
}

}  // namespace lanewise::cpu::lane
