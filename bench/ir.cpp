// Times reading and then writing SPIR-V, beside SPIRV-Tools' optimiser with no passes. README.md has the method.
#include <algorithm>
#include <ctime>
#include <limits>

#include <fmt/core.h>
#include <malloc.h>
#include <spirv-tools/optimizer.hpp>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/operands.h"
#include "support/corpus.h"
#include "support/results.h"

namespace lanewise {
namespace {

using Words = std::vector<uint32_t>;

constexpr int rounds = 7;
constexpr double least_speedup = 3;
// How much more a word may cost in the tenfold module. Caches and doubling vectors keep it from being 1.
constexpr double most_growth = 2;

spirv::Module read_words(const Words& words) { return test::must(spirv::read_binary(std::as_bytes(std::span(words)))); }

bool round_trip_by_spirv_tools(const Words& words) {
  static const spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words written;
  return optimizer.Run(words.data(), words.size(), &written, options);
}

template <typename Work>
double cpu_milliseconds(const std::vector<Words>& modules, Work work) {
  const std::clock_t start = std::clock();
  for (const Words& words : modules) LW_ASSERT(work(words));
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Each section holds its instructions `copies` times, with ids of their own. That is well formed, but not valid.
Words repeated(const spirv::Module& module, uint32_t copies) {
  spirv::OperandDecoder decoder(module);
  std::array<Words, spirv::section_count + 1> parts;
  for (uint32_t copy = 0; copy < copies; ++copy) {
    const uint32_t offset = copy * module.id_bound();
    bool in_functions = false;
    module.for_each_instruction([&](const spirv::Instruction& instruction) {
      const spirv::Section section = spirv::section_of(instruction.opcode());
      if (copy > 0 && section == spirv::Section::memory_model) return;
      in_functions = in_functions || instruction.opcode() == spv::Op::OpFunction;
      Words& words = in_functions ? parts.back() : parts[static_cast<size_t>(section)];
      words.push_back(instruction.word_count() << spv::WordCountShift | static_cast<uint32_t>(instruction.opcode()));
      for (const spirv::Id id : {instruction.type(), instruction.result()}) {
        if (id != spirv::Id::none) words.push_back(spirv::number_of(id) + offset);
      }
      const size_t first = words.size();
      words.insert(words.end(), instruction.operands().begin(), instruction.operands().end());
      for (const spirv::Operand& operand : decoder.operands_of(instruction)) {
        if (operand.kind->form == spirv::OperandForm::id) words[first + operand.first] += offset;
      }
    });
  }
  Words words = {spv::MagicNumber, module.version(), 0, copies * module.id_bound(), 0};
  for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

struct Row {
  double speedup = 0;
  double nanoseconds_per_word = 0;
  double bytes_per_word = 0;
};

Row measure(std::string_view name, const std::vector<Words>& modules) {
  double ours = std::numeric_limits<double>::infinity();
  double theirs = ours;
  for (int round = 0; round < rounds; ++round) {
    const auto round_trip = [](const Words& words) { return spirv::write_binary(read_words(words)) == words; };
    ours = std::min(ours, cpu_milliseconds(modules, round_trip));
    theirs = std::min(theirs, cpu_milliseconds(modules, round_trip_by_spirv_tools));
  }
  double size = 0;
  double bytes = 0;
  for (const Words& words : modules) {
    const size_t before = heap_bytes();
    const spirv::Module held = read_words(words);
    bytes += static_cast<double>(heap_bytes() - before);
    size += static_cast<double>(words.size());
  }
  const Row row = {theirs / ours, ours * 1e6 / size, bytes / size};
  fmt::print("{:<16}{:>9.0f}{:>13.2f}{:>16.2f}{:>9.1f}{:>9.1f}{:>12.1f}\n", name, size, ours, theirs, row.speedup,
             row.nanoseconds_per_word, row.bytes_per_word);
  return row;
}

bool meets_goals() {
  std::vector<Words> modules;
  for (const test::CorpusModule& each : test::corpus_modules()) {
    Words words = spirv::write_binary(each.module);
    if (round_trip_by_spirv_tools(words)) modules.push_back(std::move(words));  // its grammar may be older
  }
  const spirv::Module largest = read_words(std::ranges::max(modules, {}, &Words::size));

  fmt::print("{:<16}{:>9}{:>13}{:>16}{:>9}{:>9}{:>12}\n", "", "words", "Lanewise ms", "SPIRV-Tools ms", "speedup",
             "ns/word", "bytes/word");
  std::vector<Row> rows = {measure(fmt::format("{} modules", modules.size()), modules)};
  for (const uint32_t copies : {1, 2, 5, 10}) {
    rows.push_back(measure(fmt::format("largest x {}", copies), {repeated(largest, copies)}));
  }
  return std::ranges::min(rows, {}, &Row::speedup).speedup >= least_speedup &&
         rows.back().nanoseconds_per_word <= most_growth * rows[1].nanoseconds_per_word &&
         rows.back().bytes_per_word <= most_growth * rows[1].bytes_per_word;
}

}  // namespace
}  // namespace lanewise

int main() {
  if (!std::filesystem::is_directory(lanewise::test::corpus_folder())) {
    fmt::print(stderr, "there is no {}: set LANEWISE_CORPUS\n", lanewise::test::corpus_folder().string());
    return 2;
  }
  if (lanewise::meets_goals()) return 0;
  fmt::print(stderr, "the speedup is under {}, or the cost of a word grows with the module\n", lanewise::least_speedup);
  return 1;
}
