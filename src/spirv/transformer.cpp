#include <tuple>
#include <unordered_set>
#include <utility>

#include <lanewise/spirv/transformer.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/builder_state.h"

namespace lanewise::spirv {
namespace {

// A loop's merge instruction stays behind when its block is split, so its branch is the better landmark.
Instruction* past_merge(Instruction* at) {
  return at != nullptr && at->opcode() == spv::Op::OpLoopMerge ? at->next() : at;
}

}  // namespace

Transformer& Transformer::on(spv::Op opcode, Hook hook) {
  hooks_[opcode] = std::move(hook);
  return *this;
}

Transformer& Transformer::on_other(Hook hook) {
  other_ = std::move(hook);
  return *this;
}

Result<Changed> Transformer::run() {
  LW_TRY(build_.status());
  std::vector<std::tuple<Function*, Block*, Instruction*>> matches;
  for (Function& each : build_.module().functions()) {
    for (Block& holder : each.blocks()) {
      for (Instruction& instruction : holder.instructions()) {
        if (hook_for(instruction.opcode()) != nullptr) matches.emplace_back(&each, &holder, &instruction);
      }
    }
  }
  build_.state_->moved.clear();
  for (const auto& [each, holder, instruction] : matches) {
    function_ = each;
    block_ = holder;
    LW_TRY(visit(*instruction));
  }
  if (std::exchange(reported_edits_, build_.state_->edits) == build_.state_->edits) return Changed::no;
  LW_TRY(settle_uses());
  LW_TRY(build_.finish());
  return Changed::yes;
}

Builder& Transformer::before() {
  return is_in_hook() && build_.state_->open_constructs == 0 ? stand_at(*current_) : build_;
}

Builder& Transformer::after() {
  if (!is_in_hook() || build_.state_->open_constructs > 0) return build_;
  if (following_ != nullptr) return stand_at(*following_);
  build_.append_to(holder_of(*current_));
  return build_;
}

void Transformer::replace(spv::Op opcode, const Operands& operands) {
  if (is_in_hook()) build_.replace(*current_, opcode, operands);
}

void Transformer::replace_with(Id value) {
  if (!is_in_hook() || value == current_->result()) return;
  if (build_.type_of(value) != current_->type()) {
    build_.mistake(fmt::format("{} cannot replace an {} of another type", build_.module().describe(value),
                               opcode_name(current_->opcode())));
    return;
  }
  replacements_[current_->result()] = value;
  remove();
}

void Transformer::remove() { removes_ = is_in_hook(); }

void Transformer::fail(Error error) {
  if (!failure_) failure_ = std::move(error);
}

bool Transformer::is_in_hook() {
  if (current_ == nullptr) build_.mistake("a transformer has no instruction to change outside a hook");
  return current_ != nullptr;
}

const Transformer::Hook* Transformer::hook_for(spv::Op opcode) const {
  const auto found = hooks_.find(opcode);
  const Hook& hook = found != hooks_.end() ? found->second : other_;
  return hook ? &hook : nullptr;
}

Block& Transformer::holder_of(const Instruction& instruction) const {
  const auto found = build_.state_->moved.find(&instruction);
  return found != build_.state_->moved.end() ? *found->second : *block_;
}

Builder& Transformer::stand_at(Instruction& position) {
  Instruction* at = &position;
  for (Instruction* scan = at; scan->next() != nullptr; scan = scan->next()) {
    const spv::Op opcode = scan->opcode();
    if (opcode == spv::Op::OpPhi || opcode == spv::Op::OpVariable) {
      at = scan->next();
    } else if (opcode != spv::Op::OpLine && opcode != spv::Op::OpNoLine) {
      break;
    }
  }
  if (at != &position) {
    if (after_phis_ == nullptr) after_phis_ = past_merge(at);
    at = after_phis_;
  }
  Block& holder = holder_of(*at);
  if (at == holder.instructions().last() && holder.merge() != nullptr) at = at->previous();
  build_.insert_before(holder, *at);
  return build_;
}

Result<> Transformer::visit(Instruction& instruction) {
  // An earlier hook may have erased or changed it.
  const Hook* hook = hook_for(instruction.opcode());
  const bool is_gone = instruction.next() == nullptr && !is_terminator(instruction.opcode());
  current_ = &instruction;
  following_ = past_merge(instruction.next());
  after_phis_ = nullptr;
  if (hook != nullptr && !is_gone) (*hook)(instruction);
  current_ = nullptr;
  function_ = nullptr;
  const Result<> built = build_.status();
  if (failure_) return *failure_;
  if (!built || !std::exchange(removes_, false)) return built;
  holder_of(instruction).instructions().remove(instruction);
  removed_.push_back(instruction);
  ++build_.state_->edits;
  return {};
}

Result<> Transformer::settle_uses() {
  Module& module = build_.module();
  if (!replacements_.empty()) replace_uses(module, std::exchange(replacements_, {}));
  std::unordered_set<Id> gone;
  for (const Instruction& each : removed_) {
    if (each.result() != Id::none) gone.insert(each.result());
  }
  const auto check = [&](const Instruction& user) {
    if (user.opcode() == spv::Op::OpName || section_of(user.opcode()) == Section::annotations) return;
    for (const Operand& operand : build_.state_->decoder.operands_of(user)) {
      if (operand.kind->form != OperandForm::id) continue;
      const Id used = user.id_operand(operand.first);
      if (gone.contains(used)) {
        build_.mistake(
            fmt::format("{} was removed, but an {} still uses it", module.describe(used), opcode_name(user.opcode())));
      } else if (used == user.result() && user.opcode() != spv::Op::OpPhi) {
        build_.mistake(fmt::format("an {} uses the value that it replaces", opcode_name(user.opcode())));
      }
    }
  };
  if (!gone.empty()) module.for_each_instruction(check);
  while (!removed_.empty()) module.erase(removed_, *removed_.first());
  return build_.status();
}

}  // namespace lanewise::spirv
