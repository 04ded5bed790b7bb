// Reading and writing one texel, in code made for its format.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// Red, green, blue and alpha as `type`, which is f32, i32 or i64. A missing channel is 0, or 1 for alpha.
Values load_texel(Context& context, const lane::Address& address, const Format& format, Type type);
// Of a format with both depth and stencil, a float sees the depth and an integer the stencil.
Format aspect_for(Format format, Type type);
Values swizzle(const Values& channels, const Swizzles& swizzles);

// Channels that are not given are stored as zero.
void store_texel(Context& context, const lane::Address& address, const Format& format, const Values& channels);

}  // namespace lanewise::cpu::lowering
