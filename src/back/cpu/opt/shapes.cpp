// Optimistic: a merge starts with the shape of the first value to reach it, and is widened until nothing changes.
#include "back/cpu/opt/shapes.h"

#include <algorithm>
#include <numeric>

namespace lanewise::cpu::lane {

Shapes::Shapes(const Kernel& kernel)
    : kernel_(kernel),
      structure_(kernel),
      rules_(kernel.placement),
      shapes_(kernel),
      control_(kernel, Level::tile),
      saved_(kernel.saved.size()) {
  for (const Node& node : kernel.nodes) {
    if (node.is_constant()) shapes_[&node] = Shape::constant({&node.immediate, 1}, node.type);
  }
  for (size_t index = 0; index < saved_.size(); ++index) {
    if (!kernel.saved[index].per_batch) saved_[index] = Shape::uniform(Level::tile);
  }
  visit(kernel.prologue, true);
  do {
    changed_ = false;
    visit(kernel.body, structure_.has_barrier());
  } while (changed_);
}

bool Shapes::spans_tile(const Node* construct) const {
  return structure_[construct].has_barrier || (structure_[construct].escapes && control_[construct] == Level::tile);
}

void Shapes::visit(const Nodes& body, bool is_tile_code) {
  for (const Node* node : body) {
    if (node->op == Op::branch) raise(node, spread(node->operands[0]));
    if (node->op == Op::loop) {
      for (const Node* output : node->outputs) {
        merge(shapes_[output], shapes_[node->operands[output->immediate]], output->type);
      }
    }
    for (const Nodes& inner : node->bodies) visit(inner, is_tile_code && spans_tile(node));

    if (node->op == Op::exit) visit_exit(*node);
    if (node->op == Op::save && kernel_.saved[node->immediate].per_batch) {
      merge(saved_[node->immediate], shapes_[node->operands[0]], node->operands[0]->type);
    }
    if (node->type != Type::none) shapes_[node] = shape_of(*node, is_tile_code);
  }
}

void Shapes::visit_exit(const Node& exit) {
  const Node* target = exit.target;
  for (const Node* left = structure_.parent(&exit); left != target; left = structure_.parent(left)) {
    raise(target, control_[left]);
  }
  const Level choice = structure_[target].merges() ? control_[target] : Level::tile;
  for (const Node* output : target->outputs) {
    Shape incoming = choice > Level::batch ? Shape::varying() : shapes_[exit.operands[output->immediate]];
    incoming.level = std::max(incoming.level, choice);
    merge(shapes_[output], incoming, output->type);
  }
}

Shape Shapes::shape_of(const Node& node, bool is_tile_code) const {
  switch (node.op) {
    case Op::lane: {
      std::vector<uint64_t> lanes(kernel_.placement.width);
      std::iota(lanes.begin(), lanes.end(), 0);
      return Shape::constant(lanes, node.type);
    }
    case Op::tile: return Shape::uniform(Level::tile);
    case Op::batch:
    case Op::clock:
    case Op::ballot: return Shape::uniform(Level::batch);
    case Op::shuffle: {
      const Level level = std::min(spread(node.operands[0]), spread(node.operands[1]));
      return level <= Level::batch ? Shape::uniform(Level::batch) : Shape::varying();
    }
    case Op::fetch: return Shape::uniform(std::max(Level::batch, spread(node.operands[0])));
    case Op::load: return shape_of_load(node, is_tile_code);
    case Op::restore: return saved_[node.immediate];
    default: break;
  }
  if (effect_of(node.op) != Effect::pure || node.operands.empty()) return Shape::varying();

  std::array<const Shape*, 3> operands = {};
  std::ranges::transform(node.operands, operands.begin(), [&](const Node* operand) { return &shapes_[operand]; });
  return rules_.apply(node, std::span(operands).first(node.operands.size()));
}

Shape Shapes::shape_of_load(const Node& load, bool is_tile_code) const {
  const Space space = kernel_.space_of(load);
  if (space == Space::local) return Shape::varying();
  // Batches that each read memory for themselves may find it changed.
  const bool is_stable = is_tile_code || space == Space::uniform || space == Space::table;
  Level level = is_stable ? Level::tile : Level::batch;
  for (const Node* operand : load.operands) level = std::max(level, spread(operand));
  return Shape::uniform(level);
}

void Shapes::merge(Shape& into, const Shape& incoming, Type type) {
  Shape joined = rules_.join(into, incoming, type);
  changed_ |= joined != into;
  into = std::move(joined);
}

void Shapes::raise(const Node* construct, Level level) {
  changed_ |= level > control_[construct];
  control_[construct] = std::max(control_[construct], level);
}

}  // namespace lanewise::cpu::lane
