#include <numeric>
#include <unordered_set>
#include <utility>

#include <lanewise/spirv/uses.h>

#include "spirv/bits.h"
#include "spirv/interfaces.h"
#include "spirv/operands.h"

namespace lanewise::spirv {
namespace {

template <typename Visit>
void for_each_use(Module& module, const Visit& visit) {
  OperandDecoder decoder(module);
  module.for_each_instruction([&](const Instruction& found) {
    auto& user = const_cast<Instruction&>(found);
    if (user.type() != Id::none) visit(user.type(), Use{&user, Use::as_type});
    for (const Operand& operand : decoder.operands_of(user)) {
      if (operand.kind->form == OperandForm::id) visit(user.id_operand(operand.first), Use{&user, operand.first});
    }
  });
}

// Two variables that became one may both have been in an interface.
void list_each_once(Module& module, Instruction& entry_point) {
  const size_t first = interface_start(entry_point);
  Operands kept = Operands().add_all(entry_point.operands().first(first));
  std::unordered_set<uint32_t> seen;
  for (const uint32_t variable : entry_point.operands().subspan(first)) {
    if (seen.insert(variable).second) kept.add(variable);
  }
  if (kept.words().size() < entry_point.operand_count()) module.replace(entry_point, spv::Op::OpEntryPoint, kept);
}

}  // namespace

void for_each_id_operand(const Module& module, const Instruction& instruction,
                         const std::function<void(size_t)>& visit) {
  OperandDecoder decoder(module);
  for (const Operand& operand : decoder.operands_of(instruction)) {
    if (operand.kind->form == OperandForm::id) visit(operand.first);
  }
}

Uses::Uses(Module& module) : starts_(size_t{module.id_bound()} + 1) {
  std::vector<std::pair<Id, Use>> found;
  for_each_use(module, [&](Id id, Use use) {
    found.emplace_back(id, use);
    ++starts_.at(number_of(id));
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  uses_.resize(found.size());
  for (auto each = found.rbegin(); each != found.rend(); ++each)
    uses_[--starts_[number_of(each->first)]] = each->second;
}

std::span<const Use> Uses::of(Id id) const {
  const size_t index = number_of(id);
  if (index + 1 >= starts_.size()) return {};
  return std::span(uses_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
}

void replace_uses(Module& module, const std::unordered_map<Id, Id>& replacements) {
  std::unordered_map<Id, Id> shortcuts = replacements;
  const auto last_of = [&](Id first) {
    Id last = first;
    // A cycle has no last, and is left after one round.
    for (size_t steps = 0; steps < shortcuts.size() && shortcuts.contains(last); ++steps) last = shortcuts.at(last);
    while (first != last && shortcuts.contains(first)) first = std::exchange(shortcuts.at(first), last);
    return last;
  };
  for_each_use(module, [&](Id id, Use use) {
    const spv::Op opcode = use.user->opcode();
    const bool annotates =
        section_of(opcode) == Section::annotations || opcode == spv::Op::OpName || opcode == spv::Op::OpMemberName;
    if (!replacements.contains(id) || (annotates && (use.operand == 0 || opcode != spv::Op::OpDecorateId))) return;
    if (use.operand == Use::as_type) return module.set_type(*use.user, last_of(id));
    module.set_operand(*use.user, use.operand, last_of(id));
  });
  for (Instruction& entry_point : module.section(Section::entry_points)) list_each_once(module, entry_point);
}

}  // namespace lanewise::spirv
