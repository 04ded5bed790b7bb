#include "front/glsl/text/language.h"

#include <algorithm>

#include <fmt/ranges.h>

namespace lanewise::glsl {

void Language::set(Extension extension, bool is_on) {
  for (size_t other = 1; other < enabled.size(); ++other) {
    const auto each = static_cast<Extension>(other);
    const bool is_named = extension == Extension::none || extension == each;
    // Another extension may need the one that this implies.
    if (is_named || (implies(extension, each) && (is_on || name_of(each).starts_with(name_of(extension))))) {
      enabled[other] = is_on;
    }
  }
}

bool Language::allows(const Gate& gate) const {
  return version >= (is_es ? gate.es : gate.desktop) ||
         std::ranges::any_of(gate.extensions, [&](Extension extension) { return has(extension); });
}

std::string Language::remedy_for(const Gate& gate) const {
  std::vector<std::string> ways;
  if (const uint32_t least = is_es ? gate.es : gate.desktop; least != Gate::never) {
    ways.push_back(fmt::format("'#version {}{}'", least, is_es ? " es" : ""));
  }
  const auto* fitting = std::ranges::find_if(gate.extensions, [&](Extension extension) {
    return extension != Extension::none && !name_of(extension).starts_with(is_es ? "GL_ARB" : "GL_OES");
  });
  if (fitting != gate.extensions.end()) ways.push_back(fmt::format("'#extension {} : require'", name_of(*fitting)));
  if (ways.empty()) return is_es ? "is not in GLSL ES" : "is not in desktop GLSL";
  return fmt::format("needs {}", fmt::join(ways, " or "));
}

std::string_view name_of(Stages stage) {
  return stage == in_vertex ? "vertex" : stage == in_fragment ? "fragment" : "compute";
}

}  // namespace lanewise::glsl
