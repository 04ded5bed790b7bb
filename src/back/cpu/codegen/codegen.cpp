// The functions around a kernel: their signature, the loop over tiles, and the choice of a version for each tile.
#include "back/cpu/codegen/codegen.h"

#include <llvm/IR/Module.h>

#include "back/cpu/abi.h"
#include "back/cpu/codegen/body.h"

namespace lanewise::cpu::codegen {
namespace {

// A tile's coordinates. It divides once, and then counts with carries.
class TileCursor {
 public:
  TileCursor(Frame& frame, llvm::Value* number) : frame_(frame), ir_(frame.ir) {
    for (size_t axis = 0; axis < 3; ++axis) {
      counts_[axis] = frame.argument(ir_.getInt32Ty(), offsetof(Arguments, tiles) + axis * sizeof(uint32_t));
      positions_[axis] = frame.variable(ir_.getInt32Ty());
      llvm::Value* count = ir_.CreateZExt(counts_[axis], ir_.getInt64Ty());
      llvm::Value* position = axis < 2 ? ir_.CreateURem(number, count) : number;
      ir_.CreateStore(ir_.CreateTrunc(position, ir_.getInt32Ty()), positions_[axis]);
      number = ir_.CreateUDiv(number, count);
    }
  }

  void enter() {
    for (size_t axis = 0; axis < 3; ++axis) frame_.tile[axis] = ir_.CreateLoad(ir_.getInt32Ty(), positions_[axis]);
  }

  llvm::Value* left_in_row() { return ir_.CreateSub(counts_[0], frame_.tile[0]); }

  // By no more than is left in the row.
  void advance(llvm::Value* step) {
    for (size_t axis = 0; axis < 3; ++axis) {
      llvm::Value* next = ir_.CreateAdd(frame_.tile[axis], step);
      llvm::Value* carry = ir_.CreateICmpEQ(next, counts_[axis]);
      ir_.CreateStore(ir_.CreateSelect(carry, ir_.getInt32(0), next), positions_[axis]);
      step = ir_.CreateZExt(carry, ir_.getInt32Ty());
    }
  }

 private:
  Frame& frame_;
  llvm::IRBuilder<>& ir_;
  std::array<llvm::Value*, 3> counts_ = {};
  std::array<llvm::Value*, 3> positions_ = {};
};

// Calls `step` with the number of a tile and how many of its row are left, until it has taken them all. It returns how
// many it takes. Both counts are i32s.
void for_all_tiles(Frame& frame, llvm::Function& function,
                   llvm::function_ref<llvm::Value*(llvm::Value* number, llvm::Value* left)> step) {
  llvm::IRBuilder<>& ir = frame.ir;
  llvm::Value* first = function.getArg(2);
  llvm::Value* end = function.getArg(3);
  llvm::Value* next = frame.variable(ir.getInt64Ty());
  llvm::BasicBlock* start = frame.new_block();
  llvm::BasicBlock* head = frame.new_block();
  llvm::BasicBlock* done = frame.new_block();
  ir.CreateCondBr(ir.CreateICmpULT(first, end), start, done);

  ir.SetInsertPoint(start);
  ir.CreateStore(first, next);
  TileCursor cursor(frame, first);
  ir.CreateBr(head);

  ir.SetInsertPoint(head);
  cursor.enter();
  llvm::Value* number = ir.CreateLoad(ir.getInt64Ty(), next);
  llvm::Value* left = ir.CreateBinaryIntrinsic(llvm::Intrinsic::umin, ir.CreateSub(end, number),
                                               ir.CreateZExt(cursor.left_in_row(), ir.getInt64Ty()));
  llvm::Value* taken = step(number, ir.CreateTrunc(left, ir.getInt32Ty()));
  if (frame.is_open()) {
    cursor.advance(taken);
    number = ir.CreateAdd(number, ir.CreateZExt(taken, ir.getInt64Ty()));
    ir.CreateStore(number, next);
    ir.CreateCondBr(ir.CreateICmpNE(number, end), head, done);
  }
  ir.SetInsertPoint(done);
}

// Cuts the range into stretches for one version or the other. It tests runs of tiles, which grow while they pass and
// shrink when they fail, so a row takes a few tests however long it is.
void define_chooser(const lane::Kernel& test, const Machine& machine, llvm::Function& function,
                    llvm::Function& interior, llvm::Function& general) {
  constexpr uint64_t growth = 8;
  // It runs so seldom that quick compiling is worth more than good code.
  function.addFnAttr(llvm::Attribute::OptimizeNone);
  function.addFnAttr(llvm::Attribute::NoInline);
  Frame frame(test, machine, function);
  llvm::IRBuilder<>& ir = frame.ir;
  BodyEmitter emitter(frame);
  emitter.emit_prologue();

  const auto variable = [&](llvm::Value* initial) {
    llvm::Value* place = frame.variable(initial->getType());
    ir.CreateStore(initial, place);
    return place;
  };
  const auto least = [&](llvm::Value* a, llvm::Value* b) {
    return ir.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
  };
  llvm::Value* longest_run = ir.getInt64(UINT32_MAX);
  llvm::Value* reach = variable(longest_run);
  llvm::Value* stretch_start = variable(function.getArg(2));
  llvm::Value* stretch_is_interior = variable(ir.getTrue());
  const auto end_stretch = [&](llvm::Value* end) {
    const auto call = [&](llvm::Function& version) {
      llvm::Value* start = ir.CreateLoad(ir.getInt64Ty(), stretch_start);
      ir.CreateCall(&version, {function.getArg(0), function.getArg(1), start, end});
      return Slices();
    };
    frame.either(
        ir.CreateLoad(ir.getInt1Ty(), stretch_is_interior), Odds::even, [&] { return call(interior); },
        [&] { return call(general); });
    ir.CreateStore(end, stretch_start);
  };

  for_all_tiles(frame, function, [&](llvm::Value* number, llvm::Value* left) {
    llvm::Value* rest = ir.CreateZExt(left, ir.getInt64Ty());
    llvm::Value* wanted = ir.CreateLoad(ir.getInt64Ty(), reach);
    llvm::Value* length = least(rest, wanted);
    llvm::Value* all_but_one = ir.CreateSub(length, ir.getInt64(1));
    frame.tile[lane::last_tile_in_run] = ir.CreateAdd(frame.tile[0], ir.CreateTrunc(all_but_one, ir.getInt32Ty()));
    llvm::Value* passes = emitter.emit_test();

    // Most often it is just the last tile of the row that fails.
    llvm::Value* shorter = ir.CreateSelect(ir.CreateICmpEQ(length, rest), all_but_one, ir.CreateLShr(length, 1));
    llvm::Value* is_single = ir.CreateIsNull(all_but_one);
    llvm::Value* longer = least(ir.CreateMul(wanted, ir.getInt64(growth)), longest_run);
    ir.CreateStore(ir.CreateSelect(passes, longer, ir.CreateSelect(is_single, length, shorter)), reach);

    llvm::Value* is_decided = ir.CreateOr(passes, is_single);
    llvm::Value* differs = ir.CreateXor(passes, ir.CreateLoad(ir.getInt1Ty(), stretch_is_interior));
    frame.when(ir.CreateAnd(is_decided, differs), Odds::even, [&] {
      end_stretch(number);
      ir.CreateStore(passes, stretch_is_interior);
    });
    return ir.CreateSelect(is_decided, ir.CreateTrunc(length, ir.getInt32Ty()), ir.getInt32(0));
  });
  end_stretch(function.getArg(3));
  ir.CreateRetVoid();
}

}  // namespace

llvm::Function* declare(llvm::Module& module, std::string_view name, const std::vector<llvm::Type*>& more_parameters) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::get(context, 0);
  llvm::Type* index = llvm::Type::getInt64Ty(context);
  std::vector<llvm::Type*> parameters = {pointer, pointer, index, index};
  llvm::append_range(parameters, more_parameters);
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addParamAttr(0, llvm::Attribute::NoAlias);
  function->addParamAttr(1, llvm::Attribute::NoAlias);
  function->addParamAttr(1, llvm::Attribute::getWithAlignment(context, llvm::Align(scratch_alignment)));
  function->addFnAttr("probe-stack", "inline-asm");
  return function;
}

uint64_t define(const lane::Kernel& kernel, const Machine& machine, llvm::Function& function, const Emission& table,
                Remarks* remarks) {
  Frame frame(kernel, machine, function);
  frame.remarks = remarks;
  BodyEmitter emitter(frame, table);
  emitter.emit_prologue();
  for_all_tiles(frame, function, [&](llvm::Value*, llvm::Value* left) { return emitter.emit_tiles(left); });
  emitter.emit_epilogue();
  frame.ir.CreateRetVoid();
  return frame.scratch_bytes();
}

uint64_t generate(const lane::Kernel& kernel, const Machine& machine, llvm::Module& module, std::string_view name,
                  Part part, Remarks* remarks) {
  if (kernel.interior == nullptr) return define(kernel, machine, *declare(module, name), Emission::stock(), remarks);

  const auto declare_version = [&](std::string_view which) {
    llvm::Function* version = declare(module, std::string(name).append(which));
    if (part == Part::whole) version->setLinkage(llvm::Function::InternalLinkage);
    return version;
  };
  if (part == Part::interior) return define(kernel.interior->code, machine, *declare_version(".interior"));

  llvm::Function* chooser = declare(module, name);
  llvm::Function* interior = declare_version(".interior");
  llvm::Function* general = declare_version(".general");
  define_chooser(kernel.interior->test, machine, *chooser, *interior, *general);
  const uint64_t scratch_bytes = define(kernel, machine, *general);
  if (part == Part::all_but_interior) return scratch_bytes;
  return std::max(scratch_bytes, define(kernel.interior->code, machine, *interior));
}

}  // namespace lanewise::cpu::codegen
