#include "spirv/with_lines.h"

#include <lanewise/spirv/io.h>

#include "base/files.h"
#include "spirv/debug_record.h"

namespace lanewise::spirv {

Result<Module> with_lines(Module module, const std::string& name) {
  bool has_lines = false;
  module.for_each_instruction([&](const Instruction& each) {
    has_lines = has_lines || each.assembly_line() != 0 || each.opcode() == spv::Op::OpLine ||
                DebugRecord(module, &each).is(NonSemanticShaderDebugInfo100DebugLine);
  });
  if (has_lines) return module;
  return read_text(make_source(name, write_text(module)));
}

}  // namespace lanewise::spirv
