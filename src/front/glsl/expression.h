// A GLSL expression, in the scope of a shader's declarations, as a module that works out its value.
#pragma once

#include "front/glsl/compile.h"
#include "spirv/value_layout.h"

namespace lanewise::glsl {

struct TypedName {
  std::string name;
  std::string type;  // which may be one of the shader's
};

// A compute shader of one invocation. Beside what it uses of the shader's resources, it has two buffers in a set of
// their own.
struct Expression {
  static constexpr uint32_t result_binding = 0;  // absent if the type is void
  static constexpr uint32_t scope_binding = 1;   // absent if the scope is empty

  spirv::Module module;
  uint32_t set = 0;
  spirv::ValueLayout result;  // a boolean is stored in 32 bits
  spirv::ValueLayout scope;   // has a member for each name
};

// The shader needs no main(). The names of `scope` hide its own.
Result<Expression> compile_expression(const std::shared_ptr<const Source>& shader, const Options& options,
                                      const std::string& text, std::span<const TypedName> scope = {});

}  // namespace lanewise::glsl
