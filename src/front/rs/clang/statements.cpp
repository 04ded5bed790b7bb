// Statements.
#include <clang/AST/Stmt.h>

#include "front/rs/clang/importer.h"

namespace lanewise::rs {

const Stmt* Importer::statement(const clang::Stmt* given) {
  Stmt& made = unit_.statements.emplace_back();
  if (given == nullptr) return &made;
  const Level level(*this, given->getBeginLoc());
  made.place = here_;
  fill_statement(made, *given);
  made.has_return =
      made.kind == Stmt::Kind::return_ || llvm::any_of(made.body, [](const Stmt* inner) { return inner->has_return; });
  return &made;
}

void Importer::fill_statement(Stmt& made, const clang::Stmt& given) {
  using enum Stmt::Kind;
  using llvm::dyn_cast;
  const auto set = [&](Stmt& stmt, Stmt::Kind kind, const clang::Expr* expr,
                       std::initializer_list<const clang::Stmt*> body) {
    stmt.kind = kind;
    stmt.expr = this->expression(expr);
    for (const clang::Stmt* inner : body) stmt.body.push_back(statement(inner));
  };
  if (const auto* expr = dyn_cast<clang::Expr>(&given)) return set(made, Stmt::Kind::expression, expr, {});
  if (const auto* test = dyn_cast<clang::IfStmt>(&given))
    return set(made, branch, test->getCond(), {test->getThen(), test->getElse()});
  if (const auto* cycle = dyn_cast<clang::WhileStmt>(&given))
    return set(made, loop, cycle->getCond(), {cycle->getBody()});
  if (const auto* cycle = dyn_cast<clang::DoStmt>(&given))
    return set(made, do_loop, cycle->getCond(), {cycle->getBody()});
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(&given)) return set(made, return_, exit->getRetValue(), {});
  if (const auto* named = dyn_cast<clang::LabelStmt>(&given)) return set(made, block, nullptr, {named->getSubStmt()});
  if (const auto* marked = dyn_cast<clang::AttributedStmt>(&given))
    return set(made, block, nullptr, {marked->getSubStmt()});
  if (const auto* cases = dyn_cast<clang::SwitchStmt>(&given)) return fill_choice(made, *cases);
  if (llvm::isa<clang::BreakStmt>(given)) return set(made, break_, nullptr, {});
  if (llvm::isa<clang::ContinueStmt>(given)) return set(made, continue_, nullptr, {});
  if (const auto* cycle = dyn_cast<clang::ForStmt>(&given)) {
    set(made, block, nullptr, {cycle->getInit()});
    Stmt& rest = unit_.statements.emplace_back(Stmt{.place = here_, .step = this->expression(cycle->getInc())});
    set(rest, loop, cycle->getCond(), {cycle->getBody()});
    rest.has_return = rest.body[0]->has_return;
    made.body.push_back(&rest);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&given)) {
    for (const clang::Decl* each : declarations->decls()) {
      const auto* declared = dyn_cast<clang::VarDecl>(each);
      if (declared == nullptr || declared->hasExternalStorage()) continue;
      made.body.push_back(
          &unit_.statements.emplace_back(Stmt{.kind = declaration, .place = here_, .variable = variable(*declared)}));
    }
  } else if (llvm::isa<clang::CompoundStmt, clang::NullStmt>(given)) {
    for (const clang::Stmt* inner : given.children()) made.body.push_back(statement(inner));
  } else if (llvm::isa<clang::SwitchCase>(given)) {
    refuse("a GPU cannot jump to a case inside another statement");
  } else if (llvm::isa<clang::GotoStmt, clang::IndirectGotoStmt>(given)) {
    refuse("a GPU has no 'goto'");
  } else {
    refuse("a statement of the kind {} is not supported", given.getStmtClassName());
  }
}

void Importer::fill_choice(Stmt& made, const clang::SwitchStmt& given) {
  made.kind = Stmt::Kind::choice;
  made.expr = expression(given.getCond());
  std::vector<const clang::Stmt*> items = {given.getBody()};
  if (const auto* all = llvm::dyn_cast<clang::CompoundStmt>(items[0])) items.assign(all->body_begin(), all->body_end());
  Stmt* current = nullptr;
  for (const clang::Stmt* item : items) {
    while (const auto* mark = llvm::dyn_cast<clang::SwitchCase>(item)) {
      current = &unit_.statements.emplace_back(Stmt{.kind = Stmt::Kind::label});
      made.body.push_back(current);
      if (const auto* numbered = llvm::dyn_cast<clang::CaseStmt>(mark)) {
        if (numbered->getRHS() != nullptr) refuse("a range of cases is not supported");
        const llvm::APSInt value = numbered->getLHS()->EvaluateKnownConstInt(context_);
        current->value = value.isSigned() ? value.getSExtValue() : static_cast<int64_t>(value.getZExtValue());
      }
      item = mark->getSubStmt();
    }
    const Stmt* imported = statement(item);
    if (current == nullptr) continue;  // nothing reaches what comes before the first label
    current->body.push_back(imported);
    current->has_return |= imported->has_return;
  }
}

}  // namespace lanewise::rs
