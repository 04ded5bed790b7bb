// Results, as tests want them.
#pragma once

#include <stdexcept>

#include <lanewise/result.h>

namespace lanewise::test {

// The value of a call that has to succeed. An error ends the test, and is its failure.
template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().to_string());
  return std::move(result).value();
}

// The first line of the error, "file:line:column: error: message", or else "no error".
template <typename T>
std::string error_of(const Result<T>& result) {
  if (result) return "no error";
  const std::string text = result.error().to_string();
  return text.substr(0, text.find('\n'));
}

}  // namespace lanewise::test
