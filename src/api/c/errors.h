// What stands between a caller in C and the rest of Lanewise.
#pragma once

#include <functional>

#include <lanewise/lanewise.h>

#include "base/error.h"

namespace lanewise::c {

// Does the work in the default floating-point mode, and lets no exception out. Null if it succeeds.
lanewise_error* guarded(const std::function<Result<>()>& work) noexcept;

// So that making the std::function, which could throw, needs no memory.
template <typename Work>
lanewise_error* attempt(const Work& work) noexcept {
  return guarded(std::cref(work));
}

// For a function that makes an object.
template <typename Object, typename Make>
lanewise_error* create(Object** made, const Make& make) noexcept {
  return attempt([&]() -> Result<> {
    if (made == nullptr) return error({}, "the place for the result is null");
    *made = nullptr;
    std::unique_ptr<Object> object = LW_TRY(make());
    *made = object.release();
    return {};
  });
}

// Names the first argument that is null.
Result<> require(std::initializer_list<std::pair<const void*, std::string_view>> arguments);

// Of a list that ends with null, or is null.
std::vector<std::string_view> texts_of(const char* const* list);

}  // namespace lanewise::c
