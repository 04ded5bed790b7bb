#include "front/tgsi/compile.h"

#include "base/error.h"
#include "front/tgsi/emit/translator.h"
#include "front/tgsi/parse/parser.h"

namespace lanewise::tgsi {

Result<spirv::Module> compile(const std::shared_ptr<const Source>& source, const Options& options) {
  const Actions& actions = Actions::stock();
  const Program program = LW_TRY(Parser(source, options.lines, actions).parse(options.stage));
  spirv::Module module({.version = spirv::version_word(1, options.env.spirv_minor)}, {source});
  LW_TRY(Translator(module, program, actions).translate());
  return module;
}

}  // namespace lanewise::tgsi
