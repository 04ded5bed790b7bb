// The built-in functions. They are constant data, and nothing is made of one until a shader calls it.
#pragma once

#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

// What a call becomes. Unless it says otherwise, `codes` are opcodes.
enum class Form : uint8_t {
  core,        // `variant` may be in_words
  std450,      // likewise; `codes` are in that set, and for the next three in theirs
  amd_ballot,  // `variant` is the most that a part of a constant may be
  amd_trinary,
  amd_gcn,
  at_vertex,
  interpolate,
  dot,
  integer_dot,  // `variant` is 1 if the operands are packed
  select,
  two_results,  // of a struct, which go to the result and the outputs; `variant` is the set's number, if it has one
  scoped,       // `variant` is the scope
  subgroup,     // `variant` is 1 more than the group operation or the direction, if it has one
  amd_group,    // likewise
  each_component,
  ballot64,
  barrier,  // `variant` is the memory's semantics, and the second code its scope
  atomic,
  print,
  // The first argument of these is opaque, and decides the rest.
  sample,  // `variant` is a set of Sampling
  query,
  image_load,  // `variant` is 1 if it takes a level
  image_store,
  image_atomic,
  fragment_fetch,
};

// For an instruction that Vulkan has only for numbers of 32 bits.
constexpr uint16_t in_words = 1;

enum Sampling : uint16_t {
  with_projection = 1,
  with_lod = 2,
  with_gradients = 4,
  with_offset = 8,
  with_offsets = 16,
  by_fetching = 32,
  by_gathering = 64,
};

struct Code {
  template <typename Number>
  constexpr Code(Number number) : value(static_cast<uint16_t>(number)) {}
  constexpr Code() = default;

  uint16_t value = 0;
};

struct BuiltIn {
  std::string_view name;
  // The result, and then the parameters. There is an overload for each of `scalars` and each shape:
  //   T  a scalar or vector    V  a vector     T3  of three    S  its scalar    s  likewise, but spread over T
  //   B I U F  as T, of bool, int, uint, float                 J  as T, with sign    Z  as V, without
  //   M  a matrix    N  its transpose    Q  a square one       C  a column      R  a row
  //   W Y  as S but 32 bits or more, with and without sign     i16 u16 f16 i64 u64  as T, of that scalar
  // Anything else is a type's name. Before one, & is an output, @ the variable itself, and # a constant.
  // A | stands between alternatives.
  std::string_view pattern;
  Contents scalars = 0;
  Form form = Form::core;
  // For floats, signed and unsigned integers, and booleans. One that is left out is as the one before it.
  std::array<Code, 4> codes;
  uint16_t variant = 0;
  Gate gate;
  Stages stages = in_any_stage;

  uint32_t code_for(Scalar scalar) const;
  bool is_on_images() const { return form >= Form::sample; }
};

std::span<const BuiltIn> built_in_functions();

// Adds the overloads that such arguments could be meant for.
void add_signatures(const BuiltIn& built_in, std::span<Expr* const> arguments, const Language& language, Types& types,
                    std::vector<Signature>& signatures);
void add_image_signatures(const BuiltIn& built_in, const Type& image, const Language& language, Types& types,
                          std::vector<Signature>& signatures);

// Whether an atomic function's last arguments are a scope and semantics, and if so where they start.
std::optional<size_t> first_scope_argument(const Signature& signature);
// Adds the overload that has those, and the plain one if there is one. `signature` has only the memory's place so far.
void add_atomic_signatures(Signature signature, const Type* value, std::vector<Signature>& signatures);

}  // namespace lanewise::glsl
