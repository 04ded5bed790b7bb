// The worst error of each maths function, against the C library in double precision.
#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "back/cpu/lower/dispatch.h"
#include "base/half.h"

namespace lanewise::test {
namespace {

using std::numbers::pi;
using Floats = std::vector<float>;

constexpr uint32_t sample_count = 1 << 14;

double ulp(double value) { return std::ldexp(1.0, std::max(std::ilogb(value), FLT_MIN_EXP - 1) - (FLT_MANT_DIG - 1)); }

struct Sample {
  double x = 0;
  double y = 0;
  double exact = 0;
};
// The largest error allowed.
using Bound = std::function<double(const Sample&)>;

Bound ulps(double count) {
  return [=](const Sample& sample) { return count * ulp(sample.exact); };
}

struct Function {
  std::string name;
  std::string call;  // of x and y
  std::function<double(double, double)> exact;
  Bound bound;
  // Half of the arguments lie here, and the others anywhere.
  float low = -1;
  float high = 1;
  bool may_flush = false;  // a denormal argument to zero, as Vulkan allows
};

Function unary(const std::string& name, double (*exact)(double), Bound bound, float low, float high) {
  return {name, name + "(x)", [=](double x, double) { return exact(x); }, std::move(bound), low, high};
}

// Vulkan gives these the error of their defining formulas, which is some ULP of the largest term, and any result where
// a term overflows or vanishes.
Function formula(const std::string& name, const std::string& call, double (*exact)(double, double), double count) {
  const auto is_tame = [](double value) { return std::abs(value) > 0x1p-30 && std::abs(value) < 0x1p30; };
  return {
      name,
      fmt::format("min(abs(x), abs(y)) > exp2(-30.0) && abs(x) < exp2(30.0) && abs(y) < exp2(30.0) ? {} : 0.0", call),
      [=](double x, double y) { return is_tame(x) && is_tame(y) ? exact(x, y) : 0; },
      [=](const Sample& at) {
        return count * ulp(std::max({std::abs(at.x), std::abs(at.y), std::abs(at.exact), 1.0}));
      },
      -4,
      4};
}

// Vulkan's bounds, from "Precision of Individual Operations", or tighter ones where it allows more than programs
// expect.
std::vector<Function> functions() {
  const Bound exponential = [](const Sample& at) { return std::min(3 + 2 * std::abs(at.x), 4.0) * ulp(at.exact); };
  // Vulkan asks for 2^-11, and only up to pi.
  const Bound circular = [](const Sample& at) { return std::abs(at.x) <= 1e5 ? 0x1p-22 : 2; };
  const Bound tangent = [](const Sample& at) { return std::abs(at.x) <= 100 ? 8 * ulp(at.exact) : INFINITY; };
  // That of exp2(y * log2(x)), with log2 within 3 ULP.
  const Bound power = [](const Sample& at) { return (3 + 6 * std::abs(at.y * std::log2(at.x))) * ulp(at.exact); };
  return {
      unary("exp", std::exp, exponential, -110, 95),
      unary("exp2", std::exp2, exponential, -155, 132),
      unary("log", std::log, ulps(3), 0.25, 4),
      unary("log2", std::log2, ulps(3), 0.25, 4),
      unary("sqrt", std::sqrt, ulps(0.5), 0, 4),
      {"inversesqrt", "inversesqrt(x)", [](double x, double) { return 1 / std::sqrt(x); }, ulps(2), 0, 4, true},
      unary("sin", std::sin, circular, -2 * pi, 2 * pi),
      unary("cos", std::cos, circular, -2 * pi, 2 * pi),
      unary("tan", std::tan, tangent, -2 * pi, 2 * pi),
      unary("asin", std::asin, ulps(6), -1, 1),
      unary("acos", std::acos, ulps(6), -1, 1),
      unary("atan", std::atan, ulps(5), -4, 4),
      {"atan2", "atan(x, y)", [](double x, double y) { return std::atan2(x, y); }, ulps(5), -4, 4},
      unary("sinh", std::sinh, ulps(5), -4, 4),
      unary("cosh", std::cosh, ulps(5), -92, 92),
      unary("tanh", std::tanh, ulps(5), -4, 4),
      unary("asinh", std::asinh, ulps(5), -4, 4),
      unary("acosh", std::acosh, ulps(5), 1, 4),
      unary("atanh", std::atanh, ulps(5), -1, 1),
      // SPIR-V leaves the other arguments undefined.
      {"pow", "x > 0.0 && !isinf(x) && abs(y) < 1e30 ? pow(x, y) : 0.0",
       [](double x, double y) { return x > 0 && !std::isinf(x) && std::abs(y) < 1e30F ? std::pow(x, y) : 0; }, power, 0,
       16},
      {"divide", "x / y", [](double x, double y) { return x / y; }, ulps(2.5), -4, 4},
      {"multiply", "x * y", [](double x, double y) { return x * y; }, ulps(0.5), -4, 4},
      {"add", "x + y", [](double x, double y) { return x + y; }, ulps(0.5), -4, 4},
      unary(
          "radians", [](double x) { return x * pi / 180; }, ulps(2), -360, 360),
      unary(
          "degrees", [](double x) { return x * 180 / pi; }, ulps(2), -7, 7),
      unary(
          "fract", [](double x) { return x - std::floor(x); }, ulps(0.5), -4, 4),
      formula(
          "mix", "mix(x, y, 0.25)", [](double x, double y) { return 0.75 * x + 0.25 * y; }, 1.5),
      formula(
          "mod", "mod(x, 0.5)", [](double x, double) { return x - 0.5 * std::floor(2 * x); }, 0.5),
      formula(
          "smoothstep", "smoothstep(-1.0, 3.0, x)",
          [](double x, double) {
            const double t = std::clamp((x + 1) / 4, 0.0, 1.0);
            return t * t * (3 - 2 * t);
          },
          4),
      formula(
          "length", "length(vec2(x, y))", [](double x, double y) { return std::hypot(x, y); }, 2),
      formula(
          "distance", "distance(vec2(x, 1.0), vec2(y, 0.0))", [](double x, double y) { return std::hypot(x - y, 1); },
          3),
      formula(
          "normalize", "normalize(vec2(x, y)).x", [](double x, double y) { return x / std::hypot(x, y); }, 4),
      formula(
          "dot", "dot(vec2(x, y), vec2(0.75, 1.0))", [](double x, double y) { return 0.75 * x + y; }, 1),
      formula(
          "cross", "cross(vec3(x, y, 0.0), vec3(0.75, 1.0, 0.0)).z", [](double x, double y) { return x - 0.75 * y; },
          1),
      formula(
          "reflect", "reflect(vec2(x, y), vec2(0.5, 0.75)).x", [](double x, double y) { return 0.5 * x - 0.75 * y; },
          3),
      {"ldexp", "ldexp(x, floatBitsToInt(y) % 512 - 256)",
       [](double x, double y) { return std::ldexp(x, (std::bit_cast<int>(static_cast<float>(y)) & 511) - 256); },
       ulps(0.5)},
  };
}

// Every pair of special values comes first.
std::pair<Floats, Floats> arguments_for(const Function& function) {
  const Floats specials = {0.0F,    -0.0F,    1,       -1,       2,        0.5F,      -0.5F, FLT_TRUE_MIN,
                           FLT_MIN, -FLT_MIN, FLT_MAX, -FLT_MAX, INFINITY, -INFINITY, NAN};
  Floats xs;
  Floats ys;
  for (const float x : specials) {
    xs.insert(xs.end(), specials.size(), x);
    ys.insert(ys.end(), specials.begin(), specials.end());
  }
  std::mt19937 random(1);
  std::uniform_real_distribution<float> nearby(function.low, function.high);
  const auto anywhere = [&] { return std::bit_cast<float>(static_cast<uint32_t>(random())); };
  while (xs.size() < sample_count) {
    const bool is_nearby = xs.size() % 2 == 0;
    xs.push_back(is_nearby ? nearby(random) : anywhere());
    ys.push_back(is_nearby ? nearby(random) : anywhere());
  }
  return {xs, ys};
}

// As a share of the bound.
double error_in(float result, const Sample& sample, const Bound& bound) {
  if (std::isnan(sample.exact)) return std::isnan(result) ? 0 : INFINITY;
  if (std::isinf(sample.exact)) return result == sample.exact ? 0 : INFINITY;
  if (std::isinf(bound(sample))) return 0;
  if (std::isnan(result)) return INFINITY;
  if (result == 0 && sample.exact == 0) return std::signbit(result) == std::signbit(sample.exact) ? 0 : INFINITY;
  // Infinity stands for the first value past the largest float.
  const auto limited = [](double value) { return std::clamp(value, -0x1p128, 0x1p128); };
  return std::abs(limited(result) - limited(sample.exact)) / bound(sample);
}

Floats evaluate(const std::string& call, Floats xs, Floats ys, DispatchSetup setup = {}) {
  Floats results(xs.size());
  setup.groups = static_cast<uint32_t>(xs.size() + 63) / 64;
  const std::string shader = fmt::format(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer X {{ float xs[]; }};
    layout(binding = 1) buffer Y {{ float ys[]; }};
    layout(binding = 2) buffer R {{ float results[]; }};
    void main() {{
      uint i = gl_GlobalInvocationID.x;
      float x = xs[i], y = ys[i];
      results[i] = {};
    }})",
                                         call);
  dispatch_glsl(shader, {buffer_of(xs), buffer_of(ys), buffer_of(results)}, setup);
  return results;
}

void check_bound(const Function& function, const DispatchSetup& setup) {
  const auto [xs, ys] = arguments_for(function);
  const Floats results = evaluate(function.call, xs, ys, setup);
  double worst = 0;
  std::string where;
  for (size_t index = 0; index < xs.size(); ++index) {
    const Sample sample = {xs[index], ys[index], function.exact(xs[index], ys[index])};
    const double error = error_in(results[index], sample, function.bound);
    const bool is_flushed = function.may_flush && std::fpclassify(xs[index]) == FP_SUBNORMAL &&
                            results[index] == function.exact(std::copysign(0.0, sample.x), sample.y);
    if (error <= worst || is_flushed) continue;
    worst = error;
    where = fmt::format("x = {}, y = {}: {} for {}", xs[index], ys[index], results[index], sample.exact);
  }
  EXPECT_LE(worst, 1) << where;
}

class Maths : public testing::TestWithParam<Function> {};

TEST_P(Maths, StaysWithinItsBound) {
  for (const std::string& device : tested_devices()) {
    SCOPED_TRACE(device);
    check_bound(GetParam(), {.device = device});
  }
}

#ifdef __x86_64__
TEST_P(Maths, StaysWithinItsBoundWithoutFusedMultiplyAdd) { check_bound(GetParam(), {.target = "x86-64-v2"}); }
#endif

INSTANTIATE_TEST_SUITE_P(Each, Maths, testing::ValuesIn(functions()), [](const auto& test) { return test.param.name; });

// Every half is tried. Vulkan allows each of these 2 ULP or more.
TEST(HalfMaths, StaysWithinOneUlp) {
  Floats xs;
  for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits) xs.push_back(float_from_half(bits));
  const auto rank = [](double x) { return (std::signbit(x) ? -1 : 1) * (half_from_double(x) & 0x7FFF); };
  for (const Function& function : functions()) {
    if (function.call != function.name + "(x)") continue;
    for (const std::string& device : tested_devices()) {
      const Floats results = evaluate(function.name + "(float16_t(x))", xs, xs, {.device = device});
      for (size_t index = 0; index < xs.size(); ++index) {
        const double exact = function.exact(xs[index], 0);
        ASSERT_TRUE(std::isnan(exact) ? std::isnan(results[index]) : std::abs(rank(results[index]) - rank(exact)) <= 1)
            << function.name << " of " << xs[index] << " is " << results[index] << " on " << device;
      }
    }
  }
}

TEST(MathsValues, AreExactWhereProgramsExpectIt) {
  EXPECT_EQ(evaluate("exp2(x)", {0, 10, -3, -149, 127}, Floats(5)), (Floats{1, 1024, 0.125, FLT_TRUE_MIN, 0x1p127}));
  EXPECT_EQ(evaluate("log2(x)", {1, 1024, 0.125, FLT_TRUE_MIN}, Floats(4)), (Floats{0, 10, -3, -149}));
  EXPECT_EQ(evaluate("exp(x)", {0, -INFINITY}, Floats(2)), (Floats{1, 0}));
  EXPECT_EQ(evaluate("pow(x, y)", {2, 0, 5, 1}, {10, 3, 0, 7}), (Floats{1024, 0, 1, 1}));
  EXPECT_EQ(evaluate("sin(x)", {0, pi / 2, -pi / 2}, Floats(3)), (Floats{0, 1, -1}));
  EXPECT_EQ(evaluate("cos(x)", {0, pi}, Floats(2)), (Floats{1, -1}));
  EXPECT_EQ(evaluate("tanh(x)", {100, -1e30}, Floats(2)), (Floats{1, -1}));
}

}  // namespace
}  // namespace lanewise::test
