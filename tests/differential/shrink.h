#pragma once

#include <functional>

#include "differential/program.h"

namespace lanewise::differential {

// A program that still fails, from which no one piece can go. `fails` must be false for one that does not compile.
Program shrink(Program program, const std::function<bool(const Program&)>& fails);

}  // namespace lanewise::differential
