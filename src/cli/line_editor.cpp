#include "cli/line_editor.h"

#include <clocale>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <sstream>

#include <editline/readline.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "cli/terminal.h"
#include "debug/texts.h"

namespace lanewise::cli {
namespace {

constexpr int lines_remembered = 1000;

class PipedConsole : public debug::Console {
 public:
  std::optional<std::string> read_line(const Completer&) override {
    std::string line;
    if (std::getline(unread_, line)) return line;
    if (!std::getline(std::cin, line)) return std::nullopt;
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
      print_error(error(in_file("standard input"), "it is UTF-16 text; save it as UTF-8").to_string());
      return std::nullopt;
    }
    unread_ = std::istringstream(make_source("", line + '\n')->text);
    std::getline(unread_, line);
    return line;
  }
  void write(std::string_view text) override { print(text); }
  void write_error(std::string_view text) override { print_error(text); }
  bool is_interactive() const override { return false; }
  bool take_interrupt() override { return false; }

 private:
  std::istringstream unread_;  // where lines end in a carriage return alone, several come at once
};

// Empty if the user has no home.
std::filesystem::path history_file() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && state[0] == '/') return std::filesystem::path(state) / "lanewise/history";
  return home != nullptr && home[0] == '/' ? std::filesystem::path(home) / ".local/state/lanewise/history" : "";
}

class EditedConsole : public PipedConsole {
 public:
  EditedConsole() {
    std::setlocale(LC_CTYPE, "");
    struct sigaction action = {};
    action.sa_handler = [](int) { is_interrupted_ = 1; };
    sigaction(SIGINT, &action, nullptr);
    rl_readline_name = "lanewise";
    rl_completer_word_break_characters = const_cast<char*>(debug::word_breaks.data());
    rl_basic_word_break_characters = debug::word_breaks.data();
    rl_attempted_completion_function = complete;
    using_history();
    stifle_history(lines_remembered);
    read_history(history_.c_str());
  }

  ~EditedConsole() override {
    std::error_code ignored;
    std::filesystem::create_directories(history_.parent_path(), ignored);
    write_history(history_.c_str());
    std::signal(SIGINT, SIG_DFL);
  }

  std::optional<std::string> read_line(const Completer& completer) override {
    completer_ = &completer;
    while (true) {
      const std::unique_ptr<char, decltype(&std::free)> line(readline("(lanewise) "), std::free);
      if (line && *line != '\0') add_history(line.get());
      if (line) return line.get();
      print("\n");
      if (!take_interrupt()) return std::nullopt;
    }
  }

  bool is_interactive() const override { return true; }
  bool take_interrupt() override { return is_interrupted_.exchange(0) != 0; }

 private:
  static char** complete(const char* word, int start, int) {
    static std::vector<std::string> found;
    found = (*completer_)(std::string_view(rl_line_buffer, start), word);
    rl_attempted_completion_over = 1;
    rl_completion_append_character = start == 0 ? ' ' : '\0';
    return rl_completion_matches(word, [](const char*, int index) {
      return index < std::ssize(found) ? strdup(found[index].c_str()) : nullptr;
    });
  }

  static inline const Completer* completer_ = nullptr;
  static inline std::atomic<int> is_interrupted_ = 0;
  std::filesystem::path history_ = history_file();
};

}  // namespace

std::unique_ptr<debug::Console> open_console() {
  if (isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1) return std::make_unique<EditedConsole>();
  return std::make_unique<PipedConsole>();
}

}  // namespace lanewise::cli
