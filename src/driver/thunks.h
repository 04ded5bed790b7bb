// What stands between the loader and each command, for the generated table.
#pragma once

#include <algorithm>
#include <new>
#include <system_error>

#include "driver/command_buffer.h"
#include "driver/pipeline_cache.h"
#include "driver/private_data.h"
#include "driver/queries.h"
#include "driver/queue.h"

namespace lanewise::driver {

template <typename Function>
PFN_vkVoidFunction erased(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

template <typename Handle>
void destroy(VkDevice device, Handle handle, const VkAllocationCallbacks*) {
  from(device)->private_data.forget_object(handle);
  delete from(handle);
}

// A command that is being recorded has no result, so its buffer keeps the failure until it is ended.
template <typename Returned, typename First>
Returned failed(VkResult result, [[maybe_unused]] First first) {
  if constexpr (std::is_same_v<Returned, VkResult>) {
    return result;
  } else if constexpr (std::is_same_v<First, VkCommandBuffer>) {
    from(first)->fail(result);
  } else {
    return Returned();
  }
}

// No exception may reach a client.
template <auto function>
struct Guarded;

template <typename Returned, typename First, typename... Rest, Returned (*function)(First, Rest...)>
struct Guarded<function> {
  static VKAPI_ATTR Returned VKAPI_CALL call(First first, Rest... rest) noexcept {
    try {
      return function(first, rest...);
    } catch (const std::bad_alloc&) {
    } catch (const std::length_error&) {
    } catch (const std::system_error&) {  // there are no more threads
    }
    return failed<Returned>(VK_ERROR_OUT_OF_HOST_MEMORY, first);
  }
};

// A queue does its commands in order, in memory that the host shares, so some commands have nothing to do.
template <typename Pointer>
struct NoWork;

template <typename Returned, typename... Parameters>
struct NoWork<Returned (*)(Parameters...)> {
  static VKAPI_ATTR Returned VKAPI_CALL call(Parameters...) { return Returned(); }
};

template <size_t size>
struct CommandName {
  constexpr CommandName(const char (&given)[size]) { std::copy_n(given, size, text); }
  char text[size];
};

// A client that calls one has ignored what the device reports, but is still better served by a message than a crash.
template <CommandName name, typename Pointer>
struct Absent;

template <CommandName name, typename Returned, typename First, typename... Rest>
struct Absent<name, Returned (*)(First, Rest...)> {
  static VKAPI_ATTR Returned VKAPI_CALL call(First first, Rest...) {
    if (!std::string_view(name.text).starts_with("vkDestroy")) report_absent(device_of(first), name.text);
    return failed<Returned>(VK_ERROR_FEATURE_NOT_PRESENT, first);
  }

  static LogicalDevice& device_of(First first) {
    if constexpr (std::is_same_v<First, VkDevice>) {
      return *from(first);
    } else {
      return from(first)->device;
    }
  }
};

}  // namespace lanewise::driver
