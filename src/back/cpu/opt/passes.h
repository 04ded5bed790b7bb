// The passes over the lane IR, in the order in which optimize() runs them.
#pragma once

#include <optional>

#include "back/cpu/lane/ir.h"
#include "back/cpu/machine.h"

namespace lanewise::cpu::lane {

// Whether a kernel may be given an Interior.
enum class Versions : uint8_t { one, best };

// From what the lowering gives to what code generation takes. A `width` of 0 leaves the choice to the compiler.
Kernel optimize(Kernel kernel, const Machine& machine, uint32_t width, Versions versions = Versions::best);

// A value that is used after the end of the body that made it travels through a variable.
Kernel close_scopes(Kernel kernel);

// Local regions whose every offset is a constant become values.
Kernel promote_variables(const Kernel& kernel);

// Loops stay even if they do nothing, because they may never end.
Kernel remove_dead_code(const Kernel& kernel);

// Unrolls one level of the loops that are worth it. Nothing if there are none.
std::optional<Kernel> unroll_loops(const Kernel& kernel);

// Done here, so that the result of a shader does not depend on the width or on what LLVM happens to see.
Kernel fuse_multiply_adds(const Kernel& kernel);

// Where a branch is taken by one local id alone, gives the id as a constant there. Nothing if there is no such branch.
std::optional<Kernel> pin_ids(const Kernel& kernel);

// Whether a workgroup may be waiting for what another one writes.
bool may_wait_for_others(const Kernel& kernel);

// How many lanes a batch should have.
uint32_t choose_width(const Kernel& kernel, const Machine& machine);

// Lays the invocations over batches of about `width` lanes, and rewrites their ids in those terms. A tile has at
// least `joined_groups` workgroups, if they can be joined.
Kernel place(const Kernel& kernel, const Machine& machine, uint32_t width, uint32_t joined_groups = 1);

// Where a choice between two numbers says how often some loops go round, runs them once for the lanes of each number.
// Nothing if that gives no access a shape.
std::optional<Kernel> split_two_counts(const Kernel& kernel);

// Cuts each `for (i = start + id; i < end; i += step)` into a loop that all lanes go round together, and its rest.
// Nothing if there is none.
std::optional<Kernel> split_strided_loops(const Kernel& kernel);

// Where each lane of a loop walks a row of its own, loads the elements of several turns together. Nothing if none does.
std::optional<Kernel> read_ahead(const Kernel& kernel);

// Makes the control flow around barriers the same for the whole workgroup: lanes that would be elsewhere come along,
// switched off. Nothing if it already is. One application may uncover the need for another.
std::optional<Kernel> make_barriers_uniform(const Kernel& kernel);

// Where a workgroup of several rows moves on by jumps that the CPU cannot foresee, asks for what it will need next.
// Nothing for other workgroups.
std::optional<Kernel> add_prefetches(const Kernel& kernel);

// Puts a barrier in each loop in which batches would walk memory side by side, so that it goes around the batches.
// Nothing if there is none.
std::optional<Kernel> interchange_loops(const Kernel& kernel);

// Puts all that depends on the lane into `batches`, one for each stretch between barriers.
Kernel cut_phases(const Kernel& kernel);

// Makes one phase of two where the order of the batches can do a barrier's work. Nothing if it nowhere can.
std::optional<Kernel> join_phases(const Kernel& kernel);

// Cuts a phase where a test such as `id < 32` changes its result, so that the parts need no test, or do nothing.
Kernel split_batches(const Kernel& kernel);

// Moves accesses that differ only in displacement next to one another, where they can become wide ones.
void group_accesses(Kernel& kernel);

// Whether two loads, or two stores, may be in one group.
bool are_neighbours(const Node& a, const Node& b);

}  // namespace lanewise::cpu::lane
