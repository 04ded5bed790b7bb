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

// In the order of the grammar. What an enumerant brings with it comes last.
spirv::Operands interleaved(const spirv::GrammarEntry& entry, std::span<const Id> ids,
                            std::span<const uint32_t> literals) {
  spirv::Operands operands;
  const auto take = [&](auto& from, const spirv::OperandRule& rule) {
    const size_t count = rule.quantity == spirv::Quantity::any ? from.size() : std::min<size_t>(from.size(), 1);
    operands.add_all(from.first(count));
    from = from.subspan(count);
  };
  for (const spirv::OperandRule& rule : entry.operands)
    rule.kind->form == spirv::OperandForm::id ? take(ids, rule) : take(literals, rule);
  return operands.add_all(literals).add_all(ids);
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
  const bool lacks_form =
      call.result.empty() || std::ranges::any_of(call.operands, [](const auto& each) { return each.form.empty(); });
  if (!opcode.is_operation() || lacks_form || !(opcode.is_extended || opcode.entry->has_type))
    return not_of_values(call.opcode);

  spirv::Module module;
  spirv::Builder build(module);
  build.require(spv::Capability::Shader);
  std::map<std::vector<Id>, Id> structs;
  std::vector<Id> types;
  for (const StockCall::Operand& operand : call.operands) types.push_back(operand.form.declare(build, structs));
  const Id type = call.result.declare(build, structs);
  std::vector<Id> operands;
  for (const Id parameter : build.begin_function(type, types).parameters()) {
    const std::optional<uint64_t> bits = call.operands[operands.size()].constant;
    operands.push_back(bits ? build.constant_with_bits(build.type_of(parameter), *bits) : parameter);
  }
  build.return_(opcode.is_extended ? build.extended(glsl_set, opcode.entry->value, type, operands)
                                   : build.emit(spv::Op{opcode.entry->value}, type,
                                                interleaved(*opcode.entry, operands, call.literals)));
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
