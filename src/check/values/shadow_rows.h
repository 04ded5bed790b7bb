// For each row of a subgroup, the lanes whose cell is poisoned: uninitialised, undefined, or made from such a one.
#pragma once

#include <algorithm>
#include <utility>

#include "check/values/origins.h"

namespace lanewise::check {

class ShadowRows {
 public:
  ShadowRows(uint32_t rows, uint32_t lanes)
      : lanes_(lanes),
        poisoned_(rows),
        common_(rows),
        origins_(std::make_unique_for_overwrite<OriginId[]>(size_t{rows} * lanes)) {}

  Mask poisoned(reference::Row row) const { return poisoned_[row]; }
  // In any of its scalars.
  Mask poisoned(const Value& value) const {
    Mask any = 0;
    for (uint32_t scalar = 0; scalar < value.count; ++scalar) any |= poisoned_[value.row + scalar];
    return any;
  }
  // Only a poisoned cell has one.
  OriginId origin(reference::Row row, uint32_t lane) const {
    return common_[row] != varied ? common_[row] : origins_[size_t{row} * lanes_ + lane];
  }
  OriginId origin(const Value& value, uint32_t lane) const {
    reference::Row row = value.row;
    while (!reference::has_lane(poisoned_[row], lane)) ++row;
    return origin(row, lane);
  }
  Mask unwritten_among(reference::Row row, Mask lanes) const {
    lanes &= poisoned_[row];
    if (common_[row] != varied) return common_[row] == unwritten ? lanes : 0;
    Mask found = 0;
    for (const uint32_t lane : Lanes(lanes)) found |= Mask{origin(row, lane) == unwritten} << lane;
    return found;
  }

  void clean(const Value& value, Mask lanes) {
    for (uint32_t scalar = 0; scalar < value.count; ++scalar) poisoned_[value.row + scalar] &= ~lanes;
  }
  void poison(reference::Row row, uint32_t lane, OriginId id) { poison_all(row, reference::lane_bit(lane), id); }
  void poison_all(reference::Row row, Mask lanes, OriginId id) {
    if ((poisoned_[row] & ~lanes) == 0) {
      common_[row] = id;
    } else if (common_[row] != id && lanes != 0) {
      OriginId* each = &origins_[size_t{row} * lanes_];
      if (common_[row] != varied) std::fill_n(each, lanes_, std::exchange(common_[row], varied));
      for (const uint32_t lane : Lanes(lanes)) each[lane] = id;
    }
    poisoned_[row] |= lanes;
  }
  void mark_unwritten(const Value& value, Mask lanes) {
    for (reference::Row row = value.row; row < value.row + value.count; ++row) poison_all(row, lanes, unwritten);
  }

  // Poisons `to` in those of the lanes where `from` is poisoned and it is not yet.
  void taint(reference::Row to, reference::Row from, Mask lanes) {
    lanes &= poisoned_[from] & ~poisoned_[to];
    if (lanes != 0 && common_[from] != varied) return poison_all(to, lanes, common_[from]);
    for (const uint32_t lane : Lanes(lanes)) poison(to, lane, origin(from, lane));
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
  static constexpr OriginId varied = UINT32_MAX;

  uint32_t lanes_;
  std::vector<Mask> poisoned_;
  std::vector<OriginId> common_;         // to a row's poisoned lanes
  std::unique_ptr<OriginId[]> origins_;  // of each cell, in a row whose origins are varied
};

}  // namespace lanewise::check
