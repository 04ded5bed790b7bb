#include "driver/pipeline_cache.h"

#include "driver/cache_data.h"
#include "driver/properties.h"
#include "runtime/float_mode.h"

namespace lanewise::driver {
namespace {

std::string header_for(const LogicalDevice& device) {
  const VkPhysicalDeviceProperties properties = core_properties(device.instance.physical_device);
  VkPipelineCacheHeaderVersionOne header = {sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, properties.vendorID,
                                            properties.deviceID};
  std::ranges::copy(properties.pipelineCacheUUID, header.pipelineCacheUUID);
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

}  // namespace

std::optional<FutureCode> CacheEntries::find(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  return found != entries_.end() ? std::optional(found->second) : std::nullopt;
}

void CacheEntries::add(const Map& more) {
  const std::lock_guard lock(mutex_);
  entries_.insert(more.begin(), more.end());
}

CacheEntries::Map CacheEntries::all() const {
  const std::lock_guard lock(mutex_);
  return entries_;
}

std::optional<FutureCode> CacheUse::find(const Fingerprint& key) {
  const std::shared_ptr<CacheEntries> entries = entries_.lock();
  std::optional<FutureCode> found = entries ? entries->find(key.digits()) : std::nullopt;
  has_hit_ = found.has_value();
  return found;
}

void CacheUse::add(const Fingerprint& key, FutureCode code) {
  if (const std::shared_ptr<CacheEntries> entries = entries_.lock()) entries->add({{key.digits(), std::move(code)}});
}

VkResult create_pipeline_cache(VkDevice device, const VkPipelineCacheCreateInfo* info, const VkAllocationCallbacks*,
                               VkPipelineCache* handle) {
  auto cache = std::make_unique<PipelineCache>();
  const std::string header = header_for(*from(device));
  const std::string_view data(static_cast<const char*>(info->pInitialData), info->initialDataSize);
  if (data.starts_with(header)) cache->entries->add(read_entries(data.substr(header.size())));
  return hand_over(std::move(cache), handle);
}

VkResult merge_pipeline_caches(VkDevice, VkPipelineCache target, uint32_t count, const VkPipelineCache* sources) {
  for (const VkPipelineCache source : std::span(sources, count))
    from(target)->entries->add(from(source)->entries->all());
  return VK_SUCCESS;
}

VkResult get_pipeline_cache_data(VkDevice device, VkPipelineCache cache, size_t* size, void* data) {
  const DefaultFloatMode mode;  // code may be compiled here
  const size_t room = data != nullptr ? *size : SIZE_MAX;
  *size = 0;
  const auto append = [&](const std::string& piece) {
    if (piece.size() > room - *size) return false;
    if (data != nullptr) piece.copy(static_cast<char*>(data) + *size, piece.size());
    *size += piece.size();
    return true;
  };
  if (!append(header_for(*from(device)))) return VK_INCOMPLETE;
  for (const auto& [key, code] : from(cache)->entries->all()) {
    if (!append(written_entry(key, code.get()))) return VK_INCOMPLETE;
  }
  return VK_SUCCESS;
}

}  // namespace lanewise::driver
