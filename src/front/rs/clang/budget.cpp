#include "front/rs/clang/budget.h"

#include "base/limits.h"

namespace lanewise::rs {
namespace {

// More than Clang's parser takes for a level of any construct. The importer counts the levels exactly.
constexpr intptr_t stack_bytes_per_level = 16 << 10;

}  // namespace

void Budget::count(const clang::Token& token) {
  tokens_ += 1 + (token.isAnnotation() ? 0 : token.getLength() / limits::token_bytes);
  if (tokens_ > limits::source_tokens) {
    throw Refusal{error(places_.of(files_, token.getLocation()),
                        "with its macros and includes, the script has more tokens than the limit of {}",
                        limits::source_tokens)};
  }
  const auto stack_used = static_cast<intptr_t>(stack_top_ - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  if (stack_used > stack_bytes_per_level * limits::expression_depth) {
    throw Refusal{unsupported(places_.of(files_, token.getLocation()), "the code nests deeper than the limit of {}",
                              limits::expression_depth)};
  }
}

void Budget::FileChanged(clang::SourceLocation place, FileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                         clang::FileID) {
  if (reason != EnterFile || ++includes_ <= limits::includes) return;
  throw Refusal{error(places_.of(files_, place), "there are more includes than the limit of {}", limits::includes)};
}

}  // namespace lanewise::rs
