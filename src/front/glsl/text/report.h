// Collects the errors of one compilation, each with the macros and includes that led to it.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "front/glsl/text/places.h"

namespace lanewise::glsl {

// Thrown where going on would be of no use, once the reason has been reported. It never leaves the front end.
struct GiveUp {};

class Report {
 public:
  explicit Report(const Places& places) : places_(places) {}

  template <typename... Args>
  Report& error(Place place, fmt::format_string<Args...> format, Args&&... args) {
    return add_error(place, fmt::format(format, std::forward<Args>(args)...));
  }

  // On the last error.
  template <typename... Args>
  Report& note(Place place, fmt::format_string<Args...> format, Args&&... args) {
    return add_note(place, fmt::format(format, std::forward<Args>(args)...));
  }

  template <typename... Args>
  [[noreturn]] void give_up(Place place, fmt::format_string<Args...> format, Args&&... args) {
    add_error(place, fmt::format(format, std::forward<Args>(args)...));
    throw GiveUp();
  }

  // For valid GLSL that we do not compile. It takes the place of the errors so far, which it may have caused.
  void refuse(Place place, std::string message);

  size_t error_count() const { return error_count_; }
  const Error& outcome() const { return outcome_; }

 private:
  Report& add_error(Place place, std::string message);
  Report& add_note(Place place, std::string message);

  const Places& places_;
  Error outcome_;
  size_t error_count_ = 0;
};

// Finds the name that a user most likely meant.
class Suggestion {
 public:
  explicit Suggestion(std::string_view typed, size_t most_edits = 4)
      : typed_(typed), distance_(std::clamp<size_t>(typed.size() / 3, 1, most_edits) + 1) {}

  void consider(std::string_view name);
  // "; did you mean 'x'?", or nothing.
  std::string text() const;

 private:
  std::string_view typed_;
  std::string best_;
  size_t distance_;
};

}  // namespace lanewise::glsl
