// One instruction, and the lists that instructions are linked into.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

namespace lanewise::spirv {

enum class Id : uint32_t { none = 0 };

// An id, an enumerant or a literal, as one operand word.
struct Word {
  template <typename T>
    requires(std::is_enum_v<T> || std::is_integral_v<T>)
  constexpr Word(T from) : value(static_cast<uint32_t>(from)) {}

  uint32_t value;
};

// The operands of an instruction that is being made: {pointer, spv::Scope::Device, 4}.
class Operands {
 public:
  Operands() = default;
  Operands(std::initializer_list<Word> words);

  Operands& add(Word word);
  Operands& add_all(std::span<const Id> ids);
  Operands& add_all(std::span<const uint32_t> words);
  Operands& add_string(std::string_view text);

  std::span<const uint32_t> words() const { return words_; }
  operator std::span<const uint32_t>() const { return words_; }

 private:
  std::vector<uint32_t> words_;
};

// Made and changed through its module, which keeps its look-ups in step.
class Instruction {
 public:
  Instruction(const Instruction&) = delete;
  Instruction& operator=(const Instruction&) = delete;

  spv::Op opcode() const { return static_cast<spv::Op>(opcode_); }
  Id type() const { return type_; }
  Id result() const { return result_; }

  // Operands are counted in words, from the first one after the result type and the result id.
  std::span<const uint32_t> operands() const { return {operands_, operand_count_}; }
  size_t operand_count() const { return operand_count_; }
  uint32_t operand(size_t index) const;
  Id id_operand(size_t index) const { return Id{operand(index)}; }
  std::string string_operand(size_t index) const;

  // As written in a binary, the opcode's word included.
  uint32_t word_count() const { return 1 + (type_ != Id::none) + (result_ != Id::none) + operand_count_; }
  // Its line in the module's origin if that is assembly text, and otherwise 0.
  uint32_t assembly_line() const { return assembly_line_; }

  // Its neighbours in its list; null at the ends.
  const Instruction* previous() const { return previous_; }
  const Instruction* next() const { return next_; }
  Instruction* previous() { return previous_; }
  Instruction* next() { return next_; }

 private:
  friend class InstructionList;
  friend class Module;

  Instruction() = default;

  Instruction* previous_ = nullptr;
  Instruction* next_ = nullptr;
  uint32_t* operands_ = nullptr;
  Id type_ = Id::none;
  Id result_ = Id::none;
  uint32_t assembly_line_ = 0;
  uint16_t opcode_ = 0;
  uint16_t operand_count_ = 0;
};

// A forward range of Instruction&. It links instructions and does not own them; each is in at most one list.
// Removing an instruction invalidates only the iterators that point at it.
class InstructionList {
 public:
  template <typename T>
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using difference_type = std::ptrdiff_t;
    using value_type = Instruction;
    using pointer = T*;
    using reference = T&;

    Iterator() = default;
    explicit Iterator(T* at) : at_(at) {}

    T& operator*() const { return *at_; }
    T* operator->() const { return at_; }
    Iterator& operator++() {
      at_ = at_->next();
      return *this;
    }
    Iterator operator++(int) { return Iterator(std::exchange(at_, at_->next())); }
    bool operator==(const Iterator&) const = default;

   private:
    T* at_ = nullptr;
  };

  InstructionList() = default;
  InstructionList(InstructionList&& other) noexcept { *this = std::move(other); }
  InstructionList& operator=(InstructionList&& other) noexcept;

  Iterator<const Instruction> begin() const { return Iterator<const Instruction>(first_); }
  Iterator<const Instruction> end() const { return {}; }
  Iterator<Instruction> begin() { return Iterator<Instruction>(first_); }
  Iterator<Instruction> end() { return {}; }

  bool empty() const { return first_ == nullptr; }
  // Null when it is empty.
  const Instruction* first() const { return first_; }
  const Instruction* last() const { return last_; }
  Instruction* first() { return first_; }
  Instruction* last() { return last_; }

  // A null position is the end.
  Instruction& insert_before(Instruction* position, Instruction& instruction);
  Instruction& push_back(Instruction& instruction) { return insert_before(nullptr, instruction); }
  // The instruction lives on, and may join another list. Module::erase is for good.
  void remove(Instruction& instruction);

 private:
  Instruction* first_ = nullptr;
  Instruction* last_ = nullptr;
};

// Whether it ends a block.
bool is_terminator(spv::Op opcode);

}  // namespace lanewise::spirv
