#include "back/cpu/lower/float_controls.h"

#include "spirv/newer.h"

namespace lanewise::cpu::lowering {
namespace {

size_t mode_index(uint32_t bits) { return bits == 16 ? 1 : bits == 32 ? 2 : bits == 64 ? 3 : 0; }

bool allows_fusing(uint64_t fast_math) {
  return (fast_math & (static_cast<uint32_t>(spirv::newer::AllowContract) |
                       static_cast<uint32_t>(spv::FPFastMathModeMask::Fast))) != 0;
}

// 0 for anything but floats, and vectors and matrices of them.
uint32_t float_width(const spirv::Module& module, spirv::Id type) {
  if (type == spirv::Id::none) return 0;
  const spirv::Instruction& definition = module.at(type);
  switch (definition.opcode()) {
    case spv::Op::OpTypeFloat: return definition.operand(0);
    case spv::Op::OpTypeVector:
    case spv::Op::OpTypeMatrix: return float_width(module, definition.id_operand(0));
    default: return 0;
  }
}

}  // namespace

FloatControls::FloatControls(const spirv::Module& module, spirv::Id entry_function) : module_(module) {
  using spv::ExecutionMode;
  bool has_fast_math_default = false;
  for (const spirv::Instruction& declared : module.section(spirv::Section::execution_modes)) {
    if (declared.id_operand(0) != entry_function) continue;
    const ExecutionMode mode{declared.operand(1)};
    if (mode == ExecutionMode::RoundingModeRTZ) mode_for(declared.operand(2)).rounding = Rounding::toward_zero;
    if (mode == ExecutionMode::DenormPreserve) mode_for(declared.operand(2)).denormals = Denormals::preserved;
    if (mode == ExecutionMode::DenormFlushToZero) mode_for(declared.operand(2)).denormals = Denormals::flushed;
    if (mode != spirv::newer::FPFastMathDefault) continue;

    // Once one type has a default, the others are allowed nothing.
    if (!has_fast_math_default) {
      for (FloatMode& each : modes_) each.may_fuse = false;
    }
    has_fast_math_default = true;
    mode_for(float_width(module, declared.id_operand(2))).may_fuse =
        allows_fusing(module.scalar_constant_bits(declared.id_operand(3)).value_or(0));
  }
  modes_[mode_index(0)] = {};
}

FloatMode& FloatControls::mode_for(uint32_t bits) { return modes_[mode_index(bits)]; }
FloatMode FloatControls::of_width(uint32_t bits) const { return modes_[mode_index(bits)]; }

FloatMode FloatControls::of(const spirv::Instruction& instruction) const {
  const auto decoration = [&](spv::Decoration which) { return module_.decoration(instruction.result(), which); };
  FloatMode mode = of_width(float_width(module_, instruction.type()));
  if (const auto rounding = decoration(spv::Decoration::FPRoundingMode)) {
    const bool truncates = spv::FPRoundingMode{rounding->front()} == spv::FPRoundingMode::RTZ;
    mode.rounding = truncates ? Rounding::toward_zero : Rounding::to_nearest;
  }
  if (const auto fast_math = decoration(spv::Decoration::FPFastMathMode)) {
    mode.may_fuse = allows_fusing(fast_math->front());
  }
  if (decoration(spv::Decoration::NoContraction)) mode.may_fuse = false;
  return mode;
}

}  // namespace lanewise::cpu::lowering
