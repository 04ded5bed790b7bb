#include <algorithm>

#include "front/glsl/emit/emitter.h"

namespace lanewise::glsl {

void Emitter::require_fragment(Place place, std::string_view what) {
  if (options_.is_expression) report_.give_up(place, "'{}' has no meaning outside a pipeline", what);
}

void Emitter::statements(std::span<Stmt* const> list) {
  for (const Stmt* stmt : list) {
    if (build_.is_open()) statement(*stmt);
  }
}

void Emitter::statement(const Stmt& stmt) {
  using enum spv::Op;
  if (stmt.kind == StmtKind::block) {
    if (debug_) debug_->begin_scope(stmt);
    statements(stmt.body);
    if (debug_) debug_->end_scope(stmt);
    return;
  }
  if (stmt.kind != StmtKind::declaration || stmt.expr != nullptr) mark_line(stmt.place);
  switch (stmt.kind) {
    case StmtKind::declaration: return declaration(stmt);
    case StmtKind::selection: return selection(stmt);
    case StmtKind::loop: return loop(stmt);
    case StmtKind::switch_: return switch_statement(stmt);
    case StmtKind::break_: has_break_ = true; return build_.break_();
    case StmtKind::continue_: has_continue_ = true; return build_.continue_();
    case StmtKind::return_: {
      const Id result = stmt.expr != nullptr ? value(*stmt.expr) : Id::none;
      mark_exactly(stmt.place);
      return build_.return_(result);
    }
    case StmtKind::expression:
      // What is only named need not be something that can be loaded.
      return discard(*stmt.expr);
    default:
      require_fragment(stmt.place, stmt.kind == StmtKind::demote ? "demote" : "discard");
      if (stmt.kind == StmtKind::demote) return build_.emit(OpDemoteToHelperInvocation);
      return build_.emit(stmt.kind == StmtKind::terminate || language_.env.spirv_minor >= 6 ? OpTerminateInvocation
                                                                                            : OpKill);
  }
}

void Emitter::declaration(const Stmt& stmt) {
  const Variable& declared = *stmt.variable;
  if (debug_ && !declared.type->has(holds_unsized_array)) {
    mark_line(stmt.place);
    const Reference place = variable(declared);
    debug_->declare_local(declared, place.base, 0);
    if (declared.is_constant()) store(place, value(*declared.initializer));
    if (declared.initializer == nullptr) forget_last_turn(place);
  }
  if (stmt.expr != nullptr) value(*stmt.expr);
}

void Emitter::add_hints(spirv::Block& header, const Stmt& stmt) {
  if (stmt.hints.empty() || header.merge() == nullptr) return;
  spirv::Instruction& merge = *header.instructions().last()->previous();
  uint32_t mask = 0;
  Operands values;
  for (const auto& [bit, operand] : stmt.hints) {
    mask |= bit;
    if (operand) values.add(*operand);
  }
  build_.replace(merge, merge.opcode(),
                 Operands().add_all(merge.operands().first(merge.operand_count() - 1)).add(mask).add_all(values));
}

void Emitter::selection(const Stmt& stmt) {
  const Id condition = value(*stmt.expr);
  mark_line(stmt.place);
  spirv::Block& header = function_->blocks().back();
  const auto side = [&](const Stmt* body) {
    return body != nullptr ? spirv::Code([this, body] { statement(*body); }) : spirv::Code();
  };
  const spirv::BranchEnds ends = build_.if_(condition, side(stmt.body[0]), side(stmt.body[1]));
  if (ends.if_true == Id::none && ends.if_false == Id::none) build_.emit(spv::Op::OpUnreachable);
  add_hints(header, stmt);
}

void Emitter::loop(const Stmt& stmt) {
  spirv::Block* header = nullptr;
  spirv::LoopCode code;
  code.phis = [&] {
    header = &function_->blocks().back();
    mark_line(stmt.place);
  };
  const std::pair outer = {std::exchange(has_break_, false), std::exchange(has_continue_, false)};
  const bool was_in_loop = std::exchange(is_in_loop_, true);
  bool is_reached = true;
  const auto evaluation = [&](const Expr& expr) {
    if (!is_reached) return filled(numeric_type(Scalar::boolean), 0);
    mark_line(expr.place);
    return value(expr);
  };
  if (stmt.expr != nullptr)
    (stmt.tests_last ? code.repeat_if : code.condition) = [&] {
      const Id goes_on = evaluation(*stmt.expr);
      if (is_reached) mark_exactly(stmt.expr->place);
      return goes_on;
    };
  code.body = [&] {
    statement(*stmt.body[0]);
    is_reached = build_.is_open() || has_continue_;
  };
  if (stmt.step != nullptr) code.step = [&] { evaluation(*stmt.step); };
  build_.loop(code);
  is_in_loop_ = was_in_loop;
  if (!has_break_ && (stmt.expr == nullptr || (stmt.tests_last && !is_reached))) build_.emit(spv::Op::OpUnreachable);
  std::tie(has_break_, has_continue_) = outer;
  if (header != nullptr) add_hints(*header, stmt);
}

void Emitter::switch_statement(const Stmt& stmt) {
  const Id selector = value(*stmt.expr);
  const bool had_break = std::exchange(has_break_, false);
  bool has_default = false;
  std::vector<spirv::SwitchCase> cases;
  const auto is_label = [](const Stmt* each) { return each->kind == StmtKind::label; };
  for (auto next = stmt.body.begin(); next != stmt.body.end();) {
    const auto first = std::find_if_not(next, stmt.body.end(), is_label);
    const auto end = std::find_if(first, stmt.body.end(), is_label);
    const auto code = [this, first, end, is_last = end == stmt.body.end()] {
      statements({first, end});
      has_break_ |= is_last && build_.is_open();
    };
    spirv::SwitchCase& group = cases.emplace_back(spirv::SwitchCase{{}, code, true});
    // The default needs no other label.
    const bool is_default = std::any_of(next, first, [](const Stmt* label) { return label->expr == nullptr; });
    for (; next != first && !is_default; ++next) group.values.push_back(static_cast<uint32_t>((*next)->expr->value[0]));
    has_default |= is_default;
    next = end;
  }
  mark_line(stmt.place);
  spirv::Block& header = function_->blocks().back();
  if (debug_) debug_->begin_scope(stmt);
  build_.switch_(selector, cases);
  if (!std::exchange(has_break_, had_break) && has_default) build_.emit(spv::Op::OpUnreachable);
  if (debug_) debug_->end_scope(stmt);
  add_hints(header, stmt);
}

}  // namespace lanewise::glsl
