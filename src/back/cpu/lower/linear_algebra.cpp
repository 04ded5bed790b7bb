// Products of vectors and matrices, and the geometry of GLSL.std.450.
#include <spirv/unified1/GLSL.std.450.h>

#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/rounding.h"

namespace lanewise::cpu::lowering {
namespace {

// Column by column, as SPIR-V holds it.
struct Matrix {
  Values scalars;
  size_t rows = 0;

  size_t columns() const { return scalars.size() / rows; }
  Value at(size_t row, size_t column) const { return scalars[column * rows + row]; }
};

template <typename Entry>
Matrix tabulate(size_t rows, size_t columns, const Entry& entry) {
  Matrix matrix = {.rows = rows};
  for (size_t column = 0; column < columns; ++column) {
    for (size_t row = 0; row < rows; ++row) matrix.scalars.push_back(entry(row, column));
  }
  return matrix;
}

Matrix matrix_operand(const Operation& op, size_t index) {
  return {op.numbers(index), op.layout(index).part(0).part_count()};
}
Matrix as_row(Values vector) { return {std::move(vector), 1}; }
Matrix as_column(const Values& vector) { return {vector, vector.size()}; }

Values product(const Matrix& a, const Matrix& b, Rounding rounding) {
  const auto entry = [&](size_t row, size_t column) {
    const auto term = [&](size_t inner) {
      return apply_rounded(Op::fmul, a.at(row, inner), b.at(inner, column), rounding);
    };
    Value sum = term(0);
    for (size_t inner = 1; inner < b.rows; ++inner) sum = apply_rounded(Op::fadd, sum, term(inner), rounding);
    return sum;
  };
  return tabulate(a.rows, b.columns(), entry).scalars;
}

Value dot(const Values& a, const Values& b) { return product(as_row(a), as_column(b), Rounding::to_nearest).front(); }

Values transpose(const Matrix& matrix) {
  return tabulate(matrix.columns(), matrix.rows, [&](size_t row, size_t column) { return matrix.at(column, row); })
      .scalars;
}

Matrix without(const Matrix& matrix, size_t lost_row, size_t lost_column) {
  return tabulate(matrix.rows - 1, matrix.rows - 1, [&](size_t row, size_t column) {
    return matrix.at(row + (row >= lost_row ? 1 : 0), column + (column >= lost_column ? 1 : 0));
  });
}

// The builder makes each minor once, however often it is asked for.
Value determinant(const Matrix& matrix) {
  if (matrix.rows == 1) return matrix.scalars.front();
  Value sum = matrix.at(0, 0) * determinant(without(matrix, 0, 0));
  for (size_t row = 1; row < matrix.rows; ++row) {
    const Value term = matrix.at(row, 0) * determinant(without(matrix, row, 0));
    sum = row % 2 == 0 ? sum + term : sum - term;
  }
  return sum;
}

Values inverse(const Matrix& matrix) {
  const Value scale = 1 / determinant(matrix);
  const auto entry = [&](size_t row, size_t column) {
    return determinant(without(matrix, column, row)) * ((row + column) % 2 == 0 ? scale : -scale);
  };
  return tabulate(matrix.rows, matrix.rows, entry).scalars;
}

Value length(const Values& vector) { return vector.size() == 1 ? abs(vector.front()) : sqrt(dot(vector, vector)); }

Value distance(Values a, const Values& b) {
  for (size_t index = 0; index < a.size(); ++index) a[index] = a[index] - b[index];
  return length(a);
}

Values cross(const Values& a, const Values& b) {
  return {a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]};
}

bool normalize(const Operation& op) {
  const Values vector = op.numbers(0);
  if (vector.size() == 1 || op.mode.denormals == Denormals::preserved) {
    return op.each([&](Value x) { return x / length(vector); });
  }
  const Value scale = dot(vector, vector).apply(Op::rsqrt);
  return op.each([&](Value x) { return x * scale; });
}

bool face_forward(const Operation& op) {
  const Value faces = dot(op.numbers(2), op.numbers(1)) < 0;
  return op.each([&](Value normal) { return select(faces, normal, -normal); });
}

bool reflect(const Operation& op) {
  const Value twice = 2 * dot(op.numbers(1), op.numbers(0));
  return op.each([&](Value incident, Value normal) { return incident - twice * normal; });
}

bool refract(const Operation& op) {
  const Value cosine = dot(op.numbers(1), op.numbers(0));
  const Value eta = op.number(2).convert(Op::fconvert, cosine.type());
  const Value k = 1 - eta * eta * (1 - cosine * cosine);
  const Value bend = eta * cosine + sqrt(k);
  return op.each([&](Value incident, Value normal) { return select(k < 0, 0, eta * incident - bend * normal); });
}

}  // namespace

bool lower_linear_algebra(const Operation& op) {
  const auto multiply = [&](const Matrix& a, const Matrix& b) { return op.give(product(a, b, op.mode.rounding)); };
  switch (op.opcode()) {
    case OpDot: return multiply(as_row(op.numbers(0)), as_column(op.numbers(1)));
    case OpOuterProduct: return multiply(as_column(op.numbers(0)), as_row(op.numbers(1)));
    case OpVectorTimesMatrix: return multiply(as_row(op.numbers(0)), matrix_operand(op, 1));
    case OpMatrixTimesVector: return multiply(matrix_operand(op, 0), as_column(op.numbers(1)));
    case OpMatrixTimesMatrix: return multiply(matrix_operand(op, 0), matrix_operand(op, 1));
    case OpTranspose: return op.give_bits(transpose({op.scalars(0), op.result_layout().part_count()}));
    default: return false;
  }
}

bool lower_glsl_geometry(const Operation& op, uint32_t number) {
  switch (number) {
    case GLSLstd450Determinant: return op.give(determinant(matrix_operand(op, 0)));
    case GLSLstd450MatrixInverse: return op.give(inverse(matrix_operand(op, 0)));
    case GLSLstd450Length: return op.give(length(op.numbers(0)));
    case GLSLstd450Distance: return op.give(distance(op.numbers(0), op.numbers(1)));
    case GLSLstd450Cross: return op.give(cross(op.numbers(0), op.numbers(1)));
    case GLSLstd450Normalize: return normalize(op);
    case GLSLstd450FaceForward: return face_forward(op);
    case GLSLstd450Reflect: return reflect(op);
    case GLSLstd450Refract: return refract(op);
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
