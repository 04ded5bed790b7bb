// Whether a pipeline's buffers suit the blocks that its shader declares.
#pragma once

#include "amber/script.h"
#include "runtime/draw.h"

namespace lanewise::job {

// A buffer must be bound as what it is in the shader, and reach each member that the shader names. Of an array it need
// reach only the start, because a shader may declare more elements than one dispatch uses.
// The bindings must have passed check_bindings.
Result<> check_fit(const amber::Pipeline& pipeline, const StageView& stage, const Bindings& bindings);

}  // namespace lanewise::job
