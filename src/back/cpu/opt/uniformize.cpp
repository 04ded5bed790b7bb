// Each lane gets a variable that is zero while it runs, and otherwise names the place where it waits. Constructs that
// would part the workgroup become plain sequences that set and clear it, and effects are guarded by it. Pure values
// are not, so they keep their shapes.
#include <unordered_map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/lane/value.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {
namespace {

class Uniformizer : public Rewriter {
 public:
  explicit Uniformizer(const Kernel& old) : Rewriter(old), shapes_(old) {}

  bool has_work(const Nodes& body) const {
    for (const Node* node : body) {
      if (node->bodies.empty() || !shapes_.spans_tile(node)) continue;
      if (parts_lanes(*node)) return true;
      for (const Nodes& inner : node->bodies) {
        if (has_work(inner)) return true;
      }
    }
    return false;
  }

 private:
  // A construct at whose end lanes wait. Its outputs are variables meanwhile.
  struct Meeting {
    uint32_t code = 0;
    std::vector<Address> outputs;
  };

  bool parts_lanes(const Node& construct) const { return shapes_.control(&construct) != Level::tile; }
  Value waiting() { return {build_, build_.load(Type::i32, waiting_)}; }
  Value running() { return equal(waiting(), 0); }
  void set_waiting(Value where, uint32_t code) { build_.store(waiting_, select(where, code, waiting()).node()); }
  void resume(uint32_t code) { set_waiting(equal(waiting(), code), 0); }

  void rewrite_kernel() override {
    waiting_ = build_.variable(Type::i32);
    rewrite_body(old_.body);
  }

  void rewrite(const Node& node) override {
    if (node.op == Op::exit && meetings_.contains(node.target)) return go_to_meeting(node);
    if (is_guarded_ || node.invariant) return Rewriter::rewrite(node);
    if (node.bodies.empty()) return rewrite_operation(node);
    if (!shapes_.spans_tile(&node)) return rewrite_guarded(node);
    if (node.op == Op::loop) return rewrite_loop(node);
    if (!parts_lanes(node)) return Rewriter::rewrite(node);

    const Meeting meeting = open_meeting(node);
    if (node.op == Op::branch) {
      const uint32_t second_turn = ++last_code_;
      set_waiting(running() & ~Value(build_, copy_of(node.operands[0])), second_turn);
      run_arm(node.bodies[0]);
      resume(second_turn);
    }
    run_arm(node.bodies.back());
    bind_outputs(node, close_meeting(node, meeting));
    if (shapes_.structure()[&node].exits.empty()) give_way();
  }

  void rewrite_operation(const Node& node) {
    if (node.op == Op::active) return bind(&node, (running() & Value(build_, build_.copy(node, {}))).node());
    if (node.op == Op::ballot) {
      return bind(&node, build_.copy(node, {(running() & Value(build_, copy_of(node.operands[0]))).node()}));
    }
    const bool has_condition = node.op == Op::atomic || node.op == Op::call;
    if (!has_condition && node.op != Op::store && node.op != Op::print) return Rewriter::rewrite(node);
    Nodes operands = copies_of(node.operands);
    if (!has_condition) return build_.when(running().node(), [&] { build_.copy(node, operands); });
    Node*& condition = operands[node.op == Op::atomic ? Access::valid : 0];
    condition = (running() & Value(build_, condition)).node();
    bind(&node, build_.copy(node, operands));
  }

  // A construct with no barrier runs as it is, in the lanes that are running.
  void rewrite_guarded(const Node& construct) {
    const bool has_results = construct.op != Op::loop;
    const auto fill = [&](Node* label) {
      Node* outer = std::exchange(arm_, label);
      is_guarded_ = true;
      Rewriter::rewrite(construct);
      if (build_.reachable()) build_.exit(label, has_results ? copies_of(construct.outputs) : Nodes());
      is_guarded_ = false;
      arm_ = outer;
    };
    const Builder::Types types = has_results ? types_of(construct.outputs) : Builder::Types();
    const Nodes results = build_.branch(running().node(), types, fill, [](Node*) {});
    if (has_results) bind_outputs(construct, results);
    if (!has_results || shapes_.structure()[&construct].exits.empty()) give_way();
  }

  void rewrite_loop(const Node& loop) {
    // Junk in the lanes that wait must not keep a loop going.
    const bool may_empty = parts_lanes(loop) || any_node(loop.bodies[0], [&](const Node* node) {
                             return node->op == Op::exit && meetings_.contains(node->target);
                           });
    if (!may_empty) give_way_if_none_runs();
    build_.loop(copies_of(loop.operands), [&](Node* label) {
      bind_outputs(loop, label->outputs);
      if (may_empty) give_way_if_none_runs();
      if (!parts_lanes(loop)) return body_filler(loop, 0)(label);
      const Meeting meeting = open_meeting(loop);
      run_arm(loop.bodies[0]);
      build_.exit(label, close_meeting(loop, meeting));
    });
  }

  Meeting open_meeting(const Node& construct) {
    Meeting meeting = {.code = ++last_code_};
    for (const Node* output : construct.outputs) {
      meeting.outputs.push_back(build_.variable(output->type));
      build_.store(meeting.outputs.back(), build_.constant(output->type, 0));
    }
    return meetings_[&construct] = meeting;
  }

  Nodes close_meeting(const Node& construct, const Meeting& meeting) {
    resume(meeting.code);
    Nodes values;
    for (const Node* output : construct.outputs) {
      values.push_back(build_.load(output->type, meeting.outputs[output->immediate]));
    }
    return values;
  }

  void run_arm(const Nodes& body) {
    build_.block({}, [&](Node* label) {
      Node* outer = std::exchange(arm_, label);
      rewrite_body(body);
      arm_ = outer;
    });
  }

  void go_to_meeting(const Node& exit) {
    const Meeting& meeting = meetings_.at(exit.target);
    Node* leaving = is_guarded_ ? build_.boolean(true) : running().node();
    for (size_t index = 0; index < exit.operands.size(); ++index) {
      Address variable = meeting.outputs[index];
      variable.valid = leaving;
      build_.store(variable, copy_of(exit.operands[index]));
    }
    set_waiting({build_, leaving}, meeting.code);
    give_way();
  }

  // No lane is running here, so on to the next place where some may wait.
  void give_way() {
    if (arm_ == nullptr || !build_.reachable()) return;
    Nodes zeros;
    for (const Node* output : arm_->outputs) zeros.push_back(build_.constant(output->type, 0));
    build_.exit(arm_, zeros);
  }

  void give_way_if_none_runs() {
    if (arm_ == nullptr) return;
    if (flag_.offset == nullptr) flag_ = {.region = new_.add_shared_region(4), .offset = build_.u32(0)};
    build_.store(flag_, build_.u32(0));
    build_.make(Op::barrier, Type::none);
    build_.when(running().node(), [&] { build_.store(flag_, build_.u32(1)); });
    build_.make(Op::barrier, Type::none);
    build_.when(equal(Value(build_, build_.load(Type::i32, flag_)), 0).node(), [&] { give_way(); });
  }

  Shapes shapes_;
  Address waiting_;
  Address flag_;
  uint32_t last_code_ = 0;
  std::unordered_map<const Node*, Meeting> meetings_;
  Node* arm_ = nullptr;
  bool is_guarded_ = false;
};

}  // namespace

std::optional<Kernel> make_barriers_uniform(const Kernel& kernel) {
  if (!has_operation(kernel, Op::barrier)) return std::nullopt;
  Uniformizer uniformizer(kernel);
  if (!uniformizer.has_work(kernel.body)) return std::nullopt;
  return uniformizer.run();
}

}  // namespace lanewise::cpu::lane
