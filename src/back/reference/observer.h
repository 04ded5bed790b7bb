// How a tool watches the machine. What an event refers to is good only during the call.
//
// An operation never changes its own operands, so one call after it tells nearly all: its role says what its rows mean.
// The other calls come during an operation, and give what its rows do not.
#pragma once

#include "back/reference/address_space.h"

namespace lanewise::reference {

// An operation, and the lanes that began it.
struct Event {
  const Program& program;
  const AddressSpace& memory;
  const Workgroup& group;
  const Subgroup& subgroup;
  const Operation& operation;
  Mask active;

  const spirv::Instruction& instruction() const { return *operation.instruction; }
  uint32_t local_index(uint32_t lane) const { return subgroup.first_invocation + lane; }

  // Program::values has the rows of each id.
  const Cell* row(const Value& value, uint32_t scalar = 0) const {
    return &subgroup.cells[size_t{value.row + scalar} * program.lanes()];
  }
  // Of a load, a store or an update. It is a logical pointer, also where the shader has a device address.
  Cell pointer(uint32_t lane) const {
    const Cell given = row(operation.operands[0])[lane];
    return operation.transfer->is_physical ? memory.translate(given, operation.transfer->size) : given;
  }
};

struct TexelAccess {
  uint32_t lane = 0;
  uint32_t region = 0;
  std::array<int64_t, 3> coordinates = {};  // the layer is the last
  int64_t level = 0;
  Buffer bytes;  // empty outside the image
};

class Observer {
 public:
  virtual ~Observer() = default;

  // Whoever starts a workgroup says so, as Machine::run_all does.
  virtual void on_workgroup_start(const Workgroup&) {}
  virtual void after_operation(const Event&) {}

  // Rows are copied for a composite, a phi, an argument or a returned value.
  virtual void on_move(const Subgroup&, const Value& /*to*/, const Value& /*from*/, Mask /*lanes*/) {}
  // A lane takes its result from the first operand of another, which may be inactive or not exist.
  virtual void on_lane_read(const Event&, uint32_t /*lane*/, uint64_t /*source*/) {}
  // The instruction says whether the texel is read, written or only pointed at.
  virtual void on_texel(const Event&, const TexelAccess&) {}

  // Every subgroup is at a workgroup barrier or has finished, and those at a barrier are about to go on.
  virtual void on_barrier_release(const AddressSpace&, const Workgroup&) {}
};

}  // namespace lanewise::reference
