// What must be known of a shader's descriptors to compile it with none at hand: formats, samplers and counts.
#pragma once

#include "back/cpu/arguments.h"
#include "job/shader/request.h"

namespace lanewise::job {

// The module is specialised. Each setting names a descriptor or a whole array of them, and its words are a format, a
// sampler's words, or the length of an array that has none.
Result<cpu::Variant> fix_bindings(const spirv::Module& module, const spirv::EntryPoint& entry,
                                  std::span<const Setting> settings);

}  // namespace lanewise::job
