#include "job/data/picture.h"

#include <cstring>

#include <stb_image.h>
#include <stb_image_write.h>
#include <zlib.h>

#include "base/error.h"
#include "base/limits.h"

namespace lanewise::job {
namespace {

constexpr int picture_channels = 4;
constexpr int jpeg_quality = 95;

void append_to_string(void* file, void* bytes, int size) {
  static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), size);
}

uint32_t big_endian_word(const stbi_uc* bytes) {
  return uint32_t{bytes[0]} << 24 | uint32_t{bytes[1]} << 16 | uint32_t{bytes[2]} << 8 | bytes[3];
}

// stb skips the checksums, and would decode a damaged PNG to other pixels.
// After the signature come chunks: a length, a type, so many bytes, and a checksum of the type and the bytes.
bool checksums_match(const stbi_uc* png, size_t size) {
  constexpr size_t signature = 8;
  constexpr size_t framing = 12;
  for (size_t at = signature; at + framing <= size;) {
    const uint32_t length = big_endian_word(png + at);
    const stbi_uc* const type = png + at + 4;
    if (length > size - at - framing || crc32(0, type, 4 + length) != big_endian_word(type + 4 + length)) return false;
    if (std::memcmp(type, "IEND", 4) == 0) return true;
    at += framing + length;
  }
  return false;
}

Error cut_short_or_damaged() { return error({}, "the picture is cut short or damaged"); }

// The size is read here, because stb will not tell one that it cannot decode.
Result<> check_png(const stbi_uc* png, int size) {
  constexpr int header = 12;  // the type of the first chunk, and then the width and the height
  if (!checksums_match(png, size)) return cut_short_or_damaged();
  if (size < header + 12 || std::memcmp(png + header, "IHDR", 4) != 0) return {};
  return check_picture_size(big_endian_word(png + header + 4), big_endian_word(png + header + 8));
}

// stb makes up whatever pixels are missing. A block of 64 takes at least a bit.
Result<> check_jpeg(const stbi_uc* jpeg, int size) {
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(jpeg, size, &width, &height, nullptr) == 0) return {};
  LW_TRY(check_picture_size(width, height));
  return width * height / (64 * 8) <= size ? Result<>() : cut_short_or_damaged();
}

int width_of(const Array& picture) { return static_cast<int>(picture.shape[1]); }
int height_of(const Array& picture) { return static_cast<int>(picture.shape[0]); }

}  // namespace

Result<Array> decode_picture(std::span<const std::byte> file, uint32_t most_bits) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  const bool is_png = text.starts_with("\x89PNG");
  // stb would also try formats that have no signature, and so find a picture in noise.
  if (!is_png && !text.starts_with("\xFF\xD8")) return error({}, "it is neither PNG nor JPEG");
  LW_ASSERT(file.size() <= limits::picture_file_bytes);

  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  LW_TRY(is_png ? check_png(bytes, size) : check_jpeg(bytes, size));

  int width = 0;
  int height = 0;
  const bool is_deep = most_bits > 8 && stbi_is_16_bit_from_memory(bytes, size) != 0;
  int stored_channels = 0;
  const auto load = [&](auto decoder) -> void* {
    return decoder(bytes, size, &width, &height, &stored_channels, picture_channels);
  };
  const std::unique_ptr<void, void (*)(void*)> pixels(
      is_deep ? load(stbi_load_16_from_memory) : load(stbi_load_from_memory), stbi_image_free);
  const char* const cause = pixels ? nullptr : stbi_failure_reason();
  if (cause != nullptr && cause == std::string_view("outofmem")) {
    return error({}, "there is not enough memory to decode it");
  }
  if (!pixels) return error({}, "the picture is cut short, damaged or of a rare kind");

  Array picture = make_array({spirv::ScalarKind::unsigned_integer, static_cast<uint8_t>(is_deep ? 16 : 8)},
                             {static_cast<uint64_t>(height), static_cast<uint64_t>(width), picture_channels});
  std::memcpy(picture.bytes.data(), pixels.get(), picture.bytes.size());
  return picture;
}

bool is_grey(const Array& picture) {
  for (uint64_t red = 0; red < picture.count(); red += picture_channels) {
    const uint64_t level = picture.bits_at(red);
    if (picture.bits_at(red + 1) != level || picture.bits_at(red + 2) != level) return false;
  }
  return true;
}

Result<> check_picture_size(uint64_t width, uint64_t height) {
  if (std::max(width, height) <= limits::picture_side && width * height <= limits::picture_pixels) return {};
  return error({}, "a picture of {}x{} is past the limit of {} pixels a side and {} in all", width, height,
               limits::picture_side, limits::picture_pixels);
}

Result<std::string> encode_png(const Array& picture) {
  std::string file;
  const int written = stbi_write_png_to_func(append_to_string, &file, width_of(picture), height_of(picture),
                                             picture_channels, picture.bytes.data(), 0);
  if (written == 0) return error({}, "there is not enough memory to encode it");
  return file;
}

Result<std::string> encode_jpeg(const Array& picture) {
  std::string file;
  const int written = stbi_write_jpg_to_func(append_to_string, &file, width_of(picture), height_of(picture),
                                             picture_channels, picture.bytes.data(), jpeg_quality);
  if (written == 0) return error({}, "it cannot be encoded as JPEG");
  return file;
}

}  // namespace lanewise::job
