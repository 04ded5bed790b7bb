// What concerns a fragment's life and inputs, or the invocations that run beside it.
#include "front/tgsi/actions/actions.h"

namespace lanewise::tgsi::actions {

Emit interpolation(GLSLstd450 instruction) {
  return [instruction](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    const Operand& input = translator.instruction().sources[0];
    const Id bits = translator.registers.choose(input, [&](uint32_t index) {
      if (translator.program.declared(File::input).at(index).semantic->built_in) {
        return build.load(translator.registers.pointer(File::input, index));
      }
      std::vector<Id> operands = {translator.interface.input_variable(index)};
      if (a.arguments.size() > 1) {
        operands.push_back(build.first_channels(a[1], instruction == GLSLstd450InterpolateAtOffset ? 2 : 1));
      }
      return build.as(Scalar::u32, build.glsl(instruction, operands, build.type_for(Scalar::f32, 4)));
    });
    return translator.modify(input, Scalar::f32, bits);
  };
}

Id kill(Translator& translator, const Call&) {
  const bool is_recent = translator.build.module().version() >= spirv::version_word(1, 6);
  translator.build.emit(is_recent ? spv::Op::OpTerminateInvocation : spv::Op::OpKill);
  return Id::none;
}

Id kill_if_negative(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id is_any = build.emit(spv::Op::OpAny, build.bool_type(), {build.less(a[0], build.like(a[0], 0))});
  build.if_(is_any, [&] { translator.apply("KILL", {}); });
  return Id::none;
}

Id demote(Translator& translator, const Call&) {
  translator.build.emit(spv::Op::OpDemoteToHelperInvocation);
  return Id::none;
}

Id is_helper(Translator& translator, const Call&) {
  return translator.build.emit(spv::Op::OpIsHelperInvocationEXT, translator.build.bool_type(), {});
}

Emit vote(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    const Id scope = build.subgroup_scope();
    return build.emit(opcode, build.bool_type(), {scope, build.not_equal(a[0], build.uint_constant(0))});
  };
}

Id ballot(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id scope = build.subgroup_scope();
  const Id is_set = build.not_equal(a[0], build.uint_constant(0));
  return build.first_channels(build.emit(spv::Op::OpGroupNonUniformBallot, build.register_type(), {scope, is_set}), 2);
}

Id read_first(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return build.emit(spv::Op::OpGroupNonUniformBroadcastFirst, a.type, {build.subgroup_scope(), a[0]});
}

Id read_invocation(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return build.emit(spv::Op::OpGroupNonUniformShuffle, build.register_type(),
                    {build.subgroup_scope(), a[0], build.channel(a[1], 0)});
}

Id clock(Translator& translator, const Call&) {
  Writer& build = translator.build;
  const Id scope = build.uint_constant(static_cast<uint32_t>(spv::Scope::Subgroup));
  return build.emit(spv::Op::OpReadClockKHR, build.type_for(Scalar::u32, 2), {scope});
}

}  // namespace lanewise::tgsi::actions
