// A file is the magic string, a version, the length of a header, the header, which is a Python dictionary, and the
// data.
#include "job/data/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <fmt/format.h>

#include "base/error.h"
#include "spirv/bits.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr size_t most_dimensions = 64;  // NumPy's own limit

struct Header {
  std::optional<std::string_view> type;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;
};

class HeaderReader {
 public:
  explicit HeaderReader(std::string_view text) : rest_(text) {}

  Result<Header> read() {
    Header header;
    if (!take("{")) return damaged();
    while (!take("}")) {
      const std::string_view key = LW_TRY(string());
      if (!take(":")) return damaged();
      LW_TRY(read_value(key, header));
      take(",");
    }
    if (!header.type || !header.fortran_order || !header.shape) return damaged();
    return header;
  }

 private:
  static Error damaged() { return error({}, "its .npy header is damaged"); }

  Result<> read_value(std::string_view key, Header& header) {
    if (key == "descr") {
      if (take("[")) return error({}, "it holds records; save plain numbers, or the records' bytes as .bin");
      header.type = LW_TRY(string());
    } else if (key == "fortran_order") {
      header.fortran_order = take("True");
      if (!*header.fortran_order && !take("False")) return damaged();
    } else if (key == "shape") {
      header.shape = LW_TRY(tuple());
    } else {
      return damaged();
    }
    return {};
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Result<std::string_view> string() {
    const size_t end = take("'") ? rest_.find('\'') : take("\"") ? rest_.find('"') : std::string_view::npos;
    if (end == std::string_view::npos) return damaged();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Result<Shape> tuple() {
    Shape shape;
    if (!take("(")) return damaged();
    while (!take(")")) {
      const auto [end, problem] = std::from_chars(rest_.begin(), rest_.end(), shape.emplace_back());
      if (problem != std::errc() || shape.size() > most_dimensions) return damaged();
      rest_ = {end, rest_.end()};
      take("L");  // Python 2's long integers
      take(",");
    }
    return shape;
  }

  std::string_view rest_;
};

// "<f4" is a byte order, a kind and a number of bytes.
Result<spirv::ScalarType> parse_type(std::string_view text) {
  if (text.size() == 3 && std::string_view("<>|=").find(text[0]) != std::string_view::npos &&
      std::string_view("1248").find(text[2]) != std::string_view::npos) {
    const auto bits = static_cast<uint8_t>(8 * (text[2] - '0'));
    if (text[1] == 'u' || text.ends_with("b1")) return spirv::ScalarType{ScalarKind::unsigned_integer, bits};
    if (text[1] == 'i') return spirv::ScalarType{ScalarKind::signed_integer, bits};
    if (text[1] == 'f' && bits > 8) return spirv::ScalarType{ScalarKind::floating_point, bits};
  }
  return error({}, "its type is '{}'; save booleans, integers or floats of up to 64 bits", text);
}

void swap_bytes(Array& array) {
  const ptrdiff_t size = array.type.bits / 8;
  for (auto value = array.bytes.begin(); value != array.bytes.end(); value += size) std::reverse(value, value + size);
}

Array from_fortran_order(const Array& source) {
  Array array = make_array(source.type, source.shape);
  for (uint64_t from = 0; from < source.count(); ++from) {
    uint64_t to = 0;
    uint64_t rest = from;
    for (const uint64_t length : source.shape) {
      to = to * length + rest % length;
      rest /= length;
    }
    array.set_bits_at(to, source.bits_at(from));
  }
  return array;
}

// The header's text, which the data follows.
Result<std::string_view> header_of(std::string_view file) {
  if (!file.starts_with(magic)) {
    return error({}, "it is not a .npy file{}", file.starts_with("PK") ? " but a .npz archive; use numpy.save" : "");
  }
  const Error cut_short = error({}, "it ends inside its header");
  file.remove_prefix(magic.size());
  if (file.size() < 2 + sizeof(uint32_t)) return cut_short;
  const auto version = static_cast<uint8_t>(file[0]);
  if (version < 1 || version > 3) return error({}, "its .npy version is {}, not 1, 2 or 3", version);

  uint32_t length = 0;
  const size_t length_bytes = version == 1 ? 2 : 4;
  std::memcpy(&length, &file[2], length_bytes);
  file.remove_prefix(2 + length_bytes);
  if (file.size() < length) return cut_short;
  return file.substr(0, length);
}

}  // namespace

Result<Array> decode_npy(std::vector<std::byte> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  const std::string_view header_text = LW_TRY(header_of(text));
  const Header header = LW_TRY(HeaderReader(header_text).read());
  const spirv::ScalarType type = LW_TRY(parse_type(*header.type));
  const bool is_big_endian = header.type->starts_with('>');

  file.erase(file.begin(), file.begin() + (header_text.end() - text.begin()));
  const uint64_t wanted = spirv::saturating_multiply(count_of(*header.shape), type.bits / 8);
  if (file.size() != wanted) {
    return error({}, "it has {} bytes of data, but its shape {} needs {}", file.size(), shape_text(*header.shape),
                 wanted);
  }
  Array array = {type, *header.shape, std::move(file)};
  if (is_big_endian) swap_bytes(array);
  if (*header.fortran_order) return from_fortran_order(array);
  return array;
}

std::string encode_npy(const Array& array) {
  const ScalarKind kind = array.type.kind;
  const char letter = kind == ScalarKind::floating_point ? 'f' : kind == ScalarKind::signed_integer ? 'i' : 'u';
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}", array.type.bits == 8 ? '|' : '<',
                  letter, array.type.bits / 8, shape_text(array.shape));
  constexpr size_t before_header = magic.size() + 4;
  constexpr size_t alignment = 64;
  header.append(alignment - 1 - (before_header + header.size()) % alignment, ' ').push_back('\n');

  std::string file(magic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  file += header;
  file.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
  return file;
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace lanewise::job
