#include "back/reference/context.h"

#include <cstring>

namespace lanewise::reference {

Mask Context::ballot(const Value& condition) const {
  const Cell* truths = row(condition);
  Mask mask = 0;
  for (uint32_t lane = row_length; lane-- > 0;) mask = 2 * mask + (truths[lane] != 0);
  return mask & active();
}

void Context::copy(const Value& to, const Value& from, Mask mask) const {
  if (mask == subgroup.present) {
    std::memmove(row(to), row(from), size_t{from.count} * row_length * sizeof(Cell));
    return;
  }
  for (uint32_t scalar = 0; scalar < from.count; ++scalar) {
    Cell* target = row(to, scalar);
    const Cell* source = row(from, scalar);
    for (const uint32_t lane : Lanes(mask)) target[lane] = source[lane];
  }
}

void Context::fill(const Value& to, Cell bits) const {
  for (uint32_t scalar = 0; scalar < to.count; ++scalar) {
    Cell* target = row(to, scalar);
    for_each_lane(active(), [&](size_t lane) { target[lane] = bits; });
  }
}

}  // namespace lanewise::reference
