// The text of the files that a module's lines are in.
#pragma once

#include <map>

#include <lanewise/spirv/module.h>

namespace lanewise::symbols {

class SourceFiles {
 public:
  explicit SourceFiles(const spirv::Module& module);

  // `file` is an OpString. The text is what our front end read, or else what the module carries, or else the file of
  // that name, here or beside the module. It is empty if there is none of these.
  std::shared_ptr<const Source> named_by(spirv::Id file);

 private:
  const spirv::Module& module_;
  std::map<std::string, std::string> carried_;
  std::map<spirv::Id, std::shared_ptr<const Source>> by_id_;
  std::map<std::string, std::shared_ptr<const Source>> by_name_;
};

// Without its ending; empty if there is no such line.
std::string_view line_text(const Source& source, uint32_t line);

}  // namespace lanewise::symbols
