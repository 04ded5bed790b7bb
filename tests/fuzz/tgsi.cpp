// Fuzzes the TGSI front end. What it accepts must validate.
#include "base/error.h"
#include "base/files.h"
#include "front/tgsi/compile.h"
#include "fuzz/text_changes.h"

using namespace lanewise;

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return test::change_text(data, size, most, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  constexpr std::array<spirv::TargetEnv, 4> envs = {{{0, 0}, {1, 3}, {2, 5}, {3, 6}}};
  const auto module = tgsi::compile(make_source("a.tgsi", text), {.env = envs[size % 4]});
  const Result<> valid = module ? spirv::validate(*module) : module.error();
  // An error with no column is a mistake of the front end's own, which the builder has caught.
  if (valid || (!module && module.error().diagnostics.front().location.column != 0)) return 0;
  fmt::print(stderr, "{}", valid.error().to_string());
  std::abort();
}
