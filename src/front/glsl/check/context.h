// What the checker knows so far. The parser calls the checker as it goes, because a name's meaning decides the syntax.
#pragma once

#include <set>

#include "front/glsl/check/scopes.h"
#include "front/glsl/preprocess/token.h"
#include "front/glsl/tree/memory_layout.h"

namespace lanewise::glsl {

struct Context {
  Context(Report& errors, Language& dialect, Unit& tree) : report(errors), language(dialect), unit(tree) {}

  Report& report;
  Language& language;
  Unit& unit;
  Scopes scopes;
  MemoryLayout layout;

  Function* function = nullptr;  // whose body is being read
  bool function_returns_value = false;
  // What a declaration such as `layout(std430) buffer;` has said, by storage.
  std::map<Storage, Qualifiers> defaults;
  std::multimap<uint32_t, LayoutItem> feedback_strides;  // by buffer
  std::map<const Type*, Precision> precisions;
  std::array<std::optional<uint32_t>, 3> workgroup_size;
  std::array<std::optional<uint32_t>, 3> workgroup_size_ids;
  std::map<std::tuple<std::optional<spv::BuiltIn>, Storage, std::string_view>, Variable*> built_ins;
  std::map<uint32_t, Place> constant_ids;
  std::set<spv::BuiltIn> left_out_built_ins;  // by a redeclaration of gl_PerVertex
  std::set<std::pair<Storage, std::string_view>> block_names;

  Expr* make(ExprKind kind, Place place, const Type* type, std::vector<Expr*> operands = {});
  // Counts `source` into the depth of what is computed from it.
  void put_above(Expr& expr, const Expr& source);
  Expr* constant(Place place, const Type* type, std::vector<uint64_t> scalars);
  Stmt* statement(StmtKind kind, Place place, Expr* expr = nullptr);
  // Stands for what has been reported. Whatever is made of it is in error too, and says nothing more.
  Expr* invalid(Place place) { return make(ExprKind::zero, place, simple_type(Kind::error)); }

  template <typename... Args>
  Expr* fail(Place place, fmt::format_string<Args...> format, Args&&... args) {
    report.error(place, format, std::forward<Args>(args)...);
    return invalid(place);
  }

  // Reports a gate that is shut, and opens it if it can, so that this is said once.
  void require(Place place, const Gate& gate, std::string_view what);
  void require_arithmetic(Place place, const Type& type);
  bool require_stage(Place place, Stages stages, std::string_view what);
  void add_global(Variable& variable);
  // False, after an error, if the innermost scope has the name already.
  bool declare(const Token& name, Symbol symbol);
};

// For a message: "'vec3'".
std::string quoted(const Type* type);

}  // namespace lanewise::glsl
