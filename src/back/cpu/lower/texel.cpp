// Follows Vulkan's "Fixed-Point Data Conversions" and "Conversion Formulas".
#include "back/cpu/lower/texel.h"

#include "back/cpu/lower/maths.h"
#include "back/cpu/lower/packing.h"

namespace lanewise::cpu::lowering {
namespace {

constexpr int small_float_bias = 15;
constexpr int shared_fraction_bits = 9;
constexpr Channel shared_exponent = {5, 27, Encoding::uint};

uint64_t low_bits(uint32_t count) { return ~uint64_t{0} >> (64 - count); }

// A texel's bits, in the widest units of up to four bytes that divide it. Each is held in an i32.
class Units {
 public:
  Units(Context& context, const Format& format)
      : context_(context),
        unit_bytes_(format.bytes % 4 == 0 ? 4 : 2 - format.bytes % 2),
        units_(format.bytes / unit_bytes_, context.u32(0)) {}

  void load(lane::Address address) {
    for (Value& unit : units_) {
      unit = context_.value(context_.build.load(unit_type(), address)).resize(Type::i32);
      address.displacement += unit_bytes_;
    }
  }

  void store(lane::Address address) const {
    for (const Value unit : units_) {
      context_.build.store(address, unit.resize(unit_type()).node());
      address.displacement += unit_bytes_;
    }
  }

  Value field(const Channel& channel) const {
    const Type type = channel.bits > 32 ? Type::i64 : Type::i32;
    Value bits = context_.constant(type, 0);
    for_each_unit(channel, [&](size_t unit, int shift) { bits = bits | shifted(units_[unit].resize(type), shift); });
    return bits & low_bits(channel.bits);
  }

  // `bits` must fit the channel.
  void set_field(const Channel& channel, Value bits) {
    for_each_unit(channel, [&](size_t unit, int shift) {
      units_[unit] = units_[unit] | shifted(bits, -shift).resize(Type::i32);
    });
  }

 private:
  Type unit_type() const { return lane::integer_type(unit_bytes_ * 8); }
  static Value shifted(Value bits, int left) { return left >= 0 ? bits << left : bits >> -left; }

  // With where each starts, counted from the channel's lowest bit.
  template <typename Visit>
  void for_each_unit(const Channel& channel, const Visit& visit) const {
    const int unit_bits = static_cast<int>(unit_bytes_) * 8;
    for (int unit = channel.offset / unit_bits; unit * unit_bits < channel.offset + channel.bits; ++unit) {
      visit(unit, unit * unit_bits - channel.offset);
    }
  }

  Context& context_;
  uint32_t unit_bytes_;
  Values units_;
};

Value linear_from_srgb(Value x) {
  return select(x <= 0.04045, x * (1 / 12.92), maths::pow((x + 0.055) / 1.055, x.number(2.4)));
}

Value srgb_from_linear(Value x) {
  return select(x <= 0.0031308, x * 12.92, 1.055 * maths::pow(x, x.number(1 / 2.4)) - 0.055);
}

Value from_half(Value bits) { return bits.resize(Type::i16).convert(Op::half_to_float, Type::f32); }

Value from_sfloat(Value field, uint32_t bits) {
  if (bits == 16) return from_half(field);
  return bits == 32 ? field.as(Type::f32) : field.as(Type::f64).convert(Op::fconvert, Type::f32);
}

Value to_sfloat(Value x, uint32_t bits) {
  if (bits == 16) return x.convert(Op::float_to_half, Type::i16).resize(Type::i32);
  return (bits == 32 ? x : x.convert(Op::fconvert, Type::f64)).as_integer();
}

Value exponent_of(Value positive) { return (positive.as_integer() >> 23) - 127; }
Value power_of_two(Value exponent) { return ((exponent + 127) << 23).as(Type::f32); }

// Five bits of exponent and no sign. Finite values stay finite.
Value to_ufloat(Value x, uint32_t bits) {
  const uint32_t fraction_bits = bits - 5;
  const uint32_t infinity_bits = 31 << fraction_bits;
  const Value finite = abs(clamp(x, 0, 65536));
  const Value exponent = apply(Op::smax, exponent_of(finite), 1 - small_float_bias);
  const Value significand = round_even(finite * power_of_two(fraction_bits - exponent)).convert(Op::ftos, Type::i32);
  // The significand's leading one adds the last step of the exponent.
  const Value rounded = min(((exponent + (small_float_bias - 1)) << fraction_bits) + significand, infinity_bits - 1);
  return select(is_nan(x), infinity_bits | 1, select(equal(x, infinity), infinity_bits, rounded));
}

// Values that do not fit are clamped.
Value to_integer_field(Value x, uint32_t bits, bool is_signed) {
  if (bits >= bit_width(x.type())) return x.resize(bits > 32 ? Type::i64 : Type::i32, is_signed);
  const uint64_t largest = low_bits(is_signed ? bits - 1 : bits);
  const Value clamped = is_signed ? signed_clamp(x, ~largest, largest) & low_bits(bits) : min(x, largest);
  return clamped.resize(Type::i32);
}

Value to_scaled(Value x, uint32_t bits, bool is_signed) {
  const auto largest = static_cast<double>(low_bits(is_signed ? bits - 1 : bits));
  const Value whole = round_even(select(is_nan(x), 0, clamp(x, is_signed ? -largest - 1 : 0, largest)));
  return whole.convert(Op::ftos, Type::i32) & low_bits(bits);
}

Value decode(const Channel& channel, Value field) {
  switch (channel.encoding) {
    case Encoding::unorm: return from_unorm(field, channel.bits);
    case Encoding::snorm: return from_snorm(field, channel.bits);
    case Encoding::uscaled: return field.convert(channel.bits < 32 ? Op::stof : Op::utof, Type::f32);
    case Encoding::sscaled: return sign_extend_field(field, channel.bits).convert(Op::stof, Type::f32);
    case Encoding::uint: return field;
    case Encoding::sint: return sign_extend_field(field, channel.bits);
    case Encoding::sfloat: return from_sfloat(field, channel.bits);
    case Encoding::ufloat: return from_half(field << (15 - channel.bits));
    case Encoding::srgb: return linear_from_srgb(from_unorm(field, channel.bits));
  }
  LW_UNREACHABLE();
}

Value encode(const Channel& channel, Value x) {
  switch (channel.encoding) {
    case Encoding::unorm: return to_unorm(x, channel.bits);
    case Encoding::snorm: return to_snorm(x, channel.bits);
    case Encoding::uscaled: return to_scaled(x, channel.bits, false);
    case Encoding::sscaled: return to_scaled(x, channel.bits, true);
    case Encoding::uint: return to_integer_field(x, channel.bits, false);
    case Encoding::sint: return to_integer_field(x, channel.bits, true);
    case Encoding::sfloat: return to_sfloat(x, channel.bits);
    case Encoding::ufloat: return to_ufloat(x, channel.bits);
    case Encoding::srgb: return to_unorm(srgb_from_linear(clamp(x, 0, 1)), channel.bits);
  }
  LW_UNREACHABLE();
}

Value decode_with_shared_exponent(const Units& units, const Channel& channel) {
  const Value scale = power_of_two(units.field(shared_exponent) - (small_float_bias + shared_fraction_bits));
  return units.field(channel).convert(Op::stof, Type::f32) * scale;
}

void encode_with_shared_exponent(Units& units, const Format& format, Values colour) {
  for (Value& channel : colour) channel = abs(clamp(channel, 0, 511.0 / 512 * 65536));
  const Value brightest = max(max(colour[0], colour[1]), colour[2]);
  Value exponent = apply(Op::smax, exponent_of(brightest) + (small_float_bias + 1), 0);
  const auto fraction = [&](Value x) {
    const Value doubled = x * power_of_two(small_float_bias + shared_fraction_bits + 1 - exponent);
    return (doubled.convert(Op::ftos, Type::i32) + 1) >> 1;
  };
  exponent = exponent + (fraction(brightest) >> shared_fraction_bits);
  units.set_field(shared_exponent, exponent);
  for (size_t index = 0; index < 3; ++index) units.set_field(format.channels[index], fraction(colour[index]));
}

// Where the shader and the format disagree on the kind of number, the result is undefined, and the bits are kept.
Value reinterpret(Value x, Type type, Encoding encoding) {
  return x.as_integer().resize(lane::integer_type(bit_width(type)), encoding == Encoding::sint).as(type);
}

}  // namespace

Values load_texel(Context& context, const lane::Address& address, const Format& format, Type type) {
  const Value zero = context.constant(type, 0);
  const Unfused unfused(zero);
  Units units(context, format);
  units.load(address);
  Values channels = {zero, zero, zero, zero.number(1)};
  for (size_t index = 0; index < channels.size(); ++index) {
    const Channel& channel = format.channels[index];
    if (channel.bits == 0) continue;
    const Value value =
        format.shared_exponent ? decode_with_shared_exponent(units, channel) : decode(channel, units.field(channel));
    channels[index] = reinterpret(value, type, channel.encoding);
  }
  return channels;
}

Format aspect_for(Format format, Type type) {
  if (format.has_depth && format.has_stencil) format.channels = {format.channels[is_float(type) ? 0 : 1]};
  return format;
}

Values swizzle(const Values& channels, const Swizzles& swizzles) {
  Values results;
  for (const Swizzle source : swizzles) {
    const bool is_fixed = source == Swizzle::zero || source == Swizzle::one;
    results.push_back(is_fixed ? channels[0].number(source == Swizzle::one ? 1 : 0)
                               : channels[static_cast<size_t>(source)]);
  }
  return results;
}

void store_texel(Context& context, const lane::Address& address, const Format& format, const Values& channels) {
  const Unfused unfused(channels.front());
  Values texel = channels;
  texel.resize(format.channels.size(), channels.front().bits(0));
  for (size_t index = 0; index < texel.size(); ++index) {
    const Encoding encoding = format.channels[index].encoding;
    texel[index] = is_integer(encoding) ? texel[index].as_integer() : reinterpret(texel[index], Type::f32, encoding);
  }

  Units units(context, format);
  if (format.shared_exponent) encode_with_shared_exponent(units, format, texel);
  for (size_t index = 0; index < texel.size() && !format.shared_exponent; ++index) {
    const Channel& channel = format.channels[index];
    if (channel.bits != 0) units.set_field(channel, encode(channel, texel[index]));
  }
  units.store(address);
}

}  // namespace lanewise::cpu::lowering
