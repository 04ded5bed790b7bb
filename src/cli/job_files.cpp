#include "cli/job_files.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "cli/child.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

Result<std::vector<std::string>> jobs_at(const std::string& path) {
  std::error_code problem;
  const bool is_folder = fs::is_directory(path, problem);
  if (!problem && !is_folder) {
    if (!is_job(path)) return error(in_file(path), "it is not a job, whose name would end in .amber");
    return std::vector{path};
  }

  std::vector<std::string> files;
  for (fs::recursive_directory_iterator at(path, problem), end; !problem && at != end; at.increment(problem)) {
    std::error_code ignored;
    if (is_job(at->path()) && !at->is_directory(ignored)) files.push_back(at->path().string());
  }
  if (problem) return error(in_file(path), "cannot read it: {}", problem.message());
  std::ranges::sort(files);
  return files;
}

}  // namespace

Result<std::vector<std::string>> find_jobs(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    for (std::string& file : LW_TRY(jobs_at(path))) {
      if (seen.insert(fs::path(file).lexically_normal()).second) files.push_back(std::move(file));
    }
  }
  if (files.empty()) return error(in_file(paths.front()), "there is no .amber file in it");
  return files;
}

Result<Status> try_device(const DeviceFlags& device) {
  Child child = LW_TRY(Child::start("lanewise", Child::Output::captured, [&]() -> Result<Status> {
    LW_TRY(open_device(device));
    return Status::success;
  }));
  const ChildOutcome outcome = child.wait();
  print_error(outcome.output);
  return outcome.status.value_or(Status::failed);
}

Result<job::RunSummary> run_job_file(const std::string& file, const job::JobOptions& options, const DeviceFlags& device,
                                     std::vector<job::Snapshot>* results) {
  Supervisor supervisor(file, device.timeout, device.shows_progress);
  const std::unique_ptr<Device> opened = LW_TRY(open_device(device));
  const job::Job job = LW_TRY(job::load_job(file, options));
  job::RunOptions run_options = supervisor.run_options(device.code.subgroup_size, results);
  run_options.save_picture = [&](const std::string& ending, std::string_view png) -> Result<std::string> {
    const std::string name = fmt::format("{}.{}", fs::path(file).stem().string(), ending);
    LW_TRY(write_whole(name, png));
    return name;
  };
  return supervisor.explain(job::run_job(job, *opened, run_options));
}

}  // namespace lanewise::cli
