// lanewise bench: times the last RUN of each job, in a process of its own so that every start is a cold one.
#include "job/amber/bench.h"

#include "base/error.h"
#include "cli/child.h"
#include "cli/commands.h"
#include "cli/job_files.h"
#include "cli/json_text.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"

namespace lanewise::cli {
namespace {

std::string name_of(const std::string& file) { return std::filesystem::path(file).stem().string(); }

class Table {
 public:
  Table(const std::vector<std::string>& files, bool json) : json_(json) {
    for (const std::string& file : files) name_width_ = std::max(name_width_, name_of(file).size());
  }

  void print_heading() const {
    if (json_) return;
    print(fmt::format("{:<{}}  {:>10}  {:>10}  {:>10}\n", "job", name_width_, "best ms", "median ms", "startup ms"));
  }

  // A job that could not run has no timing.
  void print_row(const std::string& file, const job::Timing* timing) const {
    print(json_ ? json_row(name_of(file), timing) : text_row(name_of(file), timing));
  }

 private:
  static std::string json_row(const std::string& name, const job::Timing* timing) {
    const auto time = [&](double job::Timing::* member) { return timing ? Json(timing->*member) : Json(); };
    return json_text({{"name", name},
                      {"ok", timing && !timing->wrong_result},
                      {"best_ms", time(&job::Timing::best_ms)},
                      {"median_ms", time(&job::Timing::median_ms)},
                      {"startup_ms", time(&job::Timing::startup_ms)},
                      {"device", timing ? timing->device : ""}});
  }

  std::string text_row(const std::string& name, const job::Timing* timing) const {
    if (!timing) return fmt::format("{:<{}}  {:>10}\n", name, name_width_, "FAIL");
    return fmt::format("{:<{}}  {:>10.3f}  {:>10.3f}  {:>10.1f}{}\n", name, name_width_, timing->best_ms,
                       timing->median_ms, timing->startup_ms, timing->wrong_result ? "  wrong result" : "");
  }

  bool json_;
  size_t name_width_ = 3;
};

Result<job::Timing> time_job(const std::string& file, const job::JobOptions& options, const BenchArguments& arguments) {
  Supervisor supervisor(file, arguments.device.timeout);
  const job::Job job = LW_TRY(job::load_job(file, options));
  job::RunOptions run_options = supervisor.run_options(arguments.device.code.subgroup_size);
  run_options.print = [](std::string_view) {};  // standard output is the table's
  const auto open = [&] { return open_device(arguments.device); };
  return supervisor.explain(job::bench_job(job, open, arguments.runs, run_options));
}

}  // namespace

Result<Status> bench(const BenchArguments& arguments) {
  const job::JobOptions options = LW_TRY(job_options(arguments.source, arguments.device));
  const std::vector<std::string> files = LW_TRY(find_jobs(arguments.paths));
  if (const Status opens = LW_TRY(try_device(arguments.device)); opens != Status::success) return opens;

  const Table table(files, arguments.json);
  table.print_heading();
  Status first_failure = Status::success;
  for (const std::string& file : files) {
    Child child = LW_TRY(Child::start(file, Child::Output::shared, [&]() -> Result<Status> {
      const job::Timing timing = LW_TRY(time_job(file, options, arguments));
      table.print_row(file, &timing);
      return timing.wrong_result ? report(*timing.wrong_result) : Status::success;
    }));
    const ChildOutcome outcome = child.wait();
    print_error(outcome.output);
    if (outcome.status != Status::success && outcome.status != Status::failed) table.print_row(file, nullptr);
    if (first_failure == Status::success) first_failure = outcome.status.value_or(Status::failed);
  }
  return first_failure;
}

}  // namespace lanewise::cli
