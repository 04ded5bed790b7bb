#include "check/check_tool.h"

#include <algorithm>

#include "back/reference/machine.h"
#include "check/access_path.h"
#include "spirv/grammar.h"

namespace lanewise::check {
namespace {

class CheckedLaunch : public reference::Tool::Launch {
 public:
  CheckedLaunch(CheckedProgram& checked, const Bindings& bindings, const StageLanes* stage, Options options,
                std::atomic<DispatchControl*>& running)
      : program_(*checked.reporter.symbols.program),
        bindings_(bindings),
        checker_(checked, reference::AddressSpace(program_, bindings), stage, options),
        running_(running) {}

  Result<> run(const Dispatch& dispatch) override {
    reference::Machine machine(program_, bindings_, dispatch);
    machine.set_observer(&checker_);
    DispatchControl* const outer = running_.exchange(dispatch.control);
    Result<> ran = machine.run_all();
    running_ = outer;
    return ran;
  }

 private:
  const reference::Program& program_;
  const Bindings& bindings_;
  Checker checker_;
  std::atomic<DispatchControl*>& running_;
};

bool is_of_subgroups(const spirv::Module& module, const reference::Operation& operation) {
  const spirv::Instruction& instruction = *operation.instruction;
  if (operation.role == Role::loads) {
    spirv::Id root = pointer_of(operation);
    while (made_from(module, root) != spirv::Id::none) root = made_from(module, root);
    const auto built_in = module.decoration(root, spv::Decoration::BuiltIn);
    return built_in && spirv::enumerant_name("BuiltIn", built_in->front()).find("Subgroup") != std::string_view::npos;
  }
  if (operation.role == Role::synchronizes)
    return module.scalar_constant_bits(instruction.id_operand(0)) == static_cast<uint64_t>(spv::Scope::Subgroup);
  if (instruction.opcode() == spv::Op::OpExtInst)
    return module.at(instruction.id_operand(0)).string_operand(0) == "SPV_AMD_shader_ballot";
  const std::string_view name = spirv::opcode_name(instruction.opcode());
  return (name.starts_with("OpGroup") || name.starts_with("OpSubgroup")) && name.find("Quad") == std::string_view::npos;
}

}  // namespace

std::unique_ptr<reference::Tool::Launch> CheckTool::open(const std::shared_ptr<const reference::Program>& program,
                                                         const Bindings& bindings, const StageLanes* stage) {
  const auto found = std::ranges::find(programs_, program, [](const Known& each) { return each.symbols.program; });
  Known& known = found != programs_.end() ? *found : programs_.emplace_back(program, findings_);
  return std::make_unique<CheckedLaunch>(known.checked, bindings, stage, options_, running_);
}

bool CheckTool::stop() {
  DispatchControl* const control = running_;
  if (control != nullptr) control->stop_requested = 1;
  return control != nullptr;
}

std::optional<Site> CheckTool::first_use_of_subgroups() const {
  std::optional<Site> first;
  for (const Known& known : programs_) {
    const reference::Program& program = *known.symbols.program;
    for (const reference::Operation& operation : program.operations) {
      if (!is_of_subgroups(program.module, operation)) continue;
      const Site site = known.checked.reporter.site(program.index_of(operation), {}, "");
      if (!first || first->location.line == 0) first = site;
    }
  }
  return first;
}

}  // namespace lanewise::check
