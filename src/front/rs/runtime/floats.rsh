// Maths as C and OpenCL define it, from the GPU's instructions.
#include "any_type.rsh"

#define I LIKE(int)
#define __UNARY(name) T __OVERLOAD name(T x);
#define __BINARY(name) T __OVERLOAD name(T x, T y);
__UNARY(sin) __UNARY(cos) __UNARY(tan) __UNARY(asin) __UNARY(acos) __UNARY(atan)
__UNARY(sinh) __UNARY(cosh) __UNARY(acosh) __UNARY(atanh) __UNARY(__tanh) __UNARY(__asinh)
__UNARY(exp) __UNARY(exp2) __UNARY(log) __UNARY(log2) __UNARY(sqrt) __UNARY(rsqrt)
__UNARY(fabs) __UNARY(floor) __UNARY(ceil) __UNARY(trunc) __UNARY(rint) __UNARY(sign) __UNARY(degrees) __UNARY(radians)
__BINARY(min) __BINARY(max) __BINARY(fmin) __BINARY(fmax) __BINARY(powr) __BINARY(__atan2)
T __OVERLOAD fma(T a, T b, T c);
T __OVERLOAD ldexp(T x, I exponent);
S __OVERLOAD dot(T a, T b);
I __OVERLOAD __bits(T x);
T __OVERLOAD __from_bits(I bits);
T __OVERLOAD __to_float(I whole);
I __OVERLOAD __to_int(T x);

__DEFINE T copysign(T x, T y) { return __from_bits((__bits(x) & 0x7FFFFFFF) | (__bits(y) & ~0x7FFFFFFF)); }
__DEFINE T clamp(T x, T low, T high) { return min(max(x, low), high); }
__DEFINE T mad(T a, T b, T c) { return a * b + c; }
__DEFINE T mix(T from, T to, T amount) { return from + (to - from) * amount; }
__DEFINE T step(T edge, T x) { return x < edge ? (T)0.f : (T)1.f; }
__DEFINE T fdim(T a, T b) { return a <= b ? (T)0.f : a - b; }
__DEFINE T fract(T x) { return min(x - floor(x), (T)0x1.fffffep-1f); }
__DEFINE T fract(T x, T *whole) { return *whole = floor(x), fract(x); }
__DEFINE T modf(T x, T *whole) { return *whole = trunc(x), copysign(x == *whole ? (T)0.f : x - *whole, x); }
__DEFINE T round(T x) { return fabs(x - trunc(x)) >= 0.5f ? trunc(x) + sign(x) : trunc(x); }

#if N == 1
// Long division, ten bits at a time. The divisor is split so that every product is exact.
__DEFINE float fmod(float x, float y) {
  const float divisor = fabs(y);
  if (!(divisor > 0.f) || !(fabs(x) < __INFINITY)) return __builtin_nanf("");
  float rest = fabs(x);
  while (rest >= divisor && divisor >= 0x1p-126f) {
    const int shift = max((__bits(rest) >> 23) - (__bits(divisor) >> 23) - 9, 0);
    const float scaled = __from_bits(__bits(divisor) + (shift << 23));
    const float high = __from_bits(__bits(scaled) & ~0xFFF);
    const float times = trunc(rest / scaled * 0x1.00001p0f);
    rest = (rest - times * high) - times * (scaled - high);
    if (rest < 0.f) rest += scaled;
  }
  return copysign(rest, x);
}
#else
__DEFINE T fmod(T x, T y) {
  for (int i = 0; i < N; ++i) x[i] = fmod(x[i], y[i]);
  return x;
}
#endif
__DEFINE T remainder(T x, T y) {
  const T divisor = fabs(y);
  const T rest = fmod(fabs(x), 2.f * divisor);
  const T once = rest - divisor;
  return copysign((T)1.f, x) * (2.f * rest <= divisor ? rest : 2.f * once < divisor ? once : once - divisor);
}
__DEFINE T remquo(T x, T y, I *quotient) { return *quotient = __to_int(rint(x / y)), remainder(x, y); }

// A small whole power is multiplied out, so that (int)pow(10.f, 2.f) is 100.
__DEFINE T pow(T x, T y) {
  const I power = __to_int(clamp(y, (T)0.f, (T)31.f));
  const T base = fabs(x);
  T product = 1.f, square = base;
  for (int bit = 1; bit < 32; bit *= 2, square *= square) product = (power & bit) != 0 ? product * square : product;
  const T at_limit = (y < 0.f) == (base < 1.f) ? (T)__INFINITY : (T)0.f;
  const I is_extreme = (base == 0.f) | (base == __INFINITY) | (fabs(y) == __INFINITY);
  const T size = __to_float(power) == y ? product : base == 1.f ? base : is_extreme ? at_limit : powr(base, y);
  const T for_fraction = (x < 0.f) & (base != __INFINITY) ? (T)__builtin_nanf("") : size;
  return trunc(y) != y ? for_fraction : trunc(y * 0.5f) != y * 0.5f ? copysign(size, x) : size;
}
__DEFINE T pown(T x, I power) { return pow(x, __to_float(power)); }
__DEFINE T rootn(T x, I n) {
  const T size = pow(fabs(x), 1.f / __to_float(n));
  const T for_even = n == 0 ? (T)__INFINITY : x < 0.f ? (T)__builtin_nanf("") : size;
  return (n & 1) == 0 ? for_even : copysign(size, x);
}
__DEFINE T cbrt(T x) { return rootn(x, (I)3); }
__DEFINE T exp10(T x) { return exp2(x * 3.32192809488736235f); }
__DEFINE T log10(T x) { return log2(x) * 0.301029995663981195f; }
__DEFINE T expm1(T x) {
  return fabs(x) < 0.1f ? x + x * x * (0.5f + x * (1.f / 6 + x * (1.f / 24 + x * (1.f / 120)))) : exp(x) - 1.f;
}
__DEFINE T log1p(T x) {
  const T s = x / (2.f + x);
  return fabs(x) < 0.25f ? 2.f * s * (1.f + s * s * (1.f / 3 + s * s * (0.2f + s * s * (1.f / 7)))) : log(1.f + x);
}
__DEFINE T hypot(T x, T y) {
  const T large = max(fabs(x), fabs(y));
  const T ratio = min(fabs(x), fabs(y)) / large;
  return (large == 0.f) | (large == __INFINITY) ? large : large * sqrt(1.f + ratio * ratio);
}

__DEFINE I ilogb(T x) {
  const I is_tiny = fabs(x) < 0x1p-126f;
  return (__bits(is_tiny ? x * 0x1p24f : x) >> 23 & 255) - (is_tiny ? (I)151 : (I)127);
}
__DEFINE T logb(T x) { return x == 0.f ? (T)-__INFINITY : fabs(x) == __INFINITY ? fabs(x) : __to_float(ilogb(x)); }
__DEFINE T frexp(T x, I *exponent) { return *exponent = x == 0.f ? (I)0 : ilogb(x) + 1, ldexp(x, -*exponent); }
__DEFINE T nextafter(T x, T y) {
  const T moved = __from_bits(__bits(x) + ((y > x) == (x > 0.f) ? (I)1 : (I)-1));
  return x == y ? y : x == 0.f ? copysign((T)0x1p-149f, y) : moved;
}

// A GPU may make these from exponentials, which overflow or cancel.
__DEFINE T tanh(T x) { return __tanh(clamp(x, (T)-10.f, (T)10.f)); }
__DEFINE T asinh(T x) { return copysign(__asinh(fabs(x)), x); }
__DEFINE T atan2(T y, T x) { return y == 0.f ? copysign(__bits(x) < 0 ? (T)M_PI : (T)0.f, y) : __atan2(y, x); }
__DEFINE T sincos(T x, T *cosine) { return *cosine = cos(x), sin(x); }
__DEFINE T sinpi(T x) { return sin((x - 2.f * rint(x * 0.5f)) * M_PI); }
__DEFINE T cospi(T x) { return cos((x - 2.f * rint(x * 0.5f)) * M_PI); }
__DEFINE T tanpi(T x) { return tan((x - rint(x)) * M_PI); }
__DEFINE T asinpi(T x) { return asin(x) * M_1_PI; }
__DEFINE T acospi(T x) { return acos(x) * M_1_PI; }
__DEFINE T atanpi(T x) { return atan(x) * M_1_PI; }
__DEFINE T atan2pi(T y, T x) { return atan2(y, x) * M_1_PI; }

// A Chebyshev fit of the tail, and the series near zero.
__DEFINE T erfc(T x) {
  const T t = 2.f / (2.f + fabs(x));
  const T high = 0.27886807f + t * (-1.13520398f + t * (1.48851587f + t * (-0.82215223f + t * 0.17087277f)));
  const T fit = -1.26551223f + t * (1.00002368f + t * (0.37409196f + t * (0.09678418f + t * (-0.18628806f + t * high))));
  const T tail = t * exp(fit - x * x);
  return x < 0.f ? 2.f - tail : tail;
}
__DEFINE T erf(T x) {
  const T s = x * x;
  return s < 0.0625f ? M_2_SQRTPI * x * (1.f - s * (1.f / 3 - s * (0.1f - s * (1.f / 42)))) : 1.f - erfc(x);
}

// Stirling's series four steps up, and reflection for what is negative.
__DEFINE T lgamma(T x, I *sign_of_gamma) {
  const T y = x < 0.f ? 1.f - x : x;
  const T z = y + 4.f;
  const T series = (1.f / 12 - (1.f / 360 - 1.f / 1260 / (z * z)) / (z * z)) / z;
  const T size = (z - 0.5f) * log(z) - z + 0.918938533f + series - log(y * (y + 1.f)) - log((y + 2.f) * (y + 3.f));
  const T sine = sinpi(x - rint(x));
  *sign_of_gamma = (x < 0.f) & (floor(x) != 2.f * floor(x * 0.5f)) ? (I)-1 : (I)1;
  return x < 0.f ? log(M_PI / fabs(sine)) - size : size;
}
__DEFINE T lgamma(T x) {
  I unused;
  return lgamma(x, &unused);
}
__DEFINE T tgamma(T x) {
  I sign_of_gamma;
  const T size = exp(lgamma(x, &sign_of_gamma));
  return size * __to_float(sign_of_gamma);
}

__DEFINE S length(T v) { return sqrt(dot(v, v)); }
__DEFINE S distance(T a, T b) { return length(a - b); }
__DEFINE T normalize(T v) { return dot(v, v) == 0.f ? v : v * rsqrt(dot(v, v)); }

#if N > 1
#define __WITH_SCALAR(name) __DEFINE T name(T x, S y) { return name(x, (T)y); }
__WITH_SCALAR(min) __WITH_SCALAR(max) __WITH_SCALAR(fmin) __WITH_SCALAR(fmax) __WITH_SCALAR(step)
__DEFINE T step(S edge, T x) { return step((T)edge, x); }
__DEFINE T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
__DEFINE T mix(T from, T to, S amount) { return mix(from, to, (T)amount); }
__DEFINE T ldexp(T x, int exponent) { return ldexp(x, (I)exponent); }
#else
static float nan(uint payload) { return __builtin_nanf(""); }
static float rsFrac(float x) { return fract(x); }
#endif

#if N >= 3
__DEFINE T cross(T a, T b) {
  T product = 0.f;
  product.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
  return product;
}
#endif

// These prefixes only allow less precision.
__DEFINE T native_recip(T x) { return 1.f / x; }
__DEFINE T half_recip(T x) { return 1.f / x; }
__DEFINE T native_divide(T x, T y) { return x / y; }
__DEFINE T native_rootn(T x, I n) { return rootn(x, n); }
__DEFINE T native_sincos(T x, T *cosine) { return sincos(x, cosine); }
#define __ALSO(result, prefix, name) __DEFINE result prefix##name(T x) { return name(x); }
#define __ALSO_OF_TWO(result, prefix, name) __DEFINE result prefix##name(T x, T y) { return name(x, y); }
#define __NATIVE(name) __ALSO(T, native_, name)
__NATIVE(sin) __NATIVE(cos) __NATIVE(tan) __NATIVE(asin) __NATIVE(acos) __NATIVE(atan) __NATIVE(sinh) __NATIVE(cosh)
__NATIVE(tanh) __NATIVE(asinh) __NATIVE(acosh) __NATIVE(atanh) __NATIVE(sinpi) __NATIVE(cospi) __NATIVE(tanpi)
__NATIVE(asinpi) __NATIVE(acospi) __NATIVE(atanpi) __NATIVE(exp) __NATIVE(exp2) __NATIVE(exp10) __NATIVE(expm1)
__NATIVE(log) __NATIVE(log2) __NATIVE(log10) __NATIVE(log1p) __NATIVE(sqrt) __NATIVE(rsqrt) __NATIVE(cbrt)
__NATIVE(normalize) __ALSO(T, fast_, normalize) __ALSO(T, half_, sqrt) __ALSO(T, half_, rsqrt)
__ALSO(S, native_, length) __ALSO(S, fast_, length) __ALSO_OF_TWO(S, native_, distance) __ALSO_OF_TWO(S, fast_, distance)
__ALSO_OF_TWO(T, native_, powr) __ALSO_OF_TWO(T, native_, hypot) __ALSO_OF_TWO(T, native_, atan2)
__ALSO_OF_TWO(T, native_, atan2pi)

#undef I
