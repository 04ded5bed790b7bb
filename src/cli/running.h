// Running a job or one shader as the flags of `run` say, for each command that takes them.
#pragma once

#include "cli/commands.h"
#include "job/shader/run_shader.h"

namespace lanewise::cli {

// Refuses flags that do not fit the file, and outputs that could not be saved.
Result<> check_run_arguments(const RunArguments& arguments);

// From now on they mean the reference device, with all the debug information that there is.
void prepare_for_tool(RunArguments& arguments);

// What a run leaves for its user.
struct RunOutcome {
  std::optional<job::RunSummary> summary;  // of a job
  std::vector<job::OutputBytes> outputs;   // of one shader
};

// It fills the results even if it then fails with Failure::wrong_result.
Result<RunOutcome> run_once(const RunArguments& arguments, const DeviceFlags& device,
                            std::vector<job::Snapshot>* results = nullptr);
// Writes the files, and prints the rest.
Result<> deliver(const RunArguments& arguments, const RunOutcome& outcome);

}  // namespace lanewise::cli
