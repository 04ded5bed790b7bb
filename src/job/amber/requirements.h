// The Vulkan features, properties and extensions that a job may ask for.
#pragma once

#include "amber/script.h"
#include "runtime/device.h"

namespace lanewise::job {

// Fails with Failure::unsupported at the first that Lanewise does not offer. A device may still refuse an instruction.
Result<> check_requirements(const amber::Script& script);

// Asks the device for each, by its name in Vulkan.
Result<> require_all(const amber::Script& script, Device& device);

}  // namespace lanewise::job
