// A load moves up to the first of its group, with the pure operations that it needs. A store moves down to the last.
#include <cstdlib>
#include <list>

#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

// How far an access may move, in nodes. It bounds both the search and the growth of live ranges.
constexpr uint32_t farthest_move = 160;
constexpr uint32_t widest_group_bytes = 256;

uint32_t size_of(const Node& access) { return byte_size(accessed_type(access)); }

class Scheduler {
 public:
  explicit Scheduler(const Kernel& kernel) : kernel_(kernel), needed_by_(kernel) {}

  void schedule(Nodes& body) {
    std::list<Node*> order;
    for (Node* node : body) {
      for (Nodes& inner : node->bodies) schedule(inner);
      order.push_back(node);
      if (node->op == Op::load) raise_last(order);
      if (node->op == Op::store) sink_to_last(order);
    }
    body.assign(order.begin(), order.end());
  }

 private:
  using Order = std::list<Node*>;

  bool must_stay_apart(const Node& access, const Node& other) const {
    if (other.op == Op::save || other.op == Op::prefetch) return false;
    if (!other.is_access()) return effect_of(other.op) == Effect::control || effect_of(other.op) == Effect::writes;
    if (other.is_volatile || other.op == Op::atomic) return true;
    if (access.op == Op::load && other.op == Op::load) return false;
    return kernel_.space_of(access) == kernel_.space_of(other);
  }

  void raise_last(Order& order) {
    const Node* load = order.back();
    needed_by_[load] = load;
    std::vector<Order::iterator> moving;
    auto place = order.end();
    for (uint32_t step = 0; step < farthest_move && place != order.begin(); ++step) {
      const Node* node = *--place;
      if (needed_by_[node] == load) {
        if (node != load && effect_of(node->op) != Effect::pure) return;
        for (const Node* operand : node->operands) needed_by_[operand] = load;
        moving.push_back(place);
      } else if (are_neighbours(*node, *load)) {
        return join_loads(order, place, moving);
      } else if (must_stay_apart(*load, *node)) {
        return;
      }
    }
  }

  // `moving` is the load and then what it needs, latest first.
  void join_loads(Order& order, Order::iterator last, const std::vector<Order::iterator>& moving) {
    const Node* load = *moving.front();
    auto first = last;
    while (first != order.begin() && are_neighbours(**std::prev(first), *load)) {
      if (needed_by_[*--first] == load) return;
    }
    for (size_t index = moving.size() - 1; index > 0; --index) order.splice(first, order, moving[index]);
    order.splice(std::next(last), order, moving.front());
  }

  void sink_to_last(Order& order) {
    const auto store = std::prev(order.end());
    auto place = store;
    for (uint32_t step = 0; step < farthest_move && place != order.begin(); ++step) {
      if (are_neighbours(**--place, **store)) {
        const auto end = std::next(place);
        while (place != order.begin() && are_neighbours(**std::prev(place), **store)) --place;
        if (end != store) order.splice(store, order, place, end);
        return;
      }
      if (must_stay_apart(**store, **place)) return;
    }
  }

  const Kernel& kernel_;
  NodeMap<const Node*> needed_by_;
};

}  // namespace

bool are_neighbours(const Node& a, const Node& b) {
  if (a.op != b.op || (a.op != Op::load && a.op != Op::store) || a.is_volatile || b.is_volatile) return false;
  const auto distance = static_cast<int32_t>(a.immediate - b.immediate);
  return a.region == b.region && a.operands[Access::slot] == b.operands[Access::slot] &&
         a.operands[Access::offset] == b.operands[Access::offset] && size_of(a) == size_of(b) &&
         std::abs(int64_t{distance}) < widest_group_bytes && distance % static_cast<int32_t>(size_of(a)) == 0;
}

void group_accesses(Kernel& kernel) { Scheduler(kernel).schedule(kernel.body); }

}  // namespace lanewise::cpu::lane
