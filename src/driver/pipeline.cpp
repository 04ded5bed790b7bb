#include "driver/pipeline.h"

#include <chrono>
#include <cstring>
#include <utility>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "driver/pipeline_cache.h"
#include "driver/tools/watched_pipeline.h"
#include "runtime/float_mode.h"

namespace lanewise::driver {
namespace {

KernelOptions options_of(const VkPipelineShaderStageCreateInfo& stage) {
  KernelOptions options = {stage.pName};
  const auto* required = chained<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  if (required != nullptr) options.subgroup_size = required->requiredSubgroupSize;
  if (const VkSpecializationInfo* given = stage.pSpecializationInfo) {
    for (const VkSpecializationMapEntry& entry : std::span(given->pMapEntries, given->mapEntryCount)) {
      if (entry.offset > given->dataSize || entry.size > std::min(given->dataSize - entry.offset, sizeof(uint64_t)))
        continue;
      std::memcpy(&options.specialization[entry.constantID], static_cast<const std::byte*>(given->pData) + entry.offset,
                  entry.size);
    }
  }
  return options;
}

std::string default_name(const ShaderModule& shader, const KernelOptions& options) {
  if (!shader.name.empty()) return shader.name;
  Fingerprint print = Fingerprint::of(std::span(shader.words));
  for (const auto& [id, bits] : options.specialization) print.add(id), print.add(bits);
  return fmt::format("{}-{}", options.entry, print.digits().substr(0, 8));
}

// Validating takes longer than all else does once the code is cached, so its verdict is cached too.
Result<spirv::Module> valid_module(const LogicalDevice& device, const ShaderModule& shader, const std::string& name) {
  spirv::Module module = LW_TRY(spirv::read_binary(std::as_bytes(std::span(shader.words)), in_file(name)));
  const Fingerprint key = Fingerprint::of(std::string_view("valid"), std::span(shader.words));
  if (device.disk_cache && device.disk_cache->find(key)) return module;
  LW_TRY(spirv::validate(module));
  if (device.disk_cache) device.disk_cache->store(key, "yes");
  return module;
}

Result<> build(LogicalDevice& device, const VkComputePipelineCreateInfo& info, KernelOptions options,
               Pipeline& pipeline) {
  const DefaultFloatMode mode;
  const auto start = WatchedPipeline::Clock::now();
  spirv::Module module = LW_TRY(valid_module(device, *from(info.stage.module), pipeline.name()));
  KernelRecipe recipe = {.words = from(info.stage.module)->words,
                         .specialization = std::exchange(options.specialization, {}),
                         .has_base = (info.flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT) != 0,
                         .options = {options.entry, {}, options.subgroup_size}};
  if (options.subgroup_size == 0) recipe.options.subgroup_size = device.runtime->subgroup_sizes().usual;
  pipeline.base_set = LW_TRY(recipe.adapt(module));
  pipeline.uses_addresses = has_device_pointers(module);
  pipeline.kernel = LW_TRY(device.runtime->create_kernel(module, options));
  if (const exec::Settings& settings = device.instance.settings; settings.has_tools()) {
    pipeline.watched =
        std::make_unique<WatchedPipeline>(settings, *pipeline.kernel, std::move(recipe), pipeline.name(), start);
  }
  return {};
}

// A time of zero marks it as not valid.
void give_feedback(const VkComputePipelineCreateInfo& info, std::chrono::nanoseconds time, bool was_cached) {
  const auto* wanted = chained<const VkPipelineCreationFeedbackCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (wanted == nullptr) return;
  const VkPipelineCreationFeedbackFlags hit =
      was_cached ? VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT : 0;
  *wanted->pPipelineCreationFeedback = {time.count() != 0 ? VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT | hit : 0,
                                        static_cast<uint64_t>(time.count())};
  std::fill_n(wanted->pPipelineStageCreationFeedbacks, wanted->pipelineStageCreationFeedbackCount,
              *wanted->pPipelineCreationFeedback);
}

VkResult create_pipeline(LogicalDevice& device, const PipelineCache* cache, const VkComputePipelineCreateInfo& info,
                         VkPipeline* handle) {
  const auto start = std::chrono::steady_clock::now();
  if (info.stage.module == VK_NULL_HANDLE) return VK_ERROR_FEATURE_NOT_PRESENT;
  KernelOptions options = options_of(info.stage);
  const auto use = std::make_shared<CacheUse>(cache != nullptr ? cache->entries : nullptr);
  options.store = use;
  options.may_compile = (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) == 0;
  auto pipeline = std::make_unique<Pipeline>();
  pipeline->rename(default_name(*from(info.stage.module), options));

  if (const Result<> built = build(device, info, std::move(options), *pipeline); !built) {
    if (built.error().failure == Failure::cancelled) return VK_PIPELINE_COMPILE_REQUIRED;
    const std::string cause = located(built.error(), in_file(pipeline->name())).to_string();
    device.instance.report("Lanewise-pipeline", fmt::format("lanewise: error: the pipeline '{}' cannot be made\n{}",
                                                            pipeline->name(), cause));
    return built.error().failure == Failure::unsupported ? VK_ERROR_FEATURE_NOT_PRESENT : VK_ERROR_UNKNOWN;
  }
  give_feedback(info, std::chrono::steady_clock::now() - start, use->has_hit());
  return hand_over(std::move(pipeline), handle);
}

}  // namespace

Pipeline::Pipeline() = default;
Pipeline::~Pipeline() = default;

std::string Pipeline::name() const {
  const std::lock_guard lock(mutex_);
  return name_;
}

void Pipeline::rename(std::string name) {
  const std::lock_guard lock(mutex_);
  if (!name.empty()) name_ = std::move(name);
  if (watched) watched->rename(name_);
}

VkResult create_shader_module(VkDevice, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks*,
                              VkShaderModule* shader) {
  return hand_over(
      std::make_unique<ShaderModule>(ShaderModule{{info->pCode, info->pCode + info->codeSize / sizeof(uint32_t)}}),
      shader);
}

VkResult create_compute_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                  VkPipeline* pipelines) {
  std::fill_n(pipelines, count, VK_NULL_HANDLE);
  for (const VkComputePipelineCreateInfo& info : std::span(infos, count)) give_feedback(info, {}, false);
  VkResult worst = VK_SUCCESS;
  for (uint32_t index = 0; index < count; ++index) {
    const VkResult result = create_pipeline(*from(device), from(cache), infos[index], &pipelines[index]);
    if (result == VK_SUCCESS) continue;
    if (worst >= VK_SUCCESS) worst = result;
    if ((infos[index].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return worst;
}

}  // namespace lanewise::driver
