// Follows uninitialised and undefined values, scalar by scalar, through rows and shared memory. Copying or computing
// with one is no fault. It is reported where it decides a branch or an address, or leaves the workgroup.
#pragma once

#include "check/values/arithmetic.h"

namespace lanewise::check {

// For one launch.
class Definedness {
 public:
  Definedness(Reporter& reporter, const reference::AddressSpace& memory);

  void start_workgroup();
  ShadowRows& rows(const reference::Workgroup& group) { return rows_[group.current]; }
  ShadowRows& rows(const reference::Subgroup& subgroup) { return rows_[subgroup.first_invocation >> lane_bits_]; }

  void compute(const Event& event, Rule rule) { compute_poison(event, rule, rows(event.group), origins_); }
  void read_lane(const Event& event, uint32_t lane, uint64_t source);

  // Reports the active lanes in which a value is poisoned, and gives the others.
  Mask require(const Event& event, const Value& value, Use use) {
    const Mask poisoned = rows(event.group).poisoned(value) & event.active;
    if (poisoned != 0) report(event, value, poisoned, use);
    return event.active & ~poisoned;
  }

  // `inside` is the lanes whose address is good.
  void load(const Event& event, Mask inside);
  void store(const Event& event, Mask inside);
  void update(const Event& event, Mask inside);
  void use_image(const Event& event);
  bool has_poisoned_coordinate(const Event& event, uint32_t lane) {
    return reference::has_lane(rows(event.group).poisoned(event.operation.operands[1]), lane);
  }
  void write_texel(const Event& event, const reference::TexelAccess& access);

 private:
  // Of a unit of shared memory that holds a good value.
  static constexpr OriginId sound = UINT32_MAX;

  void mark_zeroed(spirv::Id variable);
  void report(const Event& event, const Value& value, Mask lanes, Use use);
  OriginId* shared_at(Cell pointer);
  void set_unit(OriginId& unit, OriginId origin) {
    unsound_units_ += (origin != sound) - (unit != sound);
    unit = origin;
  }
  bool is_shared(const Event& event, uint32_t lane) const;
  void name_unwritten(const Event& event);
  void store_own(const Event& event, Mask inside);
  void store_output(const Event& event, Mask lanes);

  Reporter& reporter_;
  Origins origins_;
  uint32_t lane_bits_;
  std::vector<ShadowRows> rows_;
  uint32_t unit_bits_ = 2;  // a unit of shared memory is as large as its smallest scalar
  std::vector<OriginId> shared_at_start_;
  std::vector<OriginId> shared_;
  size_t unsound_at_start_ = 0;
  size_t unsound_units_ = 0;             // once there are none, shared memory needs no looking at
  std::vector<uint32_t> shared_starts_;  // by region, in bytes
};

}  // namespace lanewise::check
