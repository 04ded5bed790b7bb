// The shared library, as its users see it: through the two public headers and nothing else.
#include <atomic>
#include <cfenv>
#include <thread>

#include <gmock/gmock.h>

#include <lanewise/lanewise.hpp>

namespace lanewise::embed {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Module compute(const std::string& text, const Texts& options = {}) {
  return Module::from_text("s.comp", "#version 450\n" + text, options);
}

template <typename Work>
std::string failure_of(lanewise_failure expected, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.failure(), expected) << error.what();
    return error.what();
  }
  return "it succeeded";
}

std::string text_of(lanewise_error* error) {
  return failure_of(LANEWISE_BAD_INPUT, [&] { Error::throw_if(error); });
}

constexpr const char* scale = R"(layout(local_size_x_id = 0) in;
  layout(constant_id = 1) const float offset = 0;
  layout(binding = 0) readonly buffer Source { float from[]; };
  layout(binding = 1) buffer Target { float to[]; };
  layout(push_constant) uniform Settings { ivec2 factors; };
  void main() { to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x] * factors.x * factors.y + offset + EXTRA; })";

TEST(CApi, RunsOnTheCallersMemoryOnEachDevice) {
  const Module module = Module::from_words(compute(scale, {"-DEXTRA=100"}).words());
  for (const char* name : {"cpu", "reference", "vulkan"}) {
    Kernel kernel(Device(name), module, "main", {"0=2", "offset=0.5"});
    const std::vector<float> from = {1, 2, 3};
    std::vector<float> to(3);
    kernel.bind("from", from);
    kernel.bind("0.1", to);
    kernel.set("factors", {2, -3});
    kernel.dispatch(1);
    EXPECT_THAT(kernel.workgroup_size(), ElementsAre(2, 1, 1));
    EXPECT_THAT(to, ElementsAre(94.5, 88.5, 0)) << name;
  }
}

TEST(CApi, GivesEachDiagnosticItsPlace) {
  try {
    compute("void main() {\n  int x = y;\n}");
    FAIL();
  } catch (const Error& error) {
    const lanewise_diagnostic first = error.diagnostics().at(0);
    EXPECT_EQ(std::tuple(first.severity, std::string(first.file), first.line, first.column),
              std::tuple(LANEWISE_ERROR, "s.comp", 3U, 11U));
    EXPECT_THAT(error.what(), testing::StartsWith(std::string("s.comp:3:11: error: ") + first.message));
  }
}

TEST(CApi, NamesWhatIsWrongAndPrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Device device;
  const Module module = compute(scale, {"-DEXTRA=0"});
  Kernel kernel(device, module);
  const std::vector<float> fixed(4);
  const auto refusal = [](const auto& work) { return failure_of(LANEWISE_BAD_INPUT, work); };
  EXPECT_THAT(refusal([] { Module::from_file("missing.comp"); }), HasSubstr("missing.comp: error: cannot read it"));
  EXPECT_THAT(refusal([] { Module::from_words({1, 2, 3, 4, 5}); }), HasSubstr("SPIR-V"));
  EXPECT_THAT(refusal([] { Module::from_text("s.spv", ""); }), HasSubstr("is not text"));
  EXPECT_THAT(refusal([] { compute("", {"-O3"}); }), HasSubstr("there is no option '-O3'"));
  EXPECT_THAT(refusal([] { Device("abacus"); }), HasSubstr("no device named 'abacus'"));
  EXPECT_THAT(refusal([] { Device("cpu", 0, 24); }), HasSubstr("a power of two"));
  EXPECT_THAT(refusal([&] { Kernel(device, module, "", {"offset=x"}); }), HasSubstr("NAME=NUMBER"));
  EXPECT_THAT(refusal([&] { Kernel(device, module, "", {"gain=1"}); }), HasSubstr("no specialisation constant 'gain'"));
  EXPECT_THAT(refusal([&] { kernel.bind("too", fixed); }), HasSubstr("it has the storage buffer 'Target'"));
  EXPECT_THAT(refusal([&] { kernel.bind("to", fixed); }), HasSubstr("the memory is const"));
  EXPECT_THAT(refusal([&] { kernel.bind("from[1]", fixed); }), HasSubstr("has no element 1"));
  EXPECT_THAT(refusal([&] { kernel.bind("from[", fixed); }), HasSubstr("NAME[INDEX]"));
  EXPECT_THAT(refusal([&] { kernel.set("factors", 1); }), HasSubstr("factors"));
  kernel.set("factors", {1, 1});
  EXPECT_THAT(refusal([&] { kernel.dispatch(1); }), HasSubstr("nothing is bound to the storage buffer 'Source'"));
  const Module vertex = Module::from_text("s.vert", "#version 450\nvoid main() {}");
  EXPECT_THAT(failure_of(LANEWISE_UNSUPPORTED, [&] { Kernel(device, vertex); }), HasSubstr("only compute shaders"));
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
}

TEST(CApi, RefusesNullsAndClearsWhatItWouldHaveMade) {
  const Module module = compute("void main() {}");
  const Kernel kernel(Device(), module);
  lanewise_kernel* made = kernel.get();
  EXPECT_THAT(text_of(lanewise_kernel_create(nullptr, module.get(), nullptr, nullptr, &made)),
              HasSubstr("device is null"));
  EXPECT_EQ(made, nullptr);
  EXPECT_THAT(text_of(lanewise_device_open(nullptr, 0, 0, nullptr)), HasSubstr("is null"));
  EXPECT_THAT(text_of(lanewise_dispatch(nullptr, 1, 1, 1, nullptr)), HasSubstr("kernel is null"));
  EXPECT_THAT(text_of(lanewise_bind(kernel.get(), nullptr, nullptr, 0)), HasSubstr("name is null"));
  EXPECT_THAT(text_of(lanewise_set_floats(kernel.get(), "a", nullptr, 1)), HasSubstr("memory is null"));
  lanewise_kernel_free(nullptr);
  lanewise_error_free(nullptr);
}

TEST(CApi, SamplesAndStoresImages) {
  Kernel kernel(Device(), compute(R"(layout(local_size_x = 3) in;
    layout(binding = 0) uniform sampler2D source;
    layout(binding = 1, r32f) uniform writeonly image2D target;
    void main() {
      const int x = int(gl_LocalInvocationID.x);
      imageStore(target, ivec2(x, 0), 255 * textureLod(source, vec2(0.5 * x, 0.5), 0));
    })"));
  std::array<uint8_t, 2> source = {0, 255};
  std::array<float, 3> target = {};
  kernel.bind_image("target", {target.data(), "R32_SFLOAT", 3, 1, 1});
  kernel.bind_image("source", {source.data(), "R8_UNORM", 2, 1, 1}, LANEWISE_FILTER_LINEAR);
  kernel.dispatch(1);
  EXPECT_THAT(target, ElementsAre(0, 127.5, 255));
  kernel.bind_image("source", {source.data(), "R8_UNORM", 2, 1, 1}, LANEWISE_ADDRESS_REPEAT);
  kernel.dispatch(1);
  EXPECT_THAT(target, ElementsAre(0, 255, 0));

  const auto refusal = [&](const lanewise_image& image) {
    return text_of(lanewise_bind_image(kernel.get(), "source", &image, 0));
  };
  EXPECT_THAT(refusal({source.data(), "RGB", 1, 1, 1}), HasSubstr("there is no format 'RGB'"));
  EXPECT_THAT(refusal({source.data(), "R8_UNORM", 2, 0, 1}), HasSubstr("each must be at least 1"));
  EXPECT_THAT(text_of(lanewise_bind_image(kernel.get(), "source", nullptr, 0)), HasSubstr("needs an image"));
}

// The shader's first message shows that it is running.
TEST(CApi, CancelsADispatchThatWouldNeverEnd) {
  const Module module = compute(R"(#extension GL_EXT_debug_printf : require
    layout(binding = 0) volatile buffer B { uint v[]; };
    void main() { debugPrintfEXT("from %u", v[0]); while (v[0] != 1) v[1] += 2; })");
  for (const char* name : {"cpu", "reference"}) {
    Kernel kernel(Device(name), module);
    std::array<uint32_t, 2> words = {7};
    kernel.bind("v", words);
    std::atomic<bool> is_running = false;
    const auto listen = [](void* flag, const char* message) {
      EXPECT_STREQ(message, "from 7");
      *static_cast<std::atomic<bool>*>(flag) = true;
    };
    lanewise_listen(kernel.get(), listen, &is_running);
    const Stop stop;
    const std::jthread canceller([&] {
      while (!is_running) std::this_thread::yield();
      stop.cancel();
    });
    for (int turn = 0; turn < 2; ++turn) {
      EXPECT_THAT(failure_of(LANEWISE_CANCELLED, [&] { kernel.dispatch(1, 1, 1, &stop); }), HasSubstr("stopped"));
    }
    lanewise_listen(kernel.get(), nullptr, nullptr);
    words[0] = 1;
    kernel.dispatch(1);
  }
}

TEST(CApi, IsSafeFromSeveralThreads) {
  constexpr uint32_t thread_count = 4;
  constexpr uint32_t turns = 50;
  const Module module = compute(R"(layout(local_size_x = 8) in;
    layout(constant_id = 0) const uint step = 1;
    layout(binding = 0) buffer B { uint v[]; };
    void main() { v[gl_GlobalInvocationID.x] += step; })");
  for (const char* name : {"cpu", "reference", "vulkan"}) {
    const Device device(name);
    Kernel common(device, module);
    std::vector<uint32_t> counts(64);
    common.bind("v", counts);
    std::vector<std::jthread> threads;
    for (uint32_t step = 0; step < thread_count; ++step) {
      threads.emplace_back([&, step] {
        Kernel own(device, module, "", {"step=" + std::to_string(step)});
        std::vector<uint32_t> sums(64);
        own.bind("v", sums);
        for (uint32_t turn = 0; turn < turns; ++turn) own.dispatch(8), common.dispatch(8);
        EXPECT_THAT(sums, testing::Each(step * turns)) << name;
      });
    }
    threads.clear();
    EXPECT_THAT(counts, testing::Each(thread_count * turns)) << name;
  }
}

TEST(CApi, NeitherUsesNorChangesTheCallersRounding) {
  std::fesetround(FE_UPWARD);
  Kernel kernel(Device(), compute("layout(binding = 0) buffer B { float v[]; }; void main() { v[0] += v[1]; }"));
  std::array values = {1.0F, 0x1p-30F};
  kernel.bind("v", values);
  kernel.dispatch(1);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(values[0], 1);
}

}  // namespace
}  // namespace lanewise::embed
