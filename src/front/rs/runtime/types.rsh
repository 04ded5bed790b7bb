// Types and constants, and what all access to an allocation stands on.
#define RS_VERSION 24
#define bool _Bool
#define true 1
#define false 0
#define NULL ((void *)0)

typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t;
typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ssize_t;

#define __VECTOR(S, N) typedef S S##N __attribute__((ext_vector_type(N)));
#define __VECTORS(S) __VECTOR(S, 2) __VECTOR(S, 3) __VECTOR(S, 4)
__VECTORS(char) __VECTORS(uchar) __VECTORS(short) __VECTORS(ushort) __VECTORS(int) __VECTORS(uint)
__VECTORS(long) __VECTORS(ulong) __VECTORS(float) __VECTORS(double)
#ifdef __WITH_HALVES
typedef _Float16 half;
__VECTORS(half)
#endif

#define __INFINITY __builtin_inff()
#define M_E 2.71828182845904524f
#define M_LN2 0.693147180559945309f
#define M_LN10 2.30258509299404568f
#define M_LOG2E 1.44269504088896341f
#define M_LOG10E 0.434294481903251828f
#define M_PI 3.14159265358979324f
#define M_PI_2 1.57079632679489662f
#define M_PI_4 0.785398163397448310f
#define M_1_PI 0.318309886183790672f
#define M_2_PI 0.636619772367581343f
#define M_2_PIl M_2_PI
#define M_2_SQRTPI 1.12837916709551257f
#define M_SQRT2 1.41421356237309505f
#define M_SQRT1_2 0.707106781186547524f

typedef struct rs_allocation { const void *p; } rs_allocation;
typedef struct { int unused; } rs_script;  // it can only stand for this script
typedef const struct rs_kernel_context_t *rs_kernel_context;
typedef struct { float m[4]; } rs_matrix2x2;
typedef struct { float m[9]; } rs_matrix3x3;
typedef struct { float m[16]; } rs_matrix4x4;
typedef float4 rs_quaternion;

typedef enum rs_for_each_strategy {
  RS_FOR_EACH_STRATEGY_SERIAL,
  RS_FOR_EACH_STRATEGY_DONT_CARE,
  RS_FOR_EACH_STRATEGY_DST_LINEAR,
  RS_FOR_EACH_STRATEGY_TILE_SMALL,
  RS_FOR_EACH_STRATEGY_TILE_MEDIUM,
  RS_FOR_EACH_STRATEGY_TILE_LARGE
} rs_for_each_strategy_t;

typedef struct rs_script_call {
  rs_for_each_strategy_t strategy;
  uint xStart, xEnd, yStart, yEnd, zStart, zEnd;
  uint arrayStart, arrayEnd, array2Start, array2End, array3Start, array3End, array4Start, array4End;
} rs_script_call_t;

// A word of the allocation's record: the size of a cell, and then each dimension.
uint __record(rs_allocation a, int word);
// Counted in the type that the last argument points to, or in the allocation's own cells if that is void.
void *__cell(rs_allocation a, uint index, ...);
rs_allocation __allocate(uint cell_bytes, uint x, uint y, uint z, ...);

static uint rsAllocationGetDimX(rs_allocation a) { return __record(a, 1); }
static uint rsAllocationGetDimY(rs_allocation a) { return __record(a, 2); }
static uint rsAllocationGetDimZ(rs_allocation a) { return __record(a, 3); }
static uint __row(rs_allocation a, uint y, uint z) { return y + __record(a, 2) * z; }

// A row keeps its length in bytes when it is read as another type.
static uint __index(rs_allocation a, uint bytes, uint x, uint y, uint z) {
  return x + __record(a, 0) * __record(a, 1) / bytes * __row(a, y, z);
}
