// The built-in functions of constants. Floats are worked out in doubles and rounded once.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <spirv/unified1/GLSL.std.450.h>

#include "front/glsl/builtins/functions.h"
#include "front/glsl/fold/fold.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

using Reals = std::vector<double>;
using Words = std::vector<uint64_t>;
using enum spv::Op;

std::optional<double> real_function(uint32_t code, double x, double y, double z) {
  switch (code) {
    case GLSLstd450Radians: return x * std::numbers::pi / 180;
    case GLSLstd450Degrees: return x * 180 / std::numbers::pi;
    case GLSLstd450Sin: return std::sin(x);
    case GLSLstd450Cos: return std::cos(x);
    case GLSLstd450Tan: return std::tan(x);
    case GLSLstd450Asin: return std::asin(x);
    case GLSLstd450Acos: return std::acos(x);
    case GLSLstd450Atan: return std::atan(x);
    case GLSLstd450Atan2: return std::atan2(x, y);
    case GLSLstd450Sinh: return std::sinh(x);
    case GLSLstd450Cosh: return std::cosh(x);
    case GLSLstd450Tanh: return std::tanh(x);
    case GLSLstd450Asinh: return std::asinh(x);
    case GLSLstd450Acosh: return std::acosh(x);
    case GLSLstd450Atanh: return std::atanh(x);
    case GLSLstd450Pow: return std::pow(x, y);
    case GLSLstd450Exp: return std::exp(x);
    case GLSLstd450Log: return std::log(x);
    case GLSLstd450Exp2: return std::exp2(x);
    case GLSLstd450Log2: return std::log2(x);
    case GLSLstd450Sqrt: return std::sqrt(x);
    case GLSLstd450InverseSqrt: return 1 / std::sqrt(x);
    case GLSLstd450FAbs: return std::fabs(x);
    case GLSLstd450FSign: return (x > 0) - (x < 0);
    case GLSLstd450Floor: return std::floor(x);
    case GLSLstd450Trunc: return std::trunc(x);
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return std::nearbyint(x);
    case GLSLstd450Ceil: return std::ceil(x);
    case GLSLstd450Fract: return x - std::floor(x);
    case GLSLstd450FMin: return std::fmin(x, y);
    case GLSLstd450FMax: return std::fmax(x, y);
    case GLSLstd450FClamp: return std::fmin(std::fmax(x, y), z);
    case GLSLstd450FMix: return x * (1 - z) + y * z;
    case GLSLstd450Step: return y < x ? 0 : 1;
    case GLSLstd450Fma: return std::fma(x, y, z);
    case GLSLstd450Ldexp: return std::ldexp(x, static_cast<int>(y));
    case GLSLstd450SmoothStep: {
      const double t = std::fmin(std::fmax((z - x) / (y - x), 0), 1);
      return t * t * (3 - 2 * t);
    }
    default: return std::nullopt;
  }
}

double dot_of(const Reals& a, const Reals& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

// p * a + q * b
Reals combined(double p, Reals a, double q, const Reals& b) {
  for (size_t index = 0; index < a.size(); ++index) a[index] = p * a[index] + q * b[index];
  return a;
}

Reals scaled(double factor, Reals a) {
  for (double& value : a) value *= factor;
  return a;
}

double determinant(const Reals& matrix, size_t side);

double cofactor(const Reals& matrix, size_t side, size_t column, size_t row) {
  Reals rest;
  for (size_t index = 0; index < matrix.size(); ++index) {
    if (index / side != column && index % side != row) rest.push_back(matrix[index]);
  }
  return ((column + row) % 2 == 0 ? 1 : -1) * determinant(rest, side - 1);
}

double determinant(const Reals& matrix, size_t side) {
  double sum = side == 0 ? 1 : 0;
  for (size_t row = 0; row < side; ++row) sum += matrix[row] * cofactor(matrix, side, 0, row);
  return sum;
}

std::optional<Reals> vector_function(uint32_t code, const Reals& a, const Reals& b, const Reals& c, size_t side) {
  switch (code) {
    case GLSLstd450Length: return Reals{std::sqrt(dot_of(a, a))};
    case GLSLstd450Distance: return vector_function(GLSLstd450Length, combined(1, a, -1, b), {}, {}, side);
    case GLSLstd450Normalize: return scaled(1 / std::sqrt(dot_of(a, a)), a);
    case GLSLstd450Cross: return Reals{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    case GLSLstd450FaceForward: return scaled(dot_of(c, b) < 0 ? 1 : -1, a);
    case GLSLstd450Reflect: return combined(1, a, -2 * dot_of(a, b), b);
    case GLSLstd450Determinant: return Reals{determinant(a, side)};
    case GLSLstd450Refract: {
      const double k = 1 - c[0] * c[0] * (1 - dot_of(a, b) * dot_of(a, b));
      return k < 0 ? Reals(a.size()) : combined(c[0], a, -(c[0] * dot_of(a, b) + std::sqrt(k)), b);
    }
    case GLSLstd450MatrixInverse: {
      Reals inverse;
      for (size_t index = 0; index < a.size(); ++index)
        inverse.push_back(cofactor(a, side, index % side, index / side) / determinant(a, side));
      return inverse;
    }
    default: return std::nullopt;
  }
}

class CallFolder {
 public:
  explicit CallFolder(const Expr& call)
      : call_(call),
        built_in_(*call.signature->built_in),
        from_(*call.operands[0]->type),
        to_(*call.type),
        code_(built_in_.code_for(from_.scalar)) {}

  std::optional<Words> fold() const {
    if (built_in_.form != Form::std450) return fold_core();
    if (code_ >= GLSLstd450PackSnorm4x8 && code_ <= GLSLstd450UnpackDouble2x32) return fold_packing();
    if (!is_float(from_.scalar))
      return each([&](size_t index) { return integer_function(at(0, index), at(1, index), at(2, index)); });
    const std::array arguments = {reals(0), reals(1), reals(2)};
    if (const auto result = vector_function(code_, arguments[0], arguments[1], arguments[2], from_.rows))
      return rounded(*result);
    return each([&](size_t index) {
      return from_real(to_.scalar,
                       real_function(code_, arguments[0][index], arguments[1][index], arguments[2][index]).value());
    });
  }

 private:
  // Arguments that there are not are as the last, and a scalar stands for every component.
  const Expr& argument(size_t which) const { return *call_.operands[std::min(which, call_.operands.size() - 1)]; }
  uint64_t at(size_t which, size_t index) const { return argument(which).value[index % argument(which).value.size()]; }

  Reals reals(size_t which) const {
    Reals values;
    for (const uint64_t value : argument(which).value)
      values.push_back(as_real(convert_scalar(value, argument(which).type->scalar, Scalar::f64)));
    return values;
  }

  Words rounded(const Reals& values) const {
    return each([&](size_t index) { return from_real(to_.scalar, values[index]); });
  }

  template <typename Compute>
  Words each(const Compute& compute) const {
    Words results;
    for (size_t index = 0; index < to_.scalars; ++index) results.push_back(compute(index));
    return results;
  }

  uint64_t integer_function(uint64_t x, uint64_t y, uint64_t z) const {
    const auto is_less = [&](uint64_t a, uint64_t b) { return apply(Operator::less, from_.scalar, a, b) != 0; };
    switch (code_) {
      case GLSLstd450SAbs: return is_less(x, 0) ? from_integer(to_.scalar, 0 - x) : x;
      case GLSLstd450SSign: return is_less(x, 0) ? ~uint64_t{0} : x != 0;
      case GLSLstd450SMin:
      case GLSLstd450UMin: return std::min(x, y, is_less);
      case GLSLstd450SMax:
      case GLSLstd450UMax: return std::max(x, y, is_less);
      case GLSLstd450SClamp:
      case GLSLstd450UClamp: return std::min(std::max(x, y, is_less), z, is_less);
      case GLSLstd450FindILsb: return x == 0 ? ~uint64_t{0} : std::countr_zero(x);
      default: return uint64_t{64} - std::countl_zero(is_less(x, 0) ? ~x : x) - 1;
    }
  }

  std::optional<Words> fold_packing() const {
    if (code_ == GLSLstd450PackDouble2x32 || code_ == GLSLstd450UnpackDouble2x32) return reinterpreted();
    const std::string_view name = built_in_.name;
    const uint32_t count = std::max(from_.rows, to_.rows);
    const uint32_t bits = 32 / count;
    const Scalar field = name.ends_with("Half2x16") ? Scalar::f16 : integer_of(bits, name.find("Snorm") != name.npos);
    const double largest = std::ldexp(1, static_cast<int>(bits) - (is_signed(field) ? 1 : 0)) - 1;
    if (name.starts_with("unpack")) {
      return each([&](size_t index) {
        const double value = as_real(convert_scalar(from_bits(field, at(0, 0) >> bits * index), field, Scalar::f64));
        return from_real(Scalar::f32, is_float(field) ? value : std::fmax(value / largest, -1));
      });
    }
    uint64_t packed = 0;
    for (uint32_t index = 0; index < count; ++index) {
      double value = as_real(at(0, index));
      if (!is_float(field)) value = std::nearbyint(std::fmin(std::fmax(value, -1), 1) * largest);
      packed |= to_bits(field, convert_scalar(from_real(Scalar::f64, value), Scalar::f64, field)) << bits * index;
    }
    return Words{packed};
  }

  // Nothing if a NaN's bits would not survive being held as a double.
  std::optional<Words> reinterpreted() const {
    const uint32_t from_bits_each = bits_of(from_.scalar);
    const uint32_t to_bits_each = bits_of(to_.scalar);
    bool is_exact = true;
    const Words results = each([&](size_t index) {
      uint64_t bits = 0;
      for (uint32_t filled = 0; filled < to_bits_each; filled += from_bits_each) {
        const size_t first = index * to_bits_each + filled;
        bits |= to_bits(from_.scalar, at(0, first / from_bits_each)) >> first % from_bits_each << filled;
      }
      const uint64_t value = from_bits(to_.scalar, bits);
      is_exact &= to_bits(to_.scalar, value) == to_bits(integer_of(to_bits_each, false), bits);
      return value;
    });
    return is_exact ? std::optional(results) : std::nullopt;
  }

  uint64_t bit_field(size_t index) const {
    const bool inserts = spv::Op{code_} == OpBitFieldInsert;
    const uint64_t offset = at(inserts ? 2 : 1, 0) & 31;
    const uint64_t count = std::min<uint64_t>(at(inserts ? 3 : 2, 0), 32);
    const uint64_t mask = (uint64_t{1} << count) - 1;
    if (inserts) return (at(0, index) & ~(mask << offset)) | (at(1, index) & mask) << offset;
    const uint64_t field = at(0, index) >> offset & mask;
    return is_signed(to_.scalar) && field > mask / 2 ? field | ~mask : field;
  }

  std::optional<Words> fold_core() const {
    const auto by = [&](Operator op) {
      return each([&](size_t index) { return apply(op, from_.scalar, at(0, index), at(1, index)); });
    };
    const Values first = argument(0).value;
    constexpr std::pair<spv::Op, Operator> operators[] = {
        {OpFOrdLessThan, Operator::less},       {OpFOrdLessThanEqual, Operator::less_equal},
        {OpFOrdGreaterThan, Operator::greater}, {OpFOrdGreaterThanEqual, Operator::greater_equal},
        {OpFOrdEqual, Operator::equal},         {OpFUnordNotEqual, Operator::not_equal},
        {OpLogicalNot, Operator::logical_not},  {OpFMul, Operator::multiply}};
    for (const auto& [opcode, op] : operators) {
      if (spv::Op{built_in_.codes[0].value} == opcode) return by(op);
    }
    switch (spv::Op{code_}) {
      case OpBitcast: return reinterpreted();
      case OpAny: return Words{std::ranges::count(first, 1) > 0};
      case OpAll: return Words{std::ranges::count(first, 0) == 0};
      case OpDot: return rounded({dot_of(reals(0), reals(1))});
      case OpSelect: return each([&](size_t index) { return at(at(2, index), index); });
      case OpIsNan: return each([&](size_t index) { return std::isnan(as_real(first[index])); });
      case OpIsInf: return each([&](size_t index) { return std::isinf(as_real(first[index])); });
      case OpTranspose:
        return each([&](size_t index) { return first[index % to_.rows * from_.rows + index / to_.rows]; });
      case OpOuterProduct:
        return each(
            [&](size_t index) { return apply(Operator::multiply, to_.scalar, at(0, index), at(1, index / to_.rows)); });
      case OpFMod:
        return each([&](size_t index) {
          const double x = as_real(at(0, index));
          const double y = as_real(at(1, index));
          return from_real(to_.scalar, x - y * std::floor(x / y));
        });
      case OpBitCount: return each([&](size_t index) { return std::popcount(to_bits(from_.scalar, first[index])); });
      case OpBitReverse:
        return each([&](size_t index) {
          uint64_t reversed = 0;
          for (uint32_t bit = 0; bit < bits_of(to_.scalar); ++bit) reversed = reversed << 1 | (first[index] >> bit & 1);
          return from_integer(to_.scalar, reversed);
        });
      case OpBitFieldInsert:
      case OpBitFieldSExtract:
      case OpBitFieldUExtract: return each([&](size_t index) { return from_integer(to_.scalar, bit_field(index)); });
      default: return std::nullopt;
    }
  }

  const Expr& call_;
  const BuiltIn& built_in_;
  const Type& from_;
  const Type& to_;
  uint32_t code_;
};

}  // namespace

bool is_pure(const Signature& signature) {
  if (signature.built_in == nullptr) return false;
  const BuiltIn& built_in = *signature.built_in;
  const bool is_arithmetic = built_in.form == Form::core || built_in.form == Form::each_component;
  // The opcodes from the derivatives on look at other invocations.
  return built_in.form == Form::std450 || built_in.form == Form::dot || built_in.form == Form::select ||
         (is_arithmetic && spv::Op{built_in.code_for(Scalar::u32)} < OpDPdx);
}

std::optional<std::vector<uint64_t>> fold_call(const Expr& call) { return CallFolder(call).fold(); }

}  // namespace lanewise::glsl
