// How a tool watches the machine. What an event refers to is good only during the call.
#pragma once

#include <span>

#include "back/reference/address_space.h"

namespace lanewise::reference {

// An instruction, and the lanes that run it.
struct Event {
  const Program& program;
  const Workgroup& group;
  const Subgroup& subgroup;
  const Operation& operation;
  Mask active;

  const spirv::Instruction& instruction() const { return *operation.instruction; }
  Location location() const { return program.location_of(operation); }

  uint32_t local_index(uint32_t lane) const { return subgroup.first_invocation + lane; }
  std::array<uint32_t, 3> global_id(uint32_t lane) const {
    std::array<uint32_t, 3> id = program.local_id(local_index(lane));
    for (size_t axis = 0; axis < id.size(); ++axis) id[axis] += group.id[axis] * program.entry.workgroup_size[axis];
    return id;
  }

  // Program::values has the rows of each id.
  Cell read(const Value& value, uint32_t lane, uint32_t scalar = 0) const {
    return subgroup.cells[size_t{value.row + scalar} * program.lanes() + lane];
  }
};

// One invocation's access to memory, just before it happens.
struct Access {
  // An update reads and writes, atomically. The event's instruction says whether a load or a store is atomic.
  enum class Kind : uint8_t { load, store, update };
  // The layer is the last coordinate.
  struct Texel {
    std::array<int64_t, 3> coordinates = {};
    int64_t level = 0;
  };

  Kind kind;
  uint32_t lane;
  const Region& region;
  bool in_range;  // if not, a load gives zero and a store is dropped
  // In the region's units, as are the elements' offsets from it. A texel has its coordinates in their place.
  uint64_t offset = 0;
  std::span<const spirv::Element> elements;
  std::optional<Texel> texel;
  Buffer bytes;  // empty when out of range, and for an invocation's own variables
  Value value;   // what is stored, or where what is loaded will go
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void before_instruction(const Event&) {}
  virtual void after_instruction(const Event&) {}

  virtual void on_access(const Event&, const Access&) {}
  // An access chain's index is outside its own array, wherever the address would have landed. `length` is 0 for a
  // runtime array in a buffer, whose end only the access finds.
  virtual void on_bad_index(const Event&, uint32_t /*lane*/, int64_t /*index*/, uint64_t /*length*/) {}

  // A subgroup has reached an OpControlBarrier of any scope.
  virtual void on_barrier(const Event&) {}
  // Every subgroup is at a workgroup barrier or has finished, and those at a barrier are about to go on.
  virtual void on_barrier_release(const Workgroup&) {}

  // The entry point is called too. The lanes of one call may return at different times.
  virtual void on_call(const Event&, spirv::Id /*function*/) {}
  virtual void on_return(const Event&) {}
};

}  // namespace lanewise::reference
