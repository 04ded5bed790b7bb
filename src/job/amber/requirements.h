// The Vulkan features, properties and extensions that a job may ask for.
#pragma once

#include "amber/script.h"

namespace lanewise::job {

// Fails with Failure::unsupported at the first that Lanewise does not offer. A device may still refuse an instruction.
Result<> check_requirements(const amber::Script& script);

}  // namespace lanewise::job
