// A valid access is safe in any lane, so loads ignore the mask wherever that is faster.
//
// Each way of loading gives a vector for each access of the first slice, then for each of the second, and so on.
#include <bit>
#include <set>

#include "back/cpu/codegen/access_group.h"
#include "back/cpu/codegen/accesses.h"
#include "back/cpu/codegen/shuffles.h"
#include "back/cpu/lane/evaluate.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

class Loads : AccessGroup {
 public:
  using AccessGroup::AccessGroup;

  void emit() {
    const size_t uniform = llvm::count_if(group_, [&](const Node* load) { return has_one_address(load); });
    if (uniform == size() && space_ != Space::local) return load_scalars();
    if (uniform != 0 && size() > 1) {
      for (Node* load : group_) emit_loads(frame_, values_, regions_, load);
      return;
    }
    const Slices all = uniform != 0 ? from_private_row() : from_any_lanes();
    for (size_t index = 0; index < size(); ++index) {
      values_.define(group_[index], frame_.each_slice([&](uint32_t slice) {
        return from_memory(all[slice * size() + index], group_[index]->type);
      }));
    }
  }

 private:
  Value* load(llvm::Type* type, Value* pointer) { return ir_.CreateAlignedLoad(type, pointer, llvm::Align(1)); }
  Value* word(uint32_t value) { return frame_.splat(ir_.getInt32(value)); }

  Slices each_access(llvm::function_ref<Slices(const Node*)> make) {
    Slices all(size() * frame_.slice_count);
    for (size_t index = 0; index < size(); ++index) {
      const Slices slices = make(group_[index]);
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) all[slice * size() + index] = slices[slice];
    }
    return all;
  }

  // Narrow elements mostly arrive in words and are mostly widened next, so they stay in words across a choice.
  Slices either(Value* condition, Odds odds, llvm::function_ref<Slices()> if_true,
                llvm::function_ref<Slices()> if_false) {
    llvm::Type* type = nullptr;
    const auto as_first = [&](Slices vectors) {
      if (type == nullptr) type = vectors[0]->getType();
      for (Value*& vector : vectors) vector = ir_.CreateZExtOrTrunc(vector, type);
      return vectors;
    };
    return frame_.either(condition, odds, [&] { return as_first(if_true()); }, [&] { return as_first(if_false()); });
  }

  void load_scalars() {
    remark(Form::uniform);
    for (size_t index = 0; index < size(); ++index) {
      const Node* access = group_[index];
      Slices parts;
      for (uint32_t slice = 0; slice < values_.part_count(frame_.shapes[access], access->type); ++slice) {
        parts.push_back(load(frame_.scalar_type(access->type), scalar_address(index, slice, regions_.zeros())));
      }
      values_.define(access, parts);
    }
  }

  Slices from_private_row() {
    remark(Form::vector);
    return frame_.each_slice(
        [&](uint32_t slice) { return load(vector_, private_row(&lead_, slice, regions_.zeros())); });
  }

  Slices from_any_lanes() {
    Slices chosen(frame_.slice_count, llvm::Constant::getNullValue(vector_));
    const auto choose = [&](uint32_t slice, Value* row, Value* flags) {
      chosen[slice] = frame_.blend(flags, load(vector_, row), chosen[slice]);
    };
    if (for_each_private_row(&lead_, choose)) return chosen;
    if (!plan_windows()) return without_windows();

    remark_on_windows();
    const auto by_windows = [&] {
      Slices all;
      for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
        all.append(windows_[slice].load(frame_, window_address(slice)));
      }
      return all;
    };
    return either(windows_hold(), odds(), by_windows, [&] { return without_windows(); });
  }

  Slices without_windows() {
    if (is_masked_row()) return each_access([&](const Node* access) { return masked_rows(access); });
    const Spread expected = spread();
    if (expected == Spread::rare || !regions_.has_base(lead_)) return one_at_a_time();
    if (llvm::all_of(group_, [&](const Node* access) { return fixed_table(access).has_value(); })) {
      return each_access([&](const Node* access) { return from_fixed_table(access); });
    }

    if (Records::can_move(fields_, frame_.slice_width)) {
      const Records records = Records::to_load(fields_);
      const auto by_records = [&](uint32_t, const Slices& pointers) { return records.load(frame_, pointers); };
      if (records.piece_count() < size() || !can_gather()) {
        return records_or(regions_.zeros(), by_records, [&] { return one_at_a_time(); });
      }
    }
    if (!can_look_up() || regions_.size(lead_) == nullptr) return one_at_a_time();
    return each_access([&](const Node* access) {
      return expected == Spread::nearby || short_reach(access) ? from_likely_table(access) : gather(access);
    });
  }

  Slices masked_rows(const Node* access) {
    const Slices flags = taking_part(access);
    return frame_.each_slice([&](uint32_t slice) {
      return ir_.CreateMaskedLoad(vector_, row_address(access, slice), llvm::Align(1), frame_.to_bits(flags[slice]),
                                  llvm::Constant::getNullValue(vector_));
    });
  }

  bool can_gather() const { return frame_.machine.has_gather && frame_.slice_width >= 4 && regions_.has_base(lead_); }

  Slices one_at_a_time() {
    remark(Form::scattered);
    if (can_gather()) return each_access([&](const Node* access) { return gather(access); });
    Slices arrays;
    for (size_t index = 0; index < size(); ++index) {
      arrays.push_back(frame_.spill(2 + index, Slices(frame_.slice_count, llvm::Constant::getNullValue(vector_))));
    }
    lane_by_lane(regions_.zeros(), [&](size_t index, Value* lane, Value* pointer) {
      ir_.CreateStore(load(element_, pointer), ir_.CreateGEP(element_, arrays[index], lane));
    });
    size_t next = 0;
    Slices all = each_access([&](const Node*) { return frame_.reload(arrays[next++], element_); });
    for (Value*& vector : all)
      vector = ir_.CreateZExt(vector, fields_.bytes < 4 ? frame_.slice_type(Type::i32) : vector_);
    return all;
  }

  Slices gather(const Node* access) {
    frame_.remark(*access, Form::scattered);
    const Slices flags = taking_part(access);
    const Slices offsets = regions_.offsets(*access);
    return frame_.each_slice([&](uint32_t slice) { return gather_slice(slice, offsets[slice], flags[slice]); });
  }

  // A narrow element comes with the bytes before it, or with the region's first word.
  Value* gather_slice(uint32_t slice, Value* offsets, Value* flags) {
    const bool is_narrow = fields_.bytes < 4;
    llvm::Type* type = is_narrow ? offsets->getType() : vector_;
    Value* early =
        is_narrow ? ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, offsets, word(4 - fields_.bytes)) : nullptr;
    Value* pointers = lane_pointers(slice, is_narrow ? ir_.CreateSub(offsets, early) : offsets);
    Value* gathered = ir_.CreateMaskedGather(type, pointers, llvm::Align(1), frame_.to_bits(flags),
                                             llvm::Constant::getNullValue(type));
    return is_narrow ? ir_.CreateLShr(gathered, ir_.CreateShl(early, 3)) : gathered;
  }

  // A table is a few registers of memory, from which a permute takes each lane's element.
  struct Table {
    uint32_t start = 0;
    uint32_t registers = 0;
  };

  uint32_t register_bytes() const { return 4 * frame_.slice_width; }
  bool can_look_up() const { return longest_table(frame_) != 0 && fields_.bytes <= 4 && space_ != Space::local; }

  // One that has all that the access can reach, by the bounds on its offset.
  std::optional<Table> short_reach(const Node* access, uint64_t end = UINT32_MAX) const {
    const uint64_t first = offset_->range.low + access->immediate;
    const uint64_t last = offset_->range.high + access->immediate;
    const uint64_t start = last <= UINT32_MAX ? first / 4 * 4 : 0;
    end = std::min(end, last + fields_.bytes);
    if (end <= start || end - start > 4 * longest_table(frame_)) return std::nullopt;
    return Table{static_cast<uint32_t>(start), static_cast<uint32_t>(llvm::divideCeil(end - start, register_bytes()))};
  }

  std::optional<Table> fixed_table(const Node* access) const {
    const bool is_padded = space_ == Space::shared || space_ == Space::table;
    const bool is_aligned = lane::alignment_of(offset_) >= fields_.bytes && access->immediate % fields_.bytes == 0;
    if (!is_padded || !is_aligned || !can_look_up()) return std::nullopt;
    return short_reach(access, frame_.kernel.region(access->region).size);
  }

  Value* from_table(Value* pointer, uint32_t registers, Value* offsets, Value* valid) {
    Slices table;
    while (table.size() < registers) {
      table.push_back(load(offsets->getType(), frame_.at(pointer, int64_t{register_bytes()} * std::ssize(table))));
    }
    Value* words = look_up(frame_, table, ir_.CreateLShr(offsets, 2));
    if (fields_.bytes < 4) words = ir_.CreateLShr(words, ir_.CreateShl(ir_.CreateAnd(offsets, 3), 3));
    return frame_.blend(valid, words, word(0));
  }

  Slices from_fixed_table(const Node* access) {
    frame_.remark(*access, Form::table);
    const Table table = *fixed_table(access);
    return frame_.each_slice([&](uint32_t slice) {
      Value* offsets = ir_.CreateAdd(values_.slice(offset_, slice), word(access->immediate - table.start));
      return from_table(frame_.at(regions_.base(lead_, slice), table.start), table.registers, offsets,
                        values_.slice(access->operands[Access::valid], slice));
    });
  }

  // Tests whether the lanes of each slice lie in a table: where the offset is bounded, or else around the first lane.
  Slices from_likely_table(const Node* access) {
    frame_.remark(*access, Form::nearby);
    const std::optional<Table> bounded = short_reach(access);
    const uint32_t registers = bounded ? bounded->registers : 2;
    const uint32_t bytes = registers * register_bytes();
    const Slices flags = taking_part(access);
    const Slices offsets = regions_.offsets(*access);
    Value* region_size = regions_.size(lead_);
    Value* last_start = ir_.CreateSub(region_size, ir_.getInt32(bytes));

    Slices starts;
    Slices places;
    const Slices strays = frame_.each_slice([&](uint32_t slice) {
      Value* start = bounded ? ir_.getInt32(bounded->start)
                             : ir_.CreateAnd(ir_.CreateExtractElement(offsets[slice], uint64_t{0}), -register_bytes());
      starts.push_back(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, start, last_start));
      places.push_back(ir_.CreateSub(offsets[slice], frame_.splat(starts.back())));
      Value* stray = ir_.CreateAnd(places.back(), ~(std::bit_ceil(bytes) - fields_.bytes));
      Value* is_stray = ir_.CreateIsNotNull(stray);
      if (!std::has_single_bit(bytes)) is_stray = ir_.CreateOr(is_stray, ir_.CreateICmpUGE(places.back(), word(bytes)));
      return frame_.both(flags[slice], frame_.to_flags(is_stray));
    });
    const auto by_tables = [&] {
      return frame_.each_slice([&](uint32_t slice) {
        return from_table(frame_.at(regions_.base(lead_, slice), starts[slice]), registers, places[slice],
                          flags[slice]);
      });
    };
    const auto by_gathers = [&] {
      return frame_.each_slice([&](uint32_t slice) { return gather_slice(slice, offsets[slice], flags[slice]); });
    };
    Value* fits = ir_.CreateAnd(ir_.CreateICmpUGE(region_size, ir_.getInt32(bytes)), ir_.CreateNot(frame_.any(strays)));
    return either(fits, Odds::even, by_tables, by_gathers);
  }
};

}  // namespace

void emit_prefetch(Frame& frame, Values& values, Regions& regions, const Node& prefetch) {
  llvm::IRBuilder<>& ir = frame.ir;
  const Node* offset = prefetch.operands[Access::offset];
  const Shape& shape = frame.shapes[offset];
  if (!shape.has_base() || !regions.has_base(prefetch)) return;
  for (uint32_t slice = 0; slice < frame.slice_count; ++slice) {
    const uint32_t first = slice * frame.slice_width;
    std::set<int64_t> lines;
    for (uint32_t lane = first; lane < first + frame.slice_width; ++lane) {
      lines.insert(sign_extend(shape.offset(lane) - shape.offset(first), Type::i32) & -int64_t{cache_line_bytes});
    }
    Value* start = ir.CreateAdd(values.first(offset, slice), ir.getInt32(prefetch.immediate));
    for (const int64_t line : lines) {
      Value* address = frame.at(frame.at(regions.base(prefetch, slice), start), line);
      // To read, into every level, as data.
      ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {ir.getPtrTy()},
                         {address, ir.getInt32(0), ir.getInt32(3), ir.getInt32(1)});
    }
  }
}

void emit_loads(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> group) {
  Loads(frame, values, regions, group).emit();
}

}  // namespace lanewise::cpu::codegen
