// Fuzzes the assembler.
#include "base/files.h"
#include "fuzz/exercise.h"
#include "fuzz/text_changes.h"

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return lanewise::test::change_text(data, size, most, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto module = lanewise::spirv::read_text(lanewise::make_source("a.spvasm", text));
  if (module) {
    lanewise::test::exercise_module(*module);
  } else {
    LW_ASSERT(module.error().to_string().starts_with("a.spvasm:"));
  }
  return 0;
}
