// Block layouts, built-ins, and the capabilities, extensions and interfaces that come with them.
#include <gmock/gmock.h>

#include "support/building.h"

namespace lanewise::test {
namespace {

using spirv::Builder;
using spirv::Id;
using spv::Capability;
using spv::Decoration;
using spv::Op;
using testing::HasSubstr;

// float, float[3], vec3, float, mat2, struct { float }, double
std::vector<spirv::BlockMember> mixed_members(Builder& build) {
  const Id real = build.float_type();
  return {{"a", real},
          {"b", build.array_type(real, build.uint_constant(3))},
          {"c", build.vector_type(real, 3)},
          {"d", real},
          {"e", build.matrix_type(build.vector_type(real, 2), 2)},
          {"f", build.struct_type({real})},
          {"g", build.float_type(64)}};
}

// The offsets, then the strides of the array and the matrix.
Words mixed_layout(const spirv::Module& module, Id variable) {
  const spirv::Instruction& block = module.at(module.at(module.at(variable).type()).id_operand(1));
  Words found;
  for (uint32_t member = 0; member < block.operand_count(); ++member) {
    found.push_back(module.member_decoration(block.result(), member, Decoration::Offset).value().front());
  }
  found.push_back(module.decoration(block.id_operand(1), Decoration::ArrayStride).value().front());
  found.push_back(module.member_decoration(block.result(), 4, Decoration::MatrixStride).value().front());
  return found;
}

TEST(BuilderResources, LaysOutTheSameTypesByStd430AndStd140) {
  Draft draft;
  const auto members = mixed_members(draft.build);
  const Words std430 = {0, 4, 16, 28, 32, 48, 56, 4, 8};
  EXPECT_EQ(mixed_layout(draft.module, draft.build.storage_buffer(0, 0, members)), std430);
  EXPECT_EQ(mixed_layout(draft.module, draft.build.push_constants(members)), std430);
  EXPECT_EQ(mixed_layout(draft.module, draft.build.uniform_buffer(0, 1, members)),
            (Words{0, 16, 64, 76, 80, 112, 128, 16, 16}));
  EXPECT_EQ(draft.verdict(), "no error");
}

TEST(BuilderResources, RefusesWhatHasNoLayout) {
  const auto with = [](const std::function<Id(Builder&)>& type) {
    Draft draft;
    draft.build.storage_buffer(0, 0, {{"first", type(draft.build)}, {"last", draft.build.int_type()}});
    return draft.verdict();
  };
  const auto open = [](Builder& b) { return b.runtime_array_type(b.int_type()); };
  EXPECT_THAT(with(open), HasSubstr("must come last"));
  EXPECT_THAT(with([&](Builder& b) { return b.array_type(open(b), b.uint_constant(2)); }),
              HasSubstr("must have a fixed size"));
  EXPECT_THAT(with([](Builder& b) { return b.bool_type(); }), HasSubstr("a block cannot hold an OpTypeBool"));
  EXPECT_THAT(with([](Builder& b) { return b.array_type(b.int_type(), b.uint_constant(1U << 30)); }),
              HasSubstr("smaller than 4 GiB"));
}

TEST(BuilderResources, ListsAndDeclaresWhatEachVersionNeeds) {
  for (uint32_t minor = 0; minor <= 6; ++minor) {
    Draft draft(minor);
    Builder& build = draft.build;
    const Id buffer = build.storage_buffer(0, 0, {{"half", build.uint_type(16)}});
    build.storage_buffer(0, 1, {{"unused", build.uint_type()}});
    const Id index = build.built_in(spv::BuiltIn::LocalInvocationIndex);
    EXPECT_EQ(build.built_in(spv::BuiltIn::LocalInvocationIndex), index);
    const Id callee = build.begin_function(build.void_type()).id();
    build.store(build.access_chain(buffer, {build.uint_constant(0)}),
                build.convert(build.uint_type(16), build.load(index)));
    build.return_();
    build.append_to(draft.main.blocks().front());
    build.call(callee);
    ASSERT_EQ(draft.verdict(), "no error") << minor;
    // The stage, the function and two words of name come first.
    EXPECT_EQ(draft.module.section(spirv::Section::entry_points).first()->operand_count(), minor < 4 ? 5U : 6U);
    EXPECT_EQ(draft.module.section(spirv::Section::extensions).empty(), minor >= 3);
  }
}

TEST(BuilderResources, DeclaresTheCapabilitiesOfSubgroupsAndAtomics) {
  Draft draft;
  Builder& build = draft.build;
  const Id subgroup = build.uint_constant(static_cast<uint32_t>(spv::Scope::Subgroup));
  const Id wide = build.uint_type(64);
  const Id zero = build.uint_constant(0);
  build.emit(Op::OpGroupNonUniformIAdd, build.uint_type(), {subgroup, spv::GroupOperation::Reduce, zero});
  build.load(build.built_in(spv::BuiltIn::SubgroupLtMask));
  const Id counter = build.access_chain(build.storage_buffer(0, 0, {{"count", wide}}), {zero});
  build.emit(Op::OpAtomicIIncrement, wide, {counter, subgroup, zero});
  EXPECT_EQ(draft.verdict(), "no error");
  for (const Capability needed :
       {Capability::GroupNonUniformArithmetic, Capability::GroupNonUniformBallot, Capability::Int64Atomics}) {
    EXPECT_TRUE(draft.module.has_capability(needed));
  }
  EXPECT_FALSE(draft.module.has_capability(Capability::Kernel));
}

}  // namespace
}  // namespace lanewise::test
