#include "raster/stage/fragment_code.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <lanewise/spirv/transformer.h>

#include "base/error.h"
#include "spirv/opaque.h"

namespace lanewise::raster {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

class FragmentCode {
 public:
  FragmentCode(spirv::Module& module, Id entry, Id helper_variable)
      : module_(module), edit_(module), build_(edit_.builder()), entry_(entry), helper_variable_(helper_variable) {}

  Result<FragmentState> run() {
    using enum Op;
    const auto on = [&](std::initializer_list<Op> opcodes, const spirv::Transformer::Hook& hook) {
      for (const Op opcode : opcodes) edit_.on(opcode, [&, hook](Instruction& each) { edit_.before(), hook(each); });
    };
    on({OpDPdx, OpDPdxFine, OpDPdxCoarse},
       [&](Instruction& each) { edit_.replace_with(derivative(each.id_operand(0), 0)); });
    on({OpDPdy, OpDPdyFine, OpDPdyCoarse},
       [&](Instruction& each) { edit_.replace_with(derivative(each.id_operand(0), 1)); });
    on({OpFwidth, OpFwidthFine, OpFwidthCoarse}, [&](Instruction& each) {
      const Id across = maths(GLSLstd450FAbs, {derivative(each.id_operand(0), 0)});
      edit_.replace(OpFAdd, {across, maths(GLSLstd450FAbs, {derivative(each.id_operand(0), 1)})});
    });
    on({OpImageSampleImplicitLod, OpImageSampleDrefImplicitLod, OpImageSampleProjImplicitLod,
        OpImageSampleProjDrefImplicitLod},
       [&](Instruction& each) { give_gradients(each); });
    on({OpImageQueryLod}, [&](Instruction& each) { query_level(each); });
    on({OpIsHelperInvocationEXT}, [&](Instruction&) { edit_.replace(OpLoad, {flag(state_.is_helper)}); });
    on({OpDemoteToHelperInvocation}, [&](Instruction&) { demote(), edit_.remove(); });
    on({OpKill, OpTerminateInvocation}, [&](Instruction& each) {
      if (edit_.function()->id() != entry_) {
        return edit_.fail(unsupported(module_.location_of(each), "a discard in a loop's step is not supported"));
      }
      demote();
      edit_.replace(OpReturn, {});
    });
    edit_.on_other([&](Instruction& each) {
      if (is_side_effect(module_, each)) return keep_from_helpers(each);
      if (each.opcode() == OpExtInst) interpolate(each);
    });
    LW_TRY(edit_.run());
    return state_;
  }

 private:
  Id maths(GLSLstd450 which, const std::vector<Id>& operands) {
    return build_.extended("GLSL.std.450", which, build_.type_of(operands[0]), operands);
  }

  Id flag(Id& variable) {
    if (variable == Id::none) variable = build_.global_variable(spv::StorageClass::Private, build_.bool_type());
    return variable;
  }

  void demote() {
    for (const Id each : {flag(state_.is_helper), flag(state_.is_discarded), helper_variable_}) {
      if (each != Id::none) build_.store(each, build_.constant(build_.bool_type(), true));
    }
  }

  Id derivative(Id value, uint32_t axis) {
    const Id scope = build_.uint_constant(static_cast<uint32_t>(spv::Scope::Subgroup));
    const Id other =
        build_.emit(Op::OpGroupNonUniformQuadSwap, build_.type_of(value), {scope, value, build_.uint_constant(axis)});
    const Id bit =
        build_.and_(build_.load(build_.built_in(spv::BuiltIn::LocalInvocationIndex)), build_.uint_constant(1 << axis));
    const Id forwards = build_.subtract(other, value);
    return build_.select(build_.equal(bit, build_.uint_constant(0)), forwards, build_.subtract(value, other));
  }

  const Instruction& image_type(Id sampled_image) {
    return module_.at(module_.at(build_.type_of(sampled_image)).id_operand(0));
  }

  Id first_components(Id vector, uint32_t count) {
    const Instruction& type = module_.at(build_.type_of(vector));
    if (type.opcode() != Op::OpTypeVector || type.operand(1) == count) return vector;
    if (count == 1) return build_.extract(vector, {0});
    spirv::Operands operands = {vector, vector};
    for (uint32_t index = 0; index < count; ++index) operands.add(index);
    return build_.emit(Op::OpVectorShuffle, build_.vector_type(type.id_operand(0), count), operands);
  }

  static uint32_t axes_of(const Instruction& image) {
    const spv::Dim dimensions{image.operand(1)};
    return dimensions == spv::Dim::Dim1D ? 1 : dimensions == spv::Dim::Dim3D || dimensions == spv::Dim::Cube ? 3 : 2;
  }

  // A bias scales the gradients. Each explicit opcode follows its implicit one.
  void give_gradients(const Instruction& sample) {
    constexpr auto bias = static_cast<uint32_t>(spv::ImageOperandsMask::Bias);
    const Op opcode = sample.opcode();
    const size_t fixed =
        opcode == Op::OpImageSampleDrefImplicitLod || opcode == Op::OpImageSampleProjDrefImplicitLod ? 3 : 2;
    const uint32_t axes = axes_of(image_type(sample.id_operand(0)));
    Id position = first_components(sample.id_operand(1), axes);
    if (opcode >= Op::OpImageSampleProjImplicitLod)
      position = build_.divide(position, build_.extract(sample.id_operand(1), {axes}));

    const uint32_t mask = sample.operand_count() > fixed ? sample.operand(fixed) : 0;
    spirv::Operands operands;
    operands.add_all(sample.operands().first(fixed))
        .add((mask & ~bias) | static_cast<uint32_t>(spv::ImageOperandsMask::Grad));
    for (const uint32_t axis : {0, 1}) {
      const Id gradient = derivative(position, axis);
      operands.add(mask & bias ? build_.multiply(gradient, maths(GLSLstd450Exp2, {sample.id_operand(fixed + 1)}))
                               : gradient);
    }
    if (mask != 0) operands.add_all(sample.operands().subspan(fixed + 1 + (mask & bias)));
    edit_.replace(static_cast<Op>(static_cast<uint32_t>(opcode) + 1), operands);
  }

  void query_level(const Instruction& query) {
    const Instruction& type = image_type(query.id_operand(0));
    const bool is_cube = spv::Dim{type.operand(1)} == spv::Dim::Cube;
    const Id image = build_.emit(Op::OpImage, type.result(), {query.id_operand(0)});
    const uint32_t sides = is_cube ? 2 : axes_of(type);
    const auto of = [&](Id scalar, uint32_t count) { return count == 1 ? scalar : build_.vector_type(scalar, count); };
    const Id size = build_.emit(Op::OpImageQuerySizeLod, of(build_.int_type(), sides + type.operand(3)),
                                {image, build_.int_constant(0)});
    Id texels =
        build_.convert(of(build_.float_type(), is_cube ? 1 : sides), first_components(size, is_cube ? 1 : sides));
    Id position = first_components(query.id_operand(1), axes_of(type));
    if (is_cube) {
      const auto part = [&](uint32_t axis) { return maths(GLSLstd450FAbs, {build_.extract(position, {axis})}); };
      position = build_.divide(position, maths(GLSLstd450FMax, {part(0), maths(GLSLstd450FMax, {part(1), part(2)})}));
      texels = build_.multiply(texels, build_.float_constant(0.5));
    }
    const auto length = [&](uint32_t axis) {
      return build_.extended("GLSL.std.450", GLSLstd450Length, build_.float_type(),
                             {build_.multiply(derivative(position, axis), texels)});
    };
    const Id level = maths(GLSLstd450Log2, {maths(GLSLstd450FMax, {length(0), length(1)})});
    const Id last =
        build_.subtract(build_.emit(Op::OpImageQueryLevels, build_.int_type(), {image}), build_.int_constant(1));
    const Id used =
        maths(GLSLstd450FClamp, {level, build_.float_constant(0), build_.convert(build_.float_type(), last)});
    edit_.replace(Op::OpCompositeConstruct, {used, level});
  }

  Id in_twin(Id pointer, size_t which) {
    const Instruction& made = module_.at(pointer);
    if (made.opcode() == Op::OpVariable) {
      Id& twin = state_.twins[pointer][which];
      if (twin == Id::none)
        twin = build_.global_variable(spv::StorageClass::Private, module_.at(made.type()).id_operand(1));
      return twin;
    }
    if (made.opcode() == Op::OpFunctionParameter || made.opcode() == Op::OpPhi || made.opcode() == Op::OpSelect) {
      edit_.fail(
          unsupported(module_.location_of(made), "an input that is interpolated at an offset must be named directly"));
      return pointer;
    }
    return build_.emit(made.opcode(), made.type(),
                       spirv::Operands{in_twin(made.id_operand(0), which)}.add_all(made.operands().subspan(1)));
  }

  // With one sample, the centroid and that sample are the pixel's centre.
  void interpolate(const Instruction& call) {
    const uint32_t which = call.operand(1);
    if (which < GLSLstd450InterpolateAtCentroid || which > GLSLstd450InterpolateAtOffset) return;
    if (module_.at(call.id_operand(0)).string_operand(0) != "GLSL.std.450") return;
    const Id input = call.id_operand(2);
    if (which != GLSLstd450InterpolateAtOffset) return edit_.replace(Op::OpLoad, {input});
    edit_.before();
    const Instruction& type = module_.at(call.type());
    const Id scalar = type.opcode() == Op::OpTypeVector ? type.id_operand(0) : type.result();
    std::array sums = {build_.load(input), build_.constant(call.type(), 1)};
    for (uint32_t twin = 0; twin < 4; ++twin) {
      const Id offset = build_.convert(scalar, build_.extract(call.id_operand(3), {twin % 2}));
      sums[twin / 2] = build_.add(sums[twin / 2], build_.multiply(build_.load(in_twin(input, twin)), offset));
    }
    edit_.replace(Op::OpFDiv, {sums[0], sums[1]});
  }

  void keep_from_helpers(const Instruction& effect) {
    const bool has_value = effect.type() != Id::none && module_.at(effect.type()).opcode() != Op::OpTypeVoid;
    const Id is_real = edit_.before().not_(build_.load(flag(state_.is_helper)));
    Id result = Id::none;
    const spirv::BranchEnds ends = build_.if_(is_real, [&] {
      result = build_.make(effect.opcode(), effect.type(), spirv::Operands().add_all(effect.operands()));
    });
    if (!has_value) return edit_.remove();
    edit_.replace_with(
        build_.phi(effect.type(), {{result, ends.if_true}, {build_.null_constant(effect.type()), ends.if_false}}));
  }

  spirv::Module& module_;
  spirv::Transformer edit_;
  spirv::Builder& build_;
  Id entry_;
  Id helper_variable_;
  FragmentState state_;
};

}  // namespace

bool is_side_effect(const spirv::Module& module, const Instruction& instruction) {
  using enum Op;
  switch (instruction.opcode()) {
    case OpImageWrite:
    case OpAtomicFAddEXT:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT: return true;
    case OpExtInst: {
      const std::string set = module.at(instruction.id_operand(0)).string_operand(0);
      return set == "NonSemantic.DebugPrintf" || set == spirv::opaque_effects;
    }
    case OpStore:
    case OpCopyMemory: {
      const spv::StorageClass storage{module.at(module.at(instruction.id_operand(0)).type()).operand(0)};
      return storage != spv::StorageClass::Function && storage != spv::StorageClass::Private &&
             storage != spv::StorageClass::Output;
    }
    default: return instruction.opcode() >= OpAtomicStore && instruction.opcode() <= OpAtomicXor;
  }
}

Result<FragmentState> lower_fragment_code(spirv::Module& module, Id entry, Id helper_variable) {
  return FragmentCode(module, entry, helper_variable).run();
}

}  // namespace lanewise::raster
