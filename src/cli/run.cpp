// lanewise run: a job with its expectations, or one shader with the data that the flags name.
#include "base/error.h"
#include "cli/comparison.h"
#include "cli/running.h"
#include "cli/terminal.h"

namespace lanewise::cli {
namespace {

Result<Status> run_on_two_devices(const RunArguments& arguments) {
  std::optional<RunOutcome> first;
  const Result<std::string> verdict =
      compare_devices(arguments, [&](const DeviceFlags& device, std::vector<job::Snapshot>& results) -> Result<> {
        RunOutcome outcome = LW_TRY(run_once(arguments, device, &results));
        if (!first) first = std::move(outcome);
        return {};
      });
  if (first && !first->summary && (verdict || verdict.error().failure == Failure::wrong_result))
    LW_TRY(deliver(arguments, *first));
  print(LW_TRY(verdict));
  return Status::success;
}

}  // namespace

Result<Status> run(const RunArguments& arguments) {
  LW_TRY(check_run_arguments(arguments));
  if (!arguments.compare.empty()) return run_on_two_devices(arguments);
  LW_TRY(deliver(arguments, LW_TRY(run_once(arguments, arguments.device))));
  return Status::success;
}

}  // namespace lanewise::cli
