// Finds the operations that make a NaN or an infinity from finite operands. What is then made of it is no finding.
#pragma once

#include "check/reporter.h"

namespace lanewise::check {

void check_finite(Reporter& reporter, const Event& event, Mask lanes);

}  // namespace lanewise::check
