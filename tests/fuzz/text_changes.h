// Changes to a text of words and lines that often leave it valid, as few changes of bytes do.
#pragma once

#include <random>

#include "fuzz/fuzzer.h"

namespace lanewise::test {

constexpr std::string_view edge_numbers[] = {
    "0",     "1",     "2",          "3",          "-1",         "64",         "255",
    "65535", "65536", "2147483647", "2147483648", "4294967295", "4294967296", "18446744073709551615",
    "0.5",   "1e38",  "-1e300",     "inf",        "nan"};

struct Piece {
  size_t start;
  size_t length;
};

// A word or a line, from around a random place.
inline Piece piece_of(std::string_view text, std::string_view ends, std::mt19937& random) {
  const size_t start = text.find_last_of(ends, random() % text.size()) + 1;
  return {start, std::min(text.find_first_of(ends, start), text.size()) - start};
}

// Most changes copy a word or a line over another, add a line, or give a number an extreme value.
inline size_t change_text(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(text_of(data, size));
  constexpr std::string_view digits = "0123456789";
  if (const size_t digit = text.find_first_of(digits, random() % size); digit < size && random() % 3 == 0) {
    const size_t start = text.find_last_not_of(digits, digit) + 1;
    text.replace(start, text.find_first_not_of(digits, digit) - start,
                 edge_numbers[random() % std::size(edge_numbers)]);
    return put_input(text, data, most);
  }
  const bool is_line = random() % 3 == 0;
  const Piece from = piece_of(text, is_line ? "\n" : " \n,", random);
  const Piece to = piece_of(text, is_line ? "\n" : " \n,", random);
  const std::string copy = text.substr(from.start, from.length);
  if (is_line && random() % 2 == 0) {
    text.insert(to.start, copy + "\n");
  } else {
    text.replace(to.start, to.length, copy);
  }
  return put_input(text, data, most);
}

}  // namespace lanewise::test
