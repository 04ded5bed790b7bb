#include "back/cpu/codegen/values.h"

#include "back/cpu/codegen/arithmetic.h"
#include "back/cpu/codegen/scalar_tests.h"

namespace lanewise::cpu::codegen {
namespace {

// In vector instructions. Past it, one copy that always runs is better than one on each slow path.
constexpr uint32_t deferring_budget = 64;

}  // namespace

llvm::Constant* Values::constant(const Node* node, uint32_t lane) {
  const Shape& shape = frame_.shapes[node];
  const uint64_t bits = (shape.low_bits + shape.offset(lane)) & all_ones(node->type);
  return llvm::ConstantExpr::getBitCast(frame_.ir.getIntN(bit_width(node->type), bits), frame_.scalar_type(node->type));
}

llvm::Value* Values::first(const Node* node, uint32_t slice) {
  const Shape& shape = frame_.shapes[node];
  const uint32_t lane = slice * frame_.slice_width;
  if (shape.is_known(node->type)) return constant(node, lane);
  if (!shape.has_base()) return frame_.ir.CreateExtractElement(this->slice(node, slice), uint64_t{0});
  llvm::Value* base = entries_[node].parts[shape.level == Level::slice ? slice : 0];
  if (shape.offset(lane) == 0) return base;
  return frame_.ir.CreateAdd(base, llvm::ConstantInt::get(base->getType(), shape.offset(lane)));
}

llvm::Value* Values::guard(const Node* node) {
  return entries_[node].guard != nullptr ? entries_[node].guard : frame_.ir.getTrue();
}

llvm::Value* Values::widen(const Node* node, uint32_t index) {
  const Shape& shape = frame_.shapes[node];
  const bool is_known = shape.is_known(node->type);
  if (shape.offsets.empty()) return frame_.splat(first(node, index));

  llvm::SmallVector<llvm::Constant*, 16> lanes;
  for (uint32_t lane = index * frame_.slice_width; lanes.size() < frame_.slice_width; ++lane) {
    lanes.push_back(is_known ? constant(node, lane) : frame_.ir.getIntN(bit_width(node->type), shape.offsets[lane]));
  }
  llvm::Constant* vector = llvm::ConstantVector::get(lanes);
  if (is_known) return node->type == Type::boolean ? frame_.to_flags(vector) : vector;
  return frame_.ir.CreateAdd(frame_.splat(first(node, shape.level == Level::slice ? index : 0)), vector);
}

llvm::Value* Values::slice(const Node* node, uint32_t index) {
  const Shape& shape = frame_.shapes[node];
  Entry& entry = entries_[node];
  if (!shape.is_certain() && entry.deferred_cost == 0) return (shape.has_base() ? entry.vectors : entry.parts)[index];

  if (std::exchange(entry.vectors_block, frame_.ir.GetInsertBlock()) != frame_.ir.GetInsertBlock()) {
    entry.vectors.assign(frame_.slice_count, nullptr);
  }
  if (entry.vectors[index] == nullptr) {
    entry.vectors[index] = shape.is_certain() ? widen(node, index) : compute_slice(*node, index);
  }
  return entry.vectors[index];
}

Slices Values::slices(const Node* node) {
  return frame_.each_slice([&](uint32_t index) { return slice(node, index); });
}

llvm::Value* Values::compute_slice(const Node& node, uint32_t index) {
  Slices operands;
  for (const Node* operand : node.operands) operands.push_back(slice(operand, index));
  return emit_arithmetic(frame_, node, operands);
}

// Guessed addresses, and checks on addresses with shapes. 0 for anything else.
uint32_t Values::cost_to_defer(const Node& node) const {
  if (!frame_.shapes[&node].has_base() && node.type != Type::boolean) return 0;
  uint32_t cost = std::max(cost_of(node.op), 1U);
  for (const Node* operand : node.operands) {
    if (!frame_.shapes[operand].has_base() && entries_[operand].deferred_cost == 0) return 0;
    cost += entries_[operand].deferred_cost;
  }
  return cost <= deferring_budget ? cost : 0;
}

void Values::define_pure(const Node& node) {
  const Shape& shape = frame_.shapes[&node];
  Entry& entry = entries_[&node];
  entry = {};
  for (uint32_t index = 0; shape.has_base() && index < part_count(shape, node.type); ++index) {
    Slices operands;
    for (const Node* operand : node.operands) operands.push_back(first(operand, index));
    entry.parts.push_back(emit_arithmetic(frame_, node, operands));
  }
  if (shape.is_certain()) return;

  if (shape.has_base()) {
    entry.guard = shape.guess == Shape::Guess::own ? test_guess(frame_, *this, node) : frame_.ir.getTrue();
    for (const Node* operand : node.operands) entry.guard = frame_.both(entry.guard, guard(operand));
  }
  entry.deferred_cost = cost_to_defer(node);
  if (entry.deferred_cost != 0) return;
  (shape.has_base() ? entry.vectors : entry.parts) =
      frame_.each_slice([&](uint32_t index) { return compute_slice(node, index); });
}

uint32_t Values::part_count(const Shape& shape, Type type) const {
  return shape.is_known(type) ? 0 : shape.level >= Level::slice ? frame_.slice_count : 1;
}

llvm::Type* Values::part_type(const Shape& shape, Type type) const {
  return shape.has_base() ? frame_.scalar_type(type) : frame_.slice_type(type);
}

Storage Values::variables_for(const Node* node) {
  Storage storage = {frame_.shapes[node], node->type};
  while (storage.places.size() < part_count(storage.shape, node->type)) {
    storage.places.push_back(frame_.variable(part_type(storage.shape, node->type)));
  }
  return storage;
}

void Values::read(const Node* node, const Storage& storage) {
  Slices parts;
  for (llvm::Value* place : storage.places) {
    parts.push_back(frame_.ir.CreateLoad(part_type(storage.shape, storage.type), place));
  }
  define(node, std::move(parts));
}

void Values::write(const Storage& storage, const Node* node, bool active_only) {
  for (uint32_t index = 0; index < storage.places.size(); ++index) {
    llvm::Value* part = storage.shape.has_base() ? first(node, index) : slice(node, index);
    if (active_only) {
      part = frame_.blend(frame_.mask_of(index), part, frame_.ir.CreateLoad(part->getType(), storage.places[index]));
    }
    frame_.ir.CreateStore(part, storage.places[index]);
  }
}

void Values::clear(const Storage& storage) {
  for (llvm::Value* place : storage.places) {
    frame_.ir.CreateStore(llvm::Constant::getNullValue(part_type(storage.shape, storage.type)), place);
  }
}

}  // namespace lanewise::cpu::codegen
