// Where the scalars of a type lie in memory. Loads, stores, copies, reflection and printing all ask here.
#pragma once

#include <functional>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

enum class ScalarKind : uint8_t { boolean, signed_integer, unsigned_integer, floating_point, pointer };

struct ScalarType {
  ScalarKind kind = ScalarKind::unsigned_integer;
  uint8_t bits = 32;  // as stored: 32 for a boolean, 64 for a pointer

  bool operator==(const ScalarType&) const = default;
};

// Nothing for a type that is not a scalar or a pointer.
std::optional<ScalarType> scalar_type(const Module& module, Id type);

enum class Packing : uint8_t {
  decorated,  // by Offset, ArrayStride, MatrixStride and RowMajor, which is how std140, std430 and scalar arrive
  tight,      // decorations ignored; each part follows the last, aligned to its largest scalar
};

// A type of a valid module, together with what its surroundings say about its layout. Making one visits each type
// inside it once; after that, copies and every question take constant time.
//
// Where Packing::decorated finds no decoration, it packs tightly. An array's length that is not yet specialised has
// its default. Images, samplers and other opaque types have no scalars and take no room.
class Layout {
 public:
  Layout(const Module& module, Id type, Packing packing);

  Id type() const;
  std::optional<ScalarType> scalar() const;

  // Members, elements, columns or components; 0 for a scalar or a runtime array.
  uint32_t part_count() const;
  bool is_runtime_array() const;
  // Only a struct limits the index.
  Layout part(uint32_t index) const;
  uint64_t offset_of(uint32_t index) const;
  // From one part to the next, in anything but a struct. In a row-major matrix it is the column that has the matrix's
  // stride, while the columns start one scalar apart.
  uint64_t stride() const;

  // Bytes up to the end of the last scalar, or to the start of a runtime array. Saturates rather than wraps.
  uint64_t size() const;
  // The bytes of its largest scalar.
  uint32_t alignment() const;
  // Scalars in a value of the type. Saturates rather than wraps.
  uint64_t element_count() const;

 private:
  struct Node;
  class Planner;
  friend class ElementWalk;

  explicit Layout(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

struct Element {
  uint64_t index = 0;  // among the value's scalars, in the order of their declaration and column by column
  uint64_t offset = 0;
  ScalarType type;
};

// Visits each scalar in index order. A runtime array has as many elements as fit whole in `bytes_available`.
void for_each_element(const Layout& layout, const std::function<void(const Element&)>& visit,
                      uint64_t bytes_available = 0);

}  // namespace lanewise::spirv
