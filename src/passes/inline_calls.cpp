// Calls are expanded from the top down, so the work is in proportion to the result. Functions that are then no longer
// needed are removed.
//
// A call stays where SPIR-V has no other way to say it: the callee has no body, or its returns choose between opaque
// values, or it ends the invocation and is called from a continue construct, which must reach its back edge.
#include <algorithm>
#include <array>
#include <unordered_set>

#include <lanewise/passes.h>
#include <lanewise/spirv/control_flow.h>
#include <lanewise/spirv/io.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "base/limits.h"
#include "passes/cloning.h"
#include "passes/single_return.h"

namespace lanewise::passes {
namespace {

using spirv::Block;
using spirv::Id;
using spirv::Instruction;
using spv::Op;

std::unordered_set<Id> blocks_in_continue_constructs(const spirv::Module& module, const spirv::Function& function) {
  const spirv::Constructs constructs(module, function);
  std::unordered_set<const spirv::Construct*> continuing;
  for (const spirv::Construct& each : constructs.all()) {
    if (each.kind == spirv::Construct::Kind::loop_continue || continuing.contains(each.parent))
      continuing.insert(&each);
  }
  std::unordered_set<Id> labels;
  for (const Block& block : function.blocks()) {
    if (continuing.contains(constructs.around(block.id()))) labels.insert(block.id());
  }
  return labels;
}

bool returns_to_caller(Op opcode) { return opcode == Op::OpReturn || opcode == Op::OpReturnValue; }

// What is known of a function that has been made ready to be copied.
struct Inlinable {
  bool ends_invocation = false;
  std::unordered_set<Id> continuing;
};
using Inlinables = std::unordered_map<Id, Inlinable>;

// Expands the calls in one function, and those that this brings in.
class CallExpander {
 public:
  CallExpander(spirv::Builder& build, const Inlinables& callees, spirv::Function& function)
      : build_(build), module_(build.module()), callees_(callees), function_(function) {}

  bool run() {
    continuing_ = blocks_in_continue_constructs(module_, function_);
    for (auto block = function_.blocks().begin(); block != function_.blocks().end(); ++block) expand_in(block);
    for (Block& block : function_.blocks()) {
      for (Instruction& phi : block.instructions()) {
        for (size_t at = 1; phi.opcode() == Op::OpPhi && at < phi.operand_count(); at += 2) {
          module_.set_operand(phi, at, renamed(phi.id_operand(at), last_pieces_));
        }
      }
    }
    return has_changed_;
  }

 private:
  using Position = std::list<Block>::iterator;

  void expand_in(Position block) {
    markers_ = {};
    for (Instruction* at = block->instructions().first(); at != nullptr;) {
      note_marker(*at);
      if (!can_expand(*at, *block)) {
        at = at->next();
        continue;
      }
      has_changed_ = true;
      if (block->merge() != nullptr && block->merge()->opcode() == Op::OpLoopMerge) return empty_loop_header(block);
      at = expand(block, *at);
    }
  }

  bool can_expand(const Instruction& call, const Block& block) const {
    if (call.opcode() != Op::OpFunctionCall) return false;
    const auto callee = callees_.find(call.id_operand(0));
    return callee != callees_.end() && !(callee->second.ends_invocation && continuing_.contains(block.id()));
  }

  void note_marker(const Instruction& instruction) {
    const auto is = [&](DebugOp op) { return is_debug_op(module_, instruction, op); };
    if (is(DebugOp::scope) || is(DebugOp::no_scope)) markers_[0] = &instruction;
    if (is(DebugOp::line) || is(DebugOp::no_line)) markers_[1] = &instruction;
    if (instruction.opcode() == Op::OpLine || instruction.opcode() == Op::OpNoLine) markers_[2] = &instruction;
  }

  Position add_block(Position before, Id label, bool is_continuing) {
    if (is_continuing) continuing_.insert(label);
    return function_.blocks().emplace(before, module_.create(Op::OpLabel, Id::none, label, {}));
  }

  // Moves `first` and all after it to a new block, and leaves the old one with no terminator.
  Position split(Position block, Instruction& first) {
    const Position rest = add_block(std::next(block), module_.new_id(), continuing_.contains(block->id()));
    std::swap(rest->instructions(), block->instructions());
    std::swap(rest->trailer(), block->trailer());
    while (rest->instructions().first() != &first) {
      Instruction& moved = *rest->instructions().first();
      rest->instructions().remove(moved);
      block->instructions().push_back(moved);
    }
    const Id whole = renamed(block->id(), first_pieces_);
    first_pieces_[rest->id()] = whole;
    last_pieces_[whole] = rest->id();
    return rest;
  }

  // The back edge must arrive at the block that has the OpLoopMerge, so the header's code moves into the loop.
  void empty_loop_header(Position header) {
    Instruction* first = header->instructions().first();
    for (Instruction& each : header->instructions()) {
      if (each.opcode() == Op::OpPhi) first = each.next();
    }
    const Position body = split(header, *first);
    Instruction& branch = *body->instructions().last();
    Instruction& merge = *branch.previous();
    body->instructions().remove(merge);
    header->instructions().push_back(merge);
    build_.append_to(*header);
    build_.emit(Op::OpBranch, {body->id()});

    const std::vector<Id> targets = spirv::branch_targets(module_, branch);
    const auto leaves = [&](Id target) { return target == merge.id_operand(0) || target == merge.id_operand(1); };
    if (targets.front() != targets.back() && std::ranges::none_of(targets, leaves)) {
      const Position unreached = add_block(std::next(body), module_.new_id(), false);
      build_.append_to(*unreached);
      build_.emit(Op::OpUnreachable);
      build_.insert_before(*body, branch);
      build_.emit(Op::OpSelectionMerge, {unreached->id(), spv::SelectionControlMask::MaskNone});
    }
    if (merge.id_operand(1) == header->id()) {
      module_.set_operand(merge, 1, body->id());
      continuing_.insert(body->id());
    }
  }

  // New ids for all that the callee defines, and the arguments for its parameters.
  Renaming rename_for(Block& block, Instruction& call, const spirv::Function& callee) {
    Renaming renaming;
    size_t operand = 1;
    for (const Id parameter : callee.parameters()) {
      Id& argument = renaming[parameter] = call.id_operand(operand++);
      if (!module_.decoration(parameter, spv::Decoration::NonUniform)) continue;
      build_.insert_before(block, call);
      argument = build_.emit(Op::OpCopyObject, module_.at(parameter).type(), {argument});
      build_.decorate(argument, spv::Decoration::NonUniform);
    }
    for (const Block& original : callee.blocks()) {
      renaming[original.id()] = module_.new_id();
      for (const Instruction& each : original.instructions()) {
        if (each.result() != Id::none) renaming[each.result()] = module_.new_id();
      }
    }
    return renaming;
  }

  // Copies all but a return to just before `position`, or to the end if that is null.
  void copy_code(const Block& original, const Renaming& renaming, Block& block, Instruction* position) {
    for (const Instruction& each : original.instructions()) {
      if (returns_to_caller(each.opcode()) || is_debug_op(module_, each, DebugOp::function_definition)) continue;
      Instruction& copy = copy_renamed(module_, each, renaming, module_);
      if (each.result() != Id::none) copy_annotations(module_, each.result(), copy.result());
      if (each.opcode() != Op::OpVariable) {
        block.instructions().insert_before(position, copy);
        continue;
      }
      // An initialiser applies at every call, and the caller's variables are made only once.
      if (copy.operand_count() > 1) {
        const spirv::Operands store = {copy.result(), copy.operand(1)};
        block.instructions().insert_before(position, module_.create(Op::OpStore, Id::none, Id::none, store));
        build_.replace(copy, Op::OpVariable, {copy.operand(0)});
      }
      spirv::InstructionList& entry = function_.blocks().front().instructions();
      entry.insert_before(entry.first(), copy);
    }
  }

  // Gives the next instruction of `block` to look at, or null if the callee's code is in the blocks after it.
  Instruction* expand(Position block, Instruction& call) {
    const spirv::Function& callee = module_.function(call.id_operand(0));
    const Renaming renaming = rename_for(*block, call, callee);
    if (callee.blocks().size() == 1) {
      Instruction* before = call.previous();
      copy_code(callee.blocks().front(), renaming, *block, &call);
      finish(*block, call, callee.blocks().front().terminator(), renaming);
      return before != nullptr ? before->next() : block->instructions().first();
    }

    const Position rest = split(block, call);
    build_.append_to(*block);
    build_.emit(Op::OpBranch, {renaming.at(callee.blocks().front().id())});
    const Instruction* return_instruction = nullptr;
    for (const Block& original : callee.blocks()) {
      const bool is_continuing =
          continuing_.contains(block->id()) || callees_.at(callee.id()).continuing.contains(original.id());
      const Position copy = add_block(rest, renaming.at(original.id()), is_continuing);
      copy_code(original, renaming, *copy, nullptr);
      if (!returns_to_caller(original.terminator().opcode())) continue;
      return_instruction = &original.terminator();
      build_.append_to(*copy);
      build_.emit(Op::OpBranch, {rest->id()});
    }
    LW_ASSERT(return_instruction != nullptr);
    finish(*rest, call, *return_instruction, renaming);
    return nullptr;
  }

  // The call's id lives on as a copy of the result, and so do its decorations.
  void finish(Block& block, Instruction& call, const Instruction& return_instruction, const Renaming& renaming) {
    for (const Instruction* marker : markers_) {
      if (marker != nullptr) block.instructions().insert_before(&call, duplicate(module_, *marker));
    }
    if (return_instruction.opcode() == Op::OpReturn) return module_.erase(block.instructions(), call);
    build_.replace(call, Op::OpCopyObject, {renamed(return_instruction.id_operand(0), renaming)});
  }

  spirv::Builder& build_;
  spirv::Module& module_;
  const Inlinables& callees_;
  spirv::Function& function_;
  std::unordered_set<Id> continuing_;
  Renaming first_pieces_;                        // of split blocks, by any later piece
  Renaming last_pieces_;                         // by the first
  std::array<const Instruction*, 3> markers_{};  // the debug scope and lines in force, to be restored after a call
  bool has_changed_ = false;
};

class ModuleInliner {
 public:
  explicit ModuleInliner(spirv::Module& module) : module_(module), build_(module), plain_(module) {}

  Result<Changed> run() {
    std::vector<Id> functions;
    for (const spirv::Function& function : module_.functions()) functions.push_back(function.id());
    functions = spirv::call_tree(module_, functions);
    for (const Id function : functions) measure(module_.function(function));
    const std::vector<uint32_t> before = spirv::write_binary(module_);
    for (const Id function : functions) {
      if (called_.contains(function)) LW_TRY(prepare(module_.function(function)));
    }
    for (size_t index = 0; index < spirv::section_count; ++index) note_needs(static_cast<spirv::Section>(index));
    for (const spirv::Function& function : module_.functions()) note_needs(function.trailer());

    // Callers first: by a function's turn, it is known whether any still needs it.
    for (auto id = functions.rbegin(); id != functions.rend(); ++id) {
      if (!is_inlined_everywhere(module_.function(*id))) LW_TRY(expand_calls(module_.function(*id)));
    }
    for (auto function = module_.functions().begin(); function != module_.functions().end();) {
      function = is_inlined_everywhere(*function) ? module_.erase(function) : std::next(function);
    }
    return spirv::changed_if(spirv::write_binary(module_) != before);
  }

 private:
  void measure(const spirv::Function& function) {
    uint64_t size = 0;
    for (const Block& block : function.blocks()) {
      for (const Instruction& instruction : block.instructions()) {
        ++size;
        if (instruction.opcode() != Op::OpFunctionCall) continue;
        called_.insert(instruction.id_operand(0));
        // Callees come first, unless the function is recursive, and then it has no end.
        const auto known = sizes_.find(instruction.id_operand(0));
        size += known != sizes_.end() ? known->second : limits::inlined_operations;
      }
    }
    sizes_[function.id()] = std::min<uint64_t>(size, limits::inlined_operations + 1);
  }

  Result<> prepare(spirv::Function& function) {
    if (function.blocks().empty() || !LW_TRY(make_single_return(build_, plain_, function))) return {};
    const bool ends_invocation = std::ranges::any_of(function.blocks(), [&](const Block& block) {
      const Op opcode = block.terminator().opcode();
      return !returns_to_caller(opcode) && opcode != Op::OpUnreachable &&
             spirv::branch_targets(module_, block.terminator()).empty();
    });
    callees_[function.id()] = {ends_invocation, blocks_in_continue_constructs(module_, function)};
    return {};
  }

  Result<> expand_calls(spirv::Function& function) {
    total_size_ += sizes_.at(function.id());
    if (total_size_ > limits::inlined_operations) {
      return unsupported(module_.origin(), "the shader has more than {} operations once its calls are inlined",
                         limits::inlined_operations);
    }
    if (CallExpander(build_, callees_, function).run()) LW_TRY(repair_dominance(build_, plain_, function));
    for (const Block& block : function.blocks()) note_needs(block.instructions());
    return {};
  }

  void note_needs(spirv::Section section) {
    if (section != spirv::Section::debug && section != spirv::Section::annotations)
      note_needs(module_.section(section));
  }

  void note_needs(const spirv::InstructionList& users) {
    for (const Instruction& user : users) {
      spirv::for_each_id_operand(module_, user, [&](size_t index) {
        if (called_.contains(user.id_operand(index))) needed_.insert(user.id_operand(index));
      });
    }
  }

  bool is_inlined_everywhere(const spirv::Function& function) const {
    const auto defines = [](const Instruction& instruction) { return instruction.result() != Id::none; };
    return callees_.contains(function.id()) && !needed_.contains(function.id()) &&
           !module_.decoration(function.id(), spv::Decoration::LinkageAttributes) &&
           std::ranges::none_of(function.trailer(), defines);
  }

  spirv::Module& module_;
  spirv::Builder build_;
  const PlainTypes plain_;
  std::unordered_set<Id> called_;
  std::unordered_set<Id> needed_;
  std::unordered_map<Id, uint64_t> sizes_;  // once inlined
  uint64_t total_size_ = 0;
  Inlinables callees_;
};

}  // namespace

Result<Changed> inline_calls(spirv::Module& module) { return ModuleInliner(module).run(); }

}  // namespace lanewise::passes
