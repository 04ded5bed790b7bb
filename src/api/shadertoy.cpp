#include "api/shadertoy.h"

#include "base/error.h"
#include "base/files.h"

namespace lanewise {
namespace {

// On line 0, main() is no place for a finding or a debugger to stop.
constexpr std::string_view surroundings = R"(#version 450
layout(push_constant) uniform Shadertoy {{ vec3 iResolution; float iTime; vec4 iMouse; vec4 iDate; float iTimeDelta; int iFrame; }};
layout(binding = 0) uniform sampler2D iChannel0; layout(binding = 1) uniform sampler2D iChannel1;
layout(binding = 2) uniform sampler2D iChannel2; layout(binding = 3) uniform sampler2D iChannel3;
layout(location = 0) out vec4 shadertoy_color;
#include "{}"
#line 0
void main() {{ vec4 c = vec4(0); mainImage(c, gl_FragCoord.xy); shadertoy_color = vec4(c.rgb, 1); }}
)";

}  // namespace

Result<spirv::Module> compile_glsl_file(const std::shared_ptr<const Source>& source, const glsl::Options& options) {
  const std::filesystem::path path = source->name;
  const auto mentions = [&](std::string_view text) { return source->text.find(text) != std::string::npos; };
  if (!mentions("mainImage") || options.stage == spv::ExecutionModel::Vertex) return glsl::compile(source, options);
  glsl::Options for_fragment = options;
  for_fragment.stage = spv::ExecutionModel::Fragment;
  const std::string text = fmt::format(surroundings, path.filename().string());
  Result<spirv::Module> wrapped = glsl::compile(make_source(path.string() + " (around mainImage)", text), for_fragment);
  const bool may_be_whole = mentions("#version") || mentions("main(") || mentions("main (");
  return wrapped || !may_be_whole ? std::move(wrapped) : glsl::compile(source, options);
}

bool is_shadertoy(const spirv::Module& module) { return module.find_named("shadertoy_color") != spirv::Id::none; }

}  // namespace lanewise
