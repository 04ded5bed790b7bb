// Fuzzes both CPU devices with valid modules, which come as SPIR-V's words or as GLSL.
//
// The results may differ, since most of these shaders have races or undefined values. But each device must refuse the
// module or run it, stop when asked to, and stay inside what is bound.
#include <lanewise/spirv/io.h>

#include "back/cpu/cpu_device.h"
#include "back/reference/reference_device.h"
#include "base/files.h"
#include "front/glsl/compile.h"
#include "fuzz/devices/guarded_bindings.h"
#include "fuzz/devices/instruction_changes.h"
#include "fuzz/fuzzer.h"
#include "fuzz/glsl_changes.h"
#include "runtime/watchdog.h"

namespace lanewise::test {
namespace {

bool is_binary(std::string_view input) { return input.starts_with("\x03\x02\x23\x07"); }

Result<spirv::Module> valid_module(std::string_view input) {
  spirv::Module module = LW_TRY(is_binary(input) ? spirv::read_binary(std::as_bytes(std::span(input)))
                                                 : glsl::compile(make_source("a.comp", input)));
  LW_TRY(spirv::validate(module));
  return module;
}

std::string text_of_words(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

// Making machine code takes far longer than validating, so each input has several changes, each known to be valid.
std::string changed_input(std::string input, size_t most, std::mt19937& random) {
  Result<spirv::Module> module = valid_module(input);
  if (!module) return input;
  const bool is_by_instruction = is_binary(input) || random() % 4 == 0;
  int wanted = 1 + random() % (is_by_instruction ? 12 : 4);
  for (int tries = is_by_instruction ? 40 : 12; tries > 0 && wanted > 0; --tries) {
    std::string changed = is_by_instruction ? text_of_words(with_changed_instruction(*module, random))
                                            : with_changed_tokens(input, random);
    if (changed == input || changed.size() > most) continue;
    if (Result<spirv::Module> next = valid_module(changed)) {
      module = std::move(next);
      input = std::move(changed);
      --wanted;
    }
  }
  return input;
}

void run_briefly(Device& device, const spirv::Module& module, std::mt19937 random) {
  const Result<std::unique_ptr<Kernel>> made = device.create_kernel(module, {.subgroup_size = 4U << random() % 5});
  if (!succeeds(made)) return;
  Kernel& kernel = **made;
  const GuardedBindings guarded(kernel, random);
  if (!succeeds(kernel.make_ready(guarded.bindings()))) return;

  DispatchControl control;
  const Watchdog watchdog(control, std::chrono::milliseconds(20));
  const auto up_to = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
  const Dispatch dispatch = {{up_to(5), up_to(2), up_to(2)}, &control, [](std::string_view) {}};
  succeeds(kernel.dispatch(guarded.bindings(), dispatch));
  LW_ASSERT(guarded.are_guards_whole());
}

std::unique_ptr<Device> any_fast_device(std::mt19937& random) {
  constexpr const char* targets[] = {"native", "x86-64-v2", "x86-64-v3"};
  for (;;) {
    const cpu::CodeOptions code = {.target = targets[random() % std::size(targets)],
                                   .width = random() % 2 == 0 ? 0 : 1U << random() % 6,
                                   .uses_cache = false};
    if (auto device = cpu::create_device({.threads = 1}, code)) return std::move(device).value();
  }
}

}  // namespace
}  // namespace lanewise::test

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  using namespace lanewise::test;
  std::mt19937 random(seed);
  return put_input(changed_input(std::string(text_of(data, size)), most, random), data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lanewise::test;
  const std::string_view input = text_of(data, size);
  const auto module = valid_module(input);
  if (!module) return discard_input;
  // All choices follow from the input, so that a failure repeats.
  std::mt19937 random(std::hash<std::string_view>()(input));
  run_briefly(**lanewise::reference::create_device({.threads = 1}), *module, random);
  const std::unique_ptr<lanewise::Device> fast = any_fast_device(random);
  run_briefly(*fast, *module, random);
  return 0;
}
