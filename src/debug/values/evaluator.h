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
// For a boolean or an integer.
Result<bool> is_true(const std::string& text, const View& view, const symbols::Frame* frame, Calculator& calculator);

}  // namespace lanewise::debug
