// Runs the workgroups of one dispatch, in whichever order its user likes, an instruction at a time if need be.
//
// The same workgroup on the same memory always takes the same steps. A subgroup runs until it ends, reaches a barrier
// or has gone round loops for a while, and then the next one has its turn; so one subgroup may wait for another.
#pragma once

#include "back/reference/context.h"

namespace lanewise::reference {

class Machine {
 public:
  // The bindings must have passed check_bindings. The program and all that is bound must outlive the machine.
  Machine(const Program& program, const Bindings& bindings, Dispatch dispatch);

  // Either may be null, and may change between steps.
  void set_observer(Observer* observer) { observer_ = observer; }
  void set_journal(Journal* journal) { journal_ = journal; }

  const AddressSpace& memory() const { return memory_; }
  // Workgroups are numbered in rising order, x first.
  Result<uint64_t> group_count() const;
  std::array<uint32_t, 3> id_of_group(uint64_t number) const;

  // A workgroup before its first instruction.
  Workgroup start(const std::array<uint32_t, 3>& id) const;
  // The same, in the memory of one that this machine started earlier.
  void restart(Workgroup& group, const std::array<uint32_t, 3>& id) const;

  // Makes memory() refer to its shared variables, as running it does.
  void attach(Workgroup& group) { memory_.attach(group); }

  // Runs one instruction in one subgroup. The workgroup must not have finished.
  void step(Workgroup& group);
  // Runs until the workgroup has finished or the dispatch is asked to stop. It can be resumed after that.
  void run(Workgroup& group);

  // Runs every workgroup in rising order, so that one may wait for an earlier one.
  Result<> run_all();

 private:
  Context enter(Workgroup& group);
  void run_instruction(Context& context) const;
  void schedule(Workgroup& group) const;

  const Program& program_;
  Dispatch dispatch_;
  AddressSpace memory_;
  std::vector<const Variable*> inputs_;
  Observer* observer_ = nullptr;
  Journal* journal_ = nullptr;
};

}  // namespace lanewise::reference
