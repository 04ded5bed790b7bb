// The layouts that debug information describes, for memory that has no type of its own.
#pragma once

#include "spirv/debug_record.h"
#include "spirv/value_layout.h"

namespace lanewise::symbols {

// What is not understood has no parts and no scalar.
spirv::ValueLayout described_layout(const spirv::DebugRecord& type);

}  // namespace lanewise::symbols
