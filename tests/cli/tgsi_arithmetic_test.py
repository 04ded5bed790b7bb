"""Each opcode that works on registers alone, with values worked out from Gallium's documented semantics."""

import math
import re

import numpy as np

from tgsi import ALL, Array, TgsiTest, f32, f64, i32, i64

NAN = math.nan
INF = math.inf
LEAST = -(2**31)

# An opcode, or an instruction in which r is the result and a to d the sources; then the sources; then the result.
# The result starts as zero.
Case = tuple[str, list[Array], Array]

A = f32(1.5, -2, 3, 0.25)
B = f32(2, 4, -0.5, 8)
C = f32(10, 20, 30, 40)
FRACTIONS = f32(1.5, -1.5, 2.5, -0.25)
ORDERED = [f32(1, 2, 3, NAN), f32(2, 2, 2, 2)]
SIGNED = [i32(-1, 2, 3, LEAST), i32(2, 2, 2, 0)]

FLOATS: list[Case] = [
    ("MOV", [A], A),
    ("MOV", [i32(0x7F800001, 1, ALL, LEAST)], i32(0x7F800001, 1, ALL, LEAST)),
    ("ADD", [A, B], f32(3.5, 2, 2.5, 8.25)),
    ("SUB", [A, B], f32(-0.5, -6, 3.5, -7.75)),
    ("MUL", [A, B], f32(3, -8, -1.5, 2)),
    ("DIV", [A, B], f32(0.75, -0.5, -6, 0.03125)),
    ("MAD", [A, B, C], f32(13, 12, 28.5, 42)),
    ("FMA", [A, B, C], f32(13, 12, 28.5, 42)),
    ("LRP", [f32(0, 1, 0.25, 2), B, C], f32(10, 4, 22.375, -24)),
    ("MIN", [f32(1, 5, NAN, 3), f32(2, -5, 7, NAN)], f32(1, -5, 7, 3)),
    ("MAX", [f32(1, 5, NAN, 3), f32(2, -5, 7, NAN)], f32(2, 5, 7, 3)),
    ("CLAMP", [A, f32(0, 0, 0, 0), f32(2, 2, 2, 2)], f32(1.5, 0, 2, 0.25)),
    ("ABS", [A], f32(1.5, 2, 3, 0.25)),
    ("FLR", [FRACTIONS], f32(1, -2, 2, -1)),
    ("CEIL", [FRACTIONS], f32(2, -1, 3, 0)),
    ("TRUNC", [FRACTIONS], f32(1, -1, 2, 0)),
    ("ROUND", [FRACTIONS], f32(2, -2, 2, 0)),
    ("FRC", [FRACTIONS], f32(0.5, 0.5, 0.5, 0.75)),
    ("SSG", [f32(3, -0.1, 0, -INF)], f32(1, -1, 0, -1)),
    ("LDEXP", [A, i32(1, -2, 0, 10)], f32(3, -0.5, 3, 256)),
    ("RCP", [B], f32(0.5, 0.5, 0.5, 0.5)),
    ("RSQ r, a.yxxx", [B], f32(0.5, 0.5, 0.5, 0.5)),
    ("SQRT", [f32(9, 1, 1, 1)], f32(3, 3, 3, 3)),
    ("EX2", [A], f32(*[2**1.5] * 4)),
    ("LG2", [C], f32(*[math.log2(10)] * 4)),
    ("SIN", [A], f32(*[math.sin(1.5)] * 4)),
    ("COS", [B], f32(*[math.cos(2)] * 4)),
    ("SCS", [B], f32(math.cos(2), math.sin(2), 0, 1)),
    ("POW", [A, B], f32(2.25, 2.25, 2.25, 2.25)),
    ("EXP", [f32(-1.25, 0, 0, 0)], f32(0.25, 0.75, 2**-1.25, 1)),
    ("LOG", [f32(-10, 0, 0, 0)], f32(3, 1.25, math.log2(10), 1)),
    ("DP2", [A, B], f32(-5, -5, -5, -5)),
    ("DP3", [A, B], f32(-6.5, -6.5, -6.5, -6.5)),
    ("DP4", [A, B], f32(-4.5, -4.5, -4.5, -4.5)),
    ("DPH", [A, B], f32(1.5, 1.5, 1.5, 1.5)),
    ("XPD", [A, B], f32(-11, 6.75, 10, 1)),
    ("DST", [A, B], f32(1, -8, 3, 8)),
    ("LIT", [f32(0.5, 2, 9, 3)], f32(1, 0.5, 8, 1)),
    ("LIT", [f32(-0.5, 2, 9, 3)], f32(1, 0, 0, 1)),
    ("LIT", [f32(0.5, -2, 9, 0)], f32(1, 0.5, 1, 1)),
    ("LIT", [f32(0.5, 1 + 2**-7, 9, 500)], f32(1, 0.5, (1 + 2**-7) ** 128, 1)),
    ("SLT", ORDERED, f32(1, 0, 0, 0)),
    ("SLE", ORDERED, f32(1, 1, 0, 0)),
    ("SGT", ORDERED, f32(0, 0, 1, 0)),
    ("SGE", ORDERED, f32(0, 1, 1, 0)),
    ("SEQ", ORDERED, f32(0, 1, 0, 0)),
    ("SNE", ORDERED, f32(1, 0, 1, 1)),
    ("FSLT", ORDERED, i32(ALL, 0, 0, 0)),
    ("FSGE", ORDERED, i32(0, ALL, ALL, 0)),
    ("FSEQ", ORDERED, i32(0, ALL, 0, 0)),
    ("FSNE", ORDERED, i32(ALL, 0, ALL, ALL)),
    ("CMP", [f32(-1, -0.0, 1, NAN), B, C], f32(2, 20, 30, 40)),
    ("UCMP", [i32(1, 0, LEAST, 0), B, C], f32(2, 20, -0.5, 40)),
]

CONVERSIONS: list[Case] = [
    ("ARL", [FRACTIONS], i32(1, -2, 2, -1)),
    ("ARR", [FRACTIONS], i32(2, -1, 3, 0)),
    ("UARL", [i32(1, -2, 3, 4)], i32(1, -2, 3, 4)),
    ("I2F", [i32(1, -2, LEAST, 2**24 + 1)], f32(1, -2, LEAST, 2**24)),
    ("U2F", [i32(1, ALL, LEAST, 0)], f32(1, 2**32, 2**31, 0)),
    ("F2I", [FRACTIONS], i32(1, -1, 2, 0)),
    ("F2U", [f32(1.9, 0.5, 3e9, 7)], i32(1, 0, 3 * 10**9, 7)),
    ("PK2H", [A], i32(*[0xC0003E00] * 4)),
    ("UP2H", [i32(0xC0003E00, 0, 0, 0)], f32(1.5, -2, 1.5, -2)),
    ("PK2US", [f32(0.2, 7, 0, 0)], i32(*[0xFFFF3333] * 4)),
    ("UP2US", [i32(0xFFFF3333, 0, 0, 0)], f32(0.2, 1, 0.2, 1)),
    ("PK4B", [f32(1, -3, 0, 0.25)], i32(*[0x2000817F] * 4)),
    ("UP4B", [i32(0x2000817F, 0, 0, 0)], f32(1, -1, 0, 32 / 127)),
    ("PK4UB", [f32(1, -3, 0.2, 0.4)], i32(*[0x663300FF] * 4)),
    ("UP4UB", [i32(0x663300FF, 0, 0, 0)], f32(1, 0, 0.2, 0.4)),
]

BITS = [i32(0b1100, ALL, 0, 5), i32(0b1010, 7, 9, 5)]
SHIFTS = [i32(1, -8, -8, 3), i32(4, 1, 33, 32)]
DIVISIONS = [i32(7, -7, LEAST, 5), i32(-2, 2, -1, 0)]
FIELDS = [i32(0xF0, 0x70, LEAST + 5, ALL), i32(4, 4, 0, 9), i32(4, 4, 32, 0)]

INTEGERS: list[Case] = [
    ("UADD", SIGNED, i32(1, 4, 5, LEAST)),
    ("UMUL", SIGNED, i32(-2, 4, 6, 0)),
    ("UMAD", [*SIGNED, i32(1, 1, 1, 1)], i32(-1, 5, 7, 1)),
    ("IMUL_HI", [i32(-1, 2**30, LEAST, 3), i32(2, 8, LEAST, 3)], i32(-1, 2, 2**30, 0)),
    ("UMUL_HI", [i32(-1, 2**30, ALL, 3), i32(2, 8, ALL, 3)], i32(1, 2, ALL - 1, 0)),
    ("IDIV", DIVISIONS, i32(-3, -3, LEAST, 0)),
    ("MOD", DIVISIONS, i32(1, -1, 0, ALL)),
    ("UDIV", DIVISIONS, i32(0, 2**31 - 4, 0, ALL)),
    ("UMOD", DIVISIONS, i32(7, 1, LEAST, ALL)),
    ("INEG", SIGNED[:1], i32(1, -2, -3, LEAST)),
    ("IABS", SIGNED[:1], i32(1, 2, 3, LEAST)),
    ("ISSG", [i32(-9, 0, 9, LEAST)], i32(-1, 0, 1, -1)),
    ("IMIN", SIGNED, i32(-1, 2, 2, LEAST)),
    ("IMAX", SIGNED, i32(2, 2, 3, 0)),
    ("UMIN", SIGNED, i32(2, 2, 2, 0)),
    ("UMAX", SIGNED, i32(-1, 2, 3, LEAST)),
    ("ISLT", SIGNED, i32(ALL, 0, 0, ALL)),
    ("ISGE", SIGNED, i32(0, ALL, ALL, 0)),
    ("USLT", [i32(-1, 2, 1, 0), SIGNED[1]], i32(0, 0, ALL, 0)),
    ("USGE", [i32(-1, 2, 1, 0), SIGNED[1]], i32(ALL, ALL, 0, ALL)),
    ("USEQ", SIGNED, i32(0, ALL, 0, 0)),
    ("USNE", SIGNED, i32(ALL, 0, ALL, ALL)),
    ("AND", BITS, i32(0b1000, 7, 0, 5)),
    ("OR", BITS, i32(0b1110, ALL, 9, 5)),
    ("XOR", BITS, i32(0b0110, ~7, 9, 0)),
    ("NOT", BITS[:1], i32(~12, 0, ALL, ~5)),
    ("SHL", SHIFTS, i32(16, -16, -16, 3)),
    ("ISHR", SHIFTS, i32(0, -4, -4, 3)),
    ("USHR", SHIFTS, i32(0, 2**31 - 4, 2**31 - 4, 3)),
    ("IBFE", FIELDS, i32(-1, 7, LEAST + 5, 0)),
    ("UBFE", FIELDS, i32(15, 7, LEAST + 5, 0)),
    ("BFI", [i32(ALL, 0, 1, 2), i32(0, 0xAB, 77, 88), *FIELDS[1:]], i32(~0xF0, 0xB0, 77, 2)),
    ("BREV", [i32(1, 0, 0xF0, ALL)], i32(LEAST, 0, 0x0F000000, ALL)),
    ("POPC", BITS[:1], i32(2, 32, 0, 2)),
    ("LSB", BITS[:1], i32(2, 0, -1, 0)),
    ("UMSB", BITS[:1], i32(3, 31, -1, 2)),
    ("IMSB", [i32(12, -1, 0, -5)], i32(3, -1, -1, 2)),
]

X = f64(1.5, -2.5)
Y = f64(0.1, 4)

DOUBLES: list[Case] = [
    ("DADD", [X, Y], f64(1.6, 1.5)),
    ("DMUL", [X, Y], f64(0.15, -10)),
    ("DDIV", [X, Y], f64(15, -0.625)),
    ("DMAD", [X, Y, X], f64(1.65, -12.5)),
    ("DFMA", [X, Y, X], f64(1.65, -12.5)),
    ("DMIN", [X, Y], f64(0.1, -2.5)),
    ("DMAX", [X, Y], f64(1.5, 4)),
    ("DABS", [X], f64(1.5, 2.5)),
    ("DNEG", [X], f64(-1.5, 2.5)),
    ("DRCP", [Y], f64(10, 0.25)),
    ("DSQRT", [Y], f64(0.1**0.5, 2)),
    ("DRSQ", [Y], f64(10**0.5, 0.5)),
    ("DFRAC", [f64(1.25, -1.25)], f64(0.25, 0.75)),
    ("DFLR", [X], f64(1, -3)),
    ("DCEIL", [X], f64(2, -2)),
    ("DTRUNC", [X], f64(1, -2)),
    ("DROUND", [X], f64(2, -2)),
    ("DSSG", [X], f64(1, -1)),
    ("DLDEXP", [X, i32(2, 9, -1, 9)], f64(6, -1.25)),
    ("DFRACEXP r, b, a.zwzw", [X], f64(-0.625, -0.625)),
    ("DFRACEXP b, r.yw, a.zwzw", [X], i32(0, 2, 0, 2)),
    ("DSLT r.xz, a, b", [X, Y], i32(0, 0, ALL, 0)),
    ("DSGE r.yw, a, b", [X, Y], i32(0, ALL, 0, 0)),
    ("DSEQ r.xz, a, b", [f64(1, NAN), f64(1, NAN)], i32(ALL, 0, 0, 0)),
    ("DSNE r.xz, a, b", [f64(1, NAN), f64(1, NAN)], i32(0, 0, ALL, 0)),
    ("F2D", [A], f64(1.5, -2)),
    ("I2D", [i32(-3, 2**31 - 1, 9, 9)], f64(-3, 2**31 - 1)),
    ("U2D", [i32(3, ALL, 9, 9)], f64(3, ALL)),
    ("D2F r.xy, a", [X], f32(1.5, -2.5, 0, 0)),
    ("D2I r.yw, a", [X], i32(0, 1, 0, -2)),
    ("D2U r.z, a", [f64(4e9, 1)], i32(0, 0, 4 * 10**9, 0)),
    ("DADD r.zw, a, b", [X, Y], f64(0, 1.5)),
    ("DADD_SAT", [X, f64(-1, 1)], f64(0.5, 0)),
]

BIG = 2**40
P = i64(BIG + 7, -7)
Q = i64(BIG, 2)

LONGS: list[Case] = [
    ("U64ADD", [i64(ALL, -7), i64(1, 2)], i64(2**32, -5)),
    ("U64MUL", [P, Q], i64(7 * BIG, -14)),
    ("I64DIV", [P, Q], i64(1, -3)),
    ("I64DIV", [i64(5, -(2**63)), i64(0, -1)], i64(0, -(2**63))),
    ("U64DIV", [P, i64(0, 2)], i64(-1, 2**63 - 4)),
    ("I64MOD", [P, Q], i64(7, -1)),
    ("U64MOD", [P, i64(0, 2)], i64(-1, 1)),
    ("I64NEG", [P], i64(-BIG - 7, 7)),
    ("I64ABS", [P], i64(BIG + 7, 7)),
    ("I64SSG", [P], i64(1, -1)),
    ("I64MIN", [P, Q], i64(BIG, -7)),
    ("I64MAX", [P, Q], i64(BIG + 7, 2)),
    ("U64MIN", [P, Q], i64(BIG, 2)),
    ("U64MAX", [P, Q], i64(BIG + 7, -7)),
    ("U64SHL", [Q, i32(65, 40, 9, 9)], i64(2 * BIG, 2 * BIG)),
    ("I64SHR", [P, i32(40, 65, 9, 9)], i64(1, -4)),
    ("U64SHR", [P, i32(40, 65, 9, 9)], i64(1, 2**63 - 4)),
    ("U64SEQ r.xz, a, b", [P, i64(7, -7)], i32(0, 0, ALL, 0)),
    ("U64SNE r.xz, a, b", [P, i64(7, -7)], i32(ALL, 0, 0, 0)),
    ("I64SLT r.xz, a, b", [P, Q], i32(0, 0, ALL, 0)),
    ("I64SGE r.xz, a, b", [P, Q], i32(ALL, 0, 0, 0)),
    ("U64SLT r.xz, b, a", [P, Q], i32(ALL, 0, ALL, 0)),
    ("U64SGE r.xz, a, b", [P, Q], i32(ALL, 0, ALL, 0)),
    ("I2I64", [i32(-3, 4, 9, 9)], i64(-3, 4)),
    ("U2I64", [i32(ALL, 4, 9, 9)], i64(ALL, 4)),
    ("F2I64", [f32(BIG, -2.5, 9, 9)], i64(BIG, -2)),
    ("F2U64", [f32(2**63, 2.5, 9, 9)], i64(2**63, 2)),
    ("D2I64", [f64(BIG + 1.5, -2.5)], i64(BIG + 1, -2)),
    ("D2U64", [f64(2**63, 2.5)], i64(2**63, 2)),
    ("I642D", [P], f64(BIG + 7, -7)),
    ("U642D", [P], f64(BIG + 7, 2**64)),
    ("I642F r.xy, a", [P], f32(BIG, -7, 0, 0)),
    ("U642F r.xy, a", [P], f32(BIG, 2**64, 0, 0)),
]

NEAR_ONE = f32(*[1 + 2**-12] * 4)

RULES: list[Case] = [
    ("MOV r, a  MOV r, r.wzyx", [A], f32(0.25, 3, -2, 1.5)),
    ("MOV r.yw, a", [A], f32(0, -2, 0, 0.25)),
    ("MOV r, -|a.yyxz|", [A], f32(-2, -2, -1.5, -3)),
    ("UADD r, a, -b", SIGNED, i32(-3, 0, 1, LEAST)),
    ("IMAX r, |a|, b", [i32(-5, 1, -1, 9), SIGNED[1]], i32(5, 2, 2, 9)),
    ("UCMP r, a, -b, |c|", [i32(1, 0, 1, 0), B, A], f32(-2, 2, 0.5, 0.25)),
    ("MOV_SAT", [f32(-1, 0.5, 2, NAN)], f32(0, 0.5, 1, 0)),
    ("DP2_SAT r.xz, a, a", [A], f32(1, 0, 1, 0)),
    ("MAD_PRECISE r, a, a, -b", [NEAR_ONE, f32(*[1 + 2**-11] * 4)], f32(0, 0, 0, 0)),
    ("ADD_SAT_PRECISE", [A, A], f32(1, 0, 1, 0.5)),
    ("NOP  MOV r, a", [A], A),
]


def instruction_of(text: str, source_count: int) -> str:
    if " " not in text:
        text += " " + ", ".join("rabcd"[: source_count + 1])
    return re.sub(r"\b[rabcd]\b", lambda name: f"TEMP[{'rabcd'.index(name[0])}]", text)


class Arithmetic(TgsiTest):
    def check_cases(self, cases: list[Case], properties: str = "") -> None:
        """The sources come from memory, so that nothing is folded. Each case has five registers there."""
        data = np.zeros((len(cases), 5, 4), np.uint32)
        lines = [f"COMP {properties} DCL BUFFER[0] DCL TEMP[0..5] IMM UINT32 {{16, 80, 0, 0}}"]
        for index, (text, sources, _) in enumerate(cases):
            data[index, 1:][: len(sources)] = [source.view(np.uint32) for source in sources]
            lines.append("MOV TEMP[5].y, TEMP[5].xxxx")
            for register in range(5):
                lines.append(f"LOAD TEMP[{register}], BUFFER[0], TEMP[5].yyyy  UADD TEMP[5].y, TEMP[5], IMM[0].xxxx")
            lines.append(instruction_of(text, len(sources)))
            lines.append("STORE BUFFER[0], TEMP[5], TEMP[0]  UADD TEMP[5].x, TEMP[5], IMM[0].yyyy")
        for device, words in self.results("\n".join([*lines, "END"]), data.ravel()):
            for (text, _, expected), registers in zip(cases, words.reshape(data.shape), strict=True):
                with self.subTest(text, device=device):
                    self.assert_same(registers[0], expected, text)

    def test_floats(self) -> None:
        self.check_cases(FLOATS)

    def test_conversions(self) -> None:
        self.check_cases(CONVERSIONS)

    def test_integers(self) -> None:
        self.check_cases(INTEGERS)

    def test_doubles(self) -> None:
        self.check_cases(DOUBLES)

    def test_64_bit_integers(self) -> None:
        self.check_cases(LONGS)

    def test_swizzles_masks_and_modifiers(self) -> None:
        self.check_cases(RULES)

    def test_under_legacy_rules_zero_times_anything_is_zero(self) -> None:
        factors = [f32(0, INF, NAN, 2), f32(INF, 0, 0, 3)]
        cases: list[Case] = [
            ("MUL", factors, f32(0, 0, 0, 6)),
            ("MAD", [*factors, C], f32(10, 20, 30, 46)),
            ("DP4", factors, f32(6, 6, 6, 6)),
        ]
        self.check_cases(cases, "PROPERTY LEGACY_MATH_RULES 1")
