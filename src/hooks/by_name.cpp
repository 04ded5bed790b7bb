// Hooks that call a function, which the embedder defines or links in later.
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/ScopedPrinter.h>

#include <lanewise/codegen.h>

#include "base/error.h"

namespace lanewise::codegen {
namespace {

std::vector<llvm::Type*> types_of(const Values& values) {
  std::vector<llvm::Type*> types;
  for (const llvm::Value* value : values) types.push_back(value->getType());
  return types;
}

llvm::Value* refuse_call(Emitter& emitter, llvm::Type* result, std::string message) {
  emitter.fail(std::move(message));
  return result->isVoidTy() ? nullptr : llvm::PoisonValue::get(result);
}

#if LLVM_VERSION_MAJOR >= 20
constexpr auto intrinsic_named = llvm::Intrinsic::lookupIntrinsicID;
constexpr llvm::Function* (*declare_intrinsic)(llvm::Module*, llvm::Intrinsic::ID,
                                               llvm::ArrayRef<llvm::Type*>) = llvm::Intrinsic::getOrInsertDeclaration;
#else
constexpr auto intrinsic_named = llvm::Function::lookupIntrinsicID;
constexpr auto declare_intrinsic = llvm::Intrinsic::getDeclaration;
#endif

// Null if the intrinsic has no form of that type.
llvm::Function* intrinsic(llvm::Module& module, llvm::Intrinsic::ID id, llvm::FunctionType* type) {
  llvm::SmallVector<llvm::Type*> overloads;
  if (!llvm::Intrinsic::getIntrinsicSignature(id, type, overloads)) return nullptr;
  return declare_intrinsic(&module, id, overloads);
}

llvm::Value* call_function(Emitter& emitter, const std::string& name, llvm::Type* result, const Values& arguments) {
  llvm::Module& module = *emitter.ir().GetInsertBlock()->getModule();
  auto* type = llvm::FunctionType::get(result, types_of(arguments), false);
  llvm::Function* function = nullptr;
  if (name.starts_with("llvm.")) {
    const llvm::Intrinsic::ID id = intrinsic_named(name);
    if (id == llvm::Intrinsic::not_intrinsic)
      return refuse_call(emitter, result, "LLVM has no intrinsic named " + name);
    function = intrinsic(module, id, type);
  } else {
    function = llvm::dyn_cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  }
  if (function != nullptr && function->getFunctionType() == type) return emitter.ir().CreateCall(function, arguments);
  return refuse_call(emitter, result, name + " cannot be called as " + llvm::to_string(*type));
}

llvm::Value* lane_bits(Emitter& emitter) {
  llvm::IRBuilderBase& ir = emitter.ir();
  return ir.CreateZExt(ir.CreateBitCast(emitter.mask(), ir.getIntNTy(emitter.width())), ir.getInt64Ty());
}

// Calls `use` with each channel of the port, and with the arguments that name it.
void for_each_channel(Emitter& emitter, const Port& port, llvm::function_ref<void(uint32_t, Values)> use) {
  if (port.interpolation >= Port::Interpolation::vertex0 || port.blend_source != 0)
    emitter.fail(
        fmt::format("'{}' shares its location with other values, so a name is not enough for a hook", port.name));
  llvm::IRBuilderBase& ir = emitter.ir();
  llvm::Value* lanes = lane_bits(emitter);
  llvm::Value* built_in = ir.getInt32(port.built_in ? static_cast<uint32_t>(*port.built_in) : UINT32_MAX);
  for (uint32_t channel = 0; channel < 4; ++channel) {
    if ((port.channels >> channel & 1) != 0)
      use(channel, {emitter.data(), emitter.position(), lanes, built_in, ir.getInt32(4 * port.index + channel)});
  }
}

}  // namespace

Action call_to(std::string function_or_intrinsic) {
  return [name = std::move(function_or_intrinsic)](Emitter& emitter, const Call& call) {
    Values arguments;
    for (const Values& operand : call.operands) llvm::append_range(arguments, operand);
    Values results;
    if (call.results.empty()) call_function(emitter, name, emitter.ir().getVoidTy(), arguments);
    for (llvm::Type* type : call.results) {
      Values own = arguments;
      if (call.results.size() > 1) own.push_back(emitter.ir().getInt32(results.size()));
      results.push_back(call_function(emitter, name, type, own));
    }
    return results;
  };
}

LoadInput load_with(std::string function) {
  return [name = std::move(function)](Emitter& emitter, const Port& port) {
    Channels channels = {};
    for_each_channel(emitter, port, [&](uint32_t channel, const Values& arguments) {
      channels[channel] = call_function(emitter, name, emitter.lanes_of(emitter.ir().getFloatTy()), arguments);
    });
    return channels;
  };
}

StoreOutput store_with(std::string function) {
  return [name = std::move(function)](Emitter& emitter, const Port& port, const Channels& channels) {
    llvm::IRBuilderBase& ir = emitter.ir();
    auto* store = llvm::BasicBlock::Create(ir.getContext(), "", ir.GetInsertBlock()->getParent());
    auto* done = llvm::BasicBlock::Create(ir.getContext(), "", ir.GetInsertBlock()->getParent());
    ir.CreateCondBr(ir.CreateIsNotNull(lane_bits(emitter)), store, done);
    ir.SetInsertPoint(store);
    for_each_channel(emitter, port, [&](uint32_t channel, Values arguments) {
      arguments.push_back(channels[channel]);
      call_function(emitter, name, ir.getVoidTy(), arguments);
    });
    ir.CreateBr(done);
    ir.SetInsertPoint(done);
  };
}

FetchConstant fetch_with(std::string function) {
  return [name = std::move(function)](Emitter& emitter, const Constant& constant) {
    llvm::IRBuilderBase& ir = emitter.ir();
    return call_function(emitter, name, ir.getFloatTy(),
                         {emitter.data(), ir.getInt32(constant.set), ir.getInt32(constant.binding), constant.index});
  };
}

}  // namespace lanewise::codegen
