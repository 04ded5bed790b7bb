#include "front/rs/emit/debug_info.h"

namespace lanewise::rs {

using spirv::Id;

DebugInfo::DebugInfo(spirv::Builder& build, const std::shared_ptr<const Source>& main_source)
    : DebugWriter(build),
      build_(build),
      main_source_(source(file_of(main_source), main_source.get())),
      unit_(compilation_unit(main_source_, spv::SourceLanguage::OpenCL_C)) {}

Id DebugInfo::file_of(const std::shared_ptr<const Source>& contents) {
  Id& file = files_[contents->name];
  if (file == Id::none) build_.module().set_source(file = build_.add_string(contents->name), contents);
  return file;
}

Position::Line DebugInfo::line_of(const Location& place) { return {file_of(place.source), place.line, place.column}; }

DebugInfo::Ids DebugInfo::at(Ids before, const Location& place, const Ids& after) {
  const Id file = place.source ? source(file_of(place.source), place.source.get()) : main_source_;
  before.insert(before.end(), {file, number(place.line), number(place.column)});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

Id DebugInfo::basic_type(std::string_view name, uint32_t bits, uint32_t encoding) {
  return global(DEBUG_INFO(DebugTypeBasic), {text(name), number(bits), number(encoding), number(0)});
}

Id DebugInfo::type_of(const Type& type) {
  Id& known = types_[&type];
  if (known == Id::none) known = make_type(type);
  return known;
}

Id DebugInfo::make_type(const Type& type) {
  using enum spirv::ScalarKind;
  switch (type.kind) {
    case Type::Kind::none: return build_.void_type();
    case Type::Kind::pointer: return basic_type(type.name, 8 * type.size, DEBUG_INFO(Unsigned));
    case Type::Kind::array: return global(DEBUG_INFO(DebugTypeArray), {type_of(*type.element), number(type.count)});
    case Type::Kind::record: return record_of(type.name, type.size, type.members);
    case Type::Kind::number: break;
  }
  if (type.count > 1) return global(DEBUG_INFO(DebugTypeVector), {type_of(*type.element), number(type.count)});
  return basic_type(type.name, type.scalar.bits,
                    type.is_bool()                       ? DEBUG_INFO(Boolean)
                    : type.is_float()                    ? DEBUG_INFO(Float)
                    : type.scalar.kind == signed_integer ? DEBUG_INFO(Signed)
                                                         : DEBUG_INFO(Unsigned));
}

Id DebugInfo::array_of(const Type* cells) {
  if (cells != nullptr && cells->size == 0) cells = nullptr;
  Id& known = arrays_[cells];
  if (known != Id::none) return known;
  const Id element = cells != nullptr ? type_of(*cells) : basic_type("uchar", 8, DEBUG_INFO(Unsigned));
  return known = global(DEBUG_INFO(DebugTypeArray), {element, number(0)});
}

Id DebugInfo::record_of(std::string_view name, uint32_t size, std::span<const Member> members) {
  const Id is_public = number(DEBUG_INFO(FlagIsPublic));
  Ids after = {unit_, text(name), number(uint64_t{8} * size), is_public};
  for (const Member& member : members) {
    const Ids room = {number(uint64_t{8} * member.offset), number(uint64_t{8} * member.type->size), is_public};
    after.push_back(global(DEBUG_INFO(DebugTypeMember), at({text(member.name), type_of(*member.type)}, {}, room)));
  }
  return global(DEBUG_INFO(DebugTypeComposite), at({text(name), number(DEBUG_INFO(Structure))}, {}, after));
}

Id DebugInfo::scope_of(const Function& function) {
  Id& known = functions_[&function];
  if (known != Id::none) return known;
  const Id is_public = number(DEBUG_INFO(FlagIsPublic));
  Ids signature = {is_public, type_of(*function.result)};
  for (const Variable* parameter : function.parameters) signature.push_back(type_of(*parameter->type));
  const Id name = text(function.name);
  const Id type = global(DEBUG_INFO(DebugTypeFunction), signature);
  const Ids after = {unit_, name, is_public, number(function.body->place.line)};
  return known = global(DEBUG_INFO(DebugFunction), at({name, type}, function.place, after));
}

Id DebugInfo::scope_of(const Stmt& block, Id parent) {
  Id& known = blocks_[&block];
  if (known == Id::none) known = global(DEBUG_INFO(DebugLexicalBlock), at({}, block.place, {parent}));
  return known;
}

Id DebugInfo::local_of(const Variable& variable, Id scope, uint32_t parameter) {
  Id& known = locals_[&variable];
  if (known != Id::none) return known;
  Ids after = {scope, number(DEBUG_INFO(FlagIsLocal))};
  if (parameter != 0) after.push_back(number(parameter));
  // A pointer is shown as its offset in bytes, which is a word.
  const Type& held = *variable.type;
  const Id type = held.is(Type::Kind::pointer) ? basic_type(held.name, 32, DEBUG_INFO(Unsigned)) : type_of(held);
  return known = global(DEBUG_INFO(DebugLocalVariable), at({text(variable.name), type}, variable.place, after));
}

Id DebugInfo::target_of(const Variable& pointer, Id scope) {
  Id& known = targets_[&pointer];
  if (known != Id::none) return known;
  const Ids named = {text("*" + pointer.name), type_of(*pointer.type->element)};
  return known =
             global(DEBUG_INFO(DebugLocalVariable), at(named, pointer.place, {scope, number(DEBUG_INFO(FlagIsLocal))}));
}

Id DebugInfo::inlined_at(const Position& call) {
  Ids operands = {number(call.line.number), call.scope.id};
  if (call.scope.inlined_at != Id::none) operands.push_back(call.scope.inlined_at);
  return global(DEBUG_INFO(DebugInlinedAt), operands);
}

void DebugInfo::declare_global(std::string_view name, Id type, const Location& place, Id variable) {
  const Ids after = {unit_, text(name), variable, number(DEBUG_INFO(FlagIsDefinition))};
  global(DEBUG_INFO(DebugGlobalVariable), at({text(name), type}, place, after));
}

}  // namespace lanewise::rs
