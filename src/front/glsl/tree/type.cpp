#include "front/glsl/tree/type.h"

#include <bit>

#include <fmt/ranges.h>

#include "front/glsl/tree/tree.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {
namespace {

constexpr uint64_t most_scalars = uint64_t{1} << 31;

constexpr auto numeric_types = [] {
  std::array<Type, scalar_count * 16> types = {};
  for (uint32_t index = 0; index < types.size(); ++index) {
    Type& type = types[index];
    type.kind = Kind::numeric;
    type.scalar = static_cast<Scalar>(index / 16);
    type.rows = index % 4 + 1;
    type.columns = index / 4 % 4 + 1;
    type.contents = holds(type.scalar);
    type.scalars = uint64_t{type.rows} * type.columns;
  }
  return types;
}();

// Equal for two expressions that are made alike of the same constants.
void append_identity(std::string& text, const Expr& expr) {
  const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  if (expr.kind == ExprKind::variable && expr.has_value() && expr.variable->initializer->kind == ExprKind::variable) {
    return append_identity(text, *expr.variable->initializer);
  }
  fmt::format_to(std::back_inserter(text), "({} {} {} {} {} {} {}", static_cast<int>(expr.kind),
                 static_cast<int>(expr.op), address(expr.type), address(expr.variable), expr.member,
                 fmt::join(expr.swizzle, ""), fmt::join(expr.kind == ExprKind::constant ? expr.value : Values(), " "));
  for (const Expr* operand : expr.operands) append_identity(text, *operand);
  text += ')';
}

Type array_of(const Type* element, uint32_t length) {
  return {.kind = Kind::array,
          .element = element,
          .length = length,
          .contents = element->contents | holds_array,
          .depth = element->depth + 1,
          .scalars = std::min(element->scalars * length, most_scalars)};
}

}  // namespace

uint32_t bits_of(Scalar scalar) {
  constexpr std::array<uint8_t, scalar_count> bits = {32, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64};
  return bits[static_cast<size_t>(scalar)];
}

Scalar integer_of(uint32_t bits, bool has_sign) {
  return static_cast<Scalar>(2 * std::countr_zero(bits / 8) + (has_sign ? 1 : 2));
}

Scalar widened(Scalar scalar) { return is_float(scalar) ? Scalar::f32 : integer_of(32, is_signed(scalar)); }

uint32_t ImageShape::axes() const {
  if (dim == spv::Dim::Dim1D || dim == spv::Dim::Buffer) return 1;
  return dim == spv::Dim::Dim3D || dim == spv::Dim::Cube ? 3 : 2;
}

uint32_t Type::part_count() const {
  if (is(Kind::structure)) return structure->members.size();
  return is(Kind::array) ? length : is_matrix() ? columns : rows;
}

const Type* Type::part(uint32_t index) const {
  if (is(Kind::structure)) return structure->members[index].type;
  return is(Kind::array) ? element : numeric_type(scalar, is_matrix() ? rows : 1);
}

uint64_t Type::first_scalar_of(uint32_t index) const {
  if (!is(Kind::structure)) return index * part(0)->scalars;
  uint64_t first = 0;
  for (uint32_t before = 0; before < index; ++before) first += part(before)->scalars;
  return first;
}

const Type* Type::without_arrays() const { return is(Kind::array) ? element->without_arrays() : this; }
const Type* Type::with_scalar(Scalar other) const { return numeric_type(other, rows, columns); }

const Type* numeric_type(Scalar scalar, uint32_t rows, uint32_t columns) {
  return &numeric_types[static_cast<size_t>(scalar) * 16 + size_t{columns - 1} * 4 + rows - 1];
}

const Type* simple_type(Kind kind) {
  static const std::array<Type, 3> types = {{{Kind::error}, {Kind::none}, {Kind::string}}};
  return &types[kind == Kind::string ? 2 : static_cast<size_t>(kind)];
}

std::string name_of(const Type& type) {
  switch (type.kind) {
    case Kind::error: return "?";
    case Kind::none: return "void";
    case Kind::string: return "string";
    case Kind::spirv: return "spirv_type";
    case Kind::structure:
    case Kind::reference: return type.structure->name.empty() ? "struct" : std::string(type.structure->name);
    case Kind::array: {
      std::string text = name_of(*type.without_arrays());
      for (const Type* level = &type; level->is(Kind::array); level = level->element) {
        text += level->is_unsized()                    ? "[]"
                : level->specialized_length != nullptr ? "[specialised]"
                                                       : fmt::format("[{}]", level->length);
      }
      return text;
    }
    default: return built_in_name_of(type);
  }
}

const Type* Types::opaque(Kind kind, Scalar texel, ImageShape shape) {
  const Type*& known = opaques_[{kind, texel, shape}];
  if (known == nullptr)
    known = &all_.emplace_back(Type{.kind = kind, .scalar = texel, .image = shape, .contents = holds_opaque});
  return known;
}

const Type* Types::array(const Type* element, uint32_t length, const Expr* specialized_length) {
  std::string identity;
  if (specialized_length != nullptr) append_identity(identity, *specialized_length);
  const Type*& known = arrays_[{element, length, std::move(identity)}];
  if (known != nullptr) return known;
  Type& type = all_.emplace_back(array_of(element, length));
  type.specialized_length = specialized_length;
  type.contents |= specialized_length != nullptr ? holds_specialized_array : 0;
  return known = &type;
}

const Type* Types::unsized_array(const Type* element) {
  Type& type = all_.emplace_back(array_of(element, 1));
  type.sizing = Sizing::implicit;
  type.contents |= holds_unsized_array;
  return &type;
}

const Type* Types::structure(const Structure& structure) {
  Type& type = all_.emplace_back(Type{.kind = Kind::structure, .structure = &structure, .contents = holds_struct});
  for (const Variable& member : structure.members) {
    type.contents |= member.type->contents;
    type.depth = std::max(type.depth, member.type->depth + 1);
    type.scalars = std::min(type.scalars + member.type->scalars, most_scalars);
  }
  return &type;
}

const Type* Types::reference(const Structure& block) {
  return &all_.emplace_back(
      Type{.kind = Kind::reference, .structure = &block, .contents = holds_reference, .scalars = 1});
}

const Type* Types::spirv(const SpirvInstruction& instruction) {
  std::string identity = std::to_string(instruction.opcode);
  for (const SpirvOperand& operand : instruction.operands) {
    identity += fmt::format(" {} {}", operand.is_id, static_cast<const void*>(operand.type));
    if (operand.value != nullptr) append_identity(identity, *operand.value);
  }
  const Type*& known = spirv_types_[identity];
  if (known == nullptr) known = &all_.emplace_back(Type{.kind = Kind::spirv, .spirv = &instruction, .scalars = 1});
  return known;
}

}  // namespace lanewise::glsl
