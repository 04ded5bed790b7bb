#pragma once

#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

// Gives flag::precise to every operation whose result can reach something precise, within its function or by way of
// a global. It looks at whole variables and at no order, so it may mark more than it must.
void spread_precise(Unit& unit);

}  // namespace lanewise::glsl
