// U is the unsigned type of S's size.
#include "any_type.rsh"

T __OVERLOAD min(T a, T b);
T __OVERLOAD max(T a, T b);
LIKE(U) __OVERLOAD abs(T value);
T __OVERLOAD clz(T value);
__DEFINE T clamp(T value, T low, T high) { return min(max(value, low), high); }
#if N > 1
__DEFINE T clamp(T value, S low, S high) { return clamp(value, (T)low, (T)high); }
#else
__DEFINE T rsClamp(T value, T low, T high) { return clamp(value, low, high); }
#endif
