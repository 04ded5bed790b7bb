#include "spirv/grammar.h"

#include <algorithm>

namespace lanewise::spirv {
namespace {

template <typename T>
const T* find_named(std::span<const T> items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &T::name);
  return found == items.end() ? nullptr : &*found;
}

std::string_view name_of(const GrammarEntry* entry) { return entry != nullptr ? entry->name : ""; }

}  // namespace

const GrammarEntry* GrammarTable::find(uint32_t value) const {
  const auto found = std::ranges::lower_bound(entries, value, {}, &GrammarEntry::value);
  return found != entries.end() && found->value == value ? &*found : nullptr;
}

const GrammarEntry* GrammarTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(name_order, name, {}, [&](uint16_t at) { return entries[at].name; });
  return found != name_order.end() && entries[*found].name == name ? &entries[*found] : nullptr;
}

const OperandKind* Grammar::find_kind(std::string_view name) const { return find_named(operand_kinds, name); }

const ExtendedSet* Grammar::find_set(std::string_view name) const { return find_named(extended_sets, name); }

std::string_view opcode_name(spv::Op opcode) { return name_of(grammar.opcodes.find(static_cast<uint32_t>(opcode))); }

std::string_view enumerant_name(std::string_view kind, uint32_t value) {
  const OperandKind* found = grammar.find_kind(kind);
  return found != nullptr ? name_of(found->enumerants.find(value)) : "";
}

std::string enumerant_text(std::string_view kind, uint32_t value) {
  const std::string_view name = enumerant_name(kind, value);
  return name.empty() ? std::to_string(value) : std::string(name);
}

std::string_view extended_instruction_name(std::string_view set, uint32_t number) {
  const ExtendedSet* found = grammar.find_set(set);
  return found != nullptr ? name_of(found->instructions.find(number)) : "";
}

}  // namespace lanewise::spirv
