// Shaders from the builder and the transformer compute what their C++ says.
#include <gtest/gtest.h>

#include <lanewise/spirv/transformer.h>

#include "back/reference/rig.h"
#include "support/building.h"

namespace lanewise::test {
namespace {

using spirv::Builder;
using spirv::Id;
using Signed = std::vector<int32_t>;

// Each invocation replaces one number with what `code` makes of it. `change` may then edit the module.
Signed mapped(const Signed& inputs, const std::function<Id(Builder&, Id)>& code,
              const std::function<void(spirv::Module&)>& change = {}) {
  Draft draft;
  Builder& build = draft.build;
  const Id buffer = build.storage_buffer(0, 0, {{"data", build.runtime_array_type(build.int_type())}});
  const Id index = build.load(build.built_in(spv::BuiltIn::LocalInvocationIndex));
  const Id element = build.access_chain(buffer, {build.uint_constant(0), index});
  build.store(element, build.convert(build.int_type(), code(build, build.load(element))));
  EXPECT_EQ(draft.verdict(static_cast<uint32_t>(inputs.size())), "no error");
  if (change) change(draft.module);
  must(spirv::validate(draft.module));

  Words data(inputs.begin(), inputs.end());
  const reference::Program program = must(reference::prepare(draft.module, {.subgroup_size = 4}));
  DispatchControl control;
  reference::Machine machine(program, Rig::bindings_for(data), {.groups = {1, 1, 1}, .control = &control});
  must(machine.run_all());
  return {data.begin(), data.end()};
}

TEST(BuiltShader, TakesSignednessFromTypes) {
  const auto both = [](Id (Builder::*operation)(Id, Id)) {
    Signed results;
    for (const bool is_signed : {true, false}) {
      results.push_back(mapped({-7}, [&](Builder& b, Id x) {
                          const Id type = is_signed ? b.int_type() : b.uint_type();
                          return (b.*operation)(b.convert(type, x), b.constant(type, 2));
                        }).front());
    }
    return results;
  };
  EXPECT_EQ(both(&Builder::divide), (Signed{-3, 0x7FFFFFFC}));
  EXPECT_EQ(both(&Builder::remainder), (Signed{-1, 1}));
  EXPECT_EQ(both(&Builder::shift_right), (Signed{-2, 0x3FFFFFFE}));
  EXPECT_EQ(both(&Builder::less), (Signed{1, 0}));
  EXPECT_EQ(both(&Builder::greater_equal), (Signed{0, 1}));
  EXPECT_EQ(both(&Builder::subtract), (Signed{-9, -9}));
  EXPECT_EQ(both(&Builder::xor_), (Signed{-5, -5}));
}

TEST(BuiltShader, ConvertsAsACastDoes) {
  const Signed inputs = {-1, 0, 384};
  EXPECT_EQ(mapped(inputs, [](Builder& b, Id x) { return b.convert(b.uint_type(8), x); }), (Signed{255, 0, 128}));
  EXPECT_EQ(mapped(inputs, [](Builder& b, Id x) { return b.convert(b.int_type(8), x); }), (Signed{-1, 0, -128}));
  EXPECT_EQ(mapped(inputs, [](Builder& b, Id x) { return b.convert(b.bool_type(), x); }), (Signed{1, 0, 1}));
}

TEST(BuiltShader, RepeatsAScalarBesideAVector) {
  const auto code = [](Builder& b, Id x) {
    const Id real = b.convert(b.float_type(), x);
    const Id pair = b.construct(b.vector_type(b.float_type(), 2), {real, b.float_constant(0.5F)});
    return b.dot(b.subtract(real, pair), b.multiply(pair, b.float_constant(4)));  // 2x - 1
  };
  EXPECT_EQ(mapped({-3, 10}, code), (Signed{-7, 19}));
}

// The sum of the odd numbers below both x and 8.
Id sum_of_odds(Builder& b, Id x) {
  const Id sum = b.local_variable(b.module().functions().front(), b.int_type(), b.int_constant(0));
  b.for_range(b.int_constant(0), x, [&](Id i) {
    b.if_(b.equal(i, b.int_constant(8)), [&] { b.break_(); });
    b.if_(b.equal(b.and_(i, b.int_constant(1)), b.int_constant(0)), [&] { b.continue_(); });
    b.store(sum, b.add(b.load(sum), i));
  });
  return b.load(sum);
}

TEST(BuiltShader, BreaksAndContinues) { EXPECT_EQ(mapped({-1, 2, 5, 6, 100}, sum_of_odds), (Signed{0, 1, 4, 9, 16})); }

TEST(BuiltShader, SwitchesAndFallsThrough) {
  const auto code = [](Builder& b, Id x) {
    const Id sum = b.local_variable(b.module().functions().front(), b.int_type(), b.int_constant(0));
    const auto adds = [&](int32_t amount) {
      return [&, amount] { b.store(sum, b.add(b.load(sum), b.int_constant(amount))); };
    };
    b.switch_(x, {{{-1, 1}, adds(1), true}, {{}, adds(10), true}, {{2}, adds(100)}, {{3}, adds(1000)}});
    return b.load(sum);
  };
  EXPECT_EQ(mapped({-1, 0, 1, 2, 3}, code), (Signed{111, 110, 111, 100, 1000}));
}

// do x *= 2; while (x < 20), with the product in the loop's header.
Id double_past_twenty(Builder& b, Id x) {
  const Id before = b.current_block();
  Id now = Id::none;
  Id next = Id::none;
  b.loop({.phis =
              [&] {
                now = b.phi(b.int_type(), {{x, before}});
                next = b.multiply(now, b.int_constant(2));
              },
          .step = [&] { b.add_incoming(now, {next, b.current_block()}); },
          .repeat_if = [&] { return b.less(next, b.int_constant(20)); }});
  return next;
}

TEST(BuiltShader, CarriesPhisRoundALoop) { EXPECT_EQ(mapped({1, 3, 50}, double_past_twenty), (Signed{32, 24, 100})); }

TEST(BuiltShader, RunsABranchThatATransformerPutInALoopsHeader) {
  const auto triple_small_numbers = [](spirv::Module& module) {
    spirv::Transformer edit(module);
    edit.on(spv::Op::OpIMul, [&](spirv::Instruction& product) {
      Builder& b = edit.before();
      const Id x = product.id_operand(0);
      const spirv::BranchEnds ends = b.if_(b.less(x, b.int_constant(4)), {});
      const Id factor =
          b.phi(b.int_type(), {{b.int_constant(3), ends.if_true}, {product.id_operand(1), ends.if_false}});
      edit.replace_with(b.multiply(x, factor));
    });
    must(edit.run());
  };
  EXPECT_EQ(mapped({1, 2, 50}, double_past_twenty, triple_small_numbers), (Signed{36, 24, 100}));
}

}  // namespace
}  // namespace lanewise::test
