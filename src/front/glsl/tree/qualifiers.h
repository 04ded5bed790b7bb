// All that a declaration can say before its type.
#pragma once

#include <optional>

#include "front/glsl/text/language.h"
#include "front/glsl/text/places.h"
#include "front/glsl/tree/type.h"

namespace lanewise::glsl {

enum class Storage : uint8_t { none, in, out, inout, uniform, buffer, shared };
enum class Precision : uint8_t { none, low, medium, high };
enum class Packing : uint8_t { none, std140, std430, scalar };

// The qualifiers that are one word and have no value, as a set.
using Flags = uint32_t;
namespace flag {
constexpr Flags constant = 1 << 0;
constexpr Flags precise = 1 << 1;
constexpr Flags invariant = 1 << 2;
constexpr Flags nonuniform = 1 << 3;
constexpr Flags smooth = 1 << 4;
constexpr Flags flat = 1 << 5;
constexpr Flags noperspective = 1 << 6;
constexpr Flags explicit_vertex = 1 << 7;
constexpr Flags centroid = 1 << 8;
constexpr Flags sample = 1 << 9;
constexpr Flags readonly = 1 << 10;
constexpr Flags writeonly = 1 << 11;
constexpr Flags restricted = 1 << 12;
constexpr Flags is_volatile = 1 << 13;
constexpr Flags coherent = 1 << 14;
constexpr Flags device_coherent = 1 << 15;
constexpr Flags queue_family_coherent = 1 << 16;
constexpr Flags workgroup_coherent = 1 << 17;
constexpr Flags subgroup_coherent = 1 << 18;
constexpr Flags nonprivate = 1 << 19;
constexpr Flags by_reference = 1 << 20;
constexpr Flags literal = 1 << 21;
constexpr Flags per_vertex = 1 << 22;

constexpr Flags interpolation = smooth | flat | noperspective | explicit_vertex | per_vertex;
constexpr Flags auxiliary = centroid | sample;
constexpr Flags scoped = device_coherent | queue_family_coherent | workgroup_coherent | subgroup_coherent;
constexpr Flags memory = readonly | writeonly | restricted | is_volatile | coherent | scoped | nonprivate;
}  // namespace flag

struct QualifierWord {
  std::string_view word;
  Flags flag = 0;
  Storage storage = Storage::none;
  Precision precision = Precision::none;
  Gate gate;  // until it is open, the word is free for other uses
};

const QualifierWord* qualifier_word(std::string_view word);
// Of the lowest that is set.
std::string_view word_for(Flags flags);
std::string_view word_for(Storage storage);

enum class LayoutId : uint8_t {
  location,
  component,
  index,
  set,
  binding,
  offset,
  align,
  input_attachment_index,
  constant_id,
  push_constant,
  buffer_reference,
  buffer_reference_align,
  packing,    // its value is a Packing
  row_major,  // 0 or 1
  format,     // an spv::ImageFormat
  xfb_buffer,
  xfb_offset,
  xfb_stride,
  local_size_x,
  local_size_y,
  local_size_z,
  local_size_x_id,
  local_size_y_id,
  local_size_z_id,
  execution_mode,  // an spv::ExecutionMode
  fragment_origin,
};

struct LayoutItem {
  LayoutId id = LayoutId::location;
  uint32_t value = 0;
  uint16_t sites = 0;  // where it may stand
  std::string_view name;
  Place place;
};

struct SpirvOperand {
  const Expr* value = nullptr;
  const Type* type = nullptr;  // in place of a value
  bool is_id = false;          // or else a literal
};

// One of GL_EXT_spirv_intrinsics' instructions, types, decorations, execution modes or storage classes.
struct SpirvInstruction {
  uint32_t opcode = 0;
  std::string set;
  std::vector<SpirvOperand> operands;
  std::vector<std::string> extensions;
  std::vector<uint32_t> capabilities;
};

struct Qualifiers {
  Place place;
  Storage storage = Storage::none;
  Precision precision = Precision::none;
  Flags flags = 0;
  std::vector<LayoutItem> layout;
  std::vector<const SpirvInstruction*> decorations;
  const SpirvInstruction* instruction = nullptr;
  const SpirvInstruction* storage_class = nullptr;

  bool has(Flags any_of) const { return (flags & any_of) != 0; }
  // The last that is given counts.
  const LayoutItem* item(LayoutId id) const;
  std::optional<uint32_t> get(LayoutId id) const;
  void set(LayoutId id, uint32_t value) { layout.push_back({id, value, 0, {}, place}); }
};

}  // namespace lanewise::glsl
