// Emits a plan with the code generator's own table, in which the embedder's hooks take the opaque calls.
#pragma once

#include "back/cpu/codegen/body.h"
#include "hooks/stock.h"

namespace lanewise::codegen {

class HookEmitter final : public Emitter {
 public:
  HookEmitter(const Hooks& hooks, const Settings& settings, const Plan& plan, llvm::Function& function);

  // Gives the function its body, and returns how many bytes of scratch that needs.
  Result<uint64_t> define();

  llvm::IRBuilderBase& ir() override { return frame_->ir; }
  uint32_t width() const override { return settings_.width; }
  llvm::Type* lanes_of(llvm::Type* scalar) const override;
  llvm::Value* data() const override { return function_.getArg(4); }
  llvm::Value* mask() const override { return mask_; }
  llvm::Value* position(uint32_t axis) const override { return position_.at(axis); }
  Values emit(const Call& call) override;
  void fail(std::string message) override;

 private:
  using Frame = cpu::codegen::Frame;
  using Node = cpu::lane::Node;

  // The kernel that is being emitted: the shader's, or a stock action's.
  struct Scope {
    const Plan* plan = nullptr;
    llvm::Value* is_live = nullptr;
    const std::vector<Values>* operands = nullptr;
    std::vector<llvm::AllocaInst*> results = {};
  };

  uint64_t define_stage();
  void run_for_tile(const std::function<void(Emitter&)>& hook, Frame& frame);

  void emit_call(cpu::codegen::BodyEmitter& body, const Node& node);
  void emit_result(cpu::codegen::BodyEmitter& body, const Node& node);
  void emit_fetch(cpu::codegen::BodyEmitter& body, const Node& node);
  Values visit(const Site& site, std::vector<Values> operands);
  Values run_action(const Site& site, std::vector<Values> operands);
  Values load_input(const Port& port);
  void store_output(const Port& port, const std::vector<Values>& words);
  void keep_results(const Values& results);
  bool is_like_running(const Call& call);
  const Plan* stock_plan(const Call& call);

  llvm::Type* type_for(spirv::ScalarType scalar);
  std::vector<llvm::Type*> types_for(const Scalars& scalars);
  llvm::Value* joined(const cpu::codegen::Slices& slices, llvm::Type* type);
  llvm::Value* active_lanes();
  // What a hook gave, as the types that are needed.
  llvm::Value* fitted(llvm::Value* given, llvm::Type* type, std::string_view giver);
  Values fitted(Values given, const std::vector<llvm::Type*>& types, std::string_view giver);

  const Hooks& hooks_;
  const Settings& settings_;
  const Plan& plan_;
  llvm::Function& function_;
  cpu::codegen::Emission table_;

  Frame* frame_ = nullptr;
  Scope scope_;
  llvm::Value* mask_ = nullptr;
  std::array<llvm::Value*, 3> position_ = {};
  Values latest_results_;
  const Site* running_ = nullptr;  // of the innermost action
  Names unentered_;                // the replaced opcodes whose actions are not running
  std::map<StockCall, Plan> stock_plans_;
  Location place_;
  std::optional<Error> error_;
};

}  // namespace lanewise::codegen
