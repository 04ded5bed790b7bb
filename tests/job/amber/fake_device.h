// A device that records what it is asked to do, and jobs written inside tests.
#pragma once

#include "base/files.h"
#include "job/amber/job.h"
#include "support/results.h"

namespace lanewise::test {

class FakeDevice : public Device {
 public:
  std::vector<KernelOptions> kernels;
  std::vector<std::array<uint32_t, 3>> dispatches;
  std::function<void(const Bindings&)> on_dispatch = [](const Bindings&) {};

  std::string name() const override { return "fake"; }
  std::string description() const override { return "a fake"; }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override {
    kernels.push_back(options);
    return std::make_unique<FakeKernel>(*this, module, must(spirv::find_entry_point(module, options.entry)));
  }

 private:
  class FakeKernel : public Kernel {
   public:
    FakeKernel(FakeDevice& device, const spirv::Module& module, spirv::EntryPoint entry)
        : device_(device), module_(module), entry_(std::move(entry)) {}

    const spirv::Module& module() const override { return module_; }
    const spirv::EntryPoint& entry_point() const override { return entry_; }

    Result<> dispatch(const Bindings& bindings, const Dispatch& dispatch) override {
      device_.dispatches.push_back(dispatch.groups);
      device_.on_dispatch(bindings);
      return {};
    }

   private:
    FakeDevice& device_;
    const spirv::Module& module_;
    spirv::EntryPoint entry_;
  };
};

// The text starts on line 2.
inline Result<job::Job> job_of(const std::string& text, const std::filesystem::path& folder = {},
                               const job::JobOptions& options = {}) {
  return job::load_job(make_source("job", "#!amber\n" + text), folder, options);
}

inline Result<job::RunSummary> run_text(const std::string& text, const std::filesystem::path& folder = {}) {
  FakeDevice device;
  return job::run_job(must(job_of(text, folder)), device);
}

}  // namespace lanewise::test
