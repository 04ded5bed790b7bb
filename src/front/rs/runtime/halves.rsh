// The maths of halves, done in floats.
#include "any_type.rsh"

#if N == 1
#define __AS(scalar, x) (scalar)(x)
#else
#define __AS(scalar, x) __builtin_convertvector(x, LIKE(scalar))
#endif
#define __OF_ONE(name) __DEFINE T name(T x) { return __AS(half, name(__AS(float, x))); }
#define __OF_TWO(name) __DEFINE T name(T x, T y) { return __AS(half, name(__AS(float, x), __AS(float, y))); }
#define __OF_THREE(name) \
  __DEFINE T name(T x, T y, T z) { return __AS(half, name(__AS(float, x), __AS(float, y), __AS(float, z))); }

__OF_ONE(sin) __OF_ONE(cos) __OF_ONE(tan) __OF_ONE(asin) __OF_ONE(acos) __OF_ONE(atan) __OF_ONE(sinh) __OF_ONE(cosh)
__OF_ONE(tanh) __OF_ONE(exp) __OF_ONE(exp2) __OF_ONE(exp10) __OF_ONE(log) __OF_ONE(log2) __OF_ONE(log10) __OF_ONE(sqrt)
__OF_ONE(rsqrt) __OF_ONE(cbrt) __OF_ONE(fabs) __OF_ONE(floor) __OF_ONE(ceil) __OF_ONE(trunc) __OF_ONE(rint)
__OF_ONE(round) __OF_ONE(fract) __OF_ONE(sign) __OF_ONE(degrees) __OF_ONE(radians) __OF_ONE(normalize)
__OF_ONE(native_sqrt) __OF_ONE(native_rsqrt) __OF_ONE(native_sin) __OF_ONE(native_cos) __OF_ONE(native_exp)
__OF_ONE(native_log) __OF_ONE(native_recip)
__OF_TWO(min) __OF_TWO(max) __OF_TWO(fmin) __OF_TWO(fmax) __OF_TWO(pow) __OF_TWO(powr) __OF_TWO(atan2) __OF_TWO(hypot)
__OF_TWO(fmod) __OF_TWO(step) __OF_TWO(copysign)
__OF_THREE(clamp) __OF_THREE(mix) __OF_THREE(fma) __OF_THREE(mad)
__DEFINE half dot(T a, T b) { return dot(__AS(float, a), __AS(float, b)); }
__DEFINE half length(T v) { return length(__AS(float, v)); }
__DEFINE half distance(T a, T b) { return distance(__AS(float, a), __AS(float, b)); }
#if N > 1
__DEFINE T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
__DEFINE T mix(T from, T to, S amount) { return mix(from, to, (T)amount); }
#endif
#undef __AS
