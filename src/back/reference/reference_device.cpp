#include "back/reference/reference_device.h"

#include <lanewise/passes.h>

#include "back/reference/decoder.h"
#include "back/reference/machine.h"
#include "base/error.h"
#include "raster/renderer.h"
#include "runtime/features.h"

namespace lanewise::reference {
namespace {

class OneRow : public RowRunner {
 public:
  using Run = std::function<Result<>(const Dispatch&)>;

  OneRow(Run run_groups, Dispatch dispatch) : run_groups_(std::move(run_groups)), dispatch_(std::move(dispatch)) {
    LW_ASSERT(dispatch_.groups[1] == 1);
  }

  void run(uint32_t /*row*/, uint32_t groups) override {
    dispatch_.groups[0] = groups;
    if (outcome_) outcome_ = run_groups_(dispatch_);
  }
  Result<> outcome() const override { return outcome_; }

 private:
  Run run_groups_;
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
    if (tool_ == nullptr) {
      return std::make_unique<OneRow>([this, &bindings](const Dispatch& row) { return dispatch(bindings, row); },
                                      request);
    }
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    const std::shared_ptr<Tool::Launch> launch = tool_->open(program_, bindings, request.stage);
    return std::make_unique<OneRow>([launch](const Dispatch& row) { return launch->run(row); }, request);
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
  LW_TRY(check_subgroup_size(subgroup_size));
  Program program = {.module = module.clone(), .subgroup_size = subgroup_size};
  const spirv::Id entry = LW_TRY(spirv::find_entry_point(module, options.entry)).function;
  LW_TRY(passes::specialize(program.module, options.specialization, entry));
  program.entry = LW_TRY(spirv::find_entry_point(program.module, options.entry));
  LW_TRY(check_features(program.module, program.entry, "reference"));
  LW_TRY(decode(program));
  return program;
}

}  // namespace lanewise::reference
