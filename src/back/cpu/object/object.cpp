#include "back/cpu/object/object.h"

#include "back/cpu/jit/compile.h"
#include "back/cpu/object/c_names.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"
#include "runtime/fingerprint.h"

namespace lanewise::cpu {
Result<Object> compile_object(const Program& program, const Variant& variant, std::string_view name) {
  const lane::Kernel tiles = LW_TRY(program.optimized(variant));
  if (has_operation(tiles, lane::Op::print)) {
    return unsupported(program.module.origin(), "an object file cannot print, so it cannot have debugPrintfEXT");
  }
  ObjectFacts facts = {.name = c_identifier(name, "kernel"),
                       .joined_groups = tiles.placement.joined_groups,
                       .reads_clock = has_operation(tiles, lane::Op::clock),
                       .waits_for_others = may_wait_for_others(tiles)};
  // With it in the symbols, a header that is out of date fails to link.
  const std::string stamp =
      Fingerprint::of(program.fingerprint(variant).digits(), to_string(tiles)).digits().substr(0, 8);
  facts.tiles_symbol = facts.single_symbol = fmt::format("{}_{}", facts.name, stamp);
  std::vector<NamedKernel> kernels = {{&tiles, facts.tiles_symbol}};

  // A caller's range may start or end inside a tile.
  lane::Kernel single;
  if (facts.joined_groups > 1) {
    single = LW_TRY(program.lowered(variant));
    single.may_join_groups = false;
    single = optimize(std::move(single), program.code.target.machine, program.code.width);
    facts.single_symbol += "_single";
    kernels.push_back({&single, facts.single_symbol});
  }
  Compiled compiled = compile(kernels, program.code.target, Output::object);
  facts.scratch_bytes = compiled.scratch_bytes;
  return Object{std::move(compiled.bytes), write_header(program, variant, facts)};
}

}  // namespace lanewise::cpu
