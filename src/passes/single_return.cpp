// The body goes in a loop that runs once, and a return becomes a break. A loop can be left only for its own merge
// block, so a return from an inner loop sets a flag, which is tested after each loop on the way out.
//
// Invocations that have returned execute nothing but those tests, so they meet the others where they did before.
#include "passes/single_return.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <lanewise/spirv/control_flow.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "passes/cloning.h"

namespace lanewise::passes {
namespace {

using spirv::Block;
using spirv::Construct;
using spirv::Id;
using spirv::Instruction;
using spv::Op;

bool can_be_in_variable(const spirv::Module& module, const PlainTypes& plain, Id type) {
  if (plain.contains(type)) return true;
  if (module.at(type).opcode() != Op::OpTypePointer) return false;
  const spv::StorageClass storage{module.at(type).operand(0)};
  if (module.has_capability(spv::Capability::VariablePointers)) {
    return storage == spv::StorageClass::StorageBuffer || storage == spv::StorageClass::Workgroup;
  }
  return storage == spv::StorageClass::StorageBuffer &&
         module.has_capability(spv::Capability::VariablePointersStorageBuffer);
}

Id add_carrier(spirv::Builder& build, spirv::Function& function, Id type) {
  const Id variable = build.local_variable(function, type);
  const Instruction* element = &build.module().at(type);
  while (element->opcode() == Op::OpTypeArray) element = &build.module().at(element->id_operand(0));
  if (element->opcode() == Op::OpTypePointer &&
      spv::StorageClass{element->operand(0)} == spv::StorageClass::PhysicalStorageBuffer) {
    build.decorate(variable, spv::Decoration::AliasedPointer);
  }
  return variable;
}

class ReturnMerger {
 public:
  ReturnMerger(spirv::Builder& build, spirv::Function& function)
      : build_(build), module_(build.module()), function_(function), constructs_(module_, function) {
    for (Block& block : function.blocks()) blocks_.emplace(block.id(), &block);
  }

  bool run(const PlainTypes& plain) {
    std::vector<Block*> returning;
    std::vector<Block*> stray;
    std::unordered_set<Id> values;
    for (Block& block : function_.blocks()) {
      const Op opcode = block.terminator().opcode();
      if (opcode != Op::OpReturn && opcode != Op::OpReturnValue && opcode != Op::OpUnreachable) continue;
      const bool counts = constructs_.is_structurally_reachable(block.id());
      (counts ? returning : stray).push_back(&block);
      if (counts && opcode == Op::OpReturnValue) values.insert(block.terminator().id_operand(0));
    }
    const Id type = function_.definition().type();
    if (values.size() > 1 && !can_be_in_variable(module_, plain, type)) return false;

    for (Block* block : stray) build_.replace(*block->instructions().last(), Op::OpUnreachable, {});
    if (returning.size() == 1 && constructs_.around(returning[0]->id()) == nullptr &&
        returning[0]->terminator().opcode() != Op::OpUnreachable) {
      return true;
    }

    exit_ = module_.new_id();
    if (values.size() > 1) result_ = add_carrier(build_, function_, type);
    const spirv::ControlFlow flow(module_, function_);
    for (Block* block : returning) break_instead(*block);
    // Inner loops first, as their guards break out of the outer ones.
    for (auto each = constructs_.all().rbegin(); each != constructs_.all().rend(); ++each) {
      if (guards_.contains(&*each)) add_guard(*each, flow);
    }
    wrap_in_loop();
    build_.begin_block(function_, exit_);
    if (module_.at(type).opcode() == Op::OpTypeVoid) {
      build_.emit(Op::OpReturn);
    } else if (result_ != Id::none) {
      build_.emit(Op::OpReturnValue, {build_.load(result_)});
    } else {
      build_.emit(Op::OpReturnValue, {values.empty() ? build_.undefined(type) : *values.begin()});
    }
    return true;
  }

 private:
  // A loop's new merge block, which tests the flag.
  struct Guard {
    Id label = Id::none;
    std::vector<Id> returning;  // its predecessors that have set the flag
  };

  static const Construct* loop_of(const Construct* construct) {
    while (construct != nullptr && construct->kind != Construct::Kind::loop) construct = construct->parent;
    return construct;
  }

  // The target of a branch by which `from` leaves `loop`, or the function if that is null.
  Id way_out(const Construct* loop, Id from) {
    if (loop == nullptr) return exit_;
    Guard& guard = guards_[loop];
    if (guard.label == Id::none) guard.label = module_.new_id();
    guard.returning.push_back(from);
    return guard.label;
  }

  void break_instead(Block& block) {
    Instruction& terminator = *block.instructions().last();
    const Construct* loop = loop_of(constructs_.around(block.id()));
    if (loop != nullptr && flag_ == Id::none) {
      flag_ = build_.local_variable(function_, build_.bool_type(), build_.constant(build_.bool_type(), false));
    }
    build_.insert_before(block, terminator);
    if (terminator.opcode() == Op::OpReturnValue && result_ != Id::none)
      build_.store(result_, terminator.id_operand(0));
    if (loop != nullptr) build_.store(flag_, build_.constant(build_.bool_type(), true));
    build_.replace(terminator, Op::OpBranch, {way_out(loop, block.id())});
  }

  bool is_within(Id label, const Construct& loop) const {
    const Construct* around = constructs_.around(label);
    while (around != nullptr && around != &loop) around = around->parent;
    return around != nullptr || label == loop.header;
  }

  void add_guard(const Construct& loop, const spirv::ControlFlow& flow) {
    const Guard& guard = guards_.at(&loop);
    module_.set_operand(*blocks_.at(loop.header)->instructions().last()->previous(), 0, guard.label);
    for (const Id from : flow.predecessors(loop.merge)) {
      if (!is_within(from, loop)) continue;
      Instruction& branch = *blocks_.at(from)->instructions().last();
      spirv::for_each_id_operand(module_, branch, [&](size_t index) {
        if (branch.id_operand(index) == loop.merge) module_.set_operand(branch, index, guard.label);
      });
    }

    build_.begin_block(function_, guard.label);
    for (Instruction& phi : blocks_.at(loop.merge)->instructions()) {
      if (phi.opcode() != Op::OpPhi) continue;
      spirv::Operands inside;
      spirv::Operands outside;
      for (size_t at = 0; at < phi.operand_count(); at += 2) {
        (is_within(phi.id_operand(at + 1), loop) ? inside : outside).add_all(phi.operands().subspan(at, 2));
      }
      for (const Id from : guard.returning) inside.add(build_.undefined(phi.type())).add(from);
      build_.replace(phi, Op::OpPhi, outside.add(build_.emit(Op::OpPhi, phi.type(), inside)).add(guard.label));
    }
    build_.emit(Op::OpBranchConditional, {build_.load(flag_), way_out(loop_of(loop.parent), guard.label), loop.merge});
  }

  void wrap_in_loop() {
    Block& body = function_.blocks().front();
    const auto add_first_block = [&]() -> Block& {
      Block& block = function_.blocks().emplace_front(module_.create(Op::OpLabel, Id::none, module_.new_id(), {}));
      build_.append_to(block);
      return block;
    };
    const Id never = module_.new_id();
    const Id header = add_first_block().id();
    build_.emit(Op::OpLoopMerge, {exit_, never, spv::LoopControlMask::MaskNone});
    build_.emit(Op::OpBranch, {body.id()});

    Block& first = add_first_block();
    for (auto at = body.instructions().begin(); at != body.instructions().end();) {
      Instruction& instruction = *at++;
      if (instruction.opcode() != Op::OpVariable && !is_debug_op(module_, instruction, DebugOp::function_definition)) {
        continue;
      }
      body.instructions().remove(instruction);
      first.instructions().push_back(instruction);
    }
    build_.emit(Op::OpBranch, {header});
    build_.begin_block(function_, never);
    build_.emit(Op::OpBranch, {header});
  }

  spirv::Builder& build_;
  spirv::Module& module_;
  spirv::Function& function_;
  const spirv::Constructs constructs_;
  std::unordered_map<Id, Block*> blocks_;
  std::unordered_map<const Construct*, Guard> guards_;
  Id exit_ = Id::none;
  Id flag_ = Id::none;
  Id result_ = Id::none;
};

class DominanceRepair {
 public:
  DominanceRepair(spirv::Builder& build, const PlainTypes& plain, spirv::Function& function)
      : build_(build), module_(build.module()), plain_(plain), function_(function), flow_(module_, function) {}

  Result<> run() {
    order_blocks();
    for (Block& block : function_.blocks()) {
      homes_.emplace(block.id(), &block);
      for (Instruction& instruction : block.instructions()) {
        if (instruction.type() != Id::none) homes_.emplace(instruction.result(), &block);
        unchecked_.emplace_back(&block, &instruction);
      }
    }
    while (!unchecked_.empty()) {
      const auto [block, user] = unchecked_.back();
      unchecked_.pop_back();
      LW_TRY(check(*block, *user));
    }
    return {};
  }

 private:
  void order_blocks() {
    std::unordered_set<Id> seen = {Id::none};
    const bool is_in_order = std::ranges::all_of(function_.blocks(), [&](const Block& block) {
      seen.insert(block.id());
      return seen.contains(flow_.immediate_dominator(block.id()));
    });
    if (is_in_order) return;
    std::unordered_map<Id, size_t> ranks;
    for (const Id label : flow_.reverse_post_order()) ranks.emplace(label, ranks.size());
    const auto rank = [&](const Block& block) {
      return ranks.contains(block.id()) ? ranks.at(block.id()) : ranks.size();
    };
    function_.blocks().sort([&](const Block& a, const Block& b) { return rank(a) < rank(b); });
  }

  Result<> check(Block& block, Instruction& user) {
    std::vector<size_t> indices;
    spirv::for_each_id_operand(module_, user, [&](size_t index) { indices.push_back(index); });
    for (const size_t index : indices) {
      const auto home = homes_.find(user.id_operand(index));
      if (home == homes_.end() || module_.at(home->first).opcode() == Op::OpLabel) continue;
      Instruction& value = module_.at(home->first);
      Block& place = user.opcode() == Op::OpPhi ? *homes_.at(user.id_operand(index + 1)) : block;
      if (home->second == &place) continue;
      const bool arrives = !flow_.is_reachable(place.id()) || flow_.dominates(home->second->id(), place.id());
      if (arrives && value.opcode() != Op::OpSampledImage) continue;

      Instruction* position = user.opcode() == Op::OpPhi ? place.instructions().last() : &user;
      if (position == place.instructions().last() && place.merge() != nullptr) position = position->previous();
      module_.set_operand(user, index, LW_TRY(bring(value, place, *position)));
    }
    return {};
  }

  Result<Id> bring(Instruction& value, Block& place, Instruction& position) {
    if (!plain_.contains(value.type()) && can_repeat(value)) {
      Instruction& copy = place.instructions().insert_before(&position, duplicate(module_, value));
      unchecked_.emplace_back(&place, &copy);
      return copy.result();
    }
    if (!can_be_in_variable(module_, plain_, value.type())) {
      return unsupported(module_.location_of(value), "cannot inline {}: no variable can carry {} past an early return",
                         module_.describe(function_.id()), module_.describe(value.result()));
    }
    const Id carrier = carrier_of(value);
    build_.insert_before(place, position);
    const Id loaded = build_.load(carrier);
    if (module_.decoration(value.result(), spv::Decoration::NonUniform)) {
      build_.decorate(loaded, spv::Decoration::NonUniform);
    }
    return loaded;
  }

  // Whether it gives the same pointer or handle wherever it is executed.
  bool can_repeat(const Instruction& value) const {
    switch (value.opcode()) {
      case Op::OpAccessChain:
      case Op::OpInBoundsAccessChain:
      case Op::OpPtrAccessChain:
      case Op::OpCopyObject:
      case Op::OpImage:
      case Op::OpImageTexelPointer:
      case Op::OpSampledImage: return true;
      case Op::OpLoad:
        return spv::StorageClass{module_.at(module_.at(value.id_operand(0)).type()).operand(0)} ==
               spv::StorageClass::UniformConstant;
      default: return false;
    }
  }

  Id carrier_of(Instruction& value) {
    Id& carrier = carriers_[value.result()];
    if (carrier != Id::none) return carrier;
    carrier = add_carrier(build_, function_, value.type());
    Block& home = *homes_.at(value.result());
    build_.insert_before(home, home.merge() ? *home.instructions().last()->previous() : *home.instructions().last());
    build_.store(carrier, value.result());
    return carrier;
  }

  spirv::Builder& build_;
  spirv::Module& module_;
  const PlainTypes& plain_;
  spirv::Function& function_;
  const spirv::ControlFlow flow_;
  std::unordered_map<Id, Block*> homes_;  // of labels and values
  std::unordered_map<Id, Id> carriers_;
  std::vector<std::pair<Block*, Instruction*>> unchecked_;
};

}  // namespace

Result<bool> make_single_return(spirv::Builder& build, const PlainTypes& plain, spirv::Function& function) {
  const size_t blocks = function.blocks().size();
  if (!ReturnMerger(build, function).run(plain)) return false;
  if (function.blocks().size() != blocks) LW_TRY(repair_dominance(build, plain, function));
  return true;
}

Result<> repair_dominance(spirv::Builder& build, const PlainTypes& plain, spirv::Function& function) {
  return DominanceRepair(build, plain, function).run();
}

}  // namespace lanewise::passes
