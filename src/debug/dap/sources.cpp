#include "debug/dap/sources.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include <fmt/core.h>

#include "base/files.h"

namespace lanewise::debug {
namespace {

constexpr std::string_view file_scheme = "file://";

std::string path_of(std::string_view uri) {
  if (!uri.starts_with(file_scheme)) return std::string(uri);
  std::string path;
  for (size_t at = file_scheme.size(); at < uri.size(); ++at) {
    unsigned char letter = uri[at];
    if (letter == '%' && at + 2 < uri.size())
      at = std::from_chars(&uri[at + 1], &uri[at + 1] + 2, letter, 16).ptr - uri.data() - 1;
    path += static_cast<char>(letter);
  }
  return path;
}

}  // namespace

void Sources::adopt(const Json& conventions) {
  first_line_ = conventions.value("linesStartAt1", true);
  first_column_ = conventions.value("columnsStartAt1", true);
  has_uris_ = conventions.value("pathFormat", "path") == "uri";
}

// The text of a disassembly, or of a file that is not here, is sent on request.
Json Sources::source_json(const std::shared_ptr<const Source>& source) {
  const std::filesystem::path path = source->name;
  std::error_code ignored;
  const bool is_binary = lower_case_ending(path) == ".spv";
  if (!is_binary && std::filesystem::is_regular_file(path, ignored)) {
    const std::string whole = std::filesystem::absolute(path, ignored).lexically_normal().string();
    return {{"name", path.filename().string()}, {"path", has_uris_ ? uri_of(whole) : whole}};
  }
  auto known = std::ranges::find(without_file_, source->name, &Source::name);
  if (known == without_file_.end()) known = without_file_.insert(known, source);
  return {{"name", path.filename().string() + (is_binary ? "asm" : "")},
          {"sourceReference", known - without_file_.begin() + 1}};
}

// The protocol counts UTF-16 units, and we count bytes.
Json Sources::place_json(const Location& location) {
  const uint32_t bytes = std::max(location.column, 1U) - 1;
  int64_t column = bytes + first_column_;
  for (const unsigned char byte : symbols::line_text(*location.source, location.line).substr(0, bytes))
    column += (byte >= 0xF0) - ((byte & 0xC0) == 0x80);
  return {{"source", source_json(location.source)}, {"line", client_line(location.line)}, {"column", column}};
}

uint32_t Sources::own_line(const Json& line) const {
  return std::clamp<int64_t>(line.get<int64_t>(), 0, INT32_MAX) + 1 - first_line_;
}

uint32_t Sources::own_column(const Json& column) const {
  return std::clamp<int64_t>(column.get<int64_t>(), first_column_, INT32_MAX) + 1 - first_column_;
}

std::string Sources::name_of(const Json& source) const {
  const std::shared_ptr<const Source> sent = by_reference(source.value("sourceReference", int64_t{0}));
  return sent ? sent->name : path_of(source.value("path", ""));
}

std::shared_ptr<const Source> Sources::by_reference(int64_t reference) const {
  return reference >= 1 && reference <= std::ssize(without_file_) ? without_file_[reference - 1] : nullptr;
}

}  // namespace lanewise::debug
