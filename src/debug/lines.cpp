#include "debug/lines.h"

#include <set>

#include "back/reference/branches.h"

namespace lanewise::debug {

LineTable::LineTable(const symbols::Symbols& symbols) : entries_(symbols.program->operations.size()) {
  const reference::Program& program = *symbols.program;
  const std::set<uint32_t> block_starts(program.labels.begin(), program.labels.end());
  std::map<std::pair<uint32_t, spirv::Id>, uint32_t> keys;
  std::map<spirv::Id, uint32_t> depths;
  std::set<uint32_t> in_block;
  Entry last;
  for (uint32_t index = 0; index < entries_.size(); ++index) {
    if (block_starts.contains(index)) in_block.clear(), last = {};
    const symbols::Position& position = symbols.position(index);
    Entry& entry = entries_[index];
    if (position.inlined_at != spirv::Id::none && position.line_key != 0) {
      const auto [known, is_new] = depths.try_emplace(position.inlined_at);
      entry.inline_depth = is_new ? known->second = symbols.map.frames(position).size() - 1 : known->second;
    }
    entry.may_call_host = program.operations[index].instruction->opcode() == spv::Op::OpExtInst;
    if (!position.is_statement) continue;
    entry.key = keys.try_emplace({position.line_key, position.inlined_at}, keys.size() + 1).first->second;
    entry.is_revisited = entry.key == last.key ? last.is_revisited : !in_block.insert(entry.key).second;
    last = entry;
  }
  find_one_line_loops(symbols);
}

void LineTable::find_one_line_loops(const symbols::Symbols& symbols) {
  const reference::Program& program = *symbols.program;
  for (uint32_t index = 0; index < entries_.size(); ++index) {
    if (program.operations[index].instruction->opcode() != spv::Op::OpLoopMerge) continue;
    const auto& loop = *static_cast<const reference::Loop*>(program.operations[index].detail.get());
    const uint32_t end = program.labels[static_cast<size_t>(loop.merge)];
    uint32_t at = index;
    while (at < end && (entries_[at].key == 0 || entries_[at].inline_depth > entries_[index].inline_depth ||
                        symbols.position(at).line_key == symbols.position(index).line_key))
      ++at;
    entries_[index].starts_afresh = symbols.map.is_c() && symbols.position(index).scope == spirv::Id::none;
    entries_[index].repeats_line = at == end && symbols.position(index).line_key != 0;
  }
}

uint32_t depth_of(const LineTable& lines, std::span<const uint32_t> calls, uint32_t operation) {
  uint32_t depth = lines[operation].inline_depth;
  for (const uint32_t call : calls) depth += 1 + lines[call].inline_depth;
  return depth;
}

Arrival Trail::change_line(const LineTable& lines, const reference::Subgroup& subgroup) {
  const LineTable::Entry& entry = lines[subgroup.next];
  last_key_ = entry.key;
  last_active_ = subgroup.active;
  depth_ = entry.inline_depth;
  for (const reference::Waiting& waiting : subgroup.stack)
    depth_ += waiting.is_return ? 1 + lines[waiting.at - 1].inline_depth : 0;

  Mask in_function = 0;
  Mask on_line = 0;
  for (Mark& mark : marks_) {
    if (mark.depth == depth_) in_function |= mark.lanes;
    if (mark.depth == depth_ && mark.key == entry.key) on_line |= mark.lanes;
    if (mark.depth >= depth_) mark.lanes &= ~subgroup.active;
  }
  std::erase_if(marks_, [](const Mark& mark) { return mark.lanes == 0; });
  marks_.push_back({depth_, entry.key, subgroup.active});
  return {.on_statement = subgroup.active,
          .begins_line = subgroup.active & ~(entry.is_revisited ? in_function : on_line),
          .enters_function = subgroup.active & ~in_function,
          .depth = depth_};
}

}  // namespace lanewise::debug
