#pragma once

#include "back/cpu/program.h"

namespace lanewise::cpu {

// For each line of the shader, what stayed uniform, what became vector code, and what could not.
Result<std::string> explain(const Program& program, const Variant& variant);

}  // namespace lanewise::cpu
