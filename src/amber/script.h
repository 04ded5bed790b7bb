// An AmberScript job as it is written: its names are resolved, but no file is read and no data is laid out.
//
// Numbers stay untyped, because a texel format decides what they mean and formats belong to the runtime.
#pragma once

#include <array>
#include <map>

#include <lanewise/result.h>

#include "base/draw_state.h"

namespace lanewise::amber {

// A place in the script's list of T.
template <typename T>
struct Ref {
  uint32_t index = 0;

  auto operator<=>(const Ref&) const = default;
};

struct Declaration {
  std::string name;
  Location location;
};

struct Number {
  enum class Kind : uint8_t { natural, negative_integer, real };

  uint64_t bits = 0;  // an integer's two's complement, or a real's double
  uint32_t line = 0;
  uint32_t column = 0;
  Kind kind = Kind::natural;

  double as_double() const;
};

// Lines of the script itself, from 1.
struct TextBlock {
  std::string_view text;
  uint32_t first_line = 0;
  uint32_t line_count = 0;
};

// Relative to the script's folder.
struct FileName {
  std::string path;
  Location location;
};

// ---- Shaders ----

enum class Stage : uint8_t { compute, vertex, fragment, multi, other };
enum class Language : uint8_t { glsl, tgsi, spirv_assembly, spirv_hex, spirv_binary };

struct Shader : Declaration {
  Stage stage = Stage::compute;
  Language language = Language::glsl;
  std::string target_env;  // empty if it names none
  std::variant<TextBlock, FileName> code;
  bool is_passthrough = false;  // so it has no code
};

// ---- Buffers, images and samplers ----

struct Scalar {
  enum class Kind : uint8_t { signed_integer, unsigned_integer, floating_point };

  Kind kind = Kind::unsigned_integer;
  uint8_t bits = 32;
};

// A scalar, a vector or a column-major matrix.
struct NumericType {
  Scalar scalar;
  uint8_t rows = 1;
  uint8_t columns = 1;
  bool is_array = false;  // written with [], which matters only to STD140
};

struct Struct;

struct Member {
  Location location;
  std::variant<NumericType, Ref<Struct>> type;
  std::optional<uint32_t> offset;
  std::optional<uint32_t> array_stride;
  std::optional<uint32_t> matrix_stride;
};

struct Struct : Declaration {
  static constexpr uint32_t max_values = 65536;

  std::optional<uint32_t> stride;
  std::vector<Member> members;  // at least one
  uint32_t value_count = 0;     // of scalars, those of inner structs included
  uint32_t depth = 1;
};

// It has not been checked against the formats that there are.
struct FormatName {
  std::string name;
  Location location;
};

using DataType = std::variant<NumericType, Ref<Struct>, FormatName>;

enum class Packing : uint8_t { std430, std140 };

struct Zeros {};

struct Data {
  std::vector<Number> values;
};

struct Fill {
  Number value;
};

struct Series {
  Number first;
  Number step;
};

struct DataFile {
  enum class Kind : uint8_t { text, binary, png };

  Kind kind = Kind::png;
  FileName name;
};

using Initializer = std::variant<Zeros, Data, Fill, Series, DataFile>;

// An image is a buffer that has an extent.
struct Buffer : Declaration {
  DataType type;
  Packing packing = Packing::std430;
  std::optional<uint32_t> size;  // in elements
  std::optional<std::array<uint32_t, 3>> extent;
  uint32_t mip_levels = 1;
  Initializer initializer;
};

struct Sampler : Declaration {
  Filter magnify = Filter::nearest;
  Filter minify = Filter::nearest;
  std::array<AddressMode, 3> address = {};
  BorderColor border = BorderColor::transparent_black;
  float min_lod = 0;
  float max_lod = 1;
  bool normalized_coordinates = true;
  bool compares = false;
  CompareOp compare = CompareOp::never;
};

// ---- Pipelines ----

enum class BindingKind : uint8_t { buffer, texel_buffer, image, sampler };

// One element of a binding.
struct Descriptor {
  std::optional<Ref<Buffer>> buffer;
  std::optional<Ref<Sampler>> sampler;
  uint64_t offset = 0;            // the dynamic offset and the descriptor's own, together
  std::optional<uint64_t> range;  // none: to the end
};

struct Binding {
  Location location;
  BindingKind kind = BindingKind::buffer;
  bool is_uniform = false;  // of a buffer
  uint32_t base_mip_level = 0;
  std::vector<Descriptor> descriptors;
};

struct Specialization {
  Scalar type;
  Number value;
};

struct SubgroupControl {
  enum class Size : uint8_t { any, smallest, largest, exact };

  Size size = Size::any;
  uint32_t exact_size = 0;
  bool is_fully_populated = false;
};

struct Attached {
  Ref<Shader> shader;
  std::string entry_point = "main";
  std::map<uint32_t, Specialization> specializations;  // by SpecId
};

struct Target {
  Ref<Buffer> buffer;
  uint32_t level = 0;
};

struct VertexData {
  Location location;
  Ref<Buffer> buffer;
  bool is_per_instance = false;
  std::optional<FormatName> format;  // none: the buffer's
  uint32_t offset = 0;
  std::optional<uint32_t> stride;
};

struct Graphics {
  std::optional<Attached> fragment;
  DrawState state;
  bool has_stated_size = false;
  std::map<uint32_t, Target> colors;  // by location
  std::optional<Ref<Buffer>> depth_stencil;
  std::map<uint32_t, VertexData> vertex_data;
  std::optional<Ref<Buffer>> index_data;
};

// The shader that it is attached to is its compute shader, or else its vertex shader.
struct Pipeline : Declaration, Attached {
  std::optional<Graphics> graphics;
  SubgroupControl subgroup;
  std::map<std::pair<uint32_t, uint32_t>, Binding> bindings;  // by set and binding
  std::optional<Ref<Buffer>> push_constants;
};

// ---- Commands ----

// In pixels. A DRAW_RECT has no cells.
struct DrawGrid {
  std::array<float, 2> corner = {};
  std::array<float, 2> size = {};
  std::optional<std::array<uint32_t, 2>> cells;
};

struct DrawArray {
  Topology topology = Topology::triangle_list;
  bool is_indexed = false;
  uint32_t first = 0;
  std::optional<uint32_t> count;  // none: to the end of the data
  uint32_t first_instance = 0;
  uint32_t instances = 1;
};

struct Run {
  Ref<Pipeline> pipeline;
  std::array<uint32_t, 3> groups = {};
  std::variant<std::monostate, DrawGrid, DrawArray> draw;
};

// CLEAR_COLOR, CLEAR_DEPTH and CLEAR_STENCIL each set one value, for later CLEARs of that pipeline. A CLEAR has none.
struct Clear {
  Ref<Pipeline> pipeline;
  std::optional<std::array<double, 4>> color;
  std::optional<double> depth;
  std::optional<uint32_t> stencil;
};

struct Copy {
  Ref<Buffer> from;
  Ref<Buffer> to;
};

struct Tolerance {
  double amount = 0;
  bool is_percent = false;
};

enum class Comparison : uint8_t { equal, not_equal, less, less_or_equal, greater, greater_or_equal };

struct ExpectValues {
  Ref<Buffer> buffer;
  uint32_t offset = 0;  // in bytes
  Comparison comparison = Comparison::equal;
  std::vector<Tolerance> tolerances;
  std::vector<Number> values;  // at least one
};

struct ExpectColor {
  Ref<Buffer> buffer;
  std::array<uint32_t, 2> corner = {};
  std::array<uint32_t, 2> size = {};
  std::vector<uint8_t> color;  // red, green, blue and perhaps alpha
  std::vector<Tolerance> tolerances;
};

struct ExpectBuffer {
  enum class Measure : uint8_t { equality, root_mean_square_error, histogram_distance };

  Ref<Buffer> buffer;
  Ref<Buffer> reference;
  Measure measure = Measure::equality;
  double tolerance = 0;
};

struct Command {
  Location location;
  std::variant<Run, Clear, Copy, ExpectValues, ExpectColor, ExpectBuffer> action;
};

// A REPEAT block, or commands outside any.
struct Sequence {
  uint32_t repeats = 1;
  std::vector<Command> commands;
};

// ---- The whole ----

struct Requirement : Declaration {
  enum class Kind : uint8_t { feature, property, device_extension, instance_extension };

  Kind kind = Kind::feature;
};

struct Script {
  std::shared_ptr<const Source> source;
  std::vector<Requirement> requirements;
  std::vector<Shader> shaders;
  std::vector<Struct> structs;
  std::vector<Buffer> buffers;
  std::vector<Sampler> samplers;
  std::vector<Pipeline> pipelines;
  std::vector<Sequence> sequences;

  const Shader& operator[](Ref<Shader> shader) const { return shaders[shader.index]; }
  const Struct& operator[](Ref<Struct> type) const { return structs[type.index]; }
  const Buffer& operator[](Ref<Buffer> buffer) const { return buffers[buffer.index]; }
  const Pipeline& operator[](Ref<Pipeline> pipeline) const { return pipelines[pipeline.index]; }
};

}  // namespace lanewise::amber
