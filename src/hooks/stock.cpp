#include "hooks/stock.h"

#include <algorithm>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "front/tgsi/compile.h"

namespace lanewise::codegen {
namespace {

Error not_of_values(std::string_view opcode) {
  return error({}, "{} cannot be called on, as it does not just take values and give values", opcode);
}

Id type_for(spirv::Builder& build, const StockCall::Operand& operand) {
  const Id scalar = operand.kind == spirv::ScalarKind::boolean          ? build.bool_type()
                    : operand.kind == spirv::ScalarKind::floating_point ? build.float_type(operand.bits)
                                                                        : build.uint_type(operand.bits);
  return operand.count == 1 ? scalar : build.vector_type(scalar, operand.count);
}

// Gives the module's one function an entry point that calls it, as `call_it` does.
Result<> add_entry_point(spirv::Builder& build, spv::ExecutionModel stage, const spirv::Code& call_it) {
  const Id main = build.begin_function(build.void_type()).id();
  call_it();
  build.return_();
  build.entry_point(stage, main, "main");
  if (stage == spv::ExecutionModel::Fragment) build.execution_mode(main, spv::ExecutionMode::OriginUpperLeft);
  return build.finish();
}

// The validator tells whether the operands suit the opcode.
Result<> check_use(const spirv::Module& module, spv::ExecutionModel stage) {
  spirv::Module copy = module.clone();
  spirv::Builder build(copy);
  LW_TRY(add_entry_point(build, stage, [] {}));
  return spirv::validate(copy);
}

Result<spirv::Module> spirv_function(const StockCall& call, SpirvOpcode opcode, spv::ExecutionModel stage) {
  const bool takes_literal = std::ranges::any_of(
      opcode.entry->operands, [](const spirv::OperandRule& rule) { return rule.kind->form != spirv::OperandForm::id; });
  if (!opcode.is_operation() || takes_literal || !(opcode.is_extended || opcode.entry->has_type))
    return not_of_values(call.opcode);

  spirv::Module module;
  spirv::Builder build(module);
  build.require(spv::Capability::Shader);
  std::vector<Id> types;
  for (const StockCall::Operand& operand : call.operands) types.push_back(type_for(build, operand));
  const Id type = type_for(build, call.result);
  std::vector<Id> operands;
  for (const Id parameter : build.begin_function(type, types).parameters()) {
    const std::optional<uint64_t> bits = call.operands[operands.size()].constant;
    operands.push_back(bits ? build.constant_with_bits(build.type_of(parameter), *bits) : parameter);
  }
  build.return_(opcode.is_extended
                    ? build.extended(glsl_set, opcode.entry->value, type, operands)
                    : build.emit(spv::Op{opcode.entry->value}, type, spirv::Operands().add_all(operands)));
  LW_TRY(build.finish());
  LW_TRY(check_use(module, stage));
  return module;
}

Result<spirv::Module> function_for(const StockCall& call, spv::ExecutionModel stage, Sites& sites) {
  if (const std::optional<SpirvOpcode> opcode = SpirvOpcode::named(call.opcode))
    return spirv_function(call, *opcode, stage);
  const tgsi::Actions table = tgsi_table(call.replaced, sites);
  const tgsi::Action* action = table.find(call.opcode);
  if (action == nullptr) return error({}, "there is no opcode named '{}'", call.opcode);
  if (!action->is_of_values() || action->stage.value_or(stage) != stage) return not_of_values(call.opcode);
  return tgsi::compile_action(*action, table);
}

}  // namespace

Result<Plan> plan_of(const StockCall& call, spv::ExecutionModel stage, Settings settings) {
  // Its lanes are laid out as a vertex shader's are.
  if (stage == spv::ExecutionModel::GLCompute) stage = spv::ExecutionModel::Vertex;
  Sites sites;
  spirv::Module module = LW_TRY(function_for(call, stage, sites));
  const spirv::Function& function = *module.functions().begin();
  if (function.parameters().size() != call.operands.size())
    return error({}, "{} takes {} operands, and is given {}", call.opcode, function.parameters().size(),
                 call.operands.size());

  spirv::Builder build(module);
  LW_TRY(add_entry_point(build, stage, [&] {
    std::vector<Id> operands;
    for (const Id parameter : function.parameters()) {
      const Site site = {.kind = Site::Kind::operand, .operand = static_cast<uint32_t>(operands.size())};
      operands.push_back(sites.call(build, site, build.type_of(parameter), {}));
    }
    sites.call(build, {Site::Kind::results}, Id::none, {build.call(function.id(), operands)});
  }));
  settings.replaced = call.replaced;
  Plan plan = LW_TRY(Plan::of(std::move(module), std::move(sites), settings));
  if (plan.has_helpers) return not_of_values(call.opcode);
  return plan;
}

}  // namespace lanewise::codegen
