"""GLSL runs on Mesa's softpipe, and the TGSI that softpipe made of it must give the same results here."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from program import PATIENCE_SECONDS
from softpipe import GROUPS
from tgsi import TgsiTest

THREADS = 16 * GROUPS
INPUTS = {"SAMP[0]": "SAMP0=texture.npy", "IMAGE[0]": "IMAGE0=texture.npy", "CONST[1]": "CONST1=texture.bin"}

# A program sets `f`, which is compared with a tolerance, or `u`, which is compared exactly.
FRAME = """#version 330
#extension GL_ARB_compute_shader : require
#extension GL_ARB_shader_storage_buffer_object : require
#extension GL_ARB_shader_image_load_store : require
#extension GL_ARB_shader_image_size : require
#extension GL_ARB_shading_language_packing : require
#extension GL_ARB_gpu_shader5 : require
#extension GL_ARB_gpu_shader_fp64 : require
#extension GL_ARB_gpu_shader_int64 : enable
#extension GL_ARB_texture_query_levels : require
layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
layout(std430) buffer Data { vec4 floats[%d]; uvec4 words[%d]; uint totals[8]; };
layout(std140) uniform Table { vec4 rows[64]; };
uniform sampler2D picture;
layout(rgba32f) uniform image2D canvas;
shared uint tile[16];
shared int signed_tile[2];
struct Item { vec2 at; int weight; };
int halve(inout int n) { if (n < 2) return 0; n /= 2; return n & 3; }
void main() {
  uint t = gl_LocalInvocationIndex, id = gl_WorkGroupID.x * 16u + t;
  vec4 a = floats[3u * id], b = floats[3u * id + 1u], f = vec4(0);
  uvec4 p = words[3u * id], q = words[3u * id + 1u], u = uvec4(0);
  ivec4 i = ivec4(p), j = ivec4(q);
  %s
  floats[3u * id + 2u] = f;
  words[3u * id + 2u] = u;
}
"""

DOUBLES = "dvec2 x = dvec2(a.xy) / 3.0, y = dvec2(b.zw) * 1.1lf; "
BITS_OF_Z = " u = uvec4(unpackDouble2x32(z.x), unpackDouble2x32(z.y));"
LONGS = "u64vec2 x = u64vec2(packUint2x32(p.xy), packUint2x32(p.zw)), y = u64vec2(packUint2x32(q.xy), q.z); "
HALVES_OF_Z = " u = uvec4(unpackUint2x32(z.x), unpackUint2x32(z.y));"

PROGRAMS = {
    "arithmetic": "f = a * b - a.wzyx / (abs(b) + 1.0);",
    "rounding": "f = floor(a) + 10.0 * ceil(b) + 100.0 * trunc(a.yzwx) + roundEven(b.wxyz) / 8.0;",
    "fractions": "vec4 whole; f = fract(a) + modf(b, whole) + whole * sign(a);",
    "extremes": "f = max(min(a, b), -abs(a.yxwz));",
    "saturation": "f = clamp(a * b, 0.0, 1.0);",
    "blending": "f = mix(a, b, fract(a.zwxy)) + smoothstep(-2.0, 2.0, b) + step(a, b);",
    "roots": "f = sqrt(abs(a)) + inversesqrt(abs(b) + 0.5);",
    "powers": "f = exp(a) + log(abs(b) + 1.0) + pow(abs(a) + 0.5, b * 0.5);",
    "circle": "f = vec4(sin(a.xy), cos(b.xy));",
    "arcs": "f = vec4(atan(a.x, b.x), asin(a.y / 4.5), acos(b.z / 4.5), tanh(a.w));",
    "dots": "f = vec4(dot(a, b), dot(a.xyz, b.zyx), dot(a.xy, b.zw), length(a));",
    "geometry": "f = vec4(cross(a.xyz, b.xyz) + reflect(a.xyz, normalize(b.xyz)), distance(a, b));",
    "matrices": "mat3 m = mat3(a.xyz, b.xyz, a.wzy); f = vec4(transpose(m) * m * b.wzx, determinant(m));",
    "fused": "precise vec4 g = a * b + a; f = fma(a, b, g);",
    "exponents": "ivec4 e; f = ldexp(frexp(a, e), j & 7); u = uvec4(e);",
    "float_order": "u = uvec4(lessThan(a, b)) + 2u * uvec4(equal(floor(a), floor(b))) + 4u * uvec4(a.x >= b.y);",
    "selection": "f = mix(a, -b, notEqual(p & 1u, uvec4(0)));",
    "to_integers": "u = uvec4(ivec4(a * 1000.0)) ^ uvec4(abs(b) * 1e6);",
    "to_floats": "f = vec4(vec2(i.xy), vec2(q.zw));",
    "float_bits": "u = floatBitsToUint(a) >> 3; f = uintBitsToFloat(p >> 9 | 0x3f800000u);",
    "halves": "u.x = packHalf2x16(floor(a.xy * 16.0)); f.xy = unpackHalf2x16(p.x & 0xb7ffb7ffu);",
    "normalised": "u.xy = uvec2(packUnorm4x8(a), packSnorm2x16(b.xy / 4.0)); f = unpackSnorm4x8(p.x);",
    "sums": "u = p * q + p.yzwx - q.wzyx;",
    "unsigned_division": "u = p / ((q >> 20) + 1u) + p % ((q >> 28) + 1u);",
    "signed_division": "u = uvec4(i / (j >> 20 | 1) + abs(i >> 1) % ((j & 63) + 1));",
    "signs": "u = uvec4(abs(i) + sign(j) - max(i, j) + (min(i.wzyx, j) >> 2));",
    "unsigned_extremes": "u = min(p, q) ^ max(p.yzwx, q);",
    "logic": "u = (p & q) ^ (~p.wzyx | q.yxwz);",
    "shifts": "u = (p << (q & 31u)) + (p >> (q >> 27)) + uvec4(i >> (j & 15));",
    "integer_order": "u = uvec4(lessThan(i, j)) + 2u * uvec4(greaterThanEqual(p, q)) + 4u * uvec4(i.x >= j.y);",
    "wide_products": "uvec2 low; ivec2 high, rest; umulExtended(p.xy, q.xy, u.xy, low);"
    "imulExtended(i.zw, j.zw, high, rest); u.zw = uvec2(high) ^ low;",
    "carries": "uvec4 carry, borrow; u = uaddCarry(p, q, carry) + usubBorrow(p, q, borrow) + carry + 2u * borrow;",
    "fields": "u = bitfieldExtract(p, j.x & 15, j.y & 15) + uvec4(bitfieldExtract(i, j.z & 7, j.w & 15));",
    "insertion": "u = bitfieldInsert(p, q, i.x & 15, i.y & 15);",
    "bit_counts": "u = bitfieldReverse(p) + uvec4(bitCount(q) + 64 * findLSB(p << 9) + 4096 * findMSB(j >> 20));",
    "highest_bit": "u = uvec4(findMSB(p >> (q & 31u)));",
    "double_sums": DOUBLES + "precise dvec2 z = x + y;" + BITS_OF_Z,
    "double_products": DOUBLES + "dvec2 z = x * y / (abs(y) + 1.0);" + BITS_OF_Z,
    "double_roots": DOUBLES + "f = vec4(sqrt(abs(x)), inversesqrt(abs(y) + 1.0));",
    "double_rounding": DOUBLES + "f = vec4(floor(x) + ceil(y) + trunc(y), fract(x) + roundEven(y) * sign(x));",
    "double_order": DOUBLES + "u = uvec4(lessThan(x, y), notEqual(floor(x), floor(y)));"
    "f = vec4(min(x, y), max(x, y));",
    "double_integers": DOUBLES + "u = uvec4(ivec2(x * 1e6), abs(y) * 1e6); f = vec4(dvec2(i.xy), dvec2(q.xy));",
    "double_exponents": DOUBLES + "ivec2 e; dvec2 z = ldexp(frexp(x, e), j.xy & 7); f.xy = vec2(e);" + BITS_OF_Z,
    "long_sums": LONGS + "u64vec2 z = x * y + x;" + HALVES_OF_Z,
    "long_division": LONGS + "u64vec2 z = x / (y + 1ul) + x % (y + 1ul);" + HALVES_OF_Z,
    "long_order": LONGS + "u = uvec4(lessThan(x, y), lessThan(i64vec2(x), i64vec2(y))); f.xy = vec2(min(x, y));",
    "branches": "if (a.x < 0.0) { u = p; if (b.x < 0.0) words[3u * id] = q; } else if (a.y < 1.0) f = b; else u = q;",
    "counted_loop": "for (uint n = 0u; n < (p.x & 15u); ++n) { f += a * float(n); u += q >> n; }",
    "skipping_loop": "for (uint n = 0u; n < 40u; ++n) { if ((p.x >> (n & 31u) & 1u) == 0u) continue;"
    "if (u.x > (q.x & 127u)) break; u.x += n; }",
    "nested_loops": "for (uint m = 0u; m < (p.x & 3u); ++m) for (uint n = m; n < (q.x & 7u); ++n) u += p * m + n;",
    "collatz": "uint n = (p.x & 255u) + 1u; while (n != 1u) { n = (n & 1u) == 0u ? n / 2u : 3u * n + 1u; ++u.x; }",
    "cases": "switch (i.x & 7) { case 0: u += p; case 1: u += q; break; default: f = a; case 5: f += b; }",
    "calls": "int n = i.x & 1023; do { u.x += uint(halve(n)); } while (n > 1);",
    "early_return": "if (a.x > 1.0) return; f = b;",
    # softpipe takes the index of a store from the first of four threads, so all have the same.
    "local_array": "vec4 v[8]; for (int n = 0; n < 8; ++n) v[n] = a * float(n); v[id / 16u] = b; f = v[j.x & 7];",
    "uniforms": "f = rows[p.x & 63u] + rows[5].wzyx;",
    "structs": "Item items[4]; for (int n = 0; n < 4; ++n) items[n] = Item(a.xy * b[n], j[n]);"
    "f.xy = items[i.x & 3].at; u.x = uint(items[i.y & 3].weight);",
    "sorting": "for (uint m = 0u; m < 4u; ++m) u[m] = p[m];"
    "for (int m = 0; m < 9; ++m) { int n = m % 3;"
    "if (u[n] > u[n + 1]) { uint s = u[n]; u[n] = u[n + 1]; u[n + 1] = s; } }",
    "ids": "u = uvec4(gl_GlobalInvocationID + 100u * gl_NumWorkGroups + 10000u * gl_LocalInvocationID, t);",
    "gathering": "u = words[3u * (p.x & 63u) + 1u]; f.yz = floats[3u * (q.x & 63u)].wx;",
    "reversal": "tile[t] = p.x; memoryBarrierShared(); barrier(); u.x = tile[15u - t];",
    "reduction": "tile[t] = p.x; barrier();"
    "for (uint s = 8u; s > 0u; s >>= 1) { if (t < s) tile[t] += tile[t + s]; barrier(); } u.x = tile[0];",
    "shared_atomics": "if (t < 2u) signed_tile[t] = 0; barrier();"
    "atomicMin(signed_tile[0], i.x); atomicMax(signed_tile[1], j.x); barrier();"
    "u.xy = uvec2(signed_tile[0], signed_tile[1]);",
    "histogram": "atomicAdd(totals[p.x & 7u], q.x);",
    "buffer_atomics": "atomicOr(totals[0], p.x & q.x & p.y); atomicXor(totals[1], p.x); atomicMax(totals[2], q.x);"
    "atomicAnd(totals[3], p.x | q.x | p.y); atomicMin(totals[4], q.y);",
    "swaps": "u.x = atomicExchange(words[3u * id].x, q.x);"
    "u.y = atomicCompSwap(words[3u * id].y, p.y & ~(q.y & 1u), 7u);",
    "fetching": "f = texelFetch(picture, i.xy & 7, 0);"
    "u.xyz = uvec3(textureSize(picture, 0), textureQueryLevels(picture));",
    "filtering": "f = textureLod(picture, (vec2(p.xy & 31u) + 0.5) / 32.0, 0.0);",
    "offsets": "f = textureLodOffset(picture, (vec2(p.xy & 7u) + 0.5) / 8.0, 0.0, ivec2(1, -2));",
    "texel_gathering": "f = textureGather(picture, (vec2(p.xy & 7u) + 0.25) / 8.0, 2);",
    "images": "ivec2 at = ivec2(id & 7u, id >> 3); imageStore(canvas, at, imageLoad(canvas, at) + a);"
    "f = imageLoad(canvas, at); u.xy = uvec2(imageSize(canvas));",
}


class Softpipe(TgsiTest):
    def test_a_dump_gives_the_results_that_softpipe_did(self) -> None:
        random = np.random.default_rng(8)
        floats = random.uniform(-4, 4, THREADS * 12).astype(np.float32)
        data = np.concatenate([floats.view(np.uint32), random.integers(0, 2**32, THREADS * 12 + 8, np.uint32)])
        texels = random.random((8, 8, 4), np.float32)
        self.write("data.bin", data.tobytes())
        self.write("texture.bin", texels.tobytes())
        np.save(self.folder / "texture.npy", texels)
        for name, code in PROGRAMS.items():
            self.write(f"{name}.comp", FRAME % (3 * THREADS, 3 * THREADS, code))
        oracle = Path(__file__).with_name("softpipe.py")
        subprocess.run([sys.executable, oracle, self.folder], check=True, timeout=PATIENCE_SECONDS)

        for name in PROGRAMS:
            with self.subTest(name):
                text = (self.folder / f"{name}.tgsi").read_text()
                expected = np.fromfile(self.folder / f"{name}.bin", np.uint32)
                self.assertFalse(np.array_equal(expected, data))
                inputs = [f"--in {given}" for register, given in INPUTS.items() if register in text]
                for device, words in self.results(text, data, " ".join([f"--groups {GROUPS}", *inputs])):
                    ours, theirs = (np.split(each, [len(floats)]) for each in (words, expected))
                    np.testing.assert_allclose(
                        ours[0].view(np.float32), theirs[0].view(np.float32), 2e-5, 2e-5, err_msg=device
                    )
                    np.testing.assert_array_equal(ours[1], theirs[1], device)
