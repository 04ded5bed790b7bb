#include "back/cpu/host.h"

#include <bit>
#include <chrono>

#include "runtime/print_format.h"

namespace lanewise::cpu {
namespace {

// Among the operands of the OpExtInst. The values follow.
constexpr size_t format_operand = 2;

uint64_t steady_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::vector<PrintValue> blank_values(const spirv::Module& module, const spirv::Instruction& message) {
  std::vector<PrintValue> values;
  for (size_t index = format_operand + 1; index < message.operand_count(); ++index) {
    const spirv::Layout layout(module, module.at(message.id_operand(index)).type(), spirv::Packing::tight);
    PrintValue& value = values.emplace_back();
    value.components.resize(layout.element_count());
    spirv::for_each_element(layout, [&](const spirv::Element& element) { value.type = element.type; });
  }
  return values;
}

}  // namespace

Host HostServices::host() {
  const auto forward = [](void* self, uint32_t message, const uint64_t* words, uint32_t width, uint64_t lanes) {
    static_cast<HostServices*>(self)->print(spirv::Id{message}, words, width, lanes);
  };
  return {.context = this, .print = forward, .clock = steady_nanoseconds};
}

void HostServices::print(spirv::Id message, const uint64_t* words, uint32_t width, uint64_t lanes) {
  if (!dispatch_.print) return;
  const spirv::Instruction& instruction = module_.at(message);
  const std::string format = module_.at(instruction.id_operand(format_operand)).string_operand(0);
  std::vector<PrintValue> values = blank_values(module_, instruction);

  const std::lock_guard lock(printing_);
  for (; lanes != 0; lanes &= lanes - 1) {
    size_t at = std::countr_zero(lanes);
    for (PrintValue& value : values) {
      for (uint64_t& component : value.components) {
        component = words[at];
        at += width;
      }
    }
    dispatch_.print(format_print(format, values));
  }
}

}  // namespace lanewise::cpu
