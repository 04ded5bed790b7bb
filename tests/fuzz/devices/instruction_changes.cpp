#include "fuzz/devices/instruction_changes.h"

#include <lanewise/spirv/io.h>

#include "spirv/operands.h"

namespace lanewise::test {
namespace {

// As integers, and then as floats.
constexpr uint32_t edge_words[] = {0,          1,          2,          3,          4,          7,          8,
                                   16,         31,         32,         33,         64,         255,        1024,
                                   65535,      65536,      0x3FFFFFFF, 0x40000000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFC,
                                   0xFFFFFFFF, 0x3F800000, 0xCF000000, 0x4F800000, 0x7F7FFFFF, 0x7F800000, 0xFF800000};

class InstructionChanger {
 public:
  InstructionChanger(const spirv::Module& module, std::mt19937& random)
      : module_(module), random_(random), words_(spirv::write_binary(module)) {
    constexpr size_t header_words = 5;
    size_t start = header_words;
    module.for_each_instruction([&](const spirv::Instruction& each) {
      if (matters(each.opcode())) places_.push_back({&each, start, start + each.word_count()});
      start += each.word_count();
    });
  }

  std::vector<uint32_t> change() && {
    const Place& place = any_of(places_);
    const uint32_t choice = random_() % 8;
    if (choice < 2 && place.instruction->result() == spirv::Id::none) {
      choice == 0 ? erase(place) : repeat_elsewhere(place);
    } else if (choice < 3 || place.instruction->operands().empty()) {
      words_[place.start] = nearby(words_[place.start]);
    } else {
      change_operand(place);
    }
    return std::move(words_);
  }

 private:
  struct Place {
    const spirv::Instruction* instruction;
    size_t start;
    size_t end;
  };

  static bool matters(spv::Op opcode) {
    using enum spv::Op;
    return opcode != OpName && opcode != OpMemberName && opcode != OpLine && opcode != OpString && opcode != OpSource;
  }

  template <typename Range>
  const std::ranges::range_value_t<Range>& any_of(const Range& range) {
    return range[random_() % std::size(range)];
  }

  // Opcodes and enumerants that are numbered alike mostly take the same operands.
  uint32_t nearby(uint32_t word) {
    const uint32_t step = 1 + random_() % 8;
    return random_() % 2 == 0 ? word + step : word - step;
  }

  void erase(const Place& place) { words_.erase(words_.begin() + place.start, words_.begin() + place.end); }

  void repeat_elsewhere(const Place& place) {
    const std::vector<uint32_t> copy(words_.begin() + place.start, words_.begin() + place.end);
    words_.insert(words_.begin() + any_of(places_).start, copy.begin(), copy.end());
  }

  void change_operand(const Place& place) {
    spirv::OperandDecoder decoder(module_);
    const spirv::Operand operand = any_of(decoder.operands_of(*place.instruction));
    uint32_t& word = words_[place.end - place.instruction->operand_count() + operand.first + random_() % operand.words];
    if (operand.kind->form == spirv::OperandForm::id) {
      word = static_cast<uint32_t>(id_like(spirv::Id{word}, place));
    } else if (operand.kind->form == spirv::OperandForm::mask) {
      word ^= 1U << random_() % 12;
    } else {
      word = operand.kind->enumerants.entries.empty() && random_() % 3 != 0 ? any_of(edge_words) : nearby(word);
    }
  }

  // An earlier value of the same type, or any other label or type.
  spirv::Id id_like(spirv::Id id, const Place& user) {
    const spirv::Instruction& old = module_.at(id);
    std::vector<spirv::Id> alike = {id};
    for (const Place& place : places_) {
      const spirv::Instruction& other = *place.instruction;
      const bool is_label = other.opcode() == spv::Op::OpLabel;
      if (other.result() != spirv::Id::none && other.type() == old.type() &&
          is_label == (old.opcode() == spv::Op::OpLabel) && (is_label || place.start < user.start))
        alike.push_back(other.result());
    }
    return any_of(alike);
  }

  const spirv::Module& module_;
  std::mt19937& random_;
  std::vector<uint32_t> words_;
  std::vector<Place> places_;
};

}  // namespace

std::vector<uint32_t> with_changed_instruction(const spirv::Module& module, std::mt19937& random) {
  return InstructionChanger(module, random).change();
}

}  // namespace lanewise::test
