#include "cli/checking.h"

#include <csignal>

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "check/check_tool.h"
#include "cli/running.h"
#include "cli/terminal.h"

namespace lanewise::cli {
namespace {

// A race may well make a shader loop for ever, and its user should still hear of it.
class StopOnInterrupt {
 public:
  explicit StopOnInterrupt(check::CheckTool& tool) {
    tool_ = &tool;
    previous_ = std::signal(SIGINT, [](int) {
      std::signal(SIGINT, SIG_DFL);
      has_come_ = 1;
      if (!tool_->stop()) std::raise(SIGINT);
    });
    if (previous_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  }
  ~StopOnInterrupt() { std::signal(SIGINT, previous_); }

  static bool has_come() { return has_come_ != 0; }

 private:
  static inline check::CheckTool* tool_ = nullptr;
  static inline volatile std::sig_atomic_t has_come_ = 0;
  void (*previous_)(int);
};

class SizeComparison {
 public:
  SizeComparison(const RunArguments& arguments, check::Findings& findings)
      : arguments_(arguments), findings_(findings) {}

  // Gives what the usual size came to.
  Result<> run_all_sizes(const check::CheckTool& tool) {
    std::optional<job::Allowance> tolerance;
    if (!arguments_.tolerance.empty()) tolerance = LW_TRY(job::Allowance::parse(arguments_.tolerance));
    std::vector<job::Snapshot> usual;
    const Result<RunOutcome> first = run_once(arguments_, arguments_.device, &usual);
    if (first) LW_TRY(deliver(arguments_, *first));
    if (!first && first.error().failure != Failure::wrong_result) return first.error();

    const std::optional<check::Site> use = tool.first_use_of_subgroups();
    const DivertedOutput silence([](std::string_view) {});
    for (uint32_t size = sizes_.smallest; use && size <= sizes_.largest; size *= 2) {
      if (size != sizes_.usual) LW_TRY(compare_with(size, usual, tolerance));
    }
    for (auto& [name, difference] : differences_) {
      check::Finding finding = {check::Kind::subgroup_size, *use, name, {}, std::move(difference.notes), 1};
      finding.site.message = fmt::format(
          "'{}' is not the same with subgroups of {} as with {}; this is where the shader first sees their size", name,
          fmt::join(difference.sizes, ", "), sizes_.usual);
      findings_.add(std::move(finding));
    }
    return first ? Result<>() : first.error();
  }

 private:
  struct Difference {
    std::vector<uint32_t> sizes;
    std::vector<std::string> notes;
  };

  Result<> compare_with(uint32_t size, const std::vector<job::Snapshot>& usual,
                        std::optional<job::Allowance> tolerance) {
    DeviceFlags device = arguments_.device;
    device.code.subgroup_size = size;
    findings_.note_on_later(fmt::format("this is with subgroups of {}, and not with {}", size, sizes_.usual));
    std::vector<job::Snapshot> results;
    const Result<RunOutcome> ran = run_once(arguments_, device, &results);
    findings_.note_on_later("");
    if (!ran && ran.error().failure != Failure::wrong_result) {
      Error failed = ran.error();
      failed.diagnostics.push_back({Severity::note, {}, fmt::format("that was with subgroups of {}", size)});
      return failed;
    }
    for (size_t index = 0; index < usual.size(); ++index) {
      const Result<uint64_t> same = job::compare({fmt::format("size {}", sizes_.usual), {usual[index]}},
                                                 {fmt::format("size {}", size), {results.at(index)}}, tolerance);
      if (same) continue;
      Difference& difference = differences_[usual[index].name];
      difference.sizes.push_back(size);
      const std::vector<Diagnostic>& said = same.error().diagnostics;
      difference.notes.push_back(said.size() > 1 ? fmt::format("{}: {}", said[0].message, said[1].message)
                                                 : said[0].message);
    }
    return {};
  }

  const RunArguments& arguments_;
  check::Findings& findings_;
  SubgroupSizes sizes_;
  std::map<std::string, Difference> differences_;
};

Result<> run_checked(const RunArguments& arguments, const CheckFlags& flags, const check::CheckTool& tool,
                     check::Findings& findings) {
  if (!arguments.compare.empty()) {
    if (flags.tries_all_sizes) return error({}, "--compare takes one subgroup size, and not all");
    LW_TRY(run(arguments));
    return {};
  }
  LW_TRY(check_run_arguments(arguments));
  if (flags.tries_all_sizes) return SizeComparison(arguments, findings).run_all_sizes(tool);
  return deliver(arguments, LW_TRY(run_once(arguments, arguments.device)));
}

}  // namespace

void CheckOutcome::print(const std::string& file) const {
  for (const check::Finding& finding : findings) print_error(finding.to_string() + "\n");
  if (failure) report(*failure);
  if (findings.empty()) return;
  const std::string others = suppressed != 0 ? fmt::format(", and {} suppressed", suppressed) : "";
  print_error(fmt::format("{}: {} finding{}{}\n", file, findings.size(), findings.size() == 1 ? "" : "s", others));
}

Status CheckOutcome::status() const {
  if (!findings.empty()) return Status::failed;
  return failure ? status_of(failure->failure) : Status::success;
}

Result<check::Suppressions> load_suppressions(const CheckFlags& flags) {
  if (flags.suppressions.empty()) return check::Suppressions();
  return check::Suppressions::parse(LW_TRY(read_source(flags.suppressions)));
}

CheckOutcome check_file(RunArguments arguments, const CheckFlags& flags, const check::Suppressions& suppressions) {
  check::Findings findings(suppressions);
  check::CheckTool tool(findings, {.finds_non_finite = flags.finds_non_finite});
  prepare_for_tool(arguments);
  arguments.device.tool = &tool;
  const StopOnInterrupt interrupts(tool);
  const Result<> ran = run_checked(arguments, flags, tool, findings);
  CheckOutcome outcome = {findings.settled(), findings.suppressed_count()};
  if (StopOnInterrupt::has_come()) {
    outcome.print(arguments.shader.file);
    std::raise(SIGINT);
  }
  if (!ran) outcome.failure = ran.error();
  return outcome;
}

}  // namespace lanewise::cli
