// A cursor over the words of a script, which stops at the end of each line.
//
// Comments are skipped, and a backslash at the end of a line joins the next line to it.
#pragma once

#include <initializer_list>
#include <span>

#include "amber/script.h"
#include "base/error.h"

namespace lanewise::amber {

template <typename T>
struct Keyword {
  std::string_view word;
  T meaning;
};

class Words {
 public:
  explicit Words(const std::shared_ptr<const Source>& source) : Words(source, {source->text, 1}) {}
  Words(std::shared_ptr<const Source> source, const TextBlock& block);

  // The next word, which is empty at the end of a line.
  std::string_view peek() const { return word_; }
  bool at_end_of_line() const { return word_.empty(); }
  Location location() const { return {source_, line_, column_}; }
  std::string_view take();

  // "expected `what`, but found …", at the next word.
  Error expected(std::string_view what) const;

  // Moves on to a line that has a word, unless this one still has. False at the end of the text.
  bool find_word();
  // The same inside a block. False once it has taken the block's END.
  Result<bool> find_word_in_block(const Location& opening);
  Result<> end_line() const;
  // All between this line, which must be at its end, and a line that is only END, which is taken.
  // In a language that has its own END, an indented one is part of the text.
  Result<TextBlock> take_text_block(const Location& opening, bool has_own_end = false);

  bool accept(std::string_view keyword);
  Result<> require(std::string_view keyword);
  bool next_is_one_of(std::initializer_list<std::string_view> keywords) const;

  template <typename T, size_t count>
  std::optional<T> accept_one_of(const Keyword<T> (&keywords)[count]) {
    for (const Keyword<T>& keyword : keywords) {
      if (accept(keyword.word)) return keyword.meaning;
    }
    return std::nullopt;
  }

  template <typename T, size_t count>
  Result<T> take_one_of(const Keyword<T> (&keywords)[count]) {
    if (const std::optional<T> meaning = accept_one_of(keywords)) return *meaning;
    std::array<std::string_view, count> choices;
    for (size_t index = 0; index < count; ++index) choices[index] = keywords[index].word;
    return expected_one_of(choices);
  }

  // Any word; or any text in double quotes, where a backslash makes the next character plain.
  Result<std::string> take_name(std::string_view what);
  Result<bool> take_on_or_off();
  Result<Number> take_number();
  Result<uint32_t> take_count(std::string_view what, uint32_t least = 0, uint32_t most = UINT32_MAX);
  // The count after a keyword, if that is next.
  Result<std::optional<uint32_t>> accept_count_after(std::string_view keyword, uint32_t least = 0);

 private:
  Error expected_one_of(std::span<const std::string_view> choices) const;
  std::string_view rest_of_line() const;
  void start_next_line();
  void scan_word();

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  size_t position_ = 0;  // just after word_
  size_t line_start_ = 0;
  uint32_t line_ = 1;
  uint32_t column_ = 1;
  std::string_view word_;
};

}  // namespace lanewise::amber
