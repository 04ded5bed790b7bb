#include "spirv/text_ids.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace lanewise::spirv {
namespace {

// Nothing for a name, which %0, %007 and numbers too large for an id all are.
std::optional<uint32_t> number_in(const Token& id) {
  const std::string_view digits = id.text.substr(1);
  const std::optional<uint32_t> number = whole_text_as<uint32_t>(digits);
  return digits.starts_with('0') || number >= limits::id_bound ? std::nullopt : number;
}

}  // namespace

bool is_id_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_';
}

Result<TextIds> TextIds::reserve_numbers(const TextLexer& lexer) {
  TextIds ids(lexer);
  while (true) {
    const Token token = LW_TRY(ids.lexer_.next());
    if (token.is_end()) return ids;
    if (const auto number = token.is_id() ? number_in(token) : std::nullopt) ids.reserved_.insert(*number);
  }
}

Result<Id> TextIds::use(const Token& token) { return LW_TRY(entry_of(token))->id; }

Result<Id> TextIds::define(const Token& token) {
  Entry* entry = LW_TRY(entry_of(token));
  if (entry->definition) {
    return error(lexer_.location_of(token), "{} is defined twice", token.describe())
        .note(lexer_.location_of(*entry->definition), "its first definition is here");
  }
  entry->definition = token;
  return entry->id;
}

Result<> TextIds::check_all_defined(const Module& module) const {
  const Token* first = nullptr;
  for (const auto& [name, entry] : entries_) {
    const bool is_earlier = first == nullptr || entry.first_mention.text.data() < first->text.data();
    if (is_earlier && module.find(entry.id) == nullptr) first = &entry.first_mention;
  }
  if (first == nullptr) return {};
  return error(lexer_.location_of(*first), "{} is used but never defined", first->describe());
}

Result<TextIds::Entry*> TextIds::entry_of(const Token& token) {
  if (const auto known = entries_.find(token.text); known != entries_.end()) return &known->second;
  if (!token.is_id() || token.text.size() == 1 || !std::ranges::all_of(token.text.substr(1), is_id_letter)) {
    return error(lexer_.location_of(token), "expected an id, which is % and then letters, digits or _, but found {}",
                 token.describe());
  }

  std::optional<uint32_t> number = number_in(token);
  while (!number) {
    if (!reserved_.contains(++last_given_)) number = last_given_;
  }
  if (*number >= limits::id_bound) {
    return error(lexer_.location_of(token), "there are more ids than the limit of {}", limits::id_bound - 1);
  }
  return &(entries_[token.text] = {Id{*number}, token});
}

}  // namespace lanewise::spirv
