#include "debug/timeline.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise::debug {
namespace {

// Together they keep copying to a small part of the time.
constexpr Time least_interval = 4096;
constexpr size_t bytes_copied_for_a_step = 32;

}  // namespace

Timeline::Timeline(const reference::Program& program, const LineTable& lines, const Bindings& bindings,
                   const Dispatch& dispatch, uint64_t group_count, uint64_t first, reference::Observer* observer)
    : lines_(lines),
      dispatch_(replayable(dispatch)),
      machine_(program, bindings, dispatch_),
      group_count_(group_count),
      first_(first),
      observer_(observer),
      present_{.group = machine_.start({})} {
  const size_t bytes =
      size_t{program.row_count} * program.invocations() * sizeof(reference::Cell) + program.shared_bytes;
  interval_ = std::max(least_interval, bytes / bytes_copied_for_a_step);
  present_.trails.resize(program.subgroup_count());
  start_group(observer_);
  add_checkpoint();
}

Dispatch Timeline::replayable(Dispatch dispatch) {
  dispatch.control = nullptr;
  if (dispatch.print) {
    dispatch.print = [this, print = std::move(dispatch.print)](std::string_view message) {
      if (now() == furthest_) print(message);
    };
  }
  if (dispatch.call_host) {
    dispatch.call_host = [this, call = std::move(dispatch.call_host)](uint32_t instruction,
                                                                      std::span<const uint32_t> words) {
      has_called_host_ = true;
      call(instruction, words);
    };
  }
  return dispatch;
}

void Timeline::start_group(reference::Observer* observer) {
  const uint64_t turn = present_.turn;
  machine_.restart(present_.group, machine_.id_of_group(turn == 0 ? first_ : turn - (turn <= first_)));
  machine_.attach(present_.group);
  present_.group_start = now();
  for (Trail& trail : present_.trails) trail.clear();
  if (observer != nullptr) observer->on_workgroup_start(present_.group);
}

void Timeline::add_checkpoint() {
  for (auto before = checkpoints_.begin(); std::distance(before, checkpoints_.end()) > 2; ++before) {
    const auto middle = std::next(before);
    const Time after = std::next(middle)->moment.time;
    if (after - before->moment.time > (now() - after) / 2) continue;
    before->since.append(middle->since);
    checkpoints_.erase(middle);
  }
  machine_.set_journal(&checkpoints_.emplace_back(Checkpoint{present_}).since);
}

void Timeline::step() {
  LW_ASSERT(!is_over());
  reference::Observer* observer = now() == furthest_ ? observer_ : nullptr;
  machine_.set_observer(observer);
  machine_.step(present_.group);
  furthest_ = std::max(furthest_, ++present_.time);
  if (present_.group.finished && ++present_.turn < group_count_) start_group(observer);
  present_.arrival = is_over() ? Arrival() : present_.trails[group().current].arrive(lines_, subgroup());
  if (std::exchange(has_called_host_, false)) checkpoints_.clear();
  if (checkpoints_.empty() || now() - checkpoints_.back().moment.time >= interval_) add_checkpoint();
}

Time Timeline::checkpoint_before(Time time) const {
  const auto found = std::find_if(checkpoints_.rbegin(), checkpoints_.rend(),
                                  [&](const Checkpoint& each) { return each.moment.time < time; });
  return found != checkpoints_.rend() ? found->moment.time : earliest();
}

void Timeline::seek(Time time) {
  if (time < now()) {
    for (; checkpoints_.size() > 1 && checkpoints_.back().moment.time > time; checkpoints_.pop_back())
      checkpoints_.back().since.undo();
    checkpoints_.back().since.undo();
    present_ = checkpoints_.back().moment;
    machine_.set_journal(&checkpoints_.back().since);
    machine_.attach(present_.group);
  }
  while (now() < time && !is_over()) step();
}

}  // namespace lanewise::debug
