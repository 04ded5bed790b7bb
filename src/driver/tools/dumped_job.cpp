#include "driver/tools/dumped_job.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "base/files.h"
#include "exec/tally.h"
#include "spirv/bits.h"
#include "spirv/scalar_text.h"

namespace lanewise::driver {
namespace {

namespace fs = std::filesystem;

// No separator, no leading dot or dash, and nothing that a shell or a job would read as more than text.
std::string file_stem_of(std::string_view name) {
  constexpr size_t longest = 100;
  std::string stem(name.substr(0, longest));
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
  };
  for (char& letter : stem) {
    if (!is_plain(letter) && (letter != '-' || &letter == stem.data())) letter = '_';
  }
  return stem;
}

std::string in_quotes(std::string_view name) {
  std::string text = "\"";
  for (const char letter : exec::printable(name))
    text += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return text + '"';
}

fs::path job_beside(fs::path data_folder) { return data_folder += ".amber"; }

// Making the folder claims the name, against other threads and processes.
Result<fs::path> claim_data_folder(const fs::path& parent, const std::string& stem) {
  for (uint64_t copy = 1;; ++copy) {
    const fs::path folder = parent / (copy == 1 ? stem : fmt::format("{}.{}", stem, copy));
    std::error_code problem;
    if (!fs::exists(job_beside(folder), problem) && fs::create_directory(folder, problem)) return folder;
    if (problem && problem != std::errc::file_exists)
      return error(in_file(folder.string()), "cannot make it: {}", problem.message());
  }
}

Result<std::string> attach_line(const KernelRecipe& recipe) {
  const std::string& entry = recipe.options.entry;
  if (entry != exec::printable(entry)) return unsupported({}, "the name of its entry point has a control character");
  return fmt::format("  ATTACH shader ENTRY_POINT {}\n", in_quotes(entry));
}

// Empty if the shader has none.
std::string push_constant_line(const Kernel& kernel, Buffer given) {
  const spirv::Module& module = kernel.module();
  const spirv::Id variable = kernel.entry_point().push_constants;
  if (variable == spirv::Id::none) return "";
  const spirv::Layout layout(module, module.at(module.at(variable).type()).id_operand(1), spirv::Packing::decorated);
  std::vector<uint32_t> words((std::clamp<uint64_t>(layout.size(), 1, given.size()) + 3) / 4);
  std::memcpy(words.data(), given.data(), std::min(4 * words.size(), given.size()));
  std::string line = "BUFFER constants DATA_TYPE uint32 DATA";
  for (size_t index = 0; index < words.size(); ++index)
    line += fmt::format("{}{:#010x}", index % 8 == 0 ? "\n  " : " ", words[index]);
  return line + "\nEND\n";
}

bool has_normalized_channels(const JobStore& store) {
  const Channel& red = store.format.channels[0];
  return store.kind != JobStore::Kind::buffer && (red.bits == 8 || red.bits == 16) && !store.format.has_stencil &&
         (red.encoding == Encoding::unorm || red.encoding == Encoding::snorm || red.encoding == Encoding::srgb);
}

// The root mean square error that rounding on another device may cause, measured by the values that changed. It is 0
// where the bytes must be the same.
double tolerance_for(const JobStore& store, std::span<const std::byte> before, std::span<const std::byte> after) {
  const bool is_normalized = has_normalized_channels(store);
  if (!is_normalized && store.float_bits == 0) return 0;
  const size_t width = (is_normalized ? store.format.channels[0].bits : store.float_bits) / 8;
  const double share = width == 2 ? 1e-2 : width == 4 ? 1e-4 : 1e-9;
  const bool has_changed = !std::ranges::equal(before, after);
  double squares = 0;
  for (size_t offset = 0; offset < after.size(); offset += width) {
    uint64_t bits = 0;
    std::memcpy(&bits, &after[offset], width);
    const double allowed =
        is_normalized ? 0.5
                      : share * spirv::scalar_as_double({spirv::ScalarKind::floating_point, store.float_bits}, bits);
    if (!std::isfinite(allowed)) return 0;
    if (!has_changed || std::memcmp(&before[offset], &after[offset], width) != 0) squares += allowed * allowed;
  }
  return std::isfinite(squares) ? std::sqrt(squares * static_cast<double>(width) / static_cast<double>(after.size()))
                                : 0;
}

}  // namespace

DumpedJob::DumpedJob(fs::path data_folder, JobData data)
    : data_folder_(std::move(data_folder)), data_(std::move(data)) {}

Result<DumpedJob> DumpedJob::save(const fs::path& folder, const Subject& subject) {
  if (has_device_pointers(subject.kernel.module()))
    return unsupported({}, "it uses buffer device addresses, which a job cannot hold");
  JobData data = LW_TRY(JobData::of(subject.kernel, subject.bindings));
  const std::string stem = fmt::format("{}-{}", file_stem_of(subject.pipeline), subject.number);
  DumpedJob job(LW_TRY(claim_data_folder(folder, stem)), std::move(data));
  const Result<> saved = job.save_inputs(subject);
  if (saved) return job;
  std::error_code ignored;
  fs::remove_all(job.data_folder_, ignored);
  return saved.error();
}

Result<> DumpedJob::save_inputs(const Subject& subject) {
  const std::string attachment = LW_TRY(attach_line(subject.recipe));
  const std::vector<uint32_t> words = spirv::write_binary(subject.kernel.module());
  text_ = fmt::format("#!amber\n# Dispatch {} of the pipeline {}, saved by lanewise exec.\n\n", subject.number,
                      in_quotes(subject.pipeline));
  text_ += fmt::format("SHADER compute shader SPIRV-BIN FILE {}\n\n",
                       LW_TRY(save_file("shader.spv", std::as_bytes(std::span(words)))));
  for (const JobStore& store : data_.stores()) {
    const std::string contents =
        store.memory.empty() ? "FILL 0" : "FILE BINARY " + LW_TRY(save_file(store.name + ".bin", store.contents()));
    text_ += fmt::format("{} {}\n", store.declaration(store.name), contents);
  }
  const std::string constants = push_constant_line(subject.kernel, subject.bindings.push_constants);
  text_ += fmt::format("{}{}\nPIPELINE compute pipeline\n{}", data_.sampler_lines(), constants, attachment);
  text_ += fmt::format("  SUBGROUP shader\n    REQUIRED_SIZE {}\n  END\n", subject.recipe.options.subgroup_size);
  text_ += data_.bind_lines();
  if (!constants.empty()) text_ += "  BIND BUFFER constants AS push_constant\n";
  text_ += fmt::format("END\n\nRUN pipeline {} {} {}\n", subject.groups[0], subject.groups[1], subject.groups[2]);
  return save_text();
}

Result<> DumpedJob::add_expectations() {
  for (const JobStore& store : data_.stores()) {
    if (!store.is_written) continue;
    const std::vector<std::byte> before = LW_TRY(read_file(data_folder_ / (store.name + ".bin")));
    const std::vector<std::byte> after = store.contents();
    if (before.size() != after.size()) return error(in_file(data_folder_.string()), "its files were changed meanwhile");
    const std::string expected = store.name + "_expected";
    text_ +=
        fmt::format("\n{} FILE BINARY {}\n", store.declaration(expected), LW_TRY(save_file(expected + ".bin", after)));
    const double tolerance = tolerance_for(store, before, after);
    text_ += tolerance == 0
                 ? fmt::format("EXPECT {} EQ_BUFFER {}\n", store.name, expected)
                 : fmt::format("EXPECT {} RMSE_BUFFER {} TOLERANCE {:.2e}\n", store.name, expected, tolerance);
  }
  return save_text();
}

Result<std::string> DumpedJob::save_file(const std::string& name, std::span<const std::byte> bytes) const {
  LW_TRY(write_file(data_folder_ / name, bytes));
  return in_quotes((data_folder_.filename() / name).string());
}

Result<> DumpedJob::save_text() const { return write_file(job_beside(data_folder_), text_); }

}  // namespace lanewise::driver
