// Pointers that are device addresses. An access is valid if all of it lies in one addressable buffer.
//
// Finding that buffer is a search, so an access first tries the one that the base of its pointer lies in, in one lane.
// That look-up is scalar, leaves loops with its base, and makes the access like any other to a buffer. Only the lanes
// that miss search for their own address.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

Pointer at_device_address(Context& context, const Layout& layout, Value address);
// With all its indices applied.
Value device_address_of(const Pointer& pointer);

lane::Address in_likely_buffer(Context& context, const Pointer& pointer);
lane::Address in_own_buffer(Context& context, const Pointer& pointer);

}  // namespace lanewise::cpu::lowering
