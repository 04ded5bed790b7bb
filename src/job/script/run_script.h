// Runs a RenderScript on data that is bound by the names in its source.
#pragma once

#include "job/script/invocation.h"
#include "job/shader/run_shader.h"

namespace lanewise::job {

// Runs init(), fills and sets, makes each call, and launches the kernel. It gives what run_shader() does.
Result<std::vector<OutputBytes>> run_script(const spirv::Module& module, Device& device, const ShaderRequest& request,
                                            std::span<const Invocation> calls, const RunOptions& options = {});

}  // namespace lanewise::job
