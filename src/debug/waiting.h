// Whether a workgroup can run before those that precede it.
#pragma once

#include "back/reference/program.h"
#include "runtime/device.h"

namespace lanewise::debug {

// It tries, and leaves memory as it was. A workgroup waits if it keeps reading one value from coherent memory.
bool waits_on_another(const reference::Program& program, const Bindings& bindings,
                      const std::array<uint32_t, 3>& groups, const std::array<uint32_t, 3>& id);

}  // namespace lanewise::debug
