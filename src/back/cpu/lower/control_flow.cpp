// A branch either goes to a block that belongs to a construct around it (a merge, a continue target, a loop's header or
// the next case) and is an exit, or else its target is lowered on the spot.
//
//   loop:    block merge { loop header { block continue { header, body }, continue construct } }
//   switch:  block merge { when (a) { case a }, when (a or b) { case b, which a falls into }, ... }
#include "back/cpu/lower/control_flow.h"

#include <unordered_set>

#include <lanewise/spirv/control_flow.h>

#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/operation.h"
#include "base/limits.h"
#include "spirv/newer.h"
#include "spirv/switch_cases.h"

namespace lanewise::cpu::lowering {
namespace {

using spirv::Block;

struct Case {
  Value matches;
  Id falls_into = Id::none;
  bool is_fallen_into = false;
};
using Cases = std::map<Id, Case>;

// One inlined copy of a function. A method that returns an id gives the block to go on with, or none.
class Inliner {
 public:
  Inliner(Context& context, const spirv::Function& function, uint32_t depth)
      : context_(context), build_(context.build), function_(function), depth_(depth) {
    for (const Block& block : function.blocks()) blocks_.emplace(block.id(), &block);
  }

  // Nothing if the function has no result, or never returns.
  std::optional<Operand> run() {
    const Id type = function_.definition().type();
    if (context_.module.at(type).opcode() != OpTypeVoid) result_ = allocate_local(context_, type);
    build_.block({}, [&](Node* end) {
      end_ = end;
      lower_from(function_.blocks().front().id());
    });
    if (!result_ || !may_go_on()) return std::nullopt;
    if (!descriptors_) return is_large(result_->layout) ? Operand{.pointer = result_} : read(context_, *result_);
    for (const auto& [handle, variable] : returned_handles(*descriptors_)) {
      handle->index = context_.value(build_.load(Type::i32, variable));
    }
    return descriptors_;
  }

 private:
  bool may_go_on() const { return build_.reachable() && !context_.error(); }

  // Each with the variable that carries its index out of the function.
  std::vector<std::pair<Handle*, lane::Address>> returned_handles(Operand& operand) {
    if (index_variables_.empty()) index_variables_ = {build_.variable(Type::i32), build_.variable(Type::i32)};
    std::vector<std::pair<Handle*, lane::Address>> handles = {{&*operand.handle, index_variables_[0]}};
    if (operand.sampler) handles.emplace_back(&*operand.sampler, index_variables_[1]);
    return handles;
  }

  void set_result(Id value) {
    Operand operand = context_.operand(value);
    if (!operand.handle) return write(context_, *result_, value);
    const auto resources = [](const Operand& of) {
      return std::pair(of.handle->resource, of.sampler.value_or(*of.handle).resource);
    };
    if (descriptors_ && resources(*descriptors_) != resources(operand)) {
      return context_.refuse_feature("choosing between descriptors other than by an index");
    }
    for (const auto& [handle, variable] : returned_handles(operand)) build_.store(variable, handle->index.node());
    descriptors_ = std::move(operand);
  }

  void lower_from(Id label) {
    if (++depth_ > limits::nesting_depth) {
      context_.refuse("selections, loops and calls are nested more than {} deep", limits::nesting_depth);
    }
    while (label != Id::none && may_go_on()) {
      const Block& block = *blocks_.at(label);
      const bool is_loop = block.merge() != nullptr && block.merge()->opcode() == OpLoopMerge;
      label = is_loop ? lower_loop(block) : lower_block(block);
    }
    --depth_;
  }

  // Within `body`, a branch to `label` is an exit to `construct`.
  template <typename Body>
  void with_exit(Id label, Node* construct, const Body& body) {
    Node* outer = std::exchange(exits_[label], construct);
    body();
    exits_[label] = outer;
  }

  Node* exit_for(Id label) const {
    const auto found = exits_.find(label);
    return found != exits_.end() ? found->second : nullptr;
  }

  Id arrive_at(Id label) {
    if (!may_go_on()) return Id::none;
    Node* construct = exit_for(label);
    if (construct == nullptr) return label;
    build_.exit(construct);
    return Id::none;
  }

  Id follow(const Block& from, Id to) {
    assign_phis(from, to);
    return arrive_at(to);
  }

  const Pointer& phi_variable(const Instruction& phi) {
    const auto known = phis_.find(phi.result());
    if (known != phis_.end()) return known->second;
    return phis_.emplace(phi.result(), allocate_local(context_, phi.type())).first->second;
  }

  void assign_phis(const Block& from, Id to) {
    for (const Instruction& phi : blocks_.at(to)->instructions()) {
      if (phi.opcode() == OpLine || phi.opcode() == OpNoLine || spirv::is_extended_instruction(phi.opcode())) continue;
      if (phi.opcode() != OpPhi) break;
      for (size_t at = 0; at < phi.operand_count(); at += 2) {
        if (phi.id_operand(at + 1) == from.id()) write(context_, phi_variable(phi), phi.id_operand(at));
      }
    }
  }

  Id lower_block(const Block& block) {
    const Instruction& terminator = block.terminator();
    for (const Instruction& instruction : block.instructions()) {
      context_.begin(instruction);
      if (!may_go_on()) return Id::none;
      if (&instruction == &terminator) break;
      switch (instruction.opcode()) {
        case OpSelectionMerge:
        case OpLoopMerge: break;
        case OpPhi: context_.define(instruction.result(), read(context_, phi_variable(instruction))); break;
        case OpFunctionCall: lower_call(instruction); break;
        default: lower_instruction(context_, instruction); break;
      }
    }

    switch (terminator.opcode()) {
      case OpBranch: return follow(block, terminator.id_operand(0));
      case OpBranchConditional: return lower_conditional(block);
      case OpSwitch: return lower_switch(block);
      case OpReturnValue: set_result(terminator.id_operand(0)); [[fallthrough]];
      case OpReturn:
      case OpUnreachable: build_.exit(end_); return Id::none;
      default: lower_instruction(context_, terminator); return Id::none;
    }
  }

  void lower_call(const Instruction& call) {
    const spirv::Function& callee = context_.module.function(call.id_operand(0));
    if (callee.blocks().empty()) return context_.refuse_feature("calling a function that has no body");
    size_t argument = 1;
    for (const Id parameter : callee.parameters()) {
      context_.define(parameter, context_.operand(call.id_operand(argument++)));
    }
    const lane::SourceLine line = build_.line();
    std::optional<Operand> result = Inliner(context_, callee, depth_).run();
    build_.set_line(line);
    if (result) context_.define(call.result(), std::move(*result));
  }

  static Id selection_merge(const Block& block) {
    const Instruction* merge = block.merge();
    return merge != nullptr && merge->opcode() == OpSelectionMerge ? merge->id_operand(0) : Id::none;
  }

  Id lower_conditional(const Block& block) {
    const Instruction& branch = block.terminator();
    const Id if_true = branch.id_operand(1);
    const Id if_false = branch.id_operand(2);
    const Value condition = if_true == if_false ? context_.boolean(true) : condition_of(branch);
    const Id merge = selection_merge(block);
    // Where both sides leave, the nearer exit goes last, so that it is the plain end of its construct.
    const auto nearness = [&](Id target) { return exit_for(target) != nullptr ? exit_for(target)->id : UINT32_MAX; };
    if (merge == Id::none && nearness(if_true) < nearness(if_false))
      return leave_if(condition, block, if_true, if_false);
    if (merge == Id::none && exit_for(if_false) != nullptr) return leave_if(~condition, block, if_false, if_true);

    const auto side = [&](Id target) {
      return [&, target](Node* label) { with_exit(merge, label, [&] { lower_from(follow(block, target)); }); };
    };
    build_.branch(condition.node(), {}, side(if_true), side(if_false));
    return arrive_at(merge);
  }

  Value condition_of(const Instruction& terminator) { return context_.operand(terminator.id_operand(0)).scalars[0]; }

  Id leave_if(Value condition, const Block& block, Id outside, Id otherwise) {
    build_.when(condition.node(), [&] { follow(block, outside); });
    return may_go_on() ? follow(block, otherwise) : Id::none;
  }

  Id lower_loop(const Block& header) {
    const Instruction& first = *header.instructions().begin();
    if (first.opcode() == OpLine) lower_instruction(context_, first);
    const Id merge = header.merge()->id_operand(0);
    build_.block({}, [&](Node* done) {
      with_exit(merge, done, [&] {
        build_.loop({}, [&](Node* again) { with_exit(header.id(), again, [&] { lower_turn(header); }); });
      });
    });
    return arrive_at(merge);
  }

  void lower_turn(const Block& header) {
    const Id continue_target = header.merge()->id_operand(1);
    if (continue_target == header.id()) return lower_from(lower_block(header));
    build_.block({}, [&](Node* next) { with_exit(continue_target, next, [&] { lower_from(lower_block(header)); }); });
    lower_from(continue_target);
  }

  Cases cases_of(const Instruction& op_switch) {
    const Value selector = condition_of(op_switch);
    Cases cases;
    const auto add = [&](Id target, Value matches) {
      const auto [entry, is_new] = cases.try_emplace(target, Case{matches});
      if (!is_new) entry->second.matches = entry->second.matches | matches;
    };
    Value any = context_.boolean(false);
    for (const auto [literal, target] : spirv::cases_of(context_.module, op_switch)) {
      const Value matches = equal(selector, literal);
      add(target, matches);
      any = any | matches;
    }
    add(op_switch.id_operand(1), ~any);
    return cases;
  }

  Id case_reached_from(Id start, const Cases& cases) {
    std::unordered_set<Id> seen = {start};
    for (std::vector<Id> unvisited = {start}; !unvisited.empty();) {
      const Id label = unvisited.back();
      unvisited.pop_back();
      if (exit_for(label) != nullptr) continue;
      if (label != start && cases.contains(label)) return label;
      for (const Id next : spirv::branch_targets(context_.module, blocks_.at(label)->terminator())) {
        if (seen.insert(next).second) unvisited.push_back(next);
      }
    }
    return Id::none;
  }

  // Orders the cases so that each comes just before the one that it falls into, and makes that one match it too.
  std::vector<Id> chain(Cases& cases) {
    for (auto& [label, each] : cases) {
      each.falls_into = case_reached_from(label, cases);
      if (each.falls_into != Id::none) cases.at(each.falls_into).is_fallen_into = true;
    }
    std::vector<Id> order;
    for (const auto& [first, head] : cases) {
      if (head.is_fallen_into) continue;
      Value matches = context_.boolean(false);
      for (Id label = first; label != Id::none && order.size() < cases.size(); label = cases.at(label).falls_into) {
        matches = cases.at(label).matches = cases.at(label).matches | matches;
        order.push_back(label);
      }
    }
    return order;
  }

  void lower_cases(const Block& header, Id merge) {
    Cases cases = cases_of(header.terminator());
    // A phi's variable is read only on entering its block, and every way in assigns it first.
    for (const auto& [label, each] : cases) assign_phis(header, label);
    const bool has_empty_case = cases.erase(merge) != 0;
    const std::vector<Id> order = chain(cases);
    for (const Id label : order) {
      if (!may_go_on()) return;
      const Case& each = cases.at(label);
      const Value runs = label == order.back() && !has_empty_case ? context_.boolean(true) : each.matches;
      const auto body = [&](Node* end) { with_exit(each.falls_into, end, [&] { lower_from(arrive_at(label)); }); };
      build_.branch(runs.node(), {}, body, [](Node*) {});
    }
  }

  Id lower_switch(const Block& header) {
    const Id merge = selection_merge(header);
    build_.block({}, [&](Node* done) { with_exit(merge, done, [&] { lower_cases(header, merge); }); });
    return arrive_at(merge);
  }

  Context& context_;
  lane::Builder& build_;
  const spirv::Function& function_;
  uint32_t depth_;
  std::unordered_map<Id, const Block*> blocks_;
  std::unordered_map<Id, Node*> exits_;
  std::unordered_map<Id, Pointer> phis_;
  std::optional<Pointer> result_;
  std::optional<Operand> descriptors_;  // the result, if it is an image or a sampler
  std::vector<lane::Address> index_variables_;
  Node* end_ = nullptr;
};

}  // namespace

void lower_entry_function(Context& context) {
  Inliner(context, context.module.function(context.entry.function), 0).run();
}

}  // namespace lanewise::cpu::lowering
