// Something for a checker or a debugger to point at, in a binary that says nothing of its source.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// A module that has no lines is read again from its disassembly, which then is its source under that name.
Result<Module> with_lines(Module module, const std::string& name);

}  // namespace lanewise::spirv
