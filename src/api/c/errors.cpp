#include "api/c/errors.h"

#include "runtime/float_mode.h"

struct lanewise_error {
  lanewise_failure failure;
  lanewise::Error error;
  std::string text;
  std::vector<lanewise_diagnostic> diagnostics;
};

namespace lanewise::c {
namespace {

lanewise_error* new_error(Error cause, lanewise_failure failure) {
  auto made = std::make_unique<lanewise_error>(lanewise_error{failure, std::move(cause)});
  made->text = made->error.to_string();
  for (const auto& [severity, place, message] : made->error.diagnostics) {
    made->diagnostics.push_back({static_cast<lanewise_severity>(severity),
                                 place.source ? place.source->name.c_str() : "", place.line, place.column,
                                 message.c_str()});
  }
  return made.release();
}

// Made while there is memory, and never freed.
lanewise_error* const out_of_memory = new_error(error({}, "there is not enough memory"), LANEWISE_OUT_OF_MEMORY);

lanewise_error* outcome_of(const std::function<Result<>()>& work) {
  try {
    const DefaultFloatMode mode;
    Result<> result = work();
    if (result) return nullptr;
    const Failure failure = result.error().failure;
    return new_error(std::move(result).error(), failure == Failure::unsupported ? LANEWISE_UNSUPPORTED
                                                : failure == Failure::cancelled ? LANEWISE_CANCELLED
                                                                                : LANEWISE_BAD_INPUT);
  } catch (const std::bad_alloc&) {
    return out_of_memory;
  } catch (const std::exception& problem) {
    return new_error(error({}, "{}", problem.what()), LANEWISE_UNSUPPORTED);
  }
}

}  // namespace

lanewise_error* guarded(const std::function<Result<>()>& work) noexcept {
  try {
    return outcome_of(work);
  } catch (const std::bad_alloc&) {
    return out_of_memory;
  }
}

Result<> require(std::initializer_list<std::pair<const void*, std::string_view>> arguments) {
  for (const auto& [argument, name] : arguments) {
    if (argument == nullptr) return error({}, "the {} is null", name);
  }
  return {};
}

std::vector<std::string_view> texts_of(const char* const* list) {
  std::vector<std::string_view> texts;
  for (; list != nullptr && *list != nullptr; ++list) texts.emplace_back(*list);
  return texts;
}

}  // namespace lanewise::c

const char* lanewise_version() { return LANEWISE_VERSION; }

lanewise_failure lanewise_error_failure(const lanewise_error* error) {
  return error != nullptr ? error->failure : lanewise_failure{};
}

const char* lanewise_error_text(const lanewise_error* error) { return error != nullptr ? error->text.c_str() : ""; }

const lanewise_diagnostic* lanewise_error_diagnostic(const lanewise_error* error, size_t index) {
  return error != nullptr && index < error->diagnostics.size() ? &error->diagnostics[index] : nullptr;
}

void lanewise_error_free(lanewise_error* error) {
  if (error != lanewise::c::out_of_memory) delete error;
}
