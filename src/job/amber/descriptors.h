// A pipeline's BIND lines as the runtime's bindings.
#pragma once

#include "job/amber/buffers.h"

namespace lanewise::job {

struct Descriptors {
  Bindings bindings;
  // What the bindings point at, besides the buffers.
  std::vector<std::unique_ptr<Image>> views;
  std::vector<std::unique_ptr<Sampler>> samplers;
};

Result<Descriptors> bind_pipeline(const amber::Script& script, const amber::Pipeline& pipeline,
                                  std::span<const JobBuffer> buffers);

}  // namespace lanewise::job
