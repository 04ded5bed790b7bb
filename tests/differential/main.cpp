// differential FIRST_SEED COUNT [--target CPU]: tries so many shaders, and writes each mismatch to seed-N.amber.
// differential FIRST_SEED COUNT --glslang: compares the two compilers in place of the two devices.
// differential SEED: prints that shader.
#include <cstdlib>

#include <fmt/core.h>

#include "base/files.h"
#include "differential/object_device.h"
#include "differential/program.h"
#include "differential/trial.h"

namespace {

int compare_compilers(uint64_t first, uint64_t count) {
  uint64_t failures = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const lanewise::Result<bool> agrees = lanewise::differential::agrees_with_glslang(seed);
    if (agrees.ok() && agrees.value()) continue;
    ++failures;
    fmt::print(stderr, "seed {}: {}\n", seed, agrees.ok() ? "the compilers differ" : agrees.error().to_string());
  }
  fmt::print("{} shaders, {} failed\n", count, failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  namespace differential = lanewise::differential;
  if (count == 4 && arguments[3] == std::string_view("--glslang")) {
    return compare_compilers(std::strtoull(arguments[1], nullptr, 10), std::strtoull(arguments[2], nullptr, 10));
  }
  const std::string target = count == 5 && arguments[3] == std::string_view("--target") ? arguments[4] : "";
  if (count != 2 && count != 3 && target.empty()) {
    fmt::print(stderr, "usage: differential FIRST_SEED COUNT [--target CPU | --glslang]\n       differential SEED\n");
    return 2;
  }
  const uint64_t first = std::strtoull(arguments[1], nullptr, 10);
  if (count == 2) {
    fmt::print("{}", differential::print(differential::generate(first)).glsl);
    return 0;
  }

  if (!differential::can_run_objects(target)) {
    fmt::print(stderr, "differential: this machine cannot run the target '{}'\n", target);
    return 2;
  }

  uint64_t runs = 0;
  uint64_t failures = 0;
  for (uint64_t seed = first; seed < first + std::strtoull(arguments[2], nullptr, 10); ++seed) {
    // After a crash, this line names the seed.
    fmt::print(stderr, "\rseed {}, after {} runs ", seed, runs);
    const auto findings = differential::try_seed(seed, {}, target);
    if (findings.ok()) runs += findings.value().runs;
    if (findings.ok() && findings.value().jobs.empty()) continue;
    ++failures;
    const std::string file = fmt::format("seed-{}.amber", seed);
    const lanewise::Result<> saved =
        findings.ok() ? lanewise::write_file(file, findings.value().jobs.front()) : findings.error();
    fmt::print(stderr, "\n{}\n", saved.ok() ? "the devices differ on " + file : saved.error().to_string());
  }
  fmt::print("\n{} runs, {} failed\n", runs, failures);
  return failures == 0 ? 0 : 1;
}
