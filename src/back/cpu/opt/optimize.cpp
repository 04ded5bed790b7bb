#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t unrolling_rounds = 5;

Kernel tidy(const Kernel& kernel) { return remove_dead_code(promote_variables(kernel)); }

}  // namespace

Kernel optimize(Kernel kernel, const Machine& machine, uint32_t width) {
  // The second round promotes the arrays whose indices the first has shown to be constant.
  kernel = tidy(tidy(close_scopes(std::move(kernel))));
  for (uint32_t round = 0; round < unrolling_rounds; ++round) {
    const std::optional<Kernel> unrolled = unroll_loops(kernel);
    if (!unrolled) break;
    kernel = tidy(*unrolled);
  }
  if (machine.has_fma) kernel = remove_dead_code(fuse_multiply_adds(kernel));

  kernel = remove_dead_code(place(kernel, machine, width != 0 ? width : choose_width(kernel, machine)));
  while (std::optional<Kernel> uniform = make_barriers_uniform(kernel)) kernel = tidy(*uniform);
  kernel = remove_dead_code(cut_phases(kernel));
  group_accesses(kernel);
  return kernel;
}

}  // namespace lanewise::cpu::lane
