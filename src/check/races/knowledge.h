// What an invocation knows to have happened, through atomics or through barriers that only some took part in.
//
// Vector clocks would take a word for each invocation of the dispatch. Here a body of knowledge is a node in a graph of
// all that it was joined from, so that releasing and acquiring take constant time. A question searches the graph, but
// never further back than the access that it asks about, and the search is kept for the next question, also if that
// is put to a body that holds this one.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <queue>
#include <vector>

#include "back/reference/program.h"

namespace lanewise::check {

// Counts the workgroups and the releases of a launch. Workgroups run one after another, so it tells them apart too.
using Tick = uint64_t;

// The accesses that some lanes of one subgroup made before a tick.
struct Stamp {
  bool operator==(const Stamp&) const = default;
  bool covers(uint32_t lane, Tick tick) const { return tick < before && (lanes >> lane & 1) != 0; }
  bool covers(const Stamp& other) const {
    return (other.lanes & ~lanes) == 0 && (other.lanes == 0 || other.before <= before);
  }

  reference::Mask lanes = 0;
  Tick before = 0;
};

class Knowledge {
 public:
  using Node = uint32_t;
  static constexpr Node nothing = 0;

  Node fact(Tick group_start, uint32_t subgroup, Stamp stamp);
  Node join(Node a, Node b);

  // Two searches are kept, so that a lane's own knowledge does not put out that of its workgroup.
  bool covers(size_t search, Node known, uint32_t subgroup, uint32_t lane, Tick tick);
  // Looks only at the latest few joins, so it may say no where `covers` says yes.
  bool plainly_covers(Node known, uint32_t subgroup, uint32_t lane, Tick tick) const;

  size_t size() const { return entries_.size(); }
  // Nothing may refer to the later nodes any more.
  void shrink_to(size_t size);

 private:
  struct Entry {
    bool operator==(const Entry& other) const {
      return parts[0] == other.parts[0] && parts[1] == other.parts[1] && stamp == other.stamp &&
             group_start == other.group_start;
    }
    bool is_fact() const { return stamp.lanes != 0; }
    bool covers(uint32_t subgroup, uint32_t lane, Tick tick) const {
      return stamp.covers(lane, tick) && parts[0] == subgroup && group_start <= tick;
    }

    Stamp stamp;  // of a join, no lanes and the latest tick inside it
    Tick group_start = 0;
    std::array<uint32_t, 2> parts = {};  // of a fact, its subgroup
  };

  struct Search {
    Node root = nothing;
    uint32_t number = 0;
    size_t effort = 0;             // the nodes that it has opened
    std::vector<uint32_t> visits;  // by node, the number of the last search that met it
    std::priority_queue<std::pair<Tick, Node>> frontier;
    std::multimap<std::pair<uint32_t, Tick>, Node> facts;  // by subgroup and tick
  };

  Node add(const Entry& entry);
  void meet(Search& search, Node node) const;
  bool holds(Node whole, Node part, size_t effort) const;
  void move_root(Search& search, Node root) const;

  std::deque<Entry> entries_ = {Entry()};
  std::array<Search, 2> searches_;
};

}  // namespace lanewise::check
