// Constants, as scalars and as tables in memory. An undefined value is zero.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

Operand constant_operand(Context& context, Id constant);
Pointer constant_table(Context& context, Id constant);

}  // namespace lanewise::cpu::lowering
