#include "back/cpu/codegen/emission.h"

#include "back/cpu/codegen/accesses.h"
#include "back/cpu/codegen/body.h"
#include "back/cpu/codegen/calls.h"
#include "back/cpu/codegen/cross_lane.h"

namespace lanewise::cpu::codegen {

const Emission& Emission::stock() {
  static const Emission shared = [] {
    using Body = BodyEmitter;
    Emission table;
    for (size_t op = 0; op < lane::op_count; ++op) {
      if (effect_of(static_cast<Op>(op)) == lane::Effect::pure)
        table.actions[op] = [](Body& body, const Node& node) { body.values_.define_pure(node); };
    }
    table[Op::lane] = table[Op::verdict] = [](Body&, const Node&) {};
    table[Op::batch] = [](Body& body, const Node& node) { body.values_.define(&node, {body.frame_.batch}); };
    table[Op::tile] = [](Body& body, const Node& node) {
      body.values_.define(&node, {body.frame_.tile[node.immediate]});
    };
    table[Op::active] = table[Op::ballot] =
        table[Op::shuffle] = [](Body& body, const Node& node) { emit_cross_lane(body.frame_, body.values_, node); };

    table[Op::atomic] = [](Body& body, const Node& node) {
      emit_atomic(body.frame_, body.values_, body.regions_, body.tallies_, node, body.uses_[&node] > 0);
    };
    table[Op::fence] = [](Body& body, const Node& node) {
      if (node.immediate != 0) body.frame_.ir.CreateFence(llvm::AtomicOrdering::AcquireRelease);
    };
    table[Op::prefetch] = [](Body& body, const Node& node) {
      emit_prefetch(body.frame_, body.values_, body.regions_, node);
    };
    table[Op::save] = [](Body& body, const Node& node) { body.values_.write(body.saved(node), node.operands[0]); };
    table[Op::restore] = [](Body& body, const Node& node) { body.values_.read(&node, body.saved(node)); };
    table[Op::print] = [](Body& body, const Node& node) { emit_print(body.frame_, body.values_, node); };
    table[Op::clock] = [](Body& body, const Node& node) { body.values_.define(&node, {emit_clock(body.frame_)}); };

    table[Op::block] = table[Op::branch] = [](Body& body, const Node& node) {
      body.frame_.shapes.diverges(&node) ? body.emit_divergent_choice(node) : body.emit_choice(node);
    };
    table[Op::loop] = &Body::emit_loop;
    table[Op::exit] = &Body::emit_exit;
    table[Op::batches] = [](Body& body, const Node& node) {
      const auto run = lane::BatchRun::of(node);
      body.emit_batches(node, body.frame_.ir.getInt32(run.first), run.end - run.first);
    };
    return table;
  }();
  return shared;
}

}  // namespace lanewise::cpu::codegen
