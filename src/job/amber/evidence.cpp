#include "job/amber/evidence.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "job/data/picture.h"
#include "job/data/pixels.h"
#include "runtime/texel.h"

namespace lanewise::job {
namespace {

// Nothing where nothing is expected.
using Expected = std::function<std::optional<Texel>(size_t x, size_t y, const Texel& actual)>;

Texel texel_at(const Image& image, size_t x, size_t y) {
  return decode_texel(image.format, image.levels[0].data + y * image.levels[0].row_pitch + x * image.format.bytes);
}

Result<std::string> difference_of(const Image& image, const Expected& expected) {
  const ImageLevel& level = image.levels[0];
  Array picture = make_array({spirv::ScalarKind::unsigned_integer, 8}, {level.height, level.width, 4});
  const Format rgba = *format_named("R8G8B8A8_UNORM");
  for (size_t y = 0; y < level.height; ++y) {
    for (size_t x = 0; x < level.width; ++x) {
      const Texel actual = texel_at(image, x, y);
      const Texel wanted = expected(x, y, actual).value_or(actual);
      double distance = 0;
      for (size_t channel = 0; channel < 4; ++channel) {
        if (image.format.channels[channel].bits != 0)
          distance = std::max(distance, std::abs(actual[channel] - wanted[channel]));
      }
      const double grey = std::clamp((actual[0] + actual[1] + actual[2]) / 3, 0.0, 1.0) / 4;
      const Texel shown = distance > 0.5 / 255 ? Texel{0.5 + distance / 2, 0, 0, 1} : Texel{grey, grey, grey, 1};
      encode_texel(rgba, shown, &picture.bytes[4 * (y * level.width + x)]);
    }
  }
  return encode_png(picture);
}

Result<std::string> save_both(const JobBuffer& buffer, const Expected& expected, uint32_t line,
                              const RunOptions& options) {
  const Image& image = *buffer.image();
  const ImageLevel& level = image.levels[0];
  LW_TRY(check_picture_size(level.width, level.height));
  const std::string actual =
      LW_TRY(encode_picture(FileKind::png, level.data, image.format, image.format.bytes, level.width, level.height));
  const std::string first = LW_TRY(options.save_picture(fmt::format("{}.actual.png", line), actual));
  const std::string second =
      LW_TRY(options.save_picture(fmt::format("{}.difference.png", line), LW_TRY(difference_of(image, expected))));
  return fmt::format("see {} and {}", first, second);
}

}  // namespace

void add_pictures(Error& miss, const amber::Command& command, std::span<const JobBuffer> buffers,
                  const RunOptions& options) {
  const auto* color = std::get_if<amber::ExpectColor>(&command.action);
  const auto* whole = std::get_if<amber::ExpectBuffer>(&command.action);
  if (!options.save_picture || (color == nullptr && whole == nullptr)) return;
  const JobBuffer& buffer = buffers[(color != nullptr ? color->buffer : whole->buffer).index];
  if (buffer.image() == nullptr) return;
  // Whole buffers are compared byte for byte, whatever the other is declared as.
  Image reference = *buffer.image();
  if (whole != nullptr) reference.levels[0].data = buffers[whole->reference.index].bytes().data();
  const Expected expected = [&](size_t x, size_t y, Texel actual) -> std::optional<Texel> {
    if (whole != nullptr) return texel_at(reference, x, y);
    if (x - color->corner[0] >= color->size[0] || y - color->corner[1] >= color->size[1]) return std::nullopt;
    for (size_t channel = 0; channel < color->color.size(); ++channel) actual[channel] = color->color[channel] / 255.0;
    return actual;
  };
  const Result<std::string> saved = save_both(buffer, expected, command.location.line, options);
  miss.diagnostics.push_back(
      {Severity::note, {}, saved ? *saved : "no pictures were saved: " + saved.error().diagnostics[0].message});
}

}  // namespace lanewise::job
