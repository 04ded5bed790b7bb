#include <bit>
#include <cmath>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {
namespace {

class Fuser : public Rewriter {
 public:
  explicit Fuser(const Kernel& old) : Rewriter(old), uses_(count_uses(old)) {}

 private:
  // A product with other uses stays rounded, or `p - p` could be other than zero.
  bool is_free_product(const Node* node) const { return node->op == Op::fmul && node->may_fuse && uses_[node] == 1; }

  // Two products with the parts of a constant's reciprocal are the quotient to 46 bits before they are rounded. So an
  // exact quotient stays exact, and so does the rounding of an integer over a small whole number, such as a byte's 255.
  bool try_reciprocal(const Node& division) {
    if (division.type != Type::f32 || !division.operands[1]->is_constant()) return false;
    const double divisor = std::bit_cast<float>(static_cast<uint32_t>(division.operands[1]->immediate));
    const bool is_of_integer = division.operands[0]->op == Op::stof || division.operands[0]->op == Op::utof;
    const bool is_exact = is_of_integer && divisor == std::floor(divisor) && std::fabs(divisor) <= 0x1p16;
    if (!(division.may_fuse || is_exact) || !(std::fabs(divisor) > 0x1p-30 && std::fabs(divisor) < 0x1p30))
      return false;

    // Both parts have one sign, or an infinity would give a NaN.
    auto high = static_cast<float>(1 / divisor);
    if (std::fabs(high) >= std::fabs(1 / divisor)) high = std::nextafter(high, 0.0F);
    Node* dividend = copy_of(division.operands[0]);
    Node* low_product = build_.binary(Op::fmul, dividend, build_.real(Type::f32, 1 / divisor - high));
    bind(&division, build_.make(Op::fma, Type::f32, {dividend, build_.real(Type::f32, high), low_product}));
    return true;
  }

  void rewrite(const Node& node) override {
    if (node.op == Op::fdiv) return try_reciprocal(node) ? void() : Rewriter::rewrite(node);
    if (!node.may_fuse || node.op == Op::fmul) return Rewriter::rewrite(node);
    // In a running sum, the newer operand is the product that is not on the critical path.
    const bool takes_right = is_free_product(node.operands[1]);
    if (!takes_right && !is_free_product(node.operands[0])) return Rewriter::rewrite(node);

    Nodes operands = copies_of(node.operands[takes_right ? 1 : 0]->operands);
    operands.push_back(copy_of(node.operands[takes_right ? 0 : 1]));
    if (node.op == Op::fsub) {
      Node*& negated = operands[takes_right ? 1 : 2];
      negated = build_.unary(Op::fneg, negated);
    }
    bind(&node, build_.make(Op::fma, node.type, operands));
  }

  NodeMap<uint32_t> uses_;
};

}  // namespace

Kernel fuse_multiply_adds(const Kernel& kernel) { return Fuser(kernel).run(); }

}  // namespace lanewise::cpu::lane
