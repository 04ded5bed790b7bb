#include "driver/private_data.h"

#include "driver/device.h"

namespace lanewise::driver {

PrivateDataSlot::PrivateDataSlot(LogicalDevice& of) : device(of) {}

PrivateDataSlot::~PrivateDataSlot() { device.private_data.forget_slot(this); }

void PrivateData::set(uint64_t object, const PrivateDataSlot* slot, uint64_t word) {
  const std::lock_guard lock(mutex_);
  words_[object][slot] = word;
}

uint64_t PrivateData::get(uint64_t object, const PrivateDataSlot* slot) const {
  const std::lock_guard lock(mutex_);
  const auto found = words_.find(object);
  return found != words_.end() && found->second.contains(slot) ? found->second.at(slot) : 0;
}

void PrivateData::forget_object(const void* object) {
  const std::lock_guard lock(mutex_);
  words_.erase(reinterpret_cast<uintptr_t>(object));
}

void PrivateData::forget_slot(const PrivateDataSlot* slot) {
  const std::lock_guard lock(mutex_);
  for (auto& [object, words] : words_) words.erase(slot);
}

VkResult create_private_data_slot(VkDevice device, const VkPrivateDataSlotCreateInfo*, const VkAllocationCallbacks*,
                                  VkPrivateDataSlot* slot) {
  return hand_over(std::make_unique<PrivateDataSlot>(*from(device)), slot);
}

VkResult set_private_data(VkDevice device, VkObjectType, uint64_t object, VkPrivateDataSlot slot, uint64_t word) {
  from(device)->private_data.set(object, from(slot), word);
  return VK_SUCCESS;
}

void get_private_data(VkDevice device, VkObjectType, uint64_t object, VkPrivateDataSlot slot, uint64_t* word) {
  *word = from(device)->private_data.get(object, from(slot));
}

}  // namespace lanewise::driver
