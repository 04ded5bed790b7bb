// The builder's values and memory accesses.
#include "back/cpu/lane/builder.h"

#include <algorithm>
#include <bit>

#include "back/cpu/lane/algebra.h"
#include "back/cpu/lane/evaluate.h"
#include "base/error.h"

namespace lanewise::cpu::lane {
namespace {

// Regions that may overlap have the same class.
uint64_t alias_class(const Kernel& kernel, const Node& access) {
  const Space space = kernel.space_of(access);
  return space == Space::local ? uint64_t{static_cast<uint32_t>(access.region)} << 8 : static_cast<uint64_t>(space);
}

bool is_read_only(Space space) { return space == Space::uniform || space == Space::table; }

std::optional<uint64_t> constant_value(const Node& node) {
  if (!is_float(node.type) && node.range.low == node.range.high) return node.range.low;
  std::array<uint64_t, 3> bits = {};
  for (size_t index = 0; index < node.operands.size(); ++index) {
    if (!node.operands[index]->is_constant()) return std::nullopt;
    bits[index] = node.operands[index]->immediate;
  }
  return evaluate(node, std::span(bits).first(node.operands.size()));
}

}  // namespace

size_t Builder::SameValue::operator()(const Key& key) const {
  constexpr size_t multiplier = 0x9E3779B97F4A7C15;
  size_t hash =
      (static_cast<size_t>(key.node->op) << 8 | static_cast<size_t>(key.node->type)) + (key.memory_version << 16);
  hash = hash * multiplier + key.node->immediate;
  hash = hash * multiplier + static_cast<size_t>(key.node->region);
  for (const Node* operand : key.node->operands) hash = hash * multiplier + operand->id;
  return hash;
}

bool Builder::SameValue::operator()(const Key& a, const Key& b) const {
  const auto identity = [](const Key& key) {
    const Node& node = *key.node;
    return std::tie(key.memory_version, node.op, node.type, node.immediate, node.region, node.may_fuse, node.operands);
  };
  return identity(a) == identity(b);
}

Builder::Builder(Kernel& kernel) : kernel_(kernel), body_(&kernel.body) {}

Node* Builder::constant(Type type, uint64_t bits) {
  bits &= all_ones(type);
  return intern({.op = Op::constant, .type = type, .invariant = true, .immediate = bits, .range = {bits, bits}}, 0);
}

Node* Builder::real(Type type, double value) {
  if (type == Type::f64) return constant(type, std::bit_cast<uint64_t>(value));
  return constant(type, std::bit_cast<uint32_t>(static_cast<float>(value)));
}

Node* Builder::make(Op op, Type type, Nodes operands, uint64_t immediate) {
  const bool may_fuse = may_fuse_ && op >= Op::fadd && op <= Op::fdiv;
  return add({.op = op, .type = type, .may_fuse = may_fuse, .immediate = immediate, .operands = std::move(operands)});
}

Node* Builder::binary(Op op, Node* a, Node* b) {
  LW_ASSERT(a->type == b->type);
  const bool compares = (op >= Op::eq && op <= Op::sle) || (op >= Op::feq && op <= Op::fle);
  return make(op, compares ? Type::boolean : a->type, {a, b});
}

Node* Builder::load(Type type, const Address& address) {
  return add_access({.op = Op::load, .type = type}, address, {});
}

void Builder::store(const Address& address, Node* value) { add_access({.op = Op::store}, address, {value}); }

Node* Builder::atomic(Atomic kind, Type type, const Address& address, const Nodes& values) {
  return add_access({.op = Op::atomic, .type = type, .atomic = kind}, address, values);
}

Address Builder::variable(Type type) {
  return {.region = kernel_.add_region({.space = Space::local, .size = byte_size(type)}), .offset = u32(0)};
}

Node* Builder::copy(const Node& model, Nodes operands) {
  if (model.is_constant()) return constant(model.type, model.immediate);
  Node node = {.op = model.op, .type = model.type, .atomic = model.atomic, .may_fuse = model.may_fuse};
  node.is_pinned = model.is_pinned;
  if (model.is_access()) {
    const Address address = {model.region,
                             operands[Access::offset],
                             operands[Access::valid],
                             operands[Access::slot],
                             static_cast<uint32_t>(model.immediate),
                             model.is_volatile};
    return add_access(std::move(node), address, {operands.begin() + Access::value, operands.end()});
  }
  node.immediate = model.immediate;
  node.operands = std::move(operands);
  return add(std::move(node));
}

Node* Builder::add(Node node) {
  LW_ASSERT(reachable_);
  if (node.op == Op::shuffle && node.operands[0]->invariant) return node.operands[0];
  node.range = range_of(node);
  if (effect_of(node.op) != Effect::pure) {
    if (node.op == Op::fence || node.op == Op::barrier || node.op == Op::call) forget_memory(node);
    return body_->emplace_back(allocate(std::move(node)));
  }

  if (const auto bits = constant_value(node)) return constant(node.type, *bits);
  if (Node* simpler = simplify(*this, node)) return simpler;
  node.invariant = !node.operands.empty() && std::ranges::all_of(node.operands, &Node::invariant);
  return intern(std::move(node), 0);
}

Node* Builder::add_access(Node node, const Address& address, const Nodes& values) {
  LW_ASSERT(reachable_);
  Node* valid = address.valid != nullptr ? address.valid : boolean(true);
  if (valid->is_constant(0)) return node.type == Type::none ? nullptr : constant(node.type, 0);

  // Neighbouring accesses then show as one offset with different displacements.
  const auto [offset, addend] = split_constant_addend(*this, address.offset);
  node.immediate = static_cast<uint32_t>(address.displacement + addend);
  node.region = address.region;
  node.is_volatile = address.is_volatile;
  node.operands = {offset, valid, address.slot != nullptr ? address.slot : u32(0)};
  node.operands.insert(node.operands.end(), values.begin(), values.end());
  node.range = range_of(node);

  if (node.op != Op::load || node.is_volatile) {
    forget_memory(node);
    return body_->emplace_back(allocate(std::move(node)));
  }

  const Region& region = kernel_.region(node.region);
  if (region.space == Space::table && offset->is_constant() && valid->is_constant()) {
    uint64_t bits = 0;
    const size_t start = std::min<size_t>(node.immediate, region.table.size());  // a pinned load may never run
    region.table.copy(reinterpret_cast<char*>(&bits), byte_size(node.type), start);
    return constant(node.type, bits);
  }
  if (is_read_only(region.space)) {
    node.invariant = !node.is_pinned && std::ranges::all_of(node.operands, &Node::invariant);
    return intern(std::move(node), 0);
  }
  const uint32_t version = std::max(last_fence_, last_store_[alias_class(kernel_, node)]);
  return intern(std::move(node), version);
}

Node* Builder::allocate(Node node) {
  node.id = static_cast<uint32_t>(kernel_.nodes.size());
  node.line = line_;
  return &kernel_.nodes.emplace_back(std::move(node));
}

Node* Builder::intern(Node node, uint32_t memory_version) {
  if (const auto found = known_.find({&node, memory_version}); found != known_.end()) return found->second;

  Node* made = allocate(std::move(node));
  known_.emplace(Key{made, memory_version}, made);
  if (!made->invariant) {
    known_in_scope_.push_back({made, memory_version});
    body_->push_back(made);
  } else if (!made->is_constant()) {
    kernel_.prologue.push_back(made);
  }
  return made;
}

void Builder::forget_memory(const Node& writer) {
  (writer.op == Op::store ? last_store_[alias_class(kernel_, writer)] : last_fence_) = ++memory_clock_;
}

Builder::Types types_of(const Nodes& values) {
  Builder::Types types;
  for (const Node* value : values) types.push_back(value->type);
  return types;
}

}  // namespace lanewise::cpu::lane
