#include "back/reference/texels.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise::reference {
namespace {

bool is_integer_channel(const Channel& channel) { return channel.bits != 0 && is_integer(channel.encoding); }

bool is_stored_as_is(const Channel& channel, const Value& type) {
  return channel.bits == type.bits &&
         (type.is_float() ? channel.encoding == Encoding::sfloat : is_integer_channel(channel));
}

// A shader sees only the depth of a format that has a stencil too.
bool is_visible_channel(const Format& format, size_t index) {
  return format.channels[index].bits != 0 && (index == 0 || !format.has_depth);
}

}  // namespace

Buffer texel_bytes(const Image& image, const TexelCoordinates& coordinates, int64_t level) {
  if (level < 0 || level >= image.level_count) return {};
  const ImageLevel& plane = image.levels[level];
  const auto [x, y, z] = coordinates;
  if (std::min({x, y, z}) < 0 || x >= plane.width || y >= plane.height || z >= plane.depth) return {};
  return {plane.data + z * plane.slice_pitch + y * plane.row_pitch + x * image.format.bytes, image.format.bytes};
}

Texel texel_numbers(const Image& image, Buffer bytes, BorderColor border) {
  const double shade = border == BorderColor::opaque_white ? 1 : 0;
  Texel numbers = bytes.empty() ? Texel{shade, shade, shade, border == BorderColor::transparent_black ? 0.0 : 1.0}
                                : decode_texel(image.format, bytes.data());
  for (size_t index = 0; index < numbers.size(); ++index) {
    if (!is_visible_channel(image.format, index)) numbers[index] = index == 3 ? 1 : 0;
  }
  return numbers;
}

Color color_of(const Texel& numbers, const Value& type) {
  Color color = {};
  for (size_t index = 0; index < color.size(); ++index) color[index] = cell_for(numbers[index], type);
  return color;
}

Color read_color(const Image& image, Buffer bytes, const Value& type) {
  Color color = color_of(texel_numbers(image, bytes, {}), type);
  for (size_t index = 0; index < color.size(); ++index) {
    const Channel& channel = image.format.channels[index];
    const bool is_integer = !type.is_float() && is_integer_channel(channel);
    if (!is_visible_channel(image.format, index) || !(is_integer || is_stored_as_is(channel, type))) continue;
    const Cell stored = channel_bits(channel, bytes.data());
    color[index] =
        (channel.encoding == Encoding::sint ? signed_value(stored, channel.bits) : stored) & low_bits(type.bits);
  }
  return color;
}

void write_color(const Format& format, Buffer bytes, const Color& color, const Value& type) {
  Texel numbers = {};
  for (size_t index = 0; index < color.size(); ++index) {
    const bool has_sign = format.channels[index].encoding == Encoding::sint;
    numbers[index] = number_in(color[index], type.is_float() ? type : has_sign ? type.as_signed() : type.as_unsigned());
  }
  encode_texel(format, numbers, bytes.data());
  for (size_t index = 0; index < color.size(); ++index) {
    const Channel& channel = format.channels[index];
    if (is_stored_as_is(channel, type)) set_channel_bits(channel, color[index], bytes.data());
  }
}

Color swizzled(const Color& color, const Swizzles& swizzles, const Value& type) {
  const std::array<Cell, 6> sources = {color[0], color[1], color[2], color[3], 0, cell_for(1, type)};
  Color chosen = {};
  for (size_t index = 0; index < chosen.size(); ++index) chosen[index] = sources[static_cast<size_t>(swizzles[index])];
  return chosen;
}

double compare_depth(const Format& format, CompareOp compare, double reference, double depth) {
  if (format.channels[0].encoding == Encoding::unorm) reference = std::clamp(reference, 0.0, 1.0);
  depth = static_cast<float>(depth);
  switch (compare) {
    case CompareOp::never: return 0;
    case CompareOp::less: return reference < depth;
    case CompareOp::equal: return reference == depth;
    case CompareOp::less_or_equal: return reference <= depth;
    case CompareOp::greater: return reference > depth;
    case CompareOp::not_equal: return reference != depth;
    case CompareOp::greater_or_equal: return reference >= depth;
    case CompareOp::always: return 1;
  }
  LW_UNREACHABLE();
}

}  // namespace lanewise::reference
