#include "job/amber/execution.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "job/amber/evidence.h"
#include "job/amber/expect.h"
#include "job/amber/fit.h"
#include "job/amber/requirements.h"

namespace lanewise::job {
namespace {

// The missed expectations of one execution, each once however often a REPEAT misses it.
class Misses {
 public:
  void add(const amber::Command& command, Error miss, std::span<const JobBuffer> buffers, const RunOptions& options) {
    if (!commands_.insert(&command).second || commands_.size() > most_shown) return;
    add_pictures(miss, command, buffers, options);
    shown_.insert(shown_.end(), miss.diagnostics.begin(), miss.diagnostics.end());
  }

  std::optional<Error> as_error(const Source& job) const {
    if (commands_.empty()) return std::nullopt;
    Error all = {Failure::wrong_result, shown_};
    if (commands_.size() > most_shown) {
      const std::string count = fmt::format("{} expectations failed in all", commands_.size());
      all.diagnostics.push_back({Severity::note, in_file(job.name), count});
    }
    return all;
  }

 private:
  static constexpr size_t most_shown = 10;

  std::set<const amber::Command*> commands_;
  std::vector<Diagnostic> shown_;
};

// For an error that knows of the shader as a whole, when it is the job's line that the user has to see.
Error moved_to(Error error, const Location& place) {
  for (Diagnostic& diagnostic : error.diagnostics) diagnostic.location = place;
  return error;
}

}  // namespace

Result<Execution> Execution::prepare(const Job& job, std::span<const JobBuffer> buffers, Device& device,
                                     const RunOptions& options) {
  LW_TRY(require_all(*job.script, device));
  Execution execution(job, buffers, device, options);
  for (const JobBuffer& buffer : buffers) device.keep(buffer.all_bytes());
  for (const amber::Sequence& sequence : job.script->sequences) {
    for (const amber::Command& command : sequence.commands) {
      const auto* run = std::get_if<amber::Run>(&command.action);
      if (run == nullptr) continue;
      LW_TRY(execution.prepare_pipeline(run->pipeline));
      const amber::Pipeline& pipeline = (*job.script)[run->pipeline];
      if (!pipeline.graphics) continue;
      Result<PreparedDraw> draw = prepare_draw(*pipeline.graphics, *run, buffers);
      if (!draw) return located(draw.error(), command.location);
      execution.draws_[&command] = std::move(draw).value();
    }
  }
  return execution;
}

void Execution::Forget::operator()(Device* device) const {
  for (const JobBuffer& buffer : buffers) device->forget(buffer.all_bytes());
}

Result<> Execution::prepare_pipeline(amber::Ref<amber::Pipeline> pipeline) {
  if (pipelines_.contains(pipeline)) return {};
  const amber::Pipeline& declaration = script_[pipeline];
  Descriptors descriptors = LW_TRY(bind_pipeline(script_, declaration, buffers_));
  Pipeline& made = pipelines_[pipeline] = {.descriptors = std::move(descriptors)};
  const auto build = [&]() -> Result<std::vector<StageView>> {
    if (declaration.graphics) return (made.renderer = LW_TRY(kernels_.renderer_for(declaration)))->stages();
    made.kernel = LW_TRY(kernels_.kernel_for(declaration));
    return std::vector{StageView{made.kernel->module(), made.kernel->entry_point()}};
  };
  const Result<std::vector<StageView>> stages = build();
  if (!stages) return located(stages.error(), declaration.location);
  for (const StageView& stage : *stages) {
    const Result<> complete = check_bindings(stage.module, stage.entry, made.descriptors.bindings);
    if (!complete) return moved_to(complete.error(), declaration.location);
    LW_TRY(check_fit(declaration, stage, made.descriptors.bindings));
  }
  return {};
}

Result<Execution::Milliseconds> Execution::time_run(const amber::Command& command,
                                                    std::optional<Milliseconds>* device_time) {
  const auto& run = std::get<amber::Run>(command.action);
  const Pipeline& pipeline = pipelines_.at(run.pipeline);
  const Dispatch dispatch = {
      .groups = run.groups, .control = options_.control, .print = options_.print, .device_time = device_time};
  if (options_.progress != nullptr) options_.progress->begin(script_[run.pipeline].name, run.groups);
  if (const auto pushed = script_[run.pipeline].push_constants)
    LW_TRY(reclaim(buffers_[pushed->index], HostAccess::read));

  const auto start = std::chrono::steady_clock::now();
  const Bindings& bindings = pipeline.descriptors.bindings;
  const Result<> done = pipeline.renderer ? pipeline.renderer->draw(bindings, draws_.at(&command).draw, dispatch)
                                          : pipeline.kernel->dispatch(bindings, dispatch);
  const Milliseconds time = std::chrono::steady_clock::now() - start;
  if (done) return time;
  const bool was_stopped = done.error().failure == Failure::cancelled;
  return was_stopped ? moved_to(done.error(), command.location) : located(done.error(), command.location);
}

Result<> Execution::clear(const amber::Clear& command) {
  ClearValues& values = pipelines_[command.pipeline].clear_values;
  values = {command.color.value_or(values.color), command.depth.value_or(values.depth),
            command.stencil.value_or(values.stencil)};
  if (command.color || command.depth || command.stencil) return {};
  const amber::Graphics& graphics = *script_[command.pipeline].graphics;
  for (const auto& [location, target] : graphics.colors)
    LW_TRY(reclaim(buffers_[target.buffer.index], HostAccess::write));
  if (graphics.depth_stencil) LW_TRY(reclaim(buffers_[graphics.depth_stencil->index], HostAccess::write));
  return clear_targets(graphics, values, buffers_);
}

Result<> Execution::check_expectation(const amber::Command& command) const {
  const auto current = [&](amber::Ref<amber::Buffer> buffer) -> Result<const JobBuffer*> {
    LW_TRY(reclaim(buffers_[buffer.index], HostAccess::read));
    return &buffers_[buffer.index];
  };
  if (const auto* values = std::get_if<amber::ExpectValues>(&command.action)) {
    return check(*values, *LW_TRY(current(values->buffer)), command.location);
  }
  if (const auto* color = std::get_if<amber::ExpectColor>(&command.action)) {
    return check(*color, *LW_TRY(current(color->buffer)), command.location);
  }
  const auto& whole = std::get<amber::ExpectBuffer>(command.action);
  return check(whole, *LW_TRY(current(whole.buffer)), *LW_TRY(current(whole.reference)), command.location);
}

Result<> Execution::execute(const amber::Command& command, Expectations expectations, Outcome& outcome) {
  if (options_.control != nullptr && options_.control->stop_requested != 0) {
    return failure(Failure::cancelled, command.location, "the job was stopped");
  }
  if (std::holds_alternative<amber::Run>(command.action)) {
    outcome.before_last_run += outcome.in_last_run;
    outcome.in_last_run = LW_TRY(time_run(command));
    outcome.last_run = &command;
    ++outcome.summary.dispatches;
  } else if (const auto* cleared = std::get_if<amber::Clear>(&command.action)) {
    if (Result<> done = clear(*cleared); !done) return located(done.error(), command.location);
  } else if (const auto* copy = std::get_if<amber::Copy>(&command.action)) {
    LW_TRY(reclaim(buffers_[copy->from.index], HostAccess::read));
    LW_TRY(reclaim(buffers_[copy->to.index], HostAccess::write));
    std::ranges::copy(buffers_[copy->from.index].bytes(), buffers_[copy->to.index].bytes().begin());
  } else if (expectations == Expectations::check) {
    ++outcome.summary.expectations;
    return check_expectation(command);
  }
  return {};
}

Result<Execution::Outcome> Execution::run_commands(Expectations expectations) {
  Outcome outcome;
  Misses misses;
  for (const amber::Sequence& sequence : script_.sequences) {
    for (uint32_t repeat = 0; repeat < sequence.repeats; ++repeat) {
      for (const amber::Command& command : sequence.commands) {
        const Result<> done = execute(command, expectations, outcome);
        if (done) continue;
        if (done.error().failure != Failure::wrong_result) return done.error();
        misses.add(command, done.error(), buffers_, options_);
      }
    }
  }
  outcome.wrong_result = misses.as_error(*script_.source);
  return outcome;
}

Result<RunSummary> run_job(const Job& job, Device& device, const RunOptions& options) {
  const std::vector<JobBuffer> buffers = LW_TRY(create_buffers(job));
  Execution execution = LW_TRY(Execution::prepare(job, buffers, device, options));
  const Execution::Outcome outcome = LW_TRY(execution.run_commands(Execution::Expectations::check));
  for (const JobBuffer& buffer : buffers) {
    if (options.results == nullptr) break;
    LW_TRY(execution.reclaim(buffer, HostAccess::read));
    options.results->push_back(buffer.snapshot());
  }
  if (outcome.wrong_result) return *outcome.wrong_result;
  return outcome.summary;
}

}  // namespace lanewise::job
