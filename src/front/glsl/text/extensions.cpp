#include "front/glsl/text/extensions.h"

#include <algorithm>
#include <array>

namespace lanewise::glsl {
namespace {

#define LANEWISE_NAME(name) std::string_view("GL_" #name),
constexpr std::string_view extension_names[] = {"", LANEWISE_GLSL_EXTENSIONS(LANEWISE_NAME)};
#undef LANEWISE_NAME

}  // namespace

std::string_view name_of(Extension extension) { return extension_names[static_cast<size_t>(extension)]; }

std::optional<Extension> extension_named(std::string_view name) {
  if (!name.starts_with("GL_")) return std::nullopt;
  const auto* found = std::ranges::find(extension_names, name);
  if (found == std::end(extension_names)) return std::nullopt;
  return static_cast<Extension>(found - extension_names);
}

bool implies(Extension extension, Extension other) {
  using enum Extension;
  constexpr std::string_view extended_types = "GL_EXT_shader_subgroup_extended_types";
  const std::string_view name = name_of(extension);
  const std::string_view whole = name_of(EXT_shader_explicit_arithmetic_types);
  if (name_of(other).starts_with(whole) && name.starts_with(extended_types)) {
    return name_of(other).substr(whole.size()) == name.substr(extended_types.size());
  }
  if (extension == EXT_shader_explicit_arithmetic_types) return name_of(other).starts_with(whole);
  if (other == EXT_shader_io_blocks) return name.ends_with("geometry_shader") || name.ends_with("tessellation_shader");
  if (other == KHR_shader_subgroup_basic) return name.starts_with("GL_KHR_shader_subgroup");
  if (other == EXT_buffer_reference) return name.starts_with(name_of(other));
  if (other == EXT_control_flow_attributes) return name.starts_with(name_of(other));
  return extension == other;
}

}  // namespace lanewise::glsl
