// The lane IR: what one invocation does, with everything inlined and every value a scalar.
//
// - Control flow is a tree of blocks, branches and loops. An `exit` names a construct around it: it leaves a block or
//   a branch, giving it its outputs, and starts the next turn of a loop, giving it its parameters.
// - A body ends with an exit, with a loop, or with a construct that no exit names. Only the kernel's body and that of
//   `batches` just end.
// - A value is used only later in the body that defines it, or in constructs there. Constants are in no body.
// - No operation traps or is undefined, so any may run in a lane that is switched off.
// - Lanes that enter a construct together and leave it normally go on together.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cpu::lane {

// A half is held as its bits, in an i16.
enum class Type : uint8_t { none, boolean, i8, i16, i32, i64, f32, f64 };

uint32_t bit_width(Type type);
uint32_t byte_size(Type type);  // in memory, where a boolean is an i32
Type integer_type(uint32_t bits);
std::string_view name_of(Type type);
inline bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }
inline uint64_t all_ones(Type type) { return ~uint64_t{0} >> (64 - bit_width(type)); }
int64_t sign_extend(uint64_t bits, Type type);

enum class Effect : uint8_t {
  pure,        // a function of its operands and of the lane's place
  cross_lane,  // depends on which lanes are active, so it stays where it is
  reads,
  writes,
  control,
};

// name, effect, rough cost in vector instructions
// clang-format off
#define LANEWISE_LANE_OPS(X)                                                                                        \
  X(constant, pure, 0)                                                                                              \
  X(output, control, 0) /* of a block or branch; a parameter of a loop */                                           \
  /* The shader's ids, with the dimension as immediate. Placement rewrites them with the three after them. */       \
  X(global_id, pure, 1) X(local_id, pure, 1) X(group_id, pure, 1) X(local_index, pure, 1)                           \
  X(lane, pure, 0)  /* within the batch, which is also the subgroup; the immediate is how many */                   \
  X(batch, pure, 0) /* within the tile; the immediate is a BatchRun that holds it */                                \
  X(tile, pure, 0)  /* within the dispatch, by dimension */                                                         \
  /* Dividing by zero divides by one. Shifts count modulo the width. */                                             \
  X(add, pure, 1) X(sub, pure, 1) X(mul, pure, 2) X(umul_high, pure, 6) X(smul_high, pure, 6)                       \
  X(udiv, pure, 12) X(sdiv, pure, 12) X(urem, pure, 14) X(srem, pure, 14)                                           \
  X(bit_and, pure, 1) X(bit_or, pure, 1) X(bit_xor, pure, 1) X(shl, pure, 1) X(lshr, pure, 1) X(ashr, pure, 1)      \
  X(umin, pure, 1) X(umax, pure, 1) X(smin, pure, 1) X(smax, pure, 1)                                               \
  X(popcount, pure, 8) X(leading_zeros, pure, 8) X(trailing_zeros, pure, 8) X(bit_reverse, pure, 8)                 \
  X(eq, pure, 1) X(ne, pure, 1) X(ult, pure, 1) X(ule, pure, 1) X(slt, pure, 1) X(sle, pure, 1)                     \
  /* `fma` rounds twice on a CPU that cannot fuse. `fmin` and `fmax` prefer a number to a NaN. */                   \
  X(fadd, pure, 1) X(fsub, pure, 1) X(fmul, pure, 1) X(fdiv, pure, 6) X(fma, pure, 1) X(fneg, pure, 1)              \
  X(fabs, pure, 1) X(fmin, pure, 2) X(fmax, pure, 2) X(sqrt, pure, 8) X(rsqrt, pure, 8)                             \
  X(floor, pure, 1) X(ceil, pure, 1) X(trunc, pure, 1) X(round_even, pure, 1)                                       \
  X(feq, pure, 1) X(flt, pure, 1) X(fle, pure, 1) /* false for a NaN */                                             \
  X(select, pure, 1) X(zext, pure, 1) X(sext, pure, 1) X(narrow, pure, 1) X(bitcast, pure, 0)                       \
  X(fconvert, pure, 1) X(stof, pure, 1) X(utof, pure, 2)                                                            \
  X(ftos, pure, 1) X(ftou, pure, 2) /* some number, when out of range */                                            \
  X(half_to_float, pure, 1) X(float_to_half, pure, 1)                                                               \
  X(find_buffer, pure, 20) /* the last range to start at or before an address; the immediate places their table */  \
  X(active, cross_lane, 0)  /* true in the lanes that are running, and false in the others */                       \
  X(ballot, cross_lane, 2)  /* a bit for each active lane where the operand is true */                              \
  X(shuffle, cross_lane, 4) /* (value, lane): from any lane, active or not, modulo the width */                     \
  /* See Access. */                                                                                                 \
  X(load, reads, 2) X(store, writes, 2) X(atomic, writes, 20)                                                       \
  X(fence, writes, 0)   /* no access crosses it; with immediate 1, also as other threads see them */                \
  X(barrier, writes, 0) /* for the workgroup */                                                                     \
  X(print, writes, 20)  /* i64s, for the message that the immediate names */                                        \
  X(clock, reads, 20)   /* one reading for the batch */                                                             \
  /* For an embedder's hooks. A call has a boolean for its lanes, then its operands; its results follow it. */     \
  X(call, writes, 20) X(result, writes, 0) /* the immediate numbers each */                                         \
  X(fetch, reads, 4) /* a word of constants, by its index; the immediate is the set above the binding */            \
  X(save, writes, 1) X(restore, reads, 1) /* the immediate numbers a Saved; all lanes, active or not */             \
  X(prefetch, writes, 1) /* has the operands of a load from a buffer; any address will do */                         \
  X(verdict, writes, 0) /* ends the test of an Interior */                                                           \
  X(block, control, 0) X(branch, control, 2) X(loop, control, 2) X(exit, control, 0)                                \
  X(batches, control, 2) /* runs its body for each batch of the BatchRun that is its immediate */
// clang-format on

enum class Op : uint8_t {
#define LANEWISE_ENUMERATOR(name, effect, cost) name,
  LANEWISE_LANE_OPS(LANEWISE_ENUMERATOR)
#undef LANEWISE_ENUMERATOR
};

constexpr size_t op_count = static_cast<size_t>(Op::batches) + 1;

std::string_view name_of(Op op);
Effect effect_of(Op op);
uint32_t cost_of(Op op);

// `load` and `store` here are atomic too.
enum class Atomic : uint8_t {
  none,
  load,
  store,
  exchange,
  compare_exchange,
  add,
  smin,
  umin,
  smax,
  umax,
  bit_and,
  bit_or,
  bit_xor,
  fadd,
  fmin,
  fmax,
};
std::string_view name_of(Atomic atomic);

enum class Space : uint8_t {
  buffer,   // a slot of the arguments
  uniform,  // a slot that nothing writes during the dispatch
  table,    // constant data in the code
  shared,
  local,  // one copy for each invocation
};

enum class RegionId : uint32_t { buffers, uniforms };

struct Region {
  Space space = Space::local;
  uint32_t size = 0;          // 0 for the two that go by slots
  uint32_t shared_start = 0;  // shared regions are windows on one block, and may overlap
  std::string table;
};

// Unsigned bounds on an integer, which hold in inactive lanes too.
struct Range {
  uint64_t low = 0;
  uint64_t high = ~uint64_t{0};
};

// A place in the shader's source. The number is 0 if it is not known.
struct SourceLine {
  uint32_t file = 0;  // the id of its name in the module
  uint32_t number = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct Node;
using Nodes = std::vector<Node*>;

struct Node {
  Op op = Op::constant;
  Type type = Type::none;
  Atomic atomic = Atomic::none;
  bool may_fuse = false;     // float arithmetic that may be done with an `fma`
  bool is_volatile = false;  // an access to memory that other threads use meanwhile
  bool is_pinned = false;    // an access that is known to be valid only if it runs where it is
  bool invariant = false;    // a constant, or in the prologue
  uint32_t id = 0;           // dense, in order of creation
  SourceLine line;
  RegionId region = {};
  uint64_t immediate = 0;
  Range range;
  Nodes operands;  // of a branch, its condition; of a loop, the first values of its parameters

  Node* target = nullptr;  // the construct of an exit or an output
  Nodes outputs;
  std::vector<Nodes> bodies;

  bool is_constant() const { return op == Op::constant; }
  bool is_constant(uint64_t bits) const { return is_constant() && immediate == bits; }
  bool is_access() const { return op == Op::load || op == Op::store || op == Op::atomic; }
};

// The operands of a load, store or atomic. Its byte offset is `offset` plus the immediate, modulo 2^32.
// Where `valid` is false it does nothing and gives zero; where true, the bytes must lie within the region.
struct Access {
  enum : uint8_t { offset, valid, slot, value, comparand };
};

// The type of what an access moves.
inline Type accessed_type(const Node& access) {
  return access.operands.size() > Access::value ? access.operands[Access::value]->type : access.type;
}

// The batches [first, end) of a tile.
struct BatchRun {
  uint32_t first = 0;
  uint32_t end = 0;
  bool descends = false;  // the last runs first

  static BatchRun of(const Node& node) {
    return {static_cast<uint32_t>(node.immediate >> 32) & INT32_MAX, static_cast<uint32_t>(node.immediate),
            node.immediate >> 63 != 0};
  }
  uint64_t immediate() const { return uint64_t{descends} << 63 | uint64_t{first} << 32 | end; }
};

// A value on its way from one run over the batches to another.
struct Saved {
  Type type = Type::none;
  bool per_batch = true;  // or else one for the tile
};

// How invocations are laid over lanes. A tile is one workgroup, or several side by side along x.
// It runs as batches of `width` lanes, and each value of a batch is one or more slices of the CPU's own width.
struct Placement {
  uint32_t slice_width = 1;
  uint32_t width = 1;
  uint32_t joined_groups = 1;
  uint32_t batch_count = 1;
  // If not 0, tiles are independent of one another, and a row of this many batches runs for many tiles before the next.
  uint32_t swept_batches = 0;

  uint32_t slice_count() const { return width / slice_width; }
};

// All of a kernel but its code.
struct Resources {
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  uint32_t subgroup_size = 0;  // 0 if the shader cannot tell
  bool may_join_groups = true;
  Placement placement;
  std::vector<Region> regions = {{.space = Space::buffer}, {.space = Space::uniform}};
  uint32_t shared_bytes = 0;
  std::vector<Saved> saved;

  const Region& region(RegionId id) const { return regions[static_cast<uint32_t>(id)]; }
  Space space_of(const Node& access) const { return region(access.region).space; }
  RegionId add_region(Region region);
  RegionId add_shared_region(uint32_t size);
  uint32_t tile_invocations() const;
};

struct Interior;

struct Kernel : Resources {
  Nodes prologue;  // pure values that are the same for the whole dispatch
  Nodes body;
  std::deque<Node> nodes;
  std::shared_ptr<const Interior> interior;  // only the last step of optimize() may give it one

  Kernel() = default;
  explicit Kernel(Resources resources) : Resources(std::move(resources)) {}
  Kernel(Kernel&&) = default;
  Kernel& operator=(Kernel&&) = default;
};

// A second version of a kernel, for tiles that need fewer checks: most do, away from the edges of the data.
struct Interior {
  // Scalar code that tells whether all tiles of a run along x may take it. `tile` gives the run's first.
  Kernel test;
  Kernel code;
};
constexpr uint64_t last_tile_in_run = 3;  // as the immediate of `tile`, in the test

// A fact about each node of one kernel.
template <typename T>
class NodeMap {
 public:
  explicit NodeMap(const Kernel& kernel, T initial = {}) : entries_(kernel.nodes.size(), Entry{initial}) {}

  T& operator[](const Node* node) { return entries_[node->id].value; }
  const T& operator[](const Node* node) const { return entries_[node->id].value; }

 private:
  struct Entry {
    T value;
  };
  std::vector<Entry> entries_;
};

// Visits each node in program order, a construct before what it holds.
template <typename Visit>
void for_each_node(const Nodes& body, const Visit& visit) {
  for (Node* node : body) {
    visit(node);
    for (const Nodes& inner : node->bodies) for_each_node(inner, visit);
  }
}

template <typename Test>
bool any_node(const Nodes& body, const Test& test) {
  for (const Node* node : body) {
    if (test(node)) return true;
    for (const Nodes& inner : node->bodies) {
      if (any_node(inner, test)) return true;
    }
  }
  return false;
}

inline bool has_operation(const Kernel& kernel, Op op) {
  return any_node(kernel.body, [&](const Node* node) { return node->op == op; });
}

std::string to_string(const Kernel& kernel);

}  // namespace lanewise::cpu::lane
