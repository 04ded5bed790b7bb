#include "job/script/cells.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "job/data/npy.h"
#include "job/data/picture.h"
#include "job/data/pixels.h"
#include "script/parts.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using script::Part;
using spirv::ScalarKind;
using spirv::ScalarType;

constexpr ScalarType byte_type = {ScalarKind::unsigned_integer, 8};

Part vector_of(ScalarType scalar, uint32_t count) {
  const Part one = {
      .type = scalar_type_name(scalar), .kind = Part::Kind::number, .size = scalar.bits / 8U, .scalar = scalar};
  if (count == 1) return one;
  return {.type = fmt::format("{}[{}]", one.type, count),
          .kind = Part::Kind::list,
          .size = std::bit_ceil(count) * one.size,
          .count = count,
          .parts = {one}};
}

// Of one cell. A handle is left out, since it means nothing outside the script.
std::vector<spirv::Element> numbers_in(const Part& type) {
  std::vector<spirv::Element> numbers;
  script::for_each_leaf(type, [&](const Part& leaf, uint32_t offset) {
    if (leaf.kind == Part::Kind::number) numbers.push_back({numbers.size(), offset, leaf.scalar});
  });
  return numbers;
}

ScalarType in_files(ScalarType type) { return type.kind == ScalarKind::boolean ? byte_type : type; }

Shape shape_of(const CellForm& form) {
  Shape shape;
  std::copy_if(form.dimensions.rbegin(), form.dimensions.rend(), std::back_inserter(shape),
               [](uint32_t length) { return length > 0; });
  const Part* part = &form.type;
  for (; part->kind == Part::Kind::list; part = &part->parts[0]) shape.push_back(part->count);
  if (part->kind == Part::Kind::record) shape.push_back(numbers_in(*part).size());
  return shape;
}

Result<Format> pixel_format_of(const Part& type) {
  const bool is_vector = type.kind == Part::Kind::list && type.count <= 4;
  const Part& channel = is_vector ? type.parts[0] : type;
  if (channel.kind != Part::Kind::number)
    return error({}, "a picture needs cells that are numbers or vectors, and these are of type {}", type.type);
  return plain_format(in_files(channel.scalar), is_vector ? type.count : 1);
}

Result<Cells> zeroed(const Part& type, std::span<const uint64_t> lengths, uint64_t count) {
  const std::array<uint32_t, 3> dimensions = LW_TRY(dimensions_of(lengths));
  if (count_of({lengths.begin(), lengths.end()}) != count)
    return error({}, "it holds {} cells of {}, which is not the shape that is given", count, type.type);
  if (count == 0) return error({}, "it is empty");
  if (count > script::heap::null / type.size) return error({}, "its cells take more than the limit of 2 GiB");
  return Cells{{type, dimensions}, std::vector<std::byte>(count * type.size)};
}

Result<Cells> from_picture(Part type, std::span<const std::byte> file, const Shape& written) {
  if (type.size == 0) type = pixel_type();
  const Format format = LW_TRY(pixel_format_of(type));
  const Array picture = LW_TRY(decode_picture(file, format.channels[0].bits));
  const Shape own = {picture.shape[1], picture.shape[0]};
  Cells cells = LW_TRY(zeroed(type, written.empty() ? own : written, count_of(own)));
  LW_TRY(picture_to_texels(picture, format, type.size, cells.bytes.data()));
  return cells;
}

Result<Cells> from_array(Part type, const Array& array, const Shape& written) {
  const bool ends_as_vector = array.shape.size() > 2 && array.shape.back() <= 4 && array.shape.back() > 0;
  if (type.size == 0) type = vector_of(array.type, ends_as_vector ? array.shape.back() : 1);
  const std::vector<spirv::Element> numbers = numbers_in(type);
  Shape grid = array.shape;
  uint64_t inner = 1;
  for (; inner < numbers.size() && !grid.empty(); grid.pop_back()) inner *= grid.back();
  const bool is_flat = array.shape.size() == 1 && !numbers.empty() && array.count() % numbers.size() == 0;
  if (inner != numbers.size() && !is_flat) {
    return error({}, "its shape is {}, but each cell is a {} of {} values", shape_text(array.shape), type.type,
                 numbers.size());
  }
  const uint64_t count = array.count() / numbers.size();
  if (is_flat || grid.empty()) grid = {count};
  Cells cells = LW_TRY(zeroed(type, written.empty() ? Shape(grid.rbegin(), grid.rend()) : written, count));
  for (uint64_t cell = 0, index = 0; cell < count; ++cell) {
    for (const spirv::Element& number : numbers) {
      store_scalar(number.type, LW_TRY(value_as(number.type, array, index++)),
                   &cells.bytes[cell * type.size + number.offset]);
    }
  }
  return cells;
}

Result<Cells> from_bytes(Part type, std::vector<std::byte> file, const Shape& written) {
  if (type.size == 0)
    type = vector_of(byte_type,
                     std::bit_floor(std::max<uint64_t>(written.empty() ? 1 : file.size() / count_of(written), 1)));
  if (file.size() % type.size != 0)
    return error({}, "it has {} bytes, which is not a whole number of cells of {}", file.size(), type.size);
  const uint64_t count = file.size() / type.size;
  Cells cells = LW_TRY(zeroed(type, written.empty() ? Shape{count} : written, count));
  cells.bytes = std::move(file);
  return cells;
}

// A struct of mixed types becomes doubles.
Array to_array(const CellForm& form, const Snapshot& values) {
  const bool is_mixed =
      std::ranges::adjacent_find(values.types, std::not_equal_to()) != values.types.end() || values.types.empty();
  if (!is_mixed) return {in_files(values.types[0]), shape_of(form), values.bytes};
  Array array = make_array({ScalarKind::floating_point, 64}, shape_of(form));
  for (uint64_t index = 0, offset = 0; index < values.types.size(); offset += values.types[index++].bits / 8) {
    const ScalarType type = values.types[index];
    array.set_bits_at(index, float_bits(array.type, scalar_as_double(type, load_scalar(type, &values.bytes[offset]))));
  }
  return array;
}

// A line for each cell, or for each element of one that is an array.
std::string to_text(const CellForm& form, const Snapshot& values) {
  const bool is_array = form.type.kind == Part::Kind::list && form.type.type.ends_with(']') &&
                        values.types.size() == numbers_in(form.type).size();
  const uint64_t line = numbers_in(is_array ? form.type.parts[0] : form.type).size();
  std::string text;
  for (uint64_t index = 0, offset = 0; index < values.types.size(); offset += values.types[index++].bits / 8) {
    text += format_scalar(values.types[index], &values.bytes[offset]) + ((index + 1) % line == 0 ? '\n' : ' ');
  }
  return text;
}

}  // namespace

Part pixel_type() {
  Part pixel = vector_of(byte_type, 4);
  pixel.type = "uchar4";
  return pixel;
}

Result<std::array<uint32_t, 3>> dimensions_of(std::span<const uint64_t> lengths) {
  std::array<uint32_t, 3> dimensions = {};
  if (lengths.size() > dimensions.size())
    return error({}, "an allocation has at most three dimensions, and this would have {}", lengths.size());
  std::ranges::copy(lengths, dimensions.begin());
  return dimensions;
}

Result<Cells> read_cells(const Part& type, const Transfer& input) {
  std::vector<std::byte> file = LW_TRY(read_file(input.file, most_bytes(input.kind)));
  if (input.kind == FileKind::npy) return from_array(type, LW_TRY(decode_npy(std::move(file))), input.shape);
  return is_picture(input.kind) ? from_picture(type, file, input.shape)
                                : from_bytes(type, std::move(file), input.shape);
}

Result<> check_encodable(const CellForm& form, FileKind kind) {
  if (!is_picture(kind)) return {};
  LW_TRY(pixel_format_of(form.type));
  const auto [x, y, z] = form.dimensions;
  if (y == 0) return error({}, "the picture's width and height are not known; give them as FILE:WIDTHxHEIGHT");
  return check_picture_size(x, uint64_t{y} * std::max(z, 1U));
}

Snapshot snapshot_of(const CellForm& form, std::span<const std::byte> bytes) {
  Snapshot taken = {.shape = shape_of(form)};
  const std::vector<spirv::Element> numbers = numbers_in(form.type);
  for (size_t cell = 0; !numbers.empty() && cell + form.type.size <= bytes.size(); cell += form.type.size) {
    for (const spirv::Element& number : numbers) taken.add(number.type, &bytes[cell + number.offset]);
  }
  return taken;
}

Result<std::string> encode_cells(const CellForm& form, std::span<const std::byte> bytes, FileKind kind) {
  LW_TRY(check_encodable(form, kind));
  if (kind == FileKind::raw) return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const auto [x, y, z] = form.dimensions;
  if (is_picture(kind))
    return encode_picture(kind, bytes.data(), LW_TRY(pixel_format_of(form.type)), form.type.size, x,
                          uint64_t{y} * std::max(z, 1U));
  const Snapshot values = snapshot_of(form, bytes);
  return kind == FileKind::npy ? encode_npy(to_array(form, values)) : to_text(form, values);
}

}  // namespace lanewise::job
