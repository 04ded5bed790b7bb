// A layout is a graph with one node for each type in each matrix context, so its cost never depends on how many
// elements an array has, or on how often a type is repeated.
#include <algorithm>
#include <map>

#include <lanewise/spirv/layout.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/defaults.h"

namespace lanewise::spirv {
namespace {

using spv::Decoration;
using spv::Op;

uint64_t align_up(uint64_t offset, uint32_t alignment) {
  return saturating_add(offset, (alignment - offset % alignment) % alignment);
}

// What a struct member's decorations say about the matrices in it, through any arrays.
struct MatrixContext {
  std::optional<uint32_t> stride;
  bool row_major = false;

  auto operator<=>(const MatrixContext&) const = default;
};

}  // namespace

struct Layout::Node {
  struct Member {
    const Node* node;
    uint64_t offset;
  };

  Id type = Id::none;
  std::optional<ScalarType> scalar;
  std::vector<Member> members;    // of a struct
  const Node* element = nullptr;  // of any other composite
  uint64_t count = 0;
  uint64_t stride = 0;
  uint64_t size = 0;
  uint64_t element_count = 0;
  uint32_t alignment = 1;
  bool is_runtime_array = false;

  uint64_t tight_stride() const { return align_up(size, alignment); }
};

class Layout::Planner {
 public:
  using Nodes = std::map<std::pair<Id, MatrixContext>, Node>;

  Planner(const Module& module, Packing packing, Nodes& nodes)
      : module_(module), packing_(packing), nodes_(nodes), defaults_(module) {}

  const Node& plan(Id type, const MatrixContext& matrix = {}) {
    if (const auto known = nodes_.find({type, matrix}); known != nodes_.end()) return known->second;
    Node node = make(module_.at(type), matrix);
    node.type = type;
    return nodes_.emplace(std::pair(type, matrix), std::move(node)).first->second;
  }

 private:
  Node make(const Instruction& type, const MatrixContext& matrix) {
    switch (type.opcode()) {
      case Op::OpTypeVector: return make_vector(type, matrix);
      case Op::OpTypeMatrix: return make_matrix(type, matrix);
      case Op::OpTypeArray:
      case Op::OpTypeRuntimeArray: return make_array(type, matrix);
      case Op::OpTypeStruct: return make_struct(type);
      default: return make_leaf(type);
    }
  }

  Node make_leaf(const Instruction& type) const {
    const std::optional<ScalarType> scalar = scalar_type(module_, type.result());
    if (!scalar) return {};
    const uint32_t bytes = std::max(scalar->bits / 8, 1);
    return {.scalar = scalar, .size = bytes, .element_count = 1, .alignment = bytes};
  }

  // A vector has a row-major context only as the column of such a matrix.
  Node make_vector(const Instruction& type, const MatrixContext& matrix) {
    const Node& component = plan(type.id_operand(0));
    return repeat(component, type.operand(1), matrix.row_major ? *matrix.stride : component.size);
  }

  Node make_matrix(const Instruction& type, const MatrixContext& matrix) {
    const uint32_t columns = type.operand(1);
    const Node& packed = plan(type.id_operand(0));
    if (!matrix.row_major) return repeat(packed, columns, matrix.stride.value_or(packed.size));
    const uint32_t scalar_bytes = packed.alignment;
    const Node& column = plan(type.id_operand(0), {matrix.stride.value_or(columns * scalar_bytes), true});
    return repeat(column, columns, scalar_bytes);
  }

  Node make_array(const Instruction& type, const MatrixContext& matrix) {
    const Node& element = plan(type.id_operand(0), matrix);
    const bool is_runtime = type.opcode() == Op::OpTypeRuntimeArray;
    const std::optional<uint32_t> stride = first_word(module_.decoration(type.result(), Decoration::ArrayStride));
    Node node = repeat(element, is_runtime ? 0 : defaults_.scalar(type.id_operand(1)),
                       stride ? *stride : element.tight_stride());
    node.is_runtime_array = is_runtime;
    return node;
  }

  Node make_struct(const Instruction& type) {
    Node node{.count = type.operand_count()};
    for (uint32_t index = 0; index < node.count; ++index) {
      const Node& member = plan(type.id_operand(index), matrix_context(type, index));
      const auto decorated = first_word(module_.member_decoration(type.result(), index, Decoration::Offset));
      const uint64_t offset = decorated ? *decorated : align_up(node.size, member.alignment);
      node.members.push_back({&member, offset});
      node.size = std::max(node.size, saturating_add(offset, member.size));
      node.element_count = saturating_add(node.element_count, member.element_count);
      node.alignment = std::max(node.alignment, member.alignment);
    }
    return node;
  }

  static Node repeat(const Node& element, uint64_t count, uint64_t stride) {
    return {.element = &element,
            .count = count,
            .stride = stride,
            .size = count == 0 ? 0 : saturating_add(saturating_multiply(count - 1, stride), element.size),
            .element_count = saturating_multiply(count, element.element_count),
            .alignment = element.alignment};
  }

  MatrixContext matrix_context(const Instruction& parent, uint32_t member) const {
    const Instruction* inner = &module_.at(parent.id_operand(member));
    while (inner->opcode() == Op::OpTypeArray || inner->opcode() == Op::OpTypeRuntimeArray) {
      inner = &module_.at(inner->id_operand(0));
    }
    if (packing_ == Packing::tight || inner->opcode() != Op::OpTypeMatrix) return {};
    return {first_word(module_.member_decoration(parent.result(), member, Decoration::MatrixStride)),
            module_.member_decoration(parent.result(), member, Decoration::RowMajor).has_value()};
  }

  std::optional<uint32_t> first_word(std::optional<std::span<const uint32_t>> decoration) const {
    if (packing_ == Packing::tight || !decoration) return std::nullopt;
    return decoration->front();
  }

  const Module& module_;
  Packing packing_;
  Nodes& nodes_;
  DefaultValues defaults_;
};

class ElementWalk {
 public:
  ElementWalk(const std::function<void(const Element&)>& visit, uint64_t bytes_available)
      : visit_(visit), bytes_available_(bytes_available) {}

  void walk(const Layout& layout) { walk(*layout.node_, 0); }

 private:
  void walk(const Layout::Node& node, uint64_t offset) {
    if (node.scalar) visit_({next_index_++, offset, *node.scalar});
    for (const auto& member : node.members) walk(*member.node, saturating_add(offset, member.offset));
    if (node.element == nullptr || node.element->element_count == 0) return;
    const uint64_t count = node.is_runtime_array ? elements_that_fit(node, offset) : node.count;
    for (uint64_t index = 0; index < count; ++index, offset = saturating_add(offset, node.stride)) {
      walk(*node.element, offset);
    }
  }

  uint64_t elements_that_fit(const Layout::Node& array, uint64_t offset) const {
    const uint64_t first_end = saturating_add(offset, array.element->size);
    if (first_end > bytes_available_) return 0;
    return array.stride == 0 ? 1 : (bytes_available_ - first_end) / array.stride + 1;
  }

  const std::function<void(const Element&)>& visit_;
  uint64_t bytes_available_;
  uint64_t next_index_ = 0;
};

std::optional<ScalarType> scalar_type(const Module& module, Id type) {
  const Instruction* definition = module.find(type);
  if (definition == nullptr) return std::nullopt;
  const auto bits = static_cast<uint8_t>(width_of(*definition));
  switch (definition->opcode()) {
    case Op::OpTypeBool: return ScalarType{ScalarKind::boolean, 32};
    case Op::OpTypePointer: return ScalarType{ScalarKind::pointer, 64};
    case Op::OpTypeFloat: return ScalarType{ScalarKind::floating_point, bits};
    case Op::OpTypeInt:
      return ScalarType{is_signed_type(*definition) ? ScalarKind::signed_integer : ScalarKind::unsigned_integer, bits};
    default: return std::nullopt;
  }
}

Layout::Layout(const Module& module, Id type, Packing packing) {
  const auto nodes = std::make_shared<Planner::Nodes>();
  node_ = {nodes, &Planner(module, packing, *nodes).plan(type)};
}

Id Layout::type() const { return node_->type; }
std::optional<ScalarType> Layout::scalar() const { return node_->scalar; }
bool Layout::is_runtime_array() const { return node_->is_runtime_array; }
uint64_t Layout::stride() const { return node_->stride; }
uint64_t Layout::size() const { return node_->size; }
uint32_t Layout::alignment() const { return node_->alignment; }
uint64_t Layout::element_count() const { return node_->element_count; }

uint32_t Layout::part_count() const {
  return static_cast<uint32_t>(std::min<uint64_t>(node_->count, std::numeric_limits<uint32_t>::max()));
}

Layout Layout::part(uint32_t index) const {
  LW_ASSERT(node_->element != nullptr || index < node_->members.size());
  return Layout({node_, node_->element != nullptr ? node_->element : node_->members[index].node});
}

uint64_t Layout::offset_of(uint32_t index) const {
  LW_ASSERT(node_->element != nullptr || index < node_->members.size());
  return node_->element != nullptr ? saturating_multiply(index, node_->stride) : node_->members[index].offset;
}

void for_each_element(const Layout& layout, const std::function<void(const Element&)>& visit,
                      uint64_t bytes_available) {
  ElementWalk(visit, bytes_available).walk(layout);
}

}  // namespace lanewise::spirv
