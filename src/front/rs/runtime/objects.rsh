// Samplers, elements and types, which are plain structs here.
typedef enum {
  RS_SAMPLER_NEAREST,
  RS_SAMPLER_LINEAR,
  RS_SAMPLER_LINEAR_MIP_LINEAR,
  RS_SAMPLER_WRAP,
  RS_SAMPLER_CLAMP,
  RS_SAMPLER_LINEAR_MIP_NEAREST,
  RS_SAMPLER_MIRRORED_REPEAT,
  RS_SAMPLER_INVALID = 100
} rs_sampler_value;

typedef struct { rs_sampler_value filter, wrap_s, wrap_t; } rs_sampler;

static rs_sampler_value rsSamplerGetMinification(rs_sampler s) { return s.filter; }
static rs_sampler_value rsSamplerGetMagnification(rs_sampler s) { return s.filter; }
static rs_sampler_value rsSamplerGetWrapS(rs_sampler s) { return s.wrap_s; }
static rs_sampler_value rsSamplerGetWrapT(rs_sampler s) { return s.wrap_t; }
static float rsSamplerGetAnisotropy(rs_sampler s) { return 1; }

static int __wrapped(int index, int length, rs_sampler_value mode) {
  if (mode != RS_SAMPLER_WRAP && mode != RS_SAMPLER_MIRRORED_REPEAT) return clamp(index, 0, length - 1);
  const int period = mode == RS_SAMPLER_WRAP ? length : 2 * length;
  const int phase = (index % period + period) % period;
  return phase < length ? phase : period - 1 - phase;
}

// The cells are uchar4, and there is one level.
__DEFINE float4 rsSample(rs_allocation a, rs_sampler s, float2 at) {
  const int2 size = {rsAllocationGetDimX(a), max(rsAllocationGetDimY(a), 1u)};
  const float2 scaled = at * convert_float2(size);
  const float2 corner = s.filter == RS_SAMPLER_NEAREST ? floor(scaled) : scaled - 0.5f;
  const int2 first = convert_int2(floor(corner));
  const float2 share = corner - floor(corner);
  const int left = __wrapped(first.x, size.x, s.wrap_s), right = __wrapped(first.x + 1, size.x, s.wrap_s);
  float4 rows[2];
  for (int i = 0; i < 2; ++i) {
    const int y = __wrapped(first.y + i, size.y, s.wrap_t);
    rows[i] = mix(rsUnpackColor8888(rsGetElementAt_uchar4(a, left, y)),
                  rsUnpackColor8888(rsGetElementAt_uchar4(a, right, y)), share.x);
  }
  return mix(rows[0], rows[1], share.y);
}
__DEFINE float4 rsSample(rs_allocation a, rs_sampler s, float2 at, float level) { return rsSample(a, s, at); }
__DEFINE float4 rsSample(rs_allocation a, rs_sampler s, float at) { return rsSample(a, s, (float2){at, 0.5f}); }
__DEFINE float4 rsSample(rs_allocation a, rs_sampler s, float at, float level) { return rsSample(a, s, at); }

typedef enum {
  RS_TYPE_NONE, RS_TYPE_FLOAT_16, RS_TYPE_FLOAT_32, RS_TYPE_FLOAT_64,
  RS_TYPE_SIGNED_8, RS_TYPE_SIGNED_16, RS_TYPE_SIGNED_32, RS_TYPE_SIGNED_64,
  RS_TYPE_UNSIGNED_8, RS_TYPE_UNSIGNED_16, RS_TYPE_UNSIGNED_32, RS_TYPE_UNSIGNED_64, RS_TYPE_BOOLEAN
} rs_data_type;

typedef struct { uint bytes; } rs_element;
typedef struct { uint bytes, x, y, z; } rs_type;

static rs_element rsCreateVectorElement(rs_data_type type, uint count) {
  return (rs_element){(count == 3 ? 4 : count) << type % 4};
}
static rs_element rsCreateElement(rs_data_type type) { return rsCreateVectorElement(type, 1); }
static rs_element rsAllocationGetElement(rs_allocation a) { return (rs_element){__record(a, 0)}; }
static uint rsElementGetBytesSize(rs_element e) { return e.bytes; }
__DEFINE rs_type rsCreateType(rs_element e, uint x, uint y, uint z) { return (rs_type){e.bytes, x, y, z}; }
__DEFINE rs_type rsCreateType(rs_element e, uint x, uint y) { return rsCreateType(e, x, y, 0); }
__DEFINE rs_type rsCreateType(rs_element e, uint x) { return rsCreateType(e, x, 0, 0); }
enum { RS_ALLOCATION_USAGE_SCRIPT = 1 };
__DEFINE rs_allocation rsCreateAllocation(rs_type t) { return __allocate(t.bytes, t.x, t.y, t.z, (void *)0); }
__DEFINE rs_allocation rsCreateAllocation(rs_type t, uint usages) { return rsCreateAllocation(t); }
__DEFINE void rsClearObject(rs_element *e) { e->bytes = 0; }
__DEFINE void rsClearObject(rs_type *t) { t->bytes = 0; }

// No allocation has levels or faces.
static uint rsAllocationGetDimLOD(rs_allocation a) { return 0; }
static uint rsAllocationGetDimFaces(rs_allocation a) { return 0; }
