#include "back/cpu/lower/cube.h"

#include "back/cpu/lower/maths.h"

namespace lanewise::cpu::lowering {

CubeFace::CubeFace(const Values& direction)
    : is_z_((abs(direction[2]) >= abs(direction[0])) & (abs(direction[2]) >= abs(direction[1]))),
      is_y_(abs(direction[1]) >= abs(direction[0])),
      is_negative_(by_axis(direction[0], direction[1], direction[2]) < 0) {}

Value CubeFace::index() const {
  const Value odd = is_negative_.resize(Type::i32);
  return by_axis(odd.bits(0), odd.bits(2), odd.bits(4)) + odd;
}

FacePoint CubeFace::project(const Values& vector) const {
  const Value x = vector[0];
  const Value y = vector[1];
  const Value z = vector[2];
  return {by_axis(-mirrored(z), x, mirrored(x)), by_axis(-y, mirrored(z), -y), mirrored(by_axis(x, y, z))};
}

Values CubeFace::unproject(const FacePoint& point) const {
  const Value major = mirrored(point.outward);
  return {by_axis(major, point.s, mirrored(point.s)), by_axis(-point.t, major, -point.t),
          by_axis(-mirrored(point.s), mirrored(point.t), major)};
}

Values face_coordinates(const FacePoint& point) {
  const Unfused unfused(point.s);
  return {point.s / point.outward * 0.5 + 0.5, point.t / point.outward * 0.5 + 0.5};
}

}  // namespace lanewise::cpu::lowering
