// Bytes of a buffer that are not ours to write may be another thread's, and so cannot be read and put back.
// Shared and private memory are ours alone, and padded.
#include "back/cpu/codegen/access_group.h"
#include "back/cpu/codegen/accesses.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

class Stores : AccessGroup {
 public:
  using AccessGroup::AccessGroup;

  void emit() {
    const bool is_uniform = llvm::all_of(group_, [&](const Node* store) { return has_one_address(store); });
    if (is_uniform && space_ == Space::local) return to_private_row();
    if (is_uniform && store_scalars()) return;
    const auto to_row = [&](uint32_t slice, Value* row, Value* flags) {
      store_vector(row, data(&lead_, slice), flags);
    };
    if (for_each_private_row(&lead_, to_row)) return;
    if (!plan_windows() || !try_windows()) {
      windows_.clear();
      without_windows();
    }
  }

 private:
  bool is_ours_alone() const { return space_ == Space::shared || space_ == Space::local; }

  Value* data(const Node* store, uint32_t slice) {
    return to_memory(values_.slice(store->operands[Access::value], slice), accessed_type(*store));
  }

  Slices data_of_slice(uint32_t slice) {
    Slices vectors;
    for (const Node* store : group_) vectors.push_back(data(store, slice));
    return vectors;
  }

  static bool is_none(const Value* flags) {
    return llvm::isa<llvm::Constant>(flags) && llvm::cast<llvm::Constant>(flags)->isNullValue();
  }

  void store_vector(Value* pointer, Value* vector, Value* flags) {
    if (is_none(flags)) return;
    if (!llvm::isa<llvm::Constant>(flags) || !llvm::cast<llvm::Constant>(flags)->isAllOnesValue()) {
      if (!is_ours_alone()) {
        ir_.CreateMaskedStore(vector, pointer, llvm::Align(1), frame_.to_bits(flags));
        return;
      }
      vector = frame_.blend(flags, vector, ir_.CreateAlignedLoad(vector->getType(), pointer, llvm::Align(1)));
    }
    ir_.CreateAlignedStore(vector, pointer, llvm::Align(1));
  }

  void to_private_row() {
    remark(Form::vector);
    for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
      store_vector(private_row(&lead_, slice, regions_.sink()), data(&lead_, slice), frame_.mask_of(slice));
    }
  }

  bool store_scalars() {
    const auto is_batch_wide = [&](const Node* node) { return frame_.shapes.spread(node) <= Level::batch; };
    if (!is_batch_wide(offset_) || !is_batch_wide(lead_.operands[Access::slot]) ||
        !llvm::all_of(conditions_, is_batch_wide)) {
      return store_scalar_of_each_slice();
    }

    remark(Form::uniform);
    for (size_t index = 0; index < size(); ++index) {
      const Node* value = group_[index]->operands[Access::value];
      Value* scalar = is_batch_wide(value) ? values_.first(value) : in_last_active_lane(value);
      ir_.CreateAlignedStore(scalar, scalar_address(index, 0, regions_.sink()), llvm::Align(1));
    }
    return true;
  }

  bool store_scalar_of_each_slice() {
    const auto varies = [&](const Node* store) {
      return frame_.shapes.spread(store->operands[Access::value]) > Level::slice;
    };
    if (llvm::any_of(group_, varies)) return false;

    remark(Form::uniform);
    for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
      frame_.when(frame_.any({frame_.mask_of(slice)}), Odds::even, [&] {
        for (size_t index = 0; index < size(); ++index) {
          ir_.CreateAlignedStore(values_.first(group_[index]->operands[Access::value], slice),
                                 scalar_address(index, slice, regions_.sink()), llvm::Align(1));
        }
      });
    }
    return true;
  }

  Value* in_last_active_lane(const Node* value) {
    const Slices active = frame_.active();
    Value* after_last = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, frame_.lane_bits(active), ir_.getTrue());
    llvm::Type* type = frame_.scalar_type(value->type);
    return ir_.CreateLoad(type,
                          ir_.CreateGEP(type, frame_.spill(0, values_.slices(value)), ir_.CreateXor(after_last, 63)));
  }

  bool try_windows() {
    const bool can_mask = is_ours_alone() || frame_.machine.has_masks;
    const bool by_chunks =
        llvm::all_of(windows_, [&](const Window& window) { return window.stores_chunks(frame_.machine, can_mask); });
    if (!by_chunks && !Records::can_move(fields_, frame_.slice_width)) return false;

    if (by_chunks) remark_on_windows();
    remark(size() > 1 ? Form::records : Form::scattered);
    const bool wants_all = !frame_.mask.empty() && !(by_chunks && can_mask);
    const auto by_windows = [&] {
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        Value* flags = wants_all ? frame_.splat(ir_.getTrue()) : frame_.mask_of(slice);
        if (is_none(flags)) continue;
        if (by_chunks) {
          windows_[slice].store_chunks(
              frame_, window_address(slice), data_of_slice(slice), flags,
              [&](Value* pointer, Value* vector, Value* own) { store_vector(pointer, vector, own); });
        } else {
          windows_[slice].store_records(frame_, window_address(slice), data_of_slice(slice));
        }
      }
      return Slices();
    };
    Value* can_go_wide = frame_.both(windows_hold(), wants_all ? frame_.all(frame_.mask) : ir_.getTrue());
    frame_.either(can_go_wide, wants_all ? Odds::likely : odds(), by_windows,
                  [&] { return without_windows(), Slices(); });
    return true;
  }

  bool can_scatter() const {
    return frame_.machine.has_masks && fields_.bytes >= 4 && frame_.slice_width >= 8 && regions_.has_base(lead_);
  }

  void without_windows() {
    if (is_masked_row()) return masked_rows();
    if (spread() == Spread::rare || !regions_.has_base(lead_) || !Records::can_move(fields_, frame_.slice_width)) {
      return one_at_a_time();
    }
    const Records records = Records::to_store(fields_);
    if (can_scatter() && records.piece_count() == size()) return one_at_a_time();
    const auto by_records = [&](uint32_t slice, const Slices& pointers) {
      records.store(frame_, pointers, data_of_slice(slice));
      return Slices();
    };
    records_or(regions_.sink(), by_records, [&] { return one_at_a_time(), Slices(); });
  }

  void masked_rows() {
    for (const Node* store : group_) {
      const Slices flags = taking_part(store);
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        if (is_none(flags[slice])) continue;
        ir_.CreateMaskedStore(data(store, slice), row_address(store, slice), llvm::Align(1),
                              frame_.to_bits(flags[slice]));
      }
    }
  }

  void one_at_a_time() {
    remark(Form::scattered);
    if (can_scatter()) {
      for (const Node* store : group_) scatter(store);
      return;
    }
    Slices arrays;
    for (const Node* store : group_) {
      arrays.push_back(
          frame_.spill(2 + arrays.size(), frame_.each_slice([&](uint32_t slice) { return data(store, slice); })));
    }
    lane_by_lane(regions_.sink(), [&](size_t index, Value* lane, Value* pointer) {
      ir_.CreateAlignedStore(ir_.CreateLoad(element_, ir_.CreateGEP(element_, arrays[index], lane)), pointer,
                             llvm::Align(1));
    });
  }

  void scatter(const Node* store) {
    const Slices flags = taking_part(store);
    const Slices offsets = regions_.offsets(*store);
    for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
      if (is_none(flags[slice])) continue;
      ir_.CreateMaskedScatter(data(store, slice), lane_pointers(slice, offsets[slice]), llvm::Align(1), flags[slice]);
    }
  }
};

}  // namespace

void emit_stores(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group) {
  Stores(frame, values, regions, group).emit();
}

}  // namespace lanewise::cpu::codegen
