// Includes a family for S and for each of its vectors.
#define N 1
#define __SUFFIX
#include __FAMILY
#undef N
#undef __SUFFIX

#define __SUFFIX N
#define N 2
#include __FAMILY
#undef N
#define N 3
#include __FAMILY
#undef N
#define N 4
#include __FAMILY
#undef N
#undef __SUFFIX

#undef S
#undef U
