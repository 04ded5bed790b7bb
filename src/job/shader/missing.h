// Finding what a shader wants and was not given.
#pragma once

#include "job/shader/interface.h"

namespace lanewise::job {

// Lists every field that the entry point's slots hold and that is neither filled nor an output. The members of a block
// that has an output start as zero, but a runtime array must always be named, because it needs a length.
Result<> check_nothing_missing(const Interface& interface, std::span<const Field> filled,
                               std::span<const Field> outputs);

}  // namespace lanewise::job
