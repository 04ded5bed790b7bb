// The shape of every value of a placed kernel, and how far each construct can part the lanes.
#pragma once

#include "back/cpu/opt/shape.h"
#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {

class Shapes {
 public:
  explicit Shapes(const Kernel& kernel);

  const Structure& structure() const { return structure_; }
  const Shape& operator[](const Node* value) const { return shapes_[value]; }
  const Shape& saved(uint64_t index) const { return saved_[index]; }
  Level spread(const Node* value) const { return rules_.spread(shapes_[value]); }

  // The largest groups of lanes that are certain to take one way through the construct, if they stay inside it.
  Level control(const Node* construct) const { return control_[construct]; }
  // Whether some lanes of a batch may have to wait in it for others.
  bool diverges(const Node* construct) const { return control_[construct] > Level::batch; }

  // For a construct in code that runs once for the tile: whether it does so too, and not once for each batch.
  bool spans_tile(const Node* construct) const;

 private:
  void visit(const Nodes& body, bool is_tile_code);
  void visit_exit(const Node& exit);
  Shape shape_of(const Node& node, bool is_tile_code) const;
  Shape shape_of_load(const Node& load, bool is_tile_code) const;
  void merge(Shape& into, const Shape& incoming, Type type);
  void raise(const Node* construct, Level level);

  const Kernel& kernel_;
  Structure structure_;
  ShapeRules rules_;
  NodeMap<Shape> shapes_;
  NodeMap<Level> control_;
  std::vector<Shape> saved_;
  bool changed_ = false;
};

}  // namespace lanewise::cpu::lane
