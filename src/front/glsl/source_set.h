// The files that one compilation reads, and the way from glslang's places back to theirs.
#pragma once

#include <map>

#include "front/glsl/compile.h"

namespace lanewise::glsl {

class SourceSet {
 public:
  SourceSet(std::shared_ptr<const Source> main, const Options& options);

  const std::shared_ptr<const Source>& main() const { return main_; }

  // Reads the file of an #include. `includer` is empty for <name>, which is sought only in the include folders.
  Result<std::shared_ptr<const Source>> include(std::string_view name, std::string_view includer);

  // Null for a name that was not read, as #line can give.
  std::shared_ptr<const Source> find(std::string_view name) const;
  // glslang sees only the shader's own lines of the main source, and counts from the first of them.
  uint32_t line_in_whole(std::string_view name, uint32_t line) const;

 private:
  std::shared_ptr<const Source> main_;
  const Options& options_;
  std::map<std::string, std::shared_ptr<const Source>, std::less<>> included_;
};

}  // namespace lanewise::glsl
