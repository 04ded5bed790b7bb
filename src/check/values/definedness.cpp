#include "check/values/definedness.h"

#include <algorithm>

#include "back/reference/numbers.h"
#include "base/limits.h"

namespace lanewise::check {

using reference::lane_bit;
using reference::pointer_offset;
using reference::region_number;

Definedness::Definedness(Reporter& reporter, const reference::AddressSpace& memory)
    : reporter_(reporter),
      origins_(reporter),
      lane_bits_(std::countr_zero(reporter.symbols.program->subgroup_size)),
      shared_starts_(memory.regions().size()) {
  const reference::Program& program = *reporter.symbols.program;
  std::vector<Value> undefined;
  for (const auto& [id, value] : program.values) {
    if (program.module.at(id).opcode() == spv::Op::OpUndef) undefined.push_back(value);
  }
  while (rows_.size() < program.subgroup_count()) {
    ShadowRows& rows = rows_.emplace_back(program.row_count, program.lanes());
    for (const Value& value : undefined)
      rows.mark_unwritten(value, ~Mask{0} >> (reference::most_lanes - program.lanes()));
  }

  for (const reference::Variable& variable : program.variables) {
    if (variable.storage != spv::StorageClass::Workgroup) continue;
    unit_bits_ = std::min<uint32_t>(unit_bits_, std::countr_zero(variable.shared_offset));
    spirv::for_each_element(reporter.symbols.storage_layout(variable.id), [&](const spirv::Element& element) {
      unit_bits_ = std::min<uint32_t>(unit_bits_, std::countr_zero(element.type.bits / 8U));
    });
  }
  shared_at_start_.resize((program.shared_bytes + (1U << unit_bits_) - 1) >> unit_bits_, unwritten);
  for (size_t index = 0; index < program.variables.size(); ++index) {
    const reference::Variable& variable = program.variables[index];
    if (variable.storage == spv::StorageClass::Workgroup)
      shared_starts_[reference::region_of_variable(index)] = variable.shared_offset;
  }
  for (const spirv::Instruction& global : program.module.section(spirv::Section::globals)) {
    const bool is_zeroed = global.opcode() == spv::Op::OpVariable && global.operand_count() > 1;
    if (is_zeroed && spv::StorageClass{global.operand(0)} == spv::StorageClass::Workgroup) mark_zeroed(global.result());
  }
  unsound_at_start_ = std::ranges::count(shared_at_start_, unwritten);
}

// Blocks share their memory, so one that the code never names may zero another.
void Definedness::mark_zeroed(spirv::Id variable) {
  const reference::Program& program = *reporter_.symbols.program;
  const auto used = std::ranges::find(program.variables, variable, &reference::Variable::id);
  const spirv::Layout layout = reporter_.symbols.storage_layout(variable);
  if ((used == program.variables.end() && !program.has_shared_blocks) || layout.size() > limits::shared_bytes) return;
  const uint64_t start = used != program.variables.end() ? used->shared_offset : 0;
  spirv::for_each_element(layout, [&](const spirv::Element& element) {
    const uint64_t end = std::min<uint64_t>(start + element.offset + element.type.bits / 8, program.shared_bytes);
    for (uint64_t byte = start + element.offset; byte < end; ++byte) shared_at_start_[byte >> unit_bits_] = sound;
  });
}

// The rows need nothing: a lane reads none that it has not written.
void Definedness::start_workgroup() {
  shared_ = shared_at_start_;
  unsound_units_ = unsound_at_start_;
}

void Definedness::report(const Event& event, const Value& value, Mask lanes, Use use) {
  for (const uint32_t lane : Lanes(lanes)) origins_.report_use(event, lane, rows(event.group).origin(value, lane), use);
}

void Definedness::read_lane(const Event& event, uint32_t lane, uint64_t source) {
  const reference::Operation& op = event.operation;
  ShadowRows& shadow = rows(event.group);
  shadow.clean(op.result, lane_bit(lane));
  shadow.taint(op.result, op.operands[1], lane_bit(lane));
  const bool is_active = reference::has_lane(event.active, source);
  // AMD's swizzles are defined to give zero.
  if (!is_active && event.instruction().opcode() == spv::Op::OpExtInst) return;
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    if (!is_active) {
      shadow.poison(
          op.result.row + scalar, lane,
          origins_.intern(
              {.cause = Origin::Cause::inactive_lane, .operation = event.program.index_of(op), .operand = source}));
    } else if (reference::has_lane(shadow.poisoned(op.operands[0].row + scalar), source)) {
      shadow.poison(op.result.row + scalar, lane, shadow.origin(op.operands[0].row + scalar, source));
    }
  }
}

bool Definedness::is_shared(const Event& event, uint32_t lane) const {
  const Cell pointer = event.row(event.operation.operands[0])[lane];
  return !event.operation.transfer->is_physical &&
         event.memory.region(region_number(pointer)).storage == spv::StorageClass::Workgroup;
}

OriginId* Definedness::shared_at(Cell pointer) {
  return &shared_[(shared_starts_[region_number(pointer)] + pointer_offset(pointer)) >> unit_bits_];
}

// Where all of a load is unwritten, the finding names all of it.
void Definedness::name_unwritten(const Event& event) {
  const reference::Operation& op = event.operation;
  ShadowRows& shadow = rows(event.group);
  const Cell* pointers = event.row(op.operands[0]);
  Mask wholly = event.active;
  Mask partly = 0;
  for (const spirv::Element& element : op.transfer->elements) {
    const Mask lanes = shadow.unwritten_among(op.result.row + element.index, event.active);
    wholly &= lanes;
    partly |= lanes;
  }
  const auto name = [&](Mask lanes) {
    const Cell pointer = pointers[*Lanes(lanes)];
    const bool is_whole = (lanes & wholly) != 0;
    for (const spirv::Element& element : op.transfer->elements) {
      const Mask unnamed = shadow.unwritten_among(op.result.row + element.index, lanes);
      if (unnamed == 0) continue;
      const Origin origin = {.operation = event.program.index_of(op),
                             .region = region_number(pointer),
                             .offset = static_cast<uint32_t>(pointer_offset(pointer) + (is_whole ? 0 : element.offset)),
                             .size = is_whole              ? static_cast<uint32_t>(op.transfer->size)
                                     : op.transfer->is_own ? 1U
                                                           : element.type.bits / 8U};
      shadow.poison_all(op.result.row + element.index, unnamed, origins_.intern(origin));
    }
  };
  Cell differences = 0;
  for (const uint32_t lane : Lanes(partly)) differences |= pointers[lane] ^ pointers[*Lanes(partly)];
  if (differences != 0) {
    for (const uint32_t lane : Lanes(partly)) name(lane_bit(lane));
    return;
  }
  for (const Mask lanes : {wholly, partly & ~wholly}) {
    if (lanes != 0) name(lanes);
  }
}

void Definedness::load(const Event& event, Mask inside) {
  const reference::Operation& op = event.operation;
  ShadowRows& shadow = rows(event.group);
  const Cell* pointers = event.row(op.operands[0]);
  shadow.clean(op.result, event.active);
  if (op.operands[2].count != 0) {
    shadow.copy(op.result, op.operands[2], event.active);
  } else if (op.transfer->is_own) {
    for (const uint32_t lane : Lanes(inside)) {
      const Value held = event.memory.region(region_number(pointers[lane]))
                             .contents.part(pointer_offset(pointers[lane]), op.result.count);
      if (reference::has_lane(shadow.poisoned(held), lane)) shadow.copy(op.result, held, lane_bit(lane));
    }
  } else if (inside != 0 && is_shared(event, *Lanes(inside)) && unsound_units_ != 0) {
    for (const spirv::Element& element : op.transfer->elements) {
      const uint32_t last = std::max(element.type.bits / 8U >> unit_bits_, 1U) - 1;
      for (const uint32_t lane : Lanes(inside)) {
        const OriginId* held = shared_at(pointers[lane] + element.offset);
        if (const OriginId origin = std::min(held[0], held[last]); origin != sound)
          shadow.poison(op.result.row + element.index, lane, origin);
      }
    }
  }
  if ((shadow.poisoned(op.result) & event.active) != 0) name_unwritten(event);
}

void Definedness::store_own(const Event& event, Mask inside) {
  const reference::Operation& op = event.operation;
  ShadowRows& shadow = rows(event.group);
  const Value& value = op.operands[1];
  const Mask poisoned = shadow.poisoned(value) & inside;
  const uint32_t index = event.program.index_of(op);
  const bool is_remembered =
      poisoned != 0 && reporter_.stage() != nullptr && reporter_.symbols.position(index).is_statement;
  if (op.operands[2].count != 0 && !is_remembered) return shadow.copy(op.operands[2], value, inside);

  for (const uint32_t lane : Lanes(inside)) {
    const Cell pointer = event.row(op.operands[0])[lane];
    const Value held = event.memory.region(region_number(pointer)).contents.part(pointer_offset(pointer), value.count);
    shadow.copy(held, value, lane_bit(lane));
    for (reference::Row row = held.row; is_remembered && row < held.row + held.count; ++row) {
      if (!reference::has_lane(shadow.poisoned(row), lane) || shadow.origin(row, lane) == unwritten) continue;
      Origin origin = origins_[shadow.origin(row, lane)];
      origin.stored_by = index;
      shadow.poison(row, lane, origins_.intern(origin));
    }
  }
}

// A stage's outputs leave it after the author's code has ended. One that this never stored to may be one that nothing
// reads.
void Definedness::store_output(const Event& event, Mask lanes) {
  for (const uint32_t lane : Lanes(lanes)) {
    const OriginId origin = rows(event.group).origin(event.operation.operands[1], lane);
    if (origins_[origin].stored_by != Origin::nowhere) origins_.report_use(event, lane, origin, Use::output);
  }
}

void Definedness::store(const Event& event, Mask inside) {
  const reference::Operation& op = event.operation;
  if (op.transfer->is_own) return store_own(event, inside);
  ShadowRows& shadow = rows(event.group);
  const Value& value = op.operands[1];
  if (inside == 0 || !is_shared(event, *Lanes(inside))) {
    const Mask poisoned = shadow.poisoned(value) & inside;
    if (poisoned == 0) return;
    const bool is_output =
        reporter_.stage() != nullptr && reporter_.symbols.position(event.program.index_of(op)).line_key == 0;
    return is_output ? store_output(event, poisoned) : report(event, value, poisoned, Use::store);
  }
  const Cell* pointers = event.row(op.operands[0]);
  for (const spirv::Element& element : op.transfer->elements) {
    const reference::Row row = value.row + element.index;
    if (unsound_units_ == 0 && (shadow.poisoned(row) & inside) == 0) continue;
    const uint32_t units = std::max(element.type.bits / 8U >> unit_bits_, 1U);
    for (const uint32_t lane : Lanes(inside)) {
      OriginId* held = shared_at(pointers[lane] + element.offset);
      const OriginId origin = reference::has_lane(shadow.poisoned(row), lane) ? shadow.origin(row, lane) : sound;
      for (uint32_t unit = 0; unit < units; ++unit) set_unit(held[unit], origin);
    }
  }
}

void Definedness::update(const Event& event, Mask inside) {
  const reference::Operation& op = event.operation;
  ShadowRows& shadow = rows(event.group);
  shadow.clean(op.result, event.active);
  if (inside == 0 || !is_shared(event, *Lanes(inside))) {
    for (const size_t operand : {1, 2})
      report(event, op.operands[operand], shadow.poisoned(op.operands[operand]) & inside, Use::store);
    return;
  }
  const spv::Op opcode = event.instruction().opcode();
  for (const uint32_t lane : Lanes(inside)) {
    const Cell pointer = event.row(op.operands[0])[lane];
    OriginId* held = shared_at(pointer);
    OriginId origin = *held;
    if (origin == unwritten) {
      origin = origins_.intern({.operation = event.program.index_of(op),
                                .region = region_number(pointer),
                                .offset = pointer_offset(pointer),
                                .size = static_cast<uint32_t>(op.transfer->size)});
    }
    if (origin != sound) shadow.poison(op.result.row, lane, origin);
    const Cell given = op.operands[1].count != 0 ? event.row(op.operands[1])[lane] : 0;
    const bool replaces = opcode == spv::Op::OpAtomicExchange || (opcode == spv::Op::OpAtomicAnd && given == 0) ||
                          (opcode == spv::Op::OpAtomicOr && given == reference::low_bits(op.result.bits));
    if (replaces) origin = sound;
    for (const size_t operand : {1, 2}) {
      if (reference::has_lane(shadow.poisoned(op.operands[operand]), lane))
        origin = shadow.origin(op.operands[operand], lane);
    }
    for (uint64_t unit = 0; unit < op.transfer->size >> unit_bits_; ++unit) set_unit(held[unit], origin);
  }
}

void Definedness::use_image(const Event& event) {
  rows(event.group).clean(event.operation.result, event.active);
  for (const size_t operand : {1, 3}) require(event, event.operation.operands[operand], Use::address);
}

// A channel that the format lacks is not stored.
void Definedness::write_texel(const Event& event, const reference::TexelAccess& access) {
  const Value& texel = event.operation.operands[2];
  const Format& format = event.memory.region(access.region).image->format;
  for (uint32_t channel = 0; channel < std::min(texel.count, 4U); ++channel) {
    const Value part = texel.part(channel);
    if (format.channels[channel].bits != 0 && reference::has_lane(rows(event.group).poisoned(part), access.lane)) {
      return report(event, part, lane_bit(access.lane), Use::store);
    }
  }
}

}  // namespace lanewise::check
