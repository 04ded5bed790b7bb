// Makes a kernel in program order, simplifying as it goes: constants fold, equal values are made once, what is the
// same for the whole dispatch goes to the prologue, and a construct is no larger than it must be.
//
// So a call may return an older node or a constant, and a construct may leave no trace but its results.
#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::lane {

struct Address {
  RegionId region = {};
  Node* offset = nullptr;
  Node* valid = nullptr;  // null for always
  Node* slot = nullptr;   // null in a region without slots
  uint32_t displacement = 0;
  bool is_volatile = false;
};

class Builder {
 public:
  using Types = std::vector<Type>;
  // Fills a body. It is given the construct, to name in exits.
  using Fill = std::function<void(Node* label)>;

  explicit Builder(Kernel& kernel);

  Kernel& kernel() { return kernel_; }
  SourceLine line() const { return line_; }
  void set_line(SourceLine line) { line_ = line; }
  // For the float operations that follow. Returns what it was.
  bool allow_fusing(bool allow) { return std::exchange(may_fuse_, allow); }

  Node* constant(Type type, uint64_t bits);
  Node* u32(uint32_t value) { return constant(Type::i32, value); }
  Node* boolean(bool value) { return constant(Type::boolean, value ? 1 : 0); }
  Node* real(Type type, double value);

  Node* make(Op op, Type type, Nodes operands = {}, uint64_t immediate = 0);
  // For operations whose type follows from their operands.
  Node* unary(Op op, Node* a) { return make(op, a->type, {a}); }
  Node* binary(Op op, Node* a, Node* b);
  Node* select(Node* condition, Node* a, Node* b) { return make(Op::select, a->type, {condition, a, b}); }
  Node* invert(Node* a) { return binary(Op::bit_xor, a, constant(a->type, all_ones(a->type))); }

  Node* load(Type type, const Address& address);
  void store(const Address& address, Node* value);
  Node* atomic(Atomic kind, Type type, const Address& address, const Nodes& values);
  // A local region of one value.
  Address variable(Type type);
  // A node like `model`, which is no construct, with other operands.
  Node* copy(const Node& model, Nodes operands);

  // A body that is left open leaves its construct, with zeros for any results.
  Nodes block(const Types& results, const Fill& fill);
  Nodes branch(Node* condition, const Types& results, const Fill& if_true, const Fill& if_false);
  void when(Node* condition, const std::function<void()>& fill);
  // The parameters are the label's outputs. Only an exit to a construct around it ends a loop.
  void loop(const Nodes& initial, const Fill& fill);
  void batches(const std::function<void()>& fill) { batches({0, kernel_.placement.batch_count}, fill); }
  void batches(BatchRun run, const std::function<void()>& fill);
  void exit(Node* label, Nodes values = {});

  // False after an exit, and until a construct that it leaves is closed. Nothing may be added meanwhile.
  bool reachable() const { return reachable_; }

 private:
  struct Key {
    const Node* node;
    uint32_t memory_version;
  };
  struct SameValue {
    size_t operator()(const Key& key) const;
    bool operator()(const Key& a, const Key& b) const;
  };
  struct OpenConstruct {
    Nodes exits;
    size_t first_exit_at = 0;  // the place, in its body, of the node that holds the first exit
    Nodes* body = nullptr;
  };

  Node* add(Node node);
  Node* add_access(Node node, const Address& address, const Nodes& values);
  Node* allocate(Node node);
  Node* intern(Node node, uint32_t memory_version);
  void forget_memory(const Node& writer);

  Node* open(Op op, Nodes operands, const Types& outputs, size_t body_count);
  void fill_body(Node* construct, size_t index, const Fill& fill);
  OpenConstruct close(Node* construct);
  void append(Nodes::const_iterator first, Nodes::const_iterator last);
  Nodes place_construct(Node* construct, const Nodes& exits);
  Nodes flatten_to_selects(const Node& branch);

  Kernel& kernel_;
  Nodes* body_;
  bool reachable_ = true;
  bool may_fuse_ = false;
  SourceLine line_;

  std::unordered_map<Key, Node*, SameValue, SameValue> known_;
  std::vector<Key> known_in_scope_;
  // Two loads of a region give the same value if no store to it, fence or loop comes between them.
  std::unordered_map<uint64_t, uint32_t> last_store_;
  uint32_t last_fence_ = 0;
  uint32_t memory_clock_ = 0;
  std::unordered_map<const Node*, OpenConstruct> open_;
};

Builder::Types types_of(const Nodes& values);

}  // namespace lanewise::cpu::lane
