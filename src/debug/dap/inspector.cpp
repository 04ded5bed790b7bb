#include "debug/dap/inspector.h"

#include <algorithm>

#include "base/error.h"
#include "debug/texts.h"

namespace lanewise::debug {
namespace {

// A frame's id is its thread times this, and its depth.
constexpr int64_t frames_per_thread = 1 << 12;
constexpr uint64_t most_scalars_previewed = 16;
constexpr uint64_t most_scalars_evaluated = 200;
// For a client that does not ask in pages.
constexpr int64_t most_children = 10'000;

bool wants_hexadecimal(const Json& arguments) { return arguments.value("format", Json::object()).value("hex", false); }

}  // namespace

Inspector::Handler Inspector::handler_of(std::string_view command) {
  static const std::map<std::string_view, Handler> handlers = {{"threads", &Inspector::threads},
                                                               {"stackTrace", &Inspector::stack_trace},
                                                               {"scopes", &Inspector::scopes},
                                                               {"variables", &Inspector::variables},
                                                               {"evaluate", &Inspector::evaluate},
                                                               {"completions", &Inspector::complete},
                                                               {"dataBreakpointInfo", &Inspector::data_breakpoint_info},
                                                               {"exceptionInfo", &Inspector::exception_info}};
  const auto found = handlers.find(command);
  return found != handlers.end() ? found->second : nullptr;
}

Result<uint32_t> Inspector::invocation_of(const Json& arguments) const {
  const int64_t thread = arguments.value("threadId", thread_of(session_.focus()));
  if (thread < 1 || thread > session_.program().invocations()) return error({}, "there is no thread {}", thread);
  return thread - 1;
}

Result<Inspector::Frame> Inspector::frame_of(const Json& arguments) const {
  if (!arguments.contains("frameId") || arguments["frameId"].is_null()) return Frame{session_.focus()};
  const auto id = arguments["frameId"].get<int64_t>();
  const Result<uint32_t> invocation = invocation_of({{"threadId", id / frames_per_thread}});
  const auto index = static_cast<size_t>(id % frames_per_thread);
  if (!invocation || index >= session_.view(*invocation).frames().size()) return error({}, "there is no frame {}", id);
  return Frame{*invocation, index};
}

Result<const Inspector::Container*> Inspector::container_of(const Json& arguments) const {
  const auto reference = arguments.at("variablesReference").get<int64_t>();
  if (reference < 1 || reference > std::ssize(containers_))
    return error({}, "there is no variablesReference {} at this stop", reference);
  return &containers_[reference - 1];
}

int64_t Inspector::reference_to(Container container) {
  containers_.push_back(std::move(container));
  return std::ssize(containers_);
}

// The one that stopped is first, for a client that takes no more than that.
Result<Json> Inspector::threads(const Json&) {
  Json all = Json::array();
  for (uint32_t index = 0; index < session_.program().invocations(); ++index) {
    const symbols::Invocation invocation = session_.view(index).invocation();
    const std::string_view state = state_text(session_.view(index).standing().state);
    const Json thread = {{"id", thread_of(index)},
                         {"name", state.empty() ? invocation.name() : fmt::format("{}, {}", invocation.name(), state)}};
    if (invocation.exists) all.insert(index == stop_.invocation ? all.begin() : all.end(), thread);
  }
  return Json{{"threads", all}};
}

Result<Json> Inspector::stack_trace(const Json& arguments) {
  const uint32_t invocation = LW_TRY(invocation_of(arguments));
  const std::vector<symbols::Frame> frames = session_.view(invocation).frames();
  const int64_t levels = arguments.value("levels", int64_t{0});
  Json listed = Json::array();
  for (int64_t index = std::max<int64_t>(arguments.value("startFrame", int64_t{0}), 0);
       index < std::ssize(frames) && (levels <= 0 || std::ssize(listed) < levels); ++index) {
    Json frame = sources_.place_json(frames[index].location);
    frame.update({{"id", thread_of(invocation) * frames_per_thread + index}, {"name", frames[index].function}});
    listed.push_back(std::move(frame));
  }
  return Json{{"stackFrames", listed}, {"totalFrames", frames.size()}};
}

Result<Json> Inspector::scopes(const Json& arguments) {
  const Frame frame = LW_TRY(frame_of(arguments));
  const View view = session_.view(frame.invocation);
  const std::vector<symbols::Frame> frames = view.frames();
  Json all = Json::array();
  for (const auto& [storage, name] : {std::pair(Storage::local, "Locals"),
                                      {Storage::global, "Globals"},
                                      {Storage::shared, "Shared"},
                                      {Storage::buffer, "Buffers"}}) {
    std::vector<Variable> list = view.variables(frames.empty() ? nullptr : &frames[frame.index], storage);
    if (list.empty() && storage != Storage::local) continue;
    all.push_back({{"name", name}, {"namedVariables", list.size()}, {"expensive", false}});
    all.back()["variablesReference"] = reference_to({frame, std::move(list)});
    if (storage == Storage::local) all.back()["presentationHint"] = "locals";
  }
  return Json{{"scopes", all}};
}

Json Inspector::value_json(const Variable& value, const Frame& frame, const Json& arguments, const char* key) {
  const bool is_whole = arguments.value("context", "") == "repl" || arguments.value("context", "") == "clipboard";
  Json json = {
      {key, value.text(is_whole ? most_scalars_evaluated : most_scalars_previewed, wants_hexadecimal(arguments))},
      {"type", value.layout->type},
      {"variablesReference", 0}};
  const Variable whole =
      value.summary.empty() ? session_.view(frame.invocation).dereference(value).value_or(value) : value;
  if (whole.part_count() == 0 || !whole.summary.empty()) return json;
  json[whole.layout->is_struct() || whole.layout->is_vector() ? "namedVariables" : "indexedVariables"] =
      whole.part_count();
  json["variablesReference"] = reference_to({.frame = frame, .whole = whole});
  return json;
}

Result<Json> Inspector::variables(const Json& arguments) {
  const Container& container = *LW_TRY(container_of(arguments));
  const std::optional<Variable>& whole = container.whole;
  const bool is_indexed = whole && !whole->layout->is_struct() && !whole->layout->is_vector();
  const bool is_filtered_out = arguments.value("filter", "") == (is_indexed ? "named" : "indexed");
  const int64_t total = is_filtered_out ? 0 : whole ? whole->part_count() : std::ssize(container.list);
  const int64_t start = std::clamp<int64_t>(arguments.value("start", int64_t{0}), 0, total);
  const int64_t count = arguments.value("count", int64_t{0});
  Json listed = Json::array();
  for (int64_t index = start; index < start + std::min(total - start, count > 0 ? count : most_children); ++index) {
    const Variable each = whole ? whole->part(index) : container.list[index];
    listed.push_back(value_json(each, container.frame, arguments, "value"));
    listed.back().update({{"name", each.name}, {"evaluateName", each.path}});
  }
  return Json{{"variables", listed}};
}

Result<Json> Inspector::evaluate(const Json& arguments) {
  constexpr std::string_view across = "lanes ";
  const Frame frame = LW_TRY(frame_of(arguments));
  const auto text = arguments.at("expression").get<std::string>();
  Result<Variable> value = session_.evaluate(text, frame.invocation, frame.index);
  if (value || !text.starts_with(across)) return value_json(LW_TRY(std::move(value)), frame, arguments, "result");

  const std::vector<Session::InLane> lanes =
      session_.across_lanes(text.substr(across.size()), frame.invocation, frame.index);
  const std::string table = LW_TRY(lanes_text(lanes, wants_hexadecimal(arguments)));
  Container children = {frame};
  for (const Session::InLane& lane : lanes) {
    if (lane.value)
      children.list.emplace_back(*lane.value).name =
          fmt::format("lane {}{}", lane.invocation.lane, lane.is_active ? "" : " (inactive)");
  }
  const bool is_typed = arguments.value("context", "repl") == "repl";
  return Json{{"result", table.substr(0, is_typed ? table.size() - 1 : table.find('\n'))},
              {"variablesReference", reference_to(std::move(children))}};
}

Result<Json> Inspector::complete(const Json& arguments) {
  const Frame frame = LW_TRY(frame_of(arguments));
  const auto text = arguments.at("text").get<std::string>();
  const std::string before = text.substr(0, sources_.own_column(arguments.at("column")) - 1);
  const std::string word = before.substr(before.find_last_of(word_breaks) + 1);
  const size_t start = word.find_last_of(".[") + 1;
  Json targets = Json::array();
  for (const std::string& each : completions(session_, word, frame.invocation, frame.index)) {
    targets.push_back(
        {{"label", each.substr(start)}, {"type", start != 0 && word[start - 1] == '.' ? "field" : "variable"}});
  }
  return Json{{"targets", targets}};
}

Result<Json> Inspector::data_breakpoint_info(const Json& arguments) {
  std::string text = arguments.at("name").get<std::string>();
  Frame frame = LW_TRY(frame_of(arguments));
  if (arguments.value("variablesReference", int64_t{0}) != 0) {
    const Container& container = *LW_TRY(container_of(arguments));
    frame = container.frame;
    const bool is_number = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
    if (container.whole)
      text = container.whole->path + (is_number ? "[" + text + "]" : text.starts_with('[') ? text : "." + text);
  }
  const Result<Variable> value = session_.evaluate(text, frame.invocation, frame.index);
  const Result<Watched> watched = value ? watched_of(*value, session_.view(frame.invocation)) : value.error();
  if (!watched) return Json{{"dataId", nullptr}, {"description", watched.error().diagnostics[0].message}};
  return Json{{"dataId", breakpoints_.remember(*watched)},
              {"description", watched->path},
              {"accessTypes", Json::array({"write"})},
              {"canPersist", false}};
}

Result<Json> Inspector::exception_info(const Json&) {
  if (!stop_.finding) return error({}, "the program has not stopped at a finding");
  const check::Finding& finding = *stop_.finding;
  return Json{{"exceptionId", name_of(finding.kind)},
              {"description", finding.site.message},
              {"breakMode", "always"},
              {"details", {{"message", finding.site.message}, {"stackTrace", finding.to_string()}}}};
}

}  // namespace lanewise::debug
