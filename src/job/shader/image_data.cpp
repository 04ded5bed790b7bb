#include "job/shader/image_data.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "job/data/npy.h"
#include "job/data/picture.h"
#include "job/data/pixels.h"
#include "runtime/texel.h"
#include "spirv/bits.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;
using spirv::ScalarType;

constexpr ScalarType single = {ScalarKind::floating_point, 32};

Format format_for(const ImageForm& form, FileKind kind, uint32_t channels = 4) {
  if (form.declared_format()) return *form.declared_format();
  const ScalarType sampled = form.scalar();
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

// Integers are a normalised channel's own bits, and floats are fractions.
Result<uint64_t> channel_from(const Channel& channel, const Array& array, uint64_t index) {
  const std::optional<ScalarType> stored = stored_type(channel);
  const bool is_fraction = is_normalised(channel) && array.type.kind == ScalarKind::floating_point;
  if (stored && !is_fraction) return value_as(*stored, array, index);
  return encode_channel(channel, scalar_as_double(array.type, array.bits_at(index)));
}

Result<GridImage> from_array(const ImageForm& form, const Array& array) {
  const size_t rank = form.rank();
  const uint64_t given = array.shape.size() == rank ? 1 : array.shape.size() == rank + 1 ? array.shape.back() : 0;
  const Format format = format_for(form, FileKind::npy, given >= 1 && given <= 4 ? given : 4);
  const uint32_t channels = channel_count(format);
  if (given != channels) {
    return error({}, "its shape is {}, but an image of {} needs ({}{})", shape_text(array.shape), format_name(format),
                 form.axes(), channels == 1 ? "" : fmt::format(", {}", channels));
  }
  Shape grid = array.shape;
  grid.resize(rank);
  OwnedImage image = LW_TRY(form.allocate(format, grid));
  std::byte* const texels = image.level_bytes(0).data();
  for (uint64_t index = 0; index < array.count(); ++index) {
    const Channel& channel = format.channels[index % channels];
    set_channel_bits(channel, LW_TRY(channel_from(channel, array, index)), texels + index / channels * format.bytes);
  }
  return GridImage{std::move(image), grid};
}

Result<GridImage> from_picture(const ImageForm& form, const Format& format, std::span<const std::byte> file,
                               const Shape& written) {
  const Array picture = LW_TRY(decode_picture(file, format.channels[0].bits));
  const Shape grid = LW_TRY(form.grid_of_picture(picture.shape[1], picture.shape[0], written));
  OwnedImage image = LW_TRY(form.allocate(format, grid));
  LW_TRY(picture_to_texels(picture, format, format.bytes, image.level_bytes(0).data()));
  return GridImage{std::move(image), grid};
}

Result<GridImage> from_bytes(const ImageForm& form, const Format& format, std::span<const std::byte> file, Shape grid) {
  if (grid.empty()) grid = {std::max<uint64_t>(file.size() / format.bytes, 1)};
  const uint64_t wanted = spirv::saturating_multiply(count_of(grid), format.bytes);
  if (file.size() != wanted) {
    return error({}, "it has {} bytes, but {} texels of {} take {}", file.size(),
                 fmt::join(grid.rbegin(), grid.rend(), "x"), format_name(format), wanted);
  }
  OwnedImage image = LW_TRY(form.allocate(format, grid));
  std::ranges::copy(file, image.level_bytes(0).begin());
  return GridImage{std::move(image), grid};
}

std::byte* texel_at(const Format& format, const ImageLevel& level, uint64_t x, uint64_t y, uint64_t z) {
  return level.data + z * level.slice_pitch + y * level.row_pitch + x * format.bytes;
}

Texel mean_under(const Format& format, const ImageLevel& above, const ImageLevel& level, uint64_t x, uint64_t y,
                 uint64_t z) {
  Texel sum = {};
  double count = 0;
  for (uint64_t k = z * above.depth / level.depth; k < (z + 1) * above.depth / level.depth; ++k) {
    for (uint64_t j = y * above.height / level.height; j < (y + 1) * above.height / level.height; ++j) {
      for (uint64_t i = x * above.width / level.width; i < (x + 1) * above.width / level.width; ++i, ++count) {
        const Texel texel = decode_texel(format, texel_at(format, above, i, j, k));
        for (size_t channel = 0; channel < sum.size(); ++channel) sum[channel] += texel[channel];
      }
    }
  }
  for (double& channel : sum) channel /= count;
  return sum;
}

void shrink_into(const Format& format, const ImageLevel& above, const ImageLevel& level) {
  for (uint32_t z = 0; z < level.depth; ++z) {
    for (uint32_t y = 0; y < level.height; ++y) {
      for (uint32_t x = 0; x < level.width; ++x) {
        encode_texel(format, mean_under(format, above, level, x, y, z), texel_at(format, level, x, y, z));
      }
    }
  }
}

// Normalised channels are fractions, unless their own bits are asked for.
Array to_array(const OwnedImage& image, Shape shape, bool as_stored) {
  const Format& format = image.image().format;
  const uint32_t channels = channel_count(format);
  const std::optional<ScalarType> stored = stored_type(format.channels[0]);
  const ScalarType type = as_stored && stored ? *stored : value_type(format.channels[0]);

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

std::string to_text(const OwnedImage& image, const Shape& grid) {
  const Array array = to_array(image, grid, /*as_stored=*/false);
  const uint32_t channels = channel_count(image.image().format);
  std::string text;
  for (uint64_t index = 0; index < array.count(); ++index) {
    text += format_scalar(array.type, array.bits_at(index));
    text += (index + 1) % channels == 0 ? '\n' : ' ';
  }
  return text;
}

}  // namespace

Result<GridImage> read_image(const ImageForm& form, const Transfer& input, const Shape& grid) {
  std::vector<std::byte> file = LW_TRY(read_file(input.file, most_bytes(input.kind)));
  if (input.kind == FileKind::npy) return from_array(form, LW_TRY(decode_npy(std::move(file))));
  const Format format = format_for(form, input.kind);
  return is_picture(input.kind) ? from_picture(form, format, file, input.shape) : from_bytes(form, format, file, grid);
}

Result<OwnedImage> blank_image(const ImageForm& form, const Transfer& output, const Shape& grid) {
  return form.allocate(format_for(form, output.kind), grid);
}

Result<OwnedImage> with_mipmaps(const ImageForm& form, const OwnedImage& image, const Shape& grid) {
  OwnedImage chain = LW_TRY(form.allocate(image.image().format, grid, /*has_mipmaps=*/true));
  std::ranges::copy(image.level_bytes(0), chain.level_bytes(0).begin());
  const Image& whole = chain.image();
  for (uint32_t level = 1; level < whole.level_count; ++level) {
    shrink_into(whole.format, whole.levels[level - 1], whole.levels[level]);
  }
  return chain;
}

Array stored_values(const OwnedImage& image, const Shape& grid) { return to_array(image, grid, /*as_stored=*/true); }

Result<std::string> encode_image(const OwnedImage& image, const Shape& grid, FileKind kind) {
  const Buffer texels = image.level_bytes(0);
  const Format& format = image.image().format;
  const uint64_t width = grid.back();
  switch (kind) {
    case FileKind::npy: return encode_npy(stored_values(image, grid));
    case FileKind::png:
    case FileKind::jpeg:
      return encode_picture(kind, texels.data(), format, format.bytes, width, count_of(grid) / width);
    case FileKind::raw: return std::string(reinterpret_cast<const char*>(texels.data()), texels.size());
    case FileKind::printed: return to_text(image, grid);
  }
  LW_UNREACHABLE();
}

}  // namespace lanewise::job
