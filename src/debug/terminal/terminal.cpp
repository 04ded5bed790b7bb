#include "debug/terminal/terminal.h"

#include <fmt/format.h>

#include "base/error.h"
#include "debug/terminal/commands.h"
#include "debug/texts.h"

namespace lanewise::debug {
namespace {

Outcome show_help(Desk& desk, const std::string& argument);

const std::vector<Command>& all_commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> joined;
    for (const auto& group : {motion_commands(), breakpoint_commands(), inspection_commands()})
      joined.insert(joined.end(), group.begin(), group.end());
    joined.push_back({"help", "h ", "[COMMAND]", "this list", show_help, false});
    return joined;
  }();
  return all;
}

// By its name, a short name, or any start that only its name has.
Result<const Command*> command_named(const std::string& word) {
  std::vector<std::string_view> names;
  const Command* found = nullptr;
  for (const Command& each : all_commands()) {
    if (each.name == word || (" " + std::string(each.short_names)).find(" " + word + " ") != std::string::npos)
      return &each;
    if (each.name.starts_with(word)) names.push_back((found = &each)->name);
  }
  if (names.size() == 1) return found;
  if (names.empty()) return error({}, "there is no command '{}'; 'help' lists them", word);
  return error({}, "'{}' may mean {}", word, fmt::join(names, ", "));
}

Outcome show_help(Desk& desk, const std::string& argument) {
  const Command* only = argument.empty() ? nullptr : LW_TRY(command_named(argument));
  for (const Command& each : all_commands()) {
    const std::string short_name = each.short_names.empty() ? "" : ", " + split_word(each.short_names).first;
    if (only == nullptr || only == &each)
      desk.say("{:<32} {}", fmt::format("{}{} {}", each.name, short_name, each.arguments), each.help);
  }
  return stay;
}

class Terminal : public Client {
 public:
  Terminal(Target target, Console& console) : session_(std::move(target), *this), desk_{session_, console} {}

  std::optional<Failure> run() {
    for (Motion motion = Motion::restart_at_entry;; motion = read_commands()) {
      if (motion == Motion::quit) return failure_;
      const Result<> ran = motion == Motion::resume_back ? session_.run_back_from_end()
                                                         : session_.run(motion == Motion::restart_at_entry);
      if (!ran && ran.error().failure == Failure::cancelled) return std::nullopt;
      failure_ = ran ? std::nullopt : std::optional(ran.error().failure);
      ran ? desk_.say("The program has ended.") : desk_.console.write_error(ran.error().to_string());
      if (!has_stopped_ && failure_ && failure_ != Failure::wrong_result) return failure_;
      desk_.is_at_first_entry = false;
      desk_.steps_left = 0;
      last_shown_.clear();
    }
  }

 private:
  Motion on_stop(const Stop& stop) override {
    desk_.frame = 0;
    desk_.next_listed = {};
    if (has_stopped_ && stop.reason != Stop::Reason::switched) desk_.is_at_first_entry = false;
    has_stopped_ = true;
    // A step is too short for the engine to poll, so a long row of them is interrupted here.
    if (stop.reason == Stop::Reason::step && desk_.steps_left > 0 && !desk_.console.take_interrupt())
      return --desk_.steps_left, last_motion_;
    desk_.steps_left = 0;
    show(stop);
    return last_motion_ = read_commands();
  }

  Surroundings::Interruption poll() override {
    return desk_.console.take_interrupt() ? Surroundings::Interruption::pause : Surroundings::Interruption::none;
  }

  void on_message(const std::string& text) override { desk_.say("note: {}", text); }

  static std::string heading(const Stop& stop) {
    switch (stop.reason) {
      case Stop::Reason::entry: return "At the start of ";
      case Stop::Reason::breakpoint: return fmt::format("Breakpoint {}, in ", stop.breakpoint);
      case Stop::Reason::watch: return fmt::format("Watchpoint {}, in ", stop.breakpoint);
      case Stop::Reason::finding: return fmt::format("Catchpoint {}, in ", stop.breakpoint);
      case Stop::Reason::pause: return "Interrupted in ";
      case Stop::Reason::start_of_history: return "No more history: at the start of ";
      case Stop::Reason::step:
      case Stop::Reason::switched: return "In ";
    }
    LW_UNREACHABLE();
  }

  // As in gdb, a step within a function shows only its line.
  void show(const Stop& stop) {
    const View view = desk_.view();
    const std::vector<symbols::Frame> frames = view.frames();
    const std::string place =
        fmt::format("{} {} {}", view.invocation().name(), frames.size(), frames.empty() ? "" : frames[0].function);
    const bool is_new_invocation = !last_shown_.starts_with(view.invocation().name() + " ");
    if (stop.finding) desk_.console.write(stop.finding->to_string());
    if (stop.reason != Stop::Reason::step || is_new_invocation) {
      const std::string_view state = state_text(view.standing().state);
      desk_.say("{}{}{}{}", heading(stop), view.invocation().name(), state.empty() ? "" : ", ", state);
    }
    if (!stop.detail.empty()) desk_.say("{}", stop.detail);
    if (!frames.empty() && (stop.reason != Stop::Reason::step || place != last_shown_)) desk_.show_frame(0, false);
    if (!frames.empty()) desk_.show_source_line(frames[0].location);
    last_shown_ = place;
    desk_.show_displays();
  }

  Motion read_commands() {
    const auto completer = [this](std::string_view before, std::string_view word) { return complete(before, word); };
    while (const std::optional<std::string> line = desk_.console.read_line(completer)) {
      const Outcome outcome = execute(*line);
      desk_.console.take_interrupt();
      if (outcome && *outcome) return **outcome;
      if (!outcome) desk_.console.write_error(outcome.error().to_string());
    }
    return Motion::quit;
  }

  Outcome execute(const std::string& line) {
    auto [word, argument] = split_word(line);
    if (word.empty() && desk_.console.is_interactive()) word = repeated_;
    if (word.empty() || word.starts_with('#')) return stay;
    if (argument.starts_with("/x")) word += "/x", argument = split_word(argument).second;
    desk_.in_hexadecimal = word.ends_with("/x");
    if (desk_.in_hexadecimal) word.resize(word.size() - 2);
    if (word.find('/') != std::string::npos) return error({}, "the only format is /x");
    const Command& command = *LW_TRY(command_named(word));
    repeated_ = command.repeats ? word : "";
    if (command.needs_stop && !session_.is_stopped())
      return error({}, "the program is not running; 'run' or 'start' starts it");
    return command.run(desk_, argument);
  }

  std::vector<std::string> complete(std::string_view before, std::string_view word) {
    const auto [first, rest] = split_word(before);
    const Result<const Command*> command = command_named(first.substr(0, first.find('/')));
    std::vector<std::string> found;
    if (first.empty() || (command && (*command)->name == "help")) {
      for (const Command& each : all_commands()) found.emplace_back(each.name);
    } else if (command && (*command)->name == "info") {
      found.assign(std::begin(info_topics), std::end(info_topics));
    } else if (command && (*command)->name == "catch") {
      found = {"finding", "nan"};
    } else if (command && (*command)->arguments.find("PLACE") != std::string_view::npos && rest.empty()) {
      found = session_.breakpoints().function_names();
      for (const auto& file : session_.breakpoints().files()) found.push_back(file->name + ":");
    } else if (session_.is_stopped()) {
      return completions(session_, word, session_.focus(), desk_.frame);
    }
    std::erase_if(found, [&](const std::string& each) { return !each.starts_with(word); });
    return found;
  }

  Session session_;
  Desk desk_;
  std::optional<Failure> failure_;
  bool has_stopped_ = false;
  Motion last_motion_ = Motion::resume;
  std::string last_shown_;
  std::string repeated_;
};

}  // namespace

std::optional<Failure> debug_in_terminal(Target target, Console& console) {
  return Terminal(std::move(target), console).run();
}

}  // namespace lanewise::debug
