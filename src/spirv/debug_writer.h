// Writes NonSemantic.Shader.DebugInfo.100, in which every operand is an id, for any front end.
#pragma once

#include <map>

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <lanewise/spirv/builder.h>

#define DEBUG_INFO(name) NonSemanticShaderDebugInfo100##name

namespace lanewise::spirv {

class DebugWriter {
 public:
  using Ids = std::vector<Id>;

  explicit DebugWriter(Builder& build);

  // An instruction among the globals, and one where code is being added.
  Id global(uint32_t instruction, const Ids& operands);
  void local(uint32_t instruction, const Ids& operands);

  Id number(uint64_t value);
  Id text(std::string_view value);
  // `file` is the OpString of its name. The contents may be null.
  Id source(Id file, const Source* contents);
  Id compilation_unit(Id main_source, spv::SourceLanguage language);
  Id no_expression() const { return no_expression_; }

 private:
  Builder& builder_;
  Id set_;
  Id no_expression_;
  std::map<std::string, Id, std::less<>> texts_;
  std::map<Id, Id> sources_;
};

}  // namespace lanewise::spirv
