// From the table's patterns to overloads.
#include <algorithm>

#include "front/glsl/builtins/functions.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {
namespace {

using Passing = Parameter::Passing;

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

struct Instance {
  Scalar scalar;
  uint32_t rows;
  uint32_t columns;
};

// Null if the word has no meaning for that shape.
const Type* type_of_word(std::string_view word, Instance instance, Types& types) {
  const auto [scalar, rows, columns] = instance;
  constexpr std::pair<std::string_view, Scalar> fixed[] = {
      {"B", Scalar::boolean}, {"I", Scalar::i32},   {"U", Scalar::u32},   {"F", Scalar::f32},  {"i16", Scalar::i16},
      {"u16", Scalar::u16},   {"f16", Scalar::f16}, {"i64", Scalar::i64}, {"u64", Scalar::u64}};
  if (word == "T") return numeric_type(scalar, rows);
  if (word == "S" || word == "s") return numeric_type(scalar);
  if (word == "J") return numeric_type(integer_of(bits_of(scalar), true), rows);
  if (word == "T3") return numeric_type(scalar, 3);
  if (word == "W" || word == "Y") return numeric_type(integer_of(std::max(bits_of(scalar), 32U), word == "W"));
  for (const auto& [name, other] : fixed) {
    if (word == name) return numeric_type(other, rows);
  }
  if (word.size() > 1) return built_in_type_named(word, types).type;
  if (rows == 1) return nullptr;
  switch (word[0]) {
    case 'Z': return numeric_type(integer_of(bits_of(scalar), false), rows);
    case 'M': return numeric_type(scalar, rows, columns);
    case 'N': return numeric_type(scalar, columns, rows);
    case 'Q': return numeric_type(scalar, rows, rows);
    case 'R': return numeric_type(scalar, columns);
    default: return numeric_type(scalar, rows);
  }
}

std::optional<Signature> instantiate(const BuiltIn& built_in, std::string_view pattern, Instance instance,
                                     Types& types) {
  Signature signature = {type_of_word(take_until(pattern, ' '), instance, types), {}, nullptr, &built_in};
  while (signature.result != nullptr && !pattern.empty()) {
    std::string_view word = take_until(pattern, ' ');
    const Passing passing = word[0] == '&'   ? Passing::out
                            : word[0] == '@' ? Passing::pointer
                            : word[0] == '#' ? Passing::constant
                            : word == "s"    ? Passing::spread
                                             : Passing::in;
    word.remove_prefix(passing == Passing::in || passing == Passing::spread ? 0 : 1);
    signature.parameters.push_back({type_of_word(word, instance, types), passing});
    if (signature.parameters.back().type == nullptr) return std::nullopt;
  }
  return signature.result != nullptr ? std::optional(std::move(signature)) : std::nullopt;
}

bool is_new(const Signature& signature, std::span<const Signature> known) {
  return std::ranges::none_of(known, [&](const Signature& other) {
    return std::ranges::equal(signature.parameters, other.parameters, {}, &Parameter::type, &Parameter::type);
  });
}

Gate subgroup_gate(Scalar scalar) {
  using enum Extension;
  if (scalar == Scalar::f16) return only_with(EXT_shader_subgroup_extended_types_float16);
  if (!is_integer(scalar) || bits_of(scalar) == 32) return {};
  if (bits_of(scalar) == 64) return only_with(EXT_shader_subgroup_extended_types_int64);
  return only_with(bits_of(scalar) == 8 ? EXT_shader_subgroup_extended_types_int8
                                        : EXT_shader_subgroup_extended_types_int16);
}

spv::Op atomic_opcode(const Signature& signature) { return spv::Op{signature.built_in->code_for(Scalar::u32)}; }
size_t scope_argument_count(spv::Op opcode) { return opcode == spv::Op::OpAtomicCompareExchange ? 5 : 3; }

Gate atomic_gate(const Signature& signature, Scalar scalar) {
  using enum Extension;
  const spv::Op opcode = atomic_opcode(signature);
  const bool is_image = signature.built_in->is_on_images();
  if (scalar == Scalar::f16 ||
      (is_float(scalar) && (opcode == spv::Op::OpAtomicUMin || opcode == spv::Op::OpAtomicUMax))) {
    return only_with(EXT_shader_atomic_float2);
  }
  if (is_float(scalar) && !(is_image && opcode == spv::Op::OpAtomicExchange))
    return only_with(EXT_shader_atomic_float, EXT_shader_atomic_float2);
  return bits_of(scalar) == 64 && !is_image ? only_with(EXT_shader_atomic_int64, KHR_memory_scope_semantics) : Gate();
}

}  // namespace

void add_atomic_signatures(Signature signature, const Type* value, std::vector<Signature>& signatures) {
  const spv::Op opcode = atomic_opcode(signature);
  signature.result = opcode == spv::Op::OpAtomicStore ? simple_type(Kind::none) : value;
  signature.gate = atomic_gate(signature, value->scalar);
  const size_t values = opcode == spv::Op::OpAtomicCompareExchange ? 2 : opcode == spv::Op::OpAtomicLoad ? 0 : 1;
  signature.parameters.insert(signature.parameters.end(), values, {value});
  if (opcode != spv::Op::OpAtomicLoad && opcode != spv::Op::OpAtomicStore) signatures.push_back(signature);
  signature.parameters.insert(signature.parameters.end(), scope_argument_count(opcode),
                              {numeric_type(Scalar::i32), Passing::constant});
  signatures.push_back(std::move(signature));
}

std::optional<size_t> first_scope_argument(const Signature& signature) {
  if (signature.parameters.back().passing != Passing::constant) return std::nullopt;
  return signature.parameters.size() - scope_argument_count(atomic_opcode(signature));
}

void add_signatures(const BuiltIn& built_in, std::span<Expr* const> arguments, const Language& language, Types& types,
                    std::vector<Signature>& signatures) {
  if (built_in.is_on_images()) {
    if (!arguments.empty() && arguments[0]->type->is_opaque())
      add_image_signatures(built_in, *arguments[0]->type, language, types, signatures);
    return;
  }
  // The rarer scalars and the shapes are tried only where an argument has them.
  Contents scalars = holds(Scalar::boolean) | holds(Scalar::i32) | holds(Scalar::u32) | holds(Scalar::f32);
  scalars |= language.allows(gates::doubles) ? holds(Scalar::f64) : 0;
  uint32_t row_counts = arguments.empty() ? 1 << 1 : 0;
  for (const Expr* argument : arguments) {
    const Type& type = *argument->type;
    row_counts |= 1 << type.rows;
    if (!type.is(Kind::numeric)) continue;
    scalars |= type.contents;
    if (built_in.form == Form::integer_dot && is_integer(type.scalar))
      scalars |= holds(integer_of(bits_of(type.scalar), true));
  }
  if (built_in.scalars == holds(Scalar::f64)) scalars |= holds(Scalar::f64);

  for (std::string_view rest = built_in.pattern; !rest.empty();) {
    const std::string_view pattern = take_until(rest, '|');
    const uint32_t most_columns = pattern.find('M') != std::string_view::npos ? 4 : 2;
    for (uint32_t index = 0; index < scalar_count * 4 * (most_columns - 1); ++index) {
      const Instance instance = {static_cast<Scalar>(index % scalar_count),
                                 static_cast<uint32_t>(index / scalar_count % 4 + 1),
                                 static_cast<uint32_t>(index / scalar_count / 4 + 2)};
      if ((scalars & built_in.scalars & holds(instance.scalar)) == 0) continue;
      // A vector's overloads are wanted for scalars too, to show a caller what there is.
      if ((row_counts & 1 << instance.rows) == 0 && (row_counts != 1 << 1 || instance.rows > 2 || pattern[0] == 'T'))
        continue;
      std::optional<Signature> signature = instantiate(built_in, pattern, instance, types);
      if (!signature || !is_new(*signature, signatures)) continue;
      if (built_in.form == Form::subgroup) signature->gate = subgroup_gate(instance.scalar);
      if (built_in.form != Form::atomic) {
        signatures.push_back(std::move(*signature));
      } else if (instance.rows == 1) {
        add_atomic_signatures(*signature, signature->result, signatures);
      }
    }
  }
}

}  // namespace lanewise::glsl
