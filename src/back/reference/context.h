// What a handler works on: one subgroup of a running workgroup.
#pragma once

#include <bit>

#include "back/reference/journal.h"
#include "back/reference/observer.h"
#include "runtime/device.h"

namespace lanewise::reference {

constexpr Mask lane_bit(uint32_t lane) { return Mask{1} << lane; }
constexpr bool has_lane(Mask mask, uint64_t lane) { return lane < most_lanes && (mask >> lane & 1) != 0; }

// The lanes of a mask in rising order, as a range.
class Lanes {
 public:
  explicit Lanes(Mask mask) : mask_(mask) {}

  Lanes begin() const { return *this; }
  Lanes end() const { return Lanes(0); }
  uint32_t operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const Lanes&) const = default;

 private:
  Mask mask_;
};

// The same for hot handlers: where the mask has no gap, it is a loop that a compiler can unroll.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_lane(Mask mask, Visit visit) {
  if ((mask & (mask + 1)) == 0) {
    const size_t count = std::countr_one(mask);
    for (size_t lane = 0; lane < count; ++lane) visit(lane);
  } else {
    for (const uint32_t lane : Lanes(mask)) visit(lane);
  }
}

struct Context {
  const Program& program;
  const Dispatch& dispatch;
  AddressSpace& memory;
  Observer* observer;
  Journal* journal;
  Workgroup& group;
  Subgroup& subgroup;
  Cell* cells;
  uint32_t row_length;
  bool needs_scheduler = false;

  Mask active() const { return subgroup.active; }
  Lanes lanes() const { return Lanes(subgroup.active); }
  bool is_asked_to_stop() const {
    return dispatch.control != nullptr && dispatch.control->stop_requested.load(std::memory_order_relaxed) != 0;
  }
  Event event(const Operation& operation) const { return {program, memory, group, subgroup, operation, active()}; }

  Cell* row(const Value& value, uint32_t scalar = 0) const { return cells + size_t{value.row + scalar} * row_length; }
  // A scalar stands for every component of a vector.
  const Cell* spread(const Value& value, uint32_t scalar) const { return row(value, value.count > 1 ? scalar : 0); }

  // The active lanes in which a boolean is true.
  Mask ballot(const Value& condition) const;
  void copy(const Value& to, const Value& from, Mask mask) const;
  // A copy that the observer hears of.
  void move(const Value& to, const Value& from, Mask mask) const {
    if (observer != nullptr) observer->on_move(subgroup, to, from, mask);
    copy(to, from, mask);
  }
  void fill(const Value& to, Cell bits) const;
};

}  // namespace lanewise::reference
