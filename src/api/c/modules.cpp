#include "api/c/modules.h"

#include "api/c/errors.h"
#include "api/load.h"

lanewise_module::lanewise_module(lanewise::spirv::Module valid)
    : module(std::move(valid)), words(lanewise::spirv::write_binary(module)) {}

namespace lanewise::c {
namespace {

using NewModule = Result<std::unique_ptr<lanewise_module>>;

Result<LoadOptions> load_options_of(const char* const* list) {
  constexpr std::string_view target_flag = "--target-env=";
  LoadOptions options;
  for (const std::string_view option : texts_of(list)) {
    if (option.starts_with("-D") && option.size() > 2) {
      options.defines.emplace_back(option.substr(2));
    } else if (option.starts_with("-I") && option.size() > 2) {
      options.include_folders.emplace_back(option.substr(2));
    } else if (option.starts_with(target_flag)) {
      const std::optional<spirv::TargetEnv> env = spirv::parse_target_env(option.substr(target_flag.size()));
      if (!env) return error({}, "'{}' names none of vulkan1.0 to vulkan1.4 and spv1.0 to spv1.6", option);
      options.env = *env;
    } else {
      return error({}, "there is no option '{}'; use -DNAME[=VALUE], -IFOLDER or --target-env=ENV", option);
    }
  }
  return options;
}

NewModule from_file(const char* path, const char* const* options) {
  LW_TRY(require({{path, "path"}}));
  return std::make_unique<lanewise_module>(LW_TRY(load_module(path, LW_TRY(load_options_of(options)))));
}

NewModule from_text(const char* name, const char* text, const char* const* options) {
  LW_TRY(require({{name, "name"}, {text, "text"}}));
  return std::make_unique<lanewise_module>(LW_TRY(load_text(name, text, LW_TRY(load_options_of(options)))));
}

NewModule from_words(const uint32_t* words, size_t count) {
  LW_TRY(require({{words, "pointer to the words"}}));
  spirv::Module module = LW_TRY(spirv::read_binary(std::as_bytes(std::span(words, count))));
  LW_TRY(spirv::validate(module));
  return std::make_unique<lanewise_module>(std::move(module));
}

}  // namespace
}  // namespace lanewise::c

lanewise_error* lanewise_compile_file(const char* path, const char* const* options, lanewise_module** module) {
  return lanewise::c::create(module, [&] { return lanewise::c::from_file(path, options); });
}

lanewise_error* lanewise_compile_text(const char* name, const char* text, const char* const* options,
                                      lanewise_module** module) {
  return lanewise::c::create(module, [&] { return lanewise::c::from_text(name, text, options); });
}

lanewise_error* lanewise_compile_words(const uint32_t* words, size_t count, lanewise_module** module) {
  return lanewise::c::create(module, [&] { return lanewise::c::from_words(words, count); });
}

const uint32_t* lanewise_module_words(const lanewise_module* module, size_t* count) {
  if (count != nullptr) *count = module != nullptr ? module->words.size() : 0;
  return module != nullptr ? module->words.data() : nullptr;
}

void lanewise_module_free(lanewise_module* module) { delete module; }
