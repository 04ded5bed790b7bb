// One dispatch: its memory sent, its descriptors written, and its commands run.
#pragma once

#include "back/vulkan/mirrors.h"
#include "back/vulkan/pipeline.h"

namespace lanewise::vulkan {

// What it writes is left on the device, and noted in the mirrors.
Result<> launch(Context& context, Mirrors& mirrors, const Program& program, const Pipeline& pipeline,
                const Bindings& bindings, const Dispatch& dispatch);

}  // namespace lanewise::vulkan
