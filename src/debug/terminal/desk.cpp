
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "debug/terminal/commands.h"

namespace lanewise::debug {

Location Desk::location() const {
  const std::vector<symbols::Frame> frames = session.is_stopped() ? view().frames() : std::vector<symbols::Frame>();
  return frame < frames.size() ? frames[frame].location : Location{session.breakpoints().file_named("")};
}

void Desk::show_frame(size_t index, bool has_number) {
  constexpr uint64_t most_scalars_of_an_argument = 4;
  const symbols::Frame shown = view().frames().at(index);
  std::vector<std::string> arguments;
  for (const Variable& local : view().variables(&shown, Storage::local)) {
    if (local.is_argument)
      arguments.push_back(fmt::format("{}={}", local.name, local.text(most_scalars_of_an_argument)));
  }
  say("{}{} ({}) at {}:{}", has_number ? fmt::format("#{}  ", index) : "", shown.function, fmt::join(arguments, ", "),
      shown.location.source->name, shown.location.line);
}

void Desk::show_source_line(const Location& place) {
  say("{}\t{}", place.line, symbols::line_text(*place.source, place.line));
}

void Desk::show_displays() {
  constexpr uint64_t most_scalars_displayed = 32;
  for (size_t index = 0; index < displays.size(); ++index) {
    const Result<Variable> value =
        displays[index].empty() ? Error() : session.evaluate(displays[index], session.focus(), frame);
    if (value) say("{}: {} = {}", index + 1, displays[index], value->text(most_scalars_displayed));
  }
}

Result<uint32_t> parse_number(std::string_view text) {
  if (const auto number = whole_text_as<uint32_t>(text)) return *number;
  return text.empty() ? error({}, "a number is needed") : error({}, "'{}' is not a number", text);
}

std::pair<std::string, std::string> split_word(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  const size_t end = std::min(text.find_first_of(blanks), text.size());
  return {std::string(text.substr(0, end)),
          std::string(text.substr(std::min(text.find_first_not_of(blanks, end), text.size())))};
}

}  // namespace lanewise::debug
