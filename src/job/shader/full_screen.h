// Runs one fragment shader over a whole picture.
#pragma once

#include "job/shader/run_shader.h"

namespace lanewise::job {

// It takes and gives what run_shader() does. An output may also name one of the shader's colours.
Result<std::vector<OutputBytes>> run_full_screen(const spirv::Module& module, Device& device,
                                                 const ShaderRequest& request, const RunOptions& options);

}  // namespace lanewise::job
