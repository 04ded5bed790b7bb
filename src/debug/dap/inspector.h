// The requests that look at a stopped program. A thread is an invocation of the running workgroup.
#pragma once

#include "debug/dap/breakpoint_requests.h"

namespace lanewise::debug {

constexpr int64_t thread_of(uint32_t invocation) { return int64_t{invocation} + 1; }

// For one stop, as the references that it gives out are.
class Inspector {
 public:
  Inspector(Session& session, Sources& sources, BreakpointRequests& breakpoints, Stop stop)
      : session_(session), sources_(sources), breakpoints_(breakpoints), stop_(std::move(stop)) {}

  using Handler = Result<Json> (Inspector::*)(const Json& arguments);
  // Null if the command is not one of its own.
  static Handler handler_of(std::string_view command);

  // Without a threadId, it is the one that stopped.
  Result<uint32_t> invocation_of(const Json& arguments) const;

 private:
  struct Frame {
    uint32_t invocation = 0;
    size_t index = 0;
  };

  // What a variablesReference stands for.
  struct Container {
    Frame frame;
    std::vector<Variable> list = {};
    std::optional<Variable> whole = {};  // in place of the list
  };

  Result<Json> threads(const Json& arguments);
  Result<Json> stack_trace(const Json& arguments);
  Result<Json> scopes(const Json& arguments);
  Result<Json> variables(const Json& arguments);
  Result<Json> evaluate(const Json& arguments);
  Result<Json> complete(const Json& arguments);
  Result<Json> data_breakpoint_info(const Json& arguments);
  Result<Json> exception_info(const Json& arguments);

  Result<Frame> frame_of(const Json& arguments) const;
  Result<const Container*> container_of(const Json& arguments) const;
  int64_t reference_to(Container container);
  // With its type and children. `key` is where its text goes.
  Json value_json(const Variable& value, const Frame& frame, const Json& arguments, const char* key);

  Session& session_;
  Sources& sources_;
  BreakpointRequests& breakpoints_;
  Stop stop_;
  std::deque<Container> containers_;
};

}  // namespace lanewise::debug
