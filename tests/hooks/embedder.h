// What the tests of the hooks share: an embedder that keeps its values in planes, and runs what it translates.
#pragma once

#include <gmock/gmock.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>

#include <lanewise/codegen.h>

#include "front/glsl/compile.h"

namespace lanewise::codegen {

constexpr uint32_t plane_lanes = 128;
constexpr float untouched = -77;

// Each plane has one channel of one port, for every invocation.
struct Planes {
  static constexpr uint32_t first_built_in = 16;
  using Plane = std::array<float, plane_lanes>;

  Planes() {
    for (Plane& plane : outputs) plane.fill(untouched);
  }

  std::array<Plane, 20> inputs = {};
  std::array<Plane, 20> outputs = {};
  std::array<float, 64> constants = {};
};

class Embedder : public testing::TestWithParam<uint32_t> {
 protected:
  Embedder() {
    hooks.load_input = [](Emitter& emitter, const Port& port) {
      Channels channels = {};
      for (uint32_t channel = 0; channel < 4; ++channel) {
        channels[channel] =
            emitter.ir().CreateAlignedLoad(emitter.lanes_of(emitter.ir().getFloatTy()),
                                           place(emitter, offsetof(Planes, inputs), port, channel), llvm::Align(4));
      }
      return channels;
    };
    hooks.store_output = [](Emitter& emitter, const Port& port, const Channels& channels) {
      for (uint32_t channel = 0; channel < 4; ++channel) {
        if (channels[channel] != nullptr)
          store(emitter, place(emitter, offsetof(Planes, outputs), port, channel), channels[channel]);
      }
    };
    hooks.fetch_constant = [](Emitter& emitter, const Constant& constant) {
      llvm::IRBuilderBase& ir = emitter.ir();
      llvm::Value* start = ir.CreatePtrAdd(emitter.data(), ir.getInt64(offsetof(Planes, constants)));
      return ir.CreateLoad(ir.getFloatTy(), ir.CreateGEP(ir.getFloatTy(), start, constant.index));
    };
    for (uint32_t plane = 0; plane < planes.inputs.size(); ++plane) {
      for (uint32_t lane = 0; lane < plane_lanes; ++lane) planes.inputs[plane][lane] = input(plane, lane);
    }
    for (uint32_t index = 0; index < planes.constants.size(); ++index)
      planes.constants[index] = 1000.F + static_cast<float>(index);
  }

  static float input(uint32_t plane, uint32_t lane) { return static_cast<float>(lane + 2 * plane); }

  static llvm::Value* place(Emitter& emitter, size_t planes_offset, const Port& port, uint32_t channel) {
    llvm::IRBuilderBase& ir = emitter.ir();
    const size_t plane = (port.built_in ? Planes::first_built_in : 4 * port.index) + channel;
    llvm::Value* start = ir.CreatePtrAdd(emitter.data(), ir.getInt64(planes_offset + plane * sizeof(Planes::Plane)));
    return ir.CreateGEP(ir.getFloatTy(), start, emitter.position(0));
  }

  // In the lanes of the mask.
  static void store(Emitter& emitter, llvm::Value* place, llvm::Value* value) {
    llvm::IRBuilderBase& ir = emitter.ir();
    llvm::Value* old = ir.CreateAlignedLoad(value->getType(), place, llvm::Align(4));
    ir.CreateAlignedStore(ir.CreateSelect(emitter.mask(), value, old), place, llvm::Align(4));
  }

  Result<Translation> of_tgsi(const std::string& text) {
    return translate_tgsi({"t.tgsi", text}, *context.getContext(), hooks, options);
  }

  Result<Translation> of_glsl(spv::ExecutionModel stage, const std::string& text) {
    const auto module =
        glsl::compile(std::make_shared<Source>(Source{"t.glsl", "#version 460\n" + text}), {.stage = stage});
    if (!module) return module.error();
    return translate(*module, *context.getContext(), hooks, options);
  }

  static std::string fault_in(const Result<Translation>& translation) {
    return translation ? "" : translation.error().to_string();
  }

  void run(Result<Translation> translation, uint64_t first, uint64_t end, const Resources& resources = {}) {
    ASSERT_EQ(fault_in(translation), "");
    const Result<Launch> launch = Launch::create(*translation, resources);
    ASSERT_TRUE(launch) << launch.error().to_string();
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    const auto jit = llvm::cantFail(llvm::orc::LLJITBuilder().create());
    llvm::cantFail(jit->addIRModule({std::move(translation->module), context}));
    launch->run(llvm::cantFail(jit->lookup(options.function)).toPtr<Function>(), first, end, &planes);
  }

  void expect_output(uint32_t plane, const std::function<float(uint32_t lane)>& expected, uint32_t first,
                     uint32_t end) {
    for (uint32_t lane = 0; lane < plane_lanes; ++lane) {
      ASSERT_EQ(planes.outputs[plane][lane], lane >= first && lane < end ? expected(lane) : untouched)
          << "plane " << plane << ", lane " << lane;
    }
  }

  llvm::orc::ThreadSafeContext context{std::make_unique<llvm::LLVMContext>()};
  Hooks hooks;
  Options options = {.width = GetParam()};
  Planes planes;
};

}  // namespace lanewise::codegen
