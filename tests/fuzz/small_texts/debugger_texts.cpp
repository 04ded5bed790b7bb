// What the debugger reads: commands with their expressions, and DAP.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "back/reference/reference_device.h"
#include "debug/dap/adapter.h"
#include "debug/dap/transport.h"
#include "debug/terminal/terminal.h"
#include "fuzz/fuzzer.h"
#include "fuzz/small_texts/readers.h"
#include "job/shader/run_shader.h"

namespace lanewise::test {
namespace {

debug::Target debugged_shader() {
  static const spirv::Module module = named_things(/*has_debug_info=*/true);
  const auto run = [](reference::Tool& tool) -> Result<> {
    const job::ShaderRequest request = {
        .outputs = {*job::parse_output("data=-:4"), *job::parse_output("pictures[0]=-:2x2"),
                    *job::parse_output("pictures[1]=-:2x2")},
        .settings = {*job::parse_setting("doubles=true"), *job::parse_setting("bias=1,2")},
        .groups = {2}};
    LW_TRY(job::run_shader(module, **reference::create_device({.subgroup_size = 4}, &tool), request));
    return {};
  };
  debug::Target target = {.run = run, .finish = [] { return Result<>(); }};
  target.shaders.push_back({module.clone(), glsl::Options{.has_debug_info = true}});
  return target;
}

class ScriptedConsole : public debug::Console {
 public:
  explicit ScriptedConsole(std::string_view text) : lines_(lines_of(text)) {}

  std::optional<std::string> read_line(const Completer& complete) override {
    if (next_ == lines_.size()) return std::nullopt;
    const std::string_view line = lines_[next_];
    const size_t word = line.rfind(' ') + 1;
    complete(line.substr(0, word), line.substr(word));
    return lines_[next_++];
  }
  void write(std::string_view) override {}
  void write_error(std::string_view text) override { LW_ASSERT(!text.empty()); }
  bool is_interactive() const override { return false; }
  // An expression may rightly loop for ever, and then a user would press Ctrl-C.
  bool take_interrupt() override { return ++looks_ > 200; }

 private:
  std::vector<std::string> lines_;
  size_t next_ = 0;
  size_t looks_ = 0;
};

// A client that has said all that it will, and hears nothing.
struct Connection {
  explicit Connection(std::string_view text) {
    LW_ASSERT(pwrite(input, text.data(), text.size(), 0) == std::ssize(text));
  }
  Connection(const Connection&) = delete;
  ~Connection() {
    close(input);
    close(output);
  }

  const int input = memfd_create("requests", 0);
  const int output = open("/dev/null", O_WRONLY);
};

}  // namespace

void read_debugger_commands(std::string_view text) {
  static const bool can_start = debug::check_runnable(debugged_shader()).ok();
  LW_ASSERT(can_start);
  ScriptedConsole console(text);
  debug::debug_in_terminal(debugged_shader(), console);
}

void read_dap_frames(std::string_view text) {
  const Connection connection(text);
  debug::Transport transport(connection.input, connection.output);
  for (auto message = transport.receive(); succeeds(message) && *message; message = transport.receive())
    transport.refuse(**message, "no");
}

void read_dap_requests(std::string_view text) {
  constexpr std::string_view opening = R"({"type":"request","command":"initialize","arguments":{"pathFormat":"uri"}}
{"type":"request","command":"launch","arguments":{"program":"a.comp","stopOnEntry":true}}
{"type":"request","command":"configurationDone"}
)";
  std::string frames;
  for (const std::string& line : lines_of(std::string(opening).append(text)))
    frames += fmt::format("Content-Length: {}\r\n\r\n{}", line.size(), line);
  const Connection connection(frames);
  const auto load = [](const auto&...) -> Result<debug::Target> { return debugged_shader(); };
  succeeds(debug::serve_dap({connection.input, connection.output, load, [](Failure) { return 1; }}));
}

}  // namespace lanewise::test
