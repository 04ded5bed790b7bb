#include "job/shader/field_form.h"

#include <algorithm>

#include "base/error.h"
#include "job/data/pixels.h"
#include "spirv/bits.h"

namespace lanewise::job {
namespace {

using spirv::Layout;
using spirv::saturating_add;
using spirv::saturating_multiply;
using spirv::ScalarKind;
using spirv::ScalarType;
using spv::Op;

// C and std140 round a struct up to a multiple of at most this.
constexpr uint64_t struct_padding = 16;

Op opcode_of(const spirv::Module& module, const Layout& layout) { return module.at(layout.type()).opcode(); }

void gather_types(const spirv::Module& module, const Layout& layout, std::vector<ScalarType>& types) {
  if (const std::optional<ScalarType> scalar = layout.scalar()) {
    if (std::ranges::find(types, *scalar) == types.end()) types.push_back(*scalar);
    return;
  }
  const uint32_t unlike_parts = opcode_of(module, layout) == Op::OpTypeStruct ? layout.part_count() : 1;
  for (uint32_t index = 0; index < unlike_parts; ++index) gather_types(module, layout.part(index), types);
}

Shape shape_inside(const spirv::Module& module, Layout layout) {
  Shape shape;
  for (; !layout.scalar() && opcode_of(module, layout) != Op::OpTypeStruct; layout = layout.part(0)) {
    shape.push_back(layout.part_count());
  }
  if (!layout.scalar()) shape.push_back(layout.element_count());
  return shape;
}

bool is_float(ScalarType type) { return type.kind == ScalarKind::floating_point; }

}  // namespace

FieldForm::FieldForm(const Interface& interface, const Field& field)
    : field_(field), description_(interface.describe(field)), element_(field.layout) {
  const spirv::Module& module = interface.module();
  const Layout& layout = field.layout;
  const bool has_members = interface.is_struct(field) && layout.part_count() > 0;
  const Layout last = has_members ? layout.part(layout.part_count() - 1) : layout;
  is_array_ = layout.is_runtime_array() || opcode_of(module, layout) == Op::OpTypeArray;

  if (is_array_ || last.is_runtime_array()) {
    element_ = last.part(0);
    stride_ = last.stride();
    if (!last.is_runtime_array()) fixed_length_ = last.part_count();
    if (has_members) head_bytes_ = layout.offset_of(layout.part_count() - 1);
    if (has_members) head_scalars_ = layout.element_count();
  } else {
    stride_ = layout.size();
    fixed_length_ = 1;
  }
  stride_ = std::max<uint64_t>({stride_, element_.size(), 1});
  element_shape_ = shape_inside(module, element_);
  if (element_.scalar() || opcode_of(module, element_) == Op::OpTypeVector) components_ = element_.element_count();
  gather_types(module, layout, types_);
}

uint64_t FieldForm::bytes(uint64_t length) const {
  return saturating_add(head_bytes_, saturating_multiply(length, stride_));
}

uint64_t FieldForm::scalars(uint64_t length) const {
  return saturating_add(head_scalars_, saturating_multiply(length, element_.element_count()));
}

uint64_t FieldForm::length_within(uint64_t count) const {
  return fixed_length_.value_or(count < head_bytes_ ? 0 : (count - head_bytes_) / stride_);
}

Result<uint64_t> FieldForm::length_of_bytes(uint64_t count) const {
  const uint64_t length = length_within(count);
  if (count == bytes(length) && length > 0) return length;
  if (fixed_length_) {
    const bool is_padded_struct =
        field_.path.empty() && count > bytes(length) && count - bytes(length) < struct_padding;
    if (is_padded_struct) return length;
    return error({}, "it has {} bytes, but {} takes {}", count, description_, bytes(length));
  }
  const std::string head = head_bytes_ == 0 ? "" : fmt::format("{} and then ", head_bytes_);
  return error({}, "it has {} bytes, but {} takes {}one or more elements of {}", count, description_, head, stride_);
}

Result<uint64_t> FieldForm::length_of_scalars(uint64_t count) const {
  const uint64_t each = std::max<uint64_t>(element_.element_count(), 1);
  const uint64_t length = fixed_length_.value_or(count < head_scalars_ ? 0 : (count - head_scalars_) / each);
  if (count == scalars(length) && length > 0) return length;

  const std::string given = fmt::format("it has {} value{}", count, count == 1 ? "" : "s");
  if (fixed_length_) return error({}, "{}, but {} takes {}", given, description_, scalars(length));
  const std::string head = head_scalars_ == 0 ? "" : fmt::format("{} and then ", head_scalars_);
  return error({}, "{}, but {} takes {}one or more elements of {}", given, description_, head, each);
}

Result<uint64_t> FieldForm::length_of_pixels(uint64_t width, uint64_t height) const {
  const Pixels form = LW_TRY(pixels());
  const Result<uint64_t> length = length_of_bytes(saturating_multiply(count_of({width, height}), form.stride));
  if (length) return *length;
  return error({}, "{}x{} pixels of {} bytes do not fit {} exactly", width, height, form.stride, description_);
}

std::optional<ScalarType> FieldForm::array_type() const {
  if (types_.size() == 1) return types_[0];
  const bool fit_doubles =
      std::ranges::all_of(types_, [](ScalarType type) { return is_float(type) || type.bits < 64; });
  return fit_doubles ? std::optional(ScalarType{ScalarKind::floating_point, 64}) : std::nullopt;
}

bool FieldForm::is_plain(ScalarType type) const {
  return is_array_ && components_ > 0 && types_[0] == type && stride_ == components_ * uint64_t{type.bits} / 8;
}

Result<FieldForm::Pixels> FieldForm::pixels() const {
  if (is_array_ && components_ > 0 && components_ <= 4 && is_float(types_[0])) {
    return Pixels{plain_format(types_[0], components_), stride_};
  }
  if (is_array_ && std::ranges::none_of(types_, is_float) && stride_ == element_.size()) {
    return Pixels{*format_named("R8G8B8A8_UNORM"), 4};
  }
  return error({}, "{} cannot hold a picture; an array of uint, u8vec4 or vec4 can", description_);
}

}  // namespace lanewise::job
