#include "driver/tools/watched_pipeline.h"

#include "base/error.h"
#include "driver/tools/dumped_job.h"
#include "driver/tools/process_ledger.h"

namespace lanewise::driver {
namespace {

// Code that compiles in the background would seem to cost nothing. That for images waits for their formats.
void wait_for_code(Kernel& kernel) {
  std::array<std::byte, 4> placeholder = {};
  Bindings bindings;
  bindings.push_constants = placeholder;
  for (const spirv::Resource& resource : kernel.entry_point().resources) {
    if (resource.count == 0 || !is_buffer(resource)) return;
    for (uint32_t index = 0; index < resource.count; ++index)
      bindings.bind(resource.set, resource.binding, {placeholder}, index);
  }
  // The first dispatch reports a failure.
  std::ignore = kernel.make_ready(bindings);
}

}  // namespace

WatchedPipeline::WatchedPipeline(const exec::Settings& settings, Kernel& kernel, KernelRecipe recipe,
                                 const std::string& name, Clock::time_point start)
    : settings_(settings),
      ledger_(process_ledger(settings)),
      kernel_(kernel),
      recipe_(std::move(recipe)),
      slot_(ledger_.new_slot()) {
  if (settings.profiles) wait_for_code(kernel);
  tally_.set_name(name);
  count({.pipelines = 1, .compile = Clock::now() - start});
}

WatchedPipeline::~WatchedPipeline() {
  // Only a profile tells each name from the rest.
  const std::string name = tally_.name();
  ledger_.retire(slot_, tally_, settings_.profiles ? name : settings_.chooses(name) ? "chosen" : "passed over");
}

void WatchedPipeline::rename(const std::string& name) {
  const std::lock_guard lock(tally_mutex_);
  tally_.set_name(name);
  ledger_.store(slot_, tally_);
}

void WatchedPipeline::count(const exec::Tally& more) {
  const std::lock_guard lock(tally_mutex_);
  tally_.add(more);
  ledger_.store(slot_, tally_);
}

Result<> WatchedPipeline::dispatch(const std::string& name, const Bindings& bindings, const Dispatch& request) {
  const uint64_t number = ++dispatches_;
  if (settings_.dump_folder.empty() || !settings_.dumped_dispatches.contains(number) || !settings_.chooses(name))
    return run(name, bindings, request);

  // The program goes on whatever becomes of a dump.
  const auto warn = [&](std::string_view what, const Error& problem) {
    const Diagnostic& cause = problem.diagnostics.front();
    const std::string file = cause.location.source ? cause.location.source->name + ": " : "";
    ledger_.remark(exec::Remark::warning, name + cause.message,
                   exec::printable(fmt::format("lanewise: warning: dispatch {} of '{}' {}: {}{}", number, name, what,
                                               file, cause.message)) +
                       "\n");
  };
  LW_TRY(check_bindings(kernel_.module(), kernel_.entry_point(), bindings));
  Result<DumpedJob> job =
      DumpedJob::save(settings_.dump_folder, {name, number, recipe_, kernel_, bindings, request.groups});
  if (!job) {
    warn("is not saved", job.error());
    return run(name, bindings, request);
  }
  count({.dumped = 1});
  LW_TRY(run(name, bindings, request));
  if (const Result<> added = job->add_expectations(); !added) warn("is saved without its results", added.error());
  return {};
}

Result<> WatchedPipeline::run(const std::string& name, const Bindings& bindings, const Dispatch& request) {
  const bool is_checked = settings_.checks && settings_.chooses(name);
  const Clock::time_point start = Clock::now();
  if (settings_.profiles) LW_TRY(kernel_.make_ready(bindings));
  // Counted first, as it may never end.
  count({.dispatches = 1, .checked = is_checked ? 1U : 0U, .compile = Clock::now() - start});

  const Clock::time_point ready = Clock::now();
  bool is_done = false;
  if (is_checked) {
    const std::lock_guard lock(checker_mutex_);
    if (!checker_) checker_ = LW_TRY(DispatchChecker::create(recipe_, name, settings_, ledger_));
    is_done = LW_TRY(checker_->check(bindings, request));
  }
  if (!is_done) LW_TRY(kernel_.dispatch(bindings, request));
  if (settings_.profiles) count({.run = Clock::now() - ready});
  return {};
}

}  // namespace lanewise::driver
