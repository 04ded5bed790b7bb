// The kernels of a job's pipelines. Pipelines that differ only in what they bind share one.
#pragma once

#include <tuple>

#include "amber/script.h"
#include "job/amber/job.h"
#include "runtime/draw.h"

namespace lanewise::job {

class Kernels {
 public:
  // The job and the device must outlive this. `subgroup_size` is for pipelines that require none; 0 is the device's.
  Kernels(const Job& job, Device& device, uint32_t subgroup_size)
      : job_(job), device_(device), subgroup_size_(subgroup_size) {}

  Result<Kernel*> kernel_for(const amber::Pipeline& pipeline);
  Result<std::unique_ptr<Renderer>> renderer_for(const amber::Pipeline& pipeline);

 private:
  using Key = std::tuple<amber::Ref<amber::Shader>, std::string, std::map<uint32_t, uint64_t>, uint32_t>;

  const Job& job_;
  Device& device_;
  uint32_t subgroup_size_;
  std::map<Key, std::unique_ptr<Kernel>> built_;
};

}  // namespace lanewise::job
