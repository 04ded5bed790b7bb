// Times the example scripts beside the same kernels in GLSL. README.md has the method.
#include <algorithm>
#include <random>

#include <fmt/core.h>

#include <lanewise/script.h>

#include "support/results.h"

namespace lanewise {
namespace {

using test::must;

constexpr uint32_t width = 2048;
constexpr uint32_t height = 1024;
constexpr uint32_t cells = width * height;
constexpr int rounds = 40;
constexpr double most_slowdown = 1.3;

using Work = std::function<void()>;

Script example(const std::string& name) { return must(Script::load(LANEWISE_SOURCE_DIR "/examples/" + name + ".rs")); }

// Its buffers are in the order of their bindings.
Shader twin(const std::string& name, const std::vector<std::span<std::byte>>& buffers) {
  Shader shader = must(Shader::load(LANEWISE_SOURCE_DIR "/bench/scripts.glsl", {.defines = {name}}));
  for (uint32_t binding = 0; binding < buffers.size(); ++binding) must(shader.bind(0, binding, buffers[binding]));
  must(shader.set("width", width));
  must(shader.set("height", height));
  return shader;
}

Allocation noise(Script& script, uint32_t cell_bytes, uint32_t rows = height) {
  const Allocation made = must(script.allocate(cell_bytes, width, rows));
  std::ranges::generate(made.as<uint32_t>(), std::minstd_rand());
  return made;
}

// Both sides write `result`, and must agree on each byte of it to within one.
bool race(std::string_view name, std::span<std::byte> result, const Work& script, const Work& glsl) {
  std::array<double, 2> best = {1e9, 1e9};
  std::array<std::vector<std::byte>, 2> results;
  for (int turn = 0; turn < 2 * rounds; ++turn) {
    std::ranges::fill(result, std::byte());
    const auto start = std::chrono::steady_clock::now();
    (turn % 2 == 0 ? script : glsl)();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    best[turn % 2] = std::min(best[turn % 2], time.count());
    if (turn < 2) results[turn].assign(result.begin(), result.end());
  }
  const auto is_near = [](std::byte a, std::byte b) {
    return std::abs(static_cast<int>(a) - static_cast<int>(b)) <= 1;
  };
  const bool agree = std::ranges::equal(results[0], results[1], is_near);
  fmt::print("| `{}.rs` | {:.2f} | {:.2f} | {:.2f} |{}\n", name, best[0], best[1], best[0] / best[1],
             agree ? "" : " they differ");
  return agree && best[0] <= most_slowdown * best[1];
}

void over_picture(Shader& shader) { must(shader.dispatch(width / 64, height)); }

bool saturate() {
  Script script = example("saturate");
  const Allocation from = noise(script, 4), to = noise(script, 4);
  must(script.set("amount", 1.4));
  Shader shader = twin("SATURATE", {from.bytes, to.bytes, must(script.global("amount"))});
  return race(
      "saturate", to.bytes, [&] { must(script.launch("saturate", {from}, to)); }, [&] { over_picture(shader); });
}

bool gaussian() {
  Script script = example("gaussian");
  const Allocation from = noise(script, 4), between = noise(script, 16), to = noise(script, 4);
  std::vector<float> settings = {6};
  for (int i = -6; i <= 6; ++i) settings.push_back(std::exp(static_cast<float>(-i * i) / 18) / 7.2962F);
  const auto weights = std::as_writable_bytes(std::span(settings));
  Shader across = twin("ACROSS", {from.bytes, between.bytes, weights});
  Shader down = twin("DOWN", {between.bytes, to.bytes, weights});
  return race(
      "gaussian", to.bytes, [&] { must(script.invoke("blur", {from, to, 6})); },
      [&] { over_picture(across), over_picture(down); });
}

bool convolve() {
  Script script = example("convolve");
  const Allocation from = noise(script, 4), to = noise(script, 4);
  must(script.bind("source", from));
  must(script.set("weights", {0, -1, 0, -1, 5, -1, 0, -1, 0}));
  Shader shader = twin("CONVOLVE", {from.bytes, to.bytes, must(script.global("weights"))});
  return race("convolve", to.bytes, [&] { must(script.launch("root", {}, to)); }, [&] { over_picture(shader); });
}

bool histogram() {
  Script script = example("histogram");
  const Allocation from = noise(script, 4), counts = must(script.allocate(4, 256));
  must(script.bind("counts", counts));
  Shader shader = twin("HISTOGRAM", {from.bytes, counts.bytes});
  return race(
      "histogram", counts.bytes, [&] { must(script.launch("count", {from}, {})); }, [&] { over_picture(shader); });
}

bool yuv() {
  Script script = example("yuv");
  const Allocation from = noise(script, 1, height * 3 / 2), to = noise(script, 4);
  must(script.bind("frame", from));
  Shader shader = twin("YUV", {from.bytes, to.bytes});
  return race("yuv", to.bytes, [&] { must(script.launch("to_rgb", {}, to)); }, [&] { over_picture(shader); });
}

Allocation reals(Script& script) {
  const Allocation made = noise(script, 4);
  for (uint32_t index = 0; index < cells; ++index)
    made.as<float>()[index] = static_cast<float>(made.as<uint32_t>()[index] % 100'000);
  return made;
}

bool range() {
  constexpr uint32_t groups = 128;
  Script script = example("range");
  const Allocation from = reals(script), partial = must(script.allocate(8, 2 * groups)),
                   to = must(script.allocate(8, 1));
  Shader shader = twin("RANGE", {from.bytes, partial.bytes});
  const auto in_glsl = [&] {
    must(shader.dispatch(groups));
    const auto [least, most] = std::ranges::minmax(partial.as<float>());
    std::ranges::copy(std::array{least, most}, to.as<float>().begin());
  };
  return race("range", to.bytes, [&] { must(script.launch("range", {from}, to)); }, in_glsl);
}

bool normalize() {
  Script script = example("normalize");
  const Allocation from = reals(script), to = noise(script, 4);
  const Allocation peak = must(script.allocate(4, 1)), scale = must(script.allocate(4, 1));
  Shader measure = twin("MEASURE", {from.bytes, peak.bytes});
  Shader apply = twin("APPLY", {from.bytes, to.bytes, scale.bytes});
  const auto in_glsl = [&] {
    peak.as<int>()[0] = 1;
    over_picture(measure);
    scale.as<float>()[0] = 1 / static_cast<float>(peak.as<int>()[0]);
    over_picture(apply);
  };
  return race("normalize", to.bytes, [&] { must(script.invoke("normalise", {from, to})); }, in_glsl);
}

}  // namespace
}  // namespace lanewise

int main() {
  using namespace lanewise;
  fmt::print("| Script | RenderScript, ms | GLSL, ms | Ratio |\n");
  bool all_met = true;
  for (const auto meets_goal : {saturate, gaussian, convolve, histogram, range, yuv, normalize})
    all_met &= meets_goal();
  return all_met ? 0 : 1;
}
