// Variables, loads and stores.
#include "back/reference/families.h"
#include "back/reference/transfer.h"

namespace lanewise::reference {
namespace {

// An invocation's own variables.

// Where the pointer is a constant, the third operand is the rows that it points at.
void load_known(Context& context, const Operation& op) { context.copy(op.result, op.operands[2], context.active()); }

void store_known(Context& context, const Operation& op) {
  context.copy(op.operands[2], op.operands[1], context.active());
}

void move_own(Context& context, const Operation& op) {
  const bool is_load = op.role == Role::loads;
  const Value& value = is_load ? op.result : op.operands[1];
  for (const uint32_t lane : context.lanes()) {
    const Cell pointer = context.row(op.operands[0])[lane];
    const Region& region = context.memory.region(region_number(pointer));
    const bool in_range = region.holds_scalars(pointer, value.count);
    for (uint32_t scalar = 0; scalar < value.count; ++scalar) {
      Cell nowhere = 0;
      Cell& held = in_range ? context.row(region.contents, pointer_offset(pointer) + scalar)[lane] : nowhere;
      Cell& moved = context.row(value, scalar)[lane];
      if (is_load) {
        moved = held;
      } else {
        held = moved;
      }
    }
  }
}

void clear_variable(Context& context, const Operation& op) { context.fill(op.result, 0); }

// Memory that is made of bytes.

// Calls visit(size), with a constant for the size that is by far the commonest.
template <typename Visit>
void with_size_of(const spirv::Element& element, Visit visit) {
  if (element.type.bits == 32) return visit(std::integral_constant<size_t, 4>());
  visit(size_t{element.type.bits} / 8);
}

void load_bytes(Context& context, const Operation& op) {
  Places places;
  find_places(context, op, places);
  for (const spirv::Element& element : op.transfer->elements) {
    Cell* out = context.row(op.result, element.index);
    const uint64_t offset = element.offset;
    with_size_of(element, [&](auto size) {
      for (const uint32_t lane : context.lanes()) {
        out[lane] = places[lane] != nullptr ? read_bytes(places[lane] + offset, size) : 0;
      }
    });
  }
}

void store_bytes(Context& context, const Operation& op) {
  Places places;
  find_places(context, op, places);
  for (const spirv::Element& element : op.transfer->elements) {
    const Cell* in = context.row(op.operands[1], element.index);
    const uint64_t offset = element.offset;
    with_size_of(element, [&](auto size) {
      for (const uint32_t lane : context.lanes()) {
        if (places[lane] != nullptr) write_bytes(places[lane] + offset, size, in[lane]);
      }
    });
  }
}

// An image, a sampler, both at once, or an array of them.
void load_descriptors(Context& context, const Operation& op) {
  for (const uint32_t lane : context.lanes()) {
    const Cell first = region_number(context.row(op.operands[0])[lane]);
    for (uint32_t index = 0; index < op.result.count; ++index) {
      const Cell region = first != 0 ? first + index : 0;
      context.row(op.result, index)[lane] = region << 32 | region;
    }
  }
}

// Nothing unless it is a constant pointer into an invocation's own variable.
std::optional<Value> known_rows(const Decoder& decoder, const Pointee& target, uint32_t count) {
  if (!target.is_per_invocation() || !target.pointer) return std::nullopt;
  const Value& contents = decoder.program.variables[region_number(*target.pointer) - region_of_variable(0)].contents;
  return contents.part(pointer_offset(*target.pointer), count);
}

void give_transfer(Decoder& decoder, Operation& op, Role role, const Pointee& target, const Value& value) {
  decoder.require(decoder.scalar_count(target.layout.type()) == value.count);
  const auto transfer = std::make_shared<const Transfer>(transfer_of(decoder, target));
  op.role = role;
  op.detail = transfer;
  op.transfer = transfer.get();
}

void emit_load(Decoder& decoder, spirv::Id pointer, const Value& to) {
  const Pointee target = decoder.pointee(pointer);
  const Value address = decoder.value(pointer);
  if (target.storage == spv::StorageClass::UniformConstant) {
    return give_transfer(decoder, decoder.emit(load_descriptors, to, {address}), Role::loads_descriptors, target, to);
  }
  const std::optional<Value> rows = known_rows(decoder, target, to.count);
  const Handler load = rows ? load_known : target.is_per_invocation() ? move_own : load_bytes;
  give_transfer(decoder, decoder.emit(load, to, {address, {}, rows.value_or(Value())}), Role::loads, target, to);
}

}  // namespace

Transfer transfer_of(Decoder& decoder, const Pointee& target) {
  const bool counts_scalars = target.is_per_invocation();
  const uint32_t scalars = decoder.shape_of(target.layout.type()).count;
  Transfer transfer = {.is_physical = target.storage == spv::StorageClass::PhysicalStorageBuffer,
                       .is_own = counts_scalars,
                       .size = counts_scalars ? scalars : std::min(target.layout.size(), uint64_t{lost_offset} + 1)};
  // This bounds the memory that all these lists take.
  decoder.spend(scalars / 16);
  if (decoder.error()) return transfer;
  spirv::for_each_element(target.layout, [&](const spirv::Element& element) {
    transfer.elements.push_back({element.index, counts_scalars ? element.index : element.offset, element.type});
  });
  return transfer;
}

void find_places(Context& context, const Operation& op, Places& places) {
  const Cell* pointers = context.row(op.operands[0]);
  const uint64_t size = op.transfer->size;
  const bool is_physical = op.transfer->is_physical;
  const bool is_recorded = context.journal != nullptr && op.role != Role::loads;
  if (!is_physical && !is_recorded) {
    for (const uint32_t lane : context.lanes()) places[lane] = context.memory.find(pointers[lane], size);
    return;
  }
  for (const uint32_t lane : context.lanes()) {
    const Cell pointer = is_physical ? context.memory.translate(pointers[lane], size) : pointers[lane];
    places[lane] = context.memory.find(pointer, size);
    // Shared memory is part of the workgroup, and is saved with it.
    const bool is_lasting = context.memory.region(region_number(pointer)).storage != spv::StorageClass::Workgroup;
    if (is_recorded && is_lasting && places[lane] != nullptr) context.journal->record({places[lane], size});
  }
}

void emit_store(Decoder& decoder, spirv::Id pointer, const Value& value) {
  const Pointee target = decoder.pointee(pointer);
  const Value address = decoder.value(pointer);
  const std::optional<Value> rows = known_rows(decoder, target, value.count);
  const Handler store = rows ? store_known : target.is_per_invocation() ? move_own : store_bytes;
  give_transfer(decoder, decoder.emit(store, {}, {address, value, rows.value_or(Value())}), Role::stores, target,
                value);
}

void emit_initialization(Decoder& decoder, const spirv::Instruction& variable) {
  const Pointee target = decoder.pointee(variable.result());
  if (variable.operand_count() > 1) {
    emit_store(decoder, variable.result(), decoder.value(variable.id_operand(1)));
  } else if (const auto rows = known_rows(decoder, target, decoder.shape_of(target.layout.type()).count)) {
    decoder.emit(clear_variable, *rows).role = Role::declares;
  }
}

bool decode_memory(Decoder& decoder) {
  using enum spv::Op;
  switch (decoder.opcode()) {
    case OpVariable: emit_initialization(decoder, decoder.instruction()); break;
    case OpAtomicLoad:
    case OpLoad: emit_load(decoder, decoder.argument_id(0), decoder.result()); break;
    case OpStore: emit_store(decoder, decoder.argument_id(0), decoder.argument(1)); break;
    case OpAtomicStore: emit_store(decoder, decoder.argument_id(0), decoder.argument(3)); break;
    case OpCopyMemory: {
      const Value copied = decoder.temporary(decoder.pointee(decoder.argument_id(1)).layout.type());
      emit_load(decoder, decoder.argument_id(1), copied);
      emit_store(decoder, decoder.argument_id(0), copied);
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace lanewise::reference
