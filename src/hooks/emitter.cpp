#include "hooks/emitter.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/ScopedPrinter.h>

#include "back/cpu/codegen/codegen.h"
#include "back/cpu/codegen/shuffles.h"
#include "base/error.h"
#include "spirv/opaque.h"

namespace lanewise::codegen {
namespace {

using cpu::codegen::BodyEmitter;
using cpu::codegen::Slices;

static_assert(Constant::push_constants == spirv::push_constant_set);

std::optional<uint64_t> constant_in(const Values& values) {
  const llvm::Value* scalar =
      values.front()->getType()->isVectorTy() ? llvm::getSplatValue(values.front()) : values.front();
  const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(scalar);
  return number != nullptr && values.size() == 1 ? std::optional(number->getZExtValue()) : std::nullopt;
}

}  // namespace

llvm::Value* Emitter::apply(std::string opcode, const Values& operands) {
  Call call = {std::move(opcode)};
  for (llvm::Value* operand : operands) call.operands.push_back({operand});
  return emit(call).front();
}

HookEmitter::HookEmitter(const Hooks& hooks, const Settings& settings, const Plan& plan, llvm::Function& function)
    : hooks_(hooks),
      settings_(settings),
      plan_(plan),
      function_(function),
      table_(cpu::codegen::Emission::stock()),
      scope_{&plan},
      unentered_(settings.replaced) {
  table_[cpu::lane::Op::call] = std::bind_front(&HookEmitter::emit_call, this);
  table_[cpu::lane::Op::result] = std::bind_front(&HookEmitter::emit_result, this);
  table_[cpu::lane::Op::fetch] = std::bind_front(&HookEmitter::emit_fetch, this);
  table_.prologue = [this](Frame& frame) { run_for_tile(hooks_.prologue, frame); };
  table_.epilogue = [this](Frame& frame) { run_for_tile(hooks_.epilogue, frame); };
}

Result<uint64_t> HookEmitter::define() {
  const uint64_t scratch_bytes = plan_.interface.stage == spv::ExecutionModel::GLCompute
                                     ? cpu::codegen::define(plan_.kernel, settings_.machine, function_, table_)
                                     : define_stage();
  if (error_) return *error_;
  return scratch_bytes;
}

// Each batch is a tile, and has the number of its first invocation.
uint64_t HookEmitter::define_stage() {
  Frame frame(plan_.kernel, settings_.machine, function_);
  llvm::IRBuilder<>& ir = frame.ir;
  BodyEmitter body(frame, table_);
  body.emit_prologue();
  llvm::Value* first = ir.CreateTrunc(function_.getArg(2), ir.getInt32Ty());
  llvm::Value* count = ir.CreateTrunc(ir.CreateSub(function_.getArg(3), function_.getArg(2)), ir.getInt32Ty());
  frame.when(ir.CreateICmpULT(function_.getArg(2), function_.getArg(3)), cpu::codegen::Odds::likely, [&] {
    llvm::Value* last_batch = ir.CreateUDiv(ir.CreateSub(count, ir.getInt32(1)), ir.getInt32(width()));
    frame.repeat(ir.CreateAdd(last_batch, ir.getInt32(1)), [&](llvm::Value* batch) {
      llvm::Value* done = ir.CreateMul(batch, ir.getInt32(width()));
      frame.tile = {ir.CreateAdd(first, done), ir.getInt32(0), ir.getInt32(0)};
      scope_.is_live = width() == 1 ? ir.getTrue()
                                    : ir.CreateICmpULT(ir.CreateStepVector(lanes_of(ir.getInt32Ty())),
                                                       ir.CreateVectorSplat(width(), ir.CreateSub(count, done)));
      body.emit_tiles(ir.getInt32(1));
    });
  });
  body.emit_epilogue();
  ir.CreateRetVoid();
  return frame.scratch_bytes();
}

void HookEmitter::run_for_tile(const std::function<void(Emitter&)>& hook, Frame& frame) {
  frame_ = &frame;
  std::copy_n(frame.tile.begin(), position_.size(), position_.begin());
  mask_ = scope_.is_live != nullptr ? scope_.is_live : llvm::Constant::getAllOnesValue(lanes_of(ir().getInt1Ty()));
  place_ = plan_.interface.module.origin();
  if (hook) hook(*this);
}

void HookEmitter::emit_call(BodyEmitter& body, const Node& node) {
  const Site& site = scope_.plan->sites[node.immediate];
  auto next = node.operands.begin();
  const Slices lanes = frame_->masked(body.values().slices(*next++));
  const llvm::SaveAndRestore outer_mask(mask_, joined(lanes, lanes_of(ir().getInt1Ty())));
  // A stock action has no source, so what goes wrong in it belongs to the instruction that called on it.
  if (scope_.plan == &plan_) place_ = site.location.source ? site.location : plan_.interface.module.origin();

  std::vector<Values> operands;
  for (const Scalars& scalars : site.operands) {
    Values& values = operands.emplace_back();
    for (llvm::Type* type : types_for(scalars)) values.push_back(joined(body.values().slices(*next++), type));
  }
  latest_results_ = visit(site, std::move(operands));
}

void HookEmitter::emit_result(BodyEmitter& body, const Node& node) {
  Frame& frame = *frame_;
  llvm::Value* whole = ir().CreateBitCast(latest_results_[node.immediate],
                                          llvm::FixedVectorType::get(frame.scalar_type(node.type), width()));
  body.values().define(&node, frame.each_slice([&](uint32_t slice) {
    llvm::Value* part =
        cpu::codegen::part_of(frame.ir, whole, slice * frame.slice_width, frame.slice_width, frame.slice_width);
    return node.type == cpu::lane::Type::boolean ? frame.to_flags(part) : part;
  }));
}

void HookEmitter::emit_fetch(BodyEmitter& body, const Node& node) {
  const llvm::SaveAndRestore outer_mask(mask_, active_lanes());
  Constant constant = {static_cast<uint32_t>(node.immediate >> 32), static_cast<uint32_t>(node.immediate)};
  const auto fetch = [&](llvm::Value* index) {
    constant.index = index;
    return fitted(hooks_.fetch_constant(*this, constant), ir().getInt32Ty(), "fetch_constant");
  };
  cpu::codegen::Values& values = body.values();
  const cpu::lane::Shape& shape = frame_->shapes[&node];
  Slices parts;
  for (uint32_t part = 0; part < values.part_count(shape, node.type); ++part) {
    if (shape.has_base()) {
      parts.push_back(fetch(values.first(node.operands[0], part)));
      continue;
    }
    llvm::Value* indices = values.slice(node.operands[0], part);
    parts.push_back(indices);
    for (uint64_t lane = 0; lane < frame_->slice_width; ++lane) {
      llvm::Value* word = fetch(ir().CreateExtractElement(indices, lane));
      parts.back() = ir().CreateInsertElement(parts.back(), word, lane);
    }
  }
  values.define(&node, parts);
}

Values HookEmitter::visit(const Site& site, std::vector<Values> operands) {
  switch (site.kind) {
    case Site::Kind::action: return run_action(site, std::move(operands));
    case Site::Kind::input: return load_input(site.port);
    case Site::Kind::output: return store_output(site.port, operands), Values();
    case Site::Kind::is_live: return {scope_.is_live};
    case Site::Kind::operand:
      return fitted((*scope_.operands)[site.operand], types_for(site.results),
                    fmt::format("operand {} of a call", site.operand));
    case Site::Kind::results: return keep_results(operands.front()), Values();
  }
  LW_UNREACHABLE();
}

Values HookEmitter::run_action(const Site& site, std::vector<Values> operands) {
  Call call = site.call;
  call.operands = std::move(operands);
  call.results = types_for(site.results);

  const llvm::SaveAndRestore outer_site(running_, &site);
  Names::node_type entered = unentered_.extract(call.opcode);
  Values given = hooks_.actions.at(call.opcode)(*this, call);
  unentered_.insert(std::move(entered));

  const size_t count = given.size();
  if (site.repeats && count != 0 && call.results.size() % count == 0) {
    while (given.size() < call.results.size()) given.push_back(given[given.size() - count]);
  }
  return fitted(std::move(given), call.results, "the action of " + call.opcode);
}

Values HookEmitter::load_input(const Port& port) {
  const Channels given = hooks_.load_input(*this, port);
  llvm::Type* type = lanes_of(ir().getFloatTy());
  Values values;
  for (uint32_t channel = 0; channel < given.size(); ++channel) {
    const bool is_used = (port.channels >> channel & 1) != 0;
    values.push_back(is_used ? fitted(given[channel], type, "load_input") : llvm::Constant::getNullValue(type));
  }
  return values;
}

void HookEmitter::store_output(const Port& port, const std::vector<Values>& words) {
  Channels channels = {};
  auto next = words.begin();
  for (uint32_t channel = 0; channel < channels.size(); ++channel) {
    if ((port.channels >> channel & 1) != 0) channels[channel] = (next++)->front();
  }
  hooks_.store_output(*this, port, channels);
}

// They are made in a block that is passed over if no lane is active.
void HookEmitter::keep_results(const Values& results) {
  for (llvm::Value* result : results) {
    scope_.results.push_back(llvm::cast<llvm::AllocaInst>(frame_->variable(result->getType())));
    ir().CreateStore(result, scope_.results.back());
  }
}

bool HookEmitter::is_like_running(const Call& call) {
  const auto is_like = [&](const Values& values, const Scalars& scalars) {
    return std::ranges::equal(values, types_for(scalars), {}, &llvm::Value::getType);
  };
  return running_ != nullptr && running_->call.opcode == call.opcode && call.results == types_for(running_->results) &&
         std::ranges::equal(call.operands, running_->operands, is_like);
}

const Plan* HookEmitter::stock_plan(const Call& call) {
  StockCall wanted = {.opcode = call.opcode, .literals = call.literals, .replaced = unentered_};
  for (const Values& operand : call.operands) {
    if (operand.empty() || llvm::is_contained(operand, nullptr))
      return fail(fmt::format("an operand of {} has no value", call.opcode)), nullptr;
    wanted.operands.push_back({Form::of(operand.front()->getType(), operand.size()), constant_in(operand)});
  }
  if (!call.results.empty()) {
    wanted.result = Form::of(call.results.front(), call.results.size());
  } else if (!wanted.operands.empty()) {
    wanted.result = wanted.operands.back().form;
  }
  // Values do not show a matrix or a struct, but the instruction whose action is running does.
  if (is_like_running(call)) {
    for (size_t index = 0; index < call.operands.size(); ++index)
      wanted.operands[index].form = running_->operand_forms[index];
    wanted.result = running_->result_form;
  }

  if (const auto known = stock_plans_.find(wanted); known != stock_plans_.end()) return &known->second;
  Result<Plan> plan = plan_of(wanted, plan_.interface.stage, settings_);
  if (!plan) return fail(plan.error().diagnostics.front().message), nullptr;
  return &stock_plans_.emplace(std::move(wanted), std::move(*plan)).first->second;
}

Values HookEmitter::emit(const Call& call) {
  const Plan* plan = error_ ? nullptr : stock_plan(call);
  Values results;
  if (plan == nullptr) {
    results.resize(std::max<size_t>(call.results.size(), 1), llvm::PoisonValue::get(lanes_of(ir().getFloatTy())));
    return results;
  }

  const llvm::SaveAndRestore outer_scope(scope_, Scope{plan, mask_, &call.operands});
  frame_->nest(plan->kernel, [&](Frame& inner) {
    const llvm::SaveAndRestore outer_frame(frame_, &inner);
    BodyEmitter body(inner, table_);
    body.emit_prologue();
    body.emit_body(plan->kernel.body);
  });
  for (llvm::AllocaInst* kept : scope_.results) results.push_back(ir().CreateLoad(kept->getAllocatedType(), kept));
  return results;
}

void HookEmitter::fail(std::string message) {
  if (!error_) error_ = NewError(Failure::bad_input, place_, std::move(message));
}

llvm::Type* HookEmitter::lanes_of(llvm::Type* scalar) const {
  return width() == 1 ? scalar : llvm::FixedVectorType::get(scalar, width());
}

llvm::Type* HookEmitter::type_for(spirv::ScalarType scalar) {
  if (scalar.kind == spirv::ScalarKind::boolean) return ir().getInt1Ty();
  if (scalar.kind != spirv::ScalarKind::floating_point) return ir().getIntNTy(scalar.bits);
  return scalar.bits == 16 ? ir().getHalfTy() : scalar.bits == 32 ? ir().getFloatTy() : ir().getDoubleTy();
}

std::vector<llvm::Type*> HookEmitter::types_for(const Scalars& scalars) {
  std::vector<llvm::Type*> types;
  for (const spirv::ScalarType scalar : scalars) types.push_back(lanes_of(type_for(scalar)));
  return types;
}

llvm::Value* HookEmitter::joined(const Slices& slices, llvm::Type* type) {
  llvm::Value* whole = slices.size() == 1 ? slices.front() : llvm::concatenateVectors(ir(), slices);
  if (type->isIntOrIntVectorTy(1)) whole = frame_->to_bits(whole);
  return ir().CreateBitCast(width() == 1 ? ir().CreateExtractElement(whole, uint64_t{0}) : whole, type);
}

llvm::Value* HookEmitter::active_lanes() {
  return joined(frame_->each_slice([&](uint32_t slice) { return frame_->mask_of(slice); }), lanes_of(ir().getInt1Ty()));
}

llvm::Value* HookEmitter::fitted(llvm::Value* given, llvm::Type* type, std::string_view giver) {
  if (given != nullptr && type->isVectorTy() &&
      (given->getType()->isIntegerTy() || given->getType()->isFloatingPointTy()))
    given = ir().CreateVectorSplat(width(), given);
  const bool fits = given != nullptr && given->getType()->getScalarSizeInBits() == type->getScalarSizeInBits() &&
                    llvm::CastInst::isBitCastable(given->getType(), type);
  if (fits) return ir().CreateBitCast(given, type);
  fail(fmt::format("{} gives {}, where {} is needed", giver,
                   given != nullptr ? llvm::to_string(*given->getType()) : "null", llvm::to_string(*type)));
  return llvm::PoisonValue::get(type);
}

Values HookEmitter::fitted(Values given, const std::vector<llvm::Type*>& types, std::string_view giver) {
  if (given.size() != types.size())
    fail(fmt::format("{} gives {} values, and needs to give {}", giver, given.size(), types.size()));
  given.resize(types.size());
  for (size_t index = 0; index < given.size(); ++index) given[index] = fitted(given[index], types[index], giver);
  return given;
}

}  // namespace lanewise::codegen
