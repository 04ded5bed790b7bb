// Turns every specialisation constant, and every operation on them, into a plain constant with the same id.
// Replicated composites, whose lengths are then known, are spelled out.
#pragma once

#include <map>

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// Bits by SpecId. A constant that is not named keeps its default. The module must be valid.
// Fails, leaving the module unfit to run, if the values give an array a length that its uses do not fit.
Result<> specialize(spirv::Module& module, const std::map<uint32_t, uint64_t>& values,
                    spirv::Id entry = spirv::Id::none);

}  // namespace lanewise::passes
