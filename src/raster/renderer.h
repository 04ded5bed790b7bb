// Drawing, for a device that runs compute shaders on the CPU.
#pragma once

#include "runtime/draw.h"
#include "runtime/workers.h"

namespace lanewise::raster {

// The device and its workers must outlive the result. The fragment shader may be absent.
Result<std::unique_ptr<Renderer>> create_renderer(Device& device, Workers& workers, const StageCode& vertex,
                                                  const StageCode& fragment);

}  // namespace lanewise::raster
