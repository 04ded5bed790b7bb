#include <lanewise/pass.h>
#include <lanewise/spirv/io.h>
#include <lanewise/spirv/transformer.h>

#include "base/error.h"

namespace lanewise::spirv {
namespace {

Error with_note(Error error, const Module& module, std::string note) {
  error.diagnostics.push_back({Severity::note, module.origin(), std::move(note)});
  return error;
}

}  // namespace

Result<Changed> rewrite_each(Module& module, spv::Op opcode, const Rule& rule) {
  Changed changed = Changed::no;
  Transformer transformer(module);
  transformer.on(opcode, [&](Instruction& instruction) {
    const Result<Changed> result = rule(transformer.before(), instruction);
    if (!result) return transformer.fail(result.error());
    changed |= *result;
  });
  const Changed built = LW_TRY(transformer.run());
  return changed | built;
}

PassQueue& PassQueue::add(std::string name, Pass pass) {
  passes_.emplace_back(std::move(name), std::move(pass));
  return *this;
}

PassQueue& PassQueue::validate_each(bool on) {
  validates_ = on;
  return *this;
}

Result<Changed> PassQueue::run(Module& module) const {
  if (validates_) LW_TRY(validate(module));
  Changed any = Changed::no;
  for (const auto& [name, pass] : passes_) {
    const Result<Changed> changed = pass(module);
    if (!changed) return with_note(changed.error(), module, fmt::format("in the pass '{}'", name));
    any |= *changed;
    if (!validates_) continue;
    const Result<> valid = validate(module);
    if (!valid) return with_note(valid.error(), module, fmt::format("the module was valid before the pass '{}'", name));
  }
  return any;
}

Result<std::vector<uint32_t>> PassQueue::run(std::span<const uint32_t> words) const {
  Module module = LW_TRY(read_binary(std::as_bytes(words)));
  LW_TRY(run(module));
  return write_binary(module);
}

}  // namespace lanewise::spirv
