// The checker: an observer of the reference machine, which hands each operation to the checks that it concerns.
#pragma once

#include "check/bounds.h"
#include "check/races/races.h"
#include "check/values/definedness.h"

namespace lanewise::check {

struct Options {
  bool finds_non_finite = false;
};

// What lasts from one launch of a program to the next.
struct CheckedProgram {
  CheckedProgram(const symbols::Symbols& symbols, Findings& findings);

  Reporter reporter;
  Bounds bounds;
  MemoryFacts facts;
  Sites sites;
  std::vector<Rule> rules;  // by operation
};

// For one launch. Its workgroups may come in any order, but one after another.
class Checker final : public reference::Observer {
 public:
  // `memory` has the launch's bindings, and need not outlive the call.
  Checker(CheckedProgram& program, const reference::AddressSpace& memory, const StageLanes* stage, Options options);

  void on_workgroup_start(const reference::Workgroup& group) override;
  void after_operation(const Event& event) override;
  void on_move(const reference::Subgroup& subgroup, const Value& to, const Value& from, Mask lanes) override;
  void on_lane_read(const Event& event, uint32_t lane, uint64_t source) override;
  void on_texel(const Event& event, const reference::TexelAccess& access) override;
  void on_barrier_release(const reference::AddressSpace& memory, const reference::Workgroup& group) override;

 private:
  void compute(const Event& event);
  void access(const Event& event);

  CheckedProgram& program_;
  Options options_;
  Definedness values_;
  Races races_;
  bool has_diverged_ = false;
};

}  // namespace lanewise::check
