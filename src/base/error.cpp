#include "base/error.h"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace lanewise {
namespace {

// Generated shaders and data files have lines of megabytes; a diagnostic quotes only this much around the column.
constexpr size_t quoted_bytes = 160;

std::string_view severity_name(Severity severity) {
  switch (severity) {
    case Severity::error: return "error";
    case Severity::warning: return "warning";
    case Severity::note: return "note";
  }
  LW_UNREACHABLE();
}

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string_view line_of(std::string_view text, uint32_t line) {
  for (uint32_t passed = 1; passed < line; ++passed) {
    const size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string quote(const Location& location) {
  std::string_view line = line_of(location.source->text, location.line);
  if (line.empty()) return {};

  size_t caret = std::min<size_t>(location.column > 0 ? location.column - 1 : 0, line.size());
  size_t start = line.size() > quoted_bytes && caret > quoted_bytes / 2 ? caret - quoted_bytes / 2 : 0;
  while (start < caret && continues_a_character(line[start])) ++start;
  size_t end = std::min(line.size(), start + quoted_bytes);
  while (end < line.size() && continues_a_character(line[end])) ++end;
  line = line.substr(start, end - start);
  caret -= start;

  std::string text = fmt::format("{}\n", line);
  if (location.column == 0) return text;
  for (const char byte : line.substr(0, caret)) {
    if (!continues_a_character(byte)) text += byte == '\t' ? '\t' : ' ';
  }
  return text + "^\n";
}

}  // namespace

std::string Diagnostic::to_string() const {
  std::string place;
  if (location.source) {
    place = location.source->name;
    if (location.line > 0) place += fmt::format(":{}", location.line);
    if (location.line > 0 && location.column > 0) place += fmt::format(":{}", location.column);
    place += ": ";
  }
  const bool can_quote = location.source && location.line > 0;
  return fmt::format("{}{}: {}\n{}", place, severity_name(severity), message, can_quote ? quote(location) : "");
}

std::string Error::to_string() const {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.to_string();
  return text;
}

NewError::NewError(Failure kind, Location location, std::string message)
    : Error{kind, {{Severity::error, std::move(location), std::move(message)}}} {}

Location in_file(std::string name) { return {std::make_shared<const Source>(Source{std::move(name), {}})}; }

Error located(Error error, const Location& location) {
  for (Diagnostic& diagnostic : error.diagnostics) {
    if (!diagnostic.location.source && diagnostic.severity != Severity::note) diagnostic.location = location;
  }
  return error;
}

void broken_invariant(const char* what, const char* file, int line) {
  fmt::print(stderr, "{}:{}: internal error: {}\nThis is a bug in Lanewise, whatever the input was.\n", file, line,
             what);
  std::abort();
}

}  // namespace lanewise
