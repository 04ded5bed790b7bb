// Variables and what pointers point to: finding, reading and writing them.
#include <algorithm>

#include "base/limits.h"
#include "front/rs/emit/emitter.h"

namespace lanewise::rs {
namespace {

uint32_t unit_of(const Type& pointer) {
  return pointer.is_allocation ? script::heap::alignment : pointer.element->alignment;
}

}  // namespace

Emitter::Local& Emitter::make_local(const Type& type, bool is_addressed) {
  Local& made = locals_.emplace_back(Local{.type = &type});
  if (is_addressed || type.is_aggregate()) {
    if (type.size > limits::private_bytes)
      refuse("a variable takes more than the limit of {} bytes", limits::private_bytes);
    made.memory = {memory_.local(type.size)};
    if (debug_ != nullptr) made.memory->root->has_partial_words = !is_whole_words(type);
  } else if (!type.is(Type::Kind::none)) {
    made.variable = build_.local_variable(function_, type.is(Type::Kind::pointer) ? build_.uint_type() : type_of(type));
  }
  return made;
}

// A switch may jump past a declaration.
Emitter::Local& Emitter::local_of(const Variable& variable) {
  Local*& local = frames_.back().locals[&variable];
  if (local != nullptr) return *local;
  local = &make_local(*variable.type, variable.is_addressed);
  if (local->variable != Id::none && variable.place.source && !variable.name.empty())
    build_.name(local->variable, variable.name);
  return *local;
}

// What C leaves undefined is zero too, where that is cheap, so that devices agree.
void Emitter::initialize(const Variable& variable) {
  constexpr uint32_t cheap_bytes = 64;
  const Type& type = *variable.type;
  const std::vector<Initializer::Leaf> leaves =
      variable.initializer ? variable.initializer->leaves : std::vector<Initializer::Leaf>();
  const Visit visit(*this, variable.place);
  const Place whole = place_of(variable);
  if (whole.local != nullptr) whole.local->region = region_;
  if (starts_undefined(variable, whole)) {
    if (type.size <= cheap_bytes) forget_last_turn(whole);
    return;
  }
  if (!type.is_aggregate()) {
    const Value zero =
        type.is(Type::Kind::pointer) ? Value{.pointer = null()} : Value{build_.null_constant(type_of(type))};
    return store(whole, leaves.empty() ? zero : value(*leaves[0].value));
  }
  const bool is_copy = leaves.size() == 1 && leaves[0].value->type == &type;
  if (!variable.is_global && !is_copy && (variable.initializer || type.size <= cheap_bytes))
    memory_.copy(whole.at, std::nullopt, (type.size + 3) / 4 * 4);
  for (const Initializer::Leaf& leaf : leaves) {
    if (variable.is_global && leaf.value->kind == Expr::Kind::constant) continue;  // the image has it
    store(place_at(*leaf.value->type, whole.at.plus(leaf.offset)), value(*leaf.value));
  }
}

Emitter::Place Emitter::place_at(const Type& type, const Pointer& at) {
  // A function that tests its parameter may be inlined with a null one.
  if (at.root == nullptr && at.offset.is_known()) {
    const Pointer nowhere = *make_local(type, /*is_addressed=*/true).memory;
    memory_.copy(nowhere, std::nullopt, type.size);
    return {.type = &type, .at = nowhere};
  }
  if (at.root == nullptr) refuse("this pointer is null, or is set only later, so what it points to is not known");
  if (at.root->kind == Root::Kind::table && at.root->size / 4 > limits::composite_parts) {
    refuse("a constant is larger than the limit of {} bytes", 4 * limits::composite_parts);
  }
  return {.type = &type, .at = at};
}

Emitter::Place Emitter::place_of(const Variable& variable) {
  const Type& type = *variable.type;
  if (is_constant(variable)) {
    Root*& table = tables_[&variable];
    if (table == nullptr) table = memory_.table(type.size, image_of(variable));
    return place_at(type, {table});
  }
  if (!variable.is_global) {
    Local& local = local_of(variable);
    return local.memory ? place_at(type, *local.memory) : Place{&type, &local};
  }
  if (is_fixed_pointer(variable)) {
    return {&type, &locals_.emplace_back(Local{.type = &type, .fixed = value(*variable.initializer->leaves[0].value)})};
  }
  const Globals& globals = script_.globals;
  if (!type.is(Type::Kind::pointer))
    return place_at(type, heap(is_host() ? script::heap::globals : 0).plus(globals.offsets.at(&variable)));
  const uint32_t index = std::ranges::find(globals.handles, &variable) - globals.handles.begin();
  return {.type = &type, .at = heap(script::heap::handle(globals.size, index)), .handle = &variable};
}

Emitter::Place Emitter::place(const Expr& expr, bool is_accessed) {
  const Visit visit(*this, expr);
  if (debug_ != nullptr && is_accessed && !expr.indexed.empty()) return checked_element(expr);
  switch (expr.kind) {
    case Expr::Kind::variable: return place_of(*expr.variable);
    case Expr::Kind::dereference: return place_at(*expr.type, value(*expr.operands[0]).pointer);
    case Expr::Kind::member:
      return place_at(*expr.type, address_of(place(*expr.operands[0], is_accessed)).plus(expr.numbers[0]));
    case Expr::Kind::temporary: initialize(*expr.variable); return place_of(*expr.variable);
    case Expr::Kind::string: {
      std::vector<std::byte> bytes;
      for (const uint64_t byte : expr.numbers) bytes.push_back(static_cast<std::byte>(byte));
      Root*& table = strings_[&expr];
      if (table == nullptr) table = memory_.table(expr.type->size, std::move(bytes));
      return place_at(*expr.type, {table});
    }
    case Expr::Kind::swizzle: {
      Place whole = place(*expr.operands[0], is_accessed);
      const std::vector<uint32_t> outer = std::exchange(whole.lanes, {});
      for (const uint64_t lane : expr.numbers)
        whole.lanes.push_back(outer.empty() || lane >= outer.size() ? lane : outer[lane]);
      return whole;
    }
    default:
      const Value given = value(expr);
      if (expr.type->is_aggregate()) return place_at(*expr.type, given.pointer);
      return {expr.type, &locals_.emplace_back(Local{.type = expr.type, .fixed = given})};
  }
}

Pointer Emitter::address_of(const Place& place) {
  if (place.handle != nullptr) {
    if (!is_host()) refuse("a kernel cannot take the address of '{}'", place.handle->name);
    script_.usage.assigned.insert(place.handle);
  }
  if (place.local != nullptr || !place.lanes.empty()) refuse("this has no address on a GPU");
  return place.at;
}

Value Emitter::load(const Place& place) {
  const Value whole = load_whole(place);
  if (place.lanes.empty()) return whole;
  // The upper half of three components includes the padding.
  std::vector<uint32_t> lanes = place.lanes;
  for (uint32_t& lane : lanes) lane = std::min(lane, place.type->count - 1);
  if (lanes.size() == 1) return {build_.extract(whole.id, lanes)};
  const Id type = memory_.type_of(place.type->scalar, place.lanes.size());
  return {build_.emit(spv::Op::OpVectorShuffle, type, spirv::Operands{whole.id, whole.id}.add_all(lanes))};
}

Value Emitter::load_whole(const Place& place) {
  const Type& type = *place.type;
  if (const Local* local = place.local) {
    if (local->fixed) return *local->fixed;
    const Id held = build_.load(local->variable);
    return type.is(Type::Kind::pointer) ? Value{.pointer = {local->root, {0, held, unit_of(type)}, local->origin}}
                                        : Value{held};
  }
  if (type.is(Type::Kind::number)) return {memory_.load(place.at, type.scalar, type.count)};
  if (!type.is(Type::Kind::pointer)) return {.pointer = place.at};
  if (place.handle != nullptr) handles_read_.insert(place.handle);
  if (place.handle != nullptr && !is_host()) return {.pointer = handle_on_device(*place.handle)};
  if (!is_host())
    refuse("a kernel cannot take a pointer or an allocation from memory, because what it points to is not known");
  const Id offset = build_.xor_(memory_.load(place.at, word_type), build_.uint_constant(script::heap::null));
  return {.pointer = aligned({heap(0).root, {0, offset, 1}, place.handle}, type)};
}

Pointer Emitter::handle_on_device(const Variable& handle) {
  const std::vector<const Variable*>& all = script_.globals.handles;
  const uint32_t binding = script::first_handle + (std::ranges::find(all, &handle) - all.begin());
  memory_.name_buffer(binding, handle.name);
  const Pointer start = {.root = memory_.buffer(binding), .origin = &handle};
  if (handle.type->is_allocation) return start;
  return aligned(memory_.advance(start, record_word(start, 0), 1), *handle.type);
}

// C promises it.
Pointer Emitter::aligned(Pointer pointer, const Type& type) {
  const uint32_t unit = unit_of(type);
  if (pointer.offset.alignment() < unit) pointer.offset = {0, memory_.in_units(pointer.offset, unit), unit};
  return pointer;
}

void Emitter::store(const Place& place, const Value& value) {
  if (place.local == nullptr && place.at.root->kind == Root::Kind::table)
    throw Refusal{error(here_, "this writes to a constant")};
  if (place.lanes.empty()) return store_whole(place, value);
  const spirv::ScalarType scalar = place.type->scalar;
  Id whole = place.local != nullptr ? load_whole(place).id : Id::none;
  for (uint32_t index = 0; index < place.lanes.size(); ++index) {
    if (place.lanes[index] >= place.type->count) continue;
    const Id part = place.lanes.size() == 1 ? value.id : build_.extract(value.id, {index});
    if (place.local == nullptr) {
      memory_.store(place.at.plus(place.lanes[index] * scalar.bits / 8), scalar, 1, part);
    } else {
      whole = build_.emit(spv::Op::OpCompositeInsert, type_of(*place.type), {part, whole, place.lanes[index]});
    }
  }
  if (place.local != nullptr) store_whole(place, {whole});
}

void Emitter::store_whole(const Place& place, const Value& value) {
  const Type& type = *place.type;
  if (place.local != nullptr && place.local->fixed) refuse("this cannot be assigned to on a GPU");
  if (type.is_aggregate())
    return memory_.copy(place.local != nullptr ? *place.local->memory : place.at, value.pointer, type.size);
  if (type.is(Type::Kind::number)) {
    return place.local != nullptr ? build_.store(place.local->variable, value.id)
                                  : memory_.store(place.at, type.scalar, type.count, value.id);
  }
  if (!type.is(Type::Kind::pointer)) return;
  if (place.local != nullptr) return point(*place.local, value.pointer);
  if (place.handle != nullptr) {
    if (!is_host()) refuse("a kernel cannot change what '{}' points to", place.handle->name);
    script_.usage.assigned.insert(place.handle);
    if (value.pointer.origin != nullptr) script_.usage.aliases.emplace_back(place.handle, value.pointer.origin);
  }
  memory_.store(place.at, word_type, 1, stored_form(value.pointer));
}

Id Emitter::stored_form(const Pointer& pointer) {
  if (pointer.offset.is_known() && pointer.offset.constant == script::heap::null) return build_.uint_constant(0);
  if (!is_host()) refuse("a kernel cannot keep a pointer or an allocation in memory");
  if (pointer.root != heap(0).root) refuse("a pointer to a local variable or a constant cannot be kept in memory");
  return build_.xor_(memory_.in_units(pointer.offset, 1), build_.uint_constant(script::heap::null));
}

// Code that is already emitted has used the old root. That is sound only if it cannot run after this.
void Emitter::point(Local& local, const Pointer& target) {
  const bool is_null = target.offset.is_known() && target.offset.constant == script::heap::null;
  const bool may_change = local.root == nullptr || local.region == region_;
  if (!is_null && (target.root == nullptr || (target.root != local.root && !may_change))) {
    refuse("what this pointer points into would be known only at run time, and a GPU must know it before");
  }
  if (!is_null) {
    local.root = target.root;
    local.origin = target.origin;
  }
  if (local.type->is_allocation && is_host()) local.root = heap(0).root;
  build_.store(local.variable, memory_.in_units(target.offset, unit_of(*local.type)));
  if (local.shown_as != Id::none) show_value(local, memory_.in_units(target.offset, 1));
}

void Emitter::note_cells(const Pointer& pointer, const Type& cells, Evidence evidence) {
  if (pointer.origin != nullptr && cells.size > 0) script_.usage.cells[pointer.origin].consider({&cells, evidence});
}

}  // namespace lanewise::rs
