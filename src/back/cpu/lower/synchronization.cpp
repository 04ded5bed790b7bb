// Barriers and atomics.
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"

namespace lanewise::cpu::lowering {
namespace {

using lane::Atomic;
using spv::Scope;

// A memory scope and its semantics.
class Ordering {
 public:
  Ordering(const Operation& op, size_t first) : scope_{op.constant(first)}, semantics_(op.constant(first + 1)) {}

  bool acquires() const { return has(Mask::Acquire) || has_both(); }
  bool releases() const { return has(Mask::Release) || has_both(); }
  // One thread runs a whole workgroup, so nothing narrower concerns the CPU.
  bool reaches_other_threads() const {
    const bool is_wide = scope_ != Scope::Workgroup && scope_ != Scope::Subgroup && scope_ != Scope::Invocation;
    return is_wide && (has(Mask::UniformMemory) || has(Mask::ImageMemory));
  }

 private:
  using Mask = spv::MemorySemanticsMask;

  bool has(Mask bit) const { return (semantics_ & static_cast<uint32_t>(bit)) != 0; }
  bool has_both() const { return has(Mask::AcquireRelease) || has(Mask::SequentiallyConsistent); }

  Scope scope_;
  uint32_t semantics_;
};

void fence(Context& context, const Ordering& ordering) {
  context.build.make(Op::fence, Type::none, {}, ordering.reaches_other_threads() ? 1 : 0);
}

void control_barrier(const Operation& op) {
  Context& context = op.context;
  const Ordering ordering(op, 1);
  if (Scope{op.constant(0)} == Scope::Subgroup) {
    context.kernel.subgroup_size = context.subgroup_size;
    return fence(context, ordering);
  }
  if (ordering.reaches_other_threads()) fence(context, ordering);
  context.build.make(Op::barrier, Type::none);
}

bool atomic(const Operation& op, Atomic kind, const Values& operands) {
  Context& context = op.context;
  const Ordering ordering(op, 1);
  const Type type = kind == Atomic::store ? Type::none : op.result_type();
  const Pointer pointer = pointer_of(context, op.id(0));
  const Space space = context.kernel.region(pointer.region).space;
  if (space != Space::buffer && space != Space::shared) {
    context.refuse_feature("an atomic outside storage buffers, images and shared memory");
  }
  if (pointer.layout.size() < 4) context.refuse_feature("an atomic of fewer than 32 bits");

  lane::Nodes nodes;
  for (const Value operand : operands) nodes.push_back(operand.node());
  if (ordering.releases()) fence(context, ordering);
  Node* old = context.build.atomic(kind, type, address_of(context, pointer), nodes);
  if (ordering.acquires()) fence(context, ordering);
  return type == Type::none || op.give(context.value(old));
}

bool update(const Operation& op, Atomic kind) { return atomic(op, kind, {op.scalar(3)}); }

}  // namespace

bool lower_synchronization(const Operation& op) {
  switch (op.opcode()) {
    case OpControlBarrier: control_barrier(op); return true;
    case OpMemoryBarrier: fence(op.context, Ordering(op, 0)); return true;
    case OpAtomicLoad: return atomic(op, Atomic::load, {});
    case OpAtomicStore: return update(op, Atomic::store);
    case OpAtomicExchange: return update(op, Atomic::exchange);
    case OpAtomicCompareExchange: return atomic(op, Atomic::compare_exchange, {op.scalar(4), op.scalar(5)});
    case OpAtomicIIncrement: return atomic(op, Atomic::add, {op.context.constant(op.result_type(), 1)});
    case OpAtomicIDecrement: return atomic(op, Atomic::add, {op.context.constant(op.result_type(), UINT64_MAX)});
    case OpAtomicIAdd: return update(op, Atomic::add);
    case OpAtomicISub: return atomic(op, Atomic::add, {-op.scalar(3)});
    case OpAtomicSMin: return update(op, Atomic::smin);
    case OpAtomicUMin: return update(op, Atomic::umin);
    case OpAtomicSMax: return update(op, Atomic::smax);
    case OpAtomicUMax: return update(op, Atomic::umax);
    case OpAtomicAnd: return update(op, Atomic::bit_and);
    case OpAtomicOr: return update(op, Atomic::bit_or);
    case OpAtomicXor: return update(op, Atomic::bit_xor);
    case OpAtomicFAddEXT: return update(op, Atomic::fadd);
    case OpAtomicFMinEXT: return update(op, Atomic::fmin);
    case OpAtomicFMaxEXT: return update(op, Atomic::fmax);
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
