// SPIRV-Tools' assembler and disassembler, as the oracle for ours.
#pragma once

#include "support/modules.h"

namespace lanewise::test {

// Nothing if it refuses the text. Ids that are numbers keep them.
std::optional<Words> oracle_assemble(const std::string& text);
std::string oracle_disassemble(const Words& words, spirv::IdStyle style);

// The words after the header.
Words instruction_words(const Words& words);
Words instruction_words(const spirv::Module& module);

// Each assembler must make the same words of what either disassembler prints, in both styles of id.
void expect_text_agrees_with_oracle(const spirv::Module& module);

}  // namespace lanewise::test
