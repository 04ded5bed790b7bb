// What a checker needs, and gets with debug information: the lengths that flat memory hides, and locals with no value.
#include <algorithm>

#include <spirv/unified1/GLSL.std.450.h>

#include "front/rs/emit/emitter.h"
#include "spirv/check_instructions.h"

namespace lanewise::rs {
namespace {

bool reaches_a_cell(const Function* function) {
  if (function == nullptr || function->place.source) return false;
  const std::string_view family = std::string_view(function->name).substr(0, function->name.find('_'));
  return family == "rsGetElementAt" || family == "rsSetElementAt";
}

}  // namespace

void Emitter::check_index(std::string_view name, Id index, Id length) {
  build_.extended(spirv::check_instructions, spirv::check_index, build_.void_type(),
                  {debug_->text(name), index, length});
}

Emitter::Place Emitter::checked_element(const Expr& expr) {
  const Expr& sum = *expr.operands[0];
  const Expr& first = *sum.operands[0];
  const Expr& array = *first.operands[0];
  const Value start = {.pointer = address_of(place(array))};
  const Value index = value(*sum.operands[1]);
  check_index(expr.indexed, index.id, build_.uint_constant(array.type->count));
  return place_at(*expr.type, operate(sum.op, start, *first.type, index, *sum.operands[1]->type, *sum.type).pointer);
}

void Emitter::check_coordinates(const Expr& call, std::span<const Value> arguments) {
  if (debug_ == nullptr || !reaches_a_cell(call.function) || reaches_a_cell(frames_.back().function)) return;
  const Pointer& allocation = arguments[0].pointer;
  const Variable* named = call.place.source ? call.operands[0]->variable : nullptr;
  if (named == nullptr) named = allocation.origin;
  const bool writes = call.function->name.starts_with("rsSet");
  const Type& cells = writes ? *call.operands[1]->type : *call.type;
  const std::span coordinates = arguments.subspan(writes ? 2 : 1);
  for (uint32_t axis = 0; axis < coordinates.size(); ++axis) {
    Id length = record_word(allocation, 1 + axis);
    if (axis > 0) {
      length = build_.extended("GLSL.std.450", GLSLstd450UMax, build_.uint_type(), {length, build_.uint_constant(1)});
    } else if (cells.is(Type::Kind::number)) {
      // A row keeps its length in bytes when it is read as another type.
      const Id bytes = build_.multiply(length, record_word(allocation, 0));
      length = build_.divide(bytes, build_.uint_constant(cells.size));
    }
    check_index(named != nullptr ? named->name : "allocation", coordinates[axis].id, length);
  }
}

// Whether giving each of its parts a value writes all its words, and each word at once.
bool Emitter::is_whole_words(const Type& type) {
  if (type.is(Type::Kind::array)) return is_whole_words(*type.element);
  if (!type.is(Type::Kind::record)) return type.is(Type::Kind::number) && type.scalar.bits >= 32 && type.count != 3;
  if (const auto known = script_.whole_records.find(&type); known != script_.whole_records.end()) return known->second;
  uint32_t end = 0;
  const auto leaves_no_gap = [&](const Member& member) {
    const bool fits = member.offset == end || (end == type.size && member.type->size == type.size);
    end = member.offset + member.type->size;
    return fits && is_whole_words(*member.type);
  };
  const bool is_whole = std::ranges::all_of(type.members, leaves_no_gap) && end == type.size;
  return script_.whole_records[&type] = is_whole;
}

bool Emitter::starts_undefined(const Variable& variable, const Place& whole) {
  if (debug_ == nullptr || variable.initializer || variable.is_global || !variable.place.source) return false;
  return whole.local != nullptr ? variable.type->is(Type::Kind::number) : is_whole_words(*variable.type);
}

void Emitter::forget_last_turn(const Place& whole) {
  if (loops_ == 0) return;
  const Id variable = whole.local != nullptr ? whole.local->variable : memory_.variable_of(*whole.at.root);
  build_.store(variable, build_.undefined(build_.module().at(build_.type_of(variable)).id_operand(1)));
}

}  // namespace lanewise::rs
