#include "job/shader/request.h"

#include "base/error.h"
#include "base/text.h"

namespace lanewise::job {
namespace {

constexpr size_t most_shape_dimensions = 8;

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (true) {
    const size_t end = text.find_first_of(separators);
    parts.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

// Numbers from 1, between commas or crosses. Empty if it is anything else.
std::vector<uint32_t> lengths_in(std::string_view text) {
  std::vector<uint32_t> lengths;
  for (const std::string_view part : split(text, ",xX")) {
    lengths.push_back(whole_text_as<uint32_t>(part).value_or(0));
    if (lengths.back() == 0) return {};
  }
  return lengths;
}

struct Assignment {
  std::string name;
  std::string_view value;
};

Result<Assignment> parse_assignment(std::string_view flag, std::string_view form, std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view name = trimmed(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty() || equals + 1 == text.size()) {
    return error({}, "{} takes {}, not '{}'", flag, form, text);
  }
  return Assignment{std::string(name), text.substr(equals + 1)};
}

Result<Transfer> parse_transfer(std::string_view flag, std::string_view text) {
  const Assignment assignment = LW_TRY(parse_assignment(flag, "NAME=FILE or NAME=FILE:SHAPE", text));
  Transfer transfer = {.name = assignment.name, .file = assignment.value};

  // A colon may also be part of a file's name, but no shape has a dot in it.
  const size_t colon = assignment.value.rfind(':');
  if (colon != std::string_view::npos && assignment.value.find('.', colon) == std::string_view::npos) {
    transfer.file = assignment.value.substr(0, colon);
    const std::string_view shape = assignment.value.substr(colon + 1);
    const std::vector<uint32_t> lengths = lengths_in(shape);
    if (lengths.empty() || lengths.size() > most_shape_dimensions) {
      return error(transfer.place(), "a shape is like 1000 or 1024x768, not '{}'", shape);
    }
    transfer.shape.assign(lengths.begin(), lengths.end());
  }
  transfer.kind = LW_TRY(kind_of_file(transfer.file));
  if (is_picture(transfer.kind) && !transfer.shape.empty() && transfer.shape.size() != 2 &&
      transfer.shape.size() != 3) {
    return error(transfer.place(), "a picture's shape is WIDTHxHEIGHT");
  }
  return transfer;
}

}  // namespace

Location Transfer::place() const { return in_file(file == "-" ? "--out " + name : file.string()); }

std::vector<std::string> names_in(const ShaderRequest& request) {
  std::vector<std::string> names;
  for (const Transfer& input : request.inputs) names.push_back(input.name);
  for (const Transfer& output : request.outputs) names.push_back(output.name);
  for (const Setting& setting : request.settings) names.push_back(setting.name);
  return names;
}

Result<Transfer> parse_input(std::string_view text) {
  Transfer input = LW_TRY(parse_transfer("--in", text));
  if (input.is_printed()) return error({}, "--in reads a file, not standard input");
  const bool is_stack = is_picture(input.kind) && input.shape.size() == 3;
  if (input.kind != FileKind::raw && !input.shape.empty() && !is_stack) {
    return error(input.place(), "it has a shape of its own; only a .bin input takes one");
  }
  return input;
}

Result<Transfer> parse_output(std::string_view text) { return parse_transfer("--out", text); }

Result<Setting> parse_setting(std::string_view text) {
  const Assignment assignment = LW_TRY(parse_assignment("--set", "NAME=VALUE", text));
  return Setting{assignment.name, split(assignment.value, ",")};
}

Result<std::vector<uint32_t>> parse_counts(std::string_view flag, std::string_view text) {
  std::vector<uint32_t> counts = lengths_in(text);
  if (!counts.empty() && counts.size() <= 3) return counts;
  return error({}, "{} takes X, X,Y or X,Y,Z, each from 1 to {}, not '{}'", flag, UINT32_MAX, text);
}

}  // namespace lanewise::job
