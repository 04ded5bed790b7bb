// Runs one compute shader on data that is bound by the names in its source.
#pragma once

#include "job/run_options.h"
#include "job/shader/request.h"

namespace lanewise::job {

using OutputBytes = std::string;

// Gives what to write or print for each of the request's outputs, and itself writes nothing.
// Whatever is wrong with the request is found before the dispatch.
Result<std::vector<OutputBytes>> run_shader(const spirv::Module& module, Device& device, const ShaderRequest& request,
                                            const RunOptions& options = {});

}  // namespace lanewise::job
