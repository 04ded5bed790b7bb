// Settings of specialisation constants.
#pragma once

#include <map>

#include <lanewise/spirv/module.h>

#include "job/shader/request.h"

namespace lanewise::job {

// Removes the settings that name a specialisation constant or its SpecId, and gives their bits by SpecId.
Result<std::map<uint32_t, uint64_t>> take_specialization(const spirv::Module& module, std::vector<Setting>& settings);

}  // namespace lanewise::job
