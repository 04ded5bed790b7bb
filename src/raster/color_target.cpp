#include "raster/color_target.h"

#include <algorithm>

#include "runtime/texel.h"

namespace lanewise::raster {

ColorTarget::ColorTarget(const Image& image, const DrawState& state)
    : state_(state),
      format_(image.format),
      level_(image.levels[0]),
      holds_integers_(holds_integers(format_)),
      is_four_bytes_(std::ranges::all_of(
          format_.channels, [](const Channel& each) { return each.bits == 8 && each.encoding == Encoding::unorm; })) {}

ColorTarget::Color ColorTarget::load(const Quad& quad) const {
  Color color = {};
  if (!is_four_bytes_) {
    for_each_pixel(quad.mask, [&](uint32_t pixel) {
      const Texel texel = decode_texel(format_, texel_at(quad, pixel));
      for (size_t channel = 0; channel < 4; ++channel) color[channel][pixel] = static_cast<float>(texel[channel]);
    });
    return color;
  }
  std::array<int32_t, 4> words = {};
  for_each_pixel(quad.mask, [&](uint32_t pixel) { std::memcpy(&words[pixel], texel_at(quad, pixel), 4); });
  for (size_t channel = 0; channel < 4; ++channel) {
    color[channel] =
        __builtin_convertvector(std::bit_cast<Ints>(words) >> format_.channels[channel].offset & 255, Floats) / 255;
  }
  return color;
}

inline Ints ColorTarget::packed(const Color& color, const std::array<int32_t, 4>& offsets) {
  // Adding 2^23 rounds to even, and leaves the integer in the low bits.
  const auto bits = [&](size_t channel) {
    return (std::bit_cast<Ints>(clamp(color[channel], 0, 1) * 255 + 0x1p23F) & 255) << offsets[channel];
  };
  return bits(0) | bits(1) | bits(2) | bits(3);
}

void ColorTarget::store(const Quad& quad, const Color& color) const {
  const Channel& first = format_.channels[0];
  for_each_pixel(quad.mask, [&](uint32_t pixel) {
    const std::array<float, 4> values = {color[0][pixel], color[1][pixel], color[2][pixel], color[3][pixel]};
    if (first.bits == 32) return void(std::memcpy(texel_at(quad, pixel), values.data(), format_.bytes));
    const auto number = [&](float value) -> double {
      return !holds_integers_                   ? value
             : first.encoding == Encoding::sint ? 1.0 * std::bit_cast<int32_t>(value)
                                                : 1.0 * std::bit_cast<uint32_t>(value);
    };
    encode_texel(format_, {number(values[0]), number(values[1]), number(values[2]), number(values[3])},
                 texel_at(quad, pixel));
  });
}

ColorTarget::Color ColorTarget::blend(Color source, Color second, const Color& destination) const {
  const Encoding encoding = format_.channels[0].encoding;
  for (size_t channel = 0; channel < 4 && encoding != Encoding::sfloat && encoding != Encoding::ufloat; ++channel) {
    source[channel] = clamp(source[channel], encoding == Encoding::snorm ? -1 : 0, 1);
    second[channel] = clamp(second[channel], encoding == Encoding::snorm ? -1 : 0, 1);
  }
  const auto factor = [&](BlendFactor which, size_t channel) {
    using enum BlendFactor;
    switch (which) {
      case src_color: return source[channel];
      case one_minus_src_color: return 1 - source[channel];
      case dst_color: return destination[channel];
      case one_minus_dst_color: return 1 - destination[channel];
      case src_alpha: return source[3];
      case one_minus_src_alpha: return 1 - source[3];
      case dst_alpha: return destination[3];
      case one_minus_dst_alpha: return 1 - destination[3];
      case src_alpha_saturate:
        return channel == 3 ? all(1) : source[3] < 1 - destination[3] ? source[3] : 1 - destination[3];
      case src1_color: return second[channel];
      case one_minus_src1_color: return 1 - second[channel];
      case src1_alpha: return second[3];
      case one_minus_src1_alpha: return 1 - second[3];
      default:
        return all(which == one || which == one_minus_constant_color || which == one_minus_constant_alpha ? 1 : 0);
    }
  };
  Color result;
  for (size_t channel = 0; channel < 4; ++channel) {
    const BlendRule& rule = state_.blend[channel == 3];
    const Floats fresh = source[channel] * factor(rule.source, channel);
    const Floats old = destination[channel] * factor(rule.destination, channel);
    switch (rule.op) {
      case BlendOp::add: result[channel] = fresh + old; break;
      case BlendOp::subtract: result[channel] = fresh - old; break;
      case BlendOp::reverse_subtract: result[channel] = old - fresh; break;
      case BlendOp::min:
        result[channel] = source[channel] < destination[channel] ? source[channel] : destination[channel];
        break;
      case BlendOp::max:
        result[channel] = source[channel] > destination[channel] ? source[channel] : destination[channel];
    }
  }
  return result;
}

template <typename ColorOf>
void ColorTarget::store_words(std::span<const Quad> quads, ColorOf color_of) const {
  const QuadWords words(level_);
  const auto& [red, green, blue, alpha] = format_.channels;
  const std::array<int32_t, 4> offsets = {red.offset, green.offset, blue.offset, alpha.offset};
  for (size_t index = 0; index < quads.size(); ++index) {
    const Quad quad = quads[index];
    const Ints fresh = packed(color_of(index), offsets);
    if (words.holds(quad)) {
      words.store(quad, truths_of(quad.mask) ? fresh : words.load(quad));
    } else {
      const auto each = std::bit_cast<std::array<int32_t, 4>>(fresh);
      for_each_pixel(quad.mask, [&](uint32_t pixel) { std::memcpy(texel_at(quad, pixel), &each[pixel], 4); });
    }
  }
}

void ColorTarget::prefetch(std::span<const Quad> quads) const {
  const size_t quads_in_line = std::max(32 / format_.bytes, 1);
  for (size_t index = 0; index < quads.size(); index += quads_in_line) {
    __builtin_prefetch(texel_at(quads[index], 0), 1);
    if (quads[index].y + 1U < level_.height) __builtin_prefetch(texel_at(quads[index], 2), 1);
  }
}

void ColorTarget::write(std::span<const Quad> quads, const Sources& sources) const {
  // What the shader lacks is read from one place for every quad.
  const Floats defaults[] = {all(0), holds_integers_ ? all_bits(1) : all(1)};
  Sources planes = sources;
  std::array<size_t, 8> steps = {};
  for (size_t which = 0; which < planes.size(); ++which) {
    steps[which] = planes[which] != nullptr ? 4 : 0;
    if (planes[which] == nullptr) planes[which] = reinterpret_cast<const uint32_t*>(&defaults[which % 4 == 3]);
  }
  const auto color_from = [planes, steps](size_t first, size_t index) {
    const auto plane = [&](size_t which) { return load_quad(planes[which] + steps[which] * index); };
    return Color{plane(first), plane(first + 1), plane(first + 2), plane(first + 3)};
  };
  const auto plain = [color_from](size_t index) { return color_from(0, index); };
  const auto blended = [&](size_t index) { return blend(plain(index), color_from(4, index), load(quads[index])); };
  const bool blends = state_.blends && !holds_integers_;
  if (is_four_bytes_) return blends ? store_words(quads, blended) : store_words(quads, plain);
  for (size_t index = 0; index < quads.size(); ++index) store(quads[index], blends ? blended(index) : plain(index));
}

}  // namespace lanewise::raster
