// A whole shader in one line of a table.
#pragma once

#include <sstream>

#include <fmt/format.h>

#include "base/files.h"
#include "support/modules.h"

namespace lanewise::test {

struct ShortShader {
  // The stage, then perhaps a version, then extensions without their "GL_": "frag 310 EXT_debug_printf".
  std::string_view head;
  // What follows an @ is the body of main(). Its first line is line 1.
  std::string_view code;

  Result<spirv::Module> compile(glsl::Options options = {}) const {
    std::istringstream words{std::string(head)};
    std::string version = "450";
    std::string extensions;
    for (std::string word; words >> word;) {
      if (word == "vert" || word == "frag") {
        options.stage = word == "vert" ? spv::ExecutionModel::Vertex : spv::ExecutionModel::Fragment;
      } else if (word.size() == 3) {
        version = word == "310" || word == "320" ? word + " es" : word;
      } else if (word != "comp") {
        extensions += fmt::format("#extension GL_{} : require\n", word);
      }
    }
    std::string text(code);
    if (const size_t body = text.find('@'); body != std::string::npos) text.replace(body, 1, "void main() {") += "\n}";
    return glsl::compile(
        make_source("a", fmt::format("#version {}\n{}#line {}\n{}", version, extensions, version < "2" ? 0 : 1, text)),
        options);
  }

  // Of the module, which must be valid.
  std::string assembly(const glsl::Options& options = {}) const {
    const spirv::Module module = must(compile(options));
    must(spirv::validate(module));
    return listing(module);
  }
};

}  // namespace lanewise::test
