// Drawing, for a device that runs compute shaders on the CPU.
#pragma once

#include "runtime/draw.h"
#include "runtime/workers.h"

namespace lanewise::raster {

// The device has one worker, and its kernels get Dispatch::stage.
struct Watch {
  std::optional<Pixel> first_pixel;
};

// The device and its workers must outlive the result. The fragment shader may be absent.
Result<std::unique_ptr<Renderer>> create_renderer(Device& device, Workers& workers, const StageCode& vertex,
                                                  const StageCode& fragment, std::optional<Watch> watch = {});

}  // namespace lanewise::raster
