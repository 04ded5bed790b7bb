#include "front/glsl/tree/type_names.h"

#include <algorithm>

#include <fmt/format.h>

namespace lanewise::glsl {
namespace {

struct ScalarName {
  Scalar scalar;
  std::string_view name;
  std::string_view prefix;  // of "vec" and "mat"
  Gate gate;
};

using enum Extension;
constexpr Gate stored8 = only_with(EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage);
constexpr Gate stored16 =
    only_with(EXT_shader_explicit_arithmetic_types_int16, AMD_gpu_shader_int16, EXT_shader_16bit_storage);
constexpr Gate stored_half =
    only_with(EXT_shader_explicit_arithmetic_types_float16, AMD_gpu_shader_half_float, EXT_shader_16bit_storage);

// In the order of Scalar, and then the second names.
constexpr ScalarName scalar_names[] = {
    {Scalar::boolean, "bool", "b"},
    {Scalar::i8, "int8_t", "i8", stored8},
    {Scalar::u8, "uint8_t", "u8", stored8},
    {Scalar::i16, "int16_t", "i16", stored16},
    {Scalar::u16, "uint16_t", "u16", stored16},
    {Scalar::i32, "int", "i"},
    {Scalar::u32, "uint", "u"},
    {Scalar::i64, "int64_t", "i64", gates::int64},
    {Scalar::u64, "uint64_t", "u64", gates::int64},
    {Scalar::f16, "float16_t", "f16", stored_half},
    {Scalar::f32, "float", ""},
    {Scalar::f64, "double", "d", gates::doubles},
    {Scalar::i32, "int32_t", "i32", only_with(EXT_shader_explicit_arithmetic_types_int32)},
    {Scalar::u32, "uint32_t", "u32", only_with(EXT_shader_explicit_arithmetic_types_int32)},
    {Scalar::f32, "float32_t", "f32", only_with(EXT_shader_explicit_arithmetic_types_float32)},
    {Scalar::f64, "float64_t", "f64", only_with(EXT_shader_explicit_arithmetic_types_float64)},
};

constexpr std::pair<std::string_view, Kind> opaque_stems[] = {
    {"sampler", Kind::combined}, {"texture", Kind::texture}, {"image", Kind::image}, {"subpassInput", Kind::subpass}};
constexpr std::pair<std::string_view, spv::Dim> dim_names[] = {
    {"1D", spv::Dim::Dim1D},  {"2DRect", spv::Dim::Rect},   {"2D", spv::Dim::Dim2D},    {"3D", spv::Dim::Dim3D},
    {"Cube", spv::Dim::Cube}, {"Buffer", spv::Dim::Buffer}, {"", spv::Dim::SubpassData}};

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

const Type* shaped_type(Scalar scalar, std::string_view rest) {
  const auto count = [&](size_t index) { return rest[index] >= '2' && rest[index] <= '4' ? rest[index] - '0' : 0; };
  if (take(rest, "vec")) return rest.size() == 1 && count(0) != 0 ? numeric_type(scalar, count(0)) : nullptr;
  if (!is_float(scalar) || !take(rest, "mat") || (rest.size() != 1 && (rest.size() != 3 || rest[1] != 'x')))
    return nullptr;
  const int rows = count(rest.size() - 1);
  return rows != 0 && count(0) != 0 ? numeric_type(scalar, rows, count(0)) : nullptr;
}

bool exists(Kind kind, Scalar texel, ImageShape shape) {
  using spv::Dim;
  const bool has_layers = shape.dim == Dim::Dim1D || shape.dim == Dim::Dim2D || shape.dim == Dim::Cube;
  const bool may_compare = kind == Kind::combined && texel == Scalar::f32 && !shape.is_multisampled &&
                           (has_layers || shape.dim == Dim::Rect);
  return (kind == Kind::subpass) == (shape.dim == Dim::SubpassData) && (has_layers || !shape.is_arrayed) &&
         (!shape.is_multisampled || shape.dim == Dim::Dim2D || kind == Kind::subpass) &&
         (may_compare || !shape.is_shadow) && (bits_of(texel) == 32 || kind == Kind::image);
}

Gate gate_of(Kind kind, Scalar texel, ImageShape shape) {
  using spv::Dim;
  if (bits_of(texel) == 64) return only_with(EXT_shader_image_int64);
  if (shape.dim == Dim::Dim1D || shape.dim == Dim::Rect || (kind == Kind::image && shape.is_multisampled))
    return gates::desktop;
  if (shape.dim == Dim::Buffer) return {0, 320, {EXT_texture_buffer, OES_texture_buffer}};
  if (shape.dim == Dim::Cube && shape.is_arrayed) {
    return {400, 320, {ARB_texture_cube_map_array, EXT_texture_cube_map_array, OES_texture_cube_map_array}};
  }
  if (shape.is_multisampled && shape.is_arrayed) return {0, 320, {OES_texture_storage_multisample_2d_array}};
  return kind == Kind::image ? gates::images : Gate();
}

NamedType opaque_type(Scalar texel, std::string_view rest, Types& types) {
  for (const auto& [stem, kind] : opaque_stems) {
    if (!take(rest, stem)) continue;
    ImageShape shape;
    shape.dim = std::ranges::find_if(dim_names, [&](const auto& dim) { return take(rest, dim.first); })->second;
    shape.is_multisampled = take(rest, "MS");
    shape.is_arrayed = take(rest, "Array");
    shape.is_shadow = take(rest, "Shadow");
    if (rest.empty() && exists(kind, texel, shape))
      return {types.opaque(kind, texel, shape), gate_of(kind, texel, shape)};
    break;
  }
  return {};
}

}  // namespace

NamedType built_in_type_named(std::string_view name, Types& types) {
  if (name == "void") return {simple_type(Kind::none)};
  if (name == "sampler" || name == "samplerShadow")
    return {types.opaque(Kind::sampler, Scalar::f32, {.is_shadow = name != "sampler"})};
  for (const auto& [scalar, whole, prefix, gate] : scalar_names) {
    if (name == whole) return {numeric_type(scalar), gate};
    if (!name.starts_with(prefix)) continue;
    if (const Type* type = shaped_type(scalar, name.substr(prefix.size()))) return {type, gate};
    const bool is_texel = (prefix.size() <= 1 && bits_of(scalar) == 32 && scalar != Scalar::boolean) ||
                          (is_integer(scalar) && bits_of(scalar) == 64);
    if (const NamedType opaque = is_texel ? opaque_type(scalar, name.substr(prefix.size()), types) : NamedType();
        opaque.type != nullptr)
      return opaque;
  }
  return {};
}

std::string built_in_name_of(const Type& type) {
  const ScalarName& names = scalar_names[static_cast<size_t>(type.scalar)];
  if (type.is_scalar()) return std::string(names.name);
  if (type.is_vector()) return fmt::format("{}vec{}", names.prefix, type.rows);
  if (type.is_matrix())
    return fmt::format("{}mat{}{}", names.prefix, type.columns,
                       type.rows == type.columns ? "" : fmt::format("x{}", type.rows));
  const std::string_view shadow = type.image.is_shadow ? "Shadow" : "";
  if (type.is(Kind::sampler)) return fmt::format("sampler{}", shadow);
  const auto name_in = [](const auto& table, auto value) {
    return std::ranges::find_if(table, [&](const auto& row) { return row.second == value; })->first;
  };
  return fmt::format("{}{}{}{}{}{}", names.prefix, name_in(opaque_stems, type.kind), name_in(dim_names, type.image.dim),
                     type.image.is_multisampled ? "MS" : "", type.image.is_arrayed ? "Array" : "", shadow);
}

Gate arithmetic_gate(Scalar scalar) {
  if (scalar == Scalar::f16) return gates::float16;
  return bits_of(scalar) == 8 ? gates::int8 : bits_of(scalar) == 16 ? gates::int16 : Gate();
}

}  // namespace lanewise::glsl
