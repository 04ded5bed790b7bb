#include "job/data/compare.h"

#include <cmath>

#include <fmt/ranges.h>

#include "base/error.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

constexpr size_t most_differences_shown = 5;

struct Difference {
  uint64_t index = 0;
  spirv::ScalarType type;
  std::array<uint64_t, 2> bits = {};
  double distance = 0;
};

// Nothing if they agree. Any NaN agrees with any other.
std::optional<double> distance_beyond(const std::optional<Allowance>& tolerance, spirv::ScalarType type, uint64_t a,
                                      uint64_t b) {
  if (a == b) return std::nullopt;
  const double x = scalar_as_double(type, a);
  const double y = scalar_as_double(type, b);
  if (std::isnan(x) && std::isnan(y)) return std::nullopt;
  if (!std::isfinite(x) || !std::isfinite(y)) return HUGE_VAL;
  const bool is_float = type.kind == spirv::ScalarKind::floating_point;
  const double distance = std::max(std::abs(x - y), is_float ? 0.0 : 1.0);  // two 64-bit integers may be one double
  const double larger = std::max(std::abs(x), std::abs(y));
  const double rounding = type.bits == 16 ? 1e-2 : type.bits == 32 ? 1e-4 : 1e-10;
  double allowed = is_float ? rounding * std::max(larger, 0.01) : 0;
  if (tolerance) allowed = tolerance->amount * (tolerance->is_relative ? larger : 1);
  return distance > allowed ? std::optional(distance) : std::nullopt;
}

std::string place_in(const Snapshot& snapshot, uint64_t index) {
  if (count_of(snapshot.shape) != snapshot.types.size()) return fmt::format("{}[{}]", snapshot.name, index);
  Shape indices = snapshot.shape;
  for (auto axis = indices.rbegin(); axis != indices.rend(); ++axis)
    *axis = std::exchange(index, index / *axis) % *axis;
  return indices.empty() ? snapshot.name : fmt::format("{}[{}]", snapshot.name, fmt::join(indices, ", "));
}

void compare_one(const DeviceResults& first, const DeviceResults& second, size_t which,
                 const std::optional<Allowance>& tolerance, Error& report) {
  const Snapshot& a = first.snapshots[which];
  const Snapshot& b = second.snapshots[which];
  const auto say = [&](Severity severity, std::string message) {
    report.diagnostics.push_back({severity, {}, std::move(message)});
  };
  if (a.types != b.types) {
    return say(Severity::error, fmt::format("'{}' has {} values on {}, and {} on {}", a.name, a.types.size(),
                                            first.device, b.types.size(), second.device));
  }
  std::vector<Difference> shown;
  Difference largest;
  uint64_t count = 0;
  for (uint64_t index = 0, offset = 0; index < a.types.size(); offset += a.types[index++].bits / 8) {
    const spirv::ScalarType type = a.types[index];
    const std::array bits = {load_scalar(type, &a.bytes[offset]), load_scalar(type, &b.bytes[offset])};
    const std::optional<double> distance = distance_beyond(tolerance, type, bits[0], bits[1]);
    if (!distance) continue;
    if (count++ < most_differences_shown) shown.push_back({index, type, bits, *distance});
    if (*distance > largest.distance) largest = {index, type, bits, *distance};
  }
  if (count == 0) return;
  const auto text_of = [&](const Difference& each) {
    return fmt::format("{} is {} on {}, and {} on {}", place_in(a, each.index), format_scalar(each.type, each.bits[0]),
                       first.device, format_scalar(each.type, each.bits[1]), second.device);
  };
  say(Severity::error, fmt::format("'{}' differs in {} of its {} values", a.name, count, a.types.size()));
  for (const Difference& each : shown) say(Severity::note, text_of(each));
  if (largest.index > shown.back().index) say(Severity::note, "furthest apart, " + text_of(largest));
}

}  // namespace

void Snapshot::add(spirv::ScalarType type, const std::byte* scalar) {
  types.push_back(type);
  bytes.insert(bytes.end(), scalar, scalar + type.bits / 8);
}

Snapshot snapshot_of(const Array& array) {
  return {.shape = array.shape, .types = std::vector(array.count(), array.type), .bytes = array.bytes};
}

Result<Allowance> Allowance::parse(std::string_view text) {
  constexpr spirv::ScalarType real = {spirv::ScalarKind::floating_point, 64};
  const bool is_relative = text.ends_with('%');
  const Result<uint64_t> bits = parse_scalar(real, text.substr(0, text.size() - is_relative));
  const double amount = bits ? scalar_as_double(real, *bits) : -1;
  if (amount >= 0) return Allowance{is_relative ? amount / 100 : amount, is_relative};
  return error({}, "--tolerance takes an amount such as 0.01 or 1%, not '{}'", text);
}

Result<uint64_t> compare(const DeviceResults& first, const DeviceResults& second, std::optional<Allowance> tolerance) {
  LW_ASSERT(first.snapshots.size() == second.snapshots.size());
  Error report = {Failure::wrong_result};
  uint64_t values = 0;
  for (size_t which = 0; which < first.snapshots.size(); ++which) {
    compare_one(first, second, which, tolerance, report);
    values += first.snapshots[which].types.size();
  }
  if (report.diagnostics.empty()) return values;
  return report;
}

}  // namespace lanewise::job
