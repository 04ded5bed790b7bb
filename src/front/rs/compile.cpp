#include "front/rs/compile.h"

#include <dlfcn.h>

#include "base/error.h"
#include "front/rs/emit/emit.h"
#include "front/rs/inlined_size.h"
#include "front/rs/parser.h"

namespace lanewise::rs {
namespace {

constexpr RuntimeHeader runtime_headers[] = {
#include "runtime_headers.inc"
};

Result<> parse(const ParseRequest& request, Unit& unit) {
  // It is never closed, because what it makes outlives this call.
  void* module = dlopen("liblanewise-renderscript-" LANEWISE_VERSION ".so", RTLD_LAZY | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "lanewise_parse_renderscript") : nullptr;
  if (entry == nullptr) {
    return unsupported({request.source}, "RenderScript needs Clang's library: {}", dlerror())
        .note({},
              "on Debian, install libclang-cpp19; to build Lanewise with it, also libclang-19-dev and "
              "libclang-cpp19-dev");
  }
  Result<> outcome;
  reinterpret_cast<decltype(&lanewise_parse_renderscript)>(entry)(request, unit, outcome);
  return outcome;
}

}  // namespace

Result<Compiled> compile(const std::shared_ptr<const Source>& source, const Options& options) {
  Unit unit;
  LW_TRY(parse({source, options, runtime_headers}, unit));
  try {
    check_inlined_size(unit);
    return emit(unit, source, options);
  } catch (const Refusal& refusal) {
    return located(refusal.error, {source});
  }
}

}  // namespace lanewise::rs
