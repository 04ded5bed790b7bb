// NonSemantic.Shader.DebugInfo.100: the source's text, types, functions, scopes and variables, for debuggers.
#pragma once

#include "front/glsl/tree/memory_layout.h"
#include "spirv/debug_writer.h"

namespace lanewise::glsl {

class Emitter;

class DebugInfo : private spirv::DebugWriter {
 public:
  explicit DebugInfo(Emitter& emitter);

  void declare_global(const Variable& variable, spirv::Id id);
  // Each of the rest is for where code is being added.
  void begin_function(const Function& function, spirv::Id id);
  // Parameters count from 1.
  void declare_local(const Variable& variable, spirv::Id id, uint32_t parameter);
  // For a statement that holds others. It has a scope if it declares something.
  void begin_scope(const Stmt& stmt);
  void end_scope(const Stmt& stmt);
  void mark_line(Place place, bool is_new_block);

 private:
  spirv::Id source_of(Place place);
  // Its source, line and column.
  Ids at(Ids before, Place place, const Ids& after);
  spirv::Id type_of(const Type* type, Arrangement arrangement);
  spirv::Id make_type(const Type& type, Arrangement arrangement);
  spirv::Id make_struct(const Type& type, Arrangement arrangement);
  void change_scope();

  Emitter& emitter_;
  spirv::Builder& build_;
  spirv::Id unit_ = {};
  std::map<std::pair<const Type*, Arrangement>, spirv::Id> types_;
  Ids scopes_;
};

}  // namespace lanewise::glsl
