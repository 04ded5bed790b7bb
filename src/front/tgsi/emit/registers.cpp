#include "front/tgsi/emit/registers.h"

namespace lanewise::tgsi {

Registers::Registers(Writer& build, const Program& program, Resources& resources)
    : build_(build), program_(program), resources_(resources) {
  // An index with no array reaches the whole file, and so swallows the file's arrays.
  for (const bool is_for_whole_files : {true, false}) {
    for (const Instruction& instruction : program.instructions) {
      for (const auto* operands : {&instruction.destinations, &instruction.sources, &instruction.offsets}) {
        for (const Operand& operand : *operands) {
          if (!is_private(operand.file) || !operand.index.base || (operand.array == 0) != is_for_whole_files) continue;
          add_array(operand.file, reach_of(operand));
        }
      }
    }
  }
}

Range Registers::reach_of(const Operand& operand) const {
  if (operand.array != 0) return program_.arrays.at({operand.file, operand.array});
  return {0, program_.declared(operand.file).rbegin()->first + 1};
}

void Registers::add_array(File file, Range range) {
  if (array_holding(file, range.first) != nullptr) return;
  const Id type = build_.array_type(build_.register_type(), build_.uint_constant(range.count));
  std::vector<Id> values;
  if (file == File::immediate) {
    for (uint32_t index = 0; index < range.count; ++index) values.push_back(immediate(index));
  }
  const Id initial = values.empty() ? first_value(file, type) : build_.composite_constant(type, values);
  const Id variable = build_.global_variable(spv::StorageClass::Private, type, initial);
  build_.name(variable, fmt::format("{}[{}..{}]", name_of(file), range.first, range.first + range.count - 1));
  arrays_[{file, range.first}] = {range, variable};
}

const Registers::Array* Registers::array_holding(File file, uint32_t index) const {
  const auto after = arrays_.upper_bound({file, index});
  if (after == arrays_.begin()) return nullptr;
  const auto& [key, array] = *std::prev(after);
  return key.first == file && index - array.range.first < array.range.count ? &array : nullptr;
}

Id Registers::immediate(uint32_t index) {
  std::vector<Id> words;
  for (const uint32_t bits : program_.declared(File::immediate).at(index).bits) {
    words.push_back(build_.uint_constant(bits));
  }
  return build_.composite_constant(build_.register_type(), words);
}

// None lets a checker tell a register that has not been written from one that holds zero.
Id Registers::first_value(File file, Id type) {
  const bool is_written_by_program = file == File::temporary || file == File::address || file == File::output;
  return program_.has_debug_info && is_written_by_program ? Id::none : build_.null_constant(type);
}

Id Registers::pointer(File file, uint32_t index) {
  if (const Array* array = array_holding(file, index)) {
    return build_.access_chain(array->variable, {build_.uint_constant(index - array->range.first)});
  }
  Id& variable = singles_[{file, index}];
  if (variable == Id::none) {
    variable = build_.global_variable(spv::StorageClass::Private, build_.register_type(),
                                      first_value(file, build_.register_type()));
    build_.name(variable, fmt::format("{}[{}]", name_of(file), index));
  }
  return variable;
}

Id Registers::pointer(const Operand& operand) {
  if (!operand.index.base) return pointer(operand.file, operand.index.offset);
  const Array& array = *array_holding(operand.file, reach_of(operand).first);
  return build_.access_chain(array.variable,
                             {value_of({operand.index.offset - array.range.first, operand.index.base})});
}

Id Registers::read(const Operand& operand) {
  if (operand.file == File::immediate && !operand.index.base) return immediate(operand.index.offset);
  if (operand.file != File::constant) return build_.load(pointer(operand));
  const Id element = value_of(operand.element);
  return choose(operand, [&](uint32_t buffer) { return resources_.constant(buffer, element); });
}

Id Registers::value_of(const Index& index) {
  if (!index.base) return build_.uint_constant(index.offset);
  const Id base = build_.channel(read({.file = index.base->file, .index = {index.base->index}}), index.base->channel);
  return index.offset == 0 ? base : build_.add(base, build_.uint_constant(index.offset));
}

Id Registers::choose(const Operand& operand, const std::function<Id(uint32_t slot)>& use) {
  const auto or_zero = [&](Id value) { return value != Id::none ? value : build_.zero_register(); };
  if (!operand.index.base) return or_zero(use(operand.index.offset));

  std::vector<spirv::Incoming> results;
  const auto give = [&](Id value) { results.push_back({or_zero(value), build_.current_block()}); };
  std::vector<spirv::SwitchCase> cases = {{.body = [&] { give(Id::none); }}};
  for (const auto& declared : program_.declared(operand.file)) {
    const uint32_t slot = declared.first;
    cases.push_back({{slot}, [&, slot] {
                       build_.mark_line();
                       give(use(slot));
                     }});
  }
  const Id chosen = value_of(operand.index);
  if (program_.has_debug_info) {
    const std::map<uint32_t, Declaration>& slots = program_.declared(operand.file);
    build_.check_index(name_of(operand.file), chosen, slots.empty() ? 0 : slots.rbegin()->first + 1);
  }
  build_.switch_(chosen, cases);
  build_.mark_line();
  return build_.phi(build_.register_type(), results);
}

}  // namespace lanewise::tgsi
