#include "job/shader/buffer_data.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "job/data/npy.h"
#include "job/data/picture.h"
#include "job/data/pixels.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using spirv::Element;

// Stops at the first scalar whose bits cannot be had.
template <typename BitsOf>
Result<> write_scalars(const FieldForm& form, uint64_t length, std::byte* field, BitsOf bits_of) {
  Result<> outcome;
  const auto write = [&](const Element& element) {
    if (!outcome) return;
    const Result<uint64_t> bits = bits_of(element);
    if (bits) {
      store_scalar(element.type, *bits, field + element.offset);
    } else {
      outcome = bits.error();
    }
  };
  spirv::for_each_element(form.field().layout, write, form.bytes(length));
  return outcome;
}

// The grid that an array's rows form as elements. Rows of four are refused for vec3, which they would shear.
Result<Shape> grid_of(const FieldForm& form, const Shape& shape, uint64_t length) {
  if (!form.is_array()) return Shape{length};
  for (Shape grid = shape; !grid.empty(); grid.pop_back()) {
    if (count_of(grid) == length) return grid;
  }
  const uint64_t each = form.element().element_count();
  const auto row = std::find_if(shape.rbegin(), shape.rend(), [](uint64_t side) { return side > 1; });
  if (length == 1 || *row % each == 0) return Shape{length};
  return error({}, "its shape is {}, but each element of {} has {} values", shape_text(shape), form.description(),
               each);
}

Result<Filling> from_array(const FieldForm& form, Array values) {
  const uint64_t length = LW_TRY(form.length_of_scalars(values.count()));
  Extent extent = {length, LW_TRY(grid_of(form, values.shape, length))};
  return Filling{std::move(extent), [form, length, array = std::move(values)](std::byte* field) -> Result<> {
                   if (form.is_plain(array.type)) {
                     std::ranges::copy(array.bytes, field);
                     return {};
                   }
                   return write_scalars(form, length, field,
                                        [&](const Element& each) { return value_as(each.type, array, each.index); });
                 }};
}

Result<Filling> from_picture(const FieldForm& form, std::span<const std::byte> file) {
  const FieldForm::Pixels pixels = LW_TRY(form.pixels());
  Array decoded = LW_TRY(decode_picture(file, pixels.format.channels[0].bits));
  const Shape shape = {decoded.shape[0], decoded.shape[1]};
  const uint64_t length = LW_TRY(form.length_of_pixels(shape[1], shape[0]));
  return Filling{{length, shape}, [pixels, picture = std::move(decoded)](std::byte* field) {
                   return picture_to_texels(picture, pixels.format, pixels.stride, field);
                 }};
}

Result<Filling> from_bytes(const FieldForm& form, std::vector<std::byte> file, const Shape& shape) {
  const uint64_t length = LW_TRY(form.length_of_bytes(file.size()));
  if (!shape.empty() && count_of(shape) != length) {
    return error({}, "it holds {} elements of {}, but its shape has {}", length, form.description(), count_of(shape));
  }
  file.resize(form.bytes(length));
  return Filling{{length, shape.empty() ? Shape{length} : shape}, [bytes = std::move(file)](std::byte* field) {
                   std::ranges::copy(bytes, field);
                   return Result<>();
                 }};
}

Shape array_shape(const FieldForm& form, const Extent& extent) {
  if (!form.is_array()) return form.fixed_length() ? form.element_shape() : Shape{form.scalars(extent.length)};
  Shape shape = count_of(extent.shape) == extent.length ? extent.shape : Shape{extent.length};
  shape.insert(shape.end(), form.element_shape().begin(), form.element_shape().end());
  return shape;
}

Array to_array(const FieldForm& form, const Extent& extent, const std::byte* field) {
  Array array = make_array(*form.array_type(), array_shape(form, extent));
  if (form.is_plain(array.type)) {
    std::copy_n(field, array.bytes.size(), array.bytes.begin());
    return array;
  }
  const auto read = [&](const Element& element) {
    const uint64_t bits = load_scalar(element.type, field + element.offset);
    const bool is_widened = element.type != array.type;
    array.set_bits_at(element.index, is_widened ? float_bits(array.type, scalar_as_double(element.type, bits)) : bits);
  };
  spirv::for_each_element(form.field().layout, read, form.bytes(extent.length));
  return array;
}

// A line for each element, and a struct member by member under their names.
std::string to_text(const Interface& interface, const FieldForm& form, uint64_t length, const std::byte* bytes) {
  const Field& field = form.field();
  std::string text;
  if (interface.is_struct(field)) {
    for (uint32_t index = 0; index < field.layout.part_count(); ++index) {
      const FieldForm member(interface, interface.part(field, index));
      const bool takes_lines = member.is_array() || interface.is_struct(member.field());
      if (!interface.is_struct(member.field())) text += member.field().name + (takes_lines ? ":\n" : ": ");
      text += to_text(interface, member, member.fixed_length().value_or(length), bytes + field.layout.offset_of(index));
    }
    return text;
  }
  const uint64_t line = form.element().element_count();
  const auto print = [&](const Element& element) {
    text += format_scalar(element.type, bytes + element.offset);
    text += (element.index + 1) % line == 0 ? '\n' : ' ';
  };
  spirv::for_each_element(field.layout, print, form.bytes(length));
  return text;
}

}  // namespace

Result<Filling> read_field(const FieldForm& form, const Transfer& input) {
  std::vector<std::byte> file = LW_TRY(read_file(input.file, most_bytes(input.kind)));
  if (input.kind == FileKind::npy) return from_array(form, LW_TRY(decode_npy(std::move(file))));
  return is_picture(input.kind) ? from_picture(form, file) : from_bytes(form, std::move(file), input.shape);
}

Result<Filling> set_field(const FieldForm& form, const Setting& setting) {
  const uint64_t length = LW_TRY(form.length_of_scalars(setting.values.size()));
  return Filling{{length, {length}}, [form, length, values = setting.values](std::byte* field) {
                   return write_scalars(form, length, field, [&](const Element& each) {
                     // A block holds a bool as a uint.
                     const std::string& text = values[each.index];
                     const bool is_bool = each.type == spirv::ScalarType() && (text == "true" || text == "false");
                     return parse_scalar(is_bool ? spirv::ScalarType{spirv::ScalarKind::boolean} : each.type, text);
                   });
                 }};
}

Snapshot snapshot_of(const FieldForm& form, const Extent& extent, const std::byte* field) {
  Snapshot taken = {.shape = array_shape(form, extent)};
  const auto take = [&](const Element& element) {
    if (element.type.kind != spirv::ScalarKind::pointer) return taken.add(element.type, field + element.offset);
    taken.add(element.type, std::array<std::byte, 8>().data());  // each device has addresses of its own
  };
  spirv::for_each_element(form.field().layout, take, form.bytes(extent.length));
  return taken;
}

Result<> check_encodable(const FieldForm& form, const Extent& extent, FileKind kind) {
  if (kind == FileKind::npy && !form.array_type()) {
    return error({}, "no one type of array holds all that is in {}; write it to .bin", form.description());
  }
  if (!is_picture(kind)) return {};
  LW_TRY(form.pixels());
  if (extent.shape.size() >= 2) {
    LW_TRY(check_picture_size(extent.shape[1], extent.shape[0]));
    const Result<uint64_t> length = form.length_of_pixels(extent.shape[1], extent.shape[0]);
    if (length && *length == extent.length) return {};
  }
  return error({}, "the picture's width and height are not known; give them as FILE:WIDTHxHEIGHT");
}

Result<std::string> encode_field(const Interface& interface, const FieldForm& form, const Extent& extent, FileKind kind,
                                 const std::byte* field) {
  switch (kind) {
    case FileKind::npy: return encode_npy(to_array(form, extent, field));
    case FileKind::png:
    case FileKind::jpeg: {
      const FieldForm::Pixels pixels = LW_TRY(form.pixels());
      return encode_picture(kind, field, pixels.format, pixels.stride, extent.shape[1], extent.shape[0]);
    }
    case FileKind::raw: return std::string(reinterpret_cast<const char*>(field), form.bytes(extent.length));
    case FileKind::printed: return to_text(interface, form, extent.length, field);
  }
  LW_UNREACHABLE();
}

}  // namespace lanewise::job
