// Fuzzes the GLSL front end. What it accepts must validate.
#include "base/error.h"
#include "base/files.h"
#include "front/glsl/compile.h"
#include "fuzz/fuzzer.h"
#include "fuzz/glsl_changes.h"

using namespace lanewise;

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  return test::put_input(test::with_changed_tokens(std::string(test::text_of(data, size)), random), data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto source = make_source("a.glsl", text);
  constexpr std::array<spirv::TargetEnv, 4> envs = {{{0, 0}, {1, 3}, {2, 5}, {3, 6}}};
  for (const auto stage :
       {spv::ExecutionModel::GLCompute, spv::ExecutionModel::Fragment, spv::ExecutionModel::Vertex}) {
    const auto module =
        glsl::compile(source, {.stage = stage, .env = envs[size % 4], .has_debug_info = size / 4 % 3 == 0});
    if (!module) {
      LW_ASSERT(!module.error().to_string().empty());
      continue;
    }
    const Result<> valid = spirv::validate(*module);
    if (valid) break;
    fmt::print(stderr, "{}", valid.error().to_string());
    std::abort();
  }
  return 0;
}
