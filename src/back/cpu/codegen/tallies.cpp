#include "back/cpu/codegen/tallies.h"

#include "back/cpu/codegen/updates.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

constexpr uint32_t largest_tally_bytes = 1 << 16;

// The accesses to each buffer. Nothing if some buffer is chosen at run time, or if threads may talk to one another.
std::map<uint64_t, std::vector<const Node*>> accesses_by_slot(const lane::Kernel& kernel) {
  std::map<uint64_t, std::vector<const Node*>> accesses;
  bool is_plain = true;
  for_each_node(kernel.body, [&](const Node* node) {
    is_plain &= node->op != Op::fence || node->immediate == 0;
    if (!node->is_access() || kernel.space_of(*node) != Space::buffer) return;
    const Node* slot = node->operands[Access::slot];
    is_plain &= slot->is_constant();
    accesses[slot->immediate].push_back(node);
  });
  if (!is_plain) accesses.clear();
  return accesses;
}

}  // namespace

Tallies::Tallies(Frame& frame, Regions& regions, const lane::NodeMap<uint32_t>& uses)
    : frame_(frame), regions_(regions) {
  llvm::IRBuilder<>& ir = frame.ir;
  const auto accesses = accesses_by_slot(frame.kernel);
  for (const auto& [slot, nodes] : accesses) {
    const Node& first = *nodes.front();
    const auto only_adds = [&](const Node* node) {
      return node->atomic == first.atomic && node->type == Type::i32 && uses[node] == 0;
    };
    if (!can_combine(first.atomic) || !llvm::all_of(nodes, only_adds)) continue;

    Tally& tally = tallies_[slot] = {&first, frame.reserve(largest_tally_bytes)};
    tally.is_in_use =
        ir.CreateICmpULT(ir.CreateSub(regions.size(first), ir.getInt32(1)), ir.getInt32(largest_tally_bytes));
    for (const auto& [other_slot, others] : accesses) {
      if (other_slot != slot) tally.is_in_use = ir.CreateAnd(tally.is_in_use, are_apart(first, *others.front()));
    }
    for_each_slice(tally, [&](Value* offset) {
      ir.CreateStore(identity_of(first.atomic, frame.slice_type(Type::i32)), frame.at(tally.words, offset));
    });
  }
}

Value* Tallies::are_apart(const Node& access, const Node& other) {
  const auto is_before = [&](const Node& a, const Node& b) {
    return frame_.ir.CreateICmpULE(frame_.at(regions_.base(a, 0), regions_.size(a)), regions_.base(b, 0));
  };
  Value* is_first = is_before(access, other);
  return frame_.ir.CreateOr(is_first, is_before(other, access));
}

void Tallies::for_each_slice(const Tally& tally, llvm::function_ref<void(Value*)> body) {
  llvm::IRBuilder<>& ir = frame_.ir;
  const uint32_t slice_bytes = frame_.slice_width * sizeof(uint32_t);
  frame_.when(tally.is_in_use, Odds::even, [&] {
    Value* count = ir.CreateUDiv(ir.CreateAdd(regions_.size(*tally.atomic), ir.getInt32(slice_bytes - 1)),
                                 ir.getInt32(slice_bytes));
    frame_.repeat(count, [&](Value* index) { body(ir.CreateMul(index, ir.getInt32(slice_bytes))); });
  });
}

const Tallies::Tally* Tallies::find(const Node& atomic) const {
  if (frame_.kernel.space_of(atomic) != Space::buffer) return nullptr;
  const auto found = tallies_.find(atomic.operands[Access::slot]->immediate);
  return found != tallies_.end() ? &found->second : nullptr;
}

void Tallies::add_to_buffers() {
  llvm::IRBuilder<>& ir = frame_.ir;
  llvm::Type* word = ir.getInt32Ty();
  for (const Tally& tally : llvm::make_second_range(tallies_)) {
    const lane::Atomic kind = tally.atomic->atomic;
    for_each_slice(tally, [&](Value* offset) {
      Value* own = frame_.at(tally.words, offset);
      Value* common = frame_.at(regions_.base(*tally.atomic, 0), offset);
      Value* words = ir.CreateLoad(frame_.vector_of(word), own);
      Slices changed(frame_.slice_count, frame_.splat(ir.getFalse()));
      changed[0] = frame_.to_flags(ir.CreateICmpNE(words, identity_of(kind, words->getType())));
      frame_.for_each_lane(changed, [&](Value* lane) {
        Value* value = ir.CreateLoad(word, ir.CreateGEP(word, own, lane));
        update_atomically(ir, {kind, word, ir.CreateGEP(word, common, lane), value});
      });
    });
  }
}

}  // namespace lanewise::cpu::codegen
