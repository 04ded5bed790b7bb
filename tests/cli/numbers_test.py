"""Integer dot products, float controls and packed texels, against exact arithmetic."""

import math
import random
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from modelled import ModelTest, Values, expectations, glsl, storage, words

RANDOM = random.Random(11)
COUNT = 32
ONES = 0xFFFFFFFF


def assembly_job(preamble: str, modes: str, operands: list[list[int]], cases: dict[str, list[int]]) -> str:
    """A case's instructions read the words %a, %b and %c and leave a word in %r. Each has its own ids that end in @."""
    body = "".join(
        f"""{text.replace("%r ", "%r@ ")}
        %at@ = OpIAdd %uint %i %row@
        %to@ = OpAccessChain %to_word %data %zero %at@
        OpStore %to@ %r@\n""".replace("@", str(row))
        for row, text in enumerate(cases, 3)
    )
    loads = "".join(
        f"""%at{row} = OpIAdd %uint %i %row{row}  %from{row} = OpAccessChain %to_word %data %zero %at{row}
        %{name} = OpLoad %uint %from{row}
        %{name}f = OpBitcast %float %{name}  %{name}8 = OpBitcast %bytes %{name}  %{name}16 = OpBitcast %shorts %{name}
        """
        for row, name in enumerate("abc")
    )
    offsets = "".join(f"%row{row} = OpConstant %uint {row * COUNT}\n" for row in range(len(cases) + 3))
    given = [word for row in operands for word in row]
    labelled = [(" ".join(text.split()), values) for text, values in cases.items()]
    return f"""SHADER compute s SPIRV-ASM TARGET_ENV spv1.6
        OpCapability Shader  OpCapability Int8  OpCapability Int16  OpCapability Float16  {preamble}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index %data
        OpExecutionMode %main LocalSize {COUNT} 1 1  {modes}
        OpDecorate %index BuiltIn LocalInvocationIndex  OpDecorate %words ArrayStride 4
        OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0
        OpDecorate %data DescriptorSet 0  OpDecorate %data Binding 0
        %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
        %half = OpTypeFloat 16  %byte = OpTypeInt 8 0  %short = OpTypeInt 16 0
        %bytes = OpTypeVector %byte 4  %shorts = OpTypeVector %short 2
        %words = OpTypeRuntimeArray %uint  %block = OpTypeStruct %words
        %to_block = OpTypePointer StorageBuffer %block  %to_word = OpTypePointer StorageBuffer %uint
        %to_input = OpTypePointer Input %uint
        %data = OpVariable %to_block StorageBuffer  %index = OpVariable %to_input Input
        %zero = OpConstant %uint 0  {offsets}
        %main = OpFunction %void None %action  %start = OpLabel  %i = OpLoad %uint %index
        {loads} {body}
        OpReturn  OpFunctionEnd\nEND
        BUFFER data DATA_TYPE uint32 DATA {words(given + [0] * COUNT * len(cases))} END
        PIPELINE compute p
          ATTACH s
          {storage("data")}
        END
        RUN p 1 1 1
        {expectations("data", [("operands", given), *labelled])}"""


def parts(word: int, width: int, is_signed: bool) -> list[int]:
    kind = f"<{'i' if is_signed else 'u'}{width // 8}"
    return [int(part) for part in np.frombuffer(word.to_bytes(4, "little"), kind)]


def dot(kind: str, width: int, a: int, b: int) -> int:
    return sum(x * y for x, y in zip(parts(a, width, kind != "U"), parts(b, width, kind == "S")))


def saturated_sum(kind: str, product: int, c: int) -> int:
    if kind == "U":
        return min(product + c, ONES)
    return min(max(product + parts(c, 32, True)[0], -(2**31)), 2**31 - 1) & ONES


def real(word: int) -> Fraction:
    return Fraction(float(np.uint32(word).view(np.float32)))


def bits(value: float) -> int:
    return int(np.float32(value).view(np.uint32))


def rounded(exact: Fraction, mode: str, kind: type = np.float32) -> int:
    """The bits of a value in the normal range."""
    digits = np.finfo(kind).nmant
    unit = Fraction(2) ** (int(np.frexp(float(exact))[1]) - 1 - digits)
    steps = int(exact / unit) if mode == "RTZ" else round(exact / unit)
    return int.from_bytes(kind(float(steps * unit)).tobytes(), "little")


def as_word(instruction: str) -> str:
    return f"%x@ = {instruction}\n%r = OpBitcast %uint %x@"


class NumbersTest(ModelTest):
    def test_integer_dot_products(self) -> None:
        a, b = ([edge, *(RANDOM.getrandbits(32) for _ in range(COUNT - 1))] for edge in (0x80808080, 0x7F80FF80))
        c = [RANDOM.choice([0, 2**31 - 999, 2**31 + 999, ONES - 999]) for _ in range(COUNT)]
        cases: dict[str, list[int]] = {}
        for kind in ["S", "U", "SU"]:
            products = [dot(kind, 8, x, y) for x, y in zip(a, b)]
            wrapped = [product & ONES for product in products]
            saturated = [saturated_sum(kind, product, z) for product, z in zip(products, c)]
            cases |= {
                f"%r = Op{kind}Dot %uint %a %b PackedVectorFormat4x8Bit": wrapped,
                f"%r = Op{kind}Dot %uint %a8 %b8": wrapped,
                f"%r = Op{kind}Dot %uint %a16 %b16": [dot(kind, 16, x, y) & ONES for x, y in zip(a, b)],
                f"%r = Op{kind}DotAccSat %uint %a %b %c PackedVectorFormat4x8Bit": saturated,
                f"%r = Op{kind}DotAccSat %uint %a8 %b8 %c": saturated,
            }
        inputs = ["", "InputAll", "Input4x8Bit", "Input4x8BitPacked"]
        self.check({"dot": assembly_job(words(f"OpCapability DotProduct{x}" for x in inputs), "", [a, b, c], cases)})

    def test_rounding_modes(self) -> None:
        a, b = ([bits(RANDOM.choice([-1, 1]) * 2 ** RANDOM.uniform(-9, 9)) for _ in range(COUNT)] for _ in "ab")
        c = [RANDOM.getrandbits(32) for _ in range(COUNT)]
        pairs = [(real(x), real(y)) for x, y in zip(a, b)]
        jobs = {}
        for mode in ["RTE", "RTZ"]:
            cases = {
                as_word("OpFAdd %float %af %bf"): [rounded(x + y, mode) for x, y in pairs],
                as_word("OpFSub %float %af %bf"): [rounded(x - y, mode) for x, y in pairs],
                as_word("OpFMul %float %af %bf"): [rounded(x * y, mode) for x, y in pairs],
                as_word("OpConvertUToF %float %c"): [rounded(Fraction(z), mode) for z in c],
                as_word("OpConvertSToF %float %c"): [rounded(Fraction(parts(z, 32, True)[0]), mode) for z in c],
                "%h@ = OpFConvert %half %af  %s@ = OpBitcast %short %h@  %r = OpUConvert %uint %s@":
                [rounded(x, mode, np.float16) for x, _ in pairs],
            }
            modes = words(f"OpExecutionMode %main RoundingMode{mode} {width}" for width in (16, 32))
            jobs[mode] = assembly_job(f"OpCapability RoundingMode{mode}", modes, [a, b, c], cases)
        self.check(jobs)

    def test_denormals(self) -> None:
        tiny = [RANDOM.randrange(1, 2**21) for _ in range(COUNT)]
        small = [2**23 + 2 * step for step in tiny]  # normal, but not once halved
        operands = [tiny, small, [bits(0.5)] * COUNT]
        jobs = {}
        for mode, is_kept in [("DenormPreserve", True), ("DenormFlushToZero", False)]:
            cases = {
                as_word("OpFAdd %float %af %af"): [2 * x * is_kept for x in tiny],
                as_word("OpFMul %float %bf %cf"): [y // 2 * is_kept for y in small],
            }
            jobs[mode] = assembly_job(f"OpCapability {mode}", f"OpExecutionMode %main {mode} 32", operands, cases)
        self.check(jobs)

    def test_packed_and_srgb_texels(self) -> None:
        def field(word: int, first: int, count: int) -> int:
            return word >> first & (1 << count) - 1

        def unorm(*fields: tuple[int, int]) -> Callable[[int], Values]:
            return lambda w: ([field(w, first, count) / (2**count - 1) for first, count in fields] + [1])[:4]

        def small_float(value: int, digits: int) -> float | None:
            exponent, fraction = value >> digits, field(value, 0, digits) / 2**digits
            return None if exponent > 18 else (fraction + (exponent > 0)) * 2.0 ** (max(exponent, 1) - 15)

        def linear(value: float) -> float:
            return value / 12.92 if value <= 0.04045 else math.pow((value + 0.055) / 1.055, 2.4)

        formats: dict[str, Callable[[int], Values]] = {
            "A2B10G10R10_UNORM_PACK32": unorm((0, 10), (10, 10), (20, 10), (30, 2)),
            "A2R10G10B10_UNORM_PACK32": unorm((20, 10), (10, 10), (0, 10), (30, 2)),
            "R5G6B5_UNORM_PACK16": unorm((11, 5), (5, 6), (0, 5)),
            "B4G4R4A4_UNORM_PACK16": unorm((4, 4), (8, 4), (12, 4), (0, 4)),
            "A1R5G5B5_UNORM_PACK16": unorm((10, 5), (5, 5), (0, 5), (15, 1)),
            "A8B8G8R8_SNORM_PACK32": lambda w: [max(part / 127, -1) for part in parts(w, 8, True)],
            "A8B8G8R8_SRGB_PACK32": lambda w: [linear(x / 255) for x in parts(w, 8, False)[:3]] + [(w >> 24) / 255],
            "B10G11R11_UFLOAT_PACK32":
            lambda w: [small_float(field(w, 0, 11), 6), small_float(field(w, 11, 11), 6), small_float(w >> 22, 5), 1],
        }
        job = glsl("s", "", f"""
            layout(local_size_x = {COUNT}) in;
            layout(binding = 0) buffer B {{ vec4 results[]; }};
            layout(binding = 1) uniform sampler1D t;
            void main() {{ uint i = gl_LocalInvocationIndex; results[i] = textureLod(t, (i + 0.5) / {COUNT}, 0); }}""")
        job += f"SAMPLER nearest\nBUFFER results DATA_TYPE float SIZE {4 * COUNT} FILL 0\n"
        for name, decode in formats.items():
            stored = [RANDOM.getrandbits(int(name[-2:])) for _ in range(COUNT)]
            job += f"""IMAGE {name} FORMAT {name} DIM_1D WIDTH {COUNT} DATA {words(stored)} END
                PIPELINE compute {name}
                  ATTACH s
                  {storage("results")}
                  BIND BUFFER {name} AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 1
                END
                RUN {name} 1 1 1
                {expectations("results", [(name, decode(word)) for word in stored], 0.0005)}"""
        self.check({"formats": job})
