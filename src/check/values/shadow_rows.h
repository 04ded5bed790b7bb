// For each row of a subgroup, the lanes whose cell is poisoned: uninitialised, undefined, or made from such a one.
#pragma once

#include "check/values/origins.h"

namespace lanewise::check {

class ShadowRows {
 public:
  ShadowRows(uint32_t rows, uint32_t lanes)
      : lanes_(lanes), poisoned_(rows), origins_(std::make_unique_for_overwrite<OriginId[]>(size_t{rows} * lanes)) {}

  Mask poisoned(reference::Row row) const { return poisoned_[row]; }
  // In any of its scalars.
  Mask poisoned(const Value& value) const {
    Mask any = 0;
    for (uint32_t scalar = 0; scalar < value.count; ++scalar) any |= poisoned_[value.row + scalar];
    return any;
  }
  // Only a poisoned cell has one.
  OriginId origin(reference::Row row, uint32_t lane) const { return origins_[size_t{row} * lanes_ + lane]; }
  OriginId origin(const Value& value, uint32_t lane) const {
    reference::Row row = value.row;
    while (!reference::has_lane(poisoned_[row], lane)) ++row;
    return origin(row, lane);
  }

  void clean(const Value& value, Mask lanes) {
    for (uint32_t scalar = 0; scalar < value.count; ++scalar) poisoned_[value.row + scalar] &= ~lanes;
  }
  void poison(reference::Row row, uint32_t lane, OriginId id) {
    poisoned_[row] |= reference::lane_bit(lane);
    origins_[size_t{row} * lanes_ + lane] = id;
  }
  void mark_unwritten(const Value& value, Mask lanes) {
    for (reference::Row row = value.row; row < value.row + value.count; ++row) {
      poisoned_[row] |= lanes;
      reference::for_each_lane(lanes,
                               [first = &origins_[size_t{row} * lanes_]](size_t lane) { first[lane] = unwritten; });
    }
  }

  // Poisons `to` in those of the lanes where `from` is poisoned and it is not yet.
  void taint(reference::Row to, reference::Row from, Mask lanes) {
    for (const uint32_t lane : Lanes(poisoned_[from] & lanes & ~poisoned_[to])) poison(to, lane, origin(from, lane));
  }
  void taint(const Value& to, const Value& from, Mask lanes) {
    for (uint32_t source = 0; source < from.count; ++source) {
      for (uint32_t scalar = 0; (poisoned_[from.row + source] & lanes) != 0 && scalar < to.count; ++scalar)
        taint(to.row + scalar, from.row + source, lanes);
    }
  }
  void copy(const Value& to, const Value& from, Mask lanes) {
    for (uint32_t scalar = 0; scalar < from.count && to.row != from.row; ++scalar) {
      poisoned_[to.row + scalar] &= ~lanes;
      taint(to.row + scalar, from.row + scalar, lanes);
    }
  }

 private:
  uint32_t lanes_;
  std::vector<Mask> poisoned_;
  std::unique_ptr<OriginId[]> origins_;
};

}  // namespace lanewise::check
