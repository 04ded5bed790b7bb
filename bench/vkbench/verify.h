// Checks a job's expectations.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <sstream>
#include <string>

#include "job.h"

namespace vkbench {

// What the buffer of a name holds now.
using Contents = std::function<const uint8_t*(const std::string&)>;

// Each returns what is wrong, if anything is.
inline std::optional<std::string> verify(const ExpectValues& expect, const Job& job, const Contents& contents) {
  const DataType type = job.buffers.at(expect.buffer).type;
  const uint8_t* bytes = contents(expect.buffer);
  for (size_t i = 0; i < expect.values.size(); ++i) {
    uint8_t rounded[8];
    encode(type.scalar, expect.values[i], rounded);
    const size_t offset = expect.offset + type.offset_of_value(i);
    const Number wanted = decode(type.scalar, rounded), actual = decode(type.scalar, bytes + offset);
    const Number allowed = expect.percent ? std::fabs(wanted) * expect.tolerance / 100 : expect.tolerance;
    if (actual == wanted || (std::isnan(actual) && std::isnan(wanted))) continue;
    if (std::isfinite(wanted) && std::fabs(actual - wanted) <= allowed) continue;
    std::ostringstream message;
    message.precision(type.scalar.kind == Scalar::Float ? 9 : 20);
    message << "line " << expect.line << ": " << expect.buffer << " has " << actual << " at byte " << offset
            << ", expected " << wanted;
    return message.str();
  }
  return std::nullopt;
}

inline std::optional<std::string> verify(const ExpectSameBuffer& expect, const Job& job, const Contents& contents) {
  const size_t size = job.buffers.at(expect.first).initial.size();
  const std::string subject = "line " + std::to_string(expect.line) + ": " + expect.first + " and " + expect.second;
  if (size != job.buffers.at(expect.second).initial.size()) return subject + " differ in size";
  const uint8_t* first = contents(expect.first);
  const size_t same = std::mismatch(first, first + size, contents(expect.second)).first - first;
  if (same < size) return subject + " differ at byte " + std::to_string(same);
  return std::nullopt;
}

}  // namespace vkbench
