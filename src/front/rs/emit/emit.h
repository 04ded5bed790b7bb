// The tree to SPIR-V: an entry point for each kernel and invokable, with every call inlined.
#pragma once

#include "front/rs/compile.h"
#include "front/rs/tree.h"

namespace lanewise::rs {

// Throws Refusal.
Result<Compiled> emit(const Unit& unit, const std::shared_ptr<const Source>& source, const Options& options);

}  // namespace lanewise::rs
