// Finds barriers that only part of a workgroup reaches.
#pragma once

#include "check/reporter.h"

namespace lanewise::check {

// For a workgroup that is about to leave a barrier. False if it has diverged.
bool check_barrier(Reporter& reporter, const reference::AddressSpace& memory, const reference::Workgroup& group);

}  // namespace lanewise::check
