// DCL and IMM.
#include <algorithm>

#include "base/limits.h"
#include "front/tgsi/parse/parser.h"

namespace lanewise::tgsi {
namespace {

uint32_t capacity_of(File file) {
  return file == File::temporary || file == File::address ? limits::tgsi_registers : limits::tgsi_slots;
}

bool needs_semantic(Stage stage, File file) {
  return file == File::output || file == File::system_value || (file == File::input && stage == Stage::Fragment);
}

std::string_view role_of(File file) {
  if (file == File::output) return "an output";
  return file == File::input ? "an input" : "a system value";
}

std::optional<Scalar> immediate_type(std::string_view name) {
  if (name == "FLT32") return Scalar::f32;
  if (name == "INT32") return Scalar::i32;
  if (name == "UINT32") return Scalar::u32;
  if (name == "FLT64") return Scalar::f64;
  if (name == "INT64") return Scalar::i64;
  if (name == "UINT64") return Scalar::u64;
  return std::nullopt;
}

bool set_interpolation(std::string_view word, Declaration& input) {
  if (word == "CONSTANT") {
    input.interpolation = Interpolation::flat;
  } else if (word == "LINEAR") {
    input.interpolation = Interpolation::linear;
  } else if (word == "PERSPECTIVE" || word == "COLOR") {
    input.interpolation = Interpolation::perspective;
  } else if (word == "CENTROID" || word == "SAMPLE" || word == "CENTER") {
    input.is_at_centroid = word == "CENTROID";
    input.is_per_sample = word == "SAMPLE";
  } else {
    return false;
  }
  return true;
}

bool set_texel(std::string_view word, Declaration& view) {
  if (word == "SINT" || word == "UINT") {
    view.format.texel = word == "SINT" ? Scalar::i32 : Scalar::u32;
    return true;
  }
  return word == "FLOAT" || word == "UNORM" || word == "SNORM";
}

bool set_format(std::string_view word, Declaration& image) {
  const std::optional<Format> format = format_named(word);
  if (format) image.format = *format;
  return format || word == "WR" || word == "RAW";
}

// False if the file has no such attribute.
bool set_attribute(File file, std::string_view word, Declaration& declaration) {
  if (word == "INVARIANT") declaration.is_invariant = true;
  if (word == "INVARIANT" || word == "LOCAL") return is_private(file);
  if (file == File::input) return set_interpolation(word, declaration);
  if (file == File::view) return set_texel(word, declaration);
  if (file == File::image) return set_format(word, declaration);
  return (file == File::buffer && word == "ATOMIC") || (file == File::memory && word == "SHARED");
}

}  // namespace

Result<> Parser::parse_declaration() {
  Declaration declaration = {.place = scanner_.place()};
  const Location location = at(declaration.place);
  const File file = LW_TRY(parse_file());
  if (file == File::immediate) return error(location, "an immediate is declared by IMM alone, with its values");
  if (program_.stage == Stage::GLCompute && (file == File::input || file == File::output)) {
    return error(location, "a compute program has no {} registers", name_of(file));
  }
  if (has_two_indices(file)) return parse_buffer_declaration(file, declaration.place);

  const Range range = LW_TRY(parse_range(file, capacity_of(file)));
  LW_TRY(parse_mask());
  while (scanner_.accept(",")) {
    LW_TRY(scanner_.accept("ARRAY") ? parse_array_id(file, range) : parse_attribute(file, declaration));
  }
  if (needs_semantic(program_.stage, file) && declaration.semantic == nullptr) {
    return error(location, "{} needs a semantic", role_of(file));
  }
  if ((file == File::view || file == File::image) && declaration.target == nullptr) {
    return error(location, "{} needs a target, such as 2D", name_of(file));
  }
  for (uint32_t count = 0; count < range.count; ++count, ++declaration.semantic_index) {
    LW_TRY(declare(file, range.first + count, declaration));
  }
  return {};
}

Result<Range> Parser::parse_range(File file, uint32_t count) {
  LW_TRY(scanner_.require("["));
  const Place place = scanner_.place();
  const std::string what = fmt::format("an index of {}", name_of(file));
  const uint32_t first = LW_TRY(scanner_.take_number(what, count - 1));
  uint32_t last = first;
  if (scanner_.accept(".")) {
    LW_TRY(scanner_.require("."));
    last = LW_TRY(scanner_.take_number(what, count - 1));
  }
  if (last < first) return error(at(place), "the range {}..{} runs backwards", first, last);
  LW_TRY(scanner_.require("]"));
  return Range{first, last - first + 1};
}

Result<> Parser::parse_buffer_declaration(File file, Place place) {
  Range buffer = {0, 1};
  Range elements = LW_TRY(parse_range(file, limits::tgsi_registers));
  if (scanner_.peek() == "[") {
    buffer = elements;
    elements = LW_TRY(parse_range(file, limits::tgsi_registers));
  }
  if (buffer.count != 1 || buffer.first >= limits::tgsi_slots) {
    return error(at(place), "the first of two indices must be one buffer, below the limit of {}", limits::tgsi_slots);
  }
  LW_TRY(parse_mask());
  while (scanner_.accept(",")) {
    LW_TRY(scanner_.require("ARRAY"));
    LW_TRY(parse_array_id(file, elements));
  }
  Declaration& declaration = program_.declared(file).try_emplace(buffer.first, Declaration{place}).first->second;
  declaration.elements = std::max(declaration.elements, elements.first + elements.count);
  return {};
}

Result<> Parser::parse_array_id(File file, Range range) {
  LW_TRY(scanner_.require("("));
  const Place place = scanner_.place();
  const uint32_t id = LW_TRY(scanner_.take_number("the id of an array", UINT32_MAX));
  if (is_private(file) && !program_.arrays.try_emplace({file, id}, range).second) {
    return error(at(place), "{} already has an array {}", name_of(file), id);
  }
  LW_TRY(scanner_.require(")"));
  return {};
}

Result<> Parser::parse_attribute(File file, Declaration& declaration) {
  const std::string& word = scanner_.peek();
  if (needs_semantic(program_.stage, file) && declaration.semantic == nullptr && word != "LOCAL") {
    return parse_semantic(file, declaration);
  }
  if (file == File::memory && (word == "GLOBAL" || word == "PRIVATE" || word == "INPUT")) {
    return unsupported(at(scanner_.place()), "{} memory is not supported, only SHARED", word);
  }
  if ((file == File::view || file == File::image) && declaration.target == nullptr) {
    declaration.target = target_named(word);
    if (declaration.target == nullptr) return scanner_.expected("a target, such as 2D");
  } else if (!set_attribute(file, word, declaration)) {
    return scanner_.expected(fmt::format("an attribute of {}", name_of(file)));
  }
  scanner_.take();
  return {};
}

Result<> Parser::parse_semantic(File file, Declaration& declaration) {
  const Semantic* semantic = semantic_named(scanner_.peek(), program_.stage, file);
  if (semantic == nullptr || (file == File::system_value && !semantic->built_in)) {
    return scanner_.expected(fmt::format("the semantic of {} of a {} program", role_of(file), name_of(program_.stage)));
  }
  scanner_.take();
  declaration.semantic = semantic;
  if (!scanner_.accept("[")) return {};
  declaration.semantic_index =
      LW_TRY(scanner_.take_number(fmt::format("an index of {}", semantic->name), semantic->count - 1));
  return scanner_.require("]");
}

Result<> Parser::declare(File file, uint32_t index, const Declaration& declaration) {
  const Location location = at(declaration.place);
  std::map<uint32_t, Declaration>& declared = program_.declared(file);
  if (const auto earlier = declared.find(index); earlier != declared.end()) {
    return error(location, "{}[{}] is declared twice", name_of(file), index)
        .note(at(earlier->second.place), "it is first declared here");
  }
  if (const Semantic* semantic = declaration.semantic) {
    if (declaration.semantic_index >= semantic->count) {
      return error(location, "the range runs past {}[{}], which is the last", semantic->name, semantic->count - 1);
    }
    for (const auto& [other_index, other] : declared) {
      if (other.semantic != semantic || other.semantic_index != declaration.semantic_index) continue;
      return error(location, "{}[{}] is already the semantic of {}[{}]", semantic->name, other.semantic_index,
                   name_of(file), other_index);
    }
  }
  declared[index] = declaration;
  return {};
}

Result<> Parser::parse_immediate() {
  Declaration declaration = {.place = scanner_.place()};
  const auto index = static_cast<uint32_t>(program_.declared(File::immediate).size());
  if (index == limits::tgsi_registers) {
    return error(at(declaration.place), "the program has more than the limit of {} immediates", index);
  }
  scanner_.take();
  if (scanner_.accept("[")) {
    if (!scanner_.accept(std::to_string(index))) {
      return scanner_.expected(fmt::format("{}, since immediates are numbered in order", index));
    }
    LW_TRY(scanner_.require("]"));
  }
  const std::optional<Scalar> scalar = immediate_type(scanner_.peek());
  if (!scalar) return scanner_.expected("FLT32, INT32, UINT32, FLT64, INT64 or UINT64");
  scanner_.take();

  LW_TRY(scanner_.require("{"));
  size_t filled = 0;
  do {
    const uint64_t bits = LW_TRY(scanner_.take_literal(*scalar));
    declaration.bits[filled++] = static_cast<uint32_t>(bits);
    if (is_wide(*scalar)) declaration.bits[filled++] = static_cast<uint32_t>(bits >> 32);
  } while (filled < declaration.bits.size() && scanner_.accept(","));
  LW_TRY(scanner_.require("}"));
  return declare(File::immediate, index, declaration);
}

}  // namespace lanewise::tgsi
