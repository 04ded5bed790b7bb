// Where the results of two runs differ.
#pragma once

#include "job/data/array.h"

namespace lanewise::job {

// The scalars of one buffer or image, in order.
struct Snapshot {
  void add(spirv::ScalarType type, const std::byte* scalar);

  std::string name;
  Shape shape;
  std::vector<spirv::ScalarType> types;
  std::vector<std::byte> bytes;  // with no gaps
};

Snapshot snapshot_of(const Array& array);

struct Allowance {
  // Such as "0.01" or "1%".
  static Result<Allowance> parse(std::string_view text);

  double amount = 0;
  bool is_relative = false;  // to the larger of the two
};

struct DeviceResults {
  std::string device;
  std::vector<Snapshot> snapshots;
};

// Gives the number of values, or else fails with Failure::wrong_result and no location. With no tolerance, integers
// must be equal, and floats may differ as rounding in another order makes them.
Result<uint64_t> compare(const DeviceResults& first, const DeviceResults& second, std::optional<Allowance> tolerance);

}  // namespace lanewise::job
