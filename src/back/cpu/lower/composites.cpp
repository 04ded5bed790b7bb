// Building, taking apart, copying and choosing between values.
#include <algorithm>

#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"

namespace lanewise::cpu::lowering {
namespace {

// Where the literal indices from `first` on lead, among the scalars of a composite.
size_t first_scalar_at(const Operation& op, Layout layout, size_t first) {
  size_t position = 0;
  for (size_t at = first; at < op.operand_count(); ++at) {
    const uint32_t index = op.literal(at);
    if (op.context.module.at(layout.type()).opcode() == OpTypeStruct) {
      for (uint32_t member = 0; member < index; ++member) position += layout.part(member).element_count();
    } else {
      position += index * layout.part(0).element_count();
    }
    layout = layout.part(index);
  }
  return position;
}

Pointer part_at(const Operation& op, Pointer pointer, size_t first) {
  for (size_t at = first; at < op.operand_count(); ++at) pointer = part_of(op.context, pointer, op.literal(at));
  return pointer;
}

// A large result, in new memory that `fill` writes.
template <typename Fill>
bool give_large(const Operation& op, const Fill& fill) {
  const Pointer memory = allocate_local(op.context, op.instruction.type());
  if (!op.context.error()) fill(memory);
  return op.give(Operand{.pointer = memory});
}

bool construct(const Operation& op) {
  if (is_large(op.result_layout())) {
    return give_large(op, [&](const Pointer& memory) {
      for (uint32_t index = 0; index < op.operand_count(); ++index) {
        write(op.context, part_of(op.context, memory, index), op.id(index));
      }
    });
  }
  Values scalars;
  for (size_t index = 0; index < op.operand_count(); ++index) {
    std::ranges::copy(op.scalars(index), std::back_inserter(scalars));
  }
  return op.give(Operand{std::move(scalars)});
}

bool extract(const Operation& op) {
  const Operand& composite = op.context.operand(op.id(0));
  if (composite.handle) {
    const size_t resource = composite.handle->resource;
    const uint32_t index = std::min(op.literal(1), op.context.slots.resources[resource].count);
    return op.give(Operand{.handle = Handle{resource, op.context.u32(index)}});
  }
  if (composite.pointer) {
    const Pointer part = part_at(op, *composite.pointer, 1);
    return op.give(is_large(part.layout) ? Operand{.pointer = part} : read(op.context, part));
  }
  const std::span part =
      std::span(composite.scalars).subspan(first_scalar_at(op, op.layout(0), 1), op.result_layout().element_count());
  return op.give(Operand{Values(part.begin(), part.end())});
}

bool insert(const Operation& op) {
  if (is_large(op.result_layout())) {
    return give_large(op, [&](const Pointer& memory) {
      write(op.context, memory, op.id(1));
      write(op.context, part_at(op, memory, 2), op.id(0));
    });
  }
  Values scalars = op.scalars(1);
  std::ranges::copy(op.scalars(0), scalars.data() + first_scalar_at(op, op.layout(1), 2));
  return op.give(Operand{std::move(scalars)});
}

Values shuffle(const Operation& op) {
  Values both = op.scalars(0);
  std::ranges::copy(op.scalars(1), std::back_inserter(both));
  Values picked;
  for (size_t at = 2; at < op.operand_count(); ++at) {
    picked.push_back(op.literal(at) < both.size() ? both[op.literal(at)] : both.front().bits(0));
  }
  return picked;
}

Value extract_dynamic(const Values& vector, Value index) {
  Value picked = vector.front().bits(0);
  for (size_t at = 0; at < vector.size(); ++at) picked = select(equal(index, at), vector[at], picked);
  return picked;
}

Values insert_dynamic(Values vector, Value component, Value index) {
  for (size_t at = 0; at < vector.size(); ++at) vector[at] = select(equal(index, at), component, vector[at]);
  return vector;
}

bool choose(const Operation& op) {
  const Values conditions = op.scalars(0);
  if (is_large(op.result_layout())) {
    return give_large(op, [&](const Pointer& memory) {
      const auto take = [&](size_t index) { return [&, index](Node*) { write(op.context, memory, op.id(index)); }; };
      op.context.build.branch(conditions.front().node(), {}, take(1), take(2));
    });
  }
  Values chosen = op.scalars(1);
  const Values others = op.scalars(2);
  for (size_t at = 0; at < chosen.size(); ++at) {
    chosen[at] = select(conditions[conditions.size() == 1 ? 0 : at], chosen[at], others[at]);
  }
  return op.give(Operand{std::move(chosen)});
}

}  // namespace

bool lower_composite(const Operation& op) {
  switch (op.opcode()) {
    case OpCompositeConstruct: return construct(op);
    case OpCompositeExtract: return extract(op);
    case OpCompositeInsert: return insert(op);
    case OpVectorShuffle: return op.give_bits(shuffle(op));
    case OpVectorExtractDynamic: return op.give_bits({extract_dynamic(op.scalars(0), op.scalar(1))});
    case OpVectorInsertDynamic: return op.give_bits(insert_dynamic(op.scalars(0), op.scalar(1), op.scalar(2)));
    case OpSelect: return choose(op);
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: return op.give(op.context.operand(op.id(0)));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
