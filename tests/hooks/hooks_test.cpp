#include <bit>
#include <cmath>
#include <numeric>

#include "hooks/embedder.h"

namespace lanewise::codegen {
namespace {

using enum spv::ExecutionModel;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t count = 37;  // it leaves a batch part full

std::string vertex_program(const std::string& code) {
  return "VERT\nDCL IN[0..2]\nDCL OUT[0], POSITION\nDCL OUT[1], GENERIC[5]\nDCL CONST[0..3]\nDCL TEMP[0]\nDCL "
         "ADDR[0]\n" +
         code + "\nEND\n";
}

// Gives ten times the first operand, plus the second.
Values tens_and_ones(Emitter& emitter, const Call& call) {
  llvm::IRBuilderBase& ir = emitter.ir();
  return {ir.CreateFAdd(ir.CreateFMul(call[0], llvm::ConstantFP::get(call[0]->getType(), 10)), call[1])};
}

using Hooked = Embedder;
INSTANTIATE_TEST_SUITE_P(Widths, Hooked, testing::Values(1, 4, 8, 32));

TEST_P(Hooked, RegistersAreLoadedAndStoredOnceEachForTheRangeGiven) {
  std::vector<std::string> seen;
  hooks.load_input = [&, stock = hooks.load_input](Emitter& emitter, const Port& port) {
    seen.push_back("in " + std::to_string(port.index));
    return stock(emitter, port);
  };
  hooks.store_output = [&, stock = hooks.store_output](Emitter& emitter, const Port& port, const Channels& channels) {
    seen.push_back(port.name + " " + std::to_string(port.index));
    stock(emitter, port, channels);
  };
  hooks.prologue = [&](Emitter&) { seen.emplace_back("prologue"); };
  hooks.epilogue = [&](Emitter&) { seen.emplace_back("epilogue"); };
  run(of_tgsi(vertex_program("ADD OUT[1], IN[2].wzyx, -CONST[1]")), 3, count);
  EXPECT_THAT(seen, ElementsAre("prologue", "in 0", "in 1", "in 2", "POSITION 0", "GENERIC5 1", "epilogue"));
  expect_output(4, [](uint32_t lane) { return input(11, lane) - 1004; }, 3, count);
  expect_output(7, [](uint32_t lane) { return input(8, lane) - 1007; }, 3, count);
}

TEST_P(Hooked, TheEpilogueMayExportWhatTheOtherHooksMade) {
  llvm::Value* plane = nullptr;
  llvm::Value* result = nullptr;
  hooks.prologue = [&](Emitter& emitter) { plane = place(emitter, offsetof(Planes, outputs), {}, 0); };
  hooks.store_output = [&](Emitter&, const Port&, const Channels& channels) { result = channels[1]; };
  hooks.epilogue = [&](Emitter& emitter) { store(emitter, plane, result); };
  run(of_tgsi(vertex_program("IF IN[0].xxxx\nMOV OUT[1], IN[1]\nENDIF")), 0, count);
  expect_output(0, [](uint32_t lane) { return lane == 0 ? 0 : input(5, lane); }, 0, count);
}

TEST_P(Hooked, AnIndirectConstantIsFetchedForEachLaneAndIsZeroOutOfRange) {
  run(of_tgsi(vertex_program("ARL ADDR[0].x, IN[0].xxxx\nMOV OUT[0], CONST[ADDR[0].x-1]")), 0, count);
  expect_output(2, [](uint32_t lane) { return lane >= 1 && lane <= 4 ? 1002 + 4 * (lane - 1) : 0; }, 0, count);
}

TEST_P(Hooked, AnActionGetsFetchedOperandsAndItsResultIsMaskedAndSaturated) {
  hooks.actions["MIN"] = tens_and_ones;
  run(of_tgsi(vertex_program("MIN OUT[0].y, -IN[0].wwww, |IN[1]|\nMIN_SAT OUT[1], IN[0], IN[0]")), 0, count);
  expect_output(0, [](uint32_t) { return 0; }, 0, count);
  expect_output(1, [](uint32_t lane) { return -10 * input(3, lane) + input(5, lane); }, 0, count);
  expect_output(4, [](uint32_t lane) { return lane == 0 ? 0 : 1; }, 0, count);
}

TEST_P(Hooked, StockActionsWorkThroughReplacedOnes) {
  hooks.actions["MUL"] = tens_and_ones;
  run(of_tgsi(vertex_program("MAD OUT[0], IN[0], IN[1], IN[2]")), 0, count);
  expect_output(0, [](uint32_t lane) { return 10 * input(0, lane) + input(4, lane) + input(8, lane); }, 0, count);
}

TEST_P(Hooked, AnActionCallsOnItsOwnStockActionAndOnOthers) {
  hooks.actions["MAX"] = tens_and_ones;
  hooks.actions["DP4"] = [](Emitter& emitter, const Call& call) {
    llvm::Value* dot = emitter.emit(call).front();
    llvm::Value* floor = emitter.apply("Floor", {emitter.apply("SQRT", {dot})});
    return Values{emitter.apply("OpFSub", {emitter.apply("MAX", {floor, call.operands[1][3]}), call[0]})};
  };
  run(of_tgsi(vertex_program("DP4 OUT[0], IN[0], IN[1]")), 0, count);
  const auto expected = [](uint32_t lane) {
    float dot = 0;
    for (uint32_t channel = 0; channel < 4; ++channel) dot += input(channel, lane) * input(4 + channel, lane);
    return 10 * std::floor(std::sqrt(dot)) + input(7, lane) - input(0, lane);
  };
  for (const uint32_t plane : {0, 3}) expect_output(plane, expected, 0, count);
}

TEST_P(Hooked, CallingOnTheStockActionChangesNoOpcode) {
  for (const char* opcode : {"LIT", "SIN", "SLT", "UP2H", "DFRACEXP", "D2F", "DADD", "IMUL_HI", "VOTE_ALL", "BALLOT"}) {
    const std::string name = opcode;
    const bool takes_two = name == "SLT" || name == "DADD" || name == "IMUL_HI";
    const std::string program = vertex_program("IF IN[0].xxxx\n" + name + (name == "DFRACEXP" ? " OUT[1]," : "") +
                                               " OUT[0], IN[0]" + (takes_two ? ", IN[1].wzyx" : "") + "\nENDIF");
    const auto bits_with = [&](const decltype(hooks.actions)& actions) {
      hooks.actions = actions;
      run(of_tgsi(program), 0, count);
      return std::bit_cast<std::array<uint32_t, sizeof planes.outputs / 4>>(planes.outputs);
    };
    const auto stock = bits_with({});
    planes.outputs = Planes().outputs;
    EXPECT_TRUE(bits_with({{name, [](Emitter& emitter, const Call& call) { return emitter.emit(call); }}}) == stock)
        << name;
  }
}

TEST_P(Hooked, StockActionsTakeMatricesStructsAndLiterals) {
  uint32_t wrapped = 0;
  for (const char* opcode : {"OpMatrixTimesVector", "OpVectorTimesScalar", "OpIAddCarry", "OpCompositeExtract",
                             "OpVectorShuffle", "OpGroupNonUniformFAdd"}) {
    hooks.actions[opcode] = [&, is_seen = false](Emitter& emitter, const Call& call) mutable {
      wrapped += !std::exchange(is_seen, true);
      return emitter.emit(call);
    };
  }
  run(of_glsl(Vertex, R"(#extension GL_KHR_shader_subgroup_arithmetic : require
                         layout(location = 0) in vec4 a; layout(location = 0) out vec4 b;
                         void main() {
                           uint carry;
                           uaddCarry(uint(a.x), -5u, carry);
                           b = vec4(mat2(1, 2, 3, 4) * a.yx * a.z, carry, subgroupExclusiveAdd(a.y - a.x));
                         })"),
      0, count);
  EXPECT_EQ(wrapped, hooks.actions.size());
  expect_output(1, [](uint32_t lane) { return (2 * input(1, lane) + 4 * input(0, lane)) * input(2, lane); }, 0, count);
  expect_output(2, [](uint32_t lane) { return lane >= 5; }, 0, count);
  expect_output(3, [&](uint32_t lane) { return 2 * (lane % options.width); }, 0, count);
}

TEST_P(Hooked, AReplacedLoadIsGivenTheOffsetOfEachScalar) {
  hooks.actions["OpLoad"] = [](Emitter& emitter, const Call& call) {
    return Values{emitter.apply("U2F", {call.operands[0][3]})};
  };
  run(of_glsl(Vertex, R"(layout(binding = 0, row_major) readonly buffer B { float first; mat2 m; };
                         layout(location = 0) out vec2 column; void main() { column = m[1]; })"),
      0, count);
  expect_output(0, [](uint32_t) { return 12; }, 0, count);
  expect_output(1, [](uint32_t) { return 20; }, 0, count);
}

TEST_P(Hooked, AnIntrinsicServesByItsName) {
  hooks.actions["OpFMul"] = call_to("llvm.copysign");
  run(of_glsl(Vertex, R"(layout(location = 1) in vec3 a; layout(location = 2) out vec3 b;
                         void main() { b = a * vec3(-2, 3, -4); })"),
      0, count);
  expect_output(8, [](uint32_t lane) { return -input(4, lane); }, 0, count);
  expect_output(9, [](uint32_t lane) { return input(5, lane); }, 0, count);
  expect_output(11, [](uint32_t) { return untouched; }, 0, count);
}

TEST_P(Hooked, ATextureOpcodeIsGivenItsSamplerTargetAndOffsets) {
  Call seen;
  hooks.actions["TXL"] = [&](Emitter& emitter, const Call& call) {
    seen = call;
    const auto number = [&](llvm::Value* value) { return emitter.apply("I2F", {value}); };
    return Values{call.operands[0][3], number(call[1]), number(call.operands[2][1]), call[0]};
  };
  run(of_tgsi(vertex_program("DCL SAMP[3]\nIMM INT32 {1, -2, 0, 0}\nTXL OUT[0], IN[1], SAMP[3], 2D, IMM[0].xyz")), 0,
      count);
  EXPECT_EQ(seen.file + " " + seen.target, "SAMP 2D");
  expect_output(0, [](uint32_t lane) { return input(7, lane); }, 0, count);
  expect_output(1, [](uint32_t) { return 3; }, 0, count);
  expect_output(2, [](uint32_t) { return -2; }, 0, count);
}

TEST_P(Hooked, AFragmentIsSampledByTheEmbedderAndItsDiscardsAreMasked) {
  hooks.actions["OpImageSampleImplicitLod"] = [](Emitter& emitter, const Call& call) {
    const auto number = [&](size_t word) { return emitter.apply("U2F", {call.operands[0][word]}); };
    return Values{number(0), number(1), number(2), call.operands[1][1]};
  };
  run(of_glsl(Fragment, R"(layout(set = 2, binding = 5) uniform sampler2D t[3];
                           layout(push_constant) uniform P { float a, limit; };
                           layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
                           void main() { if (uv.x + 990 > limit) discard; color = texture(t[1], uv); })"),
      0, count);
  for (const auto& [plane, value] : {std::pair(0, 2), {1, 5}, {2, 1}})
    expect_output(plane, [number = value](uint32_t) { return number; }, 0, 12);
  expect_output(3, [](uint32_t lane) { return input(1, lane); }, 0, 12);
}

TEST_P(Hooked, DerivativesNeedQuads) {
  auto translation = of_glsl(Fragment, R"(layout(location = 0) out vec2 slope;
                                          void main() { slope = vec2(dFdx(gl_FragCoord.x), dFdy(gl_FragCoord.x)); })");
  if (options.width == 1) {
    EXPECT_THAT(fault_in(translation), HasSubstr("a derivative needs a width of 4 or more"));
    return;
  }
  run(std::move(translation), 0, 36);
  expect_output(0, [](uint32_t) { return 1; }, 0, 36);
  expect_output(1, [](uint32_t) { return 2; }, 0, 36);
}

TEST_P(Hooked, AComputeShaderKeepsItsBuffersAndBarriers) {
  hooks.actions["OpFMul"] = tens_and_ones;
  hooks.fetch_constant = {};
  std::vector<float> values(120);
  std::iota(values.begin(), values.end(), 0);
  std::array<float, 2> factor = {3};
  run(of_glsl(GLCompute, R"(layout(local_size_x = 40) in; shared float s[40];
                            layout(binding = 0) buffer B { float v[]; }; layout(binding = 1) uniform U { float k; };
                            void main() {
                              uint i = gl_LocalInvocationID.x;
                              s[i] = v[gl_GlobalInvocationID.x] * k;
                              barrier();
                              v[gl_GlobalInvocationID.x] = s[39 - i];
                            })"),
      1, 3,
      {.buffers = {{0, 0, as_writable_bytes(std::span(values))}, {0, 1, as_writable_bytes(std::span(factor))}},
       .workgroups = {3, 1, 1}});
  for (uint32_t at = 0; at < values.size(); ++at) {
    const uint32_t mirrored = at / 40 * 40 + 39 - at % 40;
    ASSERT_EQ(values[at], at < 40 ? at : 10 * mirrored + 3) << at;
  }
}

TEST_P(Hooked, AReplacedStoreIsGivenItsPlaceAndOnlyTheLanesThatGetThere) {
  hooks.actions["OpStore"] = [](Emitter& emitter, const Call& call) {
    llvm::IRBuilderBase& ir = emitter.ir();
    const auto in_lane = [&](llvm::Value* value, uint32_t lane) {
      return emitter.width() == 1 ? value : ir.CreateExtractElement(value, lane);
    };
    llvm::Value* outputs = ir.CreatePtrAdd(emitter.data(), ir.getInt64(offsetof(Planes, outputs)));
    for (uint32_t lane = 0; lane < emitter.width(); ++lane) {
      llvm::Value* offset = ir.CreateSelect(in_lane(emitter.mask(), lane), in_lane(call.operands[0][3], lane),
                                            ir.getInt32(sizeof(Planes::Plane)));
      ir.CreateStore(in_lane(call[1], lane), ir.CreatePtrAdd(outputs, offset));
    }
    return Values();
  };
  run(of_glsl(GLCompute, R"(layout(local_size_x = 64) in; layout(binding = 0) buffer B { float first, v[]; };
                            void main() {
                              uint i = gl_LocalInvocationID.x;
                              if (i >= 50) return;
                              barrier();
                              v[i] = float(i);
                              barrier();
                            })"),
      0, 1);
  expect_output(0, [](uint32_t lane) { return lane - 1; }, 1, 51);
}

TEST_P(Hooked, NarrowAndWideConstantsComeFromTheirWords) {
  const auto words = std::bit_cast<std::array<float, 2>>(0.625);
  planes.constants = {std::bit_cast<float>(0x00070005), 0, words[0], words[1]};
  run(of_glsl(Vertex, R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
                         layout(binding = 0) uniform U { uint16_t low, high; double wide; };
                         layout(location = 0) out vec3 o; void main() { o = vec3(low, high, wide); })"),
      0, count);
  for (const auto& [plane, value] : {std::pair(0, 5.F), {1, 7.F}, {2, 0.625F}})
    expect_output(plane, [number = value](uint32_t) { return number; }, 0, count);
}

TEST_P(Hooked, GenericCodeCallsTheDefaultFunctionsAndNamesNoCpu) {
  hooks = {};
  options.target = "generic";
  const auto translation = of_tgsi(vertex_program("RSQ OUT[0], IN[0]"));
  ASSERT_EQ(fault_in(translation), "");
  std::string text;
  llvm::raw_string_ostream(text) << *translation->module;
  EXPECT_THAT(text, testing::AllOf(HasSubstr("@lanewise_load_input("), HasSubstr("@lanewise_store_output("),
                                   Not(HasSubstr("x86"))));
  EXPECT_EQ(translation->inputs.size(), 3);
}

using Misused = Embedder;
INSTANTIATE_TEST_SUITE_P(Widths, Misused, testing::Values(4));

TEST_P(Misused, AWrongActionIsNamedAtItsInstruction) {
  const auto calling = [](const char* opcode, size_t operands) {
    return [=](Emitter& emitter, const Call& call) { return Values{emitter.apply(opcode, Values(operands, call[0]))}; };
  };
  const std::vector<std::pair<Action, std::string>> cases = {
      {[](Emitter&, const Call&) { return Values(); }, "the action of ADD gives 0 values"},
      {[](Emitter& emitter, const Call&) { return Values{emitter.ir().getInt64(1)}; }, "where <4 x float> is needed"},
      {[](Emitter& emitter, const Call& call) { return emitter.fail("no adder"), call.operands[0]; }, "no adder"},
      {call_to("llvm.nothing"), "LLVM has no intrinsic named llvm.nothing"},
      {call_to("llvm.sqrt"), "llvm.sqrt cannot be called as"},
      {calling("ADDITION", 2), "there is no opcode named 'ADDITION'"},
      {calling("MAD", 2), "MAD takes 3 operands, and is given 2"},
      {calling("DP4", 2), "gives 1 values, and needs to give 4"},
      {calling("BARRIER", 0), "BARRIER cannot be called on"},
      {calling("OpIAdd", 2), "IAdd"}};
  for (const auto& [action, message] : cases) {
    hooks.actions["ADD"] = action;
    EXPECT_THAT(fault_in(of_tgsi(vertex_program("ADD OUT[0], IN[0], IN[1]"))),
                testing::AllOf(testing::StartsWith("t.tgsi:8:1: error: "), HasSubstr(message)));
  }
}

TEST_P(Misused, OnlyOperationsCanBeReplaced) {
  for (const char* name :
       {"IF", "ENDLOOP", "OpBranch", "OpPhi", "OpTypeInt", "OpAccessChain", "BARRIER", "OpControlBarrier"}) {
    hooks.actions = {{name, tens_and_ones}};
    EXPECT_THAT(fault_in(of_tgsi(vertex_program(""))), HasSubstr(std::string(name) + " has no action to replace"));
  }
  hooks.actions = {{"lrp", tens_and_ones}};
  EXPECT_THAT(fault_in(of_tgsi(vertex_program(""))), HasSubstr("there is no opcode named 'lrp'"));
}

TEST_P(Misused, WhatIsMissingIsNamed) {
  EXPECT_THAT(fault_in(of_tgsi(vertex_program("DCL SAMP[0]\nTXL OUT[0], IN[1], SAMP[0], 2D"))),
              testing::AllOf(testing::StartsWith("t.tgsi:9:"), HasSubstr("needs an action")));
  hooks.fetch_constant = {};
  const auto translation = of_tgsi(vertex_program("MOV OUT[0], CONST[0]"));
  ASSERT_EQ(fault_in(translation), "");
  EXPECT_THAT(Launch::create(*translation).error().to_string(), HasSubstr("at set 1, binding 0 is not bound"));
  options.width = 3;
  EXPECT_THAT(fault_in(of_tgsi(vertex_program(""))), HasSubstr("must be a power of two"));
}

}  // namespace
}  // namespace lanewise::codegen
