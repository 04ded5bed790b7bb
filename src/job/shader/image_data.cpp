#include "job/shader/image_data.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/files.h"
#include "job/data/npy.h"
#include "job/data/picture.h"
#include "job/scalar_text.h"
#include "job/shader/pixels.h"
#include "runtime/texel.h"
#include "spirv/bits.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;
using spirv::ScalarType;

constexpr ScalarType single = {ScalarKind::floating_point, 32};

Format format_for(const spirv::Module& module, spirv::Id type, FileKind kind, uint32_t channels = 4) {
  const spirv::Instruction& image = module.at(type);
  if (const std::optional<Format> declared = format_of(spv::ImageFormat{image.operand(6)})) return *declared;
  const ScalarType sampled = spirv::scalar_type(module, image.id_operand(0)).value_or(single);
  if (!is_picture(kind) || sampled.kind == ScalarKind::signed_integer) return plain_format(sampled, channels);
  return *format_named(sampled.kind == ScalarKind::floating_point ? "R8G8B8A8_UNORM" : "R8G8B8A8_UINT");
}

bool is_normalised(const Channel& channel) {
  return channel.encoding == Encoding::unorm || channel.encoding == Encoding::snorm;
}

// The type of what a shader reads from the channel.
ScalarType value_type(const Channel& channel) {
  const uint8_t bits = std::max<uint8_t>(std::bit_ceil(channel.bits), 8);
  if (channel.encoding == Encoding::uint) return {ScalarKind::unsigned_integer, bits};
  if (channel.encoding == Encoding::sint) return {ScalarKind::signed_integer, bits};
  return channel.encoding == Encoding::sfloat ? ScalarType{ScalarKind::floating_point, bits} : single;
}

// The type of the channel's bits. Only packed formats have none.
std::optional<ScalarType> stored_type(const Channel& channel) {
  if (channel.bits % 8 != 0) return std::nullopt;
  if (!is_normalised(channel)) return value_type(channel);
  return ScalarType{channel.encoding == Encoding::unorm ? ScalarKind::unsigned_integer : ScalarKind::signed_integer,
                    channel.bits};
}

Result<OwnedImage> allocate(const Format& format, const Shape& shape) {
  const auto side = [&](size_t axis) { return static_cast<uint32_t>(std::min<uint64_t>(shape[axis], UINT32_MAX)); };
  return OwnedImage::allocate(format, {.width = side(1), .height = side(0)});
}

// Integers are a normalised channel's own bits, and floats are fractions.
Result<uint64_t> channel_from(const Channel& channel, const Array& array, uint64_t index) {
  const std::optional<ScalarType> stored = stored_type(channel);
  const bool is_fraction = is_normalised(channel) && array.type.kind == ScalarKind::floating_point;
  if (stored && !is_fraction) return value_as(*stored, array, index);
  return encode_channel(channel, scalar_as_double(array.type, array.bits_at(index)));
}

Result<OwnedImage> from_array(const spirv::Module& module, spirv::Id type, const Array& array) {
  const uint64_t given = array.shape.size() == 2 ? 1 : array.shape.size() == 3 ? array.shape[2] : 0;
  const Format format = format_for(module, type, FileKind::npy, given == 1 || given == 2 ? given : 4);
  const uint32_t channels = channel_count(format);
  if (given != channels) {
    return error({}, "its shape is {}, but an image of {} needs (height, width{})", shape_text(array.shape),
                 format_name(format), channels == 1 ? "" : fmt::format(", {}", channels));
  }
  OwnedImage image = LW_TRY(allocate(format, array.shape));
  std::byte* const texels = image.level_bytes(0).data();
  for (uint64_t index = 0; index < array.count(); ++index) {
    const Channel& channel = format.channels[index % channels];
    set_channel_bits(channel, LW_TRY(channel_from(channel, array, index)), texels + index / channels * format.bytes);
  }
  return image;
}

Result<OwnedImage> from_picture(const Format& format, std::span<const std::byte> file) {
  const Array picture = LW_TRY(decode_picture(file, format.channels[0].bits));
  OwnedImage image = LW_TRY(allocate(format, picture.shape));
  LW_TRY(picture_to_texels(picture, format, format.bytes, image.level_bytes(0).data()));
  return image;
}

Result<OwnedImage> from_bytes(const Format& format, std::span<const std::byte> file, const Shape& shape) {
  const uint64_t wanted = spirv::saturating_multiply(count_of(shape), format.bytes);
  if (file.size() != wanted) {
    return error({}, "it has {} bytes, but {}x{} texels of {} take {}", file.size(), shape[1], shape[0],
                 format_name(format), wanted);
  }
  OwnedImage image = LW_TRY(allocate(format, shape));
  std::ranges::copy(file, image.level_bytes(0).begin());
  return image;
}

// Normalised channels are fractions, unless their own bits are asked for.
Array to_array(const OwnedImage& image, bool as_stored) {
  const Format& format = image.image().format;
  const uint32_t channels = channel_count(format);
  const std::optional<ScalarType> stored = stored_type(format.channels[0]);
  const ScalarType type = as_stored && stored ? *stored : value_type(format.channels[0]);

  Shape shape = shape_of(image);
  if (channels > 1) shape.push_back(channels);
  Array array = make_array(type, shape);
  const std::byte* const texels = image.level_bytes(0).data();
  for (uint64_t index = 0; index < array.count(); ++index) {
    const Channel& channel = format.channels[index % channels];
    const uint64_t bits = channel_bits(channel, texels + index / channels * format.bytes);
    const bool is_decoded = type == single && stored != single;
    array.set_bits_at(index, is_decoded ? float_bits(single, decode_channel(channel, bits)) : bits);
  }
  return array;
}

std::string to_text(const OwnedImage& image) {
  const Array array = to_array(image, /*as_stored=*/false);
  const uint32_t channels = channel_count(image.image().format);
  std::string text;
  for (uint64_t index = 0; index < array.count(); ++index) {
    text += format_scalar(array.type, array.bits_at(index));
    text += (index + 1) % channels == 0 ? '\n' : ' ';
  }
  return text;
}

}  // namespace

Result<OwnedImage> read_image(const spirv::Module& module, spirv::Id type, const Transfer& input, const Shape& shape) {
  std::vector<std::byte> file = LW_TRY(read_file(input.file));
  if (input.kind == FileKind::npy) return from_array(module, type, LW_TRY(decode_npy(std::move(file))));
  const Format format = format_for(module, type, input.kind);
  return is_picture(input.kind) ? from_picture(format, file) : from_bytes(format, file, shape);
}

Result<OwnedImage> blank_image(const spirv::Module& module, spirv::Id type, const Transfer& output,
                               const Shape& shape) {
  return allocate(format_for(module, type, output.kind), shape);
}

Shape shape_of(const OwnedImage& image) { return {image.image().levels[0].height, image.image().levels[0].width}; }

Result<std::string> encode_image(const OwnedImage& image, FileKind kind) {
  const Buffer texels = image.level_bytes(0);
  const Format& format = image.image().format;
  const ImageLevel& level = image.image().levels[0];
  switch (kind) {
    case FileKind::npy: return encode_npy(to_array(image, /*as_stored=*/true));
    case FileKind::png:
    case FileKind::jpeg: return encode_picture(kind, texels.data(), format, format.bytes, level.width, level.height);
    case FileKind::raw: return std::string(reinterpret_cast<const char*>(texels.data()), texels.size());
    case FileKind::printed: return to_text(image);
  }
  LW_UNREACHABLE();
}

}  // namespace lanewise::job
