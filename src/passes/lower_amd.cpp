// Rewrites AMD's ballot, trinary, GCN and explicit vertex instructions as core and KHR ones.
//
// A lane's index comes from counting bits rather than from a built-in, so no entry point gains an input.
#include <algorithm>

#include <spirv/unified1/AMD_gcn_shader.h>
#include <spirv/unified1/AMD_shader_ballot.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <lanewise/passes.h>

#include "base/error.h"
#include "passes/editing.h"
#include "passes/explicit_vertices.h"

namespace lanewise::passes {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Capability;
using spv::Op;

constexpr std::string_view amd_ballot = "SPV_AMD_shader_ballot";
constexpr std::string_view amd_trinary = "SPV_AMD_shader_trinary_minmax";
constexpr std::string_view amd_gcn = "SPV_AMD_gcn_shader";

bool is_lowered_extension(std::string_view name) {
  return name == amd_ballot || name == amd_trinary || name == amd_gcn;
}

// The operands of each pair are the same.
constexpr std::pair<Op, Op> group_equivalents[] = {
    {Op::OpGroupAll, Op::OpGroupNonUniformAll},
    {Op::OpGroupAny, Op::OpGroupNonUniformAny},
    {Op::OpGroupBroadcast, Op::OpGroupNonUniformShuffle},
    {Op::OpGroupIAdd, Op::OpGroupNonUniformIAdd},
    {Op::OpGroupFAdd, Op::OpGroupNonUniformFAdd},
    {Op::OpGroupFMin, Op::OpGroupNonUniformFMin},
    {Op::OpGroupUMin, Op::OpGroupNonUniformUMin},
    {Op::OpGroupSMin, Op::OpGroupNonUniformSMin},
    {Op::OpGroupFMax, Op::OpGroupNonUniformFMax},
    {Op::OpGroupUMax, Op::OpGroupNonUniformUMax},
    {Op::OpGroupSMax, Op::OpGroupNonUniformSMax},
    {Op::OpGroupIAddNonUniformAMD, Op::OpGroupNonUniformIAdd},
    {Op::OpGroupFAddNonUniformAMD, Op::OpGroupNonUniformFAdd},
    {Op::OpGroupFMinNonUniformAMD, Op::OpGroupNonUniformFMin},
    {Op::OpGroupUMinNonUniformAMD, Op::OpGroupNonUniformUMin},
    {Op::OpGroupSMinNonUniformAMD, Op::OpGroupNonUniformSMin},
    {Op::OpGroupFMaxNonUniformAMD, Op::OpGroupNonUniformFMax},
    {Op::OpGroupUMaxNonUniformAMD, Op::OpGroupNonUniformUMax},
    {Op::OpGroupSMaxNonUniformAMD, Op::OpGroupNonUniformSMax},
};

// One instruction, which keeps its id and becomes the last step of its replacement.
class AmdLowering {
 public:
  AmdLowering(spirv::Builder& build, Instruction& instruction)
      : build_(build), module_(build.module()), instruction_(instruction), type_(instruction.type()) {}

  Result<Changed> group_operation(Op equivalent) {
    if (module_.scalar_constant_bits(instruction_.id_operand(0)) != static_cast<uint64_t>(spv::Scope::Subgroup)) {
      return unsupported(module_.location_of(instruction_), "a group operation can be lowered only at Subgroup scope");
    }
    const bool is_vote = equivalent == Op::OpGroupNonUniformAll || equivalent == Op::OpGroupNonUniformAny;
    const bool is_shuffle = equivalent == Op::OpGroupNonUniformShuffle;
    use_subgroups(is_vote      ? Capability::GroupNonUniformVote
                  : is_shuffle ? Capability::GroupNonUniformShuffle
                               : Capability::GroupNonUniformArithmetic);
    if (is_vote) return become(equivalent, {instruction_.operand(0), instruction_.operand(1)});

    const Id last = instruction_.id_operand(2);
    const auto operands = [&](Id value) {
      return spirv::Operands{instruction_.operand(0), instruction_.operand(1), value};
    };
    if (is_shuffle) return become(equivalent, operands(as_unsigned(last)));
    if (equivalent != Op::OpGroupNonUniformUMin && equivalent != Op::OpGroupNonUniformUMax) {
      return become(equivalent, operands(last));
    }
    return become_unsigned(equivalent, operands(as_unsigned(last)));
  }

  Result<Changed> extended_instruction() {
    const std::string set = module_.at(instruction_.id_operand(0)).string_operand(0);
    if (!is_lowered_extension(set)) return Changed::no;
    const uint32_t number = instruction_.operand(1);
    // The validator does not look at these sets' operands.
    for (size_t index = 2; index < instruction_.operand_count(); ++index) {
      if (type_of(instruction_.id_operand(index)) == Id::none) return wrong_operands();
    }
    return set == amd_ballot ? ballot(number) : set == amd_gcn ? gcn(number) : trinary(number);
  }

 private:
  Result<Changed> ballot(uint32_t number) {
    use_subgroups(Capability::GroupNonUniformBallot);
    switch (number) {
      case AMD_shader_ballotSwizzleInvocationsAMD: {
        if (!is_vector_of(argument(1), Op::OpTypeInt, 4)) break;
        const Id lane = lane_index();
        const Id offset = word(Op::OpVectorExtractDynamic, {as_unsigned(argument(1)), masked(lane, 3)});
        return read_lane(lane, word(Op::OpIAdd, {masked(lane, ~3U), offset}));
      }
      case AMD_shader_ballotSwizzleInvocationsMaskedAMD: {
        if (!is_vector_of(argument(1), Op::OpTypeInt, 3)) break;
        const Id lane = lane_index();
        const Id masks = as_unsigned(argument(1));
        Id source = lane;
        for (uint32_t part = 0; const Op step : {Op::OpBitwiseAnd, Op::OpBitwiseOr, Op::OpBitwiseXor}) {
          source = word(step, {source, word(Op::OpCompositeExtract, {masks, part++})});
        }
        return read_lane(lane, word(Op::OpBitwiseOr, {masked(source, 31), masked(lane, ~31U)}));
      }
      case AMD_shader_ballotWriteInvocationAMD:
        return become_choice(test(Op::OpIEqual, {lane_index(), argument(2)}), argument(1), argument(0));
      case AMD_shader_ballotMbcntAMD: {
        const Instruction& mask_type = module_.at(type_of(argument(0)));
        if (mask_type.opcode() != Op::OpTypeInt || mask_type.operand(0) < 32) break;
        const Id zero = constant(0);
        const Id low = mask_type.operand(0) == 64
                           ? build_.emit(Op::OpBitcast, words_type(2), {argument(0)})
                           : build_.emit(Op::OpCompositeConstruct, words_type(2), {as_unsigned(argument(0)), zero});
        const Id mask = build_.emit(Op::OpCompositeConstruct, words_type(4), {low, zero, zero});
        return become_unsigned(Op::OpGroupNonUniformBallotBitCount,
                               {subgroup(), spv::GroupOperation::ExclusiveScan, mask});
      }
      default: break;
    }
    return wrong_operands();
  }

  // Both this set and GLSL.std.450 number their forms in the order float, unsigned, signed.
  Result<Changed> trinary(uint32_t number) {
    const uint32_t form = (number - AMD_shader_trinary_minmaxFMin3AMD) % 3;
    const Id glsl = build_.import("GLSL.std.450");
    const uint32_t min = GLSLstd450FMin + form;
    const uint32_t max = GLSLstd450FMax + form;
    const auto of = [&](uint32_t which, Id a, Id b) { return build_.emit(Op::OpExtInst, type_, {glsl, which, a, b}); };
    const Id a = argument(0), b = argument(1), c = argument(2);
    if (number >= AMD_shader_trinary_minmaxFMid3AMD) {
      return become(Op::OpExtInst, {glsl, max, of(min, a, b), of(min, of(max, a, b), c)});
    }
    const uint32_t extreme = number >= AMD_shader_trinary_minmaxFMax3AMD ? max : min;
    return become(Op::OpExtInst, {glsl, extreme, of(extreme, a, b), c});
  }

  Result<Changed> gcn(uint32_t number) {
    if (number == AMD_gcn_shaderTimeAMD) {
      build_.require_extension("SPV_KHR_shader_clock");
      build_.require(Capability::ShaderClockKHR);
      return become_unsigned(Op::OpReadClockKHR, {subgroup()});
    }
    // The specification passes the direction by pointer, and compilers by value.
    const bool is_pointer = module_.at(type_of(argument(0))).opcode() == Op::OpTypePointer;
    const Id direction = is_pointer ? build_.load(argument(0)) : argument(0);
    if (!is_vector_of(direction, Op::OpTypeFloat, 3)) return wrong_operands();
    return cube(direction, number == AMD_gcn_shaderCubeFaceIndexAMD);
  }

  // On a tie z beats y, and y beats x.
  Changed cube(Id direction, bool wants_index) {
    const Id real = build_.float_type();
    const auto compute = [&](Op opcode, const spirv::Operands& operands) {
      return build_.emit(opcode, real, operands);
    };
    const auto number = [&](double value) { return build_.constant(real, value); };
    const auto axes = [&](Id vector) {
      const auto part = [&](uint32_t index) { return compute(Op::OpCompositeExtract, {vector, index}); };
      return std::array{part(0), part(1), part(2)};
    };
    const std::array axis = axes(direction);
    const std::array size = axes(build_.extended("GLSL.std.450", GLSLstd450FAbs, type_of(direction), {direction}));
    const auto beats = [&](size_t a, size_t b) { return test(Op::OpFOrdGreaterThanEqual, {size[a], size[b]}); };
    const Id is_z = test(Op::OpLogicalAnd, {beats(2, 0), beats(2, 1)});
    const Id is_y = beats(1, 0);
    const auto by_axis = [&](const std::array<Id, 3>& values) {
      return compute(Op::OpSelect, {is_z, values[2], compute(Op::OpSelect, {is_y, values[1], values[0]})});
    };
    const Id is_negative = test(Op::OpFOrdLessThan, {by_axis(axis), number(0)});
    const auto by_sign = [&](Id plus, Id minus) { return compute(Op::OpSelect, {is_negative, minus, plus}); };
    if (wants_index)
      return become(Op::OpFAdd, {by_axis({number(0), number(2), number(4)}), by_sign(number(0), number(1))});

    const std::array minus = axes(build_.emit(Op::OpFNegate, type_of(direction), {direction}));
    const Id s = by_axis({by_sign(minus[2], axis[2]), axis[0], by_sign(axis[0], minus[0])});
    const Id t = by_axis({minus[1], by_sign(axis[2], minus[2]), minus[1]});
    const Id major = by_axis(size);
    // Doubling the divisor instead could overflow.
    const auto coordinate = [&](Id along) {
      return compute(Op::OpFMul, {compute(Op::OpFDiv, {along, major}), number(0.5)});
    };
    const Id pair = build_.vector_type(real, 2);
    const Id centred = build_.emit(Op::OpCompositeConstruct, pair, {coordinate(s), coordinate(t)});
    return become(Op::OpFAdd, {centred, build_.constant(pair, 0.5)});
  }

  // Zero where the source is inactive or past the subgroup's end. Such a lane shuffles with itself, which is defined.
  Result<Changed> read_lane(Id lane, Id source) {
    if (type_of(argument(0)) != type_) return wrong_operands();
    use_subgroups(Capability::GroupNonUniformShuffle);
    const Id everyone = build_.constant(build_.bool_type(), true);
    const Id active = build_.emit(Op::OpGroupNonUniformBallot, words_type(4), {subgroup(), everyone});
    const Id part = word(Op::OpVectorExtractDynamic, {active, word(Op::OpShiftRightLogical, {source, constant(5)})});
    const Id bit = masked(word(Op::OpShiftRightLogical, {part, masked(source, 31)}), 1);
    const Id is_active = test(Op::OpINotEqual, {bit, constant(0)});
    const Id from = word(Op::OpSelect, {is_active, source, lane});
    const Id value = build_.emit(Op::OpGroupNonUniformShuffle, type_, {subgroup(), argument(0), from});
    return become_choice(is_active, value, build_.null_constant(type_));
  }

  Id lane_index() {
    const Id all = build_.constant(words_type(4), ~0U);
    return word(Op::OpGroupNonUniformBallotBitCount, {subgroup(), spv::GroupOperation::ExclusiveScan, all});
  }

  void use_subgroups(Capability capability) {
    module_.set_version(std::max(module_.version(), spirv::version_word(1, 3)));
    build_.require(Capability::GroupNonUniform);
    build_.require(capability);
  }

  Changed become(Op opcode, const spirv::Operands& operands) {
    build_.replace(instruction_, opcode, operands);
    return Changed::yes;
  }

  // For an opcode whose result may not be signed.
  Changed become_unsigned(Op opcode, const spirv::Operands& operands) {
    const Id type = unsigned_type(type_);
    return type == type_ ? become(opcode, operands) : become(Op::OpBitcast, {build_.emit(opcode, type, operands)});
  }

  // Before SPIR-V 1.4, a vector needs a vector of conditions.
  Changed become_choice(Id condition, Id chosen, Id otherwise) {
    if (const Instruction& type = module_.at(type_); type.opcode() == Op::OpTypeVector) {
      const std::vector<Id> copies(type.operand(1), condition);
      condition = build_.emit(Op::OpCompositeConstruct, build_.vector_type(build_.bool_type(), type.operand(1)),
                              spirv::Operands().add_all(copies));
    }
    return become(Op::OpSelect, {condition, chosen, otherwise});
  }

  Id unsigned_type(Id id) {
    const Instruction& type = module_.at(id);
    if (type.opcode() == Op::OpTypeVector)
      return build_.vector_type(unsigned_type(type.id_operand(0)), type.operand(1));
    return type.opcode() == Op::OpTypeInt ? build_.uint_type(type.operand(0)) : id;
  }

  Id as_unsigned(Id value) {
    const Id type = unsigned_type(type_of(value));
    return type == type_of(value) ? value : build_.emit(Op::OpBitcast, type, {value});
  }

  // Of 32-bit components.
  bool is_vector_of(Id value, Op kind, uint32_t count) const {
    const Instruction& type = module_.at(type_of(value));
    if (type.opcode() != Op::OpTypeVector || type.operand(1) != count) return false;
    const Instruction& component = module_.at(type.id_operand(0));
    return component.opcode() == kind && component.operand(0) == 32;
  }

  Error wrong_operands() const {
    return error(module_.location_of(instruction_),
                 "the operands of {} do not have the types that AMD's extension asks for",
                 module_.describe(instruction_.result()));
  }

  Id argument(size_t index) const { return instruction_.id_operand(2 + index); }
  Id type_of(Id value) const { return module_.at(value).type(); }
  Id words_type(uint32_t count) { return build_.vector_type(build_.uint_type(), count); }
  Id constant(uint32_t value) { return build_.constant(build_.uint_type(), value); }
  Id subgroup() { return constant(static_cast<uint32_t>(spv::Scope::Subgroup)); }
  Id word(Op opcode, const spirv::Operands& operands) { return build_.emit(opcode, build_.uint_type(), operands); }
  Id test(Op opcode, const spirv::Operands& operands) { return build_.emit(opcode, build_.bool_type(), operands); }
  Id masked(Id value, uint32_t mask) { return word(Op::OpBitwiseAnd, {value, constant(mask)}); }

  spirv::Builder& build_;
  spirv::Module& module_;
  Instruction& instruction_;
  Id type_;
};

Changed drop_amd_declarations(spirv::Module& module) {
  const auto is_amd = [](const Instruction& declared) {
    return declared.opcode() == Op::OpCapability ? declared.operand(0) == static_cast<uint32_t>(Capability::Groups)
                                                 : is_lowered_extension(declared.string_operand(0));
  };
  Changed changed = Changed::no;
  for (const spirv::Section section :
       {spirv::Section::capabilities, spirv::Section::extensions, spirv::Section::imports}) {
    changed |= spirv::changed_if(erase_where(module, section, is_amd));
  }
  return changed;
}

}  // namespace

Result<Changed> lower_amd(spirv::Module& module) {
  Changed changed = LW_TRY(spirv::rewrite_each(module, Op::OpExtInst, [](spirv::Builder& build, Instruction& call) {
    return AmdLowering(build, call).extended_instruction();
  }));
  for (const std::pair<Op, Op>& pair : group_equivalents) {
    changed |= LW_TRY(spirv::rewrite_each(module, pair.first, [&](spirv::Builder& build, Instruction& operation) {
      return AmdLowering(build, operation).group_operation(pair.second);
    }));
  }
  return changed | drop_amd_declarations(module) | LW_TRY(lower_explicit_vertices(module));
}

}  // namespace lanewise::passes
