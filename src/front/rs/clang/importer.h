// Clang's syntax tree to ours. Only what a script's exported functions reach is taken.
#pragma once

#include <map>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include "base/error.h"
#include "front/rs/tree.h"

namespace lanewise::rs {

// The runtime's headers lie there, in a file system of their own.
constexpr std::string_view runtime_folder = "/<runtime>/";

class Places {
 public:
  // Nothing for a place in the runtime's headers.
  Location of(const clang::SourceManager& files, clang::SourceLocation place);

 private:
  std::map<clang::FileID, std::shared_ptr<const Source>> sources_;
};

class Importer {
 public:
  Importer(clang::ASTContext& context, Places& places, Unit& unit) : context_(context), places_(places), unit_(unit) {}

  void import_exports();
  // Null if the script defines none of that name.
  const Function* function_named(std::string_view name);
  // The bodies of all that has been named so far, and of what they name.
  void import_bodies();

 private:
  // Counts how deep the tree is, and says where we are.
  class Level;

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw Refusal{unsupported(here_, format, std::forward<Args>(args)...)};
  }
  Location place_of(clang::SourceLocation place) { return places_.of(context_.getSourceManager(), place); }

  // declarations.cpp
  const Type* type(clang::QualType given);
  void lay_out(Type& made, clang::QualType bare);
  Variable* variable(const clang::VarDecl& given);
  const Function* function(const clang::FunctionDecl& given);
  Initializer initializer(const clang::Expr& given);
  void add_leaves(const clang::Expr& given, uint32_t offset, Initializer& initializer);

  // statements.cpp
  const Stmt* statement(const clang::Stmt* given);
  void fill_statement(Stmt& made, const clang::Stmt& given);
  void fill_choice(Stmt& made, const clang::SwitchStmt& given);

  // expressions.cpp
  const Expr* expression(const clang::Expr* given);
  const Expr* folded(const clang::Expr& given);
  Expr* make(Expr::Kind kind, const Type* result, std::vector<const Expr*> operands = {});
  const Expr* number(const Type* result, uint64_t bits);
  const Expr* temporary(const Type* held, Initializer contents);
  const Expr* nameless_global(const clang::CompoundLiteralExpr& given, const Type* held);
  const Expr* address(const Expr* place, const Type* result);
  const Expr* cast(const clang::CastExpr& given, const Type* result);
  const Expr* unary(const clang::UnaryOperator& given, const Type* result);
  const Expr* binary(const clang::BinaryOperator& given, const Type* result);
  const Expr* subscript(const clang::ArraySubscriptExpr& given, const Type* result);
  const Expr* list(const clang::InitListExpr& given, const Type* result);
  const Expr* call(const clang::CallExpr& given, const Type* result);

  clang::ASTContext& context_;
  Places& places_;
  Unit& unit_;
  Location here_;
  uint32_t depth_ = 0;
  std::map<const clang::Type*, const Type*> types_;
  std::map<const clang::VarDecl*, Variable*> variables_;
  std::map<const clang::FunctionDecl*, Function*> functions_;
  std::deque<std::pair<Function*, const clang::Stmt*>> bodies_;
};

class Importer::Level {
 public:
  Level(Importer& importer, clang::SourceLocation place);
  ~Level();

 private:
  Importer& importer_;
  Location outer_;
};

}  // namespace lanewise::rs
