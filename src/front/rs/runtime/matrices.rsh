// Matrices lie column by column.
#define __MATRIX(M, N)                                                                                  \
  __DEFINE float rsMatrixGet(const M *m, uint column, uint row) { return m->m[column * N + row]; }      \
  __DEFINE void rsMatrixSet(M *m, uint column, uint row, float v) { m->m[column * N + row] = v; }       \
  __DEFINE void rsMatrixLoad(M *m, const M *from) { *m = *from; }                                       \
  __DEFINE void rsMatrixLoad(M *m, const float *from) {                                                 \
    for (int i = 0; i < N * N; ++i) m->m[i] = from[i];                                                  \
  }                                                                                                     \
  __DEFINE void rsMatrixLoadIdentity(M *m) {                                                            \
    for (int i = 0; i < N * N; ++i) m->m[i] = i % (N + 1) == 0;                                         \
  }                                                                                                     \
  __DEFINE void rsMatrixTranspose(M *m) {                                                               \
    const M old = *m;                                                                                   \
    for (int i = 0; i < N * N; ++i) m->m[i] = old.m[i % N * N + i / N];                                 \
  }                                                                                                     \
  __DEFINE void rsMatrixLoadMultiply(M *m, const M *left, const M *right) {                             \
    M product = {{0}};                                                                                  \
    for (int i = 0; i < N * N; ++i) {                                                                   \
      for (int k = 0; k < N; ++k) product.m[i] += left->m[k * N + i % N] * right->m[i / N * N + k];     \
    }                                                                                                   \
    *m = product;                                                                                       \
  }                                                                                                     \
  __DEFINE void rsMatrixMultiply(M *m, const M *right) { rsMatrixLoadMultiply(m, m, right); }           \
  __DEFINE void rsDebug(const char *text, const M *m) {                                                 \
    for (int row = 0; row < N; ++row) {                                                                 \
      float##N values;                                                                                  \
      for (int column = 0; column < N; ++column) values[column] = rsMatrixGet(m, column, row);          \
      rsDebug(text, values);                                                                            \
    }                                                                                                   \
  }
__MATRIX(rs_matrix2x2, 2)
__MATRIX(rs_matrix3x3, 3)
__MATRIX(rs_matrix4x4, 4)

#define __COLUMN2(i) (float2){m->m[i], m->m[i + 1]}
#define __COLUMN3(i) (float3){m->m[i], m->m[i + 1], m->m[i + 2]}
#define __COLUMN4(i) (float4){m->m[i], m->m[i + 1], m->m[i + 2], m->m[i + 3]}
__DEFINE float2 rsMatrixMultiply(const rs_matrix2x2 *m, float2 v) { return __COLUMN2(0) * v.x + __COLUMN2(2) * v.y; }
__DEFINE float3 rsMatrixMultiply(const rs_matrix3x3 *m, float2 v) { return __COLUMN3(0) * v.x + __COLUMN3(3) * v.y; }
__DEFINE float3 rsMatrixMultiply(const rs_matrix3x3 *m, float3 v) { return rsMatrixMultiply(m, v.xy) + __COLUMN3(6) * v.z; }
__DEFINE float4 rsMatrixMultiply(const rs_matrix4x4 *m, float4 v) {
  return __COLUMN4(0) * v.x + __COLUMN4(4) * v.y + __COLUMN4(8) * v.z + __COLUMN4(12) * v.w;
}
__DEFINE float4 rsMatrixMultiply(const rs_matrix4x4 *m, float3 v) { return rsMatrixMultiply(m, (float4){v.x, v.y, v.z, 1}); }
__DEFINE float4 rsMatrixMultiply(const rs_matrix4x4 *m, float2 v) { return rsMatrixMultiply(m, (float4){v.x, v.y, 0, 1}); }

#define __WIDEN(M, N)                                                   \
  __DEFINE void rsMatrixLoad(rs_matrix4x4 *m, const M *from) {          \
    rsMatrixLoadIdentity(m);                                            \
    for (int i = 0; i < N * N; ++i) m->m[i / N * 4 + i % N] = from->m[i]; \
  }
__WIDEN(rs_matrix2x2, 2)
__WIDEN(rs_matrix3x3, 3)

static void rsMatrixLoadScale(rs_matrix4x4 *m, float x, float y, float z) {
  *m = (rs_matrix4x4){{[0] = x, [5] = y, [10] = z, [15] = 1}};
}
static void rsMatrixLoadTranslate(rs_matrix4x4 *m, float x, float y, float z) {
  *m = (rs_matrix4x4){{[0] = 1, [5] = 1, [10] = 1, [12] = x, y, z, 1}};
}
static void rsMatrixLoadRotate(rs_matrix4x4 *m, float angle_in_degrees, float x, float y, float z) {
  const float3 axis = normalize((float3){x, y, z});
  const float c = cospi(angle_in_degrees / 180);
  const float3 s = axis * sinpi(angle_in_degrees / 180);
  const float3 along = axis * (1 - c);
  const float3 first = along * axis.x + (float3){c, s.z, -s.y};
  const float3 second = along * axis.y + (float3){-s.z, c, s.x};
  const float3 third = along * axis.z + (float3){s.y, -s.x, c};
  *m = (rs_matrix4x4){{first.x, first.y, first.z, 0, second.x, second.y, second.z, 0, third.x, third.y, third.z, [15] = 1}};
}
static void rsMatrixLoadOrtho(rs_matrix4x4 *m, float left, float right, float bottom, float top, float near, float far) {
  const float w = right - left, h = top - bottom, d = far - near;
  *m = (rs_matrix4x4){{[0] = 2 / w, [5] = 2 / h, [10] = -2 / d, [12] = -(right + left) / w, -(top + bottom) / h,
                       -(far + near) / d, 1}};
}
static void rsMatrixLoadFrustum(rs_matrix4x4 *m, float left, float right, float bottom, float top, float near, float far) {
  const float w = right - left, h = top - bottom, d = far - near;
  *m = (rs_matrix4x4){{[0] = 2 * near / w, [5] = 2 * near / h, [8] = (right + left) / w, (top + bottom) / h,
                       -(far + near) / d, -1, [14] = -2 * far * near / d}};
}
static void rsMatrixLoadPerspective(rs_matrix4x4 *m, float field_in_degrees, float aspect, float near, float far) {
  const float top = near * tanpi(field_in_degrees / 360);
  rsMatrixLoadFrustum(m, -top * aspect, top * aspect, -top, top, near, far);
}

#define __THEN(load, ...) rs_matrix4x4 next; load(&next, __VA_ARGS__); rsMatrixMultiply(m, &next);
static void rsMatrixScale(rs_matrix4x4 *m, float x, float y, float z) { __THEN(rsMatrixLoadScale, x, y, z) }
static void rsMatrixTranslate(rs_matrix4x4 *m, float x, float y, float z) { __THEN(rsMatrixLoadTranslate, x, y, z) }
static void rsMatrixRotate(rs_matrix4x4 *m, float angle, float x, float y, float z) { __THEN(rsMatrixLoadRotate, angle, x, y, z) }

// A singular matrix is left as it is.
static bool rsMatrixInverseTranspose(rs_matrix4x4 *m) {
  rs_matrix4x4 cofactors;
  for (int i = 0; i < 16; ++i) {
    float3 columns[3];
    for (int k = 0; k < 9; ++k) columns[k / 3][k % 3] = rsMatrixGet(m, k / 3 + (k / 3 >= i / 4), k % 3 + (k % 3 >= i % 4));
    cofactors.m[i] = dot(columns[0], cross(columns[1], columns[2])) * ((i / 4 + i) % 2 ? -1 : 1);
  }
  float determinant = 0;
  for (int i = 0; i < 4; ++i) determinant += m->m[i] * cofactors.m[i];
  if (fabs(determinant) < 1e-6f) return false;
  for (int i = 0; i < 16; ++i) m->m[i] = cofactors.m[i] / determinant;
  return true;
}
static bool rsMatrixInverse(rs_matrix4x4 *m) { return rsMatrixInverseTranspose(m) && (rsMatrixTranspose(m), true); }
