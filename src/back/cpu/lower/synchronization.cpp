// Barriers, atomics and clocks.
#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/rounding.h"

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

Value updated_real(Atomic kind, Value old, Value operand, FloatMode mode) {
  const auto flushed = [&](Value x) { return mode.denormals == Denormals::flushed ? flush_denormal(x) : x; };
  const auto number = [&](Value x) {
    return x.type() == Type::i16 ? flushed(x).convert(Op::half_to_float, Type::f32) : flushed(x);
  };
  const Value result = kind == Atomic::fadd
                           ? apply_rounded(Op::fadd, number(old), number(operand), mode.rounding)
                           : apply(kind == Atomic::fmin ? Op::fmin : Op::fmax, number(old), number(operand));
  return flushed(old.type() == Type::i16 ? convert_rounded(result, Type::i16, mode.rounding) : result);
}

// For halves and unusual modes. Each lane retries until nothing has come between its load and its exchange.
Value update_by_exchange(const Operation& op, Atomic kind, const lane::Address& address, Value operand) {
  Context& context = op.context;
  lane::Builder& build = context.build;
  const Type bits = operand.as_integer().type();
  const lane::Address result = build.variable(bits);
  build.block({}, [&](Node* done) {
    build.loop({build.atomic(Atomic::load, bits, address, {})}, [&](Node* again) {
      const Value old = context.value(again->outputs[0]);
      const Value updated = updated_real(kind, old.as(operand.type()), operand, op.mode).as_integer();
      Node* found = build.atomic(Atomic::compare_exchange, bits, address, {updated.node(), old.node()});
      build.store(result, found);
      build.when(equal(old, context.value(found)).node(), [&] { build.exit(done); });
      build.exit(again, {found});
    });
  });
  return context.value(build.load(bits, result)).as(operand.type());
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
  if (!pointer.layout.scalar()) context.refuse_feature("an atomic on a vector");
  if (context.error()) return true;

  lane::Nodes nodes;
  for (const Value operand : operands) nodes.push_back(operand.node());
  if (ordering.releases()) fence(context, ordering);
  Values old = access_through(context, pointer, [&](const lane::Address& address) {
    const bool is_unusual =
        type == Type::i16 || op.mode.rounding != Rounding::to_nearest || op.mode.denormals == Denormals::flushed;
    if (kind >= Atomic::fadd && is_unusual) return Values{update_by_exchange(op, kind, address, operands[0])};
    Node* found = context.build.atomic(kind, type, address, nodes);
    return type == Type::none ? Values() : Values{context.value(found)};
  });
  if (ordering.acquires()) fence(context, ordering);
  return type == Type::none || op.give_bits(std::move(old));
}

bool update(const Operation& op, Atomic kind) { return atomic(op, kind, {op.scalar(3)}); }

}  // namespace

bool lower_synchronization(const Operation& op) {
  switch (op.opcode()) {
    case OpControlBarrier: control_barrier(op); return true;
    case OpMemoryBarrier: fence(op.context, Ordering(op, 0)); return true;
    case OpReadClockKHR: return give_time(op);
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
