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

  void rewrite(const Node& node) override {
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
