#include "front/glsl/emit/debug_info.h"

#include <algorithm>

#include "front/glsl/emit/emitter.h"

namespace lanewise::glsl {
namespace {

bool declares(const Stmt& stmt) {
  return std::ranges::any_of(stmt.body, [](const Stmt* inner) { return inner->kind == StmtKind::declaration; });
}

}  // namespace

DebugInfo::DebugInfo(Emitter& emitter) : DebugWriter(emitter.build_), emitter_(emitter), build_(emitter.build_) {
  unit_ =
      compilation_unit(source_of({1}), emitter.language_.is_es ? spv::SourceLanguage::ESSL : spv::SourceLanguage::GLSL);
}

Id DebugInfo::source_of(Place place) {
  const Places& places = emitter_.places_;
  const Source& file = *places.source(place.file);
  return source(emitter_.file_name(place), places.line_of(place).file == file.name ? &file : nullptr);
}

DebugInfo::Ids DebugInfo::at(Ids before, Place place, const Ids& after) {
  place = place.file != 0 ? emitter_.places_.outside_macros(place) : Place{1};
  const Places::Line line = emitter_.places_.line_of(place);
  before.insert(before.end(), {source_of(place), number(line.number), number(line.column)});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

Id DebugInfo::type_of(const Type* type, Arrangement arrangement) {
  if (!type->has(holds_struct)) arrangement = {};
  if (const auto known = types_.find({type, arrangement}); known != types_.end()) return known->second;
  const Id id = make_type(*type, arrangement);
  return types_[{type, arrangement}] = id;
}

Id DebugInfo::make_type(const Type& type, Arrangement arrangement) {
  if (type.is(Kind::none)) return build_.void_type();
  if (type.is(Kind::structure)) return make_struct(type, arrangement);
  if (type.is(Kind::array)) {
    const bool has_length = type.sizing != Sizing::runtime;
    return global(DEBUG_INFO(DebugTypeArray),
                  {type_of(type.element, arrangement), number(has_length ? type.length : 0)});
  }
  if (type.is_matrix())
    return global(DEBUG_INFO(DebugTypeMatrix),
                  {type_of(type.part(0), {}), number(type.columns), build_.constant(build_.bool_type(), true)});
  if (type.is_vector()) return global(DEBUG_INFO(DebugTypeVector), {type_of(type.part(0), {}), number(type.rows)});
  const Id name = text(name_of(type));
  if (type.is(Kind::reference))
    return global(DEBUG_INFO(DebugTypeBasic), {name, number(64), number(DEBUG_INFO(Unsigned)), number(0)});
  if (!type.is_scalar()) {
    const Ids after = {unit_, text("@" + name_of(type)), global(DEBUG_INFO(DebugInfoNone), {}),
                       number(DEBUG_INFO(FlagIsPublic))};
    return global(DEBUG_INFO(DebugTypeComposite), at({name, number(DEBUG_INFO(Class))}, {}, after));
  }
  const uint32_t encoding = is_float(type.scalar)     ? DEBUG_INFO(Float)
                            : is_signed(type.scalar)  ? DEBUG_INFO(Signed)
                            : is_integer(type.scalar) ? DEBUG_INFO(Unsigned)
                                                      : DEBUG_INFO(Boolean);
  return global(DEBUG_INFO(DebugTypeBasic), {name, number(bits_of(type.scalar)), number(encoding), number(0)});
}

// One that has no layout is described as if it were packed.
Id DebugInfo::make_struct(const Type& type, Arrangement arrangement) {
  const Structure& structure = *type.structure;
  if (structure.is_block) arrangement = Arrangement::of_block(structure);
  if (arrangement.packing == Packing::none) arrangement.packing = Packing::scalar;
  MemoryLayout& layout = emitter_.layout_;
  const Id name = text(name_of(type));
  Ids after = {unit_, name, number(8 * layout.extent_of(type, arrangement).size), number(DEBUG_INFO(FlagIsPublic))};
  for (size_t index = 0; index < structure.members.size(); ++index) {
    const Variable& member = structure.members[index];
    const Ids place = {number(8 * layout.offsets_of(structure, arrangement)[index]),
                       number(8 * layout.extent_of(*member.type, arrangement.of_member(member)).size),
                       number(DEBUG_INFO(FlagIsPublic))};
    after.push_back(
        global(DEBUG_INFO(DebugTypeMember),
               at({text(member.name), type_of(member.type, arrangement.of_member(member))}, member.place, place)));
  }
  return global(DEBUG_INFO(DebugTypeComposite), at({name, number(DEBUG_INFO(Structure))}, structure.place, after));
}

void DebugInfo::declare_global(const Variable& variable, Id id) {
  const Id name = text(variable.name);
  global(DEBUG_INFO(DebugGlobalVariable), at({name, type_of(variable.type, {})}, variable.place,
                                             {unit_, name, id, number(DEBUG_INFO(FlagIsDefinition))}));
}

void DebugInfo::begin_function(const Function& function, Id id) {
  Ids signature = {number(DEBUG_INFO(FlagIsPublic)), type_of(function.signature.result, {})};
  for (const Variable* parameter : function.parameters) signature.push_back(type_of(parameter->type, {}));
  const Id name = text(function.name);
  const Id first_line = at({}, function.body->place, {})[1];
  scopes_ = {
      global(DEBUG_INFO(DebugFunction), at({name, global(DEBUG_INFO(DebugTypeFunction), signature)}, function.place,
                                           {unit_, name, number(DEBUG_INFO(FlagIsPublic)), first_line}))};
  if (&function == emitter_.unit_.entry)
    global(DEBUG_INFO(DebugEntryPoint), {scopes_[0], unit_, text("Lanewise"), text("")});
  emitter_.mark_line(function.place);
  local(DEBUG_INFO(DebugFunctionDefinition), {scopes_[0], id});
}

void DebugInfo::declare_local(const Variable& variable, Id id, uint32_t parameter) {
  Ids after = {scopes_.back(), number(DEBUG_INFO(FlagIsLocal))};
  if (parameter != 0) after.push_back(number(parameter));
  const Id described = global(DEBUG_INFO(DebugLocalVariable),
                              at({text(variable.name), type_of(variable.type, {})}, variable.place, after));
  local(DEBUG_INFO(DebugDeclare), {described, id, no_expression()});
}

void DebugInfo::change_scope() { emitter_.last_line_ = {}; }

void DebugInfo::begin_scope(const Stmt& stmt) {
  if (!declares(stmt)) return;
  scopes_.push_back(global(DEBUG_INFO(DebugLexicalBlock), at({}, stmt.place, {scopes_.back()})));
  change_scope();
}

void DebugInfo::end_scope(const Stmt& stmt) {
  if (!declares(stmt)) return;
  scopes_.pop_back();
  change_scope();
}

void DebugInfo::mark_line(Place place, bool is_new_block) {
  if (is_new_block) local(DEBUG_INFO(DebugScope), {scopes_.back()});
  const Ids where = at({}, place, {});
  local(DEBUG_INFO(DebugLine), {where[0], where[1], where[1], where[2], where[2]});
}

}  // namespace lanewise::glsl
