// What the parts of the emitter share. Only what the entry point reaches is emitted, apart from the globals.
#pragma once

#include <set>
#include <unordered_map>

#include <lanewise/spirv/builder.h>

#include "front/glsl/emit/debug_info.h"
#include "front/glsl/emit/emit.h"
#include "front/glsl/tree/memory_layout.h"

namespace lanewise::glsl {

using spirv::Id;
using spirv::Operands;

// All that tells two SPIR-V types of one GLSL type apart.
struct Representation {
  Arrangement arrangement;
  spv::ImageFormat format = spv::ImageFormat::Unknown;

  auto operator<=>(const Representation&) const = default;
};

// A place in memory, as an access chain that is not made yet.
struct Reference {
  Id base = Id::none;
  std::vector<Id> indices;
  spv::StorageClass storage = spv::StorageClass::Function;
  const Type* type = nullptr;  // of what the chain ends at
  Representation representation;
  std::vector<uint32_t> swizzle;  // of two or more components of that
  uint32_t alignment = 0;         // only behind a buffer reference
  Flags flags = 0;
  Place named_at = {};
};

class Emitter {
 public:
  Emitter(const Unit& unit, const EmitOptions& options, const Places& places, Report& report, spirv::Module& module);

  // module.cpp
  void emit_module();

 private:
  friend class DebugInfo;

  // A function is emitted once for each set of formats that its images have.
  using Instance = std::pair<const Function*, std::vector<spv::ImageFormat>>;

  // module.cpp
  void emit_entry_point(Id function);
  Id function_id(const Instance& instance);
  void emit_function(const Instance& instance, Id id);
  Id file_name(Place place);
  void mark_line(Place place);
  // Only with debug information, where each instruction has the place of its own expression.
  void mark_exactly(Place place);
  void meet(const SpirvInstruction& instruction);
  Operands operands_of(const SpirvInstruction& instruction);

  // types.cpp
  Id type_id(const Type* type, Representation representation = {});
  Id make_type(const Type& type, Representation representation);
  Id scalar_type(Scalar scalar);
  // Whether the shader may only store and convert it, as a device may have no more.
  bool is_only_stored(const Type& type) const;
  bool has_sampler(const Type& type) const;
  Id image_type(const Type& type, spv::ImageFormat format);
  Id struct_type(const Structure& structure, Arrangement arrangement);
  void decorate_member(Id id, const Structure& structure, uint32_t index, Arrangement arrangement);
  void complete_references();
  Id constant(const Type* type, Values value);
  Id change_layout(Id value, const Type* type, Arrangement from, Arrangement to);

  // variables.cpp
  using Decorate = std::function<void(spv::Decoration, const Operands&)>;
  void decorate(const Variable& variable, Flags flags, const Decorate& add) const;
  void decorate_from_source(const Variable& variable, Id id, std::optional<uint32_t> member = {});
  Reference variable(const Variable& declaration);
  Reference global(const Variable& declaration);
  spv::StorageClass storage_class_of(const Variable& declaration) const;
  Reference temporary(const Type* type, Flags flags = 0);
  void forget_last_turn(const Reference& place);
  Id named_constant(const Variable& declaration);

  // memory.cpp
  bool is_in_memory(const Expr& expr) const;
  // For its effects alone. It may be what cannot be loaded, such as an array with no length.
  void discard(const Expr& expr) { is_in_memory(expr) ? void(reference(expr)) : void(value(expr)); }
  Reference reference(const Expr& expr);
  Reference spilled(const Expr& expr);
  void select_part(Reference& whole, const Expr& part);
  Id pointer(const Reference& place);
  std::optional<spv::Scope> coherence_of(Flags flags);
  Operands memory_operands(const Reference& place, bool is_store);
  Id mark_nonuniform(Id id, Flags flags);
  Id load(const Reference& place);
  void store(const Reference& place, Id value);

  // expressions.cpp
  Id value(const Expr& expr);
  // For an expression that has a value, as a constant instruction.
  Id constant_value(const Expr& expr);
  Id evaluate(const Expr& expr);
  // The value of an operand, after which code belongs to the whole again.
  Id value_within(const Expr& whole, const Expr& operand);
  bool runs_unasked(const Expr& expr, int& budget) const;
  Id part_value(const Expr& expr);
  Id assignment(const Expr& expr);
  Id choice(const Expr& expr);
  Id short_circuit(const Expr& expr);
  Id construction(const Expr& expr);
  Id matrix_construction(const Type* type, const Type* from, Id operand);
  Id call(const Expr& expr);
  Id instruction_call(const Expr& expr);
  Id array_length(const Expr& expr);

  // arithmetic.cpp
  struct Typed {
    Id id = Id::none;
    const Type* type = nullptr;
  };
  // One instruction, which is an OpSpecConstantOp while a constant is being made.
  Id operation(spv::Op opcode, const Type* type, const Operands& operands);
  Id compose(const Type* type, const std::vector<Id>& parts);
  Id extract(Typed whole, uint32_t index);
  Id spread(Typed scalar, uint32_t rows);
  Id filled(const Type* type, uint64_t whole_number);
  Id unary(const Expr& expr, Id operand);
  Id binary(const Expr& expr, Typed left, Typed right);
  Id arithmetic(const Expr& expr, spv::Op opcode, const Type* type, const Operands& operands);
  Id comparison(Operator op, Typed left, Id right);
  Id reference_arithmetic(Operator op, Typed left, Typed right);
  Id convert(Typed from, const Type* to);
  Id convert_integers(Typed from, const Type* to);
  Id select(Typed condition, Typed if_true, Id if_false);

  // built_ins.cpp
  Id built_in_call(const Expr& call);
  std::vector<Id> values_of(const Expr& call, size_t first = 0);
  Id scope(spv::Scope which);
  Id by_parts(const Expr& call, uint32_t code, const Operands& before);
  Id by_halves(const Expr& call, uint32_t code);
  Id by_widening(const Expr& call, uint32_t code);
  Id two_results(const Expr& call, uint32_t code);
  Id integer_dot(const Expr& call);
  Id subgroup_operation(const Expr& call, uint32_t code);
  Id interpolation(const Expr& call, uint32_t code);
  void barrier(const Expr& call);
  Id atomic(const Expr& call, Id place, size_t first_value);

  // images.cpp
  struct ImageArguments;
  Id image_call(const Expr& call);
  Id image_of(const Expr& opaque, Id handle);
  ImageArguments image_arguments(const Expr& call);
  Id sample(const Expr& call, Id handle, ImageArguments& arguments);
  Id image_query(const Expr& call, Id handle, ImageArguments& arguments);
  Id image_access(const Expr& call, Id handle, ImageArguments& arguments);
  Id image_atomic(const Expr& call);

  // statements.cpp
  void statement(const Stmt& stmt);
  void statements(std::span<Stmt* const> list);
  void declaration(const Stmt& stmt);
  void selection(const Stmt& stmt);
  void loop(const Stmt& stmt);
  void switch_statement(const Stmt& stmt);
  void add_hints(spirv::Block& header, const Stmt& stmt);
  void require_fragment(Place place, std::string_view what);

  const Unit& unit_;
  const EmitOptions& options_;
  const Language& language_;
  const Places& places_;
  Report& report_;
  spirv::Module& module_;
  spirv::Builder build_;
  MemoryLayout layout_;
  std::optional<DebugInfo> debug_;

  std::map<std::pair<const Type*, Representation>, Id> types_;
  std::vector<std::pair<Id, const Structure*>> forward_references_;
  uint32_t type_depth_ = 0;
  std::map<std::pair<const Type*, const uint64_t*>, Id> aggregates_;
  std::map<std::vector<uint32_t>, Id> specialized_;
  std::map<std::pair<const Type*, const Type*>, Id> result_pairs_;
  std::unordered_map<const Variable*, Id> named_constants_;
  std::unordered_map<const Variable*, Reference> globals_;
  std::unordered_map<Id, Reference> tables_;  // constants that are indexed at run time
  std::vector<Id> interface_;
  std::set<Id> nonuniform_;
  std::map<Instance, Id> instances_;
  std::vector<std::pair<Instance, Id>> pending_instances_;
  std::map<std::string_view, Id> file_names_;
  bool is_making_constant_ = false;

  // Of the function that is being emitted.
  spirv::Function* function_ = nullptr;
  std::unordered_map<const Variable*, Reference> locals_;
  std::unordered_map<const Variable*, Id> parameter_values_;
  std::tuple<Id, std::string_view, uint32_t, uint32_t> last_line_;  // its block, file, number and column
  Place place_;
  bool has_break_ = false;  // out of the innermost loop or switch
  bool has_continue_ = false;
  bool is_in_loop_ = false;
};

}  // namespace lanewise::glsl
