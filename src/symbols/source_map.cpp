#include "symbols/source_map.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "spirv/debug_record.h"

namespace lanewise::symbols {
namespace {

using spirv::DebugRecord;
using spirv::Id;
using spv::Op;

// glslang names a function "blur(vf2;i1;".
std::string without_signature(const std::string& name) { return name.substr(0, name.find('(')); }

}  // namespace

SourceMap::SourceMap(const spirv::Module& mapped) : module(mapped), files_(mapped) {
  module.for_each_instruction([&](const spirv::Instruction& each) {
    const DebugRecord record(module, &each);
    if (each.opcode() == Op::OpLine || record.is(NonSemanticShaderDebugInfo100DebugLine)) is_assembly_ = false;
    if (record.is(NonSemanticShaderDebugInfo100DebugCompilationUnit)) {
      is_c_ = spv::SourceLanguage{record.number(3)} == spv::SourceLanguage::OpenCL_C;
    }
  });
  if (const std::shared_ptr<const Source> text = module.origin().source) {
    for (size_t start = 0; start < text->text.size(); start = text->text.find('\n', start) + 1) {
      if (start == 0 && !assembly_line_starts_.empty()) break;
      assembly_line_starts_.push_back(start);
    }
  }
  for (const spirv::Function& function : module.functions()) map_function(function);
}

// A mark ends with its block, but glslang writes none in the next block while the line stays the same.
void SourceMap::map_function(const spirv::Function& function) {
  Position position = {.function = function.id()};
  for (const spirv::Block& block : function.blocks()) {
    position.is_statement = false;
    for (const spirv::Instruction& instruction : block.instructions()) {
      follow_marks(instruction, position);
      Position& own = positions_[&instruction] = position;
      own.is_statement &= own.line_key != 0 && !is_prologue(instruction) && (!is_c_ || own.scope != Id::none);
    }
  }
}

void SourceMap::follow_marks(const spirv::Instruction& instruction, Position& position) {
  const DebugRecord record(module, &instruction);
  if (is_assembly_) {
    set_line(position, {module.origin().source, instruction.assembly_line()});
  } else if (instruction.opcode() == Op::OpLine) {
    set_line(position, {files_.named_by(instruction.id_operand(0)), instruction.operand(1), instruction.operand(2)});
  } else if (record.is(NonSemanticShaderDebugInfo100DebugLine)) {
    set_line(position, {files_.named_by(record.record(0).id(0)), record.number(1), record.number(3)});
  } else if (instruction.opcode() == Op::OpNoLine || record.is(NonSemanticShaderDebugInfo100DebugNoLine)) {
    position.is_statement = false;
  } else if (record.is(NonSemanticShaderDebugInfo100DebugScope) ||
             record.is(NonSemanticShaderDebugInfo100DebugNoScope)) {
    position.scope = record.id(0);
    position.inlined_at = record.id(1);
  }
}

void SourceMap::set_line(Position& position, Location location) {
  position.is_statement = location.source && location.line != 0;
  if (!position.is_statement && !is_assembly_) return;
  position.line_key =
      position.is_statement
          ? line_keys_.try_emplace({location.source.get(), location.line}, line_keys_.size() + 1).first->second
          : 0;
  position.location = position.is_statement ? std::move(location) : Location();
}

bool SourceMap::is_prologue(const spirv::Instruction& instruction) const {
  switch (instruction.opcode()) {
    case Op::OpVariable:
    case Op::OpSelectionMerge:
    case Op::OpLoopMerge: return true;
    case Op::OpPhi: return !is_assembly_;
    case Op::OpStore: {
      const Op stored = module.at(instruction.id_operand(1)).opcode();
      const bool binds_parameter =
          stored == Op::OpFunctionParameter && instruction.next() != nullptr &&
          DebugRecord(module, instruction.next()).is(NonSemanticShaderDebugInfo100DebugDeclare);
      return !is_assembly_ && (stored == Op::OpUndef || binds_parameter);
    }
    default: return false;
  }
}

const Position& SourceMap::position(const spirv::Instruction& instruction) const {
  static const Position nowhere;
  const auto found = positions_.find(&instruction);
  return found != positions_.end() ? found->second : nowhere;
}

Id SourceMap::outer_scope(Id scope) const {
  const DebugRecord record(module, scope);
  if (record.is(NonSemanticShaderDebugInfo100DebugLexicalBlock)) return record.id(3);
  return record.is(NonSemanticShaderDebugInfo100DebugLexicalBlockDiscriminator) ? record.id(2) : Id::none;
}

Id SourceMap::function_of_scope(Id scope) const {
  for (uint32_t depth = 0; depth < limits::nesting_depth && outer_scope(scope) != Id::none; ++depth) {
    scope = outer_scope(scope);
  }
  return DebugRecord(module, scope).is(NonSemanticShaderDebugInfo100DebugFunction) ? scope : Id::none;
}

std::string SourceMap::function_name(const Position& position) const {
  const std::string described = DebugRecord(module, function_of_scope(position.scope)).text(0);
  return without_signature(described.empty() ? name_of(position.function) : described);
}

std::vector<Frame> SourceMap::frames(const Position& position) const {
  std::vector<Frame> found;
  for (Position at = position; at.line_key != 0 && found.size() < limits::nesting_depth;) {
    if (at.location.column == 0) {
      const size_t indent = line_text(*at.location.source, at.location.line).find_first_not_of(" \t");
      at.location.column = indent != std::string_view::npos ? indent + 1 : 1;
    }
    found.push_back({function_name(at), at.location, at.scope, at.inlined_at});
    const DebugRecord call(module, at.inlined_at);
    if (!call.is(NonSemanticShaderDebugInfo100DebugInlinedAt)) break;
    at.scope = call.id(1);
    at.inlined_at = call.id(2);
    const Id file = DebugRecord(module, function_of_scope(at.scope)).record(2).id(0);
    at.location = {file != Id::none ? files_.named_by(file) : at.location.source, call.number(0)};
  }
  return found;
}

std::string SourceMap::name_of(Id id) const {
  if (std::string name = module.name(id); !name.empty()) return name;
  const spirv::Instruction* definition = module.find(id);
  const uint32_t line = definition != nullptr ? definition->assembly_line() : 0;
  if (line == 0 || line > assembly_line_starts_.size()) return fmt::format("%{}", static_cast<uint32_t>(id));
  std::string_view text = std::string_view(module.origin().source->text).substr(assembly_line_starts_[line - 1]);
  text.remove_prefix(std::min(text.find('%'), text.size()));
  return std::string(text.substr(0, text.find_first_of(" \t=\n")));
}

}  // namespace lanewise::symbols
