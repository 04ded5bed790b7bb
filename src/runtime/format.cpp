// A Vulkan format's name spells out its layout, so names are read and written by rule and not from a list.
#include "runtime/format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <vector>

#include "base/error.h"

namespace lanewise {
namespace {

constexpr std::array<std::string_view, 9> encoding_names = {"UNORM", "SNORM",  "USCALED", "SSCALED", "UINT",
                                                            "SINT",  "SFLOAT", "UFLOAT",  "SRGB"};
constexpr std::string_view color_letters = "RGBA";

// "G6" of "R5G6B5". X is padding, and E the shared exponent.
struct Field {
  char letter = 'X';
  uint8_t bits = 0;
  std::optional<Encoding> encoding;
};

struct Spelling {
  std::vector<Field> fields;
  unsigned packed_bits = 0;
};

std::optional<uint8_t> take_number(std::string_view& text) {
  uint8_t number = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status != std::errc() || text.starts_with('0')) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

bool read_fields(std::string_view word, std::vector<Field>& fields) {
  while (!word.empty()) {
    const char letter = word.front();
    word.remove_prefix(1);
    const std::optional<uint8_t> bits = take_number(word);
    if (!bits || std::string_view("RGBADSXE").find(letter) == std::string_view::npos) return false;
    fields.push_back({letter, *bits});
  }
  return true;
}

bool read_word(std::string_view word, Spelling& spelling) {
  if (word.empty() || spelling.packed_bits != 0) return false;
  if (word.starts_with("PACK")) {
    word.remove_prefix(4);
    spelling.packed_bits = take_number(word).value_or(0);
    return word.empty() && spelling.packed_bits != 0;
  }
  const auto* const name = std::ranges::find(encoding_names, word);
  if (name == encoding_names.end()) return read_fields(word, spelling.fields);

  if (spelling.fields.empty() || spelling.fields.back().encoding) return false;
  for (Field& field : spelling.fields) {
    if (!field.encoding) field.encoding = static_cast<Encoding>(name - encoding_names.begin());
  }
  return true;
}

std::optional<Spelling> read_spelling(std::string_view name) {
  Spelling spelling;
  for (size_t start = 0; start <= name.size();) {
    const size_t end = std::min(name.find('_', start), name.size());
    if (!read_word(name.substr(start, end - start), spelling)) return std::nullopt;
    start = end + 1;
  }
  if (spelling.fields.empty() || !spelling.fields.back().encoding) return std::nullopt;
  return spelling;
}

bool is_whole_number_type(unsigned bits) { return bits >= 8 && bits <= 64 && std::has_single_bit(bits); }

bool has_such_width(Encoding encoding, unsigned bits, bool shared_exponent) {
  if (shared_exponent) return encoding == Encoding::ufloat && bits == 9;
  switch (encoding) {
    case Encoding::unorm: return bits <= 24;
    case Encoding::snorm: return bits >= 2 && bits <= 16;
    case Encoding::uscaled:
    case Encoding::sscaled: return bits <= 16;
    case Encoding::uint:
    case Encoding::sint: return bits <= 64;
    case Encoding::sfloat: return bits == 16 || bits == 32 || bits == 64;
    case Encoding::ufloat: return bits == 10 || bits == 11;
    case Encoding::srgb: return bits == 8;
  }
  LW_UNREACHABLE();
}

bool place_field(const Field& field, unsigned offset, Format& format) {
  if (field.letter == 'X') return true;
  if (field.letter == 'E') return format.shared_exponent && field.bits == 5 && offset == 27;

  format.has_depth |= field.letter == 'D';
  format.has_stencil |= field.letter == 'S';
  size_t index = color_letters.find(field.letter);
  if (field.letter == 'D') index = 0;
  if (field.letter == 'S') index = format.has_depth ? 1 : 0;

  const bool linear_alpha = field.letter == 'A' && field.encoding == Encoding::srgb;
  const Encoding encoding = linear_alpha ? Encoding::unorm : field.encoding.value();
  if (format.channels[index].bits != 0 || !has_such_width(encoding, field.bits, format.shared_exponent)) return false;
  format.channels[index] = {field.bits, static_cast<uint16_t>(offset), encoding};
  return true;
}

// From the lowest bits up, with the gaps as padding.
std::vector<Field> fields_of(const Format& format) {
  std::vector<size_t> order = {0, 1, 2, 3};
  std::erase_if(order, [&](size_t index) { return format.channels[index].bits == 0; });
  std::ranges::sort(order, {}, [&](size_t index) { return format.channels[index].offset; });

  const std::string_view letters = format.has_depth ? "DSBA" : format.has_stencil ? "SGBA" : color_letters;
  std::vector<Field> fields;
  unsigned end = 0;
  for (const size_t index : order) {
    const Channel& channel = format.channels[index];
    if (channel.offset > end) fields.push_back({'X', static_cast<uint8_t>(channel.offset - end)});
    fields.push_back({letters[index], channel.bits, channel.encoding});
    end = channel.offset + channel.bits;
  }
  const auto rest = static_cast<uint8_t>(8 * format.bytes - end);
  if (rest > 0) fields.push_back({format.shared_exponent ? 'E' : 'X', rest});
  return fields;
}

std::string_view encoding_name(Encoding encoding) { return encoding_names[static_cast<size_t>(encoding)]; }

// In the order of spv::ImageFormat, from 1.
constexpr std::array<std::string_view, 41> shader_formats = {
    // clang-format off
    "R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT", "R32_SFLOAT", "R8G8B8A8_UNORM", "R8G8B8A8_SNORM", "R32G32_SFLOAT",
    "R16G16_SFLOAT", "B10G11R11_UFLOAT_PACK32", "R16_SFLOAT", "R16G16B16A16_UNORM", "A2B10G10R10_UNORM_PACK32",
    "R16G16_UNORM", "R8G8_UNORM", "R16_UNORM", "R8_UNORM", "R16G16B16A16_SNORM", "R16G16_SNORM", "R8G8_SNORM",
    "R16_SNORM", "R8_SNORM",
    "R32G32B32A32_SINT", "R16G16B16A16_SINT", "R8G8B8A8_SINT", "R32_SINT", "R32G32_SINT", "R16G16_SINT", "R8G8_SINT",
    "R16_SINT", "R8_SINT",
    "R32G32B32A32_UINT", "R16G16B16A16_UINT", "R8G8B8A8_UINT", "R32_UINT", "A2B10G10R10_UINT_PACK32", "R32G32_UINT",
    "R16G16_UINT", "R8G8_UINT", "R16_UINT", "R8_UINT",
    "R64_UINT", "R64_SINT",
    // clang-format on
};
static_assert(static_cast<size_t>(spv::ImageFormat::R64i) == shader_formats.size());

}  // namespace

std::optional<Format> format_named(std::string_view name) {
  std::optional<Spelling> spelling = read_spelling(name);
  if (!spelling) return std::nullopt;

  Format format;
  format.shared_exponent = spelling->fields.front().letter == 'E';
  // A packed format names its highest bits first, and any other its lowest address.
  const bool packed = spelling->packed_bits != 0;
  if (packed) std::ranges::reverse(spelling->fields);

  unsigned offset = 0;
  for (const Field& field : spelling->fields) {
    const bool stands_alone = is_whole_number_type(field.bits) || (field.letter == 'D' && field.bits == 24);
    if (!(packed || stands_alone) || !place_field(field, offset, format)) return std::nullopt;
    offset += field.bits;
  }
  if (packed && (offset != spelling->packed_bits || !is_whole_number_type(offset))) return std::nullopt;
  const auto differs = [&](const Field& field) {
    return field.letter == 'X' || field.bits != spelling->fields[0].bits;
  };
  if (!packed && !format.has_depth && std::ranges::any_of(spelling->fields, differs)) return std::nullopt;
  if (offset > 256 || format.channels == Format().channels) return std::nullopt;
  format.bytes = offset / 8;
  return format;
}

std::string format_name(const Format& format) {
  std::vector<Field> fields = fields_of(format);
  std::string name;
  if (format.has_depth || format.has_stencil) {
    for (const Field& field : fields) {
      if (!field.encoding) return fmt::format("X{}{}_PACK{}", field.bits, name, 8 * format.bytes);
      name += fmt::format("_{}{}_{}", field.letter, field.bits, encoding_name(*field.encoding));
    }
    return name.substr(1);
  }

  const bool packed = !std::ranges::all_of(fields, is_whole_number_type, &Field::bits);
  if (packed) std::ranges::reverse(fields);
  for (const Field& field : fields) name += fmt::format("{}{}", field.letter, field.bits);
  const auto* const first = std::ranges::find_if(format.channels, [](const Channel& channel) { return channel.bits; });
  if (first != format.channels.end()) name += fmt::format("_{}", encoding_name(first->encoding));
  return packed ? fmt::format("{}_PACK{}", name, 8 * format.bytes) : name;
}

std::optional<Format> format_of(spv::ImageFormat format) {
  const auto number = static_cast<size_t>(format);
  if (number == 0 || number > shader_formats.size()) return std::nullopt;
  return format_named(shader_formats[number - 1]);
}

}  // namespace lanewise
