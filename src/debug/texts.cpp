#include "debug/texts.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace lanewise::debug {

std::string_view state_text(Standing::State state) {
  switch (state) {
    case Standing::State::running: return "";
    case Standing::State::inactive: return "inactive";
    case Standing::State::at_barrier: return "at a barrier";
    case Standing::State::not_started: return "not started";
    case Standing::State::ended: return "ended";
  }
  LW_UNREACHABLE();
}

Result<std::string> lanes_text(const std::vector<Session::InLane>& lanes, bool in_hexadecimal) {
  constexpr uint64_t most_scalars_in_a_lane = 16;
  const auto has_value = [](const Session::InLane& lane) { return lane.value.ok(); };
  if (std::ranges::none_of(lanes, has_value)) return lanes.front().value.error();
  Mask active = 0;
  size_t width = 0;
  for (const Session::InLane& lane : lanes) {
    active |= Mask{lane.is_active} << lane.invocation.lane;
    width = std::max(width, lane.invocation.name().size());
  }
  std::string text = fmt::format("active mask {:#0{}x}: {} of {} lanes\n", active, 2 + (lanes.size() + 3) / 4,
                                 std::popcount(active), lanes.size());
  for (const Session::InLane& lane : lanes) {
    const std::string value = lane.value ? lane.value->text(most_scalars_in_a_lane, in_hexadecimal)
                                         : "<" + lane.value.error().diagnostics[0].message + ">";
    text += fmt::format("lane {:>2}  {:<{}}  {}{}\n", lane.invocation.lane, lane.invocation.name(), width, value,
                        lane.is_active ? "" : "  (inactive)");
  }
  return text;
}

std::vector<std::string> completions(const Session& session, std::string_view word, uint32_t invocation, size_t frame) {
  std::vector<std::string> found;
  const View view = session.view(invocation);
  const size_t end = word.find_last_of(".[");
  const std::string before(word.substr(0, end + 1));
  if (before.ends_with('.')) {
    const Result<Variable> whole = session.evaluate(before.substr(0, end), invocation, frame);
    const Variable members = whole ? view.dereference(*whole).value_or(*whole) : Variable();
    const bool has_names = whole && (members.layout->is_struct() || members.layout->is_vector());
    for (uint32_t index = 0; has_names && index < members.part_count(); ++index)
      found.push_back(before + members.part(index).name);
  } else {
    const std::vector<symbols::Frame> frames = view.frames();
    for (const Storage storage : {Storage::local, Storage::global, Storage::shared, Storage::buffer}) {
      for (const Variable& each : view.variables(frame < frames.size() ? &frames[frame] : nullptr, storage))
        found.push_back(before + each.name);
    }
  }
  std::erase_if(found, [&](const std::string& each) { return !each.starts_with(word); });
  return found;
}

Result<symbols::Coordinates> parse_coordinates(std::string_view text) {
  symbols::Coordinates id = {};
  size_t count = 0;
  for (size_t at = 0; (at = text.find_first_not_of("(), \t", at)) != std::string_view::npos; ++count) {
    const auto [end, problem] = count < id.size() ? std::from_chars(text.begin() + at, text.end(), id[count])
                                                  : std::from_chars_result{nullptr, std::errc::invalid_argument};
    if (problem != std::errc()) return error({}, "'{}' is not X, X,Y or X,Y,Z", text);
    at = end - text.begin();
  }
  if (count == 0) return error({}, "X, X,Y or X,Y,Z is needed");
  return id;
}

}  // namespace lanewise::debug
