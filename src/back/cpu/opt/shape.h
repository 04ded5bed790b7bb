// What is known at compile time about how a value differs from lane to lane.
#pragma once

#include <optional>
#include <span>

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::lane {

// Ever smaller groups of lanes.
enum class Level : uint8_t { unset, tile, batch, slice, lane };

// In each group of `level`, a lane holds the value of the group's first lane plus its own offset, modulo the type.
// This is so in inactive lanes too. Hence the first lane of a result is just the operation on the first lanes of the
// operands, whatever rule gave the shape.
struct Shape {
  enum class Guess : uint8_t {
    none,
    inherited,  // it holds if the guesses about the operands do
    own,        // and if a test at run time passes: see guess_shape()
  };

  Level level = Level::unset;
  Guess guess = Guess::none;
  uint8_t known_bits = 0;  // how many of the first lane's low bits are known
  uint64_t low_bits = 0;
  std::vector<uint64_t> offsets;  // one for each lane of the batch; empty if all are zero

  static Shape varying() { return {.level = Level::lane}; }
  static Shape uniform(Level level) { return {.level = level}; }
  static Shape constant(std::span<const uint64_t> lanes, Type type);

  bool has_base() const { return level != Level::lane; }
  bool is_certain() const { return has_base() && guess == Guess::none; }
  bool is_known(Type type) const { return is_certain() && known_bits == bit_width(type); }
  uint64_t offset(uint32_t lane) const { return offsets.empty() ? 0 : offsets[lane]; }

  bool operator==(const Shape&) const = default;
};

// The power of two at which a shift or a mask splits its operand.
std::optional<uint64_t> block_of(const Node& node);
// Of the first lane, for a run with those offsets to be split as if it started at zero.
uint64_t bits_that_must_be_clear(uint64_t block, std::span<const uint64_t> offsets);

// The rules, for one way of laying out lanes.
class ShapeRules {
 public:
  explicit ShapeRules(const Placement& placement) : placement_(placement) {}

  // The largest groups in which all lanes are certain to be equal.
  Level spread(const Shape& shape) const;
  // A shape that describes both values.
  Shape join(const Shape& a, const Shape& b, Type type) const;
  // For a pure operation with operands.
  Shape apply(const Node& node, std::span<const Shape* const> operands) const;

 private:
  Shape by_slice(const Shape& shape, Type type) const;
  Shape finished(Shape shape, Type type) const;
  Shape fold(const Node& node, std::span<const Shape* const> operands) const;
  Shape derive(const Node& node, std::span<const Shape* const> operands) const;

  Placement placement_;
};

}  // namespace lanewise::cpu::lane
