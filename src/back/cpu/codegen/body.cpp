#include "back/cpu/codegen/body.h"

#include <llvm/IR/Module.h>

#include "back/cpu/codegen/accesses.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/trip_count.h"

namespace lanewise::cpu::codegen {
namespace {

// An arm that costs no more than this is cheaper to run than to test for.
constexpr uint32_t untested_arm_cost = 8;
// An innermost loop with no more turns than this need not look out for a request to stop.
constexpr uint32_t unpolled_turns = 1024;

// Such a store is a blend into a register or two of memory, which does nothing where no lane is active.
bool is_blended_store(const Frame& frame, const Node& node) {
  if (node.op != Op::store || node.is_volatile || frame.kernel.space_of(node) != Space::shared) return false;
  const Shape& offset = frame.shapes[node.operands[Access::offset]];
  const uint64_t reach = offset.offset(frame.slice_width - 1);
  return node.operands[Access::valid]->is_constant(1) && offset.is_certain() && reach != 0 &&
         reach < 2 * sizeof(uint32_t) * frame.slice_width;
}

bool is_cheap(const Frame& frame, const Nodes& body) {
  uint32_t cost = 0;
  for (const Node* node : body) cost += cost_of(node->op);
  const auto is_harmless = [&](const Node* node) {
    return node->op == Op::exit || effect_of(node->op) == lane::Effect::pure || is_blended_store(frame, *node);
  };
  return cost <= untested_arm_cost && llvm::all_of(body, is_harmless);
}

}  // namespace

BodyEmitter::BodyEmitter(Frame& frame, const Emission& table)
    : frame_(frame),
      table_(table),
      values_(frame),
      regions_(frame, values_),
      structure_(frame.shapes.structure()),
      uses_(count_uses(frame.kernel)),
      tallies_(frame, regions_, uses_),
      loses_lanes_(frame.kernel) {
  find_losses();
}

void BodyEmitter::find_losses() {
  for_each_node(frame_.kernel.body, [&](const Node* node) {
    if (node->op != Op::exit) return;
    bool is_partial = false;
    for (const Node* left = structure_.parent(node); left != node->target; left = structure_.parent(left)) {
      is_partial |= frame_.shapes.diverges(left);
      loses_lanes_[left] |= is_partial;
    }
  });
}

llvm::Value* BodyEmitter::emit_tiles(llvm::Value* most) {
  table_.prologue(frame_);
  llvm::Value* taken = emit_some_tiles(most);
  if (frame_.is_open()) table_.epilogue(frame_);
  return taken;
}

llvm::Value* BodyEmitter::emit_some_tiles(llvm::Value* most) {
  llvm::IRBuilder<>& ir = frame_.ir;
  const Nodes& body = frame_.kernel.body;
  const lane::Placement& placement = frame_.kernel.placement;
  const bool is_one_phase =
      body.size() == 1 && body[0]->op == Op::batches && body[0]->immediate == placement.batch_count;
  if (placement.swept_batches == 0 || !is_one_phase) {
    if (regions_.has_phases()) regions_.clear_private_memory();
    emit_body(body);
    return ir.getInt32(1);
  }

  llvm::Value* first_tile = frame_.tile[0];
  frame_.repeat(ir.getInt32(placement.batch_count / placement.swept_batches), [&](llvm::Value* row) {
    llvm::Value* first_batch = ir.CreateMul(row, ir.getInt32(placement.swept_batches));
    frame_.repeat(most, [&](llvm::Value* index) {
      frame_.tile[0] = ir.CreateAdd(first_tile, index);
      emit_batches(*body[0], first_batch, placement.swept_batches);
    });
  });
  frame_.tile[0] = first_tile;
  return most;
}

llvm::Value* BodyEmitter::emit_test() {
  emit_body(frame_.kernel.body);
  return values_.first(frame_.kernel.body.back()->operands[0]);
}

void BodyEmitter::emit_body(const Nodes& body) {
  for (llvm::ArrayRef<Node*> rest = body; !rest.empty() && frame_.is_open();) {
    const Node& node = *rest.front();
    size_t count = 1;
    if (node.op == Op::load || node.op == Op::store) {
      const bool can_group = frame_.kernel.space_of(node) != Space::local;
      while (can_group && count < rest.size() && are_neighbours(node, *rest[count])) ++count;
      emit_accesses(frame_, values_, regions_, rest.take_front(count));
    } else {
      remark_on(node);
      table_[node.op](*this, node);
    }
    rest = rest.drop_front(count);
  }
}

void BodyEmitter::remark_on(const Node& node) {
  const lane::Shapes& shapes = frame_.shapes;
  if (node.op == Op::branch || node.op == Op::loop) {
    const bool diverges = shapes.diverges(&node) || (node.op == Op::loop && loses_lanes_[&node]);
    frame_.remark(node, diverges ? Form::divergent : Form::uniform);
  } else if (effect_of(node.op) <= lane::Effect::cross_lane && !node.operands.empty() && node.type != Type::boolean) {
    frame_.remark(node, shapes.spread(&node) <= Level::slice ? Form::uniform
                        : shapes[&node].has_base()           ? Form::stepped
                                                             : Form::vector);
  }
}

void BodyEmitter::emit_batches(const Node& node, llvm::Value* first, uint32_t count) {
  frame_.repeat(frame_.ir.getInt32(count), [&](llvm::Value* index) {
    if (lane::BatchRun::of(node).descends) index = frame_.ir.CreateSub(frame_.ir.getInt32(count - 1), index);
    frame_.batch = frame_.ir.CreateAdd(first, index);
    if (!regions_.has_phases()) regions_.clear_private_memory();
    emit_body(node.bodies[0]);
  });
}

Storage BodyEmitter::saved(const Node& node) {
  const auto [type, per_batch] = frame_.kernel.saved[node.immediate];
  const auto [entry, is_new] = saved_.try_emplace(node.immediate);
  Storage& storage = entry->second;
  if (is_new) storage = {frame_.shapes.saved(node.immediate), type};
  llvm::Type* part = values_.part_type(storage.shape, type);
  if (is_new && values_.part_count(storage.shape, type) > 0) {
    const uint64_t size = frame_.ir.GetInsertBlock()->getModule()->getDataLayout().getTypeAllocSize(part);
    const uint64_t parts = uint64_t{values_.part_count(storage.shape, type)} * frame_.kernel.placement.batch_count;
    storage.places = {per_batch ? frame_.reserve(size * parts) : frame_.variable(part)};
  }
  if (!per_batch || storage.places.empty()) return storage;

  Storage of_batch = {storage.shape, type};
  const uint32_t count = values_.part_count(storage.shape, type);
  llvm::Value* batch = frame_.ir.CreateZExt(frame_.batch, frame_.ir.getInt64Ty());
  llvm::Value* start = frame_.ir.CreateGEP(llvm::ArrayType::get(part, count), storage.places[0], batch);
  for (uint32_t index = 0; index < count; ++index)
    of_batch.places.push_back(frame_.ir.CreateConstGEP1_32(part, start, index));
  return of_batch;
}

BodyEmitter::Target& BodyEmitter::open(const Node& construct) {
  Target& target = targets_[&construct] = {.block = frame_.new_block(), .entry_mask = frame_.mask};
  for (const Node* output : construct.outputs) target.outputs.push_back(values_.variables_for(output));
  if (loses_lanes_[&construct]) {
    target.mask_variables =
        frame_.each_slice([&](uint32_t) { return frame_.variable(frame_.slice_type(Type::boolean)); });
  }
  return target;
}

void BodyEmitter::store_mask(const Target& target, const Slices& mask) {
  for (uint32_t slice = 0; slice < target.mask_variables.size(); ++slice) {
    frame_.ir.CreateStore(mask.empty() ? frame_.splat(frame_.ir.getTrue()) : mask[slice], target.mask_variables[slice]);
  }
}

void BodyEmitter::take_mask(const Target& target) {
  frame_.mask = target.mask_variables.empty() ? target.entry_mask : frame_.each_slice([&](uint32_t slice) {
    return frame_.ir.CreateLoad(frame_.slice_type(Type::boolean), target.mask_variables[slice]);
  });
}

void BodyEmitter::emit_choice(const Node& construct) {
  const Target& target = open(construct);
  std::array<llvm::BasicBlock*, 2> arms = {frame_.ir.GetInsertBlock()};
  if (construct.op == Op::branch) {
    arms = {frame_.new_block(), frame_.new_block()};
    frame_.branch(values_.first(construct.operands[0]), arms[0], arms[1]);
  }
  for (size_t index = 0; index < construct.bodies.size(); ++index) {
    frame_.ir.SetInsertPoint(arms[index]);
    frame_.mask = target.entry_mask;
    emit_body(construct.bodies[index]);
  }

  frame_.ir.SetInsertPoint(target.block);
  if (structure_[&construct].exits.empty()) {
    frame_.ir.CreateUnreachable();
    return;
  }
  take_mask(target);
  for (const Node* output : construct.outputs) values_.read(output, target.outputs[output->immediate]);
}

void BodyEmitter::emit_divergent_choice(const Node& construct) {
  const Target& target = open(construct);
  store_mask(target, Slices(frame_.slice_count, frame_.splat(frame_.ir.getFalse())));
  for (const Storage& output : target.outputs) values_.clear(output);

  if (construct.op == Op::block) {
    emit_arm(construct.bodies[0], false);
  } else {
    const Slices condition = values_.slices(construct.operands[0]);
    const Slices opposite = frame_.each_slice([&](uint32_t slice) { return frame_.ir.CreateNot(condition[slice]); });
    for (size_t side = 0; side < 2; ++side) {
      frame_.mask = target.entry_mask;
      frame_.mask = frame_.masked(side == 0 ? condition : opposite);
      emit_arm(construct.bodies[side], true);
    }
  }
  go_on_if_any(construct);
  if (!frame_.is_open()) return;
  for (const Node* output : construct.outputs) values_.read(output, target.outputs[output->immediate]);
}

void BodyEmitter::emit_arm(const Nodes& body, bool may_be_empty) {
  llvm::BasicBlock* outer = std::exchange(next_waiting_, frame_.new_block());
  if (may_be_empty && !is_cheap(frame_, body)) {
    llvm::BasicBlock* start = frame_.new_block();
    frame_.branch(frame_.any(frame_.mask), start, next_waiting_);
    frame_.ir.SetInsertPoint(start);
  }
  emit_body(body);
  frame_.ir.SetInsertPoint(std::exchange(next_waiting_, outer));
}

// At the end of a construct that diverges, with the lanes that have come there.
void BodyEmitter::go_on_if_any(const Node& construct) {
  const Target& target = targets_.at(&construct);
  take_mask(target);
  if (loses_lanes_[&construct]) {
    frame_.branch(frame_.any(frame_.mask), target.block, next_waiting_, Odds::likely);
  } else {
    frame_.ir.CreateBr(target.block);
  }
  if (construct.op == Op::loop) return;
  frame_.ir.SetInsertPoint(target.block);
  if (structure_[&construct].exits.empty()) frame_.ir.CreateUnreachable();
}

void BodyEmitter::emit_loop(const Node& loop) {
  const Target& target = open(loop);
  for (const Node* output : loop.outputs)
    values_.write(target.outputs[output->immediate], loop.operands[output->immediate]);
  store_mask(target, frame_.mask);
  frame_.ir.CreateBr(target.block);

  frame_.ir.SetInsertPoint(target.block);
  take_mask(target);
  for (const Node* output : loop.outputs) values_.read(output, target.outputs[output->immediate]);
  if (structure_[&loop].has_loop || !trip_count(loop, structure_, unpolled_turns)) frame_.return_if_stopped();
  if (!frame_.shapes.diverges(&loop)) return emit_body(loop.bodies[0]);

  store_mask(target, Slices(frame_.slice_count, frame_.splat(frame_.ir.getFalse())));
  emit_arm(loop.bodies[0], false);
  go_on_if_any(loop);
}

void BodyEmitter::emit_exit(const Node& exit) {
  const Target& target = targets_.at(exit.target);
  const bool waits = frame_.shapes.diverges(exit.target);
  const bool blends = waits && structure_[exit.target].merges();
  for (size_t index = 0; index < exit.operands.size(); ++index) {
    values_.write(target.outputs[index], exit.operands[index], blends);
  }

  if (waits && !target.mask_variables.empty()) {
    const Slices arriving = frame_.active();
    take_mask(target);
    frame_.mask =
        frame_.each_slice([&](uint32_t slice) { return frame_.ir.CreateOr(frame_.mask[slice], arriving[slice]); });
  }
  store_mask(target, frame_.mask);
  frame_.ir.CreateBr(waits ? next_waiting_ : target.block);
}

}  // namespace lanewise::cpu::codegen
