// Where each instruction of a module comes from: by its debug information, or else by its line of assembly.
#pragma once

#include <unordered_map>

#include "symbols/source_files.h"

namespace lanewise::symbols {

struct Position {
  Location location;      // with no source in code that was made up around the author's, as for a stage
  uint32_t line_key = 0;  // the same for all of one line of one file; 0 with no source
  spirv::Id function = spirv::Id::none;
  spirv::Id scope = spirv::Id::none;       // a DebugFunction or a DebugLexicalBlock
  spirv::Id inlined_at = spirv::Id::none;  // a DebugInlinedAt
  bool is_statement = false;  // a debugger may stop here, unlike in a prologue or on a line that is only inherited
};

// A function that is running, or one that was inlined into it.
struct Frame {
  std::string function;
  Location location;
  spirv::Id scope = spirv::Id::none;
  spirv::Id inlined_at = spirv::Id::none;
  uint32_t operation = 0;
};

class SourceMap {
 public:
  // The module must outlive it.
  explicit SourceMap(const spirv::Module& module);

  // Empty for one outside every block.
  const Position& position(const spirv::Instruction& instruction) const;
  // The innermost first. There are none where there is no source.
  std::vector<Frame> frames(const Position& position) const;
  std::string function_name(const Position& position) const;
  // The scope around one; none around a function.
  spirv::Id outer_scope(spirv::Id scope) const;
  // Its OpName, or else what the assembly calls it, such as "%12".
  std::string name_of(spirv::Id id) const;

  bool is_assembly() const { return is_assembly_; }
  // In C, memory has no type of its own, so only debug information says what a variable's words are.
  bool is_c() const { return is_c_; }

  const spirv::Module& module;

 private:
  void map_function(const spirv::Function& function);
  void follow_marks(const spirv::Instruction& instruction, Position& position);
  bool is_prologue(const spirv::Instruction& instruction) const;
  void set_line(Position& position, Location location);
  spirv::Id function_of_scope(spirv::Id scope) const;

  mutable SourceFiles files_;
  bool is_assembly_ = true;
  bool is_c_ = false;
  std::unordered_map<const spirv::Instruction*, Position> positions_;
  std::map<std::pair<const Source*, uint32_t>, uint32_t> line_keys_;
  std::vector<size_t> assembly_line_starts_;
};

}  // namespace lanewise::symbols
