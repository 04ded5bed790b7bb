// RenderScript's runtime library, as every script sees it. A function with no body is one that the emitter knows by
// name. The rest are inlined where they are called.
#define __OVERLOAD __attribute__((overloadable))
#define __DEFINE static __attribute__((overloadable))
#define __JOINED(a, b) a##b
#define __JOIN(a, b) __JOINED(a, b)

#include "types.rsh"

// Declares a family for a scalar type and its vectors. In the family's file, T is the type, S its scalar type and N
// its number of components, and LIKE(int) is the type of as many ints.
#define LIKE(scalar) __JOIN(scalar, __SUFFIX)
#define T LIKE(S)

#define __FAMILY "integers.rsh"
#define S char
#define U uchar
#include "widths.rsh"
#define S uchar
#define U uchar
#include "widths.rsh"
#define S short
#define U ushort
#include "widths.rsh"
#define S ushort
#define U ushort
#include "widths.rsh"
#define S int
#define U uint
#include "widths.rsh"
#define S uint
#define U uint
#include "widths.rsh"
#define S long
#define U ulong
#include "widths.rsh"
#define S ulong
#define U ulong
#include "widths.rsh"
#undef __FAMILY

#define __FAMILY "floats.rsh"
#define S float
#define U uint
#include "widths.rsh"
#undef __FAMILY

#define __FAMILY "any_type.rsh"
#define S double
#include "widths.rsh"
#undef __FAMILY

#ifdef __WITH_HALVES
#define __FAMILY "halves.rsh"
#define S half
#include "widths.rsh"
#undef __FAMILY
#endif

#undef T
#undef LIKE

#include "colors.rsh"
#include "matrices.rsh"
#include "objects.rsh"
#include "services.rsh"

// C drops `kernel` with a warning, and a macro of that name would break variables. So every attribute gains an
// annotation that holds its text.
#define __attribute__(list) __attribute__(list) __attribute__((annotate(#list)))
#define RS_KERNEL __attribute__((kernel))
