// What the passes that move values between variables and phis need to know about them.
#pragma once

#include <unordered_set>

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// The types whose values may go through any variable or phi: no images, samplers or logical pointers are in them.
class PlainTypes {
 public:
  explicit PlainTypes(const spirv::Module& module);
  bool contains(spirv::Id type) const { return types_.contains(type); }

 private:
  std::unordered_set<spirv::Id> types_;
};

// Numbered as in NonSemantic.Shader.DebugInfo.100. OpenCL.DebugInfo.100 agrees on those that it has.
enum class DebugOp : uint32_t {
  scope = 23,
  no_scope = 24,
  declare = 28,
  value = 29,
  function_definition = 101,
  line = 103,
  no_line = 104,
};
bool is_debug_op(const spirv::Module& module, const spirv::Instruction& instruction, DebugOp op);

}  // namespace lanewise::passes
