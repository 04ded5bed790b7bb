// GLSL's types. Two that are equal have one address, so they are compared as pointers.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

namespace lanewise::glsl {

// An integer converts to those after it.
enum class Scalar : uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };
constexpr size_t scalar_count = 12;

constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::f16; }
constexpr bool is_integer(Scalar scalar) { return scalar != Scalar::boolean && !is_float(scalar); }
constexpr bool is_signed(Scalar scalar) { return is_integer(scalar) && static_cast<int>(scalar) % 2 == 1; }
// A boolean is stored in 32.
uint32_t bits_of(Scalar scalar);
Scalar integer_of(uint32_t bits, bool has_sign);
// Of the same kind, and of 32 bits.
Scalar widened(Scalar scalar);

// A set of the things that a type may hold, at any depth. The lowest bits are the scalars.
using Contents = uint32_t;
constexpr Contents holds(Scalar scalar) { return 1U << static_cast<int>(scalar); }
constexpr Contents holds_opaque = 1 << 12;
constexpr Contents holds_reference = 1 << 13;
constexpr Contents holds_struct = 1 << 14;
constexpr Contents holds_array = 1 << 15;
constexpr Contents holds_unsized_array = 1 << 16;
constexpr Contents holds_specialized_array = 1 << 17;
constexpr Contents holds_integer = 0x1FE;
constexpr Contents holds_64_bits = holds(Scalar::i64) | holds(Scalar::u64) | holds(Scalar::f64);

enum class Kind : uint8_t {
  error,  // of what has been reported already
  none,   // void
  numeric,
  array,
  structure,
  reference,
  string,
  spirv,
  // The opaque ones.
  sampler,
  texture,
  combined,
  image,
  subpass,
};

enum class Sizing : uint8_t {
  fixed,
  implicit,  // as long as its largest constant index needs
  runtime,
};

struct ImageShape {
  spv::Dim dim = spv::Dim::Dim2D;
  bool is_arrayed = false;
  bool is_multisampled = false;
  bool is_shadow = false;

  // Without the layer.
  uint32_t axes() const;
  auto operator<=>(const ImageShape&) const = default;
};

struct Expr;
struct Structure;
struct SpirvInstruction;

struct Type {
  Kind kind = Kind::error;
  Scalar scalar = Scalar::f32;  // of a number, or of a texel
  uint8_t rows = 1;             // a vector's components
  uint8_t columns = 1;
  ImageShape image;

  const Type* element = nullptr;
  // An array that was declared without a length has a type of its own, which learns these two from its uses.
  mutable uint32_t length = 0;
  mutable Sizing sizing = Sizing::fixed;
  const Expr* specialized_length = nullptr;  // `length` is then its default

  const Structure* structure = nullptr;  // also the block of a reference
  const SpirvInstruction* spirv = nullptr;

  Contents contents = 0;
  uint32_t depth = 0;
  uint64_t scalars = 0;  // saturates

  bool is(Kind which) const { return kind == which; }
  bool is_scalar() const { return is(Kind::numeric) && rows == 1; }
  bool is_vector() const { return is(Kind::numeric) && rows > 1 && columns == 1; }
  bool is_matrix() const { return columns > 1; }
  bool is_integral() const { return is(Kind::numeric) && is_integer(scalar); }
  bool is_opaque() const { return kind >= Kind::sampler; }
  bool is_unsized() const { return sizing != Sizing::fixed; }
  bool has(Contents any_of) const { return (contents & any_of) != 0; }

  // The elements, members, columns or components.
  uint32_t part_count() const;
  const Type* part(uint32_t index) const;
  // Where it starts among the scalars.
  uint64_t first_scalar_of(uint32_t index) const;
  const Type* without_arrays() const;
  // A number of the same shape.
  const Type* with_scalar(Scalar other) const;
};

const Type* numeric_type(Scalar scalar, uint32_t rows = 1, uint32_t columns = 1);
// For the kinds that have one type each.
const Type* simple_type(Kind kind);

// As GLSL spells it.
std::string name_of(const Type& type);

// Owns the other types.
class Types {
 public:
  const Type* opaque(Kind kind, Scalar texel, ImageShape shape);
  const Type* array(const Type* element, uint32_t length, const Expr* specialized_length = nullptr);
  const Type* unsized_array(const Type* element);
  const Type* structure(const Structure& structure);
  const Type* reference(const Structure& block);
  const Type* spirv(const SpirvInstruction& instruction);

 private:
  std::deque<Type> all_;
  std::map<std::tuple<Kind, Scalar, ImageShape>, const Type*> opaques_;
  std::map<std::tuple<const Type*, uint32_t, std::string>, const Type*> arrays_;
  std::map<std::string, const Type*> spirv_types_;
};

}  // namespace lanewise::glsl
