// The words of TGSI other than its opcodes, and what each is in SPIR-V.
#pragma once

#include <optional>
#include <string_view>

#include <lanewise/spirv/instruction.h>

namespace lanewise::tgsi {

using Stage = spv::ExecutionModel;

std::string_view name_of(Stage stage);

// How the bits of a channel, or of a pair of channels, are read.
enum class Scalar : uint8_t { f32, i32, u32, f64, i64, u64 };

constexpr bool is_wide(Scalar scalar) { return scalar >= Scalar::f64; }
constexpr bool is_float(Scalar scalar) { return scalar == Scalar::f32 || scalar == Scalar::f64; }

enum class File : uint8_t {
  input,
  output,
  system_value,
  temporary,
  address,
  immediate,
  constant,
  sampler,
  view,
  image,
  buffer,
  memory,
  counter,
};
constexpr size_t file_count = static_cast<size_t>(File::counter) + 1;

// Each invocation has its own.
constexpr bool is_private(File file) { return file <= File::immediate; }
// Its first index names a buffer, and its second a place in that.
constexpr bool has_two_indices(File file) { return file == File::constant || file == File::counter; }

std::optional<File> file_named(std::string_view name);
std::string_view name_of(File file);

struct Target {
  std::string_view name;
  spv::Dim dim;
  uint8_t axes;  // coordinates, without the layer
  bool is_array = false;
  bool is_shadow = false;
  bool is_multisampled = false;

  uint32_t coordinates() const { return axes + is_array; }
  uint32_t extents() const { return (dim == spv::Dim::Cube ? 2 : axes) + is_array; }
  bool is_shaped_like(const Target& other) const {
    return dim == other.dim && is_array == other.is_array && is_multisampled == other.is_multisampled;
  }
};

const Target* target_named(std::string_view name);

struct Format {
  spv::ImageFormat format = spv::ImageFormat::Unknown;
  Scalar texel = Scalar::f32;
};

// Any name that starts with PIPE_FORMAT_. One that SPIR-V lacks leaves the format to the image that is bound.
std::optional<Format> format_named(std::string_view name);

// What an input, output or system value means. It is a built-in, or else `count` vectors from `location` on.
struct Semantic {
  std::string_view name;
  uint8_t uses;  // a bit for each stage and direction
  std::optional<spv::BuiltIn> built_in;
  std::optional<Scalar> scalar = Scalar::f32;  // none for a boolean
  uint8_t components = 4;
  uint8_t channel = 0;  // from which a lone component is output
  uint32_t count = 1;
  uint32_t location = 0;

  uint32_t location_of(uint32_t index) const;
};

const Semantic* semantic_named(std::string_view name, Stage stage, File file);

}  // namespace lanewise::tgsi
