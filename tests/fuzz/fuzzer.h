// What libFuzzer and a target expect of each other.
#pragma once

#include <string_view>

#include "base/error.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);
extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most,
                                                                         unsigned seed);

namespace lanewise::test {

// From LLVMFuzzerTestOneInput, for an input that is no good to make others from.
constexpr int discard_input = -1;

inline std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Gives the new size.
inline size_t put_input(std::string_view text, uint8_t* data, size_t most) {
  return text.copy(reinterpret_cast<char*>(data), most);
}

// Whether it is a value. An error must have something to say.
template <typename T>
bool succeeds(const Result<T>& result) {
  LW_ASSERT(result.ok() || !result.error().to_string().empty());
  return result.ok();
}

}  // namespace lanewise::test
