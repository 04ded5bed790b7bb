#include "debug/dap/breakpoint_requests.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace lanewise::debug {
namespace {

constexpr std::string_view by_line = "setBreakpoints";
constexpr std::string_view by_function = "setFunctionBreakpoints";
constexpr std::string_view by_data = "setDataBreakpoints";
constexpr std::string_view by_filter = "setExceptionBreakpoints";

std::string text_of(const Json& request, const char* name) {
  return request.contains(name) && request[name].is_string() ? request[name].get<std::string>() : "";
}

// "3" and ">= 3" stop from the third hit on, and "> 3" from the fourth.
Result<uint32_t> hits_to_pass(std::string_view text) {
  if (text.empty()) return 0;
  const bool is_above = text.starts_with('>') && !text.starts_with(">=");
  text.remove_prefix(text.starts_with(">=") ? 2 : is_above ? 1 : 0);
  const std::optional<uint32_t> count = whole_text_as<uint32_t>(trimmed(text));
  if (!count) return error({}, "a hit count is N, >= N or > N");
  return is_above ? *count : std::max(*count, 1U) - 1;
}

}  // namespace

bool BreakpointRequests::handles(std::string_view command) {
  return command == by_line || command == by_function || command == by_data || command == by_filter;
}

Result<Breakpoint> BreakpointRequests::make(const std::string& group, const Json& request,
                                            const Breakpoints& breakpoints) const {
  if (group == by_function) return breakpoints.at_function(text_of(request, "name"));
  if (group == by_filter) {
    if (request != "finding" && request != "nan") return error({}, "the filters are 'finding' and 'nan'");
    return Breakpoint{request == "nan" ? Breakpoint::Kind::non_finite : Breakpoint::Kind::finding};
  }
  if (group == by_data) {
    const auto found = watchable_.find(text_of(request, "dataId"));
    if (found == watchable_.end()) return error({}, "dataBreakpointInfo has not given this dataId");
    if (const std::string access = text_of(request, "accessType"); !access.empty() && access != "write")
      return error({}, "only writes can be watched");
    return Breakpoint{.kind = Breakpoint::Kind::watch, .watched = found->second};
  }
  if (group.size() == by_line.size() || !request.contains("line") || !request["line"].is_number_integer())
    return error({}, "a breakpoint needs a source and a line");
  return breakpoints.at_line(group.substr(by_line.size()), sources_.own_line(request["line"]));
}

Json BreakpointRequests::apply(const std::string& group, Entry& entry, Session* session) {
  Json answer = {{"id", entry.id}, {"verified", false}};
  Result<Breakpoint> made = session != nullptr ? make(group, entry.request, session->breakpoints())
                                               : error({}, "the program is not being debugged yet");
  const Result<uint32_t> passed_over = hits_to_pass(text_of(entry.request, "hitCondition"));
  if (made && !passed_over) made = passed_over.error();
  if (!made) {
    answer["reason"] = session != nullptr ? "failed" : "pending";
    answer["message"] = made.error().diagnostics[0].message;
    if (entry.request.contains("line") && entry.request["line"].is_number_integer())
      answer["line"] = entry.request["line"];
    return answer;
  }
  made->condition = text_of(entry.request, "condition");
  made->log = text_of(entry.request, "logMessage");
  made->ignored_hits = *passed_over;
  answer["verified"] = true;
  if (made->location.source) {
    answer.update(sources_.place_json(made->location));
    answer.erase("column");
  }
  entry.number = session->breakpoints().add(std::move(*made)).number;
  return answer;
}

Json BreakpointRequests::set(const std::string& command, const Json& arguments, Session* session) {
  const std::string group = command == by_line ? command + sources_.name_of(arguments.at("source")) : command;
  Json requests = arguments.value(command == by_filter ? "filters" : "breakpoints", Json::array());
  for (const Json& line : requests.empty() ? arguments.value("lines", Json::array()) : Json::array())
    requests.push_back({{"line", line}});

  for (const Entry& old : std::exchange(groups_[group], {})) {
    if (session != nullptr)
      session->breakpoints().all().remove_if([&](const Breakpoint& each) { return each.number == old.number; });
  }
  Json answers = Json::array();
  for (const Json& request : requests)
    answers.push_back(apply(group, groups_[group].emplace_back(Entry{++last_id_, request}), session));
  return {{"breakpoints", answers}};
}

std::vector<Json> BreakpointRequests::set_kept(Session& session) {
  std::vector<Json> answers;
  for (auto& [group, entries] : groups_) {
    for (Entry& entry : entries) answers.push_back(apply(group, entry, &session));
  }
  return answers;
}

std::optional<int64_t> BreakpointRequests::id_of(uint32_t number) const {
  for (const auto& [group, entries] : groups_) {
    const auto found = std::ranges::find(entries, number, &Entry::number);
    if (number != 0 && found != entries.end()) return found->id;
  }
  return std::nullopt;
}

std::string BreakpointRequests::remember(Watched watched) {
  std::string id =
      watched.storage == Storage::buffer
          ? fmt::format("{} in buffer {}.{} at {}", watched.path, watched.buffer.launch, watched.buffer.region,
                        watched.offset)
          : fmt::format("{} ({}) of {}", watched.path, static_cast<uint32_t>(watched.variable), watched.owner.name());
  watchable_[id] = std::move(watched);
  return id;
}

}  // namespace lanewise::debug
