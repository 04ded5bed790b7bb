// Runs a GLSL expression over given values: through our front end, and then on a reference machine of its own.
#pragma once

#include "debug/values/view.h"
#include "front/glsl/expression.h"

namespace lanewise::debug {

// A shader's own text, whose functions, types and macros an expression may use.
struct GlslSource {
  std::shared_ptr<const Source> source;
  glsl::Options options;
};

// For one program.
class Calculator {
 public:
  explicit Calculator(std::optional<GlslSource> shader) : shader_(std::move(shader)) {}

  // The text knows each operand by its name. The shader's functions see what the view does, and change nothing.
  Result<Variable> calculate(const std::string& text, std::span<const Variable> operands, const View& view);

 private:
  struct Compiled {
    glsl::Expression expression;
    reference::Program program;
    std::shared_ptr<const spirv::ValueLayout> result;
  };

  Result<Compiled> compile(const std::string& text, std::span<const Variable> operands, const View& view,
                           bool uses_shader) const;

  std::optional<GlslSource> shader_;
  std::map<std::string, Result<Compiled>> compiled_;  // by the text and the operands' types
};

}  // namespace lanewise::debug
