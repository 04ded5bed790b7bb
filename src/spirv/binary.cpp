// Modules to and from SPIR-V's words.
#include <cstring>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/loader.h"

namespace lanewise::spirv {
namespace {

constexpr uint32_t newest_version = version_word(1, 6);

// In the host's byte order.
Result<std::vector<uint32_t>> words_of(std::span<const std::byte> bytes, const Location& origin) {
  if (bytes.empty()) return error(origin, "it is empty, and so not a SPIR-V module");
  if (bytes.size() > limits::source_bytes) {
    return error(origin, "it is larger than the limit of {} MiB", limits::source_bytes >> 20);
  }
  std::vector<uint32_t> words((bytes.size() + 3) / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }

  if (words[0] != spv::MagicNumber) {
    return error(origin, "it is not a SPIR-V module: it starts with {:#010x}, not {:#010x}", words[0],
                 spv::MagicNumber);
  }
  if (bytes.size() % 4 != 0) return error(origin, "at word {}: the module ends inside a word", words.size() - 1);
  if (words.size() < header_words) return error(origin, "at word {}: the module ends inside its header", words.size());
  return words;
}

Result<> check(const Header& header, const Location& origin) {
  if ((header.version & 0xFF0000FF) != 0 || header.version < version_word(1, 0)) {
    return error(origin, "at word 1: {:#010x} is not a version of SPIR-V", header.version);
  }
  if (header.version > newest_version) {
    return unsupported(origin, "SPIR-V {}.{} is not supported, only 1.0 to 1.6", header.version >> 16,
                       header.version >> 8 & 0xFF);
  }
  if (header.id_bound == 0 || header.id_bound > limits::id_bound) {
    return error(origin, "at word 3: the id bound {} is not between 1 and the limit of {}", header.id_bound,
                 limits::id_bound);
  }
  return {};
}

}  // namespace

Result<Module> read_binary(std::span<const std::byte> bytes, Location origin) {
  const std::vector<uint32_t> words = LW_TRY(words_of(bytes, origin));
  const Header header{.version = words[1], .generator = words[2], .id_bound = words[3], .schema = words[4]};
  LW_TRY(check(header, origin));

  Loader loader(header, origin, header.id_bound, Loader::Positions::word_offsets);
  uint32_t at = header_words;
  while (at < words.size()) {
    const uint32_t count = words[at] >> spv::WordCountShift;
    if (count == 0) return error(origin, "at word {}: an instruction cannot have 0 words", at);
    if (count > words.size() - at) {
      return error(origin, "at word {}: the module ends after {} of this instruction's {} words", at, words.size() - at,
                   count);
    }
    LW_TRY(loader.add(words[at] & spv::OpCodeMask, std::span(words).subspan(at + 1, count - 1), at));
    at += count;
  }
  return std::move(loader).finish(at);
}

std::vector<uint32_t> write_binary(const Module& module) {
  const Header& header = module.header();
  std::vector<uint32_t> words = {spv::MagicNumber, header.version, header.generator, header.id_bound, header.schema};
  module.for_each_instruction([&](const Instruction& instruction) {
    words.push_back(instruction.word_count() << spv::WordCountShift | static_cast<uint32_t>(instruction.opcode()));
    if (instruction.type() != Id::none) words.push_back(number_of(instruction.type()));
    if (instruction.result() != Id::none) words.push_back(number_of(instruction.result()));
    for (const uint32_t word : instruction.operands()) words.push_back(word);
  });
  return words;
}

}  // namespace lanewise::spirv
