// lanewise check: a run under the checker.
#include "base/error.h"
#include "cli/checking.h"
#include "cli/finding_reports.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"

namespace lanewise::cli {

Result<Status> check(const CheckArguments& arguments) {
  const std::string& file = arguments.run.shader.file;
  const check::Suppressions suppressions = LW_TRY(load_suppressions(arguments.check));
  if (!arguments.check.sarif.empty()) LW_TRY(check_writable(arguments.check.sarif));

  std::optional<DivertedOutput> diversion;
  if (arguments.json) diversion.emplace(print_error);
  const CheckOutcome outcome = check_file(arguments.run, arguments.check, suppressions);
  diversion.reset();
  const bool ran_to_end = !outcome.failure || outcome.failure->failure == Failure::wrong_result;
  const bool has_run = ran_to_end || outcome.failure->failure == Failure::timed_out || !outcome.findings.empty();
  if (!has_run) return *outcome.failure;

  Json results = Json::array();
  Json findings = Json::array();
  for (const check::Finding& finding : outcome.findings) {
    results.push_back(sarif_result(finding));
    findings.push_back(finding_json(finding));
  }
  if (!arguments.check.sarif.empty())
    LW_TRY(write_whole(arguments.check.sarif, json_text(sarif_log(results, ran_to_end), 2)));
  if (arguments.json) {
    if (outcome.failure) report(*outcome.failure);
    print(json_text(
        {{"file", file}, {"findings", findings}, {"suppressed", outcome.suppressed}, {"complete", ran_to_end}}, 2));
  } else {
    outcome.print(file);
    const std::string others =
        outcome.suppressed != 0 ? fmt::format(", but for {} suppressed", outcome.suppressed) : "";
    if (ran_to_end && outcome.findings.empty()) print_error(fmt::format("{}: no findings{}\n", file, others));
  }
  return outcome.status();
}

}  // namespace lanewise::cli
