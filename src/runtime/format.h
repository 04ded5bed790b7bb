// Texel formats, as descriptions of where each channel's bits lie.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <spirv/unified1/spirv.hpp11>

namespace lanewise {

enum class Encoding : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, sfloat, ufloat, srgb };

inline bool is_integer(Encoding encoding) { return encoding == Encoding::uint || encoding == Encoding::sint; }

struct Channel {
  uint8_t bits = 0;     // 0 where the format lacks the channel
  uint16_t offset = 0;  // in bits, of the texel read as one little-endian number
  Encoding encoding = Encoding::unorm;

  auto operator<=>(const Channel&) const = default;
};

struct Format {
  uint8_t bytes = 0;
  // Red, green, blue and alpha. Depth takes red's place, and stencil the first free one. The alpha of an sRGB
  // format is unorm.
  std::array<Channel, 4> channels;
  bool has_depth = false;
  bool has_stencil = false;
  bool shared_exponent = false;  // E5B9G9R9: the top five bits scale all three channels

  auto operator<=>(const Format&) const = default;
};

inline bool holds_integers(const Format& format) { return is_integer(format.channels[0].encoding); }

// By its Vulkan name without the prefix, such as "B8G8R8A8_SRGB" or "A2B10G10R10_UNORM_PACK32".
std::optional<Format> format_named(std::string_view name);
std::string format_name(const Format& format);
// Nothing for ImageFormat::Unknown.
std::optional<Format> format_of(spv::ImageFormat format);

}  // namespace lanewise
