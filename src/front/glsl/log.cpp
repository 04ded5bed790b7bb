// An entry is "ERROR: FILE:LINE: 'TOKEN' : MESSAGE", where the place and the token may be missing. Lines that follow
// with no such prefix go on with it.
#include "front/glsl/log.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/error.h"
#include "spirv/lines.h"

namespace lanewise::glsl {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::vector<std::string> error_entries(std::string_view log) {
  std::vector<std::string> entries;
  bool in_error = false;
  while (!log.empty()) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(log.size(), line.size() + 1));
    if (remove_prefix(line, "ERROR: ") || remove_prefix(line, "INTERNAL ERROR: ") ||
        remove_prefix(line, "UNIMPLEMENTED: ")) {
      entries.emplace_back(line);
      in_error = true;
    } else if (line.starts_with("WARNING: ")) {
      in_error = false;
    } else if (in_error) {
      entries.back() += fmt::format(" {}", line);
    }
  }
  return entries;
}

// These only say that there were other errors.
bool is_summary(std::string_view entry) {
  return entry.find("compilation terminated") != npos || entry.find("No code generated") != npos;
}

// Takes "FILE:LINE: " from the front of an entry.
Location take_place(std::string_view& entry, const SourceSet& sources) {
  for (size_t colon = entry.find(':'); colon != npos; colon = entry.find(':', colon + 1)) {
    uint32_t line = 0;
    const auto [end, status] = std::from_chars(entry.data() + colon + 1, entry.data() + entry.size(), line);
    std::string_view rest = entry.substr(end - entry.data());
    if (status != std::errc() || !remove_prefix(rest, ": ")) continue;

    const std::string_view name = entry.substr(0, colon);
    entry = rest;
    if (const auto source = sources.find(name)) return {source, sources.line_in_whole(name, line)};
    // Text that we put before the shader has negative string numbers.
    if (name.starts_with('-')) break;
    return {in_file(std::string(name)).source, line};
  }
  return {sources.main()};
}

std::string_view take_token(std::string_view& entry) {
  constexpr std::string_view token_end = "' : ";
  const size_t end = entry.starts_with('\'') ? entry.find(token_end, 1) : npos;
  if (end == npos) return {};
  const std::string_view token = entry.substr(1, end - 1);
  entry.remove_prefix(end + token_end.size());
  return token;
}

// Whether the `size` bytes at `at` are a token, rather than part of a longer name or operator.
bool stands_alone(std::string_view line, size_t at, size_t size) {
  const auto joins = [](char a, char b) {
    constexpr std::string_view operator_letters = "+-*/%<>=!&|^";
    return (is_word_letter(a) && is_word_letter(b)) ||
           (operator_letters.find(a) != npos && operator_letters.find(b) != npos);
  };
  const size_t end = at + size;
  return (at == 0 || !joins(line[at - 1], line[at])) && (end == line.size() || !joins(line[end - 1], line[end]));
}

uint32_t column_of(const Location& location, std::string_view token, std::string_view message) {
  if (token.empty() || location.line == 0) return 0;
  if (token == "assign") token = "=";
  std::string_view line = spirv::lines_of(location.source->text, location.line, 1);
  line = line.substr(0, line.find("//"));

  std::vector<size_t> places;
  for (size_t at = line.find(token); at != npos; at = line.find(token, at + 1)) {
    if (stands_alone(line, at, token.size())) places.push_back(at);
  }
  const bool first_is_at_fault = message.starts_with("undeclared identifier");
  return places.size() == 1 || (!places.empty() && first_is_at_fault) ? static_cast<uint32_t>(places[0] + 1) : 0;
}

// With single spaces, no full stop, and a first word in lower case unless it is a name.
std::string as_sentence(std::string_view text) {
  std::string sentence;
  for (const char letter : text) {
    if (letter != ' ' || (!sentence.empty() && sentence.back() != ' ' && sentence.back() != '\'')) {
      sentence += letter;
    } else if (sentence.size() > 1 && sentence.back() == '\'' && sentence[sentence.size() - 2] != ' ') {
      sentence += letter;  // after a closing quote; glslang also pads opening ones
    }
  }
  sentence.erase(sentence.find_last_not_of(" .") + 1);
  if (sentence.size() > 1 && std::islower(static_cast<unsigned char>(sentence[1])) != 0) {
    sentence[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(sentence[0])));
  }
  return sentence;
}

Diagnostic diagnostic_of(std::string_view entry, const SourceSet& sources) {
  constexpr std::string_view stage_end = " stage: ";
  if (entry.starts_with("Linking ") && entry.find(stage_end) != npos) {
    entry.remove_prefix(entry.find(stage_end) + stage_end.size());
  }
  Location location = take_place(entry, sources);
  const std::string_view token = take_token(entry);
  const std::string message = as_sentence(entry);
  location.column = column_of(location, token, message);
  return {Severity::error, location, token.empty() ? message : fmt::format("'{}': {}", token, message)};
}

}  // namespace

Error errors_in_log(std::string_view log, const SourceSet& sources) {
  Error failed;
  for (const std::string& entry : error_entries(log)) {
    if (!is_summary(entry)) failed.diagnostics.push_back(diagnostic_of(entry, sources));
  }
  if (failed.diagnostics.empty()) return error({sources.main()}, "the shader does not compile: {}", as_sentence(log));
  if (failed.diagnostics.front().message.starts_with("'#extension': extension not supported")) {
    failed.failure = Failure::unsupported;
  }
  return failed;
}

}  // namespace lanewise::glsl
