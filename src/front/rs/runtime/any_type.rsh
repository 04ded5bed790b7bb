// What every type of number has.
void __OVERLOAD rsDebug(const char *text, T value);

#define __GET __JOIN(rsGetElementAt_, T)
#define __SET __JOIN(rsSetElementAt_, T)
#define __CREATE __JOIN(rsCreateAllocation_, T)
#define __AT(x, y, z) *(T *)__cell(a, __index(a, sizeof(T), x, y, z), (T *)0)
__DEFINE T __GET(rs_allocation a, uint x) { return *(T *)__cell(a, x, (T *)0); }
__DEFINE T __GET(rs_allocation a, uint x, uint y) { return __AT(x, y, 0); }
__DEFINE T __GET(rs_allocation a, uint x, uint y, uint z) { return __AT(x, y, z); }
__DEFINE void __SET(rs_allocation a, T value, uint x) { *(T *)__cell(a, x, (T *)0) = value; }
__DEFINE void __SET(rs_allocation a, T value, uint x, uint y) { __AT(x, y, 0) = value; }
__DEFINE void __SET(rs_allocation a, T value, uint x, uint y, uint z) { __AT(x, y, z) = value; }
__DEFINE rs_allocation __CREATE(uint x) { return __allocate(sizeof(T), x, 0, 0, (T *)0); }
__DEFINE rs_allocation __CREATE(uint x, uint y) { return __allocate(sizeof(T), x, y, 0, (T *)0); }
__DEFINE rs_allocation __CREATE(uint x, uint y, uint z) { return __allocate(sizeof(T), x, y, z, (T *)0); }

#if N > 1
#define __CONVERT(from) T __OVERLOAD __JOIN(convert_, T)(LIKE(from) value);
__CONVERT(char) __CONVERT(uchar) __CONVERT(short) __CONVERT(ushort) __CONVERT(int) __CONVERT(uint)
__CONVERT(long) __CONVERT(ulong) __CONVERT(float) __CONVERT(double)
#ifdef __WITH_HALVES
__CONVERT(half)
#endif

// The components from x on, in an allocation of scalars.
#define __LOAD __JOIN(rsAllocationVLoadX_, T)
#define __STORE __JOIN(rsAllocationVStoreX_, T)
__DEFINE T __LOAD(rs_allocation a, uint x, uint y, uint z) {
  T value;
  for (int i = 0; i < N; ++i) value[i] = __JOIN(rsGetElementAt_, S)(a, x + i, y, z);
  return value;
}
__DEFINE void __STORE(rs_allocation a, T value, uint x, uint y, uint z) {
  for (int i = 0; i < N; ++i) __JOIN(rsSetElementAt_, S)(a, value[i], x + i, y, z);
}
__DEFINE T __LOAD(rs_allocation a, uint x, uint y) { return __LOAD(a, x, y, 0); }
__DEFINE T __LOAD(rs_allocation a, uint x) { return __LOAD(a, x, 0, 0); }
__DEFINE void __STORE(rs_allocation a, T value, uint x, uint y) { __STORE(a, value, x, y, 0); }
__DEFINE void __STORE(rs_allocation a, T value, uint x) { __STORE(a, value, x, 0, 0); }
#endif
