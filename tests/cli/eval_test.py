"""lanewise eval, and through it the meaning of GLSL's expressions, both folded and at run time."""

import json
import math
import re
from typing import Any

from modelled import DEVICES
from program import ProgramTest

LIBRARY = """#extension GL_EXT_shader_explicit_arithmetic_types : require
#define TWICE(x) (2 * (x))
struct Hit { float t; vec3 normal; bool ok; int ids[2]; };
layout(constant_id = 0) const int count = 3;
uniform Settings { float gain; };
buffer Samples { float samples[]; };
float doubled_gain = TWICE(gain);
float smin(float a, float b, float k) {
    float h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
    return mix(b, a, h) - k * h * (1.0 - h);
}
Hit hit(float t) { return Hit(t, vec3(0, 1, 0), t > 0, int[](1, count)); }
void nothing() {}
int forever() { int i = 0; while (i >= 0) i &= 7; return i; }
"""

# Each $(...) is either a constant or a value that the compiler does not know. The values follow from the specification.
MEANINGS: list[tuple[str, Any]] = [
    ("$(7) / $(-2) * 10 + $(7) % $(4)", -27),
    ("$(-8) >> $(1) | $(1) << 4 & 31", -4),
    ("$(0u) - $(1)", 2**32 - 1),
    ("int($(-1.9)) + int($(true)) + int($(3000000000u))", 3000000000 - 2**32),
    ("$(16777216.0) + $(1.0) - $(16777216.0)", 0),
    ("$(vec4(1, 2, 3, 4)).wzy.xz * $(2)", [8, 4]),
    ("$(mat2(1, 2, 3, 4)) * $(vec2(1, 10))", [31, 42]),
    ("$(vec2(1, 10)) * $(mat2(1, 2, 3, 4))", [21, 43]),
    ("$(mat3x2(1, 2, 3, 4, 5, 6)) * $(mat2x3(1, 0, 1, 0, 2, 0))", [[6, 8], [6, 8]]),
    ("mat3($(mat2(1, 2, 3, 4))) + $(1.0)", [[2, 3, 1], [4, 5, 1], [1, 1, 2]]),
    ("ivec3($(mat2(1.5, 2, 3, 4)))", [1, 2, 3]),
    ("inverse($(mat2(1, 2, 3, 4))) * determinant($(mat2(1, 2, 3, 4)))", [[4, -2], [-3, 1]]),
    ("transpose(outerProduct($(vec2(1, 2)), $(vec3(1, 10, 100))))", [[1, 10, 100], [2, 20, 200]]),
    ("$(ivec2(1, 2)) == $(vec2(1, 2)) ^^ $(false)", True),
    ("mix($(ivec2(1, 2)), $(ivec2(3, 4)), lessThan($(vec2(0, 1)), vec2(1)))", [3, 2]),
    ("vec3(mod($(-1.0), $(3.0)), fract($(-0.25)), roundEven($(2.5)))", [2, 0.75, 2]),
    ("vec3(smoothstep($(0), $(4), $(1)), step($(1.0), $(1.0)), sign($(-2.0)))", [0.15625, 1, -1]),
    ("vec3(pow($(2), $(10)), atan($(1.0), $(-1.0)), ldexp($(3.0), $(2)))", [1024, 0.75 * math.pi, 12]),
    ("reflect(cross($(vec3(1, 0, 0)), $(vec3(0, 1, 0))), normalize($(vec3(0, 0, 5))))", [0, 0, -1]),
    ("uvec2(packHalf2x16($(vec2(1, -2))), packUnorm4x8($(vec4(0, 1, 0.2, 2))))", [0xC0003C00, 0xFF33FF00]),
    ("ivec3(bitfieldExtract($(0xF0), $(4), $(4)), bitfieldInsert($(0), $(7), $(2), $(2)), findMSB($(-5)))",
     [-1, 12, 2]),
    ("ivec3(bitCount($(int8_t(-1))), bitfieldReverse($(6s)), findMSB($(int8_t(-5))))", [8, 0x6000, 2]),
    ("ivec2(bitfieldExtract($(int8_t(-16)), $(4), $(4)), findLSB($(0us)))", [-1, -1]),
    ("bitCount($(i64vec2(-1l, 5l << 40)))", [64, 2]),
    ("findMSB($(i64vec4(0, 5, 5l << 40, -5l << 40)))", [-1, 2, 42, 42]),
    ("findLSB($(u64vec3(0, 12ul + (1ul << 40), 12ul << 40)))", [-1, 2, 42]),
    ("$(200us) * $(400us)", 80000 - 2**16),
    ("$(2048.0hf) + $(1.0hf)", 2048),
    ("unpack8(pack32($(u16vec2(0x102, 0x304))))", [2, 1, 4, 3]),
    ("int[]($(1), $(2), $(3))[$(1)] + float[5]($(1), 2, 3, 4, 5).length()", 7),
]

# The order of effects, and what only statements can say.
EFFECTS = """
int trace = 0;
int note(int digit) { trace = trace * 10 + digit; return digit; }
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void five(out int x) { x = 5; }
int in_order() { int a[4]; a[note(1)] = note(2) + note(3) * note(4); return trace; }
int short_circuits() { note(1) > 1 && note(2) > 0 || note(3) > 0 ? note(4) : note(5); return trace; }
ivec4 outputs() { ivec4 v = ivec4(1, 2, 3, 4); int i = 0; swap(v[i++], v.w); v.zy += ivec2(10, i); return v; }
float converted() { float f; five(f); return f; }
int steps() { int i = 5; int before = i++; return before * 10 + --i; }
int cases(int x) {
  switch (x) { case 0: note(1); default: note(2); case 1: note(3); break; case 2: note(4); }
  return trace;
}
int loops() {
    int i = 0;
    do { if (++i == 2) continue; note(i); } while (i < 3);
    for (;;) switch (i++) { case 3: continue; case 4: note(9); break; default: return trace; }
}
"""


def flattened(value: Any) -> list[float]:
    return [each for part in value for each in flattened(part)] if isinstance(value, list) else [value]


class Eval(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("lib.glsl", LIBRARY)

    def value_of(self, expression: str, *flags: str, file: str = "lib.glsl") -> str:
        result = self.attempt("eval", file, *flags, "--", expression)
        self.assertEqual((result.returncode, result.stderr), (0, ""), expression)
        return result.stdout.removesuffix("\n")

    def test_prints_the_type_and_the_value(self) -> None:
        for expression, printed in {
            "smin(1.0, 1.0, 0.5)": "float 0.875",
            "-TWICE(1l << 40)": "int64_t -2199023255552",
            "mat2x3(2)": "mat2x3 ((2, 0, 0), (0, 2, 0))",
            "hit(2)": "Hit {t = 2, normal = (0, 1, 0), ok = true, ids = [1, 3]}",
            "0.1lf + 0.2": "double 0.30000000000000004",
            "nothing()": "void",
        }.items():
            self.assertEqual(self.value_of(expression), printed)

    def test_an_expectation_decides_the_status(self) -> None:
        for expression, expected, status in [
            ("1/3.", "0.333333", 0), ("1/3.", "0.3333", 1), ("1/3.", "0.3333 --tolerance 1%", 0), ("vec2(2)", "2", 1),
            ("1000001", "1000000", 1), ("11", "10 --tolerance 1", 0), ("hit(2)", "hit(2.000001)", 0),
            ("hit(2)", "hit(3)", 1), ("1./0.", "2./0.", 0), ("1./0.", "1e38", 1), ("vec2(1,2)", "ivec2(1,2)", 0),
            ("vec2(1)", "vec3(1)", 1), ("1<2", "true", 0), ("1", "nope", 2),
        ]:
            result = self.attempt("eval", "lib.glsl", expression, "--expect", *expected.split())
            self.assertEqual(result.returncode, status, (expression, expected))
        self.assertEqual(self.error_of("eval lib.glsl smin(1.,1.,.5) --expect 1.", 1),
                         "lib.glsl: error: smin(1.,1.,.5) is float 0.875, expected float 1")

    def test_prints_json(self) -> None:
        value = {"t": "inf", "normal": [0, 1, 0], "ok": True, "ids": [1, 3]}
        self.assertEqual(json.loads(self.value_of("hit(1. / 0.)", "--json")), {"type": "Hit", "value": value})

    def test_wants_only_the_data_that_the_expression_reaches(self) -> None:
        self.assertIn("--set gain=VALUE", self.error_of("eval lib.glsl doubled_gain"))
        flags = "--set gain=4 --set count=10 --set samples=1,2,3".split()
        self.assertEqual(self.value_of("doubled_gain + count + samples[2]", *flags), "float 21")
        self.assertEqual(self.value_of("1", *flags), "int 1")

    def test_calls_into_a_shader_of_any_stage(self) -> None:
        self.write("a.frag", "#version 450\nin vec2 uv; out vec4 o; vec2 p = uv * 2;\n"
                   "float f(float x) { return x * SCALE; }\nvoid main() { o = vec4(f(dFdx(p.x))); }")
        self.assertEqual(self.value_of("f(2)", "-D", "SCALE=3", file="a.frag"), "float 6")
        self.assertIn("the input 'uv' has no value", self.error_of("eval a.frag p -D SCALE=3"))

    def test_names_a_mistake_and_stops_in_time(self) -> None:
        self.assertEqual(self.error_of("eval lib.glsl 1+smim(1,2,3)"),
                         "<expression>:1:3: error: there is no function 'smim'; did you mean 'smin'?\n"
                         "1+smim(1,2,3)\n  ^")
        self.assertIn("needs a file of GLSL", self.error_of("eval a.spv 1"))
        self.assertIn("time limit", self.error_of("eval lib.glsl forever() --timeout 0.5", status=4))

    def test_an_expression_means_the_same_folded_and_at_run_time(self) -> None:
        # A choice by a uniform keeps the compiler from knowing the value.
        operand = re.compile(r"\$(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))")
        for text, expected in MEANINGS:
            for form, device in [(r"\1", "reference"), *((r"(gain > 0 ? \1 : \1)", each) for each in DEVICES)]:
                with self.subTest(text=text, form=form, device=device):
                    printed = self.value_of(operand.sub(form, text), "--json", "--set", "gain=1", "--device", device)
                    for found, wanted in zip(flattened(json.loads(printed)["value"]), flattened(expected), strict=True):
                        self.assertAlmostEqual(found, wanted, delta=1e-3 if wanted == 1024 else 1e-5)

    def test_effects_come_in_order(self) -> None:
        self.write("effects.glsl", EFFECTS)
        for expression, printed in {
            "in_order()": "int 1234",
            "short_circuits()": "int 134",
            "outputs()": "ivec4 (4, 3, 13, 1)",
            "converted()": "float 5",
            "steps()": "int 55",
            "cases(0)": "int 123",
            "cases(7)": "int 23",
            "cases(2)": "int 4",
            "loops()": "int 139",
        }.items():
            self.assertEqual(self.value_of(expression, file="effects.glsl"), printed)
