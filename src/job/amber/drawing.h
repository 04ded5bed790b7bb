// A graphics pipeline's RUN and CLEAR, on the job's buffers.
#pragma once

#include "job/amber/buffers.h"
#include "runtime/draw.h"

namespace lanewise::job {

struct PreparedDraw {
  Draw draw;
  Memory corners;  // of a rectangle or a grid
};

Result<PreparedDraw> prepare_draw(const amber::Graphics& graphics, const amber::Run& run,
                                  std::span<const JobBuffer> buffers);

struct ClearValues {
  std::array<double, 4> color = {};
  double depth = 1;
  uint32_t stencil = 0;
};

Result<> clear_targets(const amber::Graphics& graphics, const ClearValues& values, std::span<const JobBuffer> buffers);

}  // namespace lanewise::job
