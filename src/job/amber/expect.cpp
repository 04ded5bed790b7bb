#include "job/amber/expect.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include "base/error.h"
#include "runtime/texel.h"
#include "spirv/bits.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using amber::Comparison;
using amber::Tolerance;
using spirv::ScalarKind;
using spirv::ScalarType;

// Holds every scalar of every type.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

constexpr Tolerance float_tolerance = {.amount = 1e-6, .is_percent = true};
constexpr Tolerance suggested_tolerance = {.amount = 0.01, .is_percent = true};
constexpr Tolerance color_tolerance = {.amount = 0.002};

Exact exact_value(ScalarType type, uint64_t bits) {
  if (type.kind == ScalarKind::floating_point) return scalar_as_double(type, bits);
  if (type.kind == ScalarKind::signed_integer) return static_cast<Exact>(spirv::sign_extend(bits, type.bits));
  return static_cast<Exact>(bits);
}

bool is_within(Exact actual, Exact expected, Tolerance tolerance) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
  const Exact allowed = tolerance.is_percent ? std::abs(expected) * tolerance.amount / 100 : tolerance.amount;
  return std::isfinite(expected) && std::abs(actual - expected) <= allowed;
}

// One tolerance serves every component, and several go to the components in turn.
std::optional<Tolerance> tolerance_for(std::span<const Tolerance> given, size_t component) {
  if (given.size() == 1) return given.front();
  return component < given.size() ? std::optional(given[component]) : std::nullopt;
}

std::string tolerance_text(const std::optional<Tolerance>& tolerance) {
  return tolerance ? fmt::format(" within {}{}", tolerance->amount, tolerance->is_percent ? "%" : "") : "";
}

std::string how_many(uint64_t wrong, uint64_t total, std::string_view things) {
  return wrong > 1 ? fmt::format(" ({} of {} {} are wrong)", wrong, total, things) : "";
}

// ---- Values ----

bool compares(Comparison comparison, Exact actual, Exact expected, Tolerance tolerance) {
  switch (comparison) {
    case Comparison::equal: return is_within(actual, expected, tolerance);
    case Comparison::not_equal: return !is_within(actual, expected, tolerance);
    case Comparison::less: return actual < expected;
    case Comparison::less_or_equal: return actual <= expected;
    case Comparison::greater: return actual > expected;
    case Comparison::greater_or_equal: return actual >= expected;
  }
  LW_UNREACHABLE();
}

std::string_view wording_of(Comparison comparison) {
  switch (comparison) {
    case Comparison::equal: return "";
    case Comparison::not_equal: return "anything but ";
    case Comparison::less: return "less than ";
    case Comparison::less_or_equal: return "at most ";
    case Comparison::greater: return "more than ";
    case Comparison::greater_or_equal: return "at least ";
  }
  LW_UNREACHABLE();
}

// Nothing if the value is right, or else what was expected, in words.
Result<std::optional<std::string>> unmet(Comparison comparison, const std::optional<Tolerance>& given, ScalarType type,
                                         uint64_t actual_bits, const amber::Number& number, const Location& place) {
  const bool is_float = type.kind == ScalarKind::floating_point;
  const bool has_bits = is_float || number.kind != amber::Number::Kind::real;
  const uint64_t bits = has_bits ? LW_TRY(bits_of(number, type, place.source)) : 0;
  const Exact actual = exact_value(type, actual_bits);
  const Exact expected = has_bits ? exact_value(type, bits) : number.as_double();

  if (compares(comparison, actual, expected, given.value_or(is_float ? float_tolerance : Tolerance()))) {
    return std::nullopt;
  }
  if (is_float && comparison == Comparison::equal) {
    // How the expected value was rounded to its type must neither decide nor use up the tolerance.
    const double written = number.as_double();
    if (actual_bits == float_bits(type, written) || (given && is_within(actual, written, *given))) return std::nullopt;
  }
  const std::string text = has_bits ? format_scalar(type, bits) : fmt::format("{}", number.as_double());
  return fmt::format("{}{}{}", wording_of(comparison), text, tolerance_text(given));
}

// ---- Whole buffers ----

std::string value_text(const JobBuffer& buffer, const ValuePlace& field) {
  return format_scalar(field.type, &buffer.bytes()[field.offset]);
}

Result<> check_equality(const JobBuffer& buffer, const JobBuffer& reference, const Location& place) {
  const Buffer actual = buffer.bytes();
  const Buffer expected = reference.bytes();
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return {};

  uint64_t wrong = 0;
  for (size_t start = 0; start < actual.size(); start += buffer.layout.stride) {
    wrong += std::memcmp(&actual[start], &expected[start], buffer.layout.stride) != 0 ? 1 : 0;
  }
  const uint64_t offset = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  const std::optional<uint64_t> index = buffer.layout.value_holding(offset);
  const ValuePlace field = index ? buffer.layout.value(*index) : ValuePlace{offset, {ScalarKind::unsigned_integer, 8}};
  return failure(Failure::wrong_result, place, "'{}' has {} at byte {} ({}element {}), expected {} as in '{}'{}",
                 buffer.name(), value_text(buffer, field), field.offset, index ? "" : "the padding of ",
                 offset / buffer.layout.stride, value_text(reference, field), reference.name(),
                 how_many(wrong, buffer.element_count(), "elements"));
}

double rms_difference(const JobBuffer& buffer, const JobBuffer& reference) {
  const Buffer actual = buffer.bytes();
  const Buffer expected = reference.bytes();
  Exact sum = 0;
  for (size_t start = 0; start < actual.size(); start += buffer.layout.stride) {
    for (const auto& [offset, type] : buffer.layout.fields) {
      const Exact a = exact_value(type, load_scalar(type, &actual[start + offset]));
      const Exact b = exact_value(type, load_scalar(type, &expected[start + offset]));
      if (!is_within(a, b, {})) sum += (a - b) * (a - b);
    }
  }
  return static_cast<double>(std::sqrt(sum / static_cast<Exact>(buffer.value_count())));
}

// The earth mover's distance between the histograms of a channel, as a share of the range; the largest over channels.
double distance_of_histograms(const JobBuffer& buffer, const JobBuffer& reference) {
  constexpr size_t bins = 256;
  const Buffer actual = buffer.bytes();
  const Buffer expected = reference.bytes();
  double largest = 0;
  for (const ValuePlace& field : buffer.layout.fields) {
    std::array<int64_t, bins> surplus = {};
    for (size_t at = field.offset; at < actual.size(); at += buffer.layout.stride) {
      ++surplus[std::to_integer<size_t>(actual[at])];
      --surplus[std::to_integer<size_t>(expected[at])];
    }
    int64_t carried = 0;
    int64_t work = 0;
    for (const int64_t bin : surplus) {
      carried += bin;
      work += std::abs(carried);
    }
    largest = std::max(largest, static_cast<double>(work) / static_cast<double>(bins * buffer.element_count()));
  }
  return largest;
}

}  // namespace

Result<> check(const amber::ExpectValues& expect, const JobBuffer& buffer, const Location& place) {
  const ElementLayout& layout = buffer.layout;
  const Buffer bytes = buffer.bytes();
  // An offset that is not the start of a value is read as if an element began there.
  const std::optional<uint64_t> holder = layout.value_holding(expect.offset);
  const bool is_aligned = holder && layout.value(*holder).offset == expect.offset;
  const uint64_t first = is_aligned ? *holder : 0;
  const uint64_t shift = is_aligned ? 0 : expect.offset;

  std::optional<Diagnostic> miss;
  bool is_near_miss = false;
  uint64_t wrong = 0;
  for (size_t index = 0; index < expect.values.size(); ++index) {
    const amber::Number& number = expect.values[index];
    const Location at = {place.source, number.line, number.column};
    const ValuePlace field = layout.value(first + index);
    const uint64_t offset = shift + field.offset;
    if (offset + field.bytes() > bytes.size()) {
      return error(at, "a value at byte {} is past the end of '{}', which has {} bytes", offset, buffer.name(),
                   bytes.size());
    }
    const uint64_t actual = load_scalar(field.type, &bytes[offset]);
    const std::optional<Tolerance> tolerance = tolerance_for(expect.tolerances, (first + index) % layout.fields.size());
    const auto expected = LW_TRY(unmet(expect.comparison, tolerance, field.type, actual, number, place));
    if (!expected || ++wrong > 1) continue;
    is_near_miss = !tolerance && expect.comparison == Comparison::equal &&
                   field.type.kind == ScalarKind::floating_point &&
                   is_within(exact_value(field.type, actual), number.as_double(), suggested_tolerance);
    miss = {.location = at,
            .message = fmt::format("'{}' has {} at byte {} (element {}), expected {}", buffer.name(),
                                   format_scalar(field.type, actual), offset, offset / layout.stride, *expected)};
  }
  if (!miss) return {};
  NewError failed = failure(Failure::wrong_result, miss->location, "{}{}", miss->message,
                            how_many(wrong, expect.values.size(), "values"));
  if (!is_aligned) {
    return std::move(failed).note({}, "IDX counts bytes, so element {} is at IDX {}", expect.offset,
                                  expect.offset * layout.stride);
  }
  if (is_near_miss)
    return std::move(failed).note({}, "TOLERANCE {}% before EQ would allow for rounding", suggested_tolerance.amount);
  return failed;
}

Result<> check(const amber::ExpectColor& expect, const JobBuffer& buffer, const Location& place) {
  const Image* const image = buffer.image();
  if (image == nullptr) return error(place, "'{}' has no texels; declare it with IMAGE", buffer.name());
  const ImageLevel& level = image->levels[0];
  const auto [left, top] = expect.corner;
  const auto [width, height] = expect.size;
  if (uint64_t{left} + width > level.width || uint64_t{top} + height > level.height) {
    return error(place, "the rectangle does not lie inside '{}', which is {} by {}", buffer.name(), level.width,
                 level.height);
  }

  const auto matches = [&](const Texel& texel) {
    for (size_t index = 0; index < expect.color.size(); ++index) {
      if (image->format.channels[index].bits == 0) continue;
      const Tolerance tolerance = tolerance_for(expect.tolerances, index).value_or(color_tolerance);
      if (!is_within(texel[index], expect.color[index] / 255.0, tolerance)) return false;
    }
    return true;
  };
  std::string first;
  uint64_t wrong = 0;
  for (size_t y = top; y < top + height; ++y) {
    for (size_t x = left; x < left + width; ++x) {
      Texel texel = decode_texel(image->format, level.data + y * level.row_pitch + x * image->format.bytes);
      if (matches(texel) || ++wrong > 1) continue;
      for (double& channel : texel) channel *= 255;
      first =
          fmt::format("{:.5g} at texel ({}, {})", fmt::join(std::span(texel).first(expect.color.size()), " "), x, y);
    }
  }
  if (wrong == 0) return {};
  return failure(Failure::wrong_result, place, "'{}' has {}, expected {}{}", buffer.name(), first,
                 fmt::join(expect.color, " "), how_many(wrong, uint64_t{width} * height, "texels"));
}

Result<> check(const amber::ExpectBuffer& expect, const JobBuffer& buffer, const JobBuffer& reference,
               const Location& place) {
  using enum amber::ExpectBuffer::Measure;
  if (buffer.bytes().size() != reference.bytes().size()) {
    return error(place, "'{}' has {} bytes, but '{}' has {}", buffer.name(), buffer.bytes().size(), reference.name(),
                 reference.bytes().size());
  }
  if (buffer.bytes().empty()) return error(place, "'{}' is empty, so there is nothing to compare", buffer.name());
  if (expect.measure == equality) return check_equality(buffer, reference, place);

  if (buffer.layout.fields != reference.layout.fields || buffer.layout.stride != reference.layout.stride) {
    return error(place, "'{}' and '{}' must be of one type", buffer.name(), reference.name());
  }
  const bool by_histogram = expect.measure == histogram_distance;
  const auto is_byte = [](const ValuePlace& field) {
    return field.type == ScalarType{ScalarKind::unsigned_integer, 8};
  };
  if (by_histogram && !std::ranges::all_of(buffer.layout.fields, is_byte)) {
    return error(place, "a histogram needs unsigned 8-bit channels, which '{}' does not have", buffer.name());
  }
  const double distance = by_histogram ? distance_of_histograms(buffer, reference) : rms_difference(buffer, reference);
  if (distance <= expect.tolerance) return {};
  return failure(Failure::wrong_result, place, "the {} between '{}' and '{}' is {:.6g}, expected at most {}",
                 by_histogram ? "histogram distance" : "root mean square error", buffer.name(), reference.name(),
                 distance, expect.tolerance);
}

}  // namespace lanewise::job
