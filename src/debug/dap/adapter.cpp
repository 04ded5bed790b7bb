#include "debug/dap/adapter.h"

#include <filesystem>

#include "base/error.h"
#include "debug/dap/inspector.h"
#include "debug/texts.h"

namespace lanewise::debug {
namespace {

using Interruption = Surroundings::Interruption;

Json capabilities() {
  Json all = {{"exceptionBreakpointFilters",
               Json::array({{{"filter", "finding"},
                             {"label", "Checker findings"},
                             {"description", "Races, accesses out of bounds, uninitialised values and the like"}},
                            {{"filter", "nan"},
                             {"label", "NaN and infinity"},
                             {"description", "An operation that makes one from finite operands"}}})},
              {"completionTriggerCharacters", Json::array({"."})}};
  for (const char* name :
       {"supportsConfigurationDoneRequest", "supportsFunctionBreakpoints", "supportsConditionalBreakpoints",
        "supportsDataBreakpoints", "supportsStepBack", "supportsEvaluateForHovers", "supportsClipboardContext",
        "supportsCompletionsRequest", "supportsExceptionInfoRequest", "supportsValueFormattingOptions",
        "supportsBreakpointLocationsRequest", "supportsSteppingGranularity", "supportsDelayedStackTraceLoading",
        "supportsTerminateRequest", "supportsLogPoints", "supportsHitConditionalBreakpoints"}) {
    all[name] = true;
  }
  return all;
}

std::optional<Motion> motion_of(const std::string& command, const Json& arguments) {
  const bool is_by_instruction = arguments.value("granularity", "") == "instruction";
  if (command == "continue") return Motion::resume;
  if (command == "reverseContinue") return Motion::resume_back;
  if (command == "stepOut") return Motion::finish;
  if (command == "stepBack") return is_by_instruction ? Motion::step_instruction_back : Motion::next_back;
  if (command == "next") return is_by_instruction ? Motion::step_instruction : Motion::next;
  if (command == "stepIn") return is_by_instruction ? Motion::step_instruction : Motion::step;
  return std::nullopt;
}

Result<Choice> choice_in(const Json& coordinates, const char* name) {
  const auto is_coordinate = [](const Json& each) { return each.is_number_unsigned() && each <= UINT32_MAX; };
  if (!coordinates.is_array() || coordinates.empty() || coordinates.size() > 3 ||
      !std::all_of(coordinates.begin(), coordinates.end(), is_coordinate)) {
    return error({}, "'{}' must be a list of one to three numbers, none of them negative", name);
  }
  Choice choice;
  std::copy(coordinates.begin(), coordinates.end(), choice.id.begin());
  return choice;
}

class Adapter : public Client {
 public:
  explicit Adapter(const AdapterHost& host) : host_(host), transport_(host.input, host.output) {}

  Result<> serve() {
    while (!is_disconnected_) {
      handle_next();
      if (session_ && is_configured_ && !has_started_ && !is_disconnected_) run_program();
    }
    return fault_;
  }

 private:
  void run_program() {
    has_started_ = true;
    const Result<> ran = session_->run(stops_at_entry_);
    if (is_disconnected_) return;
    const bool was_ended = !ran && ran.error().failure == Failure::cancelled;
    if (!ran && !was_ended) output("stderr", ran.error().to_string());
    if (!was_ended) transport_.send_event("exited", {{"exitCode", ran ? 0 : host_.exit_code(ran.error().failure)}});
    transport_.send_event("terminated");
    has_ended_ = true;
  }

  void output(std::string_view category, std::string_view text) {
    transport_.send_event("output", {{"category", category}, {"output", text}});
  }

  Motion on_stop(const Stop& stop) override {
    inspector_.emplace(*session_, sources_, breakpoints_, stop);
    announce(stop);
    for (motion_.reset(); !motion_ && !is_disconnected_;) handle_next();
    inspector_.reset();
    wants_pause_ = false;
    return is_disconnected_ ? Motion::quit : *motion_;
  }

  Interruption poll() override {
    if (!wants_pause_ && !transport_.has_input()) return Interruption::none;
    motion_.reset();
    while (transport_.has_input() && !is_disconnected_ && !wants_pause_ && !motion_) handle_next();
    if (is_disconnected_ || motion_ == Motion::quit) return Interruption::leave;
    return std::exchange(wants_pause_, false) ? Interruption::pause : Interruption::breakpoints_changed;
  }

  void on_message(const std::string& text) override { output("console", text + "\n"); }

  std::string_view reason_of(const Stop& stop) {
    const auto& all = session_->breakpoints().all();
    const auto cause = std::ranges::find(all, stop.breakpoint, &Breakpoint::number);
    switch (stop.reason) {
      case Stop::Reason::entry:
      case Stop::Reason::start_of_history: return "entry";
      case Stop::Reason::step: return "step";
      case Stop::Reason::breakpoint:
        return cause != all.end() && cause->kind == Breakpoint::Kind::function ? "function breakpoint" : "breakpoint";
      case Stop::Reason::watch: return "data breakpoint";
      case Stop::Reason::finding: return "exception";
      case Stop::Reason::pause: return "pause";
      case Stop::Reason::switched: return "goto";
    }
    LW_UNREACHABLE();
  }

  void announce(const Stop& stop) {
    Json body = {{"reason", reason_of(stop)}, {"threadId", thread_of(stop.invocation)}, {"allThreadsStopped", true}};
    if (const std::optional<int64_t> id = breakpoints_.id_of(stop.breakpoint))
      body["hitBreakpointIds"] = Json::array({*id});
    if (stop.reason == Stop::Reason::start_of_history) body["description"] = "No more history";
    if (!stop.detail.empty()) on_message(body["text"] = stop.detail);
    if (stop.finding) {
      output("stderr", stop.finding->to_string());
      body["description"] = name_of(stop.finding->kind);
      body["text"] = fmt::format("{}: {}", name_of(stop.finding->kind), stop.finding->site.message);
    }
    last_thread_ = {{"id", thread_of(stop.invocation)}, {"name", session_->view(stop.invocation).invocation().name()}};
    transport_.send_event("stopped", body);
  }

  void handle_next() {
    const Result<std::optional<Json>> received = transport_.receive();
    if (!received) fault_ = received.error();
    if (!received || !*received) return void(is_disconnected_ = true);
    const Json& request = **received;
    if (!request.is_object()) return transport_.refuse(request, "the message is not a JSON object");
    try {
      if (request.value("type", "") != "request") return;
      const Json arguments = request.value("arguments", Json());
      const auto command = request.at("command").get<std::string>();
      const Result<Json> body = answer(command, arguments.is_null() ? Json::object() : arguments);
      body ? transport_.respond(request, *body)
           : transport_.refuse(request, message_of(body.error()), command == "launch");
    } catch (const Json::exception& problem) {
      transport_.refuse(request, fmt::format("the request is malformed: {}", problem.what()));
    }
    for (auto& [name, body] : std::exchange(events_after_, {})) transport_.send_event(name, std::move(body));
  }

  static std::string message_of(const Error& failure) {
    const std::string whole =
        failure.diagnostics[0].location.source ? failure.to_string() : failure.diagnostics[0].message + "\n";
    return whole.substr(0, whole.size() - 1);
  }

  Result<Json> answer(const std::string& command, const Json& arguments) {
    if (!arguments.is_object()) return error({}, "the request's arguments are not a JSON object");
    if (command == "initialize") {
      sources_.adopt(arguments);
      events_after_.emplace_back("initialized", Json::object());
      return capabilities();
    }
    if (command == "launch") return launch(arguments);
    if (command == "configurationDone") return is_configured_ = true, Json();
    if (command == "disconnect") return is_disconnected_ = true, Json();
    if (command == "terminate") return terminate();
    if (command == "pause") return wants_pause_ = !inspector_, Json();
    if (command == "source") return source(arguments);
    if (command == "breakpointLocations") return breakpoint_locations(arguments);
    if (BreakpointRequests::handles(command))
      return breakpoints_.set(command, arguments, session_ && is_debugged_ ? &*session_ : nullptr);
    if (command == "threads" && !inspector_)
      return Json{{"threads", has_ended_ ? Json::array() : Json::array({last_thread_})}};

    const std::optional<Motion> motion = motion_of(command, arguments);
    const Inspector::Handler handler = Inspector::handler_of(command);
    if (!motion && handler == nullptr) return error({}, "the request '{}' is not supported", command);
    if (!inspector_) return error({}, "notStopped");
    if (command == "evaluate" && arguments.value("context", "repl") == "repl") {
      if (std::optional<Result<Json>> switched = switch_invocation(arguments.at("expression").get<std::string>()))
        return *switched;
    }
    if (handler != nullptr) return (*inspector_.*handler)(arguments);
    // Continuing is for all threads, whichever the request names.
    if (motion != Motion::resume && motion != Motion::resume_back)
      session_->set_focus(LW_TRY(inspector_->invocation_of(arguments)));
    motion_ = motion;
    return motion == Motion::resume ? Json{{"allThreadsContinued", true}} : Json();
  }

  Result<Json> launch(const Json& arguments) {
    if (session_) return error({}, "a program has been launched already");
    if (!arguments.contains("program") || !arguments["program"].is_string())
      return error({}, "'program' must name a shader or a job");
    std::error_code problem;
    if (const std::string folder = arguments.value("cwd", ""); !folder.empty())
      std::filesystem::current_path(folder, problem);
    if (problem) return error({}, "cannot enter 'cwd': {}", problem.message());
    const auto print = [this](std::string_view text) { output("stdout", text); };
    Target target =
        LW_TRY(host_.load(arguments["program"], arguments.value("args", std::vector<std::string>()), print));
    for (const auto& [name, stage] : {std::pair("invocation", std::optional<spv::ExecutionModel>()),
                                      {"pixel", spv::ExecutionModel::Fragment},
                                      {"vertex", spv::ExecutionModel::Vertex}}) {
      if (arguments.contains(name) && !arguments[name].is_null())
        target.choice = Choice{LW_TRY(choice_in(arguments[name], name)).id, stage};
    }
    target.keeps_dispatch_order |= arguments.value("dispatchOrder", false);
    is_debugged_ = !arguments.value("noDebug", false);
    stops_at_entry_ = is_debugged_ && arguments.value("stopOnEntry", false);
    target.stops_at_findings &= is_debugged_;
    target.stops_at_non_finite &= is_debugged_;
    LW_TRY(check_runnable(target));
    session_.emplace(std::move(target), *this);
    for (Json& changed : is_debugged_ ? breakpoints_.set_kept(*session_) : std::vector<Json>()) {
      events_after_.emplace_back("breakpoint", Json{{"reason", "changed"}, {"breakpoint", std::move(changed)}});
    }
    return Json();
  }

  Json terminate() {
    motion_ = Motion::quit;
    if (!has_started_) events_after_.emplace_back("terminated", Json::object());
    has_started_ = true;
    return {};
  }

  // The console takes "invocation X,Y,Z" and its like, since the threads are only those of one workgroup.
  std::optional<Result<Json>> switch_invocation(const std::string& text) {
    const std::string word = text.substr(0, text.find(' '));
    const Result<symbols::Coordinates> id = parse_coordinates(std::string_view(text).substr(word.size()));
    if (word != "invocation" && word != "pixel" && word != "vertex") return std::nullopt;
    if (text == word + " any") {
      session_->choose(std::nullopt);
      return Json{{"result", "breakpoints now stop any invocation"}, {"variablesReference", 0}};
    }
    if (!id) return std::nullopt;
    const Choice choice = {*id, word == "invocation" ? std::nullopt
                                                     : std::optional(word == "pixel" ? spv::ExecutionModel::Fragment
                                                                                     : spv::ExecutionModel::Vertex)};
    session_->choose(choice);
    motion_ = Motion::go_to_choice;
    events_after_.emplace_back("continued",
                               Json{{"threadId", thread_of(session_->focus())}, {"allThreadsContinued", true}});
    return Json{{"result", "going to " + name_of(choice)}, {"variablesReference", 0}};
  }

  Result<Json> source(const Json& arguments) {
    const int64_t reference = arguments.value("source", Json::object())
                                  .value("sourceReference", arguments.value("sourceReference", int64_t{0}));
    const std::shared_ptr<const Source> found = sources_.by_reference(reference);
    if (!found || found->text.empty()) return error({}, "the text of that source is not known");
    return Json{{"content", found->text}};
  }

  Json breakpoint_locations(const Json& arguments) {
    const uint32_t first = sources_.own_line(arguments.at("line"));
    const uint32_t last = sources_.own_line(arguments.value("endLine", arguments["line"]));
    const std::shared_ptr<const Source> file =
        session_ ? session_->breakpoints().file_named(sources_.name_of(arguments.at("source"))) : nullptr;
    Json found = Json::array();
    for (const uint32_t line : file ? session_->breakpoints().lines_with_code(*file) : std::set<uint32_t>()) {
      if (line >= first && line <= last) found.push_back({{"line", sources_.client_line(line)}});
    }
    return {{"breakpoints", found}};
  }

  const AdapterHost& host_;
  Transport transport_;
  Sources sources_;
  BreakpointRequests breakpoints_{sources_};
  std::optional<Session> session_;
  std::optional<Inspector> inspector_;

  std::vector<std::pair<std::string, Json>> events_after_;  // the response to the request at hand
  Json last_thread_ = {{"id", 1}, {"name", "shader"}};
  std::optional<Motion> motion_;
  Result<> fault_;
  bool is_debugged_ = true;
  bool stops_at_entry_ = false;
  bool is_configured_ = false;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool wants_pause_ = false;
  bool is_disconnected_ = false;
};

}  // namespace

Result<> serve_dap(const AdapterHost& host) { return Adapter(host).serve(); }

}  // namespace lanewise::debug
