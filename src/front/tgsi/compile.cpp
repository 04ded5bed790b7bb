#include "front/tgsi/compile.h"

#include "base/error.h"
#include "front/tgsi/emit/translator.h"
#include "front/tgsi/parse/parser.h"

namespace lanewise::tgsi {

Result<spirv::Module> compile(const std::shared_ptr<const Source>& source, const Options& options) {
  const Actions& actions = options.actions != nullptr ? *options.actions : Actions::stock();
  Program program = LW_TRY(Parser(source, options.lines, actions).parse(options.stage));
  program.locates_by_register = options.locates_by_register;
  program.has_debug_info = options.has_debug_info;
  spirv::Module module({.version = spirv::version_word(1, options.env.spirv_minor)}, {source});
  LW_TRY(Translator(module, program, actions).translate());
  return module;
}

Result<spirv::Module> compile_action(const Action& action, const Actions& actions) {
  const Program program = {.source = std::make_shared<Source>(Source{std::string(action.name)}),
                           .instructions = {{.action = &action}}};
  spirv::Module module;
  LW_TRY(Translator(module, program, actions).translate_action());
  return module;
}

}  // namespace lanewise::tgsi
