// lanewise test: many jobs, several at a time and each in a process of its own, reported in order.
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/checked_suite.h"
#include "cli/child.h"
#include "cli/commands.h"
#include "cli/job_files.h"
#include "cli/junit.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"
#include "runtime/workers.h"

namespace lanewise::cli {
namespace {

// 0 if it is not a number.
size_t count_in(std::string_view text) { return whole_text_as<size_t>(text).value_or(0); }

// Every Nth job, so that a folder of slow ones is shared out.
Result<std::vector<std::string>> shard_of(const std::vector<std::string>& files, std::string_view shard) {
  const size_t slash = shard.find('/');
  const size_t number = count_in(shard.substr(0, slash));
  const size_t shards = slash == std::string_view::npos ? 0 : count_in(shard.substr(slash + 1));
  if (number == 0 || number > shards) return error({}, "--shard takes I/N with I from 1 to N, not '{}'", shard);

  std::vector<std::string> chosen;
  for (size_t index = 0; index < files.size(); ++index) {
    if (index % shards == number - 1) chosen.push_back(files[index]);
  }
  return chosen;
}

Verdict verdict_of(const ChildOutcome& outcome) {
  if (outcome.status == Status::success) return Verdict::passed;
  return outcome.status == Status::unsupported ? Verdict::skipped : Verdict::failed;
}

void print_result(const TestResult& result) {
  const bool passed = result.verdict == Verdict::passed;
  print(fmt::format("{} {}\n", passed ? "PASS" : result.verdict == Verdict::failed ? "FAIL" : "SKIP", result.file));
  print_error(result.output);
}

using RunJob = std::function<Result<Status>(const std::string& file, const DeviceFlags& device)>;

Result<std::vector<TestResult>> run_all(const std::vector<std::string>& files, DeviceFlags device,
                                        const RunJob& run_job) {
  // Small jobs spend their time in compilers, which use one core. Two threads each still let workgroups race.
  const size_t cores = device.jobs > 0 ? device.jobs : available_cores();
  const size_t at_once = std::clamp<size_t>(files.size(), 1, cores);
  device.jobs = std::min(cores, std::max<size_t>(cores / at_once, 2));

  std::vector<TestResult> results(files.size());
  std::vector<Child> children;
  std::vector<size_t> running;  // each child's job, in rising order
  size_t started = 0;
  size_t printed = 0;
  while (printed < files.size()) {
    for (; started < files.size() && children.size() < at_once; ++started) {
      show_progress("");
      children.push_back(LW_TRY(
          Child::start(files[started], Child::Output::captured, [&] { return run_job(files[started], device); })));
      running.push_back(started);
    }
    show_progress(
        fmt::format("{} of {} jobs done; running {}", started - running.size(), files.size(), files[printed]));

    const size_t ended = Child::first_to_end(children);
    ChildOutcome outcome = children[ended].wait();
    const size_t index = running[ended];
    results[index] = {files[index], verdict_of(outcome), std::move(outcome.output), outcome.seconds};
    children.erase(children.begin() + static_cast<ptrdiff_t>(ended));
    running.erase(running.begin() + static_cast<ptrdiff_t>(ended));
    for (; printed < (running.empty() ? started : running.front()); ++printed) print_result(results[printed]);
  }
  return results;
}

}  // namespace

Result<Status> test(const TestArguments& arguments) {
  const job::JobOptions options = LW_TRY(job_options(arguments.source, arguments.device));
  const std::vector<std::string> files = LW_TRY(shard_of(LW_TRY(find_jobs(arguments.paths)), arguments.shard));
  if (!arguments.junit.empty()) LW_TRY(check_writable(arguments.junit));
  const CheckedSuite suite = LW_TRY(CheckedSuite::open(arguments));
  if (const Status opens = LW_TRY(try_device(arguments.device)); opens != Status::success) return opens;

  const RunJob run_job = [&](const std::string& file, const DeviceFlags& device) -> Result<Status> {
    if (arguments.is_checked) return suite.check_job(file);
    LW_TRY(run_job_file(file, options, device));
    return Status::success;
  };
  const std::vector<TestResult> results = LW_TRY(run_all(files, arguments.device, run_job));
  const auto count = [&](Verdict verdict) { return std::ranges::count(results, verdict, &TestResult::verdict); };
  print(fmt::format("{} passed, {} failed, {} skipped\n", count(Verdict::passed), count(Verdict::failed),
                    count(Verdict::skipped)));
  if (!arguments.junit.empty()) LW_TRY(write_whole(arguments.junit, junit_report(results)));
  LW_TRY(suite.write_sarif());
  return count(Verdict::failed) == 0 ? Status::success : Status::failed;
}

}  // namespace lanewise::cli
