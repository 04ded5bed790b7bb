// Sizes in whole units.
#pragma once

#include <concepts>
#include <cstdint>

namespace lanewise {

template <std::unsigned_integral Count>
constexpr Count divide_up(Count count, uint64_t unit) {
  return count / unit + (count % unit != 0 ? 1 : 0);
}

constexpr uint64_t round_up(uint64_t size, uint64_t unit) { return divide_up(size, unit) * unit; }

}  // namespace lanewise
