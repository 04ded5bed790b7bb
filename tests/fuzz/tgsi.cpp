// Fuzzes the TGSI front end. What it accepts must validate.
#include <cstring>
#include <random>

#include "base/error.h"
#include "base/files.h"
#include "front/tgsi/compile.h"

namespace {

using namespace lanewise;

constexpr std::string_view separators = " \n,";

struct Piece {
  size_t start;
  size_t length;
};

// A word or a line, from around a random place.
Piece piece_of(std::string_view text, std::string_view ends, std::mt19937& random) {
  const size_t start = text.find_last_of(ends, random() % text.size()) + 1;
  return {start, std::min(text.find_first_of(ends, start), text.size()) - start};
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

// Few changes of bytes leave a program valid, so most changes copy a word or a line over another, or add a line.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (size == 0 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(reinterpret_cast<const char*>(data), size);
  const bool is_line = random() % 3 == 0;
  const Piece from = piece_of(text, is_line ? "\n" : separators, random);
  const Piece to = piece_of(text, is_line ? "\n" : separators, random);
  const std::string copy = text.substr(from.start, from.length);
  if (is_line && random() % 2 == 0) {
    text.insert(to.start, copy + "\n");
  } else {
    text.replace(to.start, to.length, copy);
  }
  size = std::min(text.size(), most);
  std::memcpy(data, text.data(), size);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  constexpr std::array<spirv::TargetEnv, 4> envs = {{{0, 0}, {1, 3}, {2, 5}, {3, 6}}};
  const auto module = tgsi::compile(make_source("a.tgsi", text), {.env = envs[size % 4]});
  const Result<> valid = module ? spirv::validate(*module) : module.error();
  // An error with no column is a mistake of the front end's own, which the builder has caught.
  if (valid || (!module && module.error().diagnostics.front().location.column != 0)) return 0;
  fmt::print(stderr, "{}", valid.error().to_string());
  std::abort();
}
