// Control flow, and the walk that emits everything else.
//
// A construct that all lanes of a batch go through alike is a plain jump. In one that diverges, a lane that leaves
// waits in its target's mask with its outputs blended in, and the code goes on where other lanes may be waiting.
#pragma once

#include "back/cpu/codegen/emission.h"
#include "back/cpu/codegen/tallies.h"

namespace lanewise::cpu::codegen {

class BodyEmitter {
 public:
  explicit BodyEmitter(Frame& frame, const Emission& table = Emission::stock());

  Values& values() { return values_; }

  void emit_prologue() { emit_body(frame_.kernel.prologue); }
  // For tiles side by side from the frame's, of which there may be `most`. Returns how many it takes.
  llvm::Value* emit_tiles(llvm::Value* most);
  void emit_epilogue() { tallies_.add_to_buffers(); }
  // For the test of an Interior.
  llvm::Value* emit_test();
  void emit_body(const Nodes& body);

 private:
  friend struct Emission;

  struct Target {
    llvm::BasicBlock* block = nullptr;  // where its exits lead, if it does not diverge
    std::vector<Storage> outputs;
    Slices entry_mask;
    Slices mask_variables;  // only if it can lose lanes
  };

  void find_losses();
  llvm::Value* emit_some_tiles(llvm::Value* most);
  void remark_on(const Node& node);
  void emit_batches(const Node& node, llvm::Value* first, uint32_t count);
  Storage saved(const Node& node);

  Target& open(const Node& construct);
  void emit_choice(const Node& construct);
  void emit_divergent_choice(const Node& construct);
  void emit_loop(const Node& loop);
  void emit_arm(const Nodes& body, bool may_be_empty);
  void emit_exit(const Node& exit);
  void store_mask(const Target& target, const Slices& mask);
  void take_mask(const Target& target);
  void go_on_if_any(const Node& construct);

  Frame& frame_;
  const Emission& table_;
  Values values_;
  Regions regions_;
  const lane::Structure& structure_;
  lane::NodeMap<uint32_t> uses_;
  Tallies tallies_;
  lane::NodeMap<bool> loses_lanes_;  // some of those that enter may leave through an outer construct while others stay
  std::map<const Node*, Target> targets_;
  llvm::BasicBlock* next_waiting_ = nullptr;  // where to go when no lane is left here
  std::map<uint64_t, Storage> saved_;
};

}  // namespace lanewise::cpu::codegen
