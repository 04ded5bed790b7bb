// Gallium's TGSI text to a module.
#pragma once

#include <lanewise/spirv/io.h>

namespace lanewise::tgsi {

struct Action;
class Actions;

struct Options {
  spirv::TargetEnv env;
  spirv::LineRange lines;
  std::optional<spv::ExecutionModel> stage;  // if given, a program of any other is an error
  const Actions* actions = nullptr;          // in place of the stock ones
  bool locates_by_register = false;          // IN[n] and OUT[n] are at location n, whatever their semantics
  bool has_debug_info = false;               // a checker can see unwritten registers, and indices that are guarded
};

Result<spirv::Module> compile(const std::shared_ptr<const Source>& source, const Options& options = {});

// A module with only a function, which takes the arguments of an action of values and returns its result.
Result<spirv::Module> compile_action(const Action& action, const Actions& actions);

}  // namespace lanewise::tgsi
