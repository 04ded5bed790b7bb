#include "back/cpu/opt/shape.h"

#include "back/cpu/integers.h"
#include "back/cpu/lane/evaluate.h"

namespace lanewise::cpu::lane {
namespace {

constexpr Placement placement = {.slice_width = 4, .width = 8};
using Lanes = std::array<uint64_t, placement.width>;

struct Sample {
  Shape shape;
  Lanes lanes = {};
};

Sample any_sample() {
  const uint32_t first = test::any_tricky_word();
  const uint32_t stride = test::any_of(std::array{0U, 0U, 1U, 1U, 2U, 3U, ~0U});
  const uint32_t row_step = test::any_of(std::array{4 * stride, 4 * stride, 0U, 64U});
  Sample sample;
  for (uint32_t lane = 0; lane < placement.width; ++lane) {
    sample.lanes[lane] = first + lane % 4 * stride + lane / 4 * row_step;
  }
  sample.shape = Shape::constant(sample.lanes, Type::i32);
  sample.shape.known_bits = test::any_of(std::array{0, 2, 3, 5, 8, 31, 32, 32});
  sample.shape.low_bits &= (uint64_t{1} << sample.shape.known_bits) - 1;
  if (sample.shape.known_bits < 32) sample.shape.level = Level::batch;
  return sample;
}

bool describes(const Shape& shape, const Lanes& lanes, Type type) {
  const uint32_t group = shape.level == Level::slice ? placement.slice_width : placement.width;
  const uint64_t known = shape.known_bits == 64 ? ~uint64_t{0} : (uint64_t{1} << shape.known_bits) - 1;
  for (uint32_t lane = 0; lane < placement.width; ++lane) {
    const uint64_t first = lanes[lane - lane % group];
    if ((first & known) != shape.low_bits || ((first + shape.offset(lane)) & all_ones(type)) != lanes[lane])
      return false;
  }
  return true;
}

Sample apply(Op op, Type type, const Sample& a, const Sample& b, size_t operand_count = 2) {
  Node word = {.type = Type::i32};
  const Node node = {.op = op, .type = type, .operands = Nodes(operand_count, &word)};
  const std::array shapes = {&a.shape, &b.shape};
  Sample result = {ShapeRules(placement).apply(node, std::span(shapes).first(operand_count))};
  for (uint32_t lane = 0; lane < placement.width; ++lane) {
    const std::array bits = {a.lanes[lane], b.lanes[lane]};
    result.lanes[lane] = evaluate(node, std::span(bits).first(operand_count)).value();
  }
  RC_ASSERT(!result.shape.is_certain() || describes(result.shape, result.lanes, type));
  return result;
}

TEST(ShapeRules, AgreeWithArithmeticOnEachLane) {
  const auto property = [] {
    std::vector pool = {any_sample(), any_sample(), any_sample(), any_sample()};
    for (int step = 0; step < 8; ++step) {
      const Sample a = test::any_of(pool);
      const Sample b = test::any_of(pool);
      apply(test::any_comparison(), Type::boolean, a, b);
      apply(test::any_of(std::array{Op::zext, Op::sext}), Type::i64, a, a, 1);
      const Sample result = apply(test::any_integer_op(), Type::i32, a, b);
      if (result.shape.is_certain()) pool.push_back(result);
    }
  };
  test::for_all(property, 1000);
}

TEST(ShapeRules, JoinDescribesBothValues) {
  const auto property = [] {
    const Sample a = any_sample();
    const Sample b = any_sample();
    const Shape joined = ShapeRules(placement).join(a.shape, b.shape, Type::i32);
    RC_ASSERT(!joined.has_base() || (describes(joined, a.lanes, Type::i32) && describes(joined, b.lanes, Type::i32)));
  };
  test::for_all(property, 1000);
}

TEST(ShapeRules, DividesAnAlignedRunIntoSteps) {
  const Shape run = {.level = Level::batch, .known_bits = 3, .offsets = {0, 1, 2, 3, 4, 5, 6, 7}};
  const Shape one = Shape::constant(std::array<uint64_t, 1>{1}, Type::i32);
  Node word = {.type = Type::i32};
  const Shape halved = ShapeRules(placement).apply({.op = Op::lshr, .type = Type::i32, .operands = {&word, &word}},
                                                   std::array{&run, &one});
  EXPECT_TRUE(halved.is_certain());
  EXPECT_EQ(halved.offsets, (std::vector<uint64_t>{0, 0, 1, 1, 2, 2, 3, 3}));
}

}  // namespace
}  // namespace lanewise::cpu::lane
