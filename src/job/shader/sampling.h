// How an image is sampled when a shader runs alone: the default, and the words that --set changes it with.
#pragma once

#include "job/shader/interface.h"
#include "job/shader/request.h"
#include "runtime/resources.h"

namespace lanewise::job {

struct Sampling {
  Sampler sampler;
  bool wants_mipmaps = false;
};

// Linear and clamped to the edge, but nearest for integers, which cannot be filtered.
Sampling default_sampling(const Interface& interface, const Slot& slot);

// Errors have no location.
Result<> change_sampling(Sampling& sampling, const Slot& slot, const Setting& setting);

}  // namespace lanewise::job
