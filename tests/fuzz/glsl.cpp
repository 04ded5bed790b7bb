// Fuzzes the GLSL front end. What it accepts must validate.
#include <cstring>
#include <random>

#include "base/error.h"
#include "base/files.h"
#include "front/glsl/compile.h"
#include "front/glsl/preprocess/lexer.h"

namespace {

using namespace lanewise;

constexpr std::string_view glsl_words = R"(
  float vec2 vec3 mat2 mat3x2 int uint ivec2 uvec4 bool bvec3 double int8_t uint16_t float16_t uint64_t void sampler2D
  image2D texture2D const in out inout uniform buffer shared precise flat readonly writeonly coherent nonuniformEXT
  highp return break continue discard default 0 1 -1 2u 1.5 65536 2147483647 true + * / % << < == && ? , = += ++ .x .yx)";

glsl::Tokens tokens_of(std::string_view text) {
  glsl::Tokens tokens;
  for (glsl::Lexer lexer(text, 0); tokens.empty() || !tokens.back().is_end();) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

// Few changes of bytes leave a shader valid, so most changes put a word, or a run of tokens, in the place of another.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(reinterpret_cast<const char*>(data), size);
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
  size = std::min(text.size(), most);
  std::memcpy(data, text.data(), size);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto source = make_source("a.glsl", text);
  constexpr std::array<spirv::TargetEnv, 4> envs = {{{0, 0}, {1, 3}, {2, 5}, {3, 6}}};
  for (const auto stage :
       {spv::ExecutionModel::GLCompute, spv::ExecutionModel::Fragment, spv::ExecutionModel::Vertex}) {
    const auto module =
        glsl::compile(source, {.stage = stage, .env = envs[size % 4], .has_debug_info = size / 4 % 3 == 0});
    if (!module) {
      LW_ASSERT(!module.error().to_string().empty());
      continue;
    }
    const Result<> valid = spirv::validate(*module);
    if (valid) break;
    fmt::print(stderr, "{}", valid.error().to_string());
    std::abort();
  }
  return 0;
}
