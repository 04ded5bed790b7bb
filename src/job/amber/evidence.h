// Pictures that show why an expectation about an image failed.
#pragma once

#include "job/amber/buffers.h"

namespace lanewise::job {

// Saves the image as it is, and a difference: the wrong pixels red, the more so the further off, on a faded copy.
// The error gains a note that names them. It does nothing for a buffer that is no image.
void add_pictures(Error& miss, const amber::Command& command, std::span<const JobBuffer> buffers,
                  const RunOptions& options);

}  // namespace lanewise::job
