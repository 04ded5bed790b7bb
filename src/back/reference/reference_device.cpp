#include "back/reference/reference_device.h"

#include <bit>

#include <lanewise/passes.h>

#include "back/reference/decoder.h"
#include "back/reference/machine.h"
#include "base/error.h"
#include "raster/renderer.h"
#include "runtime/features.h"

namespace lanewise::reference {
namespace {

class ToolRows : public RowRunner {
 public:
  ToolRows(std::unique_ptr<Tool::Launch> launch, Dispatch dispatch)
      : launch_(std::move(launch)), dispatch_(std::move(dispatch)) {}

  void run(uint32_t /*row*/, uint32_t groups) override {
    dispatch_.groups[0] = groups;
    if (outcome_) outcome_ = launch_->run(dispatch_);
  }
  Result<> outcome() const override { return outcome_; }

 private:
  std::unique_ptr<Tool::Launch> launch_;
  Dispatch dispatch_;
  Result<> outcome_;
};

class ReferenceKernel : public Kernel {
 public:
  ReferenceKernel(Program program, Tool* tool)
      : program_(std::make_shared<const Program>(std::move(program))), tool_(tool) {}

  const spirv::Module& module() const override { return program_->module; }
  const spirv::EntryPoint& entry_point() const override { return program_->entry; }

  Result<> dispatch(const Bindings& bindings, const Dispatch& request) override {
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    if (tool_ != nullptr) return tool_->open(program_, bindings, nullptr)->run(request);
    return Machine(*program_, bindings, request).run_all();
  }

  Result<std::unique_ptr<RowRunner>> open_rows(const Bindings& bindings, const Dispatch& request) override {
    if (tool_ == nullptr) return Kernel::open_rows(bindings, request);
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    return std::make_unique<ToolRows>(tool_->open(program_, bindings, request.stage), request);
  }

 private:
  std::shared_ptr<const Program> program_;
  Tool* tool_;
};

class ReferenceDevice : public Device {
 public:
  ReferenceDevice(uint32_t subgroup_size, Tool* tool) : subgroup_size_(subgroup_size), tool_(tool) {}

  std::string name() const override { return "reference"; }
  std::string description() const override { return "a deterministic interpreter, on 1 thread"; }

  SubgroupSizes subgroup_sizes() const override { return {.usual = subgroup_size_}; }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override {
    KernelOptions settled = options;
    if (settled.subgroup_size == 0) settled.subgroup_size = subgroup_size_;
    return std::make_unique<ReferenceKernel>(LW_TRY(prepare(module, settled)), tool_);
  }

  Result<std::unique_ptr<Renderer>> create_renderer(const StageCode& vertex, const StageCode& fragment) override {
    if (tool_ == nullptr) return raster::create_renderer(*this, workers_, vertex, fragment);
    return raster::create_renderer(*this, workers_, vertex, fragment, raster::Watch{tool_->first_pixel()});
  }

 private:
  uint32_t subgroup_size_;
  Tool* tool_;
  Workers workers_{1};
};

}  // namespace

Result<std::unique_ptr<Device>> create_device(const DeviceOptions& options, Tool* tool) {
  return std::make_unique<ReferenceDevice>(options.subgroup_size, tool);
}

Result<Program> prepare(const spirv::Module& module, const KernelOptions& options) {
  const uint32_t subgroup_size = options.subgroup_size != 0 ? options.subgroup_size : DeviceOptions().subgroup_size;
  if (!std::has_single_bit(subgroup_size) || subgroup_size > most_lanes) {
    return unsupported({}, "the subgroup size is {}, but must be a power of two up to {}", subgroup_size, most_lanes);
  }
  Program program = {.module = module.clone(), .subgroup_size = subgroup_size};
  const spirv::Id entry = LW_TRY(spirv::find_entry_point(module, options.entry)).function;
  LW_TRY(passes::specialize(program.module, options.specialization, entry));
  program.entry = LW_TRY(spirv::find_entry_point(program.module, options.entry));
  LW_TRY(check_features(program.module, program.entry, "reference"));
  LW_TRY(decode(program));
  return program;
}

}  // namespace lanewise::reference
