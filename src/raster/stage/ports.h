// The scalars of a shader's inputs and outputs, and where each comes from or goes.
#pragma once

#include "raster/stage/stage.h"

namespace lanewise::raster {

// One of 64 bits has two ports, of which this is the first.
struct Leaf {
  spirv::Id variable = spirv::Id::none;
  std::vector<uint32_t> path;
  spirv::Id type = spirv::Id::none;
  Port port;
};

Result<std::vector<Leaf>> leaves_of(const spirv::Module& module, spv::StorageClass storage);

}  // namespace lanewise::raster
