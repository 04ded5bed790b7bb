// What follows Vulkan's header in the data of a pipeline cache.
//
// Each entry is its key, its size, its code, and a fingerprint of those.
#pragma once

#include <map>

#include "runtime/code_store.h"

namespace lanewise::driver {

// The key is the digits of a fingerprint.
std::string written_entry(const std::string& key, const std::string& code);
// By key, up to the first that is damaged.
std::map<std::string, FutureCode> read_entries(std::string_view data);

}  // namespace lanewise::driver
