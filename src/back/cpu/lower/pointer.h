// Pointers, and the checks that keep every access inside its memory.
//
// Where the size of memory is fixed, each index is checked against the length of its array. In a buffer, the outermost
// variable index is checked against the number of elements that fit, and the others against their lengths. Either way
// a check compares an index with something uniform, which the optimiser turns into one test for a whole batch.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

Pointer start_of(Context& context, RegionId region, const Layout& layout);
// Reads as zero, and ignores writes.
Pointer nowhere(Context& context, const Layout& layout);
// The block of a storage or uniform buffer.
Pointer start_of_buffer(Context& context, const Handle& handle);
Value slot_of(Context& context, const Handle& handle);

Pointer part_of(Context& context, Pointer pointer, uint32_t index);
// Of anything but a struct. The index may have any width.
Pointer element_of(Context& context, Pointer pointer, Value index);
// Moved by a signed number of strides, which may take it out of its array.
Pointer displaced(Context& context, const Pointer& pointer, Value count, uint32_t stride);

// From the start of its buffer or of shared memory. All ones if an index is out of its array, or if it is too large.
Value byte_offset(Context& context, const Pointer& pointer);
// Valid if all of the pointee is in bounds. Not for a device address.
lane::Address address_of(Context& context, const Pointer& pointer);

// An index of any width as an i32. One too large for that stays too large for any array.
Value index_word(Value index);

// An id as a pointer, or as scalars, whichever way it is held.
Pointer pointer_of(Context& context, Id id);
Values scalars_of(Context& context, Id id);

}  // namespace lanewise::cpu::lowering
