// Finds data races, by happens-before.
//
// A new access is compared with the records of its memory, and takes the place of those that it makes needless: any
// later access that would race with one of them would race with it too. Of many unordered readers, the two furthest
// apart are kept, since no barrier can order a write after both and not after those between.
#pragma once

#include "check/races/ordering.h"
#include "check/races/race_finding.h"

namespace lanewise::check {

// For one launch.
class Races {
 public:
  Races(Reporter& reporter, const MemoryFacts& facts, Sites& sites, const reference::AddressSpace& memory);

  void start_workgroup(const reference::Workgroup& group);
  // A load, a store or an update that is not of an invocation's own variables.
  void access(const Event& event, Mask inside);
  void access_texel(const Event& event, const reference::TexelAccess& access);
  // A fence, or the arrival at a barrier.
  void synchronize(const Event& event);
  void leave_barrier();

 private:
  // One lane's access to one unit.
  struct Visit {
    const Event& event;
    const OperationFacts& facts;
    Record record;
    Channel channel = Channel::shared;
    uint32_t region = 0;
    const Shadow* shadow = nullptr;
    uint64_t start = 0;  // of the whole access, in its region
    uint64_t size = 0;
  };

  Ordering& ordering(Channel channel) { return *orderings_[static_cast<size_t>(channel)]; }
  template <typename Use>
  void for_each_ordering(const Use& use);
  Tick advance() { return ++now_; }
  bool is_watching() const { return memory_.has(Channel::execution) && now_ < Record::most_ticks; }

  void aim(Visit& visit, Cell pointer) const;
  void access_together(Visit visit, Mask lanes);
  void access_elements(const Visit& visit);
  void access_atomically(Visit& visit, uint32_t lane);
  void check_unit(const Visit& visit, uint64_t offset);
  void compare_records(const Visit& visit, uint64_t offset, Record* first);
  Reach distance(Record earlier, Record later) const;
  bool is_ordered(const Visit& visit, Record earlier);
  std::optional<Race::Cause> cause_of_race(const Visit& visit, Record earlier, bool is_in_order);
  void report(const Visit& visit, uint64_t offset, Record earlier, Race::Cause cause);
  std::string name_of_unit(const Visit& visit, uint64_t offset, uint32_t lane) const;

  Reporter& reporter_;
  const reference::Program& program_;
  const MemoryFacts& facts_;
  Sites& sites_;
  ShadowMemory memory_;
  std::array<std::optional<Ordering>, channel_count> orderings_;
  PastWorkgroups past_;
  uint32_t lane_bits_;
  std::vector<Tick> last_accesses_;  // by subgroup
  Tick now_ = 1;
  Tick group_start_ = 1;
};

}  // namespace lanewise::check
