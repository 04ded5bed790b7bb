// A run of lines in a larger text, as when a shader lies inside a job.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::spirv {

// Lines count from 1, and a count of 0 means to the end.
inline std::string_view lines_of(std::string_view text, uint32_t first, uint32_t count) {
  const auto bytes_in_lines = [&](uint32_t lines) {
    size_t end = 0;
    for (; lines > 0; --lines) {
      end = text.find('\n', end);
      if (end == std::string_view::npos) return text.size();
      ++end;
    }
    return end;
  };
  if (first > 1) text.remove_prefix(bytes_in_lines(first - 1));
  return count == 0 ? text : text.substr(0, bytes_in_lines(count));
}

}  // namespace lanewise::spirv
