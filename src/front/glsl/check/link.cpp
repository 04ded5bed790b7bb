#include "front/glsl/check/link.h"

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/precise.h"

namespace lanewise::glsl {
namespace {

// Finds the globals that can be reached, leaving out the side of a constant `if` that is not taken.
class Reach {
 public:
  Reach(const Unit& unit, const Function& entry, bool is_expression) : functions_{&entry}, pending_{&entry} {
    for (const Variable* global : unit.globals) {
      if (!is_expression) visit(global->initializer);
    }
    while (!pending_.empty() || !initializers_.empty()) {
      for (const Function* function : std::exchange(pending_, {})) visit(function->body);
      for (const Expr* initializer : std::exchange(initializers_, {})) visit(initializer);
    }
  }

  bool has(const Variable& variable) const { return variables_.contains(&variable); }

 private:
  void visit(const Expr* expr) {
    if (expr == nullptr) return;
    if (expr->kind == ExprKind::variable && expr->variable->is_global && variables_.insert(expr->variable).second) {
      initializers_.push_back(expr->variable->initializer);
    }
    const Function* callee = expr->kind == ExprKind::call ? expr->signature->function : nullptr;
    if (callee != nullptr && functions_.insert(callee).second) pending_.push_back(callee);
    for (const Expr* operand : expr->operands) visit(operand);
  }

  void visit(const Stmt* stmt) {
    if (stmt == nullptr) return;
    visit(stmt->expr);
    visit(stmt->step);
    if (stmt->kind == StmtKind::selection && stmt->expr->is_known())
      return visit(stmt->body[stmt->expr->value[0] != 0 ? 0 : 1]);
    for (const Stmt* inner : stmt->body) visit(inner);
  }

  std::unordered_set<const Variable*> variables_;
  std::unordered_set<const Function*> functions_;
  std::vector<const Function*> pending_;
  std::vector<const Expr*> initializers_;
};

class CallGraph {
 public:
  explicit CallGraph(Context& context) : context_(context) {}

  // It begins with the initialisers of the globals.
  void check_entry(const Function& entry) {
    is_running_[&entry] = true;
    for (const Variable* global : context_.unit.globals) {
      if (global->initializer != nullptr) check_calls_in(*global->initializer);
    }
    check_function(entry, 0);
  }

  // What is never called need not be defined.
  void check_for_recursion() {
    needs_bodies_ = false;
    for (const Function& function : context_.unit.functions) {
      if (!is_running_.contains(&function)) check_function(function, 0);
    }
  }

 private:
  void check_calls_in(const Expr& expr) {
    if (expr.kind == ExprKind::call && expr.signature->function != nullptr) check_call(expr, 0);
    for (const Expr* operand : expr.operands) check_calls_in(*operand);
  }

  void check_function(const Function& function, uint32_t depth) {
    is_running_[&function] = true;
    for (const Expr* call : function.calls) check_call(*call, depth);
    is_running_[&function] = false;
  }

  void check_call(const Expr& call, uint32_t depth) {
    const Function& callee = *call.signature->function;
    if (depth == limits::nesting_depth)
      context_.report.give_up(call.place, "calls nest deeper than the limit of {}", limits::nesting_depth);
    if (const auto seen = is_running_.find(&callee); seen != is_running_.end()) {
      if (seen->second)
        context_.report.error(call.place, "'{}' comes to call itself, and GLSL has no recursion", callee.name);
      return;
    }
    if (needs_bodies_ && callee.body == nullptr && callee.qualifiers.instruction == nullptr) {
      context_.report.error(call.place, "'{}' is called but never defined", callee.name)
          .note(callee.place, "it is declared here");
    }
    check_function(callee, depth + 1);
  }

  Context& context_;
  std::unordered_map<const Function*, bool> is_running_;
  bool needs_bodies_ = true;
};

bool has_descriptor(const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  return (qualifiers.storage == Storage::uniform || qualifiers.storage == Storage::buffer) &&
         !qualifiers.get(LayoutId::push_constant);
}

// As other compilers do it, so that a host program's layout fits either: those that name a set go first, and one that
// is out of reach takes no number.
void assign_bindings(Unit& unit, const Reach* reach) {
  std::set<std::pair<uint32_t, uint32_t>> taken;
  std::multimap<bool, Variable*> waiting;
  for (Variable* global : unit.globals) {
    if (!has_descriptor(*global)) continue;
    if (const std::optional<uint32_t> binding = global->qualifiers.get(LayoutId::binding)) {
      taken.emplace(global->qualifiers.get(LayoutId::set).value_or(0), *binding);
    } else if (reach == nullptr || reach->has(*global)) {
      waiting.emplace(!global->qualifiers.get(LayoutId::set), global);
    }
  }
  std::map<uint32_t, uint32_t> next;
  for (const auto& [lacks_set, variable] : waiting) {
    const uint32_t set = variable->qualifiers.get(LayoutId::set).value_or(0);
    while (!taken.emplace(set, next[set]).second) ++next[set];
    variable->qualifiers.set(LayoutId::binding, next[set]);
  }
}

void check_globals(Context& context) {
  const Variable* push_constants = nullptr;
  std::array<const Variable*, 2> shared = {};
  for (const Variable* global : context.unit.globals) {
    if (global->qualifiers.storage == Storage::shared) shared[global->is_block() ? 1 : 0] = global;
    if (!global->qualifiers.get(LayoutId::push_constant)) continue;
    if (push_constants != nullptr) {
      context.report.error(global->place, "a shader has only one block of push constants")
          .note(push_constants->place, "the first is here");
    }
    push_constants = global;
  }
  if (shared[0] != nullptr && shared[1] != nullptr)
    context.report.error(shared[0]->place, "if any shared memory is in a block, all of it must be");
  // One that is only declared can still be passed on.
  for (Structure* block : context.unit.references) {
    if (block->type == nullptr) block->type = context.unit.types.structure(*block);
  }
  // By now, arrays have learnt their lengths.
  context.layout = {};
  for (const Structure& block : context.unit.structures) {
    const bool is_in_memory = block.qualifiers.get(LayoutId::packing).has_value();
    if (block.type != nullptr && is_in_memory && block.type->has(holds_unsized_array)) check_offsets(context, block);
  }
}

}  // namespace

void link(Context& context, Function& entry, bool is_expression) {
  context.unit.entry = &entry;
  const Reach reach(context.unit, entry, is_expression);
  for (Variable* global : context.unit.globals) {
    if (is_expression && !reach.has(*global) && !global->is_constant()) global->initializer = nullptr;
  }
  CallGraph graph(context);
  graph.check_entry(entry);
  graph.check_for_recursion();
  check_globals(context);
  specialized_workgroup_size(context);
  assign_bindings(context.unit, is_expression ? nullptr : &reach);
  assign_locations(context);
  assign_feedback_offsets(context);
  spread_precise(context.unit);
}

}  // namespace lanewise::glsl
