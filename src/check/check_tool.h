// Runs every dispatch and draw of a reference device under the checker.
#pragma once

#include "back/reference/tool.h"
#include "check/checker.h"

namespace lanewise::check {

class CheckTool : public reference::Tool {
 public:
  CheckTool(Findings& findings, Options options) : findings_(findings), options_(options) {}

  std::unique_ptr<Launch> open(const std::shared_ptr<const reference::Program>& program, const Bindings& bindings,
                               const StageLanes* stage) override;

  // For a signal handler. False if no dispatch is running.
  bool stop();

  // The first place where what has run could tell how large a subgroup is.
  std::optional<Site> first_use_of_subgroups() const;

 private:
  struct Known {
    Known(const std::shared_ptr<const reference::Program>& program, Findings& findings)
        : symbols(program), checked(symbols, findings) {}

    symbols::Symbols symbols;
    CheckedProgram checked;
  };

  Findings& findings_;
  Options options_;
  std::deque<Known> programs_;
  std::atomic<DispatchControl*> running_ = nullptr;
};

}  // namespace lanewise::check
