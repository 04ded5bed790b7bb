// SHADER and VIRTUAL_FILE.
#include <algorithm>

#include "amber/parser.h"

namespace lanewise::amber {
namespace {

constexpr Keyword<Language> languages[] = {
    {"GLSL", Language::glsl},
    {"TGSI", Language::tgsi},
    {"SPIRV-ASM", Language::spirv_assembly},
    {"SPIRV-HEX", Language::spirv_hex},
    {"SPIRV-BIN", Language::spirv_binary},
};

Result<> parse_code(Parser& parser, Shader& shader) {
  Words& words = parser.words;
  if (words.accept("FILE")) {
    shader.code = LW_TRY(take_file_name(words));
    return {};
  }
  if (shader.language == Language::spirv_binary) return words.expected("FILE, which SPIRV-BIN needs");

  const TextBlock text = words.accept("VIRTUAL_FILE")
                             ? parser.virtual_file_list[LW_TRY(parser.virtual_files.take_known(words)).index].text
                             : LW_TRY(words.take_text_block(parser.statement, shader.language == Language::tgsi));
  if (text.line_count == 0) return error(shader.location, "the shader '{}' is empty", shader.name);
  shader.code = text;
  return {};
}

Result<> parse_language_and_code(Parser& parser, Shader& shader) {
  Words& words = parser.words;
  const Location language = words.location();
  if (words.next_is_one_of({"HLSL", "OPENCL-C"})) {
    return unsupported(language, "shaders in {} are not supported", words.peek());
  }
  shader.language = LW_TRY(words.take_one_of(languages));
  if (shader.stage == Stage::multi && shader.language == Language::glsl) {
    return error(language, "a 'multi' shader must be SPIR-V");
  }
  if (words.accept("TARGET_ENV")) shader.target_env = LW_TRY(words.take_name("a target environment"));
  return parse_code(parser, shader);
}

}  // namespace

Result<Stage> take_stage(Words& words) {
  if (words.accept("compute")) return Stage::compute;
  if (words.accept("multi")) return Stage::multi;
  if (words.accept("vertex")) return Stage::vertex;
  if (words.accept("fragment")) return Stage::fragment;
  if (!words.next_is_one_of({"geometry", "tessellation_control", "tessellation_evaluation", "ray_generation", "any_hit",
                             "closest_hit", "miss", "intersection", "callable"})) {
    return words.expected("a shader type such as compute");
  }
  words.take();
  return Stage::other;
}

Result<FileName> take_file_name(Words& words) {
  FileName name = {.location = words.location()};
  name.path = LW_TRY(words.take_name("the name of a file"));
  std::ranges::replace(name.path, '\\', '/');  // as it is written on Windows
  return name;
}

Result<> parse_virtual_file(Parser& parser) {
  VirtualFile file = LW_TRY(parser.virtual_files.take_new(parser.words));
  file.text = LW_TRY(parser.words.take_text_block(parser.statement));
  parser.virtual_files.add(std::move(file));
  return {};
}

Result<> parse_shader(Parser& parser) {
  Words& words = parser.words;
  const Location stage_place = words.location();
  const std::string stage_name(words.peek());
  const Stage stage = LW_TRY(take_stage(words));
  if (stage == Stage::other) return unsupported(stage_place, "{} shaders are not supported", stage_name);
  Shader shader = LW_TRY(parser.shaders.take_new(words));
  shader.stage = stage;
  shader.is_passthrough = stage == Stage::vertex && words.accept("PASSTHROUGH");
  if (!shader.is_passthrough) LW_TRY(parse_language_and_code(parser, shader));
  parser.shaders.add(std::move(shader));
  return {};
}

}  // namespace lanewise::amber
