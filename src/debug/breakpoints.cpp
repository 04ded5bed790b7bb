#include "debug/breakpoints.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/format.h>

#include "base/error.h"
#include "spirv/debug_record.h"

namespace lanewise::debug {
namespace {

// The machine takes no step for a note, or for what only gives a value another name.
bool takes_a_step(const spirv::Module& module, const spirv::Instruction& instruction) {
  using enum spv::Op;
  constexpr spv::Op idle[] = {OpLine,       OpNoLine,      OpNop,       OpUndef, OpCompositeExtract,
                              OpCopyObject, OpCopyLogical, OpExpectKHR, OpImage};
  return std::ranges::count(idle, instruction.opcode()) == 0 &&
         spirv::DebugRecord(module, &instruction).own_id() == spirv::Id::none;
}

// By the text, since a function that nothing calls is not in the module. A body is a block that follows a ')'.
bool function_ends_between(std::string_view text, uint32_t first_line, uint32_t end_line) {
  int depth = 0;
  bool is_in_body = false;
  char last = ' ';
  for (size_t at = 0, line = 1, comment_end = 0; at < text.size() && line < end_line; ++at) {
    const char letter = text[at];
    line += letter == '\n';
    if (at >= comment_end && text.substr(at).starts_with("//")) comment_end = text.find('\n', at);
    if (at >= comment_end && text.substr(at).starts_with("/*"))
      comment_end = std::min(text.find("*/", at + 2), text.size()) + 2;
    if (at < comment_end || std::isspace(static_cast<unsigned char>(letter)) != 0) continue;
    if (letter == '{' && depth++ == 0) is_in_body = last == ')';
    if (letter == '}' && depth > 0 && --depth == 0 && is_in_body && line >= first_line) return true;
    last = letter;
  }
  return false;
}

}  // namespace

std::string Breakpoint::description() const {
  switch (kind) {
    case Kind::line: return fmt::format("{}:{}", location.source->name, location.line);
    case Kind::function: return fmt::format("{} at {}:{}", function, location.source->name, location.line);
    case Kind::watch: return watched.path;
    case Kind::finding: return "a finding of the checker";
    case Kind::non_finite: return "a new NaN or infinity";
  }
  LW_UNREACHABLE();
}

Breakpoints::Breakpoints(const Target& target) {
  for (const Target::Shader& shader : target.shaders) add_code_of(shader);
  std::ranges::stable_partition(files_, &File::is_users);
  if (target.stops_at_findings) add({Breakpoint::Kind::finding});
  if (target.stops_at_non_finite) add({Breakpoint::Kind::non_finite});
}

void Breakpoints::add_code_of(const Target::Shader& shader) {
  const spirv::Module& module = shader.module;
  const symbols::SourceMap map(module);
  std::set<std::pair<spirv::Id, spirv::Id>> scopes;
  module.for_each_instruction([&](const spirv::Instruction& instruction) {
    const symbols::Position& position = map.position(instruction);
    if (!position.is_statement || !takes_a_step(module, instruction)) return;
    const Location& location = position.location;
    auto file = std::ranges::find(files_, location.source->name, [](const File& each) { return each.source->name; });
    if (file == files_.end())
      file = files_.insert(
          file,
          {location.source, {}, !shader.has_made_up_origin || location.source->name != module.origin().source->name});
    file->lines.insert(location.line);
    if (scopes.insert({position.function, position.scope}).second)
      functions_.try_emplace(map.function_name(position), location);
  });
}

std::shared_ptr<const Source> Breakpoints::file_named(std::string_view name) const {
  for (const File& file : files_) {
    std::error_code ignored;
    if (name.empty() || file.source->name == name || std::filesystem::equivalent(file.source->name, name, ignored))
      return file.source;
  }
  const auto ends_so = [&](const File& file) { return file.source->name.ends_with(fmt::format("/{}", name)); };
  const auto found = std::ranges::find_if(files_, ends_so);
  return found != files_.end() ? found->source : nullptr;
}

bool Breakpoints::is_users(const Source& file) const {
  return std::ranges::any_of(files_, [&](const File& each) { return each.is_users && each.source->name == file.name; });
}

std::set<uint32_t> Breakpoints::lines_with_code(const Source& file) const {
  const auto found = std::ranges::find(files_, file.name, [](const File& each) { return each.source->name; });
  return found != files_.end() ? found->lines : std::set<uint32_t>();
}

Result<Breakpoint> Breakpoints::at_line(std::string_view name, uint32_t line) const {
  const std::shared_ptr<const Source> file = file_named(name);
  if (!file) return error({}, "none of the code is in a file '{}'", name);
  if (line == 0) return error({}, "lines are counted from 1");
  const std::set<uint32_t> lines = lines_with_code(*file);
  const auto found = lines.lower_bound(line);
  if (found == lines.end()) return error({}, "{} has no code at or after line {}", file->name, line);
  if (function_ends_between(file->text, line, *found))
    return error({}, "no code that runs is between {}:{} and the end of its function", file->name, line);
  return Breakpoint{Breakpoint::Kind::line, {file, *found}};
}

Result<Breakpoint> Breakpoints::at_function(std::string_view name) const {
  auto found = functions_.find(name);
  if (found == functions_.end()) found = functions_.find(fmt::format("%{}", name));
  if (found == functions_.end())
    return error({}, "there is no function '{}' that runs; there is {}", name, fmt::join(function_names(), ", "));
  return Breakpoint{Breakpoint::Kind::function, found->second, found->first};
}

Breakpoint& Breakpoints::add(Breakpoint breakpoint) {
  breakpoint.number = breakpoint.is_waypoint ? Breakpoint::waypoint_number : ++last_number_;
  return all_.emplace_back(std::move(breakpoint));
}

bool Breakpoints::has(Breakpoint::Kind kind) const {
  return std::ranges::any_of(all_, [&](const Breakpoint& each) { return each.kind == kind && each.is_enabled; });
}

std::vector<std::shared_ptr<const Source>> Breakpoints::files() const {
  std::vector<std::shared_ptr<const Source>> sources;
  for (const File& file : files_) sources.push_back(file.source);
  return sources;
}

std::vector<std::string> Breakpoints::function_names() const {
  std::vector<std::string> names;
  for (const auto& [name, location] : functions_) names.push_back(name);
  return names;
}

}  // namespace lanewise::debug
