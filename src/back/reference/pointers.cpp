// Access chains. A logical pointer whose index leaves its own array is lost, at whichever level that happens. A
// physical one is only a number until it is used.
#include <algorithm>

#include "back/reference/families.h"
#include "back/reference/numbers.h"
#include "base/multiples.h"
#include "spirv/bits.h"

namespace lanewise::reference {
namespace {

constexpr Cell advanced(Cell pointer, uint64_t distance) {
  return make_pointer(region_number(pointer), pointer_offset(pointer) + distance);
}

// One step of a chain: a constant offset, and then an index times a stride.
struct Indexing {
  uint64_t offset = 0;
  uint64_t stride = 0;
  uint64_t length = 0;  // 0 for a runtime array
};

// Unsigned, a negative index is at least this.
uint64_t index_limit(const Value& index, uint64_t length) {
  const uint64_t limit = length != 0 ? std::min<uint64_t>(length, lost_offset) : lost_offset;
  return index.kind == spirv::ScalarKind::signed_integer ? std::min(limit, sign_bit(index.bits)) : limit;
}

void index_logical(Context& context, const Operation& op, const Indexing& step) {
  const uint64_t limit = index_limit(op.operands[1], step.length);
  const uint64_t offset = std::min<uint64_t>(step.offset, lost_offset);
  const uint64_t stride = std::min<uint64_t>(step.stride, lost_offset);
  const Cell* bases = context.row(op.operands[0]);
  const Cell* indices = context.row(op.operands[1]);
  Cell* out = context.row(op.result);
  for_each_lane(context.active(), [=](size_t lane) {
    out[lane] = advanced(bases[lane], indices[lane] < limit ? offset + indices[lane] * stride : lost_offset);
  });
}

void index_physical(Context& context, const Operation& op, const Indexing& step) {
  for (const uint32_t lane : context.lanes()) {
    const Cell index = signed_value(context.row(op.operands[1])[lane], op.operands[1].bits);
    context.row(op.result)[lane] = context.row(op.operands[0])[lane] + step.offset + index * step.stride;
  }
}

// The stride counts descriptors.
void index_descriptors(Context& context, const Operation& op, const Indexing& step) {
  for (const uint32_t lane : context.lanes()) {
    const Cell base = context.row(op.operands[0])[lane];
    const Cell index = context.row(op.operands[1])[lane];
    const Region& first = context.memory.region(region_number(base));
    const uint64_t length = step.length != 0 ? step.length : first.descriptor_count / step.stride;
    const bool is_inside = first.descriptor_count != 0 && length != 0 && index < index_limit(op.operands[1], length);
    context.row(op.result)[lane] = is_inside ? make_pointer(region_number(base) + index * step.stride, 0) : 0;
  }
}

// The element of an OpPtrAccessChain, which may step backwards.
void step_logical(Context& context, const Operation& op, const uint64_t& stride) {
  for (const uint32_t lane : context.lanes()) {
    const Cell base = context.row(op.operands[0])[lane];
    const __int128 steps = signed_value(context.row(op.operands[1])[lane], op.operands[1].bits);
    const __int128 offset = pointer_offset(base) + steps * std::min<uint64_t>(stride, lost_offset);
    const bool is_lost = pointer_offset(base) == lost_offset || offset < 0 || offset > lost_offset;
    context.row(op.result)[lane] = make_pointer(region_number(base), is_lost ? lost_offset : offset);
  }
}

void pointer_difference(Context& context, const Operation& op, const uint64_t& stride) {
  for (const uint32_t lane : context.lanes()) {
    const auto bytes = static_cast<int64_t>(context.row(op.operands[0])[lane] - context.row(op.operands[1])[lane]);
    context.row(op.result)[lane] = bytes / std::clamp<int64_t>(stride, 1, lost_offset) & low_bits(op.result.bits);
  }
}

void runtime_array_length(Context& context, const Operation& op, const Indexing& array) {
  for (const uint32_t lane : context.lanes()) {
    const Cell block = context.row(op.operands[0])[lane];
    const uint64_t size = context.memory.region(region_number(block)).bytes.size();
    const uint64_t start = pointer_offset(block) + array.offset;
    context.row(op.result)[lane] = start < size ? (size - start) / std::max<uint64_t>(array.stride, 1) : 0;
  }
}

bool is_array_type(const spirv::Instruction& type) {
  return type.opcode() == spv::Op::OpTypeArray || type.opcode() == spv::Op::OpTypeRuntimeArray;
}

// The descriptors in one element, or 0 if it does not point at an array of descriptors.
uint64_t descriptor_stride(const spirv::Module& module, const Pointee& target) {
  if (!is_array_type(module.at(target.layout.type()))) return 0;
  uint64_t stride = 1;
  spirv::Layout inner = target.layout.part(0);
  for (; is_array_type(module.at(inner.type())); inner = inner.part(0)) stride *= inner.part_count();
  if (target.storage == spv::StorageClass::UniformConstant) return stride;
  const bool is_bound =
      target.storage == spv::StorageClass::Uniform || target.storage == spv::StorageClass::StorageBuffer;
  const bool is_block = module.decoration(inner.type(), spv::Decoration::Block) ||
                        module.decoration(inner.type(), spv::Decoration::BufferBlock);
  return is_bound && is_block ? stride : 0;
}

// From what the first argument points at to its neighbour.
uint64_t pointer_stride(Decoder& decoder) {
  const Pointee target = decoder.pointee(decoder.argument_id(0));
  if (target.is_per_invocation()) return decoder.scalar_count(target.layout.type());
  const spirv::Id type = decoder.module.at(decoder.argument_id(0)).type();
  const auto stride = decoder.module.decoration(type, spv::Decoration::ArrayStride);
  if (stride && decoder.packing_of(target.storage) == spirv::Packing::decorated) return stride->front();
  return round_up(target.layout.size(), target.layout.alignment());
}

// Constant indices are gathered into an offset, and each other index is an operation.
class ChainDecoder {
 public:
  explicit ChainDecoder(Decoder& decoder)
      : decoder_(decoder),
        target_(decoder.pointee(decoder.argument_id(0))),
        pointer_(decoder.argument(0)),
        is_physical_(target_.storage == spv::StorageClass::PhysicalStorageBuffer) {}

  void decode_chain(bool has_element) {
    if (has_element) step_to_element(decoder_.argument(1));
    for (size_t index = has_element ? 2 : 1; index < decoder_.argument_count(); ++index) {
      descend(decoder_.argument_id(index));
    }
    if (target_.pointer) {
      target_.pointer = advanced(*target_.pointer, std::min<uint64_t>(offset_, lost_offset));
      pointer_ = decoder_.constant(*target_.pointer);
    } else if (offset_ != 0) {
      emit_indexing(decoder_.constant(0), 0, 0);
    }
    decoder_.alias(pointer_.row);
    decoder_.set_pointee(decoder_.instruction().result(), target_);
  }

 private:
  template <auto handler, typename Detail>
  void emit_step(Detail detail, const Value& index) {
    decoder_.emit_with<handler>(detail, decoder_.result(), {pointer_, index});
    pointer_ = decoder_.result();
    target_.pointer.reset();
    offset_ = 0;
  }

  void emit_indexing(const Value& index, uint64_t stride, uint64_t length) {
    if (is_physical_) return emit_step<index_physical>(Indexing{offset_, stride, length}, index);
    emit_step<index_logical>(Indexing{offset_, stride, length}, index);
  }

  void step_to_element(const Value& element) {
    if (is_physical_) return emit_indexing(element, pointer_stride(decoder_), 0);
    emit_step<step_logical>(pointer_stride(decoder_), element);
  }

  void descend(spirv::Id index) {
    const spirv::Layout whole = target_.layout;
    const std::optional<uint64_t> constant = decoder_.module.scalar_constant_bits(index);
    const bool is_known = constant && *constant < whole.part_count();
    if (!is_known && decoder_.module.at(whole.type()).opcode() == spv::Op::OpTypeStruct) {
      return decoder_.refuse("an index into a struct that is not a plain constant");
    }
    if (const uint64_t descriptors = descriptor_stride(decoder_.module, target_)) {
      emit_step<index_descriptors>(Indexing{0, descriptors, whole.part_count()}, decoder_.value(index));
    } else if (is_known) {
      offset_ = spirv::saturating_add(offset_, offset_of_part(*constant));
    } else {
      emit_indexing(decoder_.value(index), offset_of_part(1), whole.part_count());
    }
    target_.layout = whole.part(is_known ? *constant : 0);
  }

  uint64_t offset_of_part(uint32_t index) {
    return target_.is_per_invocation() ? decoder_.scalars_before(target_.layout.type(), index)
                                       : target_.layout.offset_of(index);
  }

  Decoder& decoder_;
  Pointee target_;
  Value pointer_;
  bool is_physical_;
  uint64_t offset_ = 0;  // still to be added
};

}  // namespace

bool decode_pointer(Decoder& decoder) {
  using enum spv::Op;
  switch (decoder.opcode()) {
    case OpAccessChain:
    case OpInBoundsAccessChain: ChainDecoder(decoder).decode_chain(false); break;
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain: ChainDecoder(decoder).decode_chain(true); break;
    case OpPtrDiff:
      decoder.emit_with<pointer_difference>(pointer_stride(decoder), decoder.result(),
                                            {decoder.argument(0), decoder.argument(1)});
      break;
    case OpArrayLength: {
      const Pointee block = decoder.pointee(decoder.argument_id(0));
      if (block.storage == spv::StorageClass::PhysicalStorageBuffer) {
        decoder.refuse("the length of an array behind a device address");
      }
      const uint32_t member = decoder.instruction().operand(1);
      decoder.emit_with<runtime_array_length>(
          Indexing{block.layout.offset_of(member), block.layout.part(member).stride()}, decoder.result(),
          {decoder.argument(0)});
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace lanewise::reference
