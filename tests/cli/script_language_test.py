"""What RenderScript's constructs and functions mean, both in a kernel on each device and in an invokable."""

import math
import re
import subprocess
from collections.abc import Callable

import numpy as np

from program import DEVICES, ProgramTest

# Plain C, for which the host's compiler is the model. Each case sees n, from 0 to 15.
C_SUPPORT = """
typedef struct { char tag; short low; double wide; int list[3]; } Mixed;
typedef union { float real; unsigned bits; unsigned char bytes[4]; } Pun;
enum { RED = 3, GREEN };
static const short table[2][3] = {{1, -2, 3}, [1] = {[2] = 9}};
static void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }
static Mixed bumped(Mixed m, int by) { m.list[by % 3] += by; m.tag++; return m; }
static int *larger(int *pair) { if (pair[0] > pair[1]) return pair; return pair + 1; }
static int sum(const int *from, const int *to) { int s = 0; while (from != to) s += *from++; return s; }
static int search(int n) {
  for (int i = 0; i < 5; ++i)
    for (int j = 0; ; ++j) {
      switch (i * j) { case 6: if (n > 8) return -i; break; case 4: continue; }
      if (i + j == n) return 10 * i + j;
      if (j > 3) break;
    }
  return 99;
}
static int length_of(const char *text) { int i = 0; while (text[i]) ++i; return i; }
static int maybe(int *out) { if (out == 0) return -1; return *out = 4; }
"""
C_CASES = [
    "return (n - 7) / 2 * 100 + (n - 7) % 3;",
    "return (n - 8) >> 1 ^ (unsigned)(n - 8) >> 28 ^ ~n << 3;",
    "unsigned char c = 250; c += n; signed char s = 120 + n; return c * 1000 + s;",
    "long wide = (1L << 40) + n; return (wide * 3 >> 38) + (int)wide;",
    "_Bool b = n & 6; b++; _Bool c = n * 0.25f; return b + 2 * c + 4 * !n;",
    "int a = n, b = 2; swap(&a, &b); return a * 100 + b;",
    "int i = n; int j = i++ + 2; j *= --i; i += 1.75; return i * 1000 + j;",
    "int calls = 0; int r = (n > 3 && ++calls) || (calls += 10, n == 1); return r * 100 + calls;",
    "Mixed m = {1, -2, 0.5, {7}}; Mixed k = bumped(m, n); return k.list[0] + k.list[n % 3] + k.tag + m.tag + k.low;",
    "Mixed all[3] = {[1].wide = 2.5, [2] = {.low = 9}}; Mixed *p = all + n % 3; return p->wide * 2 + p->low;",
    "Mixed a = {.tag = 1}, b = {.tag = 2}; return (n & 1 ? a : b).tag + sizeof(Mixed) + sizeof a.list;",
    "Pun p; p.real = n + 1; p.bytes[0] = n; return p.bits;",
    "return table[n & 1][n % 3] + GREEN;",
    "int pair[2] = {n, 7}; *larger(pair) = -1; return pair[0] * 100 + pair[1];",
    "int v[20]; for (int i = 0; i < 20; ++i) v[i] = i * i; return sum(v + 2, &v[n + 3]) + (&v[n] - v);",
    "int v[4] = {1, 2, 3, 4}; int *p = v - 1; p += n % 4 + 1; return p[0] + (p < v + 2);",
    "int a = 1, b = 2; int *p = &a; *p += n; p = &b; *p *= 5; return a * 100 + b;",
    "unsigned char raw[8] = {1, 2, 3, 4, 5, 6, 7, 8}; raw[n % 8] = 200; return raw[(n + 1) % 8] + raw[n % 8];",
    "short s[5] = {0}; s[n % 5] = -n; s[(n + 1) % 5] -= 3; return s[0] + 10 * s[1] + 100 * s[4];",
    "return search(n);",
    "int r = 0; switch (n) { case 1: case 2: r += 1; default: r += 10; case 5: r += 100; break; case 7: r = -1; }"
    "return r;",
    "int i = 0; do { if (i % 2) continue; n -= 3; } while (++i < 5 && n > 0); return n * 10 + i;",
    'char word[] = "abc"; word[n % 3] = 0; return length_of(word) + length_of("hello");',
    'static const char *word = "hello"; return word[n % 5];',
    'static const char *s = "abc"; int i = 0; for (const char *q = s; q < s + 3 && i < 99; ++q) ++i;'
    'return i + (s == s);',
    "int got = 0; return maybe(0) + maybe(&got) + got;",
    "const int count = 3; float f[count]; f[n % count] = 2.5f; return f[n % count] * (int[]){2, 4}[n & 1];",
    "Mixed big[40] = {0}; big[n].list[2] = 5; struct { Mixed m[40]; } a = {{[3].tag = 6}}, b = a;"
    "return big[3].list[2] + b.m[n].tag;",
]

# From the language's reference. Each gives an int4, with n = 5.
VECTOR_CASES = {
    "uchar4 a = {250, 1, 2, 3}; return convert_int4(a + (uchar)(2 * n));": [4, 11, 12, 13],
    "uchar2 a = {250, 251}; return (int4){a.r + a.g, a.s1, sizeof(float3), sizeof(uchar3)};": [501, 251, 16, 4],
    "int4 v = {1, 2, 3, n}; v.wx = v.lo; v.odd += 10; return v;": [2, 12, 3, 11],
    "int4 v = {1, 2, 3, 4}; v.yx[n & 1] = 9; v.hi[n & 1] += 10; return v;": [9, 2, 3, 14],
    "int3 v = {1, 2, 3}, w = v; v.hi = (int2){n, 8}; w.odd = (int2){7, 8}; return (int4){v.y, v.z, w.y, w.z};":
        [2, 5, 7, 3],
    "return (int4){pow(2.f * n, 2.f), fmod(2e8f * n, 7.f), remainder(2e9f * n, 3.f), 1e5f * fmod(2e5f * n, 0.01f)};":
        [100, 6, 1, 235],
    "float big = 1e38f * n; return (float4){hypot(big, big), pow(-big, 0.5f), logb(big), pow(-1.f, big) * big} == big;":
        [-1, -1, -1, -1],
    "int4 v = {n}; int4 w = n; return v + w;": [10, 5, 5, 5],
    "return (int4)(1, 2, 3, n);": [5, 5, 5, 5],
    "return (float4){1, 5, 9, 5} >= n;": [0, -1, -1, -1],
    "return (int4)(float4){1, -2, 0, n - 5};": [0x3F800000, -0x40000000, 0, 0],
    "uchar4 b = (uchar4)(char4){-1, 2, 3, n}; return convert_int4(b);": [255, 2, 3, 5],
    "int4 v = 0; v[n - 3] = 7; v[0] = v[n - 3] + 1; return v;": [8, 0, 7, 0],
    "float3 a[2] = {{1, 2, 3}, {4, n, 6}}; a[n & 1].zx = a[0].xy; return convert_int4(a[1].xyzz);": [2, 5, 1, 1],
    "return convert_int4((float4){-1.9f, 1.9f, n, -0.5f}) % 3;": [-1, 1, 2, 0],
    "return (int4){abs(-n), clz(n), clz((uchar)n), clamp(n, 7, 9)};": [5, 29, 5, 7],
    "return convert_int4(rsPackColorTo8888(-1.f, 0.5f, n * 0.1f - 0.3f));": [0, 128, 51, 255],
    "int c = n; int old = rsAtomicCas(&c, 5, 9); rsAtomicMin(&c, 7); return (int4){old, rsAtomicDec(&c), c};":
        [5, 7, 6, 0],
    "rs_matrix4x4 m; rsMatrixLoadTranslate(&m, 10, 20, 30); rsMatrixRotate(&m, 90, 0, 0, 1);"
    "return convert_int4(round(rsMatrixMultiply(&m, (float3){n, 1, 2})));": [9, 25, 32, 1],
    "rs_matrix4x4 m; rsMatrixLoadScale(&m, 2, 4, n); rsMatrixTranslate(&m, 1, 2, 3); rsMatrixInverse(&m);"
    "return convert_int4(round(rsMatrixMultiply(&m, (float4){8, 8, 25, 1})));": [3, 0, 2, 1],
    "rs_matrix2x2 m = {{1, 2, 3, 4}}; rsMatrixTranspose(&m); rsMatrixSet(&m, 1, 0, n);"
    "return convert_int4(rsMatrixMultiply(&m, (float2){1, 10}).xyxy);": [51, 43, 51, 43],
    "return convert_int4(cross((float4){1, 0, 0, 9}, (float4){0, n, 0, 9}));": [0, 0, 5, 0],
    "half2 h = {1.5f, n}; return convert_int4((sqrt(h * h) * (half)2).xyxy);": [3, 10, 3, 10],
}

ONE: dict[str, Callable[[float], float]] = {
    name: getattr(math, name) for name in "sin cos tan atan sinh cosh tanh asinh exp exp2 expm1 cbrt trunc erf".split()
}
FUNCTIONS: dict[str, Callable[[float, float], float]] = {
    **{f"{name}(a)": (lambda model: lambda a, _: model(a))(model) for name, model in ONE.items()},
    "round(a)": lambda a, _: math.copysign(math.floor(abs(a) + 0.5), a),
    "rint(a)": lambda a, _: round(a),
    "fract(a)": lambda a, _: a % 1,
    "log10(fabs(b))": lambda _, b: math.log10(abs(b)),
    "log1p(fabs(a))": lambda a, _: math.log1p(abs(a)),
    "logb(b)": lambda _, b: math.frexp(b)[1] - 1,
    "sinpi(a)": lambda a, _: math.sin(a * math.pi),
    "pow(b, rint(a))": lambda a, b: float(b ** round(a)),
    "pow(a, 2.f) + pow(a, 0.f)": lambda a, _: a * a + 1,
    "erfc(b)": lambda _, b: math.erfc(b),
    "tgamma(b + 0.125f)": lambda _, b: math.gamma(b + 0.125),
    "fmod(a, b)": math.fmod,
    "remainder(a, b)": math.remainder,
    "hypot(a, b)": math.hypot,
    "atan2(a, b)": math.atan2,
    "copysign(a, b)": math.copysign,
    "fdim(a, b)": lambda a, b: max(a - b, 0),
    "step(a, b)": lambda a, b: b >= a,
    "native_recip(b)": lambda _, b: 1 / b,
}


class ScriptLanguageTest(ProgramTest):
    def results(self, result: str, cases: list[str], support: str, inputs: list[int]) -> list[list[list[int]]]:
        """For each way of running them: by input, the numbers that the cases give."""
        functions = "".join(f"static {result} case{i}(int n) {{ {case} }}\n" for i, case in enumerate(cases))
        calls = "".join(f"all.of[{i}] = case{i}(n); " for i in range(len(cases)))
        self.write("s.rs", f"""{support}{functions}
            typedef struct {{ {result} of[{len(cases)}]; }} All;
            static All all_for(int n) {{ All all; {calls}return all; }}
            All RS_KERNEL each(int n) {{ return all_for(n); }}
            void serial(rs_allocation from, rs_allocation to) {{
              for (uint x = 0; x < rsAllocationGetDimX(from); ++x)
                *(All *)rsGetElementAt(to, x) = all_for(rsGetElementAt_int(from, x));
            }}""")
        np.save(self.folder / "n.npy", np.array(inputs, np.int32))
        commands = [f"run s.rs --in n=n.npy --out return=- --device {device}" for device in DEVICES]
        commands += [f"run s.rs --in n=n.npy --invoke serial(n,to) --out to=- --device {each}" for each in DEVICES[:2]]
        return [[list(map(int, line.split())) for line in self.output_of(each).splitlines()] for each in commands]

    def test_c_means_what_the_hosts_compiler_says(self) -> None:
        functions = "".join(f"static int case{i}(int n) {{ {case} }}\n" for i, case in enumerate(C_CASES))
        prints = "".join(f'printf("%d ", case{i}(n));' for i in range(len(C_CASES)))
        main = f'int main() {{ for (int n = 0; n < 16; ++n) {{ {prints} puts(""); }} }}'
        self.write("model.c", f"#include <stdio.h>\n{C_SUPPORT}{functions}{main}")
        subprocess.run(["cc", "-w", "-fsigned-char", "model.c", "-o", "model"], cwd=self.folder, check=True)
        lines = subprocess.check_output([self.folder / "model"], text=True).splitlines()
        expected = dict(zip(C_CASES, zip(*(map(int, line.split()) for line in lines))))
        for found in self.results("int", C_CASES, C_SUPPORT, list(range(16))):
            self.assertEqual(dict(zip(C_CASES, zip(*found))), expected)

    def test_vectors_and_the_runtime(self) -> None:
        for (found,) in self.results("int4", list(VECTOR_CASES), "", [5]):
            self.assertEqual(dict(zip(VECTOR_CASES, np.reshape(found, (-1, 4)).tolist())), VECTOR_CASES)

    def test_maths_is_that_of_c(self) -> None:
        firsts, seconds = [-7.25, -2.5, -0.5, -1e-3, 0, 2**-20, 0.49999997, 1, 1.5, 2.5, 11], [-3, -0.75, 0.3, 1, 5.5]
        pairs = np.array([(a, b) for a in firsts for b in seconds], np.float32)
        np.save(self.folder / "p.npy", pairs)
        expected = {text: [model(float(a), float(b)) for a, b in pairs] for text, model in FUNCTIONS.items()}
        for kind, part in (("float", ""), ("float3", ".z")):
            self.write("s.rs", f"""typedef struct {{ float of[{len(FUNCTIONS)}]; }} All;
                All RS_KERNEL each(float2 p) {{
                  {kind} a = p.x, b = p.y;
                  return (All){{{{{", ".join(f"({text}){part}" for text in FUNCTIONS)}}}}};
                }}""".replace("2.f)", f"({kind})2)").replace("0.f)", f"({kind})0)"))
            for device in DEVICES:
                self.output_of(f"run s.rs --in p=p.npy --out return=r.npy --device {device}")
                for text, found in zip(FUNCTIONS, np.load(self.folder / "r.npy").T):
                    is_exact = re.match("round|rint|trunc|logb|fmod|copysign|step|expm1|log1p", text)
                    slack = 0 if is_exact else 1e-4 if device == "vulkan" else 2e-6
                    np.testing.assert_allclose(found, expected[text], 1e-4, slack, err_msg=f"{text} on {device}")
