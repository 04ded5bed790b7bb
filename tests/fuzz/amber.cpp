// Fuzzes AmberScript. A job that is small and names no file also runs, on the reference device.
#include <algorithm>

#include "amber/parse.h"
#include "back/reference/reference_device.h"
#include "base/files.h"
#include "fuzz/text_changes.h"
#include "job/amber/job.h"
#include "runtime/watchdog.h"

namespace {

using namespace lanewise;

bool names_file(const amber::Script& script) {
  const auto has_code = [](const amber::Shader& each) { return std::holds_alternative<amber::FileName>(each.code); };
  const auto has_data = [](const amber::Buffer& each) {
    return std::holds_alternative<amber::DataFile>(each.initializer);
  };
  return std::ranges::any_of(script.shaders, has_code) || std::ranges::any_of(script.buffers, has_data);
}

// A job may rightly ask for gigabytes, which would only be slow.
bool is_small(const amber::Script& script) {
  constexpr double most_elements = 1 << 16;
  constexpr uint32_t most_in_struct = 256;
  const auto is_small_member = [](const amber::Member& each) {
    return std::max({each.offset, each.array_stride, each.matrix_stride}) <= uint32_t{most_in_struct};
  };
  const auto is_small_struct = [&](const amber::Struct& each) {
    return each.stride <= most_in_struct && each.value_count <= most_in_struct &&
           std::ranges::all_of(each.members, is_small_member);
  };
  const auto is_small_buffer = [&](const amber::Buffer& each) {
    const auto [width, height, depth] = each.extent.value_or(std::array{each.size.value_or(0), 1U, 1U});
    return 1.0 * width * height * depth <= most_elements;
  };
  return std::ranges::all_of(script.structs, is_small_struct) && std::ranges::all_of(script.buffers, is_small_buffer);
}

void run_briefly(const job::Job& loaded) {
  DispatchControl control;
  const Watchdog watchdog(control, std::chrono::milliseconds(20));
  const auto save_picture = [](const std::string& ending, std::string_view) -> Result<std::string> { return ending; };
  test::succeeds(job::run_job(loaded, **reference::create_device({.threads = 1}),
                              {.control = &control, .print = [](std::string_view) {}, .save_picture = save_picture}));
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return test::change_text(data, size, most, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto source = make_source("a.amber", test::text_of(data, size));
  const Result<amber::Script> script = amber::parse(source);
  if (!script) {
    LW_ASSERT(script.error().to_string().starts_with("a.amber:"));
    return 0;
  }
  if (names_file(*script) || !is_small(*script)) return 0;
  const Result<job::Job> loaded = job::load_job(source, "");
  // Mistakes in shaders have targets of their own.
  if (!test::succeeds(loaded)) return test::discard_input;
  run_briefly(*loaded);
  return 0;
}
