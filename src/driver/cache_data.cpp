#include "driver/cache_data.h"

#include <cstring>

namespace lanewise::driver {

std::string written_entry(const std::string& key, const std::string& code) {
  const uint64_t size = code.size();
  std::string entry = key;
  entry.append(reinterpret_cast<const char*>(&size), sizeof size).append(code);
  return entry + Fingerprint::of(std::string_view(entry)).digits();
}

std::map<std::string, FutureCode> read_entries(std::string_view data) {
  constexpr size_t digits = Fingerprint::digit_count;
  constexpr size_t overhead = 2 * digits + sizeof(uint64_t);
  std::map<std::string, FutureCode> entries;
  for (uint64_t size = 0; data.size() >= overhead; data.remove_prefix(overhead + size)) {
    std::memcpy(&size, data.data() + digits, sizeof size);
    if (size > data.size() - overhead) break;
    const std::string key(data.substr(0, digits));
    std::string code(data.substr(digits + sizeof size, size));
    if (!data.starts_with(written_entry(key, code))) break;
    entries.emplace(key, ready_code(std::move(code)));
  }
  return entries;
}

}  // namespace lanewise::driver
