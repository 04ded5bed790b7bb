// One dispatch as a row of steps, which can be gone along in both directions.
//
// Going back restores a checkpoint and runs on from it. Checkpoints are close together just behind the present and ever
// further apart before that, so their number grows with the logarithm of the run, and going back takes a time that
// depends on how far it goes and not on how long the run has been.
#pragma once

#include <list>

#include "back/reference/machine.h"
#include "debug/lines.h"

namespace lanewise::debug {

using Time = uint64_t;

class Timeline {
 public:
  // There must be at least one workgroup. That numbered `first` runs first, and then the others in rising order. The
  // observer hears of each step only the first time that it is taken.
  Timeline(const reference::Program& program, const LineTable& lines, const Bindings& bindings,
           const Dispatch& dispatch, uint64_t group_count, uint64_t first, reference::Observer* observer);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  Time now() const { return present_.time; }
  bool is_over() const { return present_.turn == group_count_; }
  // When the running workgroup started.
  Time group_start() const { return present_.group_start; }
  // It is later than 0 once the shader has called on its host, which cannot be undone.
  Time earliest() const { return checkpoints_.front().moment.time; }
  // The latest time before that one to which going back is quick, or else the earliest.
  Time checkpoint_before(Time time) const;

  const reference::Workgroup& group() const { return present_.group; }
  const reference::Subgroup& subgroup() const { return group().subgroups[group().current]; }
  const Arrival& arrival() const { return present_.arrival; }
  const reference::AddressSpace& memory() const { return machine_.memory(); }
  const Dispatch& dispatch() const { return dispatch_; }

  void step();
  void seek(Time time);

 private:
  struct Moment {
    Time time = 0;
    Time group_start = 0;
    uint64_t turn = 0;  // of the running workgroup
    reference::Workgroup group;
    std::vector<Trail> trails = {};
    Arrival arrival = {};
  };

  struct Checkpoint {
    Moment moment;
    reference::Journal since = {};
  };

  Dispatch replayable(Dispatch dispatch);
  void start_group(reference::Observer* observer);
  void add_checkpoint();

  const LineTable& lines_;
  Dispatch dispatch_;
  reference::Machine machine_;
  uint64_t group_count_;
  uint64_t first_;
  reference::Observer* observer_;

  Moment present_;
  Time furthest_ = 0;
  bool has_called_host_ = false;
  Time interval_ = 0;
  std::list<Checkpoint> checkpoints_;
};

}  // namespace lanewise::debug
