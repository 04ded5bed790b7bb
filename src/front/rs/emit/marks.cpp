#include "front/rs/emit/marks.h"

namespace lanewise::rs {
namespace {

void mark_scope(spirv::DebugWriter& writer, const Position::Scope& scope) {
  if (scope.id == spirv::Id::none) return writer.local(DEBUG_INFO(DebugNoScope), {});
  if (scope.inlined_at == spirv::Id::none) return writer.local(DEBUG_INFO(DebugScope), {scope.id});
  writer.local(DEBUG_INFO(DebugScope), {scope.id, scope.inlined_at});
}

}  // namespace

void Marks::move(const Position& to) {
  spirv::Block& block = function_.blocks().back();
  const spirv::Instruction* last = block.instructions().last();
  if (!moves_.empty() && moves_.back().block == &block && moves_.back().after == last) moves_.pop_back();
  moves_.push_back({&block, last, to});
}

void Marks::finish(spirv::Builder& build, spirv::DebugWriter& writer) {
  using enum spv::Op;
  Position now;
  auto next = moves_.begin();
  for (spirv::Block& block : function_.blocks()) {
    const auto pass = [&](const spirv::Instruction* instruction) {
      if (next != moves_.end() && next->block == &block && next->after == instruction) now = next++->to;
    };
    std::optional<Position::Scope> scope;
    Position::Line line;
    pass(nullptr);
    for (spirv::Instruction* at = block.instructions().first(); at != nullptr; pass(at), at = at->next()) {
      if (at->opcode() == OpPhi || at->opcode() == OpVariable) continue;
      const bool is_structure =
          at->opcode() == OpLoopMerge || (at->opcode() == OpBranch && (!now.is_jump || block.merge() != nullptr));
      build.insert_before(block, *at);
      if (!scope || (!is_structure && scope != now.scope)) mark_scope(writer, scope.emplace(now.scope));
      if (is_structure || now.line.file == spirv::Id::none || std::exchange(line, now.line) == now.line) continue;
      build.emit(OpLine, {line.file, line.number, line.column});
    }
  }
}

}  // namespace lanewise::rs
