// Builds SSA form in the classic way: phis at the iterated dominance frontiers of the stores, then a walk down the
// dominator tree. Only the phis that a load depends on are made.
//
// A variable is promoted if it is only loaded and stored, whole or through access chains with constant indices.
#include <list>
#include <unordered_set>

#include <lanewise/passes.h>
#include <lanewise/spirv/control_flow.h>
#include <lanewise/spirv/uses.h>

#include "passes/editing.h"
#include "passes/local_values.h"

namespace lanewise::passes {
namespace {

using spirv::Block;
using spirv::Id;
using spirv::Instruction;
using spv::Op;

// Storing to a part of a value makes a whole new value, which is a bad trade for a longer array.
constexpr uint64_t longest_promoted_array = 64;

class Promoter {
 public:
  Promoter(spirv::Builder& build, const spirv::Uses& uses, spirv::Function& function,
           std::unordered_map<Id, Id>& replacements)
      : build_(build),
        module_(build.module()),
        uses_(uses),
        function_(function),
        flow_(module_, function),
        replacements_(replacements) {}

  Changed run(const PlainTypes& plain) {
    for (Block& block : function_.blocks()) {
      if (3 + 2 * flow_.predecessors(block.id()).size() > UINT16_MAX) return Changed::no;  // too many for a phi
      blocks_.emplace(block.id(), &block);
    }
    for (const Instruction& each : function_.blocks().front().instructions()) {
      if (each.opcode() == Op::OpVariable && plain.contains(pointee_of(module_, each.result()))) consider(each);
    }
    if (variables_.empty()) return Changed::no;
    place_phis();
    rename();
    make_needed_phis();
    return Changed::yes;
  }

  void erase_spent() {
    for (const auto& [block, instruction] : spent_) module_.erase(block->instructions(), *instruction);
  }

 private:
  struct Variable {
    Id type = Id::none;
    Id value = Id::none;  // at the place that the walk has reached; none if undefined
    std::vector<const Instruction*> debug_declarations;
  };
  // What a pointer points at.
  struct Part {
    size_t variable = 0;
    std::vector<uint32_t> path;
    bool is_in_long_array = false;
  };
  struct Phi {
    size_t variable = 0;
    Block* block = nullptr;
    std::vector<std::pair<Id, Id>> incoming;  // value and predecessor
  };

  // Nothing unless every index is a constant that is known to be in bounds.
  std::optional<Part> follow(Part part, const Instruction& chain) const {
    const Instruction* type = &module_.at(pointee_of(module_, chain.id_operand(0)));
    for (const uint32_t operand : chain.operands().subspan(1)) {
      const bool is_struct = type->opcode() == Op::OpTypeStruct;
      uint64_t count = is_struct ? type->operand_count() : type->operand(1);
      if (type->opcode() == Op::OpTypeArray) {
        count = module_.scalar_constant_bits(type->id_operand(1)).value_or(0);
        part.is_in_long_array |= count > longest_promoted_array;
      }
      const uint64_t index = module_.scalar_constant_bits(Id{operand}).value_or(count);
      if (index >= count) return std::nullopt;
      part.path.push_back(static_cast<uint32_t>(index));
      type = &module_.at(type->id_operand(is_struct ? index : 0));
    }
    return part;
  }

  static bool is_volatile(const Instruction& access, size_t mask) {
    return mask < access.operand_count() &&
           (access.operand(mask) & static_cast<uint32_t>(spv::MemoryAccessMask::Volatile)) != 0;
  }

  void consider(const Instruction& declaration) {
    Variable variable{pointee_of(module_, declaration.result()),
                      declaration.operand_count() > 1 ? declaration.id_operand(1) : Id::none,
                      {}};
    std::vector<std::pair<Id, Part>> pointers = {{declaration.result(), Part{variables_.size(), {}, false}}};
    for (size_t next = 0; next < pointers.size(); ++next) {
      const auto [pointer, part] = pointers[next];
      if (module_.decoration(pointer, spv::Decoration::Volatile)) return;
      for (const spirv::Use& use : uses_.of(pointer)) {
        const Instruction& user = *use.user;
        const Op opcode = user.opcode();
        if (opcode == Op::OpAccessChain || opcode == Op::OpInBoundsAccessChain) {
          const std::optional<Part> inner = follow(part, user);
          if (!inner) return;
          pointers.emplace_back(user.result(), *inner);
        } else if (opcode == Op::OpStore) {
          if (use.operand != 0 || is_volatile(user, 2) || part.is_in_long_array) return;
        } else if (opcode == Op::OpLoad) {
          if (is_volatile(user, 1)) return;
        } else if (next == 0 && is_debug_op(module_, user, DebugOp::declare)) {
          variable.debug_declarations.push_back(&user);
        } else if (opcode != Op::OpName && spirv::section_of(opcode) != spirv::Section::annotations) {
          return;
        }
      }
    }
    parts_.insert(pointers.begin(), pointers.end());
    variables_.push_back(std::move(variable));
  }

  std::unordered_map<Id, std::vector<Id>> dominance_frontiers() const {
    std::unordered_map<Id, std::vector<Id>> frontiers;
    for (const Id join : flow_.reverse_post_order()) {
      for (Id at : flow_.predecessors(join)) {
        for (; flow_.is_reachable(at) && at != flow_.immediate_dominator(join); at = flow_.immediate_dominator(at)) {
          std::vector<Id>& frontier = frontiers[at];
          if (!frontier.empty() && frontier.back() == join) break;
          frontier.push_back(join);
        }
      }
    }
    return frontiers;
  }

  void place_phis() {
    std::vector<std::vector<Id>> stores(variables_.size());
    std::vector<bool> is_read_across_blocks(variables_.size());
    std::vector<Id> last_overwritten_in(variables_.size());
    for (const Id label : flow_.reverse_post_order()) {
      for (const Instruction& access : flow_.block(label).instructions()) {
        const Part* part = accessed_by(access);
        if (part == nullptr) continue;
        const bool is_store = access.opcode() == Op::OpStore;
        if (is_store) stores[part->variable].push_back(label);
        if (is_store && part->path.empty()) last_overwritten_in[part->variable] = label;
        if (last_overwritten_in[part->variable] != label) is_read_across_blocks[part->variable] = true;
      }
    }
    auto frontiers = dominance_frontiers();
    for (size_t variable = 0; variable < variables_.size(); ++variable) {
      if (!is_read_across_blocks[variable]) continue;
      std::unordered_set<Id> has_phi;
      for (std::vector<Id>& defining = stores[variable]; !defining.empty();) {
        const Id label = defining.back();
        defining.pop_back();
        for (const Id join : frontiers[label]) {
          if (!has_phi.insert(join).second) continue;
          const Id phi = phis_of_block_[join].emplace_back(module_.new_id());
          phis_[phi] = {variable, blocks_.at(join), {}};
          defining.push_back(join);
        }
      }
    }
  }

  const Part* accessed_by(const Instruction& access) const {
    if (access.opcode() != Op::OpLoad && access.opcode() != Op::OpStore) return nullptr;
    const auto found = parts_.find(access.id_operand(0));
    return found != parts_.end() ? &found->second : nullptr;
  }

  void assign(size_t variable, Id value) {
    history_.emplace_back(variable, std::exchange(variables_[variable].value, value));
  }

  void rename() {
    // Each block to visit, with the length that the history had at the end of its dominator.
    std::vector<std::pair<Id, size_t>> unvisited;
    for (const Block& block : function_.blocks()) {
      if (flow_.immediate_dominator(block.id()) == Id::none) unvisited.emplace_back(block.id(), 0);
    }
    while (!unvisited.empty()) {
      const auto [label, length] = unvisited.back();
      unvisited.pop_back();
      for (; history_.size() > length; history_.pop_back()) {
        variables_[history_.back().first].value = history_.back().second;
      }
      rename_in(*blocks_.at(label));
      for (const Id below : flow_.immediately_dominated(label)) unvisited.emplace_back(below, history_.size());
    }
  }

  void rename_in(Block& block) {
    for (const Id phi : phis_of_block_[block.id()]) assign(phis_.at(phi).variable, phi);
    for (Instruction& instruction : block.instructions()) {
      if (const Part* part = accessed_by(instruction)) {
        build_.insert_before(block, instruction);
        instruction.opcode() == Op::OpLoad ? rename_load(block, instruction, *part)
                                           : rename_store(block, instruction, *part);
      } else if (parts_.contains(instruction.result()) ||
                 (is_debug_op(module_, instruction, DebugOp::declare) && parts_.contains(instruction.id_operand(3)))) {
        spent_.emplace_back(&block, &instruction);
      }
    }
    for (const Id next : flow_.successors(block.id())) {
      for (const Id id : phis_of_block_[next]) {
        Phi& phi = phis_.at(id);
        phi.incoming.emplace_back(variables_[phi.variable].value, block.id());
      }
    }
  }

  Id use_value(Id value, size_t variable) {
    if (value == Id::none) return build_.undefined(variables_[variable].type);
    if (phis_.contains(value)) needed_.push_back(value);
    return value;
  }

  void rename_load(Block& block, Instruction& load, const Part& part) {
    const Id whole = use_value(variables_[part.variable].value, part.variable);
    if (!part.path.empty()) {
      build_.replace(load, Op::OpCompositeExtract, spirv::Operands{whole}.add_all(part.path));
    } else if (module_.decoration(load.result(), spv::Decoration::NonUniform)) {
      build_.replace(load, Op::OpCopyObject, {whole});
    } else {
      replacements_.emplace(load.result(), whole);
      spent_.emplace_back(&block, &load);
    }
  }

  void rename_store(Block& block, Instruction& store, const Part& part) {
    const Variable& variable = variables_[part.variable];
    Id value = store.id_operand(1);
    if (!part.path.empty()) {
      const Id whole = use_value(variable.value, part.variable);
      value = build_.emit(Op::OpCompositeInsert, variable.type, spirv::Operands{value, whole}.add_all(part.path));
    }
    for (const Instruction* declared : variable.debug_declarations) {
      spirv::Operands operands = {declared->operand(0), DebugOp::value, declared->operand(2), value};
      build_.emit(Op::OpExtInst, declared->type(), operands.add_all(declared->operands().subspan(4)));
    }
    assign(part.variable, value);
    spent_.emplace_back(&block, &store);
  }

  void make_needed_phis() {
    while (!needed_.empty()) {
      const Id id = needed_.back();
      needed_.pop_back();
      if (module_.find(id) != nullptr) continue;
      const Phi& phi = phis_.at(id);
      spirv::Operands operands;
      for (const auto& [value, from] : phi.incoming) operands.add(use_value(value, phi.variable)).add(from);
      spirv::InstructionList& code = phi.block->instructions();
      code.insert_before(code.first(), module_.create(Op::OpPhi, variables_[phi.variable].type, id, operands));
    }
  }

  spirv::Builder& build_;
  spirv::Module& module_;
  const spirv::Uses& uses_;
  spirv::Function& function_;
  const spirv::ControlFlow flow_;
  std::unordered_map<Id, Id>& replacements_;
  std::unordered_map<Id, Block*> blocks_;
  std::vector<Variable> variables_;
  std::unordered_map<Id, Part> parts_;  // by pointer
  std::unordered_map<Id, Phi> phis_;
  std::unordered_map<Id, std::vector<Id>> phis_of_block_;
  std::vector<Id> needed_;
  std::vector<std::pair<size_t, Id>> history_;  // variables, and the values that they had before an assignment
  std::vector<std::pair<Block*, Instruction*>> spent_;
};

}  // namespace

Result<Changed> promote_variables(spirv::Module& module) {
  spirv::Builder build(module);
  const spirv::Uses uses(module);
  const PlainTypes plain(module);
  std::unordered_map<Id, Id> replacements;
  Changed changed = Changed::no;
  std::list<Promoter> promoters;
  for (spirv::Function& function : module.functions()) {
    if (!function.blocks().empty()) changed |= promoters.emplace_back(build, uses, function, replacements).run(plain);
  }
  // In this order, because the type of a switch's selector is needed to read the switch.
  spirv::replace_uses(module, replacements);
  for (Promoter& promoter : promoters) promoter.erase_spent();
  return changed;
}

}  // namespace lanewise::passes
