// A valid access is safe in any lane, so loads ignore the mask wherever that is faster.
#include "back/cpu/codegen/accesses.h"

#include "back/cpu/codegen/scalar_tests.h"
#include "back/cpu/codegen/window.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

// No slot reaches the last 2^20 offsets, so lanes that are closer than this to a valid one do not wrap around.
constexpr int64_t wrap_margin = 1 << 19;

class GroupEmitter {
 public:
  GroupEmitter(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group)
      : frame_(frame),
        ir_(frame.ir),
        values_(values),
        regions_(regions),
        group_(group),
        lead_(*group.front()),
        offset_(lead_.operands[Access::offset]),
        space_(frame.kernel.space_of(lead_)),
        bytes_(byte_size(accessed_type(lead_))),
        element_(ir_.getIntNTy(8 * bytes_)),
        vector_(frame.vector_of(element_)) {
    for (const Node* access : group) {
      displacements_.push_back(sign_extend(lead_.immediate, Type::i32) +
                               sign_extend(access->immediate - lead_.immediate, Type::i32));
      conditions_.push_back(access->operands[Access::valid]);
    }
  }

  void emit() {
    // Another thread may have changed it, so the compiler may reuse nothing.
    if (lead_.is_volatile) ir_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
    const auto is_uniform = [&](const Node* access) {
      return llvm::all_of(llvm::ArrayRef(access->operands).take_front(Access::value),
                          [&](const Node* operand) { return frame_.shapes.spread(operand) <= Level::slice; });
    };
    const bool has_one_address = llvm::all_of(group_, is_uniform);
    if (space_ == Space::local && has_one_address) return private_rows();
    if (lead_.op == Op::store) return has_one_address && store_scalars() ? void() : store();
    if (has_one_address) return load_scalars();
    if (group_.size() > 1 && llvm::any_of(group_, is_uniform)) return one_by_one();
    load();
  }

 private:
  void one_by_one() {
    for (Node* access : group_) emit_accesses(frame_, values_, regions_, access);
  }

  Value* to_memory(Value* value, Type type) {
    llvm::Type* stored = value->getType()->getWithNewType(element_);
    return type == Type::boolean ? ir_.CreateSExt(value, stored) : ir_.CreateBitCast(value, stored);
  }

  Value* from_memory(Value* value, Type type) {
    if (type == Type::boolean) return frame_.to_flags(ir_.CreateIsNotNull(value));
    return ir_.CreateBitCast(value, value->getType()->getWithNewType(frame_.scalar_type(type)));
  }

  Value* data(const Node* store, uint32_t slice) {
    return to_memory(values_.slice(store->operands[Access::value], slice), accessed_type(*store));
  }

  void define(const Node* load, llvm::ArrayRef<Value*> parts) {
    Slices results;
    for (Value* part : parts) results.push_back(from_memory(part, load->type));
    values_.define(load, results);
  }

  Value* plus(Value* offset, int64_t distance) {
    return distance == 0 ? offset : ir_.CreateAdd(offset, ir_.getInt32(distance));
  }

  // Of the byte at `distance` from the offset of the slice's first lane. Some lane must be valid there.
  Value* address(uint32_t slice, int64_t distance) {
    return frame_.at(regions_.base(lead_, slice), plus(values_.first(offset_, slice), distance));
  }

  bool is_ours_alone() const { return space_ == Space::shared || space_ == Space::local; }
  bool has_masked_access() const { return frame_.machine.has_masks || (frame_.machine.has_gather && bytes_ >= 4); }

  void store_vector(Value* pointer, Value* vector, Value* flags) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(flags);
    if (constant == nullptr || !constant->isAllOnesValue()) {
      if (!is_ours_alone()) {
        ir_.CreateMaskedStore(vector, pointer, llvm::Align(1), frame_.to_bits(flags));
        return;
      }
      vector = frame_.blend(flags, vector, ir_.CreateAlignedLoad(vector_, pointer, llvm::Align(1)));
    }
    ir_.CreateAlignedStore(vector, pointer, llvm::Align(1));
  }

  void private_rows() {
    for (const Node* access : group_) {
      const Slices parts = frame_.each_slice([&](uint32_t slice) -> Value* {
        Value* offset = plus(values_.first(offset_, slice), static_cast<int64_t>(access->immediate));
        Value* row = frame_.at(regions_.base(*access, slice), ir_.CreateMul(offset, ir_.getInt32(frame_.width)));
        row = or_else(access, slice, row, access->op == Op::load ? regions_.zeros() : regions_.sink());
        Value* pointer = frame_.at(row, int64_t{slice} * frame_.slice_width * bytes_);
        if (access->op == Op::load) return ir_.CreateAlignedLoad(vector_, pointer, llvm::Align(1));
        store_vector(pointer, data(access, slice), frame_.mask_of(slice));
        return nullptr;
      });
      if (access->op == Op::load) define(access, parts);
    }
  }

  Value* or_else(const Node* access, uint32_t slice, Value* pointer, Value* stand_in) {
    return frame_.blend(values_.first(access->operands[Access::valid], slice), pointer, stand_in);
  }

  // Accesses that stand or fall together share one choice of pointer.
  Value* scalar_address(size_t index, uint32_t slice, Value* stand_in) {
    int64_t least = displacements_[index];
    for (size_t other = 0; other < group_.size(); ++other) {
      if (conditions_[other] == conditions_[index]) least = std::min(least, displacements_[other]);
    }
    return frame_.at(or_else(group_[index], slice, address(slice, least), stand_in), displacements_[index] - least);
  }

  void load_scalars() {
    for (size_t index = 0; index < group_.size(); ++index) {
      const Node* load = group_[index];
      Slices parts;
      for (uint32_t slice = 0; slice < values_.part_count(frame_.shapes[load], load->type); ++slice) {
        Value* pointer = scalar_address(index, slice, regions_.zeros());
        parts.push_back(ir_.CreateAlignedLoad(frame_.scalar_type(load->type), pointer, llvm::Align(1)));
      }
      values_.define(load, parts);
    }
  }

  bool store_scalars() {
    const auto is_batch_wide = [&](const Node* node) { return frame_.shapes.spread(node) <= Level::batch; };
    if (!is_batch_wide(offset_) || !is_batch_wide(lead_.operands[Access::slot])) return false;
    if (!llvm::all_of(conditions_, is_batch_wide)) return false;

    for (size_t index = 0; index < group_.size(); ++index) {
      const Node* value = group_[index]->operands[Access::value];
      Value* scalar = values_.first(value);
      if (!is_batch_wide(value)) {
        const Slices active = frame_.each_slice([&](uint32_t slice) { return frame_.mask_of(slice); });
        Value* after_last = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, frame_.lane_bits(active), ir_.getTrue());
        Value* lanes = frame_.spill(0, values_.slices(value));
        scalar =
            ir_.CreateLoad(scalar->getType(), ir_.CreateGEP(scalar->getType(), lanes, ir_.CreateXor(after_last, 63)));
      }
      ir_.CreateAlignedStore(scalar, scalar_address(index, 0, regions_.sink()), llvm::Align(1));
    }
    return true;
  }

  bool plan_windows() {
    const Shape& shape = frame_.shapes[offset_];
    if (space_ == Space::local || !shape.has_base() || !regions_.has_base(lead_)) return false;
    for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
      auto window = Window::plan(shape, slice * frame_.slice_width, frame_.slice_width, displacements_, bytes_);
      if (!window) break;
      windows_.push_back(std::move(*window));
    }
    if (windows_.size() < frame_.slice_count) windows_.clear();
    return !windows_.empty();
  }

  // Where all lanes are valid. Slices with one base and near one another share its arithmetic.
  Value* window_address(uint32_t slice) {
    const Shape& shape = frame_.shapes[offset_];
    const auto start = [&](uint32_t which) {
      return sign_extend(shape.offset(which * frame_.slice_width), Type::i32) + windows_[which].start();
    };
    const int64_t distance = start(slice) - start(0);
    const bool has_one_base = std::max(shape.level, frame_.shapes.spread(lead_.operands[Access::slot])) < Level::slice;
    if (!has_one_base || std::abs(distance) >= wrap_margin) return address(slice, windows_[slice].start());
    return frame_.at(address(0, start(0)), distance);
  }

  Value* is_all_valid() { return frame_.both(values_.guard(offset_), test_all_true(frame_, values_, conditions_)); }
  Odds odds() const { return frame_.shapes[offset_].is_certain() ? Odds::nearly_always : Odds::likely; }
  Slices taking_part(const Node* access) { return frame_.masked(values_.slices(access->operands[Access::valid])); }

  bool is_masked_row() const {
    return !windows_.empty() && frame_.shapes[offset_].is_certain() && has_masked_access() &&
           llvm::all_of(windows_, [](const Window& window) { return window.is_contiguous(); });
  }

  // The first lanes may lie before the region, at offsets that have wrapped around.
  Value* row_address(const Node* access, uint32_t slice) {
    return frame_.at(address(slice, static_cast<int64_t>(access->immediate) + wrap_margin), -wrap_margin);
  }

  // Instructions that gather take signed offsets.
  Value* lane_pointers(const Node* access, uint32_t slice, Value* offsets) {
    Value* base = regions_.base(*access, slice);
    if (space_ == Space::buffer || space_ == Space::uniform) {
      base = frame_.at(base, int64_t{1} << 31);
      offsets = ir_.CreateXor(offsets, 1U << 31);
    }
    return ir_.CreateGEP(ir_.getInt8Ty(), base, offsets);
  }

  void load() {
    const auto slowly = [&] {
      Slices all;
      for (const Node* access : group_) all.append(gather(access));
      return all;
    };
    const auto by_windows = [&] {
      Slices all(group_.size() * frame_.slice_count);
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        const Slices loaded = windows_[slice].load(ir_, window_address(slice), vector_);
        for (size_t index = 0; index < group_.size(); ++index) all[index * frame_.slice_count + slice] = loaded[index];
      }
      return all;
    };
    const Slices all = plan_windows() ? frame_.either(is_all_valid(), odds(), by_windows, slowly) : slowly();
    for (size_t index = 0; index < group_.size(); ++index) {
      define(group_[index], llvm::ArrayRef(all).slice(index * frame_.slice_count, frame_.slice_count));
    }
  }

  Slices gather(const Node* access) {
    const Slices flags = taking_part(access);
    Value* zero = llvm::Constant::getNullValue(vector_);
    if (is_masked_row()) {
      return frame_.each_slice([&](uint32_t slice) {
        return ir_.CreateMaskedLoad(vector_, row_address(access, slice), llvm::Align(1), frame_.to_bits(flags[slice]),
                                    zero);
      });
    }
    if (frame_.machine.has_gather && bytes_ >= 4 && frame_.slice_width >= 4 && regions_.has_base(*access)) {
      const Slices offsets = regions_.offsets(*access);
      return frame_.each_slice([&](uint32_t slice) {
        return ir_.CreateMaskedGather(vector_, lane_pointers(access, slice, offsets[slice]), llvm::Align(1),
                                      frame_.to_bits(flags[slice]), zero);
      });
    }
    Value* results = frame_.spill(2, Slices(frame_.slice_count, zero));
    regions_.for_each_address(*access, flags, [&](Value* lane, Value* pointer) {
      ir_.CreateStore(ir_.CreateAlignedLoad(element_, pointer, llvm::Align(1)), ir_.CreateGEP(element_, results, lane));
    });
    return frame_.reload(results, element_);
  }

  void store() {
    const auto slowly = [&] {
      for (const Node* access : group_) scatter(access);
      return Slices();
    };
    // Bytes of a buffer that are not ours to write may be another thread's, and so cannot be read and put back.
    const bool can_mask = is_ours_alone() || frame_.machine.has_masks;
    const auto is_unfit = [&](const Window& window) {
      return window.has_overlap() || (window.has_gaps() && !can_mask);
    };
    if (!plan_windows() || llvm::any_of(windows_, is_unfit)) {
      slowly();
      return;
    }

    const bool wants_all = !frame_.mask.empty() && !is_ours_alone() && !(can_mask && windows_[0].is_contiguous());
    const auto by_windows = [&] {
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        Slices vectors;
        for (const Node* access : group_) vectors.push_back(data(access, slice));
        Value* flags = wants_all ? frame_.splat(ir_.getTrue()) : frame_.mask_of(slice);
        Value* pointer = window_address(slice);
        for (const Window::Chunk& chunk : windows_[slice].arrange(ir_, vectors, flags)) {
          store_vector(frame_.at(pointer, chunk.offset), chunk.data, chunk.mask);
        }
      }
      return Slices();
    };
    Value* can_go_wide = frame_.both(is_all_valid(), wants_all ? frame_.all(frame_.mask) : ir_.getTrue());
    frame_.either(can_go_wide, wants_all ? Odds::likely : odds(), by_windows, slowly);
  }

  void scatter(const Node* access) {
    const Slices flags = taking_part(access);
    const Slices vectors = frame_.each_slice([&](uint32_t slice) { return data(access, slice); });
    if (is_masked_row()) {
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        ir_.CreateMaskedStore(vectors[slice], row_address(access, slice), llvm::Align(1), frame_.to_bits(flags[slice]));
      }
    } else if (frame_.machine.has_masks && bytes_ >= 4 && frame_.slice_width >= 8 && regions_.has_base(*access)) {
      const Slices offsets = regions_.offsets(*access);
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        ir_.CreateMaskedScatter(vectors[slice], lane_pointers(access, slice, offsets[slice]), llvm::Align(1),
                                flags[slice]);
      }
    } else {
      Value* lanes = frame_.spill(2, vectors);
      regions_.for_each_address(*access, flags, [&](Value* lane, Value* pointer) {
        ir_.CreateAlignedStore(ir_.CreateLoad(element_, ir_.CreateGEP(element_, lanes, lane)), pointer, llvm::Align(1));
      });
    }
  }

  Frame& frame_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  Regions& regions_;
  llvm::ArrayRef<Node*> group_;
  const Node& lead_;
  const Node* offset_;
  Space space_;
  uint32_t bytes_;
  llvm::Type* element_;
  llvm::VectorType* vector_;
  llvm::SmallVector<int64_t, 8> displacements_;
  llvm::SmallVector<const Node*, 8> conditions_;
  std::vector<Window> windows_;  // one for each slice, or none
};

}  // namespace

void emit_accesses(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group) {
  GroupEmitter(frame, values, regions, group).emit();
}

}  // namespace lanewise::cpu::codegen
