// A vertex or fragment shader as a compute shader, which reads and writes planes of words with one for each invocation.
// So a device that runs compute shaders can draw, and needs to know nothing of stages.
#pragma once

#include "runtime/draw.h"

namespace lanewise::raster {

// One word of an input or an output.
struct Port {
  enum class Mode : uint8_t {
    smooth,
    linear,
    flat,
    vertex0,  // the value at that vertex
    vertex1,
    vertex2,
  };
  // For interpolation at an offset o: (value + o . slopes) / (1 + o . weights).
  enum class Part : uint8_t { value, slope_x, slope_y, weight_x, weight_y };

  bool is(spv::BuiltIn which) const { return built_in == which; }

  spv::BuiltIn built_in = spv::BuiltIn::Max;  // if it has a location
  uint32_t location = 0;
  uint32_t word = 0;    // in the location, or in the built-in
  uint32_t source = 0;  // 1 for the second colour of a blend
  Mode mode = Mode::smooth;
  Part part = Part::value;
};

// Row y of workgroups belongs to worker y, and has planes of its own: those of the inputs, and then of the outputs.
// A fragment shader's invocations are quads: upper left, upper right, lower left, lower right. Its output
// HelperInvocation says which were discarded.
struct Stage {
  static constexpr uint32_t group_width = 64;
  static constexpr uint32_t lanes = 512;
  static constexpr uint32_t plane_words = lanes + 16;  // so that planes do not share the cache's sets
  static constexpr uint32_t most_workers = 1024;
  enum Binding : uint32_t { planes, counts };  // the second has a uvec4 for each worker, with its invocations in x

  static Result<Stage> of(const StageCode& code, spv::ExecutionModel model);

  spirv::Module written;  // specialised, and with only this entry point
  spirv::EntryPoint entry;
  spirv::Module kernel;
  uint32_t set = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  spirv::Id is_discarded = spirv::Id::none;
  bool has_side_effects = false;
  bool tests_early = false;
  bool sees_subgroups = false;
};

}  // namespace lanewise::raster
