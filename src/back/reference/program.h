// A module, decoded once into what the machine runs.
//
// - Every value is a run of rows. A row is one scalar of each lane of a subgroup, and a cell is that scalar in one
//   lane: its bits, zero-extended. A pointer, an image and a sampler are one scalar each.
// - Shaders do not recurse, so each value and each private variable has its rows for good.
// - An instruction is usually one operation, and sometimes several. One that only renames rows, such as
//   OpCompositeExtract, is none.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include <lanewise/spirv/reflect.h>

namespace lanewise::reference {

using Cell = uint64_t;
using Row = uint32_t;
using Mask = uint64_t;  // a bit for each lane

constexpr uint32_t most_lanes = 64;

struct Value {
  Row row = 0;
  uint32_t count = 0;
  // These describe the scalars of anything but a struct.
  uint8_t bits = 64;  // 1 for a boolean
  spirv::ScalarKind kind = spirv::ScalarKind::pointer;
  bool flushes_denormals = false;

  bool is_float() const { return kind == spirv::ScalarKind::floating_point; }
  Value part(uint32_t first, uint32_t scalars = 1) const {
    return {row + first, scalars, bits, kind, flushes_denormals};
  }
  // It is the opcode, and not the type, that says whether an integer has a sign.
  Value as_signed() const { return {row, count, bits, spirv::ScalarKind::signed_integer}; }
  Value as_unsigned() const { return {row, count, bits, spirv::ScalarKind::unsigned_integer}; }
};

// What a pointer's target consists of.
struct Transfer {
  bool is_physical = false;
  bool is_own = false;  // then it counts scalars, and otherwise bytes
  uint64_t size = 0;
  std::vector<spirv::Element> elements;
};

// What an operation does with its rows, for an observer.
enum class Role : uint8_t {
  computes,        // each scalar of its result, if it has one, from all the operands of its own lane
  componentwise,   // each from the same scalar of each operand; a scalar operand stands for every component
  multiplies,      // matrices, with vectors as one row on the left and one column on the right
  repacks,         // several narrow scalars into each wide one, or back
  moves,           // its result is made of what on_move and on_lane_read tell of
  combines_lanes,  // each scalar from the first operand of other lanes too
  declares,        // its result is a variable that is not yet written
  loads,           // through the first operand. If that is a constant, the third may be the rows that it points at
  stores,          // likewise, the second operand
  updates,         // atomically, with the second operand, and only if it finds the third where there is one
  loads_descriptors,
  uses_image,  // the operands are the image, and any coordinate, texel to write and level
  decides,     // on its first operand, where to go
  calls,
  returns,
  synchronizes,  // a barrier or a fence
  bounds,        // its first operand is an index that must be below its second
};

struct Context;
struct Operation;

// Does an operation in every active lane of a subgroup.
using Handler = void (*)(Context&, const Operation&);

struct Operation {
  Handler run = nullptr;
  Value result;
  std::array<Value, 4> operands;
  spv::FPRoundingMode rounding = spv::FPRoundingMode::RTE;
  Role role = Role::computes;
  bool continues_instruction = false;  // of the operation before it
  std::shared_ptr<const void> detail;  // whatever else its handler needs
  const Transfer* transfer = nullptr;  // in the detail of a load, a store or an update
  const spirv::Instruction* instruction = nullptr;
  const spirv::Instruction* line = nullptr;  // the OpLine or DebugLine in force
};

struct Variable {
  spirv::Id id = spirv::Id::none;
  spv::StorageClass storage = spv::StorageClass::Function;
  Row pointer = 0;

  Value contents;                        // where each invocation has its own
  std::optional<spv::BuiltIn> built_in;  // of an input
  uint32_t shared_offset = 0;
  uint32_t bytes = 0;                // of a shared variable or the push constants
  std::optional<uint32_t> resource;  // among the entry point's
};

struct Program {
  struct Constant {
    Row row = 0;
    Cell bits = 0;
  };

  spirv::Module module;  // specialised
  spirv::EntryPoint entry;
  uint32_t subgroup_size = 0;

  std::vector<Operation> operations;
  uint32_t start = 0;            // the operation that each invocation begins with
  std::vector<uint32_t> labels;  // the first operation of each block and function

  uint32_t row_count = 0;
  std::vector<Constant> constants;  // any other row starts as zero
  std::unordered_map<spirv::Id, Value> values;
  std::vector<Variable> variables;  // those that the entry point uses
  uint32_t shared_bytes = 0;
  bool has_shared_blocks = false;  // so shared memory is laid out by decorations

  uint32_t invocations() const { return entry.workgroup_size[0] * entry.workgroup_size[1] * entry.workgroup_size[2]; }
  uint32_t subgroup_count() const { return (invocations() + subgroup_size - 1) / subgroup_size; }
  // The cells in a row.
  uint32_t lanes() const { return invocations() < subgroup_size ? invocations() : subgroup_size; }

  std::array<uint32_t, 3> local_id(uint32_t local_index) const;
  std::array<uint32_t, 3> global_id(const std::array<uint32_t, 3>& group, uint32_t local_index) const;
  uint32_t index_of(const Operation& operation) const { return &operation - operations.data(); }
  Location location_of(const Operation& operation) const;
};

}  // namespace lanewise::reference
