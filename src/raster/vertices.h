// Fetching vertices, and running the vertex shader on them.
#pragma once

#include "raster/planes.h"
#include "runtime/workers.h"

namespace lanewise::raster {

// The vertices of a run of a draw's primitives, in one instance. Each is the words of the shader's outputs.
class Vertices {
 public:
  Vertices(const Draw& draw, Planes& planes) : draw_(draw), planes_(planes), stride_(planes.stage.outputs.size() + 1) {}

  // Positions count from the draw's first vertex. A fan's hub is always there.
  void shade(uint32_t first_position, uint32_t count, uint32_t instance, Workers& workers, DispatchControl& control);
  const uint32_t* at(uint32_t position) const;

  // Of a word that is always zero, for what the shader does not write.
  size_t zero_word() const { return stride_ - 1; }

 private:
  uint32_t index_at(uint32_t position) const;
  void fetch(const Port& port, std::span<const uint32_t> indices, uint32_t instance, uint32_t* plane) const;

  const Draw& draw_;
  Planes& planes_;
  size_t stride_;
  std::vector<uint32_t> indices_;  // that are shaded
  std::vector<uint32_t> words_;
  uint32_t first_position_ = 0;
  std::optional<uint32_t> lowest_;  // if every index from it on is shaded once
};

}  // namespace lanewise::raster
