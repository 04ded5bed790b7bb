// From a direction to a face of a cube and a point on it, by Vulkan's "Cube Map Face Selection".
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

constexpr uint32_t cube_faces = 6;

// A vector in the axes of a face.
struct FacePoint {
  Value s;
  Value t;
  Value outward;
};

class CubeFace {
 public:
  // On a tie z beats y, and y beats x.
  explicit CubeFace(const Values& direction);

  // +x, -x, +y, -y, +z and -z are 0 to 5.
  Value index() const;
  FacePoint project(const Values& vector) const;
  Values unproject(const FacePoint& point) const;

 private:
  Value by_axis(Value x, Value y, Value z) const { return select(is_z_, z, select(is_y_, y, x)); }
  Value mirrored(Value x) const { return select(is_negative_, -x, x); }

  Value is_z_;
  Value is_y_;  // unless it is z
  Value is_negative_;
};

// From 0 to 1 across the face.
Values face_coordinates(const FacePoint& point);

}  // namespace lanewise::cpu::lowering
