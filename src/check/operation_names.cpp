#include "check/operation_names.h"

#include <algorithm>
#include <cctype>

#include "spirv/grammar.h"

namespace lanewise::check {

std::string operation_name(const spirv::Module& module, const spirv::Instruction& instruction) {
  using enum spv::Op;
  switch (instruction.opcode()) {
    case OpFAdd: return "an addition";
    case OpFSub: return "a subtraction";
    case OpFMul:
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar:
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix: return "a multiplication";
    case OpFDiv: return "a division";
    case OpFMod:
    case OpFRem: return "a remainder";
    case OpDot: return "dot()";
    case OpFConvert:
    case OpConvertSToF:
    case OpConvertUToF: return "a conversion";
    case OpExtInst: break;
    default: return std::string(spirv::opcode_name(instruction.opcode()));
  }
  const std::string set = module.at(instruction.id_operand(0)).string_operand(0);
  std::string name(spirv::extended_instruction_name(set, instruction.operand(1)));
  if (name.size() > 1 && name[0] == 'F' && std::isupper(name[1]) != 0) name.erase(0, 1);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name + "()";
}

}  // namespace lanewise::check
