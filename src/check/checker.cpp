#include "check/checker.h"

#include "check/barriers.h"
#include "check/non_finite.h"

namespace lanewise::check {
namespace {

Reporter& on_stage(Reporter& reporter, const StageLanes* stage) {
  reporter.set_stage(stage);
  return reporter;
}

}  // namespace

CheckedProgram::CheckedProgram(const symbols::Symbols& symbols, Findings& findings)
    : reporter(symbols, findings), bounds(reporter), facts(*symbols.program), sites(*symbols.program) {
  for (const reference::Operation& operation : symbols.program->operations) rules.push_back(rule_of(operation));
}

Checker::Checker(CheckedProgram& program, const reference::AddressSpace& memory, const StageLanes* stage,
                 Options options)
    : program_(program),
      options_(options),
      values_(on_stage(program.reporter, stage), memory),
      races_(program.reporter, program.facts, program.sites, memory) {}

void Checker::on_workgroup_start(const reference::Workgroup& group) {
  has_diverged_ = false;
  values_.start_workgroup();
  races_.start_workgroup(group);
}

void Checker::after_operation(const Event& event) {
  const reference::Operation& operation = event.operation;
  switch (operation.role) {
    case Role::computes:
    case Role::componentwise:
    case Role::multiplies:
    case Role::repacks:
    case Role::combines_lanes: return operation.result.count != 0 ? compute(event) : void();
    case Role::loads:
    case Role::stores:
    case Role::updates: return access(event);
    case Role::declares: return values_.rows(event.group).mark_unwritten(operation.result, event.active);
    case Role::decides: return void(values_.require(event, operation.operands[0], Use::branch));
    case Role::loads_descriptors:
      return program_.bounds.check_descriptors(event, values_.require(event, operation.operands[0], Use::address));
    case Role::bounds:
      return program_.bounds.check_index(event,
                                         event.active & ~values_.rows(event.group).poisoned(operation.operands[0]));
    case Role::uses_image: return values_.use_image(event);
    case Role::synchronizes: return races_.synchronize(event);
    case Role::moves:
    case Role::calls:
    case Role::returns: return;
  }
}

void Checker::compute(const Event& event) {
  const reference::Operation& operation = event.operation;
  const Rule rule = program_.rules[event.program.index_of(operation)];
  values_.compute(event, rule);
  if (rule == Rule::extracts_component || rule == Rule::inserts_component) {
    program_.bounds.check_index(
        event, values_.require(event, operation.operands[rule == Rule::inserts_component ? 2 : 1], Use::address));
  } else if (options_.finds_non_finite && operation.result.is_float() && operation.role != Role::repacks) {
    check_finite(program_.reporter, event, event.active & ~values_.rows(event.group).poisoned(operation.result));
  }
}

void Checker::access(const Event& event) {
  const reference::Operation& operation = event.operation;
  const bool is_known = operation.transfer->is_own && operation.operands[2].count != 0;
  const Mask inside =
      is_known ? event.active
               : program_.bounds.check_access(event, values_.require(event, operation.operands[0], Use::address));
  switch (operation.role) {
    case Role::loads: values_.load(event, inside); break;
    case Role::stores: values_.store(event, inside); break;
    default: values_.update(event, inside);
  }
  if (!operation.transfer->is_own) races_.access(event, inside);
}

void Checker::on_move(const reference::Subgroup& subgroup, const Value& to, const Value& from, Mask lanes) {
  values_.rows(subgroup).copy(to, from, lanes);
}

void Checker::on_lane_read(const Event& event, uint32_t lane, uint64_t source) {
  values_.read_lane(event, lane, source);
}

void Checker::on_texel(const Event& event, const reference::TexelAccess& access) {
  if (values_.has_poisoned_coordinate(event, access.lane)) return;
  if (access.bytes.empty()) return program_.bounds.report_texel(event, access);
  if (event.instruction().opcode() == spv::Op::OpImageWrite) values_.write_texel(event, access);
  races_.access_texel(event, access);
}

// After one divergence the subgroups are out of step, and every later barrier would seem to diverge too.
void Checker::on_barrier_release(const reference::AddressSpace& memory, const reference::Workgroup& group) {
  has_diverged_ = has_diverged_ || !check_barrier(program_.reporter, memory, group);
  races_.leave_barrier();
}

}  // namespace lanewise::check
