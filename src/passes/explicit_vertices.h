// SPV_AMD_shader_explicit_vertex_parameter in terms of SPV_KHR_fragment_shader_barycentric. It is a part of lower-amd.
#pragma once

#include <lanewise/pass.h>

namespace lanewise::passes {

Result<spirv::Changed> lower_explicit_vertices(spirv::Module& module);

}  // namespace lanewise::passes
