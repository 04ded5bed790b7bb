// What the oldest SPIRV-Headers that we build with predate. newer.grammar.json has the names and the operands.
//
// Compare these with ==: a compiler warns of a case label that the installed enumeration lacks.
// A device meets no replicated composite, because passes::specialize spells them out.
#pragma once

#include <lanewise/spirv/instruction.h>

namespace lanewise::spirv::newer {

// SPV_KHR_maximal_reconvergence
constexpr spv::ExecutionMode MaximallyReconvergesKHR{6023};

// SPV_KHR_float_controls2. The execution mode's operands are the ids of a float type and of a constant mask.
constexpr spv::Capability FloatControls2{6029};
constexpr spv::ExecutionMode FPFastMathDefault{6028};
constexpr spv::FPFastMathModeMask AllowContract{0x10000};

// SPV_KHR_quad_control. The instructions take a predicate and no scope.
constexpr spv::Capability QuadControlKHR{5087};
constexpr spv::ExecutionMode QuadDerivativesKHR{5088};
constexpr spv::ExecutionMode RequireFullQuadsKHR{5089};
constexpr spv::Op OpGroupNonUniformQuadAllKHR{5110};
constexpr spv::Op OpGroupNonUniformQuadAnyKHR{5111};

// SPV_EXT_replicated_composites
constexpr spv::Capability ReplicatedCompositesEXT{6024};
constexpr spv::Op OpConstantCompositeReplicateEXT{4461};
constexpr spv::Op OpSpecConstantCompositeReplicateEXT{4462};
constexpr spv::Op OpCompositeConstructReplicateEXT{4463};

// SPV_KHR_relaxed_extended_instruction. It is always non-semantic.
constexpr spv::Op OpExtInstWithForwardRefsKHR{4433};

}  // namespace lanewise::spirv::newer

namespace lanewise::spirv {

constexpr bool is_extended_instruction(spv::Op opcode) {
  return opcode == spv::Op::OpExtInst || opcode == newer::OpExtInstWithForwardRefsKHR;
}

}  // namespace lanewise::spirv
