// Arithmetic on whole vectors and matrices.
#include <algorithm>

#include <spirv/unified1/AMD_gcn_shader.h>

#include "back/reference/cube.h"
#include "back/reference/families.h"
#include "back/reference/numbers.h"

namespace lanewise::reference {
namespace {

// Every product is one of matrices: a vector is one row on the left, and one column on the right. Each multiplication
// and addition is rounded, from left to right.
void multiply_matrices(Context& context, const Operation& op, const uint32_t& inner) {
  const RoundingScope scope(op.rounding);
  const bool is_usual = is_plain_single(op.result) && op.rounding == Rounding::RTE;
  const uint32_t rows = op.operands[0].count / inner;
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    Cell* out = context.row(op.result, scalar);
    for (uint32_t term = 0; term < inner; ++term) {
      const Cell* left = context.row(op.operands[0], term * rows + scalar % rows);
      const Cell* right = context.row(op.operands[1], scalar / rows * inner + term);
      if (is_usual) {
        for_each_lane(context.active(), [=](size_t lane) {
          const float product = single_in(left[lane]) * single_in(right[lane]);
          out[lane] = cell_of(term == 0 ? product : single_in(out[lane]) + product);
        });
        continue;
      }
      for (const uint32_t lane : context.lanes()) {
        const double product = rounded(number_in(left[lane], op.result) * number_in(right[lane], op.result), op);
        out[lane] = cell_for(term == 0 ? product : number_in(out[lane], op.result) + product, op.result, op.rounding);
      }
    }
  }
}

// One lane's scalar, vector or matrix, column by column.
struct Numbers {
  static constexpr uint32_t capacity = 16;

  uint32_t count = 0;
  std::array<double, capacity> at = {};
};

using Arguments = std::array<Numbers, 3>;
// It gives one scalar of the result.
using WholeRule = double (*)(const Arguments&, uint32_t scalar);

void map_wholes(Context& context, const Operation& op, const WholeRule& rule) {
  Arguments arguments;
  for (const uint32_t lane : context.lanes()) {
    for (size_t index = 0; index < arguments.size(); ++index) {
      const Value& operand = op.operands[index];
      arguments[index].count = operand.count;
      for (uint32_t scalar = 0; scalar < operand.count; ++scalar) {
        arguments[index].at[scalar] = number_in(context.row(operand, scalar)[lane], operand);
      }
    }
    for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
      context.row(op.result, scalar)[lane] = cell_for(rule(arguments, scalar), op.result, op.rounding);
    }
  }
}

bool emit_whole_rule(Decoder& decoder, WholeRule rule) {
  Operation& op = decoder.emit_with<map_wholes>(rule, decoder.result());
  decoder.require(op.result.count <= Numbers::capacity);
  for (size_t index = 0; index < std::min<size_t>(decoder.argument_count(), 3); ++index) {
    op.operands[index] = decoder.argument(index);
    decoder.require(op.operands[index].count <= Numbers::capacity);
  }
  return true;
}

double inner_product(const Numbers& a, const Numbers& b) {
  double sum = 0;
  for (uint32_t index = 0; index < a.count; ++index) sum += a.at[index] * b.at[index];
  return sum;
}

double vector_length(const Arguments& in, uint32_t) { return std::sqrt(inner_product(in[0], in[0])); }

double point_distance(const Arguments& in, uint32_t) {
  Numbers difference = in[0];
  for (uint32_t index = 0; index < difference.count; ++index) difference.at[index] -= in[1].at[index];
  return std::sqrt(inner_product(difference, difference));
}

double normalized(const Arguments& in, uint32_t scalar) { return in[0].at[scalar] / vector_length(in, 0); }

double cross_product(const Arguments& in, uint32_t scalar) {
  const uint32_t next = (scalar + 1) % 3;
  const uint32_t last = (scalar + 2) % 3;
  return in[0].at[next] * in[1].at[last] - in[1].at[next] * in[0].at[last];
}

double facing_forward(const Arguments& in, uint32_t scalar) {
  return inner_product(in[2], in[1]) < 0 ? in[0].at[scalar] : -in[0].at[scalar];
}

double reflected(const Arguments& in, uint32_t scalar) {
  return in[0].at[scalar] - 2 * inner_product(in[1], in[0]) * in[1].at[scalar];
}

double refracted(const Arguments& in, uint32_t scalar) {
  const double eta = in[2].at[0];
  const double cosine = inner_product(in[1], in[0]);
  const double k = 1 - eta * eta * (1 - cosine * cosine);
  return k < 0 ? 0 : eta * in[0].at[scalar] - (eta * cosine + std::sqrt(k)) * in[1].at[scalar];
}

uint32_t side_of(const Numbers& square) { return square.count == 16 ? 4 : square.count == 9 ? 3 : 2; }

// The determinant of the columns and rows that two masks name, by expansion along the first of those columns.
double minor_of(const Numbers& square, Mask columns, Mask rows) {
  if (columns == 0) return 1;
  const uint32_t column = *Lanes(columns);
  double sum = 0;
  double sign = 1;
  for (const uint32_t row : Lanes(rows)) {
    sum += sign * square.at[column * side_of(square) + row] *
           minor_of(square, columns & ~lane_bit(column), rows & ~lane_bit(row));
    sign = -sign;
  }
  return sum;
}

double determinant_of(const Arguments& in, uint32_t) {
  const Mask all = low_bits(side_of(in[0]));
  return minor_of(in[0], all, all);
}

double inverted(const Arguments& in, uint32_t scalar) {
  const uint32_t side = side_of(in[0]);
  const uint32_t column = scalar / side;
  const uint32_t row = scalar % side;
  const double minor = minor_of(in[0], low_bits(side) & ~lane_bit(row), low_bits(side) & ~lane_bit(column));
  return ((column + row) % 2 == 0 ? minor : -minor) / determinant_of(in, 0);
}

Direction direction_in(const Arguments& in) { return {in[0].at[0], in[0].at[1], in[0].at[2]}; }
double cube_face_index(const Arguments& in, uint32_t) { return cube_face(direction_in(in)); }

double cube_face_coordinate(const Arguments& in, uint32_t scalar) {
  return face_coordinate(on_face(cube_face(direction_in(in)), direction_in(in)), scalar % 2);
}

}  // namespace

bool decode_product(Decoder& decoder) {
  using enum spv::Op;
  uint32_t inner = 1;
  switch (decoder.opcode()) {
    case OpOuterProduct: break;
    case OpDot:
    case OpVectorTimesMatrix: inner = decoder.argument(0).count; break;
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      inner = decoder.module.at(decoder.module.at(decoder.argument_id(0)).type()).operand(1);
      break;
    default: return false;
  }
  Operation& op =
      decoder.emit_with<multiply_matrices>(inner, decoder.result(), {decoder.argument(0), decoder.argument(1)});
  op.role = Role::multiplies;
  return true;
}

bool decode_glsl_geometry(Decoder& decoder, GLSLstd450 number) {
  switch (number) {
    case GLSLstd450Length: return emit_whole_rule(decoder, vector_length);
    case GLSLstd450Distance: return emit_whole_rule(decoder, point_distance);
    case GLSLstd450Normalize: return emit_whole_rule(decoder, normalized);
    case GLSLstd450Cross: return emit_whole_rule(decoder, cross_product);
    case GLSLstd450FaceForward: return emit_whole_rule(decoder, facing_forward);
    case GLSLstd450Reflect: return emit_whole_rule(decoder, reflected);
    case GLSLstd450Refract: return emit_whole_rule(decoder, refracted);
    case GLSLstd450Determinant: return emit_whole_rule(decoder, determinant_of);
    case GLSLstd450MatrixInverse: return emit_whole_rule(decoder, inverted);
    default: return false;
  }
}

bool decode_amd_cube(Decoder& decoder, uint32_t number) {
  if (number != AMD_gcn_shaderCubeFaceIndexAMD && number != AMD_gcn_shaderCubeFaceCoordAMD) return false;
  decoder.require(decoder.argument(0).is_float() && decoder.argument(0).count == 3);
  return emit_whole_rule(decoder, number == AMD_gcn_shaderCubeFaceIndexAMD ? cube_face_index : cube_face_coordinate);
}

}  // namespace lanewise::reference
