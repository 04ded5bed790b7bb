// Gallium's TGSI text to a module.
#pragma once

#include <lanewise/spirv/io.h>

namespace lanewise::tgsi {

struct Options {
  spirv::TargetEnv env;
  spirv::LineRange lines;
  std::optional<spv::ExecutionModel> stage;  // if given, a program of any other is an error
};

Result<spirv::Module> compile(const std::shared_ptr<const Source>& source, const Options& options = {});

}  // namespace lanewise::tgsi
