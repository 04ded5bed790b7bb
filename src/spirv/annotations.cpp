// A module's index from ids and members to the instructions that name and decorate them.
#include <lanewise/spirv/module.h>

#include "spirv/bits.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

uint64_t whole(Id id) { return number_of(id); }
uint64_t member_of(Id type, uint32_t member) { return (uint64_t{member} + 1) << 32 | number_of(type); }

template <typename Visit>
void for_each_target(const Instruction& instruction, Visit visit) {
  switch (instruction.opcode()) {
    case Op::OpName:
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString: visit(whole(instruction.id_operand(0))); break;
    case Op::OpMemberName:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString: visit(member_of(instruction.id_operand(0), instruction.operand(1))); break;
    case Op::OpGroupDecorate:
      for (size_t at = 1; at < instruction.operand_count(); ++at) visit(whole(instruction.id_operand(at)));
      break;
    case Op::OpGroupMemberDecorate:
      for (size_t at = 1; at + 1 < instruction.operand_count(); at += 2) {
        visit(member_of(instruction.id_operand(at), instruction.operand(at + 1)));
      }
      break;
    default: break;
  }
}

bool applies_a_group(const Instruction& annotation) {
  return annotation.opcode() == Op::OpGroupDecorate || annotation.opcode() == Op::OpGroupMemberDecorate;
}

// The decoration's own operands, if `annotation` gives that decoration directly.
std::optional<std::span<const uint32_t>> operands_if(const Instruction& annotation, spv::Decoration decoration) {
  const Op opcode = annotation.opcode();
  if (opcode == Op::OpName || opcode == Op::OpMemberName || applies_a_group(annotation)) return std::nullopt;
  const size_t at = opcode == Op::OpMemberDecorate || opcode == Op::OpMemberDecorateString ? 2 : 1;
  if (annotation.operand(at) != static_cast<uint32_t>(decoration)) return std::nullopt;
  return annotation.operands().subspan(at + 1);
}

}  // namespace

std::string Module::name(Id id) const {
  for (const Instruction* annotation : annotations_of(whole(id))) {
    if (annotation->opcode() == Op::OpName) return annotation->string_operand(1);
  }
  return {};
}

std::string Module::member_name(Id type, uint32_t member) const {
  for (const Instruction* annotation : annotations_of(member_of(type, member))) {
    if (annotation->opcode() == Op::OpMemberName) return annotation->string_operand(2);
  }
  return {};
}

std::string Module::describe(Id id) const {
  const std::string given = name(id);
  return given.empty() ? "%" + std::to_string(number_of(id)) : "'" + given + "'";
}

std::optional<std::span<const uint32_t>> Module::decoration(Id id, spv::Decoration decoration) const {
  return find_decoration(whole(id), decoration);
}

std::optional<std::span<const uint32_t>> Module::member_decoration(Id type, uint32_t member,
                                                                   spv::Decoration decoration) const {
  return find_decoration(member_of(type, member), decoration);
}

std::span<const Instruction* const> Module::annotations_of(Target target) const {
  const auto found = annotations_.find(target);
  if (found == annotations_.end()) return {};
  return found->second;
}

std::optional<std::span<const uint32_t>> Module::find_decoration(Target target, spv::Decoration decoration) const {
  for (const Instruction* annotation : annotations_of(target)) {
    if (const auto operands = operands_if(*annotation, decoration)) return operands;
    if (!applies_a_group(*annotation)) continue;
    for (const Instruction* of_group : annotations_of(whole(annotation->id_operand(0)))) {
      if (const auto operands = operands_if(*of_group, decoration)) return operands;
    }
  }
  return std::nullopt;
}

Id Module::find_named(std::string_view name) const {
  for (const Instruction& each : section(Section::debug)) {
    if (each.opcode() == Op::OpName && each.string_operand(1) == name) return each.id_operand(0);
  }
  return Id::none;
}

std::span<const Instruction* const> Module::annotations(Id id) const { return annotations_of(whole(id)); }

void Module::erase_annotations(const Instruction& definition) {
  erase_annotations(whole(definition.result()));
  for (uint32_t member = 0; definition.opcode() == Op::OpTypeStruct && member < definition.operand_count(); ++member) {
    erase_annotations(member_of(definition.result(), member));
  }
}

void Module::erase_annotations(Target target) {
  while (!annotations_of(target).empty()) {
    auto& annotation = const_cast<Instruction&>(*annotations_of(target).back());
    if (!applies_a_group(annotation)) {
      erase(section(section_of(annotation.opcode())), annotation);
      continue;
    }
    Operands others = {annotation.operand(0)};
    for_each_target(annotation, [&](Target each) {
      if (each == target) return;
      others.add(static_cast<uint32_t>(each));
      if (each >> 32 != 0) others.add((each >> 32) - 1);
    });
    replace(annotation, annotation.opcode(), others);
  }
}

void Module::index_annotation(const Instruction& instruction) {
  for_each_target(instruction, [&](Target target) { annotations_[target].push_back(&instruction); });
}

void Module::unindex_annotation(const Instruction& instruction) {
  for_each_target(instruction, [&](Target target) { std::erase(annotations_[target], &instruction); });
}

}  // namespace lanewise::spirv
