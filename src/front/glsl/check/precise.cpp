#include "front/glsl/check/precise.h"

#include <unordered_set>

namespace lanewise::glsl {
namespace {

class PreciseSpreader {
 public:
  void add(const Variable* variable) {
    if (variable != nullptr && variables_.insert(variable).second) pending_.push_back(variable);
  }

  void mark(Expr* expr) {
    if (expr == nullptr || !marked_.insert(expr).second) return;
    expr->flags |= flag::precise;
    if (expr->kind == ExprKind::variable) add(expr->variable);
    // What is assigned to is an input only if the assignment also reads it.
    const bool only_writes = expr->kind == ExprKind::assign && expr->op == Operator::none;
    for (Expr* operand : std::span(expr->operands).subspan(only_writes ? 1 : 0)) mark(operand);
  }

  void mark_returns(const Stmt* stmt) {
    if (stmt == nullptr) return;
    if (stmt->kind == StmtKind::return_) mark(stmt->expr);
    for (const Stmt* inner : stmt->body) mark_returns(inner);
  }

  void finish() {
    while (!pending_.empty()) {
      const Variable* variable = pending_.back();
      pending_.pop_back();
      mark(variable->initializer);
      for (Expr* assignment : variable->assignments) mark(assignment);
    }
  }

 private:
  std::unordered_set<const Variable*> variables_;
  std::unordered_set<const Expr*> marked_;
  std::vector<const Variable*> pending_;
};

}  // namespace

void spread_precise(Unit& unit) {
  PreciseSpreader spreader;
  std::vector<Expr*> assignments;
  for (Expr& expr : unit.exprs) {
    const bool assigns = expr.kind == ExprKind::assign || expr.kind == ExprKind::post_assign;
    if (assigns && (expr.operands[0]->flags & flag::precise) != 0) assignments.push_back(&expr);
  }
  for (Expr* assignment : assignments) spreader.mark(assignment);
  for (const Variable& variable : unit.variables) {
    if (variable.qualifiers.has(flag::precise)) spreader.add(&variable);
  }
  for (const Function& function : unit.functions) {
    if (function.qualifiers.has(flag::precise)) spreader.mark_returns(function.body);
  }
  spreader.finish();
}

}  // namespace lanewise::glsl
