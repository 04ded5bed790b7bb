#include <cstring>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Pipelines : public DriverTest {
 protected:
  VkComputePipelineCreateInfo info_of(const std::string& glsl, const std::string& local_size = "local_size_x = 1") {
    return pipeline_info(pipeline_layout({set_layout({{0}})}), compile(glsl, local_size));
  }
  VkComputePipelineCreateInfo writing(uint32_t number, VkPipelineCreateFlags flags = 0) {
    VkComputePipelineCreateInfo info = info_of("void main() { results[0] = " + std::to_string(number) + "; }");
    info.flags = flags;
    return info;
  }

  VkPipelineCache cache(const std::string& data = {}) {
    return make(vkCreatePipelineCache, vkDestroyPipelineCache,
                {S_TYPE(PIPELINE_CACHE_CREATE_INFO), nullptr, 0, data.size(), data.data()});
  }
  std::string data_of(VkPipelineCache from) {
    size_t size = 0;
    EXPECT_VK(vkGetPipelineCacheData(device, from, &size, nullptr));
    std::string data(size, 0);
    EXPECT_VK(vkGetPipelineCacheData(device, from, &size, data.data()));
    return data.substr(0, size);
  }
  // From another device, whose pipelines have gone before it is saved.
  static std::string saved(const Words& numbers) {
    Gpu other({.is_validated = false});
    Client owner(other);
    const VkPipelineCache kept =
        owner.make(vkCreatePipelineCache, vkDestroyPipelineCache, {S_TYPE(PIPELINE_CACHE_CREATE_INFO)});
    for (const uint32_t number : numbers) {
      Client brief(other);
      brief.program(brief.pipeline_info(brief.pipeline_layout({brief.set_layout({{0}})}),
                                        compile("void main() { results[0] = " + std::to_string(number) + "; }")),
                    kept);
    }
    std::string data(1 << 20, 0);
    size_t size = data.size();
    EXPECT_VK(vkGetPipelineCacheData(other.device, kept, &size, data.data()));
    return data.substr(0, size);
  }
  // Those of the pipelines 1 to 3 that need no compiling. They must work.
  Words held_by(VkPipelineCache tested) {
    Words held;
    for (const uint32_t number : counting(3, 1)) {
      const VkComputePipelineCreateInfo info =
          writing(number, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
      VkPipeline made = {};
      const VkResult result = vkCreateComputePipelines(device, tested, 1, &info, nullptr, &made);
      EXPECT_EQ(result, made != VK_NULL_HANDLE ? VK_SUCCESS : VK_PIPELINE_COMPILE_REQUIRED);
      if (made != VK_NULL_HANDLE) held.push_back(results_of({info.layout, own(made, vkDestroyPipeline)}, 1)[0]);
    }
    return held;
  }
};

TEST_F(Pipelines, ConstantsOfEveryWidthAreSpecialised) {
  VkComputePipelineCreateInfo info = info_of(R"(
      layout(constant_id = 1) const bool flag = false; layout(constant_id = 2) const int8_t tiny = int8_t(0);
      layout(constant_id = 3) const int16_t small = int16_t(0); layout(constant_id = 4) const double wide = 0;
      layout(constant_id = 5) const uint untouched = 77;
      shared uint sized[gl_WorkGroupSize.x * 2];
      void main() { put(0, ivec4(flag, tiny, small, wide)); results[4] = untouched; results[5 + id] = sized.length(); })",
                                             "local_size_x_id = 0");
  const struct Data {
    uint32_t size = 3;
    VkBool32 flag = VK_TRUE;
    int8_t tiny = -5;
    int16_t small = -300;
    double wide = 1e9;
  } data;
  const VkSpecializationMapEntry entries[] = {{4, offsetof(Data, wide), 8},  {0, offsetof(Data, size), 4},
                                              {1, offsetof(Data, flag), 4},  {2, offsetof(Data, tiny), 1},
                                              {3, offsetof(Data, small), 2}, {99, 0, 4}};
  const VkSpecializationInfo constants = {6, entries, sizeof data, &data};
  info.stage.pSpecializationInfo = &constants;
  for (const VkPipelineCreateFlags flags : {0U, VkFlags{VK_PIPELINE_CREATE_DISPATCH_BASE_BIT}}) {
    info.flags = flags;
    EXPECT_EQ(results_of(program(info), 9), (Words{1, -5U, -300U, 1'000'000'000, 77, 6, 6, 6, 0}));
  }
}

TEST_F(Pipelines, APipelineOutlivesItsModuleAndLayouts) {
  Program lasting = {pipeline_layout({set_layout({{0}})})};
  {
    Client brief;
    lasting.pipeline = program(brief.pipeline_info(brief.pipeline_layout({brief.set_layout({{0}})}),
                                                   compile("void main() { results[0] = 4; }")))
                           .pipeline;
  }
  EXPECT_EQ(results_of(lasting, 1), Words{4});
}

TEST_F(Pipelines, EachSubgroupSizeOnOfferMayBeRequired) {
  const auto sizes =
      gpu.properties_of<VkPhysicalDeviceVulkan13Properties>(S_TYPE(PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES));
  const uint32_t usual =
      gpu.properties_of<VkPhysicalDeviceSubgroupProperties>(S_TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)).subgroupSize;
  VkComputePipelineCreateInfo info = info_of(
      "void main() { uint n = subgroupAdd(1); if (id == 127) put(0, uvec4(gl_SubgroupSize, n, gl_NumSubgroups, "
      "gl_SubgroupID)); }",
      "local_size_x = 128");
  const auto expected = [](uint32_t size) { return Words{size, size, 128 / size, 128 / size - 1}; };
  const VkPipelineCache shared = cache();
  EXPECT_EQ(results_of(program(info, shared), 4), expected(usual));
  ASSERT_LT(sizes.minSubgroupSize, sizes.maxSubgroupSize);
  for (uint32_t size = sizes.minSubgroupSize; size <= sizes.maxSubgroupSize; size *= 2) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        S_TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), nullptr, size};
    info.stage.pNext = &required;
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    EXPECT_EQ(results_of(program(info, shared), 4), expected(size));
  }
}

TEST_F(Pipelines, TheLargestWorkgroupHasAllTheSharedMemory) {
  const uint32_t invocations = gpu.properties.limits.maxComputeWorkGroupInvocations;
  const uint32_t words = gpu.properties.limits.maxComputeSharedMemorySize / 4;
  const Program full = program(info_of("const uint words = " + std::to_string(words) + R"(; shared uint all[words];
      void main() {
        for (uint i = gl_LocalInvocationIndex; i < words; i += gl_WorkGroupSize.z) all[i] = i;
        barrier();
        atomicAdd(results[0], all[words - 1 - gl_LocalInvocationIndex]);
      })",
                                       "local_size_z = " + std::to_string(invocations)));
  EXPECT_EQ(results_of(full, 1), Words{invocations * (words - 1) - invocations * (invocations - 1) / 2});
}

TEST_F(Pipelines, ACacheStartsWithVulkansHeader) {
  const std::string data = data_of(cache());
  VkPipelineCacheHeaderVersionOne header;
  ASSERT_EQ(data.size(), sizeof header);
  std::memcpy(&header, data.data(), sizeof header);
  EXPECT_THAT(header,
              testing::FieldsAre(32, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, gpu.properties.vendorID,
                                 gpu.properties.deviceID, testing::ElementsAreArray(gpu.properties.pipelineCacheUUID)));
}

TEST_F(Pipelines, CachesAreSavedAndMerged) {
  const std::array sources = {cache(saved({1})), cache(saved({1, 3}))};
  const VkPipelineCache merged = cache();
  EXPECT_THAT(held_by(merged), ElementsAre());
  EXPECT_THAT(held_by(sources[0]), ElementsAre(1));
  EXPECT_VK(vkMergePipelineCaches(device, merged, 2, sources.data()));
  EXPECT_THAT(held_by(cache(data_of(merged))), ElementsAre(1, 3));
}

TEST_F(Pipelines, DamageToACacheIsAMiss) {
  const std::string whole = saved({2});
  EXPECT_THAT(held_by(cache(whole)), ElementsAre(2));
  for (size_t at = 0; at < whole.size(); at += at < 96 ? 1 : 97) {
    std::string damaged = whole;
    damaged[at] ^= 0x40;
    EXPECT_EQ(data_of(cache(damaged)).size(), 32) << "with byte " << at << " changed";
    EXPECT_EQ(data_of(cache(whole.substr(0, at))).size(), 32) << "with " << at << " bytes";
  }
  EXPECT_THAT(held_by(cache(whole.substr(0, whole.size() - 1))), ElementsAre());
}

TEST_F(Pipelines, TooSmallABufferGetsAValidPartOfACache) {
  const VkPipelineCache full = cache(saved({1, 2}));
  const size_t needed = data_of(full).size();
  std::string data(needed, '?');
  size_t size = 31;
  EXPECT_EQ(vkGetPipelineCacheData(device, full, &size, data.data()), VK_INCOMPLETE);
  EXPECT_EQ(size, 0);
  EXPECT_EQ(data, std::string(needed, '?'));
  size = needed - 1;
  EXPECT_EQ(vkGetPipelineCacheData(device, full, &size, data.data()), VK_INCOMPLETE);
  EXPECT_EQ(data.substr(size), std::string(needed - size, '?'));
  EXPECT_EQ(held_by(cache(data.substr(0, size))).size(), 1);
}

TEST_F(Pipelines, OneThatNeedsCompilingStopsTheRestOnlyIfAsked) {
  constexpr VkPipelineCreateFlags no_compiling = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  const std::array infos = {writing(1, no_compiling), writing(2),
                            writing(3, no_compiling | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT), writing(4)};
  std::array<VkPipeline, 4> made = {};
  EXPECT_EQ(vkCreateComputePipelines(device, {}, 4, infos.data(), nullptr, made.data()), VK_PIPELINE_COMPILE_REQUIRED);
  ASSERT_THAT(made, ElementsAre(nullptr, testing::NotNull(), nullptr, nullptr));
  EXPECT_EQ(results_of({infos[1].layout, own(made[1], vkDestroyPipeline)}, 1), Words{2});
}

TEST_F(Pipelines, FeedbackTellsAHitFromAMissAndFromAFailure) {
  constexpr VkFlags valid = VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT;
  VkPipelineCreationFeedback whole = {valid};
  VkPipelineCreationFeedback stage = {valid};
  const VkPipelineCreationFeedbackCreateInfo wanted = {S_TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO), nullptr, &whole,
                                                       1, &stage};
  VkComputePipelineCreateInfo info = writing(1, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
  info.pNext = &wanted;
  const VkPipelineCache kept = cache();
  VkPipeline none = {};
  EXPECT_EQ(vkCreateComputePipelines(device, kept, 1, &info, nullptr, &none), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(whole.flags | stage.flags, 0);
  info.flags = 0;
  program(info, kept);
  EXPECT_THAT(whole, testing::FieldsAre(valid, testing::Gt(0)));
  program(info, kept);
  EXPECT_EQ(whole.flags, valid | VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT);
  EXPECT_EQ(stage.flags, whole.flags);
}

class Refusals : public testing::Test {
 protected:
  // The reason, which must come by both ways.
  std::string refusal_of(const Words& code, VkResult expected) {
    Client client(gpu);
    const VkComputePipelineCreateInfo info =
        client.pipeline_info(client.pipeline_layout({client.set_layout({{0}})}), code);
    const VkDebugUtilsObjectNameInfoEXT name = {S_TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), nullptr,
                                                VK_OBJECT_TYPE_SHADER_MODULE,
                                                reinterpret_cast<uint64_t>(info.stage.module), "blur"};
    EXPECT_VK(EXTENSION(vkSetDebugUtilsObjectNameEXT)(gpu.device, &name));
    gpu.expect_messages("Lanewise-pipeline");
    testing::internal::CaptureStderr();
    auto pipeline = reinterpret_cast<VkPipeline>(this);
    EXPECT_EQ(vkCreateComputePipelines(gpu.device, {}, 1, &info, nullptr, &pipeline), expected);
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(pipeline, VK_NULL_HANDLE);
    EXPECT_THAT(gpu.take_messages(), ElementsAre(printed.substr(0, printed.size() - 1)));
    EXPECT_THAT(printed, testing::StartsWith("lanewise: error: the pipeline 'blur' cannot be made\n"));
    return printed;
  }

  Gpu gpu = Gpu({.is_validated = false});
};

TEST_F(Refusals, AnUnsupportedShaderIsRefusedByName) {
  constexpr uint32_t header_words = 5;
  constexpr uint32_t op_capability = 2 << 16 | 17;
  constexpr uint32_t sparse_residency = 41;
  Words code = compile("void main() {}");
  code.insert(code.begin() + header_words, {op_capability, sparse_residency});
  EXPECT_THAT(refusal_of(code, VK_ERROR_FEATURE_NOT_PRESENT),
              HasSubstr("the capability SparseResidency is not supported"));
}

TEST_F(Refusals, SoIsAModuleThatIsCutShort) {
  Words code = compile("void main() {}");
  code.pop_back();
  EXPECT_THAT(refusal_of(code, VK_ERROR_UNKNOWN), HasSubstr("\nblur"));
}

}  // namespace
}  // namespace lanewise::driver_test
