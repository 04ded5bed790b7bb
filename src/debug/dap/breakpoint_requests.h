// The requests that set breakpoints. Each replaces all of its kind, and may come before there is a program.
#pragma once

#include "debug/dap/sources.h"
#include "debug/session.h"

namespace lanewise::debug {

class BreakpointRequests {
 public:
  explicit BreakpointRequests(Sources& sources) : sources_(sources) {}

  static bool handles(std::string_view command);
  // Gives the response's body. With no session, the breakpoints are kept and not verified.
  Json set(const std::string& command, const Json& arguments, Session* session);
  // Gives the breakpoints that were kept, as they now are.
  std::vector<Json> set_kept(Session& session);

  // The protocol's id of one of the session's breakpoints.
  std::optional<int64_t> id_of(uint32_t number) const;
  // Gives the `dataId`.
  std::string remember(Watched watched);

 private:
  struct Entry {
    int64_t id = 0;
    Json request;
    uint32_t number = 0;  // 0 until it is set
  };

  Result<Breakpoint> make(const std::string& group, const Json& request, const Breakpoints& breakpoints) const;
  Json apply(const std::string& group, Entry& entry, Session* session);

  Sources& sources_;
  std::map<std::string, std::vector<Entry>> groups_;  // by command, and for lines also by file
  std::map<std::string, Watched> watchable_;
  int64_t last_id_ = 0;
};

}  // namespace lanewise::debug
