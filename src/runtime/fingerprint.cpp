#include "runtime/fingerprint.h"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

namespace lanewise {

void Fingerprint::add(std::string_view text) {
  add(text.size());
  bytes_ += text;
}

std::string Fingerprint::digits() const {
  const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace lanewise
