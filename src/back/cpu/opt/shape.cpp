#include "back/cpu/opt/shape.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "back/cpu/lane/evaluate.h"

namespace lanewise::cpu::lane {
namespace {

using Lanes = std::vector<uint64_t>;
using Operands = std::span<const Shape* const>;

// The tests of guesses look at the two ends of a short run of values.
constexpr int64_t longest_reach = 1 << 12;

uint64_t low_mask(uint32_t bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }
bool is_integer(Type type) { return !is_float(type) && type != Type::boolean; }

uint32_t trailing_zeros(const Shape& shape) {
  return std::min<uint32_t>(shape.known_bits, std::countr_zero(shape.low_bits));
}

void keep_common_bits(Shape& shape, uint32_t known_bits, uint64_t low_bits) {
  const uint32_t agreeing = std::countr_zero(shape.low_bits ^ low_bits);
  shape.known_bits = std::min({uint32_t{shape.known_bits}, known_bits, agreeing});
}

Shape from_lanes(Level level, uint32_t known_bits, Lanes lanes) {
  const uint64_t first = lanes[0];
  for (uint64_t& lane : lanes) lane -= first;
  return {
      .level = level, .known_bits = static_cast<uint8_t>(known_bits), .low_bits = first, .offsets = std::move(lanes)};
}

// The rules that are exact, for an operation of one or two integers that have bases at one level.
class ExactRules {
 public:
  ExactRules(const Node& node, Operands operands, uint32_t lanes)
      : node_(node),
        a_(*operands.front()),
        b_(*operands.back()),
        type_(node.operands[0]->type),
        width_(bit_width(type_)),
        level_(std::max(a_.level, b_.level)),
        lanes_(lanes) {}

  std::optional<Shape> apply() const {
    switch (node_.op) {
      case Op::add: return sum(1);
      case Op::sub: return sum(~uint64_t{0});
      case Op::mul: return is_constant(a_) ? product(b_, a_) : product(a_, b_);
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return bitwise();
      case Op::lshr:
      case Op::ashr: return shift_right();
      case Op::ult:
      case Op::slt: return against_bound(a_, b_);
      case Op::ule:
      case Op::sle: return against_bound(b_, a_);
      case Op::narrow: return a_;
      case Op::zext:
      case Op::sext: return low_parts(a_, std::min<uint32_t>(a_.known_bits, width_ - 1)) ? widened() : std::nullopt;
      default: return std::nullopt;
    }
  }

  std::optional<Shape> widened() const {
    Shape shape = a_;
    shape.known_bits = std::min<uint32_t>(shape.known_bits, width_ - 1);
    for (uint64_t& offset : shape.offsets) offset = sign_extend(offset, type_);
    return shape;
  }

 private:
  bool is_constant(const Shape& shape) const { return shape.offsets.empty() && shape.known_bits == width_; }

  // The low bits of each lane, if no lane differs from the first in the bits above them.
  std::optional<Lanes> low_parts(const Shape& shape, uint32_t bits) const {
    if (bits > shape.known_bits) return std::nullopt;
    Lanes lanes(lanes_);
    for (uint32_t lane = 0; lane < lanes_; ++lane) {
      lanes[lane] = ((shape.low_bits & low_mask(bits)) + shape.offset(lane)) & all_ones(type_);
      if (lanes[lane] > low_mask(bits)) return std::nullopt;
    }
    return lanes;
  }

  Shape sum(uint64_t sign) const {
    Shape shape = {level_, {}, std::min(a_.known_bits, b_.known_bits), a_.low_bits + sign * b_.low_bits};
    if (a_.offsets.empty() && b_.offsets.empty()) return shape;
    for (uint32_t lane = 0; lane < lanes_; ++lane) shape.offsets.push_back(a_.offset(lane) + sign * b_.offset(lane));
    return shape;
  }

  std::optional<Shape> product(const Shape& value, const Shape& factor) const {
    if (!is_constant(factor) && !(value.offsets.empty() && factor.offsets.empty())) return std::nullopt;
    const uint32_t known_bits =
        std::min({width_, value.known_bits + trailing_zeros(factor), factor.known_bits + trailing_zeros(value)});
    Shape shape = {level_, {}, static_cast<uint8_t>(known_bits), value.low_bits * factor.low_bits, value.offsets};
    for (uint64_t& offset : shape.offsets) offset *= factor.low_bits;
    return shape;
  }

  std::optional<Shape> bitwise() const {
    const bool masks = node_.op == Op::bit_and && is_constant(b_);
    if (masks && b_.low_bits <= low_mask(a_.known_bits)) {
      Lanes lanes(lanes_);
      for (uint32_t lane = 0; lane < lanes_; ++lane) lanes[lane] = (a_.low_bits + a_.offset(lane)) & b_.low_bits;
      if (level_ != Level::slice) return Shape::constant(lanes, type_);
    }

    uint32_t bits = std::min(a_.known_bits, b_.known_bits);
    std::optional<Lanes> lanes = low_parts(a_, bits);
    const std::optional<Lanes> others = low_parts(b_, bits);
    if (!lanes || !others) return std::nullopt;
    for (uint32_t lane = 0; lane < lanes_; ++lane) {
      (*lanes)[lane] = evaluate(node_, std::array{(*lanes)[lane], (*others)[lane]}).value_or(0);
    }
    if (masks) bits = std::min<uint32_t>(width_, std::countr_zero(b_.low_bits & ~low_mask(bits)));
    return from_lanes(level_, bits, std::move(*lanes));
  }

  std::optional<Shape> shift_right() const {
    const uint32_t bits = std::min<uint32_t>(a_.known_bits, width_ - 1);
    std::optional<Lanes> lanes = low_parts(a_, bits);
    if (!is_constant(b_) || !lanes) return std::nullopt;
    const uint32_t count = b_.low_bits % width_;
    for (uint64_t& lane : *lanes) lane >>= count;
    return from_lanes(level_, bits - std::min(bits, count), std::move(*lanes));
  }

  // Lanes that lie in one aligned run are all on one side of a bound that is aligned too.
  std::optional<Shape> against_bound(const Shape& value, const Shape& bound) const {
    const uint32_t bits = std::min({uint32_t{value.known_bits}, trailing_zeros(bound), width_ - 1});
    if (!bound.offsets.empty() || !low_parts(value, bits)) return std::nullopt;
    return Shape::uniform(level_);
  }

  const Node& node_;
  const Shape& a_;
  const Shape& b_;
  Type type_;
  uint32_t width_;
  Level level_;
  uint32_t lanes_;
};

// What is likely where nothing is certain. Code generation tests each of these once per batch:
// - a clamp changes no lane, and widening meets no overflow;
// - an index that is split into row and column lies in one row;
// - a stride that is known only at run time is 1.
std::optional<Shape> guess_shape(const Node& node, Operands operands, uint32_t lanes) {
  const Shape& a = *operands.front();
  const Shape& b = *operands.back();
  const Type type = node.operands[0]->type;
  const Shape& shaped = a.offsets.empty() ? b : a;
  const Shape& other = a.offsets.empty() ? a : b;

  int64_t reach = 0;
  for (const uint64_t offset : shaped.offsets) {
    reach = std::max(reach, std::abs(std::clamp(sign_extend(offset, type), -longest_reach, longest_reach)));
  }
  if (reach >= longest_reach || bit_width(type) < 32) return std::nullopt;
  if (node.op == Op::zext || node.op == Op::sext) return ExactRules(node, operands, lanes).widened();
  if (operands.size() != 2 || !other.offsets.empty()) return std::nullopt;

  const Shape same_offsets = {.level = std::max(a.level, b.level), .offsets = shaped.offsets};
  const bool is_constant = other.known_bits == bit_width(type);
  const bool is_roomy = !is_constant || other.low_bits > static_cast<uint64_t>(2 * reach);
  switch (node.op) {
    case Op::umin:
    case Op::umax:
    case Op::smin:
    case Op::smax:
    case Op::mul: return same_offsets;
    case Op::bit_and:
      if (is_constant && !std::has_single_bit(other.low_bits + 1)) return std::nullopt;
      return is_roomy ? std::optional(same_offsets) : std::nullopt;
    case Op::urem:
    case Op::srem: return is_roomy && &shaped == &a ? std::optional(same_offsets) : std::nullopt;
    case Op::udiv:
    case Op::sdiv: return is_roomy && &shaped == &a ? std::optional(Shape::uniform(same_offsets.level)) : std::nullopt;
    case Op::lshr:
    case Op::ashr:
      if (&shaped != &a || (is_constant && (2 * reach) >> (b.low_bits % bit_width(type)) != 0)) return std::nullopt;
      return Shape::uniform(same_offsets.level);
    default: return std::nullopt;
  }
}

// An index that is split at a power of two, into a block and a place in it, starts at the start of a block.
std::optional<Shape> guess_aligned(const Node& node, Operands operands) {
  const Shape& value = *operands.front();
  const std::optional<uint64_t> block = block_of(node);
  if (!block || value.offsets.empty() || bit_width(node.type) < 32) return std::nullopt;
  if ((value.low_bits & bits_that_must_be_clear(*block, value.offsets)) != 0) return std::nullopt;
  Shape shape = {.level = value.level};
  for (const uint64_t offset : value.offsets) {
    const int64_t distance = sign_extend(offset, node.type);
    if (distance <= -longest_reach || distance >= longest_reach) return std::nullopt;
    shape.offsets.push_back(node.op == Op::bit_and ? distance & (*block - 1) : distance >> std::countr_zero(*block));
  }
  return shape;
}

}  // namespace

std::optional<uint64_t> block_of(const Node& node) {
  if (node.operands.size() != 2 || !node.operands[1]->is_constant()) return std::nullopt;
  const uint64_t constant = node.operands[1]->immediate;
  if ((node.op == Op::lshr || node.op == Op::ashr) && constant < 31) return uint64_t{1} << constant;
  if (node.op == Op::bit_and && constant < INT32_MAX && std::has_single_bit(constant + 1)) return constant + 1;
  return std::nullopt;
}

uint64_t bits_that_must_be_clear(uint64_t block, std::span<const uint64_t> offsets) {
  uint64_t all = block;
  for (const uint64_t offset : offsets) all |= offset;
  return block - (all & -all);
}

Shape Shape::constant(std::span<const uint64_t> lanes, Type type) {
  Shape shape = from_lanes(Level::tile, bit_width(type), {lanes.begin(), lanes.end()});
  for (uint64_t& offset : shape.offsets) offset &= all_ones(type);
  if (std::ranges::count(shape.offsets, 0) == std::ssize(lanes)) shape.offsets.clear();
  return shape;
}

Level ShapeRules::spread(const Shape& shape) const {
  if (!shape.is_certain()) return Level::lane;
  if (shape.offsets.empty()) return shape.level;
  for (uint32_t lane = 0; lane < placement_.width; ++lane) {
    if (shape.offsets[lane] != shape.offsets[lane - lane % placement_.slice_width]) return Level::lane;
  }
  return Level::slice;
}

Shape ShapeRules::by_slice(const Shape& shape, Type type) const {
  Shape sliced = shape;
  sliced.level = Level::slice;
  for (uint32_t lane = 0; lane < shape.offsets.size(); ++lane) {
    const uint64_t first = shape.offsets[lane - lane % placement_.slice_width];
    sliced.offsets[lane] -= first;
    keep_common_bits(sliced, shape.known_bits, shape.low_bits + first);
  }
  return finished(std::move(sliced), type);
}

// One form for each meaning, so that shapes can be compared.
Shape ShapeRules::finished(Shape shape, Type type) const {
  for (uint64_t& offset : shape.offsets) offset &= all_ones(type);
  if (std::ranges::count(shape.offsets, 0) == std::ssize(shape.offsets)) shape.offsets.clear();
  shape.known_bits = std::min<uint32_t>(shape.known_bits, bit_width(type));
  shape.low_bits &= low_mask(shape.known_bits);
  if (shape.level == Level::slice && placement_.slice_count() == 1) shape.level = Level::batch;
  if (!is_integer(type) && !shape.offsets.empty() && !shape.is_known(type)) return Shape::varying();
  return shape;
}

Shape ShapeRules::join(const Shape& a, const Shape& b, Type type) const {
  if (b.level == Level::unset) return a;
  if (!b.is_certain()) return Shape::varying();
  if (a.level == Level::unset) return b;
  if (!a.is_certain()) return Shape::varying();

  const bool is_sliced = a.offsets != b.offsets || std::max(a.level, b.level) == Level::slice;
  Shape joined = is_sliced ? by_slice(a, type) : a;
  const Shape other = is_sliced ? by_slice(b, type) : b;
  if (!joined.has_base() || !other.has_base() || joined.offsets != other.offsets) return Shape::varying();
  joined.level = std::max(joined.level, other.level);
  keep_common_bits(joined, other.known_bits, other.low_bits);
  return finished(std::move(joined), type);
}

Shape ShapeRules::fold(const Node& node, Operands operands) const {
  const bool is_uniform = std::ranges::all_of(operands, [](const Shape* shape) { return shape->offsets.empty(); });
  Lanes results(is_uniform ? 1 : placement_.width);
  for (uint32_t lane = 0; lane < results.size(); ++lane) {
    std::array<uint64_t, 3> bits = {};
    for (size_t index = 0; index < operands.size(); ++index) {
      bits[index] = (operands[index]->low_bits + operands[index]->offset(lane)) & all_ones(node.operands[index]->type);
    }
    const std::optional<uint64_t> result = evaluate(node, std::span(bits).first(operands.size()));
    if (!result) return Shape::varying();
    results[lane] = *result;
  }
  return Shape::constant(results, node.type);
}

// Takes guesses about the operands for true.
Shape ShapeRules::derive(const Node& node, Operands operands) const {
  if (!std::ranges::all_of(operands, &Shape::has_base)) return Shape::varying();
  Level level = Level::tile;
  for (const Shape* operand : operands) level = std::max(level, operand->level);

  if (operands.size() <= 2 && is_integer(node.operands[0]->type)) {
    if (auto shape = ExactRules(node, operands, placement_.width).apply()) return finished(*shape, node.type);
  }
  const auto has_no_offsets = [](const Shape* shape) { return shape->offsets.empty(); };
  if (std::ranges::all_of(operands, has_no_offsets)) return Shape::uniform(level);
  if (node.op == Op::select && has_no_offsets(operands[0]) && operands[1]->offsets == operands[2]->offsets) {
    return finished({.level = level, .offsets = operands[1]->offsets}, node.type);
  }
  return Shape::varying();
}

Shape ShapeRules::apply(const Node& node, Operands operands) const {
  if (!std::ranges::all_of(operands, &Shape::has_base)) return Shape::varying();
  bool all_known = true;
  bool any_sliced = false;
  for (size_t index = 0; index < operands.size(); ++index) {
    all_known &= operands[index]->is_known(node.operands[index]->type);
    any_sliced |= operands[index]->level == Level::slice;
  }
  Shape shape = all_known ? fold(node, operands) : Shape::varying();
  if (shape.has_base()) return shape;
  if (!any_sliced) shape = derive(node, operands);

  std::array<Shape, 3> sliced;
  std::array<const Shape*, 3> sliced_pointers = {};
  const Operands sliced_operands = std::span(sliced_pointers).first(operands.size());
  if (!shape.has_base()) {
    for (size_t index = 0; index < operands.size(); ++index) {
      sliced[index] = by_slice(*operands[index], node.operands[index]->type);
      sliced_pointers[index] = &sliced[index];
    }
    shape = derive(node, sliced_operands);
  }

  // Only addresses and their checks gain from a guess.
  const bool inherits = !std::ranges::all_of(operands, &Shape::is_certain);
  if (shape.has_base()) {
    shape.guess = inherits ? Shape::Guess::inherited : Shape::Guess::none;
    return inherits && is_float(node.type) ? Shape::varying() : shape;
  }
  if (!is_integer(node.type) || !is_integer(node.operands[0]->type) || operands.size() > 2) return shape;
  std::optional<Shape> guessed = any_sliced ? std::nullopt : guess_shape(node, operands, placement_.width);
  if (!guessed) guessed = guess_shape(node, sliced_operands, placement_.width);
  if (!guessed) guessed = guess_aligned(node, any_sliced ? sliced_operands : operands);
  if (!guessed) return shape;
  guessed->guess = Shape::Guess::own;
  return finished(*guessed, node.type);
}

}  // namespace lanewise::cpu::lane
