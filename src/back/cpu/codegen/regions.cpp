// A private region holds each element for all lanes side by side, so a uniform index gives a plain vector access.
#include "back/cpu/codegen/regions.h"

#include "back/cpu/arguments.h"

namespace lanewise::cpu::codegen {

Regions::Regions(Frame& frame, Values& values) : frame_(frame), values_(values) {
  const lane::Kernel& kernel = frame.kernel;
  shared_ = frame.reserve(kernel.shared_bytes);
  uint32_t phases = 0;
  const auto note = [&](const Node* node) {
    if (node->op == Op::batches) phases += frame.shapes.structure().parent(node) == nullptr ? 1 : 2;
    if (!node->is_access() && node->op != Op::prefetch) return;
    const lane::Region& region = kernel.region(node->region);
    const Node* slot = node->operands[Access::slot];
    if (region.space == Space::local) {
      if (private_offsets_.emplace(node->region, private_size_).second) private_size_ += private_bytes(region);
    } else if (region.space == Space::table) {
      // Padded, so that a vector may be loaded from any of it.
      if (!starts_.contains(node->region))
        starts_[node->region] = frame.constant_data(region.table + std::string(scratch_alignment, '\0'));
    } else if (region.space != Space::shared && slot->is_constant() && !slot_bases_.contains(slot->immediate)) {
      slot_bases_[slot->immediate] = slot_base(frame.ir.getInt32(slot->immediate));
    }
  };
  for_each_node(kernel.prologue, note);
  for_each_node(kernel.body, note);
  has_phases_ = phases > 1;
  private_ = frame.reserve(private_size_ * (has_phases_ ? kernel.placement.batch_count : 1));
}

uint64_t Regions::private_bytes(const lane::Region& region) const {
  return llvm::alignTo(uint64_t{region.size} * frame_.width, scratch_alignment);
}

void Regions::clear_private_memory() {
  const uint64_t lines = private_size_ * (has_phases_ ? frame_.kernel.placement.batch_count : 1) / scratch_alignment;
  if (lines == 0) return;
  llvm::Type* line = llvm::FixedVectorType::get(frame_.ir.getInt8Ty(), scratch_alignment);
  frame_.repeat(frame_.ir.getInt32(lines), [&](llvm::Value* index) {
    frame_.ir.CreateStore(llvm::Constant::getNullValue(line), frame_.ir.CreateGEP(line, private_, index));
  });
}

llvm::Value* Regions::slot_base(llvm::Value* slot) {
  llvm::IRBuilder<>& ir = frame_.ir;
  llvm::Value* slots = frame_.argument(ir.getPtrTy(), offsetof(Arguments, slots));
  llvm::LoadInst* base = ir.CreateLoad(ir.getPtrTy(), ir.CreateGEP(ir.getPtrTy(), slots, slot));
  base->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
  return base;
}

bool Regions::has_base(const Node& access) const {
  return frame_.shapes.spread(access.operands[Access::slot]) <= Level::slice;
}

llvm::Value* Regions::base(const Node& access, uint32_t slice) {
  const lane::Region& region = frame_.kernel.region(access.region);
  const Node* slot = access.operands[Access::slot];
  switch (region.space) {
    case Space::shared: return frame_.at(shared_, region.shared_start);
    case Space::table: return starts_.at(access.region);
    case Space::local: {
      llvm::Value* start = frame_.at(private_, static_cast<int64_t>(private_offsets_.at(access.region)));
      if (!has_phases_) return start;
      llvm::Value* batch = frame_.ir.CreateZExt(frame_.batch, frame_.ir.getInt64Ty());
      return frame_.at(start, frame_.ir.CreateMul(batch, frame_.ir.getInt64(private_size_)));
    }
    default: return slot->is_constant() ? slot_bases_.at(slot->immediate) : slot_base(values_.first(slot, slice));
  }
}

llvm::Value* Regions::size(const Node& access) {
  llvm::IRBuilder<>& ir = frame_.ir;
  const lane::Region& region = frame_.kernel.region(access.region);
  const Node* slot = access.operands[Access::slot];
  if (region.size != 0) return ir.getInt32(region.size);
  if (!slot->is_constant()) return nullptr;
  const auto place = static_cast<int64_t>(slot_sizes_offset + slot->immediate * sizeof(uint32_t));
  llvm::LoadInst* size = ir.CreateLoad(ir.getInt32Ty(), frame_.at(slot_base(ir.getInt32(parameter_slot)), place));
  size->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
  return size;
}

Slices Regions::offsets(const Node& access) {
  llvm::IRBuilder<>& ir = frame_.ir;
  return frame_.each_slice([&](uint32_t slice) {
    llvm::Value* offset = values_.slice(access.operands[Access::offset], slice);
    if (access.immediate != 0) offset = ir.CreateAdd(offset, frame_.splat(ir.getInt32(access.immediate)));
    if (frame_.kernel.space_of(access) != Space::local) return offset;

    llvm::SmallVector<uint32_t, 16> lanes;
    for (uint32_t lane = slice * frame_.slice_width; lanes.size() < frame_.slice_width; ++lane) {
      lanes.push_back(lane * byte_size(accessed_type(access)));
    }
    return ir.CreateAdd(ir.CreateMul(offset, frame_.splat(ir.getInt32(frame_.width))),
                        llvm::ConstantDataVector::get(ir.getContext(), lanes));
  });
}

void Regions::for_each_address(const Node& access, const Slices& flags,
                               llvm::function_ref<void(llvm::Value*, llvm::Value*)> body) {
  for_each_offset(access, flags, [&](llvm::Value* lane, llvm::Value* start, llvm::Value* offset) {
    body(lane, frame_.at(start, offset));
  });
}

void Regions::for_each_offset(const Node& access, const Slices& flags,
                              llvm::function_ref<void(llvm::Value*, llvm::Value*, llvm::Value*)> body) {
  llvm::IRBuilder<>& ir = frame_.ir;
  const Node* slot = access.operands[Access::slot];
  const bool has_one_base = frame_.shapes.spread(slot) <= Level::batch;
  llvm::Value* common_base = has_one_base ? base(access, 0) : nullptr;
  llvm::Value* all_offsets = frame_.spill(0, offsets(access));
  llvm::Value* all_slots = has_one_base ? nullptr : frame_.spill(1, values_.slices(slot));
  frame_.for_each_lane(flags, [&](llvm::Value* lane) {
    const auto of_lane = [&](llvm::Value* array) {
      return ir.CreateLoad(ir.getInt32Ty(), ir.CreateGEP(ir.getInt32Ty(), array, lane));
    };
    llvm::Value* start = has_one_base ? common_base : slot_base(of_lane(all_slots));
    body(lane, start, of_lane(all_offsets));
  });
}

llvm::Value* Regions::zeros() {
  if (zeros_ == nullptr) zeros_ = frame_.constant_data(std::string(stand_in_bytes, '\0'));
  return zeros_;
}

llvm::Value* Regions::sink() {
  if (sink_ == nullptr) sink_ = frame_.reserve(stand_in_bytes);
  return sink_;
}

}  // namespace lanewise::cpu::codegen
