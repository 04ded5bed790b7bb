// The names of data types, and STRUCT.
#include <set>

#include "amber/parser.h"
#include "base/limits.h"

namespace lanewise::amber {
namespace {

using enum Scalar::Kind;

constexpr Keyword<Scalar> scalar_types[] = {
    {"int8", {signed_integer, 8}},      {"int16", {signed_integer, 16}},    {"int32", {signed_integer, 32}},
    {"int64", {signed_integer, 64}},    {"uint8", {unsigned_integer, 8}},   {"uint16", {unsigned_integer, 16}},
    {"uint32", {unsigned_integer, 32}}, {"uint64", {unsigned_integer, 64}}, {"float16", {floating_point, 16}},
    {"float", {floating_point, 32}},    {"double", {floating_point, 64}},
};

// Takes "`prefix`N" from the front of the name, where N is 2, 3 or 4.
bool take_dimension(std::string_view& name, std::string_view prefix, uint8_t& dimension) {
  if (!name.starts_with(prefix) || name.size() == prefix.size()) return false;
  const char digit = name[prefix.size()];
  if (digit < '2' || digit > '4') return false;
  dimension = digit - '0';
  name.remove_prefix(prefix.size() + 1);
  return true;
}

std::optional<NumericType> numeric_type_named(std::string_view name) {
  NumericType type = {.is_array = name.ends_with("[]")};
  if (type.is_array) name.remove_suffix(2);

  if (take_dimension(name, "mat", type.columns) && !take_dimension(name, "x", type.rows)) return std::nullopt;
  if (type.columns > 1 || take_dimension(name, "vec", type.rows)) {
    if (!name.starts_with('<') || !name.ends_with('>')) return std::nullopt;
    name = name.substr(1, name.size() - 2);
  }
  for (const auto& [word, scalar] : scalar_types) {
    type.scalar = scalar;
    if (word == name) return type;
  }
  return std::nullopt;
}

bool looks_like_format(std::string_view name) {
  return name.size() > 2 && name[0] >= 'A' && name[0] <= 'Z' && name[1] >= '0' && name[1] <= '9';
}

Result<> parse_member_layout(Words& words, Member& member) {
  const NumericType* const numeric = std::get_if<NumericType>(&member.type);
  while (!words.at_end_of_line()) {
    if (words.accept("OFFSET")) {
      member.offset = LW_TRY(words.take_count("the offset"));
    } else if (numeric != nullptr && numeric->is_array && words.accept("ARRAY_STRIDE")) {
      member.array_stride = LW_TRY(words.take_count("the stride"));
    } else if (numeric != nullptr && numeric->columns > 1 && words.accept("MATRIX_STRIDE")) {
      member.matrix_stride = LW_TRY(words.take_count("the stride"));
    } else {
      return words.expected("OFFSET, an array's ARRAY_STRIDE or a matrix's MATRIX_STRIDE");
    }
  }
  return {};
}

Result<> parse_member(Parser& parser, Struct& type, std::set<std::string>& names) {
  Words& words = parser.words;
  Member member = {.location = words.location()};
  if (const std::optional<Ref<Struct>> inner = parser.structs.find(words.peek())) {
    member.type = *inner;
    type.value_count += parser.script[*inner].value_count;
    type.depth = std::max(type.depth, parser.script[*inner].depth + 1);
  } else if (const std::optional<NumericType> numeric = numeric_type_named(words.peek())) {
    member.type = *numeric;
    type.value_count += numeric->rows * numeric->columns;
  } else {
    return words.expected("a member's type or END");
  }
  words.take();
  if (type.value_count > Struct::max_values) {
    return error(member.location, "a struct may hold at most {} values", Struct::max_values);
  }
  if (type.depth > limits::type_depth) {
    return error(member.location, "structs may nest at most {} deep", limits::type_depth);
  }

  const Location location = words.location();
  const std::string name = LW_TRY(words.take_name("a name for the member"));
  if (!names.insert(name).second) return error(location, "'{}' already has a member named '{}'", type.name, name);
  LW_TRY(parse_member_layout(words, member));
  type.members.push_back(std::move(member));
  return {};
}

}  // namespace

Result<Scalar> take_scalar_type(Words& words) { return words.take_one_of(scalar_types); }

Result<DataType> take_data_type(Parser& parser) {
  Words& words = parser.words;
  DataType type;
  if (const std::optional<Ref<Struct>> declared = parser.structs.find(words.peek())) {
    type = *declared;
  } else if (const std::optional<NumericType> numeric = numeric_type_named(words.peek())) {
    type = *numeric;
  } else if (looks_like_format(words.peek())) {
    type = FormatName{std::string(words.peek()), words.location()};
  } else {
    return words.expected("a type such as uint32, vec4<float>, mat3x3<float> or R8G8B8A8_UNORM");
  }
  words.take();
  return type;
}

Result<> parse_struct(Parser& parser) {
  Words& words = parser.words;
  Struct type = LW_TRY(parser.structs.take_new(words));
  type.stride = LW_TRY(words.accept_count_after("STRIDE"));
  LW_TRY(words.end_line());

  std::set<std::string> names;
  while (LW_TRY(words.find_word_in_block(parser.statement))) LW_TRY(parse_member(parser, type, names));
  if (type.members.empty()) return error(type.location, "the struct '{}' has no members", type.name);
  parser.structs.add(std::move(type));
  return {};
}

}  // namespace lanewise::amber
