#include "back/cpu/codegen/access_group.h"

#include <llvm/ADT/SetVector.h>

#include "back/cpu/codegen/scalar_tests.h"
#include "back/cpu/lane/evaluate.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

// How many of the values that an offset is made from are looked at.
constexpr size_t most_sources = 64;

// The value and, as far as they differ between lanes without a certain shape, those that it is computed from.
llvm::SmallSetVector<const Node*, 16> uncertain_sources(const lane::Shapes& shapes, const Node* value) {
  llvm::SmallSetVector<const Node*, 16> sources;
  if (!shapes[value].is_certain()) sources.insert(value);
  for (size_t index = 0; index < std::min(sources.size(), most_sources); ++index) {
    if (effect_of(sources[index]->op) != lane::Effect::pure) continue;
    for (const Node* operand : sources[index]->operands) {
      if (!shapes[operand].is_certain()) sources.insert(operand);
    }
  }
  return sources;
}

}  // namespace

AccessGroup::AccessGroup(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> accesses)
    : frame_(frame),
      ir_(frame.ir),
      values_(values),
      regions_(regions),
      group_(accesses),
      lead_(*accesses.front()),
      offset_(lead_.operands[Access::offset]),
      space_(frame.kernel.space_of(lead_)),
      element_(ir_.getIntNTy(8 * byte_size(accessed_type(lead_)))),
      vector_(frame.vector_of(element_)),
      fields_{.bytes = byte_size(accessed_type(lead_))} {
  const auto from_lead = [&](const Node* access) {
    return sign_extend(access->immediate - lead_.immediate, Type::i32);
  };
  for (const Node* access : group_) least_ = std::min(least_, from_lead(access));
  for (const Node* access : group_) {
    fields_.starts.push_back(from_lead(access) - least_);
    conditions_.push_back(access->operands[Access::valid]);
  }
  least_ += sign_extend(lead_.immediate, Type::i32);
  // Another thread may have changed it, so the compiler may reuse nothing.
  if (lead_.is_volatile) ir_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
}

bool AccessGroup::has_one_address(const Node* access) const {
  return llvm::all_of(llvm::ArrayRef(access->operands).take_front(Access::value),
                      [&](const Node* operand) { return frame_.shapes.spread(operand) <= Level::slice; });
}

void AccessGroup::remark(Form form) {
  for (const Node* access : group_) frame_.remark(*access, form);
}

void AccessGroup::remark_on_windows() {
  const Form form = llvm::all_of(windows_, std::mem_fn(&Window::is_contiguous)) ? Form::vector : Form::shuffled;
  for (const Node* access : group_) frame_.remark(*access, form, !frame_.shapes[offset_].is_certain());
}

Value* AccessGroup::to_memory(Value* value, Type type) {
  llvm::Type* stored = value->getType()->getWithNewType(element_);
  return type == Type::boolean ? ir_.CreateSExt(value, stored) : ir_.CreateBitCast(value, stored);
}

Value* AccessGroup::from_memory(Value* value, Type type) {
  if (type == Type::boolean) return frame_.to_flags(ir_.CreateIsNotNull(value));
  return ir_.CreateTruncOrBitCast(value, value->getType()->getWithNewType(frame_.scalar_type(type)));
}

Value* AccessGroup::address(uint32_t slice, int64_t distance) {
  Value* base = regions_.base(lead_, slice);
  Value* first = values_.first(offset_, slice);
  // A sum that cannot wrap becomes part of the instruction that uses the address.
  const bool cannot_wrap = distance >= 0 && offset_->range.high + distance <= UINT32_MAX;
  if (distance == 0 || cannot_wrap) return frame_.at(frame_.at(base, first), distance);
  return frame_.at(base, ir_.CreateAdd(first, ir_.getInt32(distance)));
}

// Accesses that stand or fall together share one choice of pointer.
Value* AccessGroup::scalar_address(size_t index, uint32_t slice, Value* stand_in) {
  uint32_t start = fields_.starts[index];
  for (size_t other = 0; other < size(); ++other) {
    if (conditions_[other] == conditions_[index]) start = std::min(start, fields_.starts[other]);
  }
  Value* pointer = frame_.blend(values_.first(conditions_[index], slice), address(slice, least_ + start), stand_in);
  return frame_.at(pointer, fields_.starts[index] - start);
}

Value* AccessGroup::private_row(const Node* access, uint32_t slice, Value* stand_in) {
  Value* offset = ir_.CreateAdd(values_.first(offset_, slice), ir_.getInt32(access->immediate));
  Value* row = frame_.at(regions_.base(*access, slice), ir_.CreateMul(offset, ir_.getInt32(frame_.width)));
  row = frame_.blend(values_.first(access->operands[Access::valid], slice), row, stand_in);
  return frame_.at(row, int64_t{slice} * frame_.slice_width * fields_.bytes);
}

bool AccessGroup::for_each_private_row(const Node* access, VisitRow visit) {
  const uint32_t size = frame_.kernel.region(access->region).size;
  const uint32_t step = std::max(fields_.bytes, lane::alignment_of(offset_));
  if (space_ != Space::local || size / step > frame_.slice_width) return false;

  remark(Form::selected);
  const Slices flags = taking_part(access);
  for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
    for (uint32_t place = access->immediate % step; place < size; place += step) {
      Value* is_here =
          ir_.CreateICmpEQ(values_.slice(offset_, slice), frame_.splat(ir_.getInt32(place - access->immediate)));
      const int64_t start = int64_t{place} * frame_.width + int64_t{slice} * frame_.slice_width * fields_.bytes;
      visit(slice, frame_.at(regions_.base(*access, slice), start),
            frame_.both(flags[slice], frame_.to_flags(is_here)));
    }
  }
  return true;
}

bool AccessGroup::plan_windows() {
  const Shape& shape = frame_.shapes[offset_];
  if (space_ == Space::local || !shape.has_base() || !regions_.has_base(lead_)) return false;
  for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
    auto window = Window::plan(shape, slice * frame_.slice_width, frame_.slice_width, fields_);
    if (!window) break;
    windows_.push_back(std::move(*window));
  }
  if (windows_.size() < frame_.slice_count) windows_.clear();
  return !windows_.empty();
}

Value* AccessGroup::windows_hold() {
  return frame_.both(values_.guard(offset_), test_all_true(frame_, values_, conditions_));
}

// Where all lanes are valid. Slices with one base and near one another share its arithmetic.
Value* AccessGroup::window_address(uint32_t slice) {
  const Shape& shape = frame_.shapes[offset_];
  const auto start = [&](uint32_t which) {
    return sign_extend(shape.offset(which * frame_.slice_width), Type::i32) + windows_[which].start();
  };
  const int64_t distance = start(slice) - start(0);
  const bool has_one_base = std::max(shape.level, frame_.shapes.spread(lead_.operands[Access::slot])) < Level::slice;
  if (!has_one_base || std::abs(distance) >= wrap_margin) return address(slice, least_ + windows_[slice].start());
  return frame_.at(address(0, least_ + start(0)), distance);
}

bool AccessGroup::is_masked_row() const {
  const bool has_masked_access = frame_.machine.has_masks || (frame_.machine.has_gather && fields_.bytes >= 4);
  return !windows_.empty() && frame_.shapes[offset_].is_certain() && has_masked_access &&
         llvm::all_of(windows_, [](const Window& window) { return window.is_contiguous(); });
}

// The first lanes may lie before the region, at offsets that have wrapped around.
Value* AccessGroup::row_address(const Node* access, uint32_t slice) {
  return frame_.at(address(slice, static_cast<int64_t>(access->immediate) + wrap_margin), -wrap_margin);
}

Spread AccessGroup::spread() const {
  const Shape& shape = frame_.shapes[offset_];
  if (shape.is_certain()) return windows_.empty() ? Spread::anywhere : Spread::rare;
  Spread spread = windows_.empty() ? Spread::nearby : Spread::rare;
  for (const Node* source : uncertain_sources(frame_.shapes, offset_)) {
    if (effect_of(source->op) != lane::Effect::pure && source->op != Op::restore) return Spread::anywhere;
    if (!shape.has_base() || frame_.shapes[source].guess != Shape::Guess::own) continue;
    if (source->op == Op::mul) return Spread::anywhere;
    // A run that is split at a power of two or by a divisor may well be short.
    if (!llvm::is_contained({Op::umin, Op::umax, Op::smin, Op::smax, Op::zext, Op::sext}, source->op)) {
      spread = Spread::nearby;
    }
  }
  return spread;
}

const Node* AccessGroup::lowest() const { return group_[llvm::find(fields_.starts, 0) - fields_.starts.begin()]; }

// Instructions that gather take signed offsets.
Value* AccessGroup::lane_pointers(uint32_t slice, Value* offsets) {
  Value* base = regions_.base(lead_, slice);
  if (space_ == Space::buffer || space_ == Space::uniform) {
    base = frame_.at(base, int64_t{1} << 31);
    offsets = ir_.CreateXor(offsets, 1U << 31);
  }
  return ir_.CreateGEP(ir_.getInt8Ty(), base, offsets);
}

Slices AccessGroup::records_or(Value* stand_in, llvm::function_ref<Slices(uint32_t, const Slices&)> by_records,
                               llvm::function_ref<Slices()> otherwise) {
  remark(size() > 1 ? Form::records : Form::scattered);
  Slices flags = taking_part(&lead_);
  Value* are_together = ir_.getTrue();
  if (!llvm::all_equal(conditions_)) {
    flags = frame_.active();
    are_together = frame_.all(frame_.each_slice([&](uint32_t slice) {
      Value* valid = frame_.splat(ir_.getTrue());
      for (const Node* condition : conditions_) valid = frame_.both(valid, values_.slice(condition, slice));
      return frame_.mask.empty() ? valid : ir_.CreateOr(valid, ir_.CreateNot(flags[slice]));
    }));
  }

  const auto together = [&] {
    const bool are_all_in = llvm::all_of(flags, [&](Value* slice) { return slice == frame_.splat(ir_.getTrue()); });
    Slices places = regions_.offsets(*lowest());
    for (uint32_t slice = 0; slice < frame_.slice_count && !are_all_in; ++slice) {
      Value* wide = ir_.CreateZExt(places[slice], frame_.slice_type(Type::i64));
      places[slice] =
          frame_.blend(flags[slice], ir_.CreatePtrAdd(regions_.base(lead_, slice), wide), frame_.splat(stand_in));
    }
    // Through memory, as loads are cheaper than taking lanes out of a register.
    Value* array = frame_.spill(0, places);
    llvm::Type* type = places[0]->getType()->getScalarType();
    Slices all;
    for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
      Slices pointers;
      for (uint32_t lane = slice * frame_.slice_width; pointers.size() < frame_.slice_width; ++lane) {
        Value* place = ir_.CreateLoad(type, ir_.CreateConstGEP1_32(type, array, lane));
        pointers.push_back(are_all_in ? frame_.at(regions_.base(lead_, slice), place) : place);
      }
      all.append(by_records(slice, pointers));
    }
    return all;
  };
  return frame_.either(are_together, Odds::nearly_always, together, otherwise);
}

void AccessGroup::lane_by_lane(Value* stand_in, llvm::function_ref<void(size_t, Value*, Value*)> body) {
  if (llvm::all_equal(conditions_)) {
    return regions_.for_each_address(*lowest(), taking_part(&lead_), [&](Value* lane, Value* pointer) {
      for (size_t index = 0; index < size(); ++index) body(index, lane, frame_.at(pointer, fields_.starts[index]));
    });
  }
  Slices valid_lanes;
  for (const Node* condition : conditions_) valid_lanes.push_back(frame_.lane_bits(values_.slices(condition)));
  const Slices active = frame_.active();
  regions_.for_each_offset(*lowest(), active, [&](Value* lane, Value* base, Value* offset) {
    for (size_t index = 0; index < size(); ++index) {
      Value* is_valid = ir_.CreateTrunc(ir_.CreateLShr(valid_lanes[index], lane), ir_.getInt1Ty());
      Value* pointer = frame_.at(base, ir_.CreateAdd(offset, ir_.getInt32(fields_.starts[index])));
      body(index, lane, ir_.CreateSelect(is_valid, pointer, stand_in));
    }
  });
}

}  // namespace lanewise::cpu::codegen
