// BUFFER, IMAGE and SAMPLER.
#include <bit>

#include "amber/parser.h"

namespace lanewise::amber {
namespace {

constexpr Keyword<Packing> packings[] = {{"STD430", Packing::std430}, {"STD140", Packing::std140}};
constexpr Keyword<uint32_t> dimensionalities[] = {{"DIM_1D", 1}, {"DIM_2D", 2}, {"DIM_3D", 3}};
constexpr Keyword<size_t> axes[] = {{"WIDTH", 0}, {"HEIGHT", 1}, {"DEPTH", 2}};

constexpr Keyword<DataFile::Kind> file_kinds[] = {
    {"TEXT", DataFile::Kind::text}, {"BINARY", DataFile::Kind::binary}, {"PNG", DataFile::Kind::png}};

constexpr Keyword<Filter> filters[] = {{"nearest", Filter::nearest}, {"linear", Filter::linear}};
constexpr Keyword<size_t> address_axes[] = {{"ADDRESS_MODE_U", 0}, {"ADDRESS_MODE_V", 1}, {"ADDRESS_MODE_W", 2}};

// Amber's manual and its program spell the last mode differently.
constexpr Keyword<AddressMode> address_modes[] = {
    {"repeat", AddressMode::repeat},
    {"mirrored_repeat", AddressMode::mirrored_repeat},
    {"clamp_to_edge", AddressMode::clamp_to_edge},
    {"clamp_to_border", AddressMode::clamp_to_border},
    {"mirror_clamp_to_edge", AddressMode::mirror_clamp_to_edge},
    {"mirrored_clamp_to_edge", AddressMode::mirror_clamp_to_edge},
};

constexpr Keyword<BorderColor> border_colors[] = {
    {"float_transparent_black", BorderColor::transparent_black},
    {"int_transparent_black", BorderColor::transparent_black},
    {"float_opaque_black", BorderColor::opaque_black},
    {"int_opaque_black", BorderColor::opaque_black},
    {"float_opaque_white", BorderColor::opaque_white},
    {"int_opaque_white", BorderColor::opaque_white},
};

Result<Initializer> take_data(Parser& parser) {
  Words& words = parser.words;
  Data data;
  while (LW_TRY(words.find_word_in_block(parser.statement))) {
    const Result<Number> number = words.take_number();
    if (!number) return words.expected("a number or END");
    data.values.push_back(*number);
  }
  return data;
}

Result<Initializer> take_initializer(Parser& parser) {
  Words& words = parser.words;
  if (words.accept("DATA")) return take_data(parser);
  if (words.accept("FILL")) return Fill{LW_TRY(words.take_number())};
  if (words.accept("SERIES_FROM")) {
    const Number first = LW_TRY(words.take_number());
    LW_TRY(words.require("INC_BY"));
    return Series{first, LW_TRY(words.take_number())};
  }
  if (words.accept("FILE")) {
    DataFile file = {.kind = words.accept_one_of(file_kinds).value_or(DataFile::Kind::png)};
    file.name = LW_TRY(take_file_name(words));
    return file;
  }
  return words.expected("DATA, FILL, SERIES_FROM or FILE");
}

// MIP_LEVELS or SAMPLES, if one is next.
Result<bool> accept_image_option(Words& words, Buffer& buffer) {
  const Location location = words.location();
  if (const std::optional<uint32_t> levels = LW_TRY(words.accept_count_after("MIP_LEVELS", 1))) {
    buffer.mip_levels = *levels;
    return true;
  }
  const std::optional<uint32_t> samples = LW_TRY(words.accept_count_after("SAMPLES", 1));
  if (!samples) return false;
  if (!std::has_single_bit(*samples) || *samples > 64) return error(location, "SAMPLES is a power of two up to 64");
  if (*samples > 1) return unsupported(location, "multisampled images are not supported");
  return true;
}

Result<> parse_typed_buffer(Parser& parser, Buffer& buffer) {
  Words& words = parser.words;
  buffer.packing = words.accept_one_of(packings).value_or(Packing::std430);
  buffer.size = LW_TRY(words.accept_count_after("SIZE"));
  if (!buffer.size && words.accept("WIDTH")) {
    const uint32_t width = LW_TRY(words.take_count("the width", 1));
    LW_TRY(words.require("HEIGHT"));
    const uint32_t height = LW_TRY(words.take_count("the height", 1));
    buffer.extent = {width, height, 1};
    if (words.at_end_of_line()) return {};
  }
  if (!buffer.size && !buffer.extent && !words.next_is_one_of({"DATA", "FILE"})) return words.expected("SIZE or DATA");
  buffer.initializer = LW_TRY(take_initializer(parser));
  return {};
}

Result<> parse_format_buffer(Parser& parser, Buffer& buffer) {
  Words& words = parser.words;
  while (!words.at_end_of_line()) {
    if (LW_TRY(accept_image_option(words, buffer))) continue;
    if (words.peek() != "FILE") return words.expected("MIP_LEVELS, SAMPLES or FILE");
    buffer.initializer = LW_TRY(take_initializer(parser));
  }
  return {};
}

Result<> parse_sampler_option(Words& words, Sampler& sampler) {
  if (words.accept("MAG_FILTER")) {
    sampler.magnify = LW_TRY(words.take_one_of(filters));
  } else if (words.accept("MIN_FILTER")) {
    sampler.minify = LW_TRY(words.take_one_of(filters));
  } else if (const std::optional<size_t> axis = words.accept_one_of(address_axes)) {
    sampler.address[*axis] = LW_TRY(words.take_one_of(address_modes));
  } else if (words.accept("BORDER_COLOR")) {
    sampler.border = LW_TRY(words.take_one_of(border_colors));
  } else if (words.accept("MIN_LOD")) {
    sampler.min_lod = static_cast<float>(LW_TRY(words.take_number()).as_double());
  } else if (words.accept("MAX_LOD")) {
    sampler.max_lod = static_cast<float>(LW_TRY(words.take_number()).as_double());
  } else if (words.next_is_one_of({"NORMALIZED_COORDS", "UNNORMALIZED_COORDS"})) {
    sampler.normalized_coordinates = words.take() == "NORMALIZED_COORDS";
  } else if (words.accept("COMPARE")) {
    sampler.compares = LW_TRY(words.take_on_or_off());
  } else if (words.accept("COMPARE_OP")) {
    sampler.compare = LW_TRY(take_compare_op(words));
  } else {
    return words.expected("a sampler's option such as MAG_FILTER or ADDRESS_MODE_U");
  }
  return {};
}

}  // namespace

Result<> parse_buffer(Parser& parser) {
  Words& words = parser.words;
  Buffer buffer = LW_TRY(parser.buffers.take_new(words));
  const auto parse_rest = LW_TRY(words.take_one_of<Result<> (*)(Parser&, Buffer&)>(
      {{"DATA_TYPE", parse_typed_buffer}, {"FORMAT", parse_format_buffer}}));
  buffer.type = LW_TRY(take_data_type(parser));
  LW_TRY(parse_rest(parser, buffer));
  parser.buffers.add(std::move(buffer));
  return {};
}

Result<> parse_image(Parser& parser) {
  Words& words = parser.words;
  Buffer image = LW_TRY(parser.buffers.take_new(words));
  bool has_type = false;
  uint32_t dimensions = 1;
  std::array<uint32_t, 3> extent = {};
  while (!words.at_end_of_line() && !words.next_is_one_of({"DATA", "FILL", "SERIES_FROM", "FILE"})) {
    if (words.accept("DATA_TYPE") || words.accept("FORMAT")) {
      image.type = LW_TRY(take_data_type(parser));
      has_type = true;
    } else if (const std::optional<uint32_t> count = words.accept_one_of(dimensionalities)) {
      dimensions = *count;
    } else if (const std::optional<size_t> axis = words.accept_one_of(axes)) {
      extent[*axis] = LW_TRY(words.take_count("the size", 1));
    } else if (!LW_TRY(accept_image_option(words, image))) {
      return words.expected("an image's option such as FORMAT, DIM_2D or WIDTH");
    }
  }

  if (!has_type) return error(image.location, "the image '{}' needs a FORMAT or a DATA_TYPE", image.name);
  for (const auto& [keyword, axis] : axes) {
    if (extent[axis] != 0) continue;
    if (axis < dimensions) return error(image.location, "the image '{}' needs a {}", image.name, keyword);
    extent[axis] = 1;
  }
  image.extent = extent;
  if (!words.at_end_of_line()) image.initializer = LW_TRY(take_initializer(parser));
  parser.buffers.add(std::move(image));
  return {};
}

Result<> parse_sampler(Parser& parser) {
  Sampler sampler = LW_TRY(parser.samplers.take_new(parser.words));
  while (!parser.words.at_end_of_line()) LW_TRY(parse_sampler_option(parser.words, sampler));
  if (!sampler.normalized_coordinates) sampler.min_lod = sampler.max_lod = 0;
  if (!(sampler.min_lod <= sampler.max_lod)) {
    return error(sampler.location, "MIN_LOD {} is above MAX_LOD {}", sampler.min_lod, sampler.max_lod);
  }
  parser.samplers.add(std::move(sampler));
  return {};
}

}  // namespace lanewise::amber
