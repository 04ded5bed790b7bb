#include "spirv/replicated.h"

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/newer.h"

namespace lanewise::spirv {

std::optional<spv::Op> spelled_out_opcode(spv::Op opcode) {
  if (opcode == newer::OpConstantCompositeReplicateEXT) return spv::Op::OpConstantComposite;
  if (opcode == newer::OpSpecConstantCompositeReplicateEXT) return spv::Op::OpSpecConstantComposite;
  if (opcode == newer::OpCompositeConstructReplicateEXT) return spv::Op::OpCompositeConstruct;
  return std::nullopt;
}

Result<uint64_t> replicated_count(const Module& module, const Instruction& replicated, uint64_t array_length) {
  const Instruction& type = module.at(replicated.type());
  uint64_t count = 1;
  if (type.opcode() == spv::Op::OpTypeArray) count = array_length;
  if (type.opcode() == spv::Op::OpTypeStruct) count = type.operand_count();
  if (type.opcode() == spv::Op::OpTypeVector || type.opcode() == spv::Op::OpTypeMatrix) count = type.operand(1);
  if (count <= limits::composite_parts) return count;
  return unsupported(module.location_of(replicated), "a replicated composite of {} parts is past the limit of {}",
                     count, limits::composite_parts);
}

}  // namespace lanewise::spirv
