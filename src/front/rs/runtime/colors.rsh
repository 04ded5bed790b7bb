// Pixels, and camera frames.
__DEFINE uchar4 rsPackColorTo8888(float4 color) { return convert_uchar4(clamp(color * 255.f + 0.5f, 0.f, 255.f)); }
__DEFINE uchar4 rsPackColorTo8888(float r, float g, float b, float a) { return rsPackColorTo8888((float4){r, g, b, a}); }
__DEFINE uchar4 rsPackColorTo8888(float r, float g, float b) { return rsPackColorTo8888(r, g, b, 1.f); }
__DEFINE uchar4 rsPackColorTo8888(float3 color) { return rsPackColorTo8888(color.r, color.g, color.b); }
static float4 rsUnpackColor8888(uchar4 color) { return convert_float4(color) * 0.003921569f; }

// BT.601, with luma from 16 to 235.
__DEFINE uchar4 rsYuvToRGBA_uchar4(uchar y, uchar u, uchar v) {
  const int3 scaled = 298 * (y - 16) + (u - 128) * (int3){0, -100, 516} + (v - 128) * (int3){409, -208, 0};
  const int3 rgb = clamp((scaled + 128) >> 8, 0, 255);
  return (uchar4){rgb.r, rgb.g, rgb.b, 255};
}
__DEFINE float4 rsYuvToRGBA_float4(uchar y, uchar u, uchar v) { return rsUnpackColor8888(rsYuvToRGBA_uchar4(y, u, v)); }

// A frame is bytes in NV21's order: the rows of luma, and then half as many of V and U in turns.
static uchar __chroma(rs_allocation a, uint x, uint y) {
  return rsGetElementAt_uchar(a, x, rsAllocationGetDimY(a) * 2 / 3 + y / 2);
}
static uchar rsGetElementAtYuv_uchar_Y(rs_allocation a, uint x, uint y) { return rsGetElementAt_uchar(a, x, y); }
static uchar rsGetElementAtYuv_uchar_U(rs_allocation a, uint x, uint y) { return __chroma(a, (x & ~1u) + 1, y); }
static uchar rsGetElementAtYuv_uchar_V(rs_allocation a, uint x, uint y) { return __chroma(a, x & ~1u, y); }
