#pragma once

#include "back/cpu/codegen/values.h"

namespace lanewise::cpu::codegen {

void emit_cross_lane(Frame& frame, Values& values, const Node& node);

}  // namespace lanewise::cpu::codegen
