// The builder, with what every part of the translation needs: untyped channels, source lines and refusals.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <lanewise/spirv/builder.h>

#include "base/error.h"
#include "front/tgsi/program.h"

namespace lanewise::tgsi {

using spirv::Id;

class Writer : public spirv::Builder {
 public:
  Writer(spirv::Module& module, std::shared_ptr<const Source> source);

  Id type_for(Scalar scalar, uint32_t components = 1);
  // A register is a vector of four unsigned words.
  Id register_type() { return type_for(Scalar::u32, 4); }
  Id zero_register() { return null_constant(register_type()); }
  Id pair_type(Id first, Id second);
  uint32_t components_of(Id value);

  Id like(Id value, double number) { return constant(type_of(value), number); }
  Id bitcast(Id type, Id value);
  // The same bits, in as many scalars as they fill. A boolean becomes 1.0 or 0.0 as a float, and else all bits or none.
  Id as(Scalar scalar, Id value);
  Id channel(Id vector, uint32_t index) { return extract(vector, {index}); }
  Id first_channels(Id vector, uint32_t count);
  Id swizzle(Id vector, const std::array<uint8_t, 4>& channels);
  // Of up to four 32-bit parts, which are followed by zeros.
  Id register_of(const std::vector<Id>& parts);
  std::vector<Id> channels_of(Id value);
  // The result has the first operand's type, unless one is given.
  Id glsl(GLSLstd450 instruction, const std::vector<Id>& operands, Id type = Id::none);
  Id subgroup_scope();

  // Tells a checker of an index that the code itself keeps in range.
  void check_index(std::string_view name, Id index, uint32_t length);

  void move_to(Place place, bool is_marked = true);
  // A line holds only to the end of its block.
  void mark_line();

  // Keeps the first refusal, and gives a register to carry on with.
  template <typename... Args>
  Id refuse(Failure kind, fmt::format_string<Args...> format, Args&&... args) {
    if (!refusal_) refusal_ = failure(kind, {source_, place_.line, place_.column}, format, std::forward<Args>(args)...);
    return zero_register();
  }
  const std::optional<Error>& refusal() const { return refusal_; }

 private:
  const spirv::Instruction* vector_type_of(Id value);
  Id component_type_of(Id value);

  std::shared_ptr<const Source> source_;
  Id file_;
  Place place_;
  std::optional<Error> refusal_;
  std::map<std::pair<Id, Id>, Id> pairs_;
  std::map<std::string, Id> indexed_names_;
};

}  // namespace lanewise::tgsi
