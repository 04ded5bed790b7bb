// A checked shader. Every expression has its type, every conversion is spelled out, and what is constant is folded.
#pragma once

#include <set>
#include <span>

#include "front/glsl/tree/qualifiers.h"

namespace lanewise::glsl {

// The scalars of a constant, column by column. An integer is extended to 64 bits, and a float is held as a double.
using Values = std::span<const uint64_t>;

// A variable, a parameter or a member.
struct Variable {
  std::string_view name;
  Place place;
  const Type* type = nullptr;
  Qualifiers qualifiers;
  Expr* initializer = nullptr;  // of a global or a constant
  std::optional<spv::BuiltIn> built_in;
  bool is_global = false;
  bool is_used = false;
  bool is_written = false;
  bool is_captured = false;        // by transform feedback
  std::vector<Expr*> assignments;  // to it or to a part of it

  bool is_block() const;
  // Whether it is a name for a value, with no memory.
  bool is_constant() const;
};

// A struct or a block.
struct Structure {
  std::string_view name;
  Place place;
  std::vector<Variable> members;
  bool is_block = false;
  // These are for a block.
  Qualifiers qualifiers;
  const Type* type = nullptr;  // null while a reference to it is only declared
};

enum class Operator : uint8_t {
  none,
  // Of one operand.
  negate,
  logical_not,
  complement,
  // Of two.
  add,
  subtract,
  multiply,
  divide,
  modulo,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  logical_xor,
};
std::string_view spelling_of(Operator op);

// Whether it is a product of linear algebra, and not one of components.
inline bool is_linear_product(Operator op, const Type& left, const Type& right) {
  return op == Operator::multiply && (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar();
}

// What an argument of a texture or image function is for.
enum class Role : uint8_t { plain, coordinate, reference, lod, bias, gradient, offset, offsets, sample, component };

struct Parameter {
  enum class Passing : uint8_t {
    in,
    out,
    inout,
    pointer,   // the variable itself
    constant,  // known before specialisation
    spread,    // a scalar for each component of the result
  };

  const Type* type = nullptr;
  Passing passing = Passing::in;
  Role role = Role::plain;
};

struct Function;
struct BuiltIn;

// One overload.
struct Signature {
  const Type* result = nullptr;
  std::vector<Parameter> parameters;
  Function* function = nullptr;
  const BuiltIn* built_in = nullptr;
  Gate gate;  // beyond the built-in's own
};

enum class ExprKind : uint8_t {
  constant,
  zero,  // the null initialiser
  string,
  variable,
  unary,
  binary,
  assign,       // with an `op` for `+=` and for `++x`
  post_assign,  // gives the old value
  choice,
  comma,
  index,
  field,
  swizzle,
  dereference,
  length,
  convert,
  construct,  // of a vector or matrix: from numbers of its own scalar type
  nonuniform,
  call,
  list,  // an initialiser in braces, which the checker replaces
};

enum class Constness : uint8_t {
  none,
  derived,      // made only of constants, but by what cannot be done at specialisation
  specialized,  // `value` is its default
  known,
};

struct Expr {
  ExprKind kind = ExprKind::constant;
  Operator op = Operator::none;
  Constness constness = Constness::none;
  Storage storage = Storage::none;  // of the memory that it names
  std::array<uint8_t, 4> swizzle = {};
  Flags flags = 0;  // that it has from its variable and members
  uint32_t member = 0;
  uint32_t depth = 1;
  Place place;
  Place constructor;  // that asks for a conversion, which messages blame on its operand
  const Type* type = nullptr;
  std::vector<Expr*> operands;
  Values value;
  std::optional<double> as_written;  // of a float literal, which keeps all its digits if it becomes a double
  std::string_view text;             // of a string
  Variable* variable = nullptr;      // that it names, or names a part of
  const Signature* signature = nullptr;

  bool is_error() const { return type->is(Kind::error); }
  bool is_known() const { return constness == Constness::known; }
  bool has_value() const { return constness >= Constness::specialized; }
  bool is_part() const { return kind == ExprKind::index || kind == ExprKind::field || kind == ExprKind::swizzle; }
};

enum class StmtKind : uint8_t {
  block,
  expression,
  declaration,  // with its initialisation as the expression
  selection,    // holds its two sides, of which the second may be null
  loop,         // holds its body
  switch_,      // holds labels and statements
  label,        // with no expression for the default
  break_,
  continue_,
  return_,
  discard,
  terminate,
  demote,
};

struct Stmt {
  StmtKind kind = StmtKind::block;
  Place place;
  Expr* expr = nullptr;
  Expr* step = nullptr;
  Variable* variable = nullptr;
  std::vector<Stmt*> body;
  bool tests_last = false;
  // The bits of a loop's or a selection's control mask, with the operand of each that has one.
  std::map<uint32_t, std::optional<uint32_t>> hints;
  Place end;
};

struct Function {
  std::string_view name;
  Place place;
  Signature signature;
  std::vector<Variable*> parameters;
  Qualifiers qualifiers;
  Stmt* body = nullptr;
  std::vector<const Expr*> calls;
};

// Owns all of the tree.
struct Unit {
  Types types;
  std::vector<Variable*> globals;      // in the order of their declaration
  std::vector<Structure*> references;  // the blocks that have them
  std::set<const Structure*> written_references;
  Function* entry = nullptr;

  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  Variable* specialized_workgroup_size = nullptr;  // if any of it can be specialised
  std::vector<spv::ExecutionMode> modes;
  std::vector<const SpirvInstruction*> spirv_modes;
  bool uses_vulkan_memory_model = false;

  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
  std::deque<Variable> variables;
  std::deque<Structure> structures;
  std::deque<Function> functions;
  std::deque<Signature> signatures;
  std::deque<SpirvInstruction> instructions;
  std::deque<std::vector<uint64_t>> values;
  std::deque<std::string> strings;
};

}  // namespace lanewise::glsl
