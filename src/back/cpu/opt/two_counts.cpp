// `turns = n / 256 + (id < n % 256 ? 1 : 0)` makes lanes leave a loop at different turns. A later loop that goes on
// from there has a counter with no shape, and gathers all that it reads. So the lanes of each count run such loops by
// themselves. Nearly always one count has no lanes, and is skipped.
#include <algorithm>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {
namespace {

// Each takes a walk of what follows it.
constexpr uint32_t most_choices_tried = 64;

size_t count_shapeless_accesses(const Kernel& kernel, const Shapes& shapes) {
  size_t count = 0;
  for_each_node(kernel.body, [&](const Node* node) {
    count += node->is_access() && !shapes[node->operands[Access::offset]].has_base();
  });
  return count;
}

class CountSplitter : public Rewriter {
 public:
  explicit CountSplitter(const Kernel& old) : Rewriter(old), shapes_(old), depends_on_(old) { find(old.body); }

  bool has_work() const { return !stretches_.empty(); }
  const Shapes& shapes() const { return shapes_; }

 private:
  using Stretch = std::span<Node* const>;  // the choice, and all up to the last loop that it steers

  void find(const Nodes& body) {
    for (size_t index = 0; index < body.size(); ++index) {
      if (is_choice_of_two(*body[index]) && ++tried_ <= most_choices_tried) {
        if (const Stretch stretch = stretch_from(std::span(body).subspan(index)); !stretch.empty()) {
          stretches_[stretch.front()] = stretch;
          index += stretch.size() - 1;
        }
      } else {
        for (const Nodes& inner : body[index]->bodies) find(inner);
      }
    }
  }

  bool is_choice_of_two(const Node& node) const {
    const auto is_uniform = [&](size_t operand) { return shapes_.spread(node.operands[operand]) <= Level::batch; };
    return node.op == Op::select && node.type == Type::i32 && !is_uniform(0) && is_uniform(1) && is_uniform(2);
  }

  // What could tell which lanes run together.
  static bool is_social(const Node* node) {
    const bool is_plain_access = (node->op == Op::load || node->op == Op::store) && !node->is_volatile;
    return !is_plain_access && effect_of(node->op) != Effect::pure && effect_of(node->op) != Effect::control;
  }

  Stretch stretch_from(Stretch rest) {
    const Node* choice = rest.front();
    const auto depends = [&](const Node* value) { return depends_on_[value] == choice; };
    depends_on_[choice] = choice;
    size_t length = 0;
    for (size_t index = 1; index < rest.size(); ++index) {
      const Nodes whole = {rest[index]};
      const bool leaves =
          rest[index]->op == Op::exit || (!whole[0]->bodies.empty() && shapes_.structure()[whole[0]].escapes);
      if (leaves || any_node(whole, is_social)) break;
      bool is_steered = false;
      for_each_node(whole, [&](const Node* node) {
        if (std::ranges::none_of(node->operands, depends)) return;
        depends_on_[node] = choice;
        is_steered |= node->op == Op::branch;
        if (node->op == Op::loop) length = index + 1;
      });
      for (const Node* output : is_steered ? whole[0]->outputs : Nodes()) {
        if (output->type == Type::i32) depends_on_[output] = choice;
      }
    }
    return rest.first(length);
  }

  void rewrite_body(const Nodes& body) override {
    for (size_t index = 0; index < body.size() && build_.reachable(); ++index) {
      build_.set_line(body[index]->line);
      const auto found = stretches_.find(body[index]);
      if (found == stretches_.end()) {
        rewrite(*body[index]);
      } else {
        index += found->second.size() - 1;
        run_for_each_side(found->second, {body.begin() + std::ptrdiff_t(index) + 1, body.end()});
      }
    }
  }

  // What needs nothing of the stretch goes before it, and keeps its shape. Returns the rest.
  Nodes hoist_from(Stretch stretch, NodeMap<bool>& is_inside) {
    Nodes inside;
    is_inside[stretch.front()] = true;
    for (Node* node : stretch.subspan(1)) {
      const auto stays = [&](const Node* operand) { return is_inside[operand]; };
      if (effect_of(node->op) == Effect::pure && std::ranges::none_of(node->operands, stays)) {
        rewrite(*node);
        continue;
      }
      inside.push_back(node);
      is_inside[node] = true;
      for (const Node* output : node->outputs) is_inside[output] = true;
    }
    return inside;
  }

  void run_for_each_side(Stretch stretch, const Nodes& after) {
    const Node& choice = *stretch.front();
    NodeMap<bool> is_inside(old_);
    const Nodes inside = hoist_from(stretch, is_inside);
    Nodes results;
    for_each_node(after, [&](const Node* node) {
      for (Node* operand : node->operands) {
        if (std::exchange(is_inside[operand], false)) results.push_back(operand);
      }
    });

    Nodes initial;
    for (const Node* result : results) initial.push_back(build_.constant(result->type, 0));
    initial.push_back(build_.boolean(true));
    const Nodes ends = build_.block(types_of(results), [&](Node* done) {
      build_.loop(initial, [&](Node* again) {
        Node* side = again->outputs.back();
        const auto run = [&](Node* end) {
          bind(&choice, build_.select(side, copy_of(choice.operands[1]), copy_of(choice.operands[2])));
          Rewriter::rewrite_body(inside);
          if (build_.reachable()) build_.exit(end, copies_of(results));
        };
        const auto wait = [&](Node* end) { build_.exit(end, {again->outputs.begin(), again->outputs.end() - 1}); };
        Nodes values =
            build_.branch(build_.binary(Op::eq, copy_of(choice.operands[0]), side), types_of(results), run, wait);
        build_.when(build_.invert(side), [&] { build_.exit(done, values); });
        values.push_back(build_.boolean(false));
        build_.exit(again, values);
      });
    });
    for (size_t index = 0; index < results.size(); ++index) bind(results[index], ends[index]);
  }

  Shapes shapes_;
  NodeMap<const Node*> depends_on_;  // the last choice that a value was found to come from
  std::unordered_map<const Node*, Stretch> stretches_;
  uint32_t tried_ = 0;
};

}  // namespace

std::optional<Kernel> split_two_counts(const Kernel& kernel) {
  if (!has_operation(kernel, Op::loop)) return std::nullopt;
  CountSplitter splitter(kernel);
  if (!splitter.has_work()) return std::nullopt;
  Kernel split = remove_dead_code(splitter.run());
  const bool gains =
      count_shapeless_accesses(split, Shapes(split)) < count_shapeless_accesses(kernel, splitter.shapes());
  return gains ? std::optional(std::move(split)) : std::nullopt;
}

}  // namespace lanewise::cpu::lane
