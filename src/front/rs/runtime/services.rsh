// Cells of any type, atomics, launches and messages.
__DEFINE const void *rsGetElementAt(rs_allocation a, uint x, uint y, uint z) {
  return __cell(a, x + rsAllocationGetDimX(a) * __row(a, y, z), (void *)0);
}
__DEFINE const void *rsGetElementAt(rs_allocation a, uint x, uint y) { return rsGetElementAt(a, x, y, 0); }
__DEFINE const void *rsGetElementAt(rs_allocation a, uint x) { return rsGetElementAt(a, x, 0, 0); }

static void __copy(void *to, const void *from, uint bytes) {
  for (uint i = 0; i < bytes; ++i) ((uchar *)to)[i] = ((const uchar *)from)[i];
}
__DEFINE void rsSetElementAt(rs_allocation a, const void *cell, uint x, uint y, uint z) {
  __copy((void *)rsGetElementAt(a, x, y, z), cell, __record(a, 0));
}
__DEFINE void rsSetElementAt(rs_allocation a, const void *cell, uint x, uint y) { rsSetElementAt(a, cell, x, y, 0); }
__DEFINE void rsSetElementAt(rs_allocation a, const void *cell, uint x) { rsSetElementAt(a, cell, x, 0, 0); }
static void rsAllocationCopy1DRange(rs_allocation to, uint to_x, uint to_level, uint count, rs_allocation from,
                                    uint from_x, uint from_level) {
  for (uint i = 0; i < count; ++i) rsSetElementAt(to, rsGetElementAt(from, from_x + i), to_x + i);
}
typedef enum { RS_ALLOCATION_CUBEMAP_FACE_POSITIVE_X } rs_allocation_cubemap_face;
static void rsAllocationCopy2DRange(rs_allocation to, uint to_x, uint to_y, uint to_level,
                                    rs_allocation_cubemap_face to_face, uint width, uint height, rs_allocation from,
                                    uint from_x, uint from_y, uint from_level, rs_allocation_cubemap_face from_face) {
  for (uint y = 0; y < height; ++y) {
    for (uint x = 0; x < width; ++x) rsSetElementAt(to, rsGetElementAt(from, from_x + x, from_y + y), to_x + x, to_y + y);
  }
}

static bool rsIsObject(rs_allocation a) { return a.p != 0; }
static void rsSetObject(rs_allocation *to, rs_allocation from) { *to = from; }
__DEFINE void rsClearObject(rs_allocation *a) { *a = (rs_allocation){0}; }
__DEFINE void rsClearObject(rs_script *script) {}

// Each gives the old value.
#define __ATOMICS(T)                                                                                               \
  T __OVERLOAD rsAtomicAdd(volatile T *at, T value); T __OVERLOAD rsAtomicSub(volatile T *at, T value);            \
  T __OVERLOAD rsAtomicAnd(volatile T *at, T value); T __OVERLOAD rsAtomicOr(volatile T *at, T value);             \
  T __OVERLOAD rsAtomicXor(volatile T *at, T value); T __OVERLOAD rsAtomicMin(volatile T *at, T value);            \
  T __OVERLOAD rsAtomicMax(volatile T *at, T value); T __OVERLOAD rsAtomicCas(volatile T *at, T old, T value);     \
  __DEFINE T rsAtomicInc(volatile T *at) { return rsAtomicAdd(at, (T)1); }                                         \
  __DEFINE T rsAtomicDec(volatile T *at) { return rsAtomicSub(at, (T)1); }
__ATOMICS(int)
__ATOMICS(uint)

// The first argument is a kernel or a script, which no parameter's type could take both of.
void __launch(int unused, ...);
void __launch_with_options(int unused, ...);
#define rsForEach(...) __launch(0, __VA_ARGS__)
#define rsForEachWithOptions(...) __launch_with_options(0, __VA_ARGS__)

uint __dimension(int axis);
static uint rsGetDimX(rs_kernel_context context) { return __dimension(0); }
static uint rsGetDimY(rs_kernel_context context) { return __dimension(1); }
static uint rsGetDimZ(rs_kernel_context context) { return __dimension(2); }

void __OVERLOAD rsDebug(const char *text, const void *pointer);
__DEFINE void rsDebug(const char *text, long long value) { rsDebug(text, (long)value); }
__DEFINE void rsDebug(const char *text, unsigned long long value) { rsDebug(text, (ulong)value); }
__DEFINE void rsDebug(const char *text, float a, float b) { rsDebug(text, (float2){a, b}); }
__DEFINE void rsDebug(const char *text, float a, float b, float c) { rsDebug(text, (float3){a, b, c}); }
__DEFINE void rsDebug(const char *text, float a, float b, float c, float d) { rsDebug(text, (float4){a, b, c, d}); }
__DEFINE bool rsSendToClient(int id) { return rsDebug("message", id), true; }
__DEFINE bool rsSendToClient(int id, const void *data, uint bytes) { return rsSendToClient(id); }
__DEFINE void rsSendToClientBlocking(int id) { rsSendToClient(id); }
__DEFINE void rsSendToClientBlocking(int id, const void *data, uint bytes) { rsSendToClient(id); }

// A hash of a shared count, so calls differ, but which of them gets which number depends on the device.
static uint __draws;
static uint __random(void) {
  uint bits = (rsAtomicInc(&__draws) + 1) * 0x9E3779B9u;
  bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
  return bits ^ bits >> 16;
}
__DEFINE float rsRand(float low, float high) { return low + (high - low) * ((__random() >> 8) * 0x1p-24f); }
__DEFINE float rsRand(float high) { return rsRand(0.f, high); }
__DEFINE int rsRand(int low, int high) { return high > low ? low + __random() % ((uint)high - (uint)low) : low; }
__DEFINE int rsRand(int high) { return rsRand(0, high); }

// Only an invokable can read the host's clock.
long __nanoseconds(void);
static long rsUptimeNanos(void) { return __nanoseconds(); }
static long rsUptimeMillis(void) { return __nanoseconds() / 1000000; }
