// Decodes the entry point and all that it calls, block by block.
//
// A phi has a second set of rows, which each edge into its block fills. So the phis of a block take their values all at
// once, and a lane that has left a loop keeps the values that it left with.
#include <algorithm>

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "back/reference/branches.h"
#include "back/reference/families.h"
#include "back/reference/structure.h"
#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/switch_cases.h"

namespace lanewise::reference {
namespace {

void take_incoming(Context& context, const Operation& op) { context.move(op.result, op.operands[0], context.active()); }

// The line that is in force after an instruction.
const spirv::Instruction* line_after(const spirv::Module& module, const spirv::Instruction& instruction,
                                     const spirv::Instruction* line) {
  if (instruction.opcode() == spv::Op::OpLine) return &instruction;
  if (instruction.opcode() == spv::Op::OpNoLine) return nullptr;
  if (instruction.opcode() != spv::Op::OpExtInst) return line;
  if (module.at(instruction.id_operand(0)).string_operand(0) != "NonSemantic.Shader.DebugInfo.100") return line;
  const uint32_t number = instruction.operand(1);
  if (number == NonSemanticShaderDebugInfo100DebugLine && instruction.operand_count() > 5) return &instruction;
  return number == NonSemanticShaderDebugInfo100DebugNoLine ? nullptr : line;
}

class FlowDecoder {
 public:
  explicit FlowDecoder(Decoder& decoder) : decoder_(decoder), module_(decoder.module) {}

  void decode_all() {
    const spirv::Id entry = decoder_.program.entry.function;
    need_function(entry);
    for (size_t index = 0; index < functions_.size() && !decoder_.error(); ++index) {
      decode_function(module_.function(functions_[index]));
    }
    if (decoder_.error()) return;
    decode_start(entry);
    add_callees(costs_.at(entry), 0);
  }

 private:
  // The limits are those of the fast device, which inlines every call.
  struct Cost {
    uint64_t operations = 0;
    uint32_t depth = 0;
    std::vector<std::pair<spirv::Id, uint32_t>> calls;  // with the depth of each; none once they are added in
  };

  struct Incoming {
    Value rows;
    spirv::Id value;
  };

  Label label_of(spirv::Id id) {
    std::vector<uint32_t>& labels = decoder_.program.labels;
    const auto [known, is_new] = labels_.try_emplace(id, static_cast<Label>(labels.size()));
    if (is_new) labels.push_back(0);
    return known->second;
  }

  void place_label(spirv::Id id) {
    const Label label = label_of(id);
    decoder_.program.labels[static_cast<size_t>(label)] = decoder_.program.operations.size();
  }

  void need_function(spirv::Id id) {
    if (costs_.try_emplace(id).second) functions_.push_back(id);
  }

  // It comes last, once it is known which variables are used. An initialiser may add one more.
  void decode_start(spirv::Id entry) {
    Program& program = decoder_.program;
    program.start = program.operations.size();
    for (size_t index = 0; index < program.variables.size(); ++index) {
      if (program.variables[index].storage != spv::StorageClass::Private) continue;
      const spirv::Instruction& variable = module_.at(program.variables[index].id);
      decoder_.begin(variable, nullptr);
      emit_initialization(decoder_, variable);
    }
    const spirv::Function& function = module_.function(entry);
    decoder_.begin(function.definition(), nullptr);
    decoder_.emit_with<call_function>(Call{label_of(entry)}).role = Role::calls;
    decoder_.begin(function.end_marker(), nullptr);
    decoder_.emit(end_invocations);
  }

  void add_callees(Cost& cost, uint32_t depth_outside) {
    const auto is_too_deep = [&] { return depth_outside + cost.depth >= limits::nesting_depth; };
    for (const auto& [function, depth] : cost.calls) {
      if (is_too_deep() || decoder_.error()) break;
      Cost& callee = costs_.at(function);
      add_callees(callee, depth_outside + depth + 1);
      cost.operations = spirv::saturating_add(cost.operations, callee.operations);
      cost.depth = std::max(cost.depth, depth + 1 + callee.depth);
    }
    cost.calls.clear();
    if (is_too_deep()) {
      decoder_.exceed(fmt::format("selections, loops and calls are nested more than {} deep", limits::nesting_depth));
    }
    if (cost.operations > limits::inlined_operations) decoder_.exceed_operations();
  }

  void decode_function(const spirv::Function& function) {
    decoder_.begin(function.definition(), nullptr);
    if (function.blocks().empty()) return decoder_.refuse("a function with no body");
    structure_.emplace(module_, function);
    cost_ = &costs_.at(function.id());
    const uint64_t spent_before = decoder_.spent();
    for (const spirv::Block& block : function.blocks()) gather_phis(block);

    place_label(function.id());
    for (const spirv::Block& block : function.blocks()) {
      if (structure_->is_reached(block.id())) decode_block(block);
    }
    cost_->operations = decoder_.spent() - spent_before;
  }

  void gather_phis(const spirv::Block& block) {
    for (const spirv::Instruction& phi : block.instructions()) {
      if (phi.opcode() != spv::Op::OpPhi) continue;
      const Value rows = phi_rows_[phi.result()] = decoder_.temporary(phi.type());
      for (size_t at = 0; at + 1 < phi.operand_count(); at += 2) {
        incoming_[{phi.id_operand(at + 1), block.id()}].push_back({rows, phi.id_operand(at)});
      }
    }
  }

  void decode_block(const spirv::Block& block) {
    block_ = block.id();
    place_label(block_);
    cost_->depth = std::max(cost_->depth, structure_->depth(block_));
    const spirv::Instruction* line = nullptr;
    for (const spirv::Instruction& instruction : block.instructions()) {
      if (decoder_.error()) return;
      line = line_after(module_, instruction, line);
      decoder_.begin(instruction, line);
      decode_one(instruction);
    }
  }

  void decode_one(const spirv::Instruction& instruction) {
    using enum spv::Op;
    switch (instruction.opcode()) {
      case OpPhi:
        decoder_.emit(take_incoming, decoder_.result(), {phi_rows_.at(instruction.result())}).role = Role::moves;
        break;
      case OpSelectionMerge: decoder_.emit_with<open_selection>(label_of(instruction.id_operand(0))); break;
      case OpLoopMerge:
        decoder_.emit_with<open_iteration>(
            Loop{label_of(instruction.id_operand(0)), label_of(instruction.id_operand(1))});
        break;
      case OpBranch: decoder_.emit_with<take_edge>(edge_to(instruction.id_operand(0))); break;
      case OpBranchConditional: decode_fork(instruction.id_operand(1), instruction.id_operand(2)); break;
      case OpSwitch: decode_switch(instruction); break;
      case OpFunctionCall: decode_call(module_.function(instruction.id_operand(0))); break;
      case OpReturn: decoder_.emit(return_to_caller).role = Role::returns; break;
      case OpReturnValue: decoder_.emit(return_to_caller, {}, {decoder_.argument(0)}).role = Role::returns; break;
      case OpUnreachable: decoder_.emit(end_invocations); break;
      case OpControlBarrier: decode_barrier(instruction.id_operand(0)); break;
      default: decode_instruction(decoder_);
    }
  }

  void decode_barrier(spirv::Id scope) {
    const auto reach = static_cast<spv::Scope>(module_.scalar_constant_bits(scope).value_or(0));
    decoder_.emit_with<reach_barrier>(reach).role = Role::synchronizes;
  }

  Edge edge_to(spirv::Id target) {
    Edge edge = {label_of(target), structure_->is_meeting_point(target)};
    for (const Incoming& incoming : incoming_[{block_, target}]) {
      edge.moves.push_back({incoming.rows, decoder_.value(incoming.value)});
    }
    return edge;
  }

  void decode_fork(spirv::Id if_true, spirv::Id if_false) {
    if (if_true == if_false) {
      decoder_.emit_with<take_edge>(edge_to(if_true));
    } else {
      Fork fork = {edge_to(if_true), edge_to(if_false)};
      decoder_.emit_with<take_fork>(std::move(fork), {}, {decoder_.argument(0)}).role = Role::decides;
    }
  }

  void decode_switch(const spirv::Instruction& instruction) {
    const Structure::SwitchTargets targets = structure_->switch_targets(block_);
    std::vector<spirv::Id> order(targets.cases.rbegin(), targets.cases.rend());
    order.insert(order.end(), targets.exits.begin(), targets.exits.end());

    Switch choice = {.exit_count = targets.exits.size()};
    std::unordered_map<spirv::Id, uint32_t> edge_index;
    for (const spirv::Id target : order) {
      edge_index[target] = choice.edges.size();
      choice.edges.push_back(edge_to(target));
    }
    choice.default_edge = edge_index.at(instruction.id_operand(1));
    for (const spirv::CaseTarget& each : cases_of(module_, instruction)) {
      choice.edge_by_literal.emplace_back(each.literal, edge_index.at(each.target));
    }
    std::ranges::sort(choice.edge_by_literal);
    decoder_.emit_with<take_switch>(std::move(choice), {}, {decoder_.argument(0)}).role = Role::decides;
  }

  void decode_call(const spirv::Function& callee) {
    need_function(callee.id());
    cost_->calls.emplace_back(callee.id(), structure_->depth(block_));
    Call call = {label_of(callee.id())};
    for (const spirv::Id parameter : callee.parameters()) {
      call.arguments.push_back({decoder_.value(parameter), decoder_.argument(1 + call.arguments.size())});
    }
    decoder_.emit_with<call_function>(std::move(call), decoder_.result()).role = Role::calls;
  }

  Decoder& decoder_;
  const spirv::Module& module_;
  std::vector<spirv::Id> functions_;
  std::unordered_map<spirv::Id, Cost> costs_;
  std::unordered_map<spirv::Id, Label> labels_;
  std::unordered_map<spirv::Id, Value> phi_rows_;
  std::map<std::pair<spirv::Id, spirv::Id>, std::vector<Incoming>> incoming_;  // by the two ends of an edge

  // Of the function and the block at hand.
  std::optional<Structure> structure_;
  Cost* cost_ = nullptr;
  spirv::Id block_ = spirv::Id::none;
};

}  // namespace

Result<> decode(Program& program) {
  Decoder decoder(program, LW_TRY(spirv::Constants::evaluate(program.module)));
  FlowDecoder(decoder).decode_all();
  if (decoder.error()) return *decoder.error();
  return {};
}

}  // namespace lanewise::reference
