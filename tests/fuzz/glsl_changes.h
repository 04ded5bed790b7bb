// Changes to GLSL that often leave it valid, as few changes of bytes do.
#pragma once

#include <random>

#include "front/glsl/preprocess/lexer.h"

namespace lanewise::test {

constexpr std::string_view glsl_words = R"(
  float vec2 vec3 mat2 mat3x2 int uint ivec2 uvec4 bool bvec3 double int8_t uint16_t float16_t uint64_t void sampler2D
  image2D texture2D const in out inout uniform buffer shared precise flat readonly writeonly coherent nonuniformEXT
  highp return break continue discard default 0 1 -1 2u 1.5 65536 2147483647 true + * / % << < == && ? , = += ++ .x .yx)";

inline glsl::Tokens tokens_of(std::string_view text) {
  glsl::Tokens tokens;
  for (glsl::Lexer lexer(text, 0); tokens.empty() || !tokens.back().is_end();) tokens.push_back(lexer.next());
  return tokens;
}

// Puts a word, or a run of tokens, in the place of another.
inline std::string with_changed_tokens(std::string text, std::mt19937& random) {
  const glsl::Tokens own = tokens_of(text);
  static const glsl::Tokens usual = tokens_of(glsl_words);
  const bool is_own = random() % 3 != 0;
  const glsl::Tokens& source = is_own ? own : usual;
  const size_t target = random() % own.size();
  size_t first = random() % source.size();
  for (int tries = 0; tries < 8 && source[first].kind != own[target].kind; ++tries) first = random() % source.size();

  const auto end_of_run = [&](const glsl::Tokens& tokens, size_t start) {
    return tokens[std::min(start + (random() % 4 == 0 ? random() % 12 : 1), tokens.size() - 1)].place.offset;
  };
  const size_t from = source[first].place.offset;
  const std::string piece(
      (is_own ? std::string_view(text) : glsl_words).substr(from, end_of_run(source, first) - from));
  text.replace(own[target].place.offset, end_of_run(own, target) - own[target].place.offset, " " + piece);
  return text;
}

}  // namespace lanewise::test
