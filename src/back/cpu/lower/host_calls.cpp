// Printing and clocks, which the host does.
#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/packing.h"

namespace lanewise::cpu::lowering {
namespace {

bool is_printable(const spirv::Module& module, const Instruction& value) {
  if (value.type() == Id::none || value.opcode() == OpFunction) return false;
  return module.at(value.type()).opcode() == OpTypeVector || spirv::scalar_type(module, value.type());
}

}  // namespace

bool give_time(const Operation& op) {
  return op.give(regroup_bits({op.context.value(op.context.build.make(Op::clock, Type::i64))}, op.result_type()));
}

bool lower_debug_printf(const Operation& op, uint32_t number) {
  if (number != NonSemanticDebugPrintfDebugPrintf) return false;
  Context& context = op.context;
  if (op.operand_count() == 0 || context.module.at(op.id(0)).opcode() != OpString) {
    context.refuse_feature("a debugPrintfEXT whose format is not a string");
    return true;
  }
  lane::Nodes words;
  for (size_t index = 1; index < op.operand_count(); ++index) {
    if (!is_printable(context.module, context.module.at(op.id(index)))) {
      context.refuse_feature("printing anything but scalars and vectors");
      return true;
    }
    for (const Value scalar : op.scalars(index)) words.push_back(scalar.as_integer().resize(Type::i64).node());
  }
  context.build.make(Op::print, Type::none, std::move(words), static_cast<uint32_t>(op.instruction.result()));
  return true;
}

}  // namespace lanewise::cpu::lowering
