#include "job/data/pixels.h"

#include <algorithm>

#include "base/error.h"
#include "job/data/picture.h"
#include "runtime/texel.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;

Format uniform_format(Encoding encoding, uint8_t bits, uint32_t channels) {
  Format format = {.bytes = static_cast<uint8_t>(channels * bits / 8)};
  for (uint32_t index = 0; index < channels; ++index) {
    format.channels[index] = {bits, static_cast<uint16_t>(index * bits), encoding};
  }
  return format;
}

Format pixel_format(const Array& picture, const Format& other) {
  return uniform_format(holds_integers(other) ? Encoding::uint : Encoding::unorm, picture.type.bits, 4);
}

}  // namespace

uint32_t channel_count(const Format& format) {
  return std::ranges::count_if(format.channels, [](const Channel& channel) { return channel.bits > 0; });
}

Format plain_format(spirv::ScalarType type, uint32_t channels) {
  const Encoding integer = type.kind == ScalarKind::signed_integer ? Encoding::sint : Encoding::uint;
  return uniform_format(type.kind == ScalarKind::floating_point ? Encoding::sfloat : integer, type.bits, channels);
}

Result<> picture_to_texels(const Array& picture, const Format& format, uint64_t stride, std::byte* texels) {
  if (channel_count(format) == 1 && !is_grey(picture)) {
    return error({}, "the picture has colour, but the shader has one value for each pixel");
  }
  const Format pixel = pixel_format(picture, format);
  if (pixel == format && stride == pixel.bytes) {
    std::ranges::copy(picture.bytes, texels);
    return {};
  }
  for (size_t at = 0; at < picture.bytes.size(); at += pixel.bytes, texels += stride) {
    encode_texel(format, decode_texel(pixel, &picture.bytes[at]), texels);
  }
  return {};
}

Result<std::string> encode_picture(FileKind kind, const std::byte* texels, const Format& format, uint64_t stride,
                                   uint64_t width, uint64_t height) {
  Array picture = make_array({ScalarKind::unsigned_integer, 8}, {height, width, 4});
  const Format pixel = pixel_format(picture, format);
  if (pixel == format && stride == pixel.bytes) {
    std::copy_n(texels, picture.bytes.size(), picture.bytes.begin());
  } else {
    const uint32_t channels = channel_count(format);
    for (size_t at = 0; at < picture.bytes.size(); at += pixel.bytes, texels += stride) {
      Texel value = decode_texel(format, texels);
      if (channels == 1) value[1] = value[2] = value[0];
      if (channels < 4 && holds_integers(format)) value[3] = UINT8_MAX;
      encode_texel(pixel, value, &picture.bytes[at]);
    }
  }
  return kind == FileKind::png ? encode_png(picture) : encode_jpeg(picture);
}

}  // namespace lanewise::job
