// NonSemantic.Shader.DebugInfo.100 for a script's files, types, functions and variables, which its entry points share.
//
// A variable's type describes its bytes, whatever SPIR-V type holds them. The language, OpenCL C, tells a reader so.
#pragma once

#include "front/rs/emit/marks.h"
#include "front/rs/tree.h"

namespace lanewise::rs {

class DebugInfo : public spirv::DebugWriter {
 public:
  DebugInfo(spirv::Builder& build, const std::shared_ptr<const Source>& main_source);

  Position::Line line_of(const Location& place);

  spirv::Id type_of(const Type& type);
  // Of unknown length, and of bytes if the cells are null or void.
  spirv::Id array_of(const Type* cells);
  spirv::Id record_of(std::string_view name, uint32_t size, std::span<const Member> members);

  // Each of these three is described once, however often it is inlined. Parameters count from 1.
  spirv::Id scope_of(const Function& function);
  spirv::Id scope_of(const Stmt& block, spirv::Id parent);
  spirv::Id local_of(const Variable& variable, spirv::Id scope, uint32_t parameter);
  spirv::Id target_of(const Variable& pointer, spirv::Id scope);

  spirv::Id inlined_at(const Position& call);
  void declare_global(std::string_view name, spirv::Id type, const Location& place, spirv::Id variable);

 private:
  spirv::Id file_of(const std::shared_ptr<const Source>& contents);
  // Its source, line and column.
  Ids at(Ids before, const Location& place, const Ids& after);
  spirv::Id basic_type(std::string_view name, uint32_t bits, uint32_t encoding);
  spirv::Id make_type(const Type& type);

  spirv::Builder& build_;
  std::map<std::string, spirv::Id> files_;
  spirv::Id main_source_;
  spirv::Id unit_;
  std::map<const Type*, spirv::Id> types_;
  std::map<const Type*, spirv::Id> arrays_;
  std::map<const Function*, spirv::Id> functions_;
  std::map<const Stmt*, spirv::Id> blocks_;
  std::map<const Variable*, spirv::Id> locals_;
  std::map<const Variable*, spirv::Id> targets_;
};

}  // namespace lanewise::rs
