#include "back/cpu/opt/assumptions.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t unrolling_rounds = 5;
// Of a kernel's work. For less, a second version is not worth its time to compile.
constexpr double least_saving = 0.125;

Kernel tidy(const Kernel& kernel) { return remove_dead_code(promote_variables(kernel)); }

Kernel lay_out(const Kernel& kernel, const Machine& machine, uint32_t width, uint32_t joined_groups = 1) {
  Kernel placed = remove_dead_code(place(kernel, machine, width, joined_groups));
  if (std::optional<Kernel> split = split_two_counts(placed)) placed = std::move(*split);
  if (const std::optional<Kernel> split = split_strided_loops(placed)) return remove_dead_code(*split);
  return placed;
}

// From a placed kernel to its phases.
Kernel schedule(Kernel kernel) {
  kernel = remove_dead_code(kernel);
  while (std::optional<Kernel> uniform = make_barriers_uniform(kernel)) kernel = tidy(*uniform);
  if (std::optional<Kernel> prefetching = add_prefetches(kernel)) kernel = std::move(*prefetching);
  if (std::optional<Kernel> interchanged = interchange_loops(kernel)) kernel = std::move(*interchanged);
  kernel = remove_dead_code(cut_phases(kernel));
  if (const std::optional<Kernel> joined = join_phases(kernel)) kernel = remove_dead_code(*joined);
  kernel = remove_dead_code(split_batches(kernel));
  group_accesses(kernel);
  return kernel;
}

}  // namespace

Kernel optimize(Kernel kernel, const Machine& machine, uint32_t width, Versions versions) {
  // The second round promotes the arrays whose indices the first has shown to be constant.
  kernel = tidy(tidy(close_scopes(std::move(kernel))));
  for (uint32_t round = 0; round < unrolling_rounds; ++round) {
    const std::optional<Kernel> unrolled = unroll_loops(kernel);
    if (!unrolled) break;
    kernel = tidy(*unrolled);
  }
  if (machine.has_fma) kernel = remove_dead_code(fuse_multiply_adds(kernel));
  if (const std::optional<Kernel> pinned = pin_ids(kernel)) kernel = remove_dead_code(*pinned);

  if (width == 0) width = choose_width(kernel, machine);
  Kernel placed = lay_out(kernel, machine, width);
  if (const std::optional<Kernel> ahead = read_ahead(placed)) placed = remove_dead_code(*ahead);
  Assumptions assumptions = choose_assumptions(placed);
  if (versions == Versions::one || assumptions.saving < least_saving)
    return schedule(apply_assumptions(placed, assumptions, false));

  Kernel interior = schedule(apply_assumptions(placed, assumptions, true));
  Kernel test = std::move(assumptions.test);
  // The edges are few, so their code should be quick to compile.
  if (width > machine.lanes() && kernel.subgroup_size == 0) {
    placed = lay_out(kernel, machine, machine.lanes(), interior.placement.joined_groups);
    assumptions = choose_assumptions(placed);
  }
  Kernel general = schedule(apply_assumptions(placed, assumptions, false));
  LW_ASSERT(general.placement.joined_groups == interior.placement.joined_groups);
  general.interior = std::make_shared<Interior>(Interior{std::move(test), std::move(interior)});
  return general;
}

}  // namespace lanewise::cpu::lane
