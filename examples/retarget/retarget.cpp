// An emulator's use of the code generation hooks: a TGSI shader reads this program's vertices and constants, writes its
// results here, and blends as the emulated chip does. Prints each vertex's position and colour.
#include <algorithm>
#include <cmath>
#include <iostream>

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>

#include <lanewise/codegen.h>

namespace {

namespace codegen = lanewise::codegen;
namespace orc = llvm::orc;

constexpr const char* program = R"(VERT
DCL IN[0..1]
DCL OUT[0], POSITION
DCL OUT[1], COLOR
DCL CONST[0..2]
MAD OUT[0], IN[0], CONST[0], CONST[1]
LRP OUT[1], IN[0].xxxx, IN[1], CONST[2]
END
)";

using Registers = std::array<float, 8>;  // two of four channels

struct Chip {
  std::array<Registers, 3> vertices = {
      {{0, 0, 0, 1, 1, 0, 0, 1}, {0.6F, 1, 0, 1, 0, 1, 0, 1}, {7, 2, 0, 1, 1, 1, 0, 1}}};
  std::array<float, 12> constants = {10, 10, 1, 1, -1, -1, 0, 0, 0, 0, 1, 1};
  std::array<Registers, 3> results = {};
};

float read_attribute(Chip* chip, uint32_t vertex, uint64_t /*lanes*/, int32_t /*built_in*/, uint32_t index) {
  return chip->vertices[vertex][index];
}

float read_constant(Chip* chip, uint32_t /*set*/, uint32_t /*binding*/, uint32_t index) {
  return chip->constants[index];
}

void write_result(Chip* chip, uint32_t vertex, uint64_t /*lanes*/, int32_t /*built_in*/, uint32_t index, float value) {
  chip->results[vertex][index] = value;
}

// The chip's weights are quarters from 0 to 1.
float blend(float weight, float a, float b) {
  return std::lerp(b, a, std::round(std::clamp(weight, 0.F, 1.F) * 4) / 4);
}

int report(const lanewise::Error& error) {
  std::cerr << error.to_string();
  return 1;
}

}  // namespace

int main() {
  codegen::Hooks hooks;
  hooks.load_input = codegen::load_with("read_attribute");
  hooks.fetch_constant = codegen::fetch_with("read_constant");
  hooks.store_output = codegen::store_with("write_result");
  hooks.actions["LRP"] = codegen::call_to("blend");

  auto context = std::make_unique<llvm::LLVMContext>();
  auto translation = codegen::translate_tgsi({"program.tgsi", program}, *context, hooks, {.width = 1});
  if (!translation) return report(translation.error());

  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const llvm::ExitOnError checked("retarget: ");
  const std::unique_ptr<orc::LLJIT> jit = checked(orc::LLJITBuilder().create());
  const auto offer = [&](const char* name, auto* function) {
    const orc::ExecutorSymbolDef symbol = {orc::ExecutorAddr::fromPtr(function), llvm::JITSymbolFlags::Exported};
    checked(jit->getMainJITDylib().define(orc::absoluteSymbols({{jit->mangleAndIntern(name), symbol}})));
  };
  offer("read_attribute", read_attribute);
  offer("read_constant", read_constant);
  offer("write_result", write_result);
  offer("blend", blend);
  checked(jit->addIRModule({std::move(translation->module), std::move(context)}));

  const auto launch = codegen::Launch::create(*translation);
  if (!launch) return report(launch.error());
  Chip chip;
  launch->run(checked(jit->lookup("shader")).toPtr<codegen::Function>(), 0, chip.vertices.size(), &chip);

  for (const Registers& vertex : chip.results) {
    for (const float& channel : vertex) std::cout << channel << (&channel == &vertex.back() ? '\n' : ' ');
  }
}
