#include <fmt/format.h>
#include <gtest/gtest.h>

#include "job/amber/bench.h"
#include "job/amber/fake_device.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

const std::string assembly = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 8 1 1
OpDecorate %scale SpecId 1
%void = OpTypeVoid
%float = OpTypeFloat 32
%scale = OpSpecConstant %float 1
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
OpReturn
OpFunctionEnd
)";

const std::string shader = "SHADER compute s SPIRV-ASM\n" + assembly + "END\n";

// A job that runs the pipeline 'p' once.
std::string job_with(const std::string& declarations, const std::string& inside_pipeline) {
  return shader + declarations + "\nPIPELINE compute p\nATTACH s " + inside_pipeline + "\nEND\nRUN p 1 2 3\n";
}

std::string message_of(const Result<job::RunSummary>& result) { return result.error().diagnostics.at(0).message; }

uint32_t minor_version(const Result<job::Job>& job) {
  return spirv::write_binary(job.value().shaders.at(0).module).at(1) >> 8 & 0xFF;
}

TEST(LoadJob, ChoosesTheVersionOfSpirv) {
  const std::string glsl = "GLSL\n#version 450\nvoid main() {}\nEND";
  const job::JobOptions newest = {.env = spirv::TargetEnv()};
  EXPECT_EQ(minor_version(job_of(shader)), 3U);
  EXPECT_EQ(minor_version(job_of(shader + "DEVICE_EXTENSION VK_KHR_spirv_1_4")), 4U);
  EXPECT_EQ(minor_version(job_of("SHADER compute s " + glsl)), 5U);
  EXPECT_EQ(minor_version(job_of(shader, {}, newest)), 6U);
  EXPECT_EQ(minor_version(job_of("SHADER compute s SPIRV-ASM TARGET_ENV spv1.0\n" + assembly + "END", {}, newest)), 0U);
}

TEST(LoadJob, TakesAShaderInEveryForm) {
  const std::vector<uint32_t> words = spirv::write_binary(must(job_of(shader)).shaders.at(0).module);
  const std::span bytes(reinterpret_cast<const uint8_t*>(words.data()), 4 * words.size());
  const ScratchFolder folder;
  folder.write("s.spvasm", assembly);
  must(write_file(folder.path() / "s.spv", std::as_bytes(bytes)));

  for (const std::string& text :
       {fmt::format("SHADER compute s SPIRV-HEX\n{:#04x}\nEND", fmt::join(bytes, " ")),
        std::string("SHADER compute s SPIRV-BIN FILE s.spv"), std::string("SHADER compute s SPIRV-ASM FILE s.spvasm"),
        "VIRTUAL_FILE \"v\"\n" + assembly + "END\nSHADER compute s SPIRV-ASM VIRTUAL_FILE v"}) {
    EXPECT_EQ(spirv::write_binary(must(job_of(text, folder.path())).shaders.at(0).module), words) << text;
  }
}

TEST(LoadJob, AMistakeInAShaderIsAtItsLineOfTheJob) {
  for (const char* text : {"GLSL\n#version 450\nvoid main() { x = 1; }\nEND", "SPIRV-HEX\n03 02\n23 107\nEND",
                           "SPIRV-ASM\nOpCapability Shader\nOpNonsense\nEND"}) {
    EXPECT_TRUE(error_of(job_of(std::string("SHADER compute s ") + text)).starts_with("job:4:")) << text;
  }
}

TEST(LoadJob, NamesWhatIsNotOffered) {
  const Result<job::Job> job = job_of("DEVICE_FEATURE shaderInt64\nDEVICE_FEATURE geometryShader");
  EXPECT_EQ(error_of(job), "job:3:16: error: the feature 'geometryShader' is not supported");
  EXPECT_EQ(job.error().failure, Failure::unsupported);
  EXPECT_EQ(job_of("DEVICE_EXTENSION VK_KHR_ray_query").error().failure, Failure::unsupported);
  EXPECT_EQ(job_of("SHADER geometry g GLSL\nvoid main() {}\nEND").error().failure, Failure::unsupported);
}

TEST(RunJob, RunsCommandsInOrderFromFreshBuffers) {
  const job::Job job = must(job_of(job_with("BUFFER b DATA_TYPE uint8 DATA 1 END\nBUFFER saved FORMAT R8_UINT",
                                            "\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0") +
                                   "COPY b TO saved\nREPEAT 3\nRUN p 4 1 1\nEND\n"
                                   "EXPECT saved IDX 0 EQ 2\nEXPECT b IDX 0 EQ 16"));
  for (int run = 0; run < 2; ++run) {
    FakeDevice device;
    device.on_dispatch = [](const Bindings& bindings) { bindings.at(0, 0)[0].buffer[0] <<= 1; };
    const job::RunSummary summary = must(job::run_job(job, device));
    EXPECT_EQ(summary.dispatches, 4U);
    EXPECT_EQ(summary.expectations, 2U);
    EXPECT_EQ(device.dispatches.at(0), (std::array<uint32_t, 3>{1, 2, 3}));
  }
}

TEST(RunJob, BindsEveryKindOfDescriptor) {
  const job::Job job = must(job_of(job_with(R"(
    BUFFER b DATA_TYPE uint8 SIZE 16 SERIES_FROM 0 INC_BY 1
    IMAGE i DATA_TYPE vec2<float> MIP_LEVELS 3 DIM_2D WIDTH 8 HEIGHT 4 FILL 0
    SAMPLER smooth MIN_FILTER linear ADDRESS_MODE_W clamp_to_border BORDER_COLOR int_opaque_white \
        COMPARE on COMPARE_OP greater)",
                                            R"(
    BIND BUFFER b AS push_constant
    BIND BUFFER_ARRAY b b AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 0 4 \
        DESCRIPTOR_OFFSET 2 8 DESCRIPTOR_RANGE 3 -1
    BIND BUFFER b AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 1
    BIND BUFFER i AS combined_image_sampler SAMPLER smooth DESCRIPTOR_SET 1 BINDING 0 BASE_MIP_LEVEL 1)")));
  FakeDevice device;
  device.on_dispatch = [](const Bindings& bindings) {
    EXPECT_EQ(bindings.push_constants.size(), 16U);
    const std::span<const Descriptor> array = bindings.at(0, 0);
    EXPECT_EQ(std::pair(array[0].buffer[0], array[0].buffer.size()), std::pair(std::byte{2}, size_t{3}));
    EXPECT_EQ(std::pair(array[1].buffer[0], array[1].buffer.size()), std::pair(std::byte{12}, size_t{4}));
    EXPECT_EQ(bindings.at(0, 1)[0].image->format, format_named("R8_UINT"));
    EXPECT_EQ(bindings.at(0, 1)[0].image->levels[0].width, 16U);

    const Descriptor& combined = bindings.at(1, 0)[0];
    EXPECT_EQ(combined.image->format, format_named("R32G32_SFLOAT"));
    EXPECT_EQ(combined.image->levels[0].width, 4U);
    EXPECT_EQ(*combined.sampler,
              (Sampler{.minify = Filter::linear,
                       .address = {AddressMode::repeat, AddressMode::repeat, AddressMode::clamp_to_border},
                       .border = BorderColor::opaque_white,
                       .compare = CompareOp::greater,
                       .max_lod = 1}));
  };
  EXPECT_EQ(must(job::run_job(job, device)).dispatches, 1U);
}

TEST(RunJob, RefusesBindingsThatCannotWork) {
  const auto binding = [](const std::string& use, const std::string& options = "") {
    return message_of(run_text(job_with("BUFFER b DATA_TYPE float SIZE 2 FILL 0",
                                        "\nBIND BUFFER b AS " + use + " DESCRIPTOR_SET 0 BINDING 0 " + options)));
  };
  EXPECT_EQ(binding("storage", "DESCRIPTOR_OFFSET 4 DESCRIPTOR_RANGE 8"),
            "the binding reaches byte 11 of 'b', which has 8 bytes");
  EXPECT_EQ(binding("storage_image"), "'b' has no width and height; declare it with IMAGE");
}

TEST(RunJob, NamesWhatTheShaderWantsButLacks) {
  const std::string start = R"(SHADER compute s GLSL
    #version 450
    layout(binding = 2) buffer Totals { int sum; } totals;
    void main() { totals.sum = 1; }
    END
    IMAGE i FORMAT R8_UNORM WIDTH 1
    PIPELINE compute p
    ATTACH s
  )";
  EXPECT_EQ(error_of(run_text(start + "END\nRUN p 1 1 1")),
            "job:8:22: error: nothing is bound to the storage buffer 'totals' at set 0, binding 2");
  EXPECT_EQ(message_of(run_text(start + "BIND BUFFER i AS storage_image DESCRIPTOR_SET 0 BINDING 2\nEND\nRUN p 1 1 1")),
            "something of another kind is bound to the storage buffer 'totals' at set 0, binding 2");
}

TEST(RunJob, RefusesBuffersThatDoNotSuitTheirBlocks) {
  const auto bound = [](int floats, const std::string& use) {
    return run_text(fmt::format(R"(SHADER compute s GLSL
      #version 450
      layout(binding = 0) buffer B {{ float first, list[4], unused; }} b;
      void main() {{ b.list[3] = b.first; }}
      END
      BUFFER b DATA_TYPE float SIZE {} FILL 0
      PIPELINE compute p
      ATTACH s
      BIND BUFFER b AS {} DESCRIPTOR_SET 0 BINDING 0
      END
      RUN p 1 1 1)",
                                floats, use));
  };
  EXPECT_TRUE(bound(2, "storage").ok());
  EXPECT_EQ(
      message_of(bound(1, "storage")),
      "the storage buffer 'b' at set 0, binding 0 has 4 bytes, but the shader uses 'list', which ends at byte 20");
  EXPECT_EQ(message_of(bound(6, "uniform")), "the storage buffer 'b' at set 0, binding 0 must be bound AS storage");
}

TEST(RunJob, BuildsAKernelOnceForEachSpecialization) {
  const job::Job job = must(job_of(job_with("", "SPECIALIZE 1 AS float 2") + R"(
    DERIVE_PIPELINE same FROM p
    END
    DERIVE_PIPELINE other FROM p
      ATTACH s SPECIALIZE 1 AS float 0.5
    END
    RUN same 1 1 1
    RUN other 1 1 1)"));
  FakeDevice device;
  must(job::run_job(job, device));
  ASSERT_EQ(device.kernels.size(), 2U);
  EXPECT_EQ(device.kernels[0].specialization.at(1), 0x40000000U);
  EXPECT_EQ(device.kernels[1].specialization.at(1), 0x3F000000U);
  EXPECT_EQ(message_of(run_text(job_with("", "SPECIALIZE 1 AS double 2"))),
            "constant 1 is of type float, but this value has 64 bits");
}

TEST(RunJob, ARequiredSubgroupSizeWinsOverTheUsers) {
  const auto size_with = [](const std::string& setting) {
    FakeDevice device;
    must(job::run_job(must(job_of(job_with("", "\nSUBGROUP s\n" + setting + "\nEND"))), device, {.subgroup_size = 8}));
    return device.kernels.at(0).subgroup_size;
  };
  EXPECT_EQ(size_with("FULLY_POPULATED on"), 8U);
  EXPECT_EQ(size_with("REQUIRED_SIZE 16"), 16U);
  EXPECT_EQ(size_with("REQUIRED_SIZE MIN"), 4U);
  EXPECT_EQ(size_with("REQUIRED_SIZE MAX"), 64U);
}

TEST(RunJob, StopsBetweenCommands) {
  DispatchControl control;
  FakeDevice device;
  device.on_dispatch = [&](const Bindings&) { control.stop_requested = 1; };
  const job::Job job = must(job_of(job_with("", "") + "REPEAT 4000000000\nRUN p 1 1 1\nEND"));
  EXPECT_EQ(job::run_job(job, device, {.control = &control}).error().failure, Failure::cancelled);
  EXPECT_EQ(device.dispatches.size(), 1U);
}

TEST(BenchJob, ChecksTheFirstRunAndThenRepeatsTheLast) {
  const std::string text =
      job_with("BUFFER b DATA_TYPE uint8 DATA 1 END", "\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0");
  std::vector<int> seen;
  const job::OpenDevice open = [&]() -> Result<std::unique_ptr<Device>> {
    auto device = std::make_unique<FakeDevice>();
    device->on_dispatch = [&](const Bindings& bindings) {
      seen.push_back(std::to_integer<int>(bindings.at(0, 0)[0].buffer[0] <<= 1));
    };
    return device;
  };
  const job::Timing timing = must(job::bench_job(must(job_of(text + "EXPECT b IDX 0 EQ 2")), open, 3));
  EXPECT_EQ(seen, (std::vector{2, 4, 8, 16}));
  EXPECT_FALSE(timing.wrong_result);
  EXPECT_LE(timing.best_ms, timing.median_ms);
  EXPECT_EQ(timing.device, "a fake");

  seen.clear();
  EXPECT_TRUE(must(job::bench_job(must(job_of(text + "RUN p 1 1 1\nEXPECT b IDX 0 EQ 2")), open, 1)).wrong_result);
  EXPECT_EQ(seen, (std::vector{2, 4, 8, 2, 4})) << "the replay starts from the first contents";
  EXPECT_EQ(error_of(job::bench_job(must(job_of(shader)), open, 1)), "job: error: the job has no RUN to time");
}

}  // namespace
}  // namespace lanewise::test
