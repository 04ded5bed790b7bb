#include "driver/tools/dispatch_checker.h"

#include "back/reference/reference_device.h"
#include "base/error.h"
#include "spirv/with_lines.h"

namespace lanewise::driver {
namespace {

// A workgroup that takes more may be waiting: in a sample for one that will never run, or for ever because of a race.
constexpr uint64_t patient_steps = uint64_t{1} << 23;
constexpr size_t patient_written_bytes = size_t{8} << 20;

// Races are mostly between neighbours, and faults of range at the ends.
std::set<uint64_t> spread_sample(const std::array<uint32_t, 3>& groups, uint64_t total, uint32_t size) {
  std::set<uint64_t> sample;
  const auto add = [&](uint64_t number) {
    if (sample.size() < size && number < total) sample.insert(number);
  };
  const uint64_t row = groups[0];
  for (const uint64_t number : {uint64_t{0}, total - 1, uint64_t{1}, row, row * groups[1], total - 2, row - 1})
    add(number);
  const uint64_t pairs = (size - sample.size() + 1) / 2;
  for (uint64_t pair = 1; pair <= pairs; ++pair) {
    add(total / (pairs + 1) * pair);
    add(total / (pairs + 1) * pair + 1);
  }
  for (uint64_t number = 0; sample.size() < size; ++number) add(number);
  return sample;
}

std::set<uint64_t> leading_sample(uint32_t size) {
  std::set<uint64_t> sample;
  while (sample.size() < size) sample.insert(sample.size());
  return sample;
}

std::string key_of(const check::Site& site) {
  const Location& place = site.location;
  return fmt::format("{}:{}:{}", place.source ? place.source->name : "", place.line, place.column);
}

// Which of a race's accesses comes first may differ from one process to the next.
std::string key_of(const std::string& pipeline, const check::Finding& finding) {
  const std::string here = key_of(finding.site);
  const std::string there = finding.kind == check::Kind::data_race ? key_of(finding.other.value()) : here;
  return fmt::format("{}\n{}\n{}\n{}\n{}", pipeline, check::name_of(finding.kind), std::min(here, there),
                     std::max(here, there), finding.root_variable());
}

}  // namespace

Result<std::unique_ptr<DispatchChecker>> DispatchChecker::create(const KernelRecipe& recipe, const std::string& name,
                                                                 const exec::Settings& settings, exec::Ledger& ledger) {
  const std::string shown = exec::printable(name);
  spirv::Module module = LW_TRY(spirv::with_lines(LW_TRY(recipe.read(shown)), shown));
  LW_TRY(recipe.adapt(module));
  return std::make_unique<DispatchChecker>(LW_TRY(reference::prepare(module, recipe.options)), shown, settings, ledger);
}

DispatchChecker::DispatchChecker(reference::Program program, std::string name, const exec::Settings& settings,
                                 exec::Ledger& ledger)
    : name_(std::move(name)),
      settings_(settings),
      ledger_(ledger),
      findings_(settings.suppressions),
      symbols_(std::make_shared<const reference::Program>(std::move(program))),
      checked_(symbols_, findings_) {
  findings_.note_on_later(fmt::format("this is in the pipeline '{}'", name_));
}

Result<bool> DispatchChecker::check(const Bindings& bindings, const Dispatch& request) {
  const reference::Program& program = *symbols_.program;
  LW_TRY(check_bindings(program.module, program.entry, bindings));
  const uint64_t total = LW_TRY(reference::Machine(program, bindings, request).group_count());
  const bool is_whole = settings_.sample == 0 || total <= settings_.sample;
  Dispatch watched = request;
  if (!is_whole) watched.print = [](std::string_view) {};

  reference::Machine machine(program, bindings, watched);
  check::Checker checker(checked_, machine.memory(), nullptr, {.finds_non_finite = settings_.finds_non_finite});
  machine.set_observer(&checker);
  if (is_whole) {
    run_whole(machine, checker, total);
  } else {
    run_sample(machine, checker,
               samples_from_start_ ? leading_sample(settings_.sample)
                                   : spread_sample(request.groups, total, settings_.sample));
  }
  report();
  return is_whole;
}

void DispatchChecker::run_whole(reference::Machine& machine, check::Checker& checker, uint64_t total) {
  reference::Workgroup group = machine.start({0, 0, 0});
  uint64_t steps = 0;
  for (uint64_t number = 0; number < total; ++number) {
    machine.restart(group, machine.id_of_group(number));
    checker.on_workgroup_start(group);
    while (!group.finished) {
      machine.step(group);
      if (++steps % patient_steps == 0) report();
    }
  }
}

void DispatchChecker::run_sample(reference::Machine& machine, check::Checker& checker,
                                 const std::set<uint64_t>& sample) {
  reference::Journal journal;
  machine.set_journal(&journal);
  reference::Workgroup group = machine.start({0, 0, 0});
  for (const uint64_t number : sample) {
    machine.restart(group, machine.id_of_group(number));
    checker.on_workgroup_start(group);
    const size_t most_saved = journal.saved_bytes() + patient_written_bytes;
    for (uint64_t steps = 0; !group.finished && steps < patient_steps && journal.saved_bytes() < most_saved; ++steps)
      machine.step(group);
    if (group.finished) continue;
    samples_from_start_ = true;
    ledger_.remark(exec::Remark::warning, "sample\n" + name_,
                   fmt::format("lanewise: warning: a sample of '{}' was cut short at workgroup {}, which is very long "
                               "or waits for one outside the sample; later samples are its first workgroups\n",
                               name_, number));
    break;
  }
  journal.undo();
  machine.set_journal(nullptr);
}

void DispatchChecker::report() {
  if (std::exchange(reported_, findings_.size()) == findings_.size()) return;
  for (const check::Finding& finding : findings_.settled())
    ledger_.remark(exec::Remark::finding, key_of(name_, finding), finding.to_string() + "\n");
  for (const check::Finding& finding : findings_.settled_suppressed())
    ledger_.remark(exec::Remark::suppressed_finding, key_of(name_, finding), "");
}

}  // namespace lanewise::driver
