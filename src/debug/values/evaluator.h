// Expressions in the scope of a frame.
//
// A path such as `tile[i + 1].color` is followed here, in memory as it lies, so it may lead into a buffer of any size,
// whatever language the shader is in. What is left around the paths is GLSL, for the calculator.
#pragma once

#include "debug/values/calculator.h"

namespace lanewise::debug {

// The frame may be null. Errors have no location.
Result<Variable> evaluate(const std::string& text, const View& view, const symbols::Frame* frame,
                          Calculator& calculator);
// The text, with the value of each {EXPRESSION} in its place.
std::string with_values(std::string_view text, const View& view, const symbols::Frame* frame, Calculator& calculator);

// A boolean or an integer, at one place in one dispatch. It is worked out for each invocation that comes by, so where
// it can, it follows its paths only once.
class Condition {
 public:
  explicit Condition(std::string text) : text_(std::move(text)) {}

  Result<bool> holds(const View& view, const symbols::Frame* frame, Calculator& calculator);

 private:
  // A scalar of an operand that each invocation has its own of.
  struct Input {
    reference::Row row = 0;
    spirv::ScalarType type;
    std::byte* bytes = nullptr;
  };

  bool find_inputs(const View& view);

  std::string text_;
  const Calculator::Compiled* compiled_ = nullptr;
  std::vector<Variable> operands_;
  std::vector<Input> inputs_;
};

}  // namespace lanewise::debug
