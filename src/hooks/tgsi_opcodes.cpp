#include <algorithm>

#include "front/tgsi/compile.h"
#include "front/tgsi/emit/translator.h"
#include "hooks/opcodes.h"

namespace lanewise::codegen {
namespace {

// How many scalars the stock action gives. One that takes a resource gives a whole register.
uint32_t result_count(const tgsi::Action& action) {
  if (!action.is_of_values()) return 4;
  const spirv::Module stock = tgsi::compile_action(action, tgsi::Actions::stock()).value();
  return scalars_in(stock, stock.functions().begin()->definition().type()).size();
}

Id result_type(tgsi::Writer& build, const tgsi::Action& action, uint32_t count) {
  const auto type_of = [&](size_t destination, uint32_t components) {
    return build.type_for(*tgsi::scalar_of(action.destinations[destination]), components);
  };
  if (action.destinations.empty() || !tgsi::scalar_of(action.destinations[0])) return Id::none;
  return action.destinations.size() == 1 ? type_of(0, count) : build.pair_type(type_of(0, 1), type_of(1, 1));
}

// A resource is passed as its number, with STORE's first, and a texture's offsets come last.
void add_resources(tgsi::Translator& translator, Call& call, std::vector<Id>& operands) {
  const tgsi::Instruction& instruction = translator.instruction();
  const auto number_of = [&](const tgsi::Operand& resource) {
    if (call.file.empty()) call.file = name_of(resource.file);
    return translator.registers.value_of(resource.index);
  };
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index] == Id::none) operands[index] = number_of(instruction.sources[index]);
  }
  if (instruction.action->destinations == "r")
    operands.insert(operands.begin(), number_of(instruction.destinations[0]));
  for (const tgsi::Operand& offset : instruction.offsets)
    operands.push_back(translator.fetch(offset, tgsi::Scalar::i32));
  if (instruction.target != nullptr) call.target = instruction.target->name;
  call.channels = instruction.destinations[0].mask;
}

tgsi::Emit site_maker(const tgsi::Action& action, Sites& sites) {
  return [&action, &sites, count = result_count(action)](tgsi::Translator& translator, const tgsi::Call& fetched) {
    Site site = {.location = translator.program.locate(translator.instruction().place),
                 .call = {std::string(action.name)},
                 .repeats = action.destinations.size() == 1};
    std::vector<Id> operands = fetched.arguments;
    if (!action.destinations.empty() && !action.is_of_values()) add_resources(translator, site.call, operands);
    const Id type = result_type(translator.build, action, count);
    const bool changes_memory = action.name == "STORE" || action.name.starts_with("ATOM");
    return changes_memory ? sites.effect(translator.build, std::move(site), type, operands)
                          : sites.call(translator.build, std::move(site), type, operands);
  };
}

}  // namespace

bool is_control(const tgsi::Action& action) {
  constexpr auto names =
      std::to_array<std::string_view>({"IF", "UIF", "BGNLOOP", "SWITCH", "BRK", "CONT", "CAL", "RET", "BARRIER"});
  return !action.emit || std::ranges::find(names, action.name) != names.end();
}

tgsi::Actions tgsi_table(const Names& replaced, Sites& sites) {
  tgsi::Actions table = tgsi::Actions::stock();
  for (const std::string& name : replaced) {
    if (const tgsi::Action* stock = tgsi::Actions::stock().find(name)) table.replace(name, site_maker(*stock, sites));
  }
  return table;
}

}  // namespace lanewise::codegen
