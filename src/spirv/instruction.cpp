#include <bit>

#include <lanewise/spirv/instruction.h>

#include "base/error.h"

namespace lanewise::spirv {

Operands::Operands(std::initializer_list<Word> words) {
  words_.reserve(words.size());
  for (const Word word : words) add(word);
}

Operands& Operands::add(Word word) {
  words_.push_back(word.value);
  return *this;
}

Operands& Operands::add_all(std::span<const Id> ids) {
  for (const Id id : ids) add(id);
  return *this;
}

Operands& Operands::add_all(std::span<const uint32_t> words) {
  words_.insert(words_.end(), words.begin(), words.end());
  return *this;
}

Operands& Operands::add_string(std::string_view text) {
  const size_t start = words_.size();
  words_.resize(start + text.size() / 4 + 1);
  for (size_t at = 0; at < text.size(); ++at) {
    words_[start + at / 4] |= uint32_t{static_cast<unsigned char>(text[at])} << (at % 4 * 8);
  }
  return *this;
}

uint32_t Instruction::operand(size_t index) const {
  LW_ASSERT(index < operand_count_);
  return operands_[index];
}

std::string Instruction::string_operand(size_t index) const {
  LW_ASSERT(index < operand_count_);
  static_assert(std::endian::native == std::endian::little, "a word's first letter is its lowest byte");
  const std::span<const uint32_t> words = operands().subspan(index);
  const std::string_view letters(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(letters.substr(0, letters.find('\0')));
}

InstructionList& InstructionList::operator=(InstructionList&& other) noexcept {
  first_ = std::exchange(other.first_, nullptr);
  last_ = std::exchange(other.last_, nullptr);
  return *this;
}

Instruction& InstructionList::insert_before(Instruction* position, Instruction& instruction) {
  LW_ASSERT(instruction.previous_ == nullptr && instruction.next_ == nullptr && &instruction != first_);
  Instruction*& backward = position != nullptr ? position->previous_ : last_;
  Instruction*& forward = backward != nullptr ? backward->next_ : first_;
  instruction.previous_ = backward;
  instruction.next_ = position;
  forward = &instruction;
  backward = &instruction;
  return instruction;
}

void InstructionList::remove(Instruction& instruction) {
  Instruction*& forward = instruction.previous_ != nullptr ? instruction.previous_->next_ : first_;
  Instruction*& backward = instruction.next_ != nullptr ? instruction.next_->previous_ : last_;
  LW_ASSERT(forward == &instruction && backward == &instruction);
  forward = std::exchange(instruction.next_, nullptr);
  backward = std::exchange(instruction.previous_, nullptr);
}

bool is_terminator(spv::Op opcode) {
  switch (opcode) {
    case spv::Op::OpBranch:
    case spv::Op::OpBranchConditional:
    case spv::Op::OpSwitch:
    case spv::Op::OpReturn:
    case spv::Op::OpReturnValue:
    case spv::Op::OpUnreachable:
    case spv::Op::OpKill:
    case spv::Op::OpTerminateInvocation:
    case spv::Op::OpIgnoreIntersectionKHR:
    case spv::Op::OpTerminateRayKHR:
    case spv::Op::OpEmitMeshTasksEXT: return true;
    default: return false;
  }
}

}  // namespace lanewise::spirv
