#include "driver/memory.h"

#include "driver/formats.h"
#include "driver/properties.h"
#include "runtime/owned_image.h"

namespace lanewise::driver {
namespace {

Buffer clipped(Buffer bytes, VkDeviceSize offset, VkDeviceSize length) {
  bytes = bytes.subspan(std::min<uint64_t>(offset, bytes.size()));
  return bytes.first(std::min<uint64_t>(length, bytes.size()));
}

}  // namespace

BufferObject::~BufferObject() {
  if (has_address) device.addressable.remove(this);
}

Buffer BufferObject::range(VkDeviceSize offset, VkDeviceSize length) const { return clipped(bytes, offset, length); }

Buffer bound_range(VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size) {
  return clipped(from(memory)->bytes, offset, size);
}

VkExternalMemoryProperties external_memory(VkExternalMemoryHandleTypeFlags kind) {
  const bool is_importable = kind == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT ||
                             kind == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_MAPPED_FOREIGN_MEMORY_BIT_EXT;
  return {is_importable ? VkFlags{VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT} : 0U, 0, kind};
}

VkMemoryRequirements requirements_for(VkDeviceSize size) { return {size, Memory::alignment, 1}; }

void give_requirements(VkDeviceSize size, VkMemoryRequirements2& requirements) {
  requirements.memoryRequirements = requirements_for(size);
  if (auto* dedicated =
          chained<VkMemoryDedicatedRequirements>(requirements.pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS)) {
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
  }
}

void get_physical_device_external_buffer_properties(VkPhysicalDevice, const VkPhysicalDeviceExternalBufferInfo* info,
                                                    VkExternalBufferProperties* properties) {
  properties->externalMemoryProperties = external_memory(info->handleType);
}

VkResult get_memory_host_pointer_properties(VkDevice, VkExternalMemoryHandleTypeFlagBits kind, const void* pointer,
                                            VkMemoryHostPointerPropertiesEXT* properties) {
  properties->memoryTypeBits = pointer != nullptr && external_memory(kind).externalMemoryFeatures != 0 ? 1 : 0;
  return properties->memoryTypeBits != 0 ? VK_SUCCESS : VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

VkResult allocate_memory(VkDevice, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                         VkDeviceMemory* memory) {
  const auto* imported = chained<const VkImportMemoryHostPointerInfoEXT>(
      info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
  if (imported != nullptr && imported->handleType != 0) {
    if (imported->pHostPointer == nullptr || external_memory(imported->handleType).externalMemoryFeatures == 0)
      return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    return hand_over(std::make_unique<Allocation>(
                         Allocation{{}, {static_cast<std::byte*>(imported->pHostPointer), info->allocationSize}}),
                     memory);
  }
  Result<Memory> owned = info->allocationSize <= largest_allocation ? Memory::allocate(info->allocationSize) : Error();
  if (!owned) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const Buffer bytes = owned->bytes();
  return hand_over(std::make_unique<Allocation>(Allocation{std::move(*owned), bytes}), memory);
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks*) {
  if (memory == VK_NULL_HANDLE) return;
  if (from(memory)->owned.size() != 0) from(device)->addressable.remove_within(from(memory)->bytes);
  from(device)->private_data.forget_object(memory);
  delete from(memory);
}

VkResult map_memory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags,
                    void** pointer) {
  *pointer = from(memory)->bytes.data() + offset;
  return VK_SUCCESS;
}

void get_device_memory_commitment(VkDevice, VkDeviceMemory memory, VkDeviceSize* bytes) {
  *bytes = from(memory)->bytes.size();
}

VkResult create_buffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks*,
                       VkBuffer* buffer) {
  if (info->size > largest_allocation) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return hand_over(std::unique_ptr<BufferObject>(new BufferObject{
                       *from(device), info->size, (info->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0}),
                   buffer);
}

void get_buffer_memory_requirements(VkDevice, VkBuffer buffer, VkMemoryRequirements* requirements) {
  *requirements = requirements_for(from(buffer)->size);
}

void get_buffer_memory_requirements2(VkDevice, const VkBufferMemoryRequirementsInfo2* info,
                                     VkMemoryRequirements2* requirements) {
  give_requirements(from(info->buffer)->size, *requirements);
}

void get_device_buffer_memory_requirements(VkDevice, const VkDeviceBufferMemoryRequirements* info,
                                           VkMemoryRequirements2* requirements) {
  give_requirements(info->pCreateInfo->size, *requirements);
}

VkResult bind_buffer_memory(VkDevice device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset) {
  BufferObject& buffer = *from(handle);
  buffer.bytes = bound_range(memory, offset, buffer.size);
  if (buffer.has_address) from(device)->addressable.add(&buffer, buffer.bytes);
  return VK_SUCCESS;
}

VkResult bind_buffer_memory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
    bind_buffer_memory(device, info.buffer, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

VkDeviceAddress get_buffer_device_address(VkDevice, const VkBufferDeviceAddressInfo* info) {
  return reinterpret_cast<uintptr_t>(from(info->buffer)->bytes.data());
}

// These two are for capture and replay, which is not offered.
uint64_t get_buffer_opaque_capture_address(VkDevice, const VkBufferDeviceAddressInfo*) { return 0; }
uint64_t get_device_memory_opaque_capture_address(VkDevice, const VkDeviceMemoryOpaqueCaptureAddressInfo*) { return 0; }

VkResult create_buffer_view(VkDevice, const VkBufferViewCreateInfo* info, const VkAllocationCallbacks*,
                            VkBufferView* view) {
  const Format* format = offered_format(info->format);
  if (format == nullptr) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const Buffer bytes = from(info->buffer)->range(info->offset, info->range);
  return hand_over(std::make_unique<BufferView>(BufferView{
                       std::make_shared<const Image>(image_over(bytes.data(), *format, bytes.size() / format->bytes))}),
                   view);
}

}  // namespace lanewise::driver
