#include "back/cpu/opt/assumptions.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t unrolling_rounds = 5;
// Of a kernel's work. For less, a second version is not worth its time to compile.
constexpr double least_saving = 0.03;

Kernel tidy(const Kernel& kernel) { return remove_dead_code(promote_variables(kernel)); }

// From a placed kernel to its phases.
Kernel schedule(Kernel kernel) {
  kernel = remove_dead_code(kernel);
  while (std::optional<Kernel> uniform = make_barriers_uniform(kernel)) kernel = tidy(*uniform);
  if (std::optional<Kernel> prefetching = add_prefetches(kernel)) kernel = std::move(*prefetching);
  if (std::optional<Kernel> interchanged = interchange_loops(kernel)) kernel = std::move(*interchanged);
  kernel = remove_dead_code(split_batches(remove_dead_code(cut_phases(kernel))));
  group_accesses(kernel);
  return kernel;
}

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
  if (const std::optional<Kernel> split = split_strided_loops(kernel)) kernel = remove_dead_code(*split);

  Assumptions assumptions = choose_assumptions(kernel);
  Kernel general = schedule(apply_assumptions(kernel, assumptions, false));
  if (assumptions.saving >= least_saving) {
    Kernel interior = schedule(apply_assumptions(kernel, assumptions, true));
    general.interior = std::make_shared<Interior>(Interior{std::move(assumptions.test), std::move(interior)});
  }
  return general;
}

}  // namespace lanewise::cpu::lane
