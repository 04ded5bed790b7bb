// What a debugger needs: where code is, and where variables are. None of it does anything without debug information.
#include <algorithm>

#include "front/rs/emit/emitter.h"

namespace lanewise::rs {
namespace {

// The names that one statement declares are a block of their own in the tree, but no scope.
bool holds_declarations(const Stmt& stmt) {
  return std::ranges::any_of(stmt.body, [](const Stmt* inner) {
    if (inner->kind == Stmt::Kind::label) return holds_declarations(*inner);
    return !inner->body.empty() && inner->body[0]->kind == Stmt::Kind::declaration;
  });
}

}  // namespace

Location start_of(const Expr& expr) {
  Location start = expr.place;
  for (const Expr* part = &expr; !part->operands.empty();) {
    part = part->operands[0];
    if (part->place.source == start.source &&
        std::pair(part->place.line, part->place.column) < std::pair(start.line, start.column))
      start = part->place;
  }
  return start;
}

void Emitter::move_to(const Location& place) {
  if (debug_ != nullptr && place.source) marks_.move({debug_->line_of(place), marks_.position().scope});
}

void Emitter::enter(const Stmt& stmt) {
  using enum Stmt::Kind;
  if (debug_ == nullptr || !stmt.place.source) return;
  Position inside = marks_.position();
  inside.is_jump = stmt.kind == break_ || stmt.kind == continue_ || stmt.kind == return_;
  if (&stmt != frames_.back().function->body && holds_declarations(stmt))
    inside.scope.id = debug_->scope_of(stmt, inside.scope.id);
  marks_.move(inside);
}

void Emitter::enter(const Function& function, std::span<const Value> arguments) {
  if (debug_ == nullptr || !function.place.source) return;
  std::vector<Id> shown;
  for (const Variable* parameter : function.parameters) {
    const Value& given = arguments[shown.size()];
    shown.push_back(parameter->type->is(Type::Kind::pointer) ? memory_.in_units(given.pointer.offset, 1) : given.id);
  }
  const Position call = marks_.position();
  if (call.scope.id != Id::none) let_stop_here();
  const Id inlined_at = call.scope.id != Id::none ? debug_->inlined_at(call) : Id::none;
  marks_.move({debug_->line_of(function.place), {debug_->scope_of(function), inlined_at}});
  for (uint32_t index = 0; index < shown.size(); ++index) {
    describe_local(*function.parameters[index], index + 1);
    show_value(local_of(*function.parameters[index]), shown[index]);
    describe_target(*function.parameters[index], arguments[index]);
  }
}

// A pointer is only an offset, so what it leads to is described as a local of its own: "*sum".
void Emitter::describe_target(const Variable& parameter, const Value& given) {
  const Pointer& pointer = given.pointer;
  if (!parameter.type->is(Type::Kind::pointer) || parameter.is_assigned || parameter.name.empty() ||
      parameter.type->element->size == 0 || pointer.root == nullptr || pointer.root->kind != Root::Kind::local ||
      !pointer.offset.is_known() || pointer.offset.constant != 0)
    return;
  debug_->local(DEBUG_INFO(DebugDeclare), {debug_->target_of(parameter, marks_.position().scope.id),
                                           memory_.variable_of(*pointer.root), debug_->no_expression()});
}

// An inlined call, a return and a closing brace may have no instruction, and a debugger can only stop at one.
void Emitter::let_stop_here() {
  if (debug_ == nullptr || !build_.is_open()) return;
  const Id zero = build_.uint_constant(0);
  build_.emit(spv::Op::OpIAdd, build_.module().at(zero).type(), {zero, zero});
}

void Emitter::note_return() {
  if (debug_ != nullptr) frames_.back().returns.push_back(marks_.position());
}

void Emitter::describe_local(const Variable& variable, uint32_t parameter) {
  const Type& type = *variable.type;
  if (debug_ == nullptr || !variable.place.source || variable.name.empty() || type.is_allocation) return;
  const auto description = [&] { return debug_->local_of(variable, marks_.position().scope.id, parameter); };
  if (is_constant(variable)) {
    if (type.is_aggregate()) return;
    return debug_->local(DEBUG_INFO(DebugValue), {description(), load(place_of(variable)).id, debug_->no_expression()});
  }
  Local& local = local_of(variable);
  // No variable holds a pointer's offset in bytes.
  if (local.fixed || type.is(Type::Kind::pointer)) {
    if (!local.memory) local.shown_as = description();
    return;
  }
  Id holder = local.variable;
  if (local.memory) {
    // An invokable's struct stays among its arguments in the heap.
    if (local.memory->root->kind != Root::Kind::local) return;
    build_.name(holder = memory_.variable_of(*local.memory->root), variable.name);
  }
  debug_->local(DEBUG_INFO(DebugDeclare), {description(), holder, debug_->no_expression()});
}

void Emitter::show_value(const Local& local, Id value) {
  if (local.shown_as != Id::none)
    debug_->local(DEBUG_INFO(DebugValue), {local.shown_as, value, debug_->no_expression()});
}

Id Emitter::globals_type() {
  Id& known = script_.globals_types[side_ == Side::host ? 1 : 0];
  if (known != Id::none) return known;
  const Globals& globals = script_.globals;
  const uint32_t start = is_host() ? script::heap::globals : 0;
  std::vector<Member> members;
  for (const Variable* global : script_.unit.globals) {
    if (globals.offsets.contains(global))
      members.push_back({global->name, global->type, start + globals.offsets.at(global)});
  }
  uint32_t size = start + globals.size;
  for (uint32_t index = 0; is_host() && index < globals.handles.size(); ++index) {
    const Variable& handle = *globals.handles[index];
    members.push_back({handle.name, handle.type, script::heap::handle(globals.size, index)});
    size = members.back().offset + script::heap::handle_bytes;
  }
  return known = debug_->record_of(memory_.name_of_buffer(script::globals), size, members);
}

void Emitter::describe_buffer(uint32_t binding, Id view) {
  if (binding == script::globals) return debug_->declare_global("", globals_type(), {}, view);
  if (binding < script::first_handle)
    return debug_->declare_global(memory_.name_of_buffer(binding), debug_->array_of(cell_types_[binding]), {}, view);
  const Variable& handle = *script_.globals.handles[binding - script::first_handle];
  const Type* cells = handle.type->element;
  if (const auto guess = script_.usage.cells.find(&handle); cells->size == 0 && guess != script_.usage.cells.end())
    cells = guess->second.type;
  debug_->declare_global(handle.name, debug_->array_of(cells), handle.place, view);
}

void Emitter::finish_debug_info() {
  if (debug_ == nullptr) return;
  for (const auto& [key, view] : memory_.views()) describe_buffer(key.first, view);
  std::map<Id, const Variable*> used_tables;  // in an order that no address decides
  for (const auto& [variable, table] : tables_) {
    if (table->variable != Id::none) used_tables[table->variable] = variable;
  }
  for (const auto& [id, variable] : used_tables) {
    build_.name(id, variable->name);
    debug_->declare_global(variable->name, debug_->type_of(*variable->type), variable->place, id);
  }
  marks_.finish(build_, *debug_);
}

}  // namespace lanewise::rs
