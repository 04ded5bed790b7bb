// The builder's structured control flow and phis.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include <lanewise/spirv/constants.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/builder_state.h"
#include "spirv/fold.h"

namespace lanewise::spirv {

// One selection or loop in the making. It lifts off the rest of the block that it starts in, and close() puts that in
// the merge block. Each block goes right after the one before, which keeps dominators first.
class Builder::Construct {
 public:
  explicit Construct(Builder& build) : build_(build), start_(build.current_block()), outer_(build.state_->exits) {}

  bool open() {
    if (!build_.is_open()) return refuse("control flow needs a block that has not ended");
    if (build_.position_ != nullptr && !lift_rest()) return false;
    ++build_.state_->open_constructs;
    return true;
  }

  // Goes on to `next` unless the block has ended, and gives the block that did so.
  Id leave(Id next) {
    if (!build_.is_open()) return Id::none;
    build_.place(spv::Op::OpBranch, Id::none, false, words_of(next));
    return build_.current_block();
  }

  void begin(Id label, const Code& code = {}) {
    const State::Place last = current_place();
    Instruction& definition = build_.module_.create(spv::Op::OpLabel, Id::none, label, {});
    const auto block = last.function->blocks().emplace(std::next(last.block), definition);
    build_.state_->places[&*block] = {label, last.function, block};
    build_.append_to(*block);
    if (code) code();
  }

  void close(Id merge) {
    build_.state_->exits = outer_;
    --build_.state_->open_constructs;
    begin(merge);
    if (rest_.empty()) return;
    Block& block = *build_.block_;
    for (const Instruction& instruction : rest_) build_.state_->moved[&instruction] = &block;
    block.instructions() = std::move(rest_);
    build_.position_ = block.instructions().first();
    const Instruction& last = block.terminator();
    for_each_id_operand(build_.module_, last, [&](size_t index) { rename_predecessor(last.id_operand(index), merge); });
  }

  // For phis in the current block that name the block where this began.
  void enter_from(Id predecessor) { rename_predecessor(build_.current_block(), predecessor); }

 private:
  bool lift_rest() {
    for (const Instruction* at = build_.position_; at != nullptr; at = at->next()) {
      if (at->opcode() != spv::Op::OpPhi && at->opcode() != spv::Op::OpVariable) continue;
      return refuse(fmt::format("control flow cannot come before an {} in its block", opcode_name(at->opcode())));
    }
    InstructionList& code = build_.block_->instructions();
    Instruction* merge = build_.block_->merge() != nullptr ? code.last()->previous() : nullptr;
    const bool is_loop_header = merge != nullptr && merge->opcode() == spv::Op::OpLoopMerge;
    if (is_loop_header && forks_inside_loop(*merge)) {
      return refuse("control flow cannot go in a loop's header that chooses between two blocks of its body");
    }
    // A selection's merge instruction stays with its branch, and a loop's with its header.
    Instruction* at = std::exchange(build_.position_, nullptr);
    if (at == code.last() && merge != nullptr) at = merge;
    while (at != nullptr) {
      Instruction& moved = *std::exchange(at, at->next());
      if (is_loop_header && &moved == merge) continue;
      code.remove(moved);
      rest_.push_back(moved);
    }
    if (!is_loop_header) return true;
    const Id body = build_.module_.new_id();
    if (merge->id_operand(1) == start_) build_.module_.set_operand(*merge, 1, body);
    leave(body);
    begin(body);
    return true;
  }

  // Anywhere but in the header, such a branch would need a merge block of its own.
  static bool forks_inside_loop(const Instruction& merge) {
    const Instruction& branch = *merge.next();
    if (branch.opcode() != spv::Op::OpBranchConditional) return false;
    const auto is_inside = [&](Id target) { return target != merge.id_operand(0) && target != merge.id_operand(1); };
    return is_inside(branch.id_operand(1)) && is_inside(branch.id_operand(2));
  }

  bool refuse(std::string message) {
    build_.mistake(std::move(message));
    return false;
  }

  State::Place current_place() { return *place_of(*build_.block_); }

  const State::Place* place_of(const Block& block) {
    auto& places = build_.state_->places;
    if (places[&block].label != block.id()) index_blocks();
    LW_ASSERT(places[&block].label == block.id());
    return &places[&block];
  }

  void index_blocks() {
    for (Function& function : build_.module_.functions()) {
      for (auto block = function.blocks().begin(); block != function.blocks().end(); ++block) {
        build_.state_->places[&*block] = {block->id(), &function, block};
      }
    }
  }

  // A successor is nearly always close after its predecessor, so the search starts there and wraps round.
  void rename_predecessor(Id successor, Id renamed) {
    const Instruction* label = build_.module_.find(successor);
    if (label == nullptr || label->opcode() != spv::Op::OpLabel) return;
    const State::Place here = current_place();
    std::list<Block>& blocks = here.function->blocks();
    auto block = std::ranges::find(here.block, blocks.end(), successor, &Block::id);
    if (block == blocks.end()) block = std::ranges::find(blocks, successor, &Block::id);
    if (block == blocks.end()) return;
    for (Instruction& phi : block->instructions()) {
      for (size_t index = 1; phi.opcode() == spv::Op::OpPhi && index < phi.operand_count(); index += 2) {
        if (phi.id_operand(index) == start_) build_.module_.set_operand(phi, index, renamed);
      }
    }
  }

  Builder& build_;
  Id start_;
  State::Exits outer_;
  InstructionList rest_;
};

// A block that nothing reaches, as after an `if` whose sides both return, needs no end from the caller.
void Builder::end_open_blocks(Function& function) {
  const auto has_ended = [](const Block& block) {
    return !block.instructions().empty() && is_terminator(block.terminator().opcode());
  };
  if (std::ranges::all_of(function.blocks(), has_ended)) return;
  std::unordered_map<Id, Block*> unreached;
  for (Block& block : function.blocks()) unreached[block.id()] = &block;
  std::vector<const Block*> reached;
  const auto reach = [&](Id label) {
    if (const auto found = unreached.extract(label)) reached.push_back(found.mapped());
  };
  reach(function.blocks().front().id());
  while (!reached.empty()) {
    const Block& block = *reached.back();
    reached.pop_back();
    if (!has_ended(block)) {
      mistake(fmt::format("block {} of function {} does not end in a branch or a return", module_.describe(block.id()),
                          module_.describe(function.id())));
      return;
    }
    for_each_id_operand(module_, block.terminator(),
                        [&](size_t index) { reach(block.terminator().id_operand(index)); });
  }
  for (Block& block : function.blocks()) {
    if (!has_ended(block))
      block.instructions().push_back(module_.create(spv::Op::OpUnreachable, Id::none, Id::none, {}));
  }
}

BranchEnds Builder::if_(Id condition, const Code& if_true, const Code& if_false) {
  Construct selection(*this);
  if (!selection.open()) return {};
  const Id first = module_.new_id();
  const Id second = module_.new_id();
  const Id merge = if_false ? module_.new_id() : second;
  emit(spv::Op::OpSelectionMerge, {merge, spv::SelectionControlMask::MaskNone});
  emit(spv::Op::OpBranchConditional, {condition, first, second});
  BranchEnds ends{Id::none, current_block()};
  selection.begin(first, if_true);
  ends.if_true = selection.leave(merge);
  if (if_false) {
    selection.begin(second, if_false);
    ends.if_false = selection.leave(merge);
  }
  selection.close(merge);
  return ends;
}

void Builder::loop(const LoopCode& code) {
  Construct cycle(*this);
  if (!cycle.open()) return;
  const Id header = module_.new_id();
  const Id first = module_.new_id();
  const Id step = module_.new_id();
  const Id merge = module_.new_id();
  state_->exits = {};
  const Id entry = cycle.leave(header);
  cycle.begin(header, code.phis);
  cycle.enter_from(entry);
  if (current_block() != header) mistake("control flow cannot go in a loop's header");
  emit(spv::Op::OpLoopMerge, {merge, step, spv::LoopControlMask::MaskNone});
  cycle.leave(first);

  cycle.begin(first);
  state_->exits = {merge, step};
  if (code.condition) {
    const Id body = module_.new_id();
    emit(spv::Op::OpBranchConditional, {code.condition(), body, merge});
    cycle.begin(body);
  }
  if (code.body) code.body();
  cycle.leave(step);

  state_->exits = {};
  cycle.begin(step, code.step);
  if (code.repeat_if) {
    emit(spv::Op::OpBranchConditional, {code.repeat_if(), header, merge});
  } else {
    emit(spv::Op::OpBranch, {header});
  }
  cycle.close(merge);
}

void Builder::for_range(Id first, Id end, const std::function<void(Id index)>& body) {
  const Id type = type_of(first);
  const Id before = current_block();
  Id index = Id::none;
  loop({.phis = [&] { index = phi(type, {{first, before}}); },
        .condition = [&] { return less(index, end); },
        .body = [&] { body(index); },
        .step = [&] { add_incoming(index, {add(index, constant(type, 1)), current_block()}); }});
}

void Builder::switch_(Id selector, const std::vector<SwitchCase>& cases) {
  const Instruction* type = module_.find(type_of(selector));
  if (type == nullptr || type->opcode() != spv::Op::OpTypeInt) {
    mistake(fmt::format("the selector {} is not an integer", module_.describe(selector)));
    return;
  }
  Construct selection(*this);
  if (!selection.open()) return;
  std::vector<Id> labels(cases.size() + 1);
  std::ranges::generate(labels, [&] { return module_.new_id(); });
  const Id merge = labels.back();
  Id otherwise = merge;
  Operands targets;
  std::unordered_set<uint64_t> seen;
  for (size_t index = 0; index < cases.size(); ++index) {
    if (cases[index].values.empty() && std::exchange(otherwise, labels[index]) != merge)
      mistake("a switch has two defaults");
    for (const int64_t value : cases[index].values) {
      const auto bits = static_cast<uint64_t>(value);
      if (truncate(bits, width_of(*type)) != bits && sign_extend(bits, width_of(*type)) != value) {
        mistake(fmt::format("the case {} does not fit the selector's {} bits", value, width_of(*type)));
      }
      if (!seen.insert(truncate(bits, width_of(*type))).second)
        mistake(fmt::format("a switch has the case {} twice", value));
      targets.add_all(literal_of(*type, bits)).add(labels[index]);
    }
  }
  emit(spv::Op::OpSelectionMerge, {merge, spv::SelectionControlMask::MaskNone});
  emit(spv::Op::OpSwitch, Operands{selector, otherwise}.add_all(targets));
  state_->exits.on_break = merge;
  for (size_t index = 0; index < cases.size(); ++index) {
    selection.begin(labels[index], cases[index].body);
    selection.leave(cases[index].falls_through ? labels[index + 1] : merge);
  }
  selection.close(merge);
}

void Builder::break_() {
  if (state_->exits.on_break == Id::none) mistake("break_() is outside the body of a loop or a switch");
  emit(spv::Op::OpBranch, {state_->exits.on_break});
}

void Builder::continue_() {
  if (state_->exits.on_continue == Id::none) mistake("continue_() is outside the body of a loop");
  emit(spv::Op::OpBranch, {state_->exits.on_continue});
}

void Builder::return_(Id value) {
  if (value == Id::none) return emit(spv::Op::OpReturn);
  emit(spv::Op::OpReturnValue, {value});
}

Id Builder::phi(Id type, const std::vector<Incoming>& incoming) {
  Operands operands;
  for (const Incoming& each : incoming) {
    if (each.block != Id::none) operands.add(each.value).add(each.block);
  }
  Instruction* const resume = position_;
  if (block_ != nullptr) position_ = block_->instructions().first();
  const Id result = emit(spv::Op::OpPhi, type, operands);
  position_ = resume;
  return result;
}

void Builder::add_incoming(Id phi, Incoming incoming) {
  if (incoming.block == Id::none) return;
  const Instruction* known = module_.find(phi);
  if (known == nullptr || known->opcode() != spv::Op::OpPhi) {
    mistake(fmt::format("{} is not a phi", module_.describe(phi)));
    return;
  }
  replace(module_.at(phi), spv::Op::OpPhi,
          Operands().add_all(known->operands()).add(incoming.value).add(incoming.block));
}

}  // namespace lanewise::spirv
