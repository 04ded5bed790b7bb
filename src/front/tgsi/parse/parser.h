// Text to a checked program. It stops at the first mistake.
#pragma once

#include "front/tgsi/action.h"
#include "front/tgsi/parse/scanner.h"

namespace lanewise::tgsi {

class Parser {
 public:
  Parser(const std::shared_ptr<const Source>& source, spirv::LineRange lines, const Actions& actions)
      : scanner_(source, lines), actions_(actions), program_{.source = source} {}

  Result<Program> parse(std::optional<Stage> wanted) &&;

 private:
  // parser.cpp
  Result<> parse_stage(std::optional<Stage> wanted);
  Result<> parse_property();
  Result<> parse_instruction();
  Result<> parse_opcode(Instruction& instruction);
  Result<> parse_extra(Instruction& instruction);

  // declarations.cpp
  Result<> parse_declaration();
  Result<Range> parse_range(File file, uint32_t count);
  Result<> parse_buffer_declaration(File file, Place place);
  Result<> parse_array_id(File file, Range range);
  Result<> parse_attribute(File file, Declaration& declaration);
  Result<> parse_semantic(File file, Declaration& declaration);
  Result<> declare(File file, uint32_t index, const Declaration& declaration);
  Result<> parse_immediate();

  // operands.cpp
  Result<File> parse_file();
  Result<Operand> parse_destination(char letter);
  Result<Operand> parse_source(char letter, size_t swizzle_length = 4);
  Result<Operand> parse_register();
  Result<Index> parse_index();
  Result<uint8_t> parse_mask();
  Result<> parse_swizzle(std::span<uint8_t> channels);
  Result<> check_declared(const Operand& operand) const;
  Result<> check_file(const Operand& operand, char letter) const;

  Location at(Place place) const { return scanner_.locate(place); }

  Scanner scanner_;
  const Actions& actions_;
  Program program_;
};

// Matches each construct with its parts, and puts the subroutines in order. `text_end` is for a missing END.
Result<> find_structure(Program& program, Place text_end);

}  // namespace lanewise::tgsi
