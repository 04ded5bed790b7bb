// A script as Clang has typed it, with every conversion spelled out and nothing of Clang left in it.
#pragma once

#include <deque>

#include <lanewise/spirv/layout.h>

namespace lanewise::rs {

// As a script spells it.
inline std::string name_of(spirv::ScalarType type) {
  using enum spirv::ScalarKind;
  if (type.kind == boolean) return "bool";
  if (type.kind == floating_point) return type.bits == 16 ? "half" : type.bits == 32 ? "float" : "double";
  const char* name = type.bits == 8 ? "char" : type.bits == 16 ? "short" : type.bits == 32 ? "int" : "long";
  return std::string(type.kind == unsigned_integer ? "u" : "") + name;
}

struct Type;

struct Member {
  std::string name;
  const Type* type = nullptr;
  uint32_t offset = 0;
};

struct Type {
  // An rs_allocation is a pointer to its first cell.
  enum class Kind : uint8_t { none, number, pointer, array, record };

  bool is(Kind other) const { return kind == other; }
  bool is_aggregate() const { return kind == Kind::array || kind == Kind::record; }
  bool is_float() const { return kind == Kind::number && scalar.kind == spirv::ScalarKind::floating_point; }
  bool is_bool() const { return kind == Kind::number && scalar.kind == spirv::ScalarKind::boolean; }

  Kind kind = Kind::none;
  std::string name;
  uint32_t size = 0;
  uint32_t alignment = 1;
  spirv::ScalarType scalar;
  uint32_t count = 1;             // of a vector's components or an array's elements
  const Type* element = nullptr;  // of those, or what is pointed to
  bool points_to_const = false;
  bool is_allocation = false;
  std::vector<Member> members;
};

struct Expr;
struct Function;

// The parts that are given. The rest is zero.
struct Initializer {
  struct Leaf {
    uint32_t offset = 0;
    const Expr* value = nullptr;
  };
  std::vector<Leaf> leaves;
};

struct Variable {
  std::string name;
  const Type* type = nullptr;
  Location place;
  std::optional<Initializer> initializer;
  bool is_global = false;  // or static in a function
  bool is_exported = false;
  bool is_const = false;
  bool is_assigned = false;
  bool is_addressed = false;
};

enum class Operator : uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
};

struct Expr {
  enum class Kind : uint8_t {
    // These name a place.
    variable,
    dereference,
    member,
    swizzle,
    temporary,
    // These give a value.
    constant,
    string,
    kernel,
    address,
    vector,
    convert,
    reinterpret,
    negate,
    complement,
    logical_not,
    binary,
    logical_and,
    logical_or,
    choice,
    comma,
    assign,
    update,
    call,
  };

  Kind kind = Kind::constant;
  const Type* type = nullptr;
  Location place;
  std::vector<const Expr*> operands;
  Variable* variable = nullptr;        // also a temporary's
  const Function* function = nullptr;  // of a call, or a kernel
  std::vector<uint64_t> numbers;       // a constant's bits, a string's bytes, a swizzle's lanes or a member's offset
  Operator op = Operator::add;
  const Type* computed_as = nullptr;  // for an update, such as += or ++
  bool gives_old_value = false;
  std::string indexed = {};  // for a dereference that is a subscript of an array or a vector, that as it is written
};

struct Stmt {
  enum class Kind : uint8_t {
    block,
    expression,
    declaration,
    branch,
    loop,
    do_loop,
    choice,
    label,
    break_,
    continue_,
    return_
  };

  Kind kind = Kind::block;
  Location place;
  const Expr* expr = nullptr;
  const Expr* step = nullptr;
  const Variable* variable = nullptr;
  std::optional<int64_t> value;   // of a label that is not the default
  std::vector<const Stmt*> body;  // a branch has two, and a choice has its labels, each with what follows it
  bool has_return = false;
};

struct Function {
  std::string name;
  Location place;
  const Type* result = nullptr;
  std::vector<const Variable*> parameters;
  const Stmt* body = nullptr;  // none for what the emitter knows by name
  bool is_exported = false;
  bool is_kernel = false;
  Location end = {};  // of the closing brace
};

struct Reduction {
  std::string name;
  Location place;
  const Function* initializer = nullptr;
  const Function* accumulator = nullptr;
  const Function* combiner = nullptr;
  const Function* outconverter = nullptr;
};

// Code of the runtime library has no places.
struct Unit {
  std::deque<Type> types;
  std::deque<Variable> variables;
  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Function> functions;
  std::vector<const Variable*> globals;  // in the order of their declaration
  std::vector<Reduction> reductions;
  bool is_relaxed = false;
};

// Ends the compilation. It never leaves the front end.
struct Refusal {
  Error error;
};

}  // namespace lanewise::rs
