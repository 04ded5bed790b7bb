#include "api/host_device.h"

#include <lanewise/spirv/control_flow.h>

#include "api/devices.h"
#include "base/error.h"
#include "spirv/script_abi.h"

namespace lanewise {
namespace {

bool is_worth_compiling(const spirv::Module& module, spirv::Id entry) {
  bool loops = false;
  for (const spirv::Id function : spirv::call_tree(module, entry)) {
    for (const spirv::Block& block : module.function(function).blocks()) {
      for (const spirv::Instruction& each : block.instructions()) {
        loops |= each.opcode() == spv::Op::OpLoopMerge;
        if (each.opcode() == spv::Op::OpExtInst &&
            module.at(each.id_operand(0)).string_operand(0) == script::host_instructions)
          return false;
      }
    }
  }
  return loops;
}

class HostDevice : public Device {
 public:
  explicit HostDevice(Device& interpreter) : interpreter_(interpreter) {}
  HostDevice(std::unique_ptr<Device> interpreter, std::unique_ptr<Device> compiler)
      : interpreter_(*interpreter), own_interpreter_(std::move(interpreter)), compiler_(std::move(compiler)) {}

  std::string name() const override { return "host"; }
  std::string description() const override { return "one thread of the CPU"; }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override {
    const spirv::Id entry = LW_TRY(spirv::find_entry_point(module, options.entry)).function;
    return (compiler_ && is_worth_compiling(module, entry) ? *compiler_ : interpreter_).create_kernel(module, options);
  }

 private:
  Device& interpreter_;
  std::unique_ptr<Device> own_interpreter_;
  std::unique_ptr<Device> compiler_;
};

}  // namespace

Result<std::unique_ptr<Device>> open_host_device(Device& for_kernels) {
  if (for_kernels.name() == "reference") return std::make_unique<HostDevice>(for_kernels);
  const DeviceOptions alone = {.subgroup_size = 1, .threads = 1};
  std::unique_ptr<Device> interpreter = LW_TRY(open_device("reference", alone));
  return std::make_unique<HostDevice>(std::move(interpreter), LW_TRY(open_device("cpu", alone)));
}

}  // namespace lanewise
