// What every part of the lowering shares: the kernel so far, and what each SPIR-V id has become.
//
// The first error is kept, and lowering stops after the instruction that met it. Until then, whatever failed hands
// back something harmless, so callers need not check.
#pragma once

#include <map>

#include "back/cpu/arguments.h"
#include "back/cpu/lane/value.h"
#include "back/cpu/lower/float_controls.h"
#include "back/cpu/lower/lower.h"
#include "base/error.h"

namespace lanewise::cpu::lowering {

using lane::Node;
using lane::Op;
using lane::RegionId;
using lane::Space;
using lane::Type;
using lane::Value;
using lane::Values;
using spirv::Id;
using spirv::Instruction;
using spirv::Layout;
using enum spv::Op;

// One descriptor, or a whole array of them.
struct Handle {
  size_t resource = 0;  // in the entry point
  Value index;          // at most the number of descriptors
};

// A place in memory. Its indices are kept apart until an access, whose size the bounds check needs.
struct Pointer {
  struct Step {
    Value index;
    uint32_t stride = 0;
    uint32_t length = 0;
  };

  Layout layout;
  RegionId region = {};
  Value valid;  // by the checks so far
  std::optional<Value> slot;
  std::optional<Handle> descriptor;  // unless the pointer was chosen at run time
  // The bytes in the region, where an access must be checked against them.
  std::optional<Value> size;
  // A device address, in place of those two.
  std::optional<Value> base;
  std::vector<Step> steps;
  uint64_t displacement = 0;
  bool is_volatile = false;
};

// What an id stands for.
struct Operand {
  // In the order of spirv::for_each_element. A pointer that was chosen at run time is one i64.
  Values scalars;
  // Any other pointer. For a large aggregate, a copy of it that never changes.
  std::optional<Pointer> pointer;
  // An image, a sampler, or a pointer to descriptors.
  std::optional<Handle> handle;
  // Of a sampled image that was put together from two descriptors.
  std::optional<Handle> sampler;
};

// Whether a value is held in memory rather than as scalars.
inline bool is_large(const Layout& layout) { return layout.element_count() > 256; }

Type lane_type(spirv::ScalarType type);
inline bool is_half(spirv::ScalarType type) { return type == spirv::ScalarType{spirv::ScalarKind::floating_point, 16}; }

class Context {
 public:
  Context(const spirv::Module& source, const spirv::EntryPoint& entry_point, uint32_t subgroup_lanes,
          const Variant& bound, const Machine& target);

  const spirv::Module& module;
  const spirv::EntryPoint& entry;
  const uint32_t subgroup_size;
  const Variant& variant;
  const Machine& machine;
  const SlotPlan slots;
  const FloatControls float_controls;
  Embedding embedding;

  lane::Kernel kernel;
  lane::Builder build{kernel};

  // Variables that only ever hold one constant, with that constant.
  std::unordered_map<Id, Id> constant_variables;
  // The memory of constants, and of large variables, which every call of their function shares.
  std::unordered_map<Id, Pointer> storage;
  spirv::Packing shared_packing = spirv::Packing::tight;
  // All of shared memory, made when a pointer into it is first chosen at run time.
  std::optional<RegionId> shared_window;
  uint64_t private_bytes = 0;

  Value value(Node* node) { return {build, node}; }
  Value constant(Type type, uint64_t bits) { return value(build.constant(type, bits)); }
  Value u32(uint32_t bits) { return constant(Type::i32, bits); }
  Value boolean(bool truth) { return value(build.boolean(truth)); }
  // What the dispatch's parameters hold at a byte offset.
  Value parameter(Value offset, Type type = Type::i32);

  const Layout& layout(Id type, spirv::Packing packing = spirv::Packing::tight);
  Id type_of(Id id) const { return module.at(id).type(); }
  Id pointee_of(Id pointer) const { return module.at(type_of(pointer)).id_operand(1); }

  const Operand& operand(Id id);
  void define(Id id, Operand operand) { operands_.insert_or_assign(id, std::move(operand)); }

  // Makes it the place of errors, and counts it against the limit on a kernel's size.
  void begin(const Instruction& instruction);
  void check_size();

  template <typename... Args>
  void refuse(fmt::format_string<Args...> format, Args&&... args) {
    if (!error_) error_ = unsupported(place(), format, std::forward<Args>(args)...);
  }

  void refuse_feature(std::string_view what) { refuse("{} is not supported on the cpu device", what); }
  const std::optional<Error>& error() const { return error_; }

 private:
  Location place() const;

  std::unordered_map<Id, Operand> operands_;
  std::map<std::pair<Id, spirv::Packing>, Layout> layouts_;
  const Instruction* current_ = nullptr;
  uint32_t instruction_count_ = 0;
  std::optional<Error> error_;
};

}  // namespace lanewise::cpu::lowering
