// One assumption that fails costs a tile all the others. So only these are made: that an access is in range unless a
// guard suggests otherwise, and that a test or clamp of a position comes out as it does away from the edges.
#include "back/cpu/opt/assumptions.h"

#include <algorithm>
#include <map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/intervals.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

// A position is compared with a constant below this to find the near edge, and with anything else to find the far one.
constexpr int64_t widest_margin = 16;
// Rough costs, in instructions.
constexpr double check_cost = 3;
constexpr double guard_cost = 12;  // of a branch, a clamp or a division, which cost masks or shapes too
constexpr double turns_in_a_loop = 16;

bool is_margin(const Node* bound) {
  return bound->is_constant() && sign_extend(bound->immediate, bound->type) < widest_margin;
}

bool is_signed_division(const Node& node) { return node.op == Op::sdiv || node.op == Op::srem; }

uint64_t cost_of_nodes(std::span<Node* const> nodes) {
  uint64_t cost = 0;
  for (const Node* node : nodes) {
    cost += cost_of(node->op);
    for (const Nodes& body : node->bodies) cost += cost_of_nodes(body);
  }
  return cost;
}

class AssumptionChooser : public Rewriter {
 public:
  AssumptionChooser(const Kernel& old, Assumptions& chosen)
      : Rewriter(old),
        chosen_(chosen),
        shapes_(old),
        intervals_(old, shapes_, build_, [this](const Node* value) { return copy_of(value); }) {}

 private:
  // What the walk knows of the place where it is.
  struct Place {
    Value is_skipped;         // true if no tile of the run comes here
    bool is_guarded = false;  // by a test that may be what keeps an index in range
    double weight = 1;
  };
  // Of tests that differ only in a constant added to one side, the two outermost are enough.
  using Family = std::tuple<uint32_t, uint32_t, uint32_t, bool, bool, bool>;
  struct Member {
    int64_t addend = 0;
    Value passes;
  };

  void rewrite_kernel() override {
    verdict_ = {build_, build_.boolean(true)};
    place_.is_skipped = ~verdict_;
    walk(old_.body);
    for (const auto& [family, ends] : families_) verdict_ = verdict_ & ends[0].passes & ends[1].passes;
    build_.make(Op::verdict, Type::none, {verdict_.node()});
    chosen_.saving = saved_ / std::max(total_, 1.0);
  }

  void walk(const Nodes& body, const std::optional<CountedLoop>& loop = {}) {
    for (size_t index = 0; index < body.size(); ++index) {
      const Node& node = *body[index];
      intervals_.visit(node);
      total_ += place_.weight * cost_of(node.op);
      if (node.is_access()) {
        choose_for_access(node);
      } else if (node.op == Op::select && node.type != Type::boolean) {
        choose_for_condition(node, likely_side_of_select(node));
      } else if (node.op >= Op::umin && node.op <= Op::smax) {
        choose_for_clamp(node);
      } else if (is_signed_division(node)) {
        choose_for_division(node);
      } else if (loop && loop->test == &node) {
        walk_loop_test(*loop);
      } else if (node.op == Op::branch) {
        walk_branch(node, std::span(body).subspan(index + 1));
      } else if (!node.bodies.empty()) {
        walk_construct(node);
      }
    }
  }

  void walk_construct(const Node& node) {
    const Place outside = place_;
    if (node.op == Op::loop) place_.weight *= turns_in_a_loop;
    walk(node.bodies[0], node.op == Op::loop ? as_counted(node, shapes_.structure()) : std::nullopt);
    leave(node, outside);
  }

  // A guard that sends lanes out of the construct still guards what follows it.
  void leave(const Node& construct, Place outside) {
    outside.is_guarded |= place_.is_guarded && shapes_.structure()[&construct].escapes;
    place_ = outside;
  }

  void walk_loop_test(const CountedLoop& loop) {
    const Place outside = place_;
    walk(loop.test->bodies[1 - loop.staying_side]);
    place_ = outside;
    intervals_.enter(loop);
    if (shapes_.control(loop.test) == Level::tile) {
      place_.is_skipped = place_.is_skipped | intervals_.never_passes(loop);
    }
    const Place inside = place_;
    walk(loop.test->bodies[loop.staying_side]);
    leave(*loop.test, inside);
  }

  void walk_branch(const Node& branch, std::span<Node* const> rest) {
    const Node* condition = branch.operands[0];
    const std::array goes_on = {reaches_end(branch, 0), reaches_end(branch, 1)};
    std::vector<Literal> unsettled = {{condition}};
    if (has_position(condition)) {
      const auto work = [&](size_t side) {
        return cost_of_nodes(branch.bodies[side]) + (goes_on[side] && !goes_on[1 - side] ? cost_of_nodes(rest) : 0);
      };
      unsettled = choose_for_condition(branch, work(0) >= work(1));
    }

    Place outside = place_;
    for (size_t side = 0; side < 2; ++side) {
      place_ = outside;
      place_.is_guarded |= std::ranges::any_of(unsettled, [&](Literal part) { return is_guard(part.condition); });
      // Only then is it certain that the other side does not run with its lanes switched off.
      if (shapes_.control(&branch) == Level::tile) {
        place_.is_skipped = place_.is_skipped | intervals_.always({condition, side != 0});
      }
      walk(branch.bodies[side]);
      leave(branch, outside);
      outside.is_guarded = place_.is_guarded;
    }
    if (goes_on[0] != goes_on[1] && shapes_.control(&branch) == Level::tile) {
      place_.is_skipped = place_.is_skipped | intervals_.always({condition, goes_on[1]});
    }
  }

  bool reaches_end(const Node& branch, size_t side) const {
    return std::ranges::any_of(shapes_.structure()[&branch].exits, [&](const Node* exit) {
      while (shapes_.structure().parent(exit) != &branch) exit = shapes_.structure().parent(exit);
      return std::ranges::find(branch.bodies[side], exit) != branch.bodies[side].end();
    });
  }

  template <typename Test>
  static bool any_comparison(const Node* condition, const Test& test) {
    for (const Literal outer : conjuncts_of({condition, true})) {
      for (const Literal inner : conjuncts_of({outer.condition, !outer.truth})) {
        if (test(inner.condition)) return true;
      }
    }
    return false;
  }

  bool is_position(const Node* value) const {
    const Intervals::Traits traits = intervals_.traits(value);
    return traits.is_position() && (shapes_.spread(value) != Level::tile || traits.uses_counter);
  }

  bool has_position(const Node* condition) const {
    return any_comparison(condition, [&](const Node* part) { return is_position(part); });
  }

  bool is_guard(const Node* condition) const {
    return any_comparison(condition, [&](const Node* part) {
      const Intervals::Traits traits = intervals_.traits(part);
      return traits.is_bounded && (traits.uses_counter || shapes_.spread(part) != Level::tile);
    });
  }

  bool likely_side_of_select(const Node& select) const {
    const auto rank = [&](const Node* value) { return value->invariant ? 0 : is_position(value) ? 2 : 1; };
    return rank(select.operands[1]) >= rank(select.operands[2]);
  }

  // The value that a comparison has away from the edges, if its form tells.
  static std::optional<bool> inner_value(const Node& comparison) {
    if (comparison.op == Op::eq || comparison.op == Op::ne) return comparison.op == Op::ne;
    if (is_margin(comparison.operands[0])) return true;
    return is_margin(comparison.operands[1]) ? std::optional(false) : std::nullopt;
  }

  // Returns the parts of the condition that stay.
  std::vector<Literal> choose_for_condition(const Node& user, bool busier_side) {
    std::vector<Literal> parts = conjuncts_of({user.operands[0], busier_side});
    if (parts.size() == 1) parts = conjuncts_of({user.operands[0], !busier_side});
    if (parts.size() == 1) {
      parts[0].truth = !parts[0].truth;
      if (is_position(parts[0].condition)) parts[0].truth = inner_value(*parts[0].condition).value_or(parts[0].truth);
    }
    std::erase_if(parts, [&](Literal part) {
      if (!is_position(part.condition) || inner_value(*part.condition) == !part.truth) return false;
      return assume(user, part, intervals_.always(part), order_of(*part.condition, part.truth), !place_.is_guarded);
    });
    return parts;
  }

  void choose_for_clamp(const Node& clamp) {
    const size_t kept = is_position(clamp.operands[0]) ? 0 : 1;
    const Node* value = clamp.operands[kept];
    const Node* limit = clamp.operands[1 - kept];
    const bool is_minimum = clamp.op == Op::umin || clamp.op == Op::smin;
    if (!is_position(value) || !intervals_.traits(limit).is_bounded || intervals_.traits(limit).uses_tile) return;
    if (is_minimum ? is_margin(limit) : !is_margin(limit)) return;
    const Order order = {is_minimum ? value : limit, is_minimum ? limit : value, clamp.op >= Op::smin, false};
    assume(clamp, {value}, intervals_.always(order), order, !place_.is_guarded);
  }

  // Only without a sign does `x / 2` keep a shape.
  void choose_for_division(const Node& division) {
    const Node* dividend = division.operands[0];
    const Node* divisor = division.operands[1];
    if (!divisor->is_constant() || divisor->immediate > INT32_MAX || !is_position(dividend)) return;
    assume(division, {dividend}, intervals_.never_negative(dividend), std::nullopt, !place_.is_guarded);
  }

  void choose_for_access(const Node& access) {
    // The bounds of a small array are tight at every tile, so loose ones would fail at every tile.
    const bool is_small = old_.region(access.region).size != 0;
    for (const Literal part : conjuncts_of({access.operands[Access::valid]})) {
      const Intervals::Traits traits = intervals_.traits(part.condition);
      if (part.condition->is_constant() || !traits.is_bounded) continue;
      const auto order = part.condition->invariant ? std::nullopt : order_of(*part.condition, part.truth);
      assume(access, part, intervals_.always(part), order, !place_.is_guarded && !(is_small && traits.is_loose));
    }
  }

  bool assume(const Node& user, Literal literal, Value holds, const std::optional<Order>& order, bool may_test) {
    const bool needs_test = !holds.node()->is_constant();
    if (needs_test ? !may_test : holds.node()->is_constant(0)) return false;
    chosen_.of_node[&user].push_back({literal, needs_test});
    if (!needs_test) return true;

    saved_ += place_.weight * (user.is_access() || user.op == Op::select ? check_cost : guard_cost);
    const Value passes = holds | place_.is_skipped;
    if (!order || !join_family(*order, passes)) verdict_ = verdict_ & passes;
    return true;
  }

  bool join_family(const Order& order, Value passes) {
    const bool moves_left = !order.left->invariant;
    const Node* value = moves_left ? order.left : order.right;
    // The bounds of a value within the tile are not those of its base plus the constant.
    if (!intervals_.traits(value).uses_tile && !intervals_.traits(value).uses_counter) return false;
    Member member = {.passes = passes};
    if (value->op == Op::add && value->operands[1]->is_constant()) {
      member.addend = sign_extend(value->operands[1]->immediate, value->type);
      value = value->operands[0];
    }
    const Family family = {value->id,
                           (moves_left ? order.right : order.left)->id,
                           place_.is_skipped.node()->id,
                           moves_left,
                           order.is_signed,
                           order.is_strict};
    std::array<Member, 2>& ends = families_.try_emplace(family, std::array{member, member}).first->second;
    if (member.addend < ends[0].addend) ends[0] = member;
    if (member.addend > ends[1].addend) ends[1] = member;
    return true;
  }

  Assumptions& chosen_;
  Shapes shapes_;
  Intervals intervals_;
  Place place_;
  Value verdict_;
  std::map<Family, std::array<Member, 2>> families_;
  double total_ = 0;
  double saved_ = 0;
};

class AssumptionApplier : public Rewriter {
 public:
  AssumptionApplier(const Kernel& old, const Assumptions& assumptions, bool is_tested)
      : Rewriter(old), assumptions_(assumptions), is_tested_(is_tested) {}

 private:
  void rewrite(const Node& node) override {
    const auto found = assumptions_.of_node.find(&node);
    if (found == assumptions_.of_node.end()) return Rewriter::rewrite(node);
    std::vector<Literal> known;
    for (const Assumption& assumption : found->second) {
      if (is_tested_ || !assumption.needs_test) known.push_back(assumption.literal);
    }
    if (known.empty()) return Rewriter::rewrite(node);
    if (node.op >= Op::umin && node.op <= Op::smax) return bind(&node, copy_of(known[0].condition));
    if (is_signed_division(node)) {
      return bind(&node, build_.make(node.op == Op::sdiv ? Op::udiv : Op::urem, node.type, copies_of(node.operands)));
    }

    const size_t index = node.is_access() ? Access::valid : 0;
    Node* condition = without(node.operands[index], known);
    if (node.op == Op::branch) {
      return bind_outputs(node,
                          build_.branch(condition, output_types(node), body_filler(node, 0), body_filler(node, 1)));
    }
    Nodes operands = copies_of(node.operands);
    operands[index] = condition;
    Node model = node;
    model.is_pinned = node.is_access();
    bind(&node, build_.copy(model, std::move(operands)));
  }

  Node* without(const Node* condition, const std::vector<Literal>& known) {
    const auto is_known = [&](Literal part) { return std::ranges::count(known, part) > 0; };
    const bool truth = std::ranges::any_of(conjuncts_of({condition, true}), is_known);
    Node* all_hold = build_.boolean(true);
    for (const Literal part : conjuncts_of({condition, truth})) {
      if (is_known(part)) continue;
      Node* copy = copy_of(part.condition);
      all_hold = build_.binary(Op::bit_and, all_hold, part.truth ? copy : build_.invert(copy));
    }
    return truth ? all_hold : build_.invert(all_hold);
  }

  const Assumptions& assumptions_;
  bool is_tested_;
};

}  // namespace

Assumptions choose_assumptions(const Kernel& placed) {
  Assumptions chosen;
  chosen.test = remove_dead_code(AssumptionChooser(placed, chosen).run());
  return chosen;
}

Kernel apply_assumptions(const Kernel& placed, const Assumptions& assumptions, bool is_tested) {
  return AssumptionApplier(placed, assumptions, is_tested).run();
}

}  // namespace lanewise::cpu::lane
