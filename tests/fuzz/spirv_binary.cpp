// Fuzzes the reader of SPIR-V's words.
#include <cstring>
#include <random>

#include "fuzz/exercise.h"
#include "fuzz/fuzzer.h"

// Changed bytes seldom leave a module that reads. So most changes give one word a small number, which may well be an
// id, or another word's value, or only its opcode.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<uint32_t> words(size / sizeof(uint32_t));
  if (words.empty() || random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);

  std::memcpy(words.data(), data, words.size() * sizeof(uint32_t));
  uint32_t& word = words[random() % words.size()];
  const uint32_t other = words[random() % words.size()];
  const uint32_t changes[] = {static_cast<uint32_t>(random() % 64), word + 1, word - 1, other,
                              (word & ~spv::OpCodeMask) | (other & spv::OpCodeMask)};
  word = changes[random() % std::size(changes)];
  std::memcpy(data, words.data(), words.size() * sizeof(uint32_t));
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto module = lanewise::spirv::read_binary(std::as_bytes(std::span(data, size)));
  if (!module) {
    const std::string message = module.error().to_string();
    LW_ASSERT(message.find("at word ") != std::string::npos || message.find("SPIR-V") != std::string::npos);
    return 0;
  }
  const std::vector<uint32_t> words = lanewise::spirv::write_binary(*module);
  const bool has_our_byte_order = std::memcmp(words.data(), data, sizeof(uint32_t)) == 0;
  LW_ASSERT(words.size() * sizeof(uint32_t) == size);
  LW_ASSERT(!has_our_byte_order || std::memcmp(words.data(), data, size) == 0);
  lanewise::test::exercise_module(*module);
  return 0;
}
