// Turns glslang's log into diagnostics.
#pragma once

#include "front/glsl/source_set.h"

namespace lanewise::glsl {

// The log has no columns. A diagnostic gets one where the token that it names can be told in its line.
Error errors_in_log(std::string_view log, const SourceSet& sources);

}  // namespace lanewise::glsl
