// How every fallible call in Lanewise reports bad input. Nothing throws and nothing prints.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace lanewise {

// A named input. The text, which may be empty, lets a diagnostic quote a line.
struct Source {
  std::string name;
  std::string text;
};

// A place in a source. Lines and columns (bytes) count from 1, and 0 means unknown.
struct Location {
  std::shared_ptr<const Source> source;
  uint32_t line = 0;
  uint32_t column = 0;
};

enum class Severity : uint8_t { error, warning, note };

struct Diagnostic {
  Severity severity = Severity::error;
  Location location;
  std::string message;

  // "file:line:column: error: message", then the line and a caret where they are known. Ends with a newline.
  std::string to_string() const;
};

enum class Failure : uint8_t {
  wrong_result,  // an expectation failed
  bad_input,
  unsupported,  // valid, but not something that this device or build can do
  timed_out,
  cancelled,
};

struct Error {
  Failure failure = Failure::bad_input;
  std::vector<Diagnostic> diagnostics;

  std::string to_string() const;
};

// A value, or the reason why there is none.
template <typename T = void>
class [[nodiscard]] Result {
 public:
  template <typename U = T>
    requires(std::is_convertible_v<U &&, T> && !std::is_base_of_v<Error, std::remove_cvref_t<U>>)
  Result(U&& value) : state_(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  explicit operator bool() const { return ok(); }

  T& value() & { return std::get<0>(state_); }
  const T& value() const& { return std::get<0>(state_); }
  T value() && { return std::get<0>(std::move(state_)); }
  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  const Error& error() const& { return std::get<1>(state_); }
  Error error() && { return std::get<1>(std::move(state_)); }

 private:
  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  bool ok() const { return !error_.has_value(); }
  explicit operator bool() const { return ok(); }

  void value() const {}
  const Error& error() const& { return error_.value(); }
  Error error() && { return std::move(error_).value(); }

 private:
  std::optional<Error> error_;
};

}  // namespace lanewise
