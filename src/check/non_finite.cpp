#include "check/non_finite.h"

#include <cmath>

#include <fmt/format.h>

#include "back/reference/numbers.h"
#include "check/operation_names.h"
#include "spirv/scalar_text.h"

namespace lanewise::check {
namespace {

// The lanes in which a scalar has every bit of its exponent set.
Mask non_finite_lanes(const Event& event, const Value& value, uint32_t scalar, Mask lanes) {
  const Cell exponent = value.bits == 32 ? 0x7F80'0000 : value.bits == 16 ? 0x7C00 : Cell{0x7FF} << 52;
  const Cell* cells = event.row(value, scalar);
  bool is_any = false;
  reference::for_each_lane(lanes, [&](size_t lane) { is_any |= (cells[lane] & exponent) == exponent; });
  Mask found = 0;
  for (const uint32_t lane : Lanes(is_any ? lanes : 0)) found |= Mask{(cells[lane] & exponent) == exponent} << lane;
  return found;
}

// The scalars of an operand that one of the result is made from.
Value part_for(const reference::Operation& operation, const Value& operand, uint32_t scalar) {
  const bool is_by_component = operation.role == Role::componentwise || operation.role == Role::combines_lanes;
  return is_by_component && operand.count > 1 ? operand.part(scalar) : operand;
}

std::string operands_text(const Event& event, uint32_t scalar, uint32_t lane) {
  std::vector<std::string> texts;
  for (const Value& operand : event.operation.operands) {
    const Value part = part_for(event.operation, operand, scalar);
    std::vector<std::string> numbers;
    for (uint32_t index = 0; index < part.count; ++index) {
      numbers.push_back(spirv::format_scalar({part.kind, part.bits}, event.row(part, index)[lane]));
    }
    if (!numbers.empty())
      texts.push_back(numbers.size() == 1 ? numbers[0] : fmt::format("({})", fmt::join(numbers, ", ")));
  }
  return fmt::format("{}", fmt::join(texts, " and "));
}

}  // namespace

void check_finite(Reporter& reporter, const Event& event, Mask lanes) {
  const reference::Operation& operation = event.operation;
  for (uint32_t scalar = 0; scalar < operation.result.count; ++scalar) {
    Mask made = non_finite_lanes(event, operation.result, scalar, lanes);
    for (size_t which = 0; made != 0 && which < operation.operands.size(); ++which) {
      const Value part = part_for(operation, operation.operands[which], scalar);
      for (uint32_t index = 0; part.is_float() && index < part.count; ++index) {
        const Mask given = non_finite_lanes(event, part, index, event.active);
        made &= operation.role == Role::combines_lanes && given != 0 ? 0 : ~given;
      }
    }
    reporter.report(event, made, Kind::non_finite, 0, [&](uint32_t lane) {
      const bool is_nan = std::isnan(reference::number_in(event.row(operation.result, scalar)[lane], operation.result));
      const std::string message =
          fmt::format("{} makes {} from {}", operation_name(event.program.module, event.instruction()),
                      is_nan ? "a NaN" : "an infinity", operands_text(event, scalar, lane));
      return Finding{Kind::non_finite, reporter.site(event, lane, message)};
    });
  }
}

}  // namespace lanewise::check
