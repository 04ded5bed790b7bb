// Which face of a cube a direction points at, and where on it.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace lanewise::reference {

using Direction = std::array<double, 3>;

// Faces are +x, -x, +y, -y, +z and -z. On a tie, the later axis wins.
inline uint32_t cube_face(const Direction& direction) {
  const auto size = [&](size_t axis) { return std::fabs(direction[axis]); };
  const uint32_t major = size(2) >= size(0) && size(2) >= size(1) ? 2 : size(1) >= size(0) ? 1 : 0;
  return 2 * major + (direction[major] < 0);
}

// Across the face, down it, and out of it.
inline Direction on_face(uint32_t face, const Direction& direction) {
  const auto [x, y, z] = direction;
  const std::array<Direction, 6> by_face = {
      {{-z, -y, x}, {z, -y, -x}, {x, z, y}, {x, -z, -y}, {x, -y, z}, {-x, -y, -z}}};
  return by_face[face];
}

inline Direction off_face(uint32_t face, const Direction& local) {
  const auto [s, t, out] = local;
  const std::array<Direction, 6> by_face = {
      {{out, -t, -s}, {-out, -t, s}, {s, out, t}, {s, -out, -t}, {s, -t, out}, {-s, -t, -out}}};
  return by_face[face];
}

// From 0 to 1, along axis 0 or 1 of a direction that is on_face.
inline double face_coordinate(const Direction& local, size_t axis) { return local[axis] / (2 * local[2]) + 0.5; }

}  // namespace lanewise::reference
