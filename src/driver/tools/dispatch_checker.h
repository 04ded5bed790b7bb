// Runs one pipeline's dispatches under the checker, whole or as a sample of their workgroups.
#pragma once

#include "back/reference/machine.h"
#include "check/checker.h"
#include "driver/kernel_recipe.h"
#include "exec/ledger.h"

namespace lanewise::driver {

class DispatchChecker {
 public:
  static Result<std::unique_ptr<DispatchChecker>> create(const KernelRecipe& recipe, const std::string& name,
                                                         const exec::Settings& settings, exec::Ledger& ledger);
  DispatchChecker(reference::Program program, std::string name, const exec::Settings& settings, exec::Ledger& ledger);

  // True if the dispatch is done. After a sample, memory is as it was, and the dispatch is still to be run.
  Result<bool> check(const Bindings& bindings, const Dispatch& request);

 private:
  void run_whole(reference::Machine& machine, check::Checker& checker, uint64_t total);
  void run_sample(reference::Machine& machine, check::Checker& checker, const std::set<uint64_t>& sample);
  void report();

  const std::string name_;
  const exec::Settings& settings_;
  exec::Ledger& ledger_;
  check::Findings findings_;
  symbols::Symbols symbols_;
  check::CheckedProgram checked_;
  size_t reported_ = 0;
  bool samples_from_start_ = false;
};

}  // namespace lanewise::driver
