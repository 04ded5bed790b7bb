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

  bool has_shader() const { return shader_.has_value(); }

  // The same in two parts, for a text that is worked out again and again.
  struct Compiled {
    glsl::Expression expression;
    reference::Program program;
    std::shared_ptr<const spirv::ValueLayout> result;
    bool needs_only_operands = false;
  };
  Result<const Compiled*> prepare(const std::string& text, std::span<const Variable> operands, const View& view);
  // The bytes are good until the next call.
  Result<std::span<const std::byte>> run(const Compiled& compiled, std::span<const Variable> operands,
                                         const View& view);

 private:
  // Where a compiled expression runs.
  struct Workbench {
    Workbench(const Compiled& compiled, Bindings others);

    std::vector<std::byte> scope;
    std::vector<std::byte> result;
    Bindings bindings;
    std::optional<reference::Machine> machine;
    reference::Workgroup group;
  };

  Result<Compiled> compile(const std::string& text, std::span<const Variable> operands, const View& view,
                           bool uses_shader) const;

  std::optional<GlslSource> shader_;
  std::map<std::string, Result<Compiled>> compiled_;  // by the text and the operands' types
  // A condition is worked out for each invocation, so one that needs nothing but its operands keeps its machine.
  std::map<const Compiled*, std::unique_ptr<Workbench>> kept_;
  std::unique_ptr<Workbench> passing_;
};

}  // namespace lanewise::debug
