// The numbers of the ids in assembly text, and whether each is defined once.
#pragma once

#include <unordered_set>

#include "spirv/text_lexer.h"

namespace lanewise::spirv {

class TextIds {
 public:
  // Looks through the whole text for ids that are numbers, so that no named id takes one of those.
  static Result<TextIds> reserve_numbers(const TextLexer& lexer);

  Result<Id> use(const Token& token);
  Result<Id> define(const Token& token);
  Result<> check_all_defined(const Module& module) const;

 private:
  struct Entry {
    Id id = Id::none;
    Token first_mention;
    std::optional<Token> definition;
  };

  explicit TextIds(TextLexer lexer) : lexer_(std::move(lexer)) {}

  Result<Entry*> entry_of(const Token& token);

  TextLexer lexer_;
  std::unordered_map<std::string_view, Entry> entries_;
  std::unordered_set<uint32_t> reserved_;
  uint32_t last_given_ = 0;
};

bool is_id_letter(char letter);

}  // namespace lanewise::spirv
