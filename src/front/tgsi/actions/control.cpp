// An opcode that opens a construct translates all of it.
#include "front/tgsi/actions/actions.h"

namespace lanewise::tgsi::actions {
namespace {

uint32_t position_of(const Translator& translator) {
  return static_cast<uint32_t>(&translator.instruction() - translator.program.instructions.data());
}

spirv::Code between(Translator& translator, uint32_t opener, uint32_t closer) {
  return [&translator, opener, closer] { translator.run(opener + 1, closer); };
}

}  // namespace

Id branch(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const std::vector<uint32_t>& parts = translator.instruction().parts;
  build.if_(build.not_equal(a[0], build.null_constant(build.type_of(a[0]))),
            between(translator, position_of(translator), parts[0]),
            parts.size() > 1 ? between(translator, parts[0], parts[1]) : spirv::Code());
  return Id::none;
}

Id loop(Translator& translator, const Call&) {
  translator.build.loop({.body = between(translator, position_of(translator), translator.instruction().last)});
  return Id::none;
}

Id switch_cases(Translator& translator, const Call& a) {
  const Program& program = translator.program;
  const std::vector<uint32_t>& parts = translator.instruction().parts;
  std::vector<spirv::SwitchCase> cases;
  for (size_t index = 0; index + 1 < parts.size(); ++index) {
    cases.push_back({.body = between(translator, parts[index], parts[index + 1]), .falls_through = true});
    for (const Operand& value : program.instructions[parts[index]].sources) {
      cases.back().values.push_back(*program.literal(value));
    }
  }
  translator.build.switch_(a[0], cases);
  return Id::none;
}

Id leave(Translator& translator, const Call&) {
  translator.build.break_();
  return Id::none;
}

Id next_turn(Translator& translator, const Call&) {
  translator.build.continue_();
  return Id::none;
}

Id call(Translator& translator, const Call&) {
  translator.build.call(translator.subroutine(translator.instruction().callee));
  return Id::none;
}

Id return_early(Translator& translator, const Call&) {
  translator.build.return_();
  return Id::none;
}

}  // namespace lanewise::tgsi::actions
