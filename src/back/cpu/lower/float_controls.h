// What an entry point asks of its floats, for each width.
#pragma once

#include <array>

#include <lanewise/spirv/module.h>

namespace lanewise::cpu::lowering {

// Vulkan allows no other mode.
enum class Rounding : uint8_t { to_nearest, toward_zero };
enum class Denormals : uint8_t { either, preserved, flushed };

struct FloatMode {
  Rounding rounding = Rounding::to_nearest;
  Denormals denormals = Denormals::either;
  bool may_fuse = true;
};

class FloatControls {
 public:
  FloatControls(const spirv::Module& module, spirv::Id entry_function);

  // The default mode for any width but 16, 32 and 64.
  FloatMode of_width(uint32_t bits) const;
  // By its result's type and its decorations.
  FloatMode of(const spirv::Instruction& instruction) const;

 private:
  FloatMode& mode_for(uint32_t bits);

  const spirv::Module& module_;
  std::array<FloatMode, 4> modes_;
};

}  // namespace lanewise::cpu::lowering
