// Making and passing on errors. A message is one lower-case sentence with no full stop.
#pragma once

#include <fmt/core.h>

#include <lanewise/result.h>

namespace lanewise {

// An error that can still take notes.
struct NewError : Error {
  NewError(Failure kind, Location location, std::string message);

  template <typename... Args>
  NewError&& note(Location location, fmt::format_string<Args...> format, Args&&... args) && {
    diagnostics.push_back({Severity::note, std::move(location), fmt::format(format, std::forward<Args>(args)...)});
    return std::move(*this);
  }
};

template <typename... Args>
NewError failure(Failure kind, Location location, fmt::format_string<Args...> format, Args&&... args) {
  return {kind, std::move(location), fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
NewError error(Location location, fmt::format_string<Args...> format, Args&&... args) {
  return failure(Failure::bad_input, std::move(location), format, std::forward<Args>(args)...);
}

template <typename... Args>
NewError unsupported(Location location, fmt::format_string<Args...> format, Args&&... args) {
  return failure(Failure::unsupported, std::move(location), format, std::forward<Args>(args)...);
}

// A whole file as a place.
Location in_file(std::string name);

// Gives `location` to the diagnostics that have none, for a caller who knows more than the callee did.
Error located(Error error, const Location& location);
template <typename T>
Result<T> located(Result<T> result, const Location& location) {
  if (result) return result;
  return located(std::move(result).error(), location);
}

[[noreturn]] void broken_invariant(const char* what, const char* file, int line);

}  // namespace lanewise

// The value of a Result, or else returns its error from the calling function.
#define LW_TRY(...) LW_TRY_AS(LW_JOIN(lw_result_, __COUNTER__), __VA_ARGS__)
#define LW_TRY_AS(result, ...)                          \
  __extension__({                                       \
    auto result = (__VA_ARGS__);                        \
    if (!result.ok()) return std::move(result).error(); \
    std::move(result).value();                          \
  })
#define LW_JOIN(a, b) LW_JOIN_EXPANDED(a, b)
#define LW_JOIN_EXPANDED(a, b) a##b

// For what no input can make false. It stays on in release builds.
#define LW_ASSERT(condition) ((condition) ? void() : ::lanewise::broken_invariant(#condition, __FILE__, __LINE__))
#define LW_UNREACHABLE() ::lanewise::broken_invariant("unreachable", __FILE__, __LINE__)
