// The values of a valid module's constants, with operations on specialisation constants worked out.
//
// Nothing traps. Where SPIR-V leaves a result undefined, a division by zero and an undefined operand give zero, and a
// shift takes its count modulo the width.
#pragma once

#include <deque>
#include <map>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

struct Constant {
  Id type = Id::none;
  uint64_t bits = 0;                   // of a scalar, zero-extended
  std::vector<const Constant*> parts;  // of a composite; none if it is null
};

class Constants {
 public:
  // `specialization` gives bits by SpecId. A constant that is not named there has its default.
  // Floats are converted as the function `entry` asks, or else as the first entry point does.
  static Result<Constants> evaluate(const Module& module, const std::map<uint32_t, uint64_t>& specialization = {},
                                    Id entry = Id::none);

  Constants(Constants&&) = default;
  Constants& operator=(Constants&&) = default;

  // Null if the id is not a constant. A pass must not build on the value of a specialisation constant, whose opcode
  // tells it apart.
  const Constant* find(Id id) const;

 private:
  class Evaluator;

  Constants() = default;

  std::deque<Constant> values_;
  std::unordered_map<Id, const Constant*> by_id_;
};

// The operand words of an OpConstant with these bits. `type` is an integer or floating-point type.
Operands literal_of(const Instruction& type, uint64_t bits);

}  // namespace lanewise::spirv
