"""Every subgroup operation, AMD's included, at every size: with all lanes, under divergence and partly filled."""

import functools
import operator
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from modelled import ModelTest, expectations, glsl, storage, words

SIZES = [4, 8, 16, 32, 64]
WIDTH = 90  # no size divides it
GROUPS = 3
COUNT = WIDTH * GROUPS
ONES = 0xFFFFFFFF
INFINITY = float("inf")

RANDOM = random.Random(7)
VALUES = [RANDOM.getrandbits(32) for _ in range(COUNT)]
TAKES_PART = [int(RANDOM.random() < [1, 0.7, 0.25][index // WIDTH]) for index in range(COUNT)]


@dataclass
class Lane:
    i: int
    size: int
    active: dict[int, int]  # the value of each lane that takes part

    @property
    def v(self) -> int:
        return self.active[self.i]

    def ballot(self) -> int:
        return sum(1 << lane for lane, value in self.active.items() if value & 1)

    def below(self) -> int:
        return (1 << self.i) - 1

    def everyone(self) -> int:
        return (1 << self.size) - 1


Model = Callable[[Lane], int | None]
Cases = dict[str, Model]


def signed(bits: int, width: int = 32) -> int:
    return (bits + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def halves(expression: str, model: Callable[[Lane], int]) -> Cases:
    return {f"({expression}).x": model, f"({expression}).y": lambda lane: model(lane) >> 32}


def saturated(value: float) -> int:
    return int(max(-1e6, min(1e6, value)))


# An operand made from v, how a result becomes a uint, the same two in Python, and the identities of min and max.
TYPES: dict[str, tuple[str, str, Callable[[int], int], Callable[[Any], int], float, float]] = {
    "uint": ("v", "{}", int, int, ONES, 0),
    "int": ("int(v)", "{}", signed, int, 2**31 - 1, -(2**31)),
    "float": ("float(v & 15u) - 7", "int(clamp({}, -1e6, 1e6))", lambda v: v % 16 - 7, saturated, INFINITY, -INFINITY),
    "double": ("double(v & 7u)", "int(clamp({}, -1e6, 1e6))", lambda v: v % 8, saturated, INFINITY, -INFINITY),
    "int16": ("int16_t(v)", "{}", lambda v: signed(v, 16), lambda r: signed(r, 16), 2**15 - 1, -(2**15)),
    "uint64": ("uint64_t(v) << 20", "{} >> 28", lambda v: v << 20, lambda r: int(r) % 2**64 >> 28, 2**64 - 1, 0),
}
SPANS: dict[str, Callable[[int, int], bool]] = {
    "": lambda lane, i: True,
    "Inclusive": lambda lane, i: lane <= i,
    "Exclusive": lambda lane, i: lane < i,
    "Clustered": lambda lane, i: lane // 4 == i // 4,
}


def arithmetic(call: str, kind: str, name: str, span: str) -> Cases:
    operand, result, read, write, largest, least = TYPES[kind]
    operations: dict[str, tuple[Callable[[Any, Any], Any], float]] = {
        "add": (operator.add, 0), "mul": (operator.mul, 1), "min": (min, largest), "max": (max, least),
        "and": (operator.and_, ONES), "or": (operator.or_, 0), "xor": (operator.xor, 0),
    }
    combine, identity = operations[name]

    def model(lane: Lane) -> int:
        values = [read(value) for other, value in lane.active.items() if SPANS[span](other, lane.i)]
        return write(functools.reduce(combine, values, identity))

    return {result.format(f"{call}({operand}{', 4' if span == 'Clustered' else ''})"): model}


def khr_arithmetic() -> Cases:
    cases: Cases = {}
    plan = [("uint", "add mul min max and or xor", list(SPANS)), ("float", "add min max", list(SPANS))]
    plan += [(kind, "add min max", ["", "Exclusive"]) for kind in ["int", "int16", "uint64", "double"]]
    for kind, names, spans in plan:
        for name in names.split():
            for span in spans:
                cases |= arithmetic(f"subgroup{span}{name.title()}", kind, name, span)
    return cases


def amd_arithmetic(form: str) -> Cases:
    cases: Cases = {}
    for kind in ["uint", "int", "float"]:
        for name in ["add", "min", "max"]:
            for span in ["", "Inclusive", "Exclusive"]:
                cases |= arithmetic(f"{name}Invocations{span and span + 'Scan'}{form}AMD", kind, name, span)
    return cases


def khr_movement() -> Cases:
    ballot = "subgroupBallot(odd)"
    return {
        "gl_SubgroupSize": lambda lane: lane.size,
        "gl_SubgroupInvocationID": lambda lane: lane.i,
        "gl_NumSubgroups": lambda lane: -(-WIDTH // lane.size),
        "subgroupElect()": lambda lane: lane.i == min(lane.active),
        "subgroupAll(odd)": lambda lane: all(v & 1 for v in lane.active.values()),
        "subgroupAny(odd)": lambda lane: any(v & 1 for v in lane.active.values()),
        "subgroupAllEqual(v & 1u)": lambda lane: len({v & 1 for v in lane.active.values()}) == 1,
        "allInvocationsARB(odd)": lambda lane: all(v & 1 for v in lane.active.values()),
        "anyInvocationARB(odd)": lambda lane: any(v & 1 for v in lane.active.values()),
        "allInvocationsEqualARB(odd)": lambda lane: len({v & 1 for v in lane.active.values()}) == 1,
        "subgroupBroadcast(v, 1)": lambda lane: lane.active.get(1),
        "subgroupBroadcastFirst(v)": lambda lane: lane.active[min(lane.active)],
        "readInvocationARB(v, 3)": lambda lane: lane.active.get(3),
        "readFirstInvocationARB(v)": lambda lane: lane.active[min(lane.active)],
        **halves(ballot, Lane.ballot),
        **halves("unpackUint2x32(ballotARB(odd))", Lane.ballot),
        **halves("gl_SubgroupEqMask", lambda lane: 1 << lane.i),
        **halves("gl_SubgroupLtMask", Lane.below),
        **halves("gl_SubgroupLeMask", lambda lane: 2 * lane.below() + 1),
        **halves("gl_SubgroupGeMask", lambda lane: lane.everyone() & ~lane.below()),
        **halves("gl_SubgroupGtMask", lambda lane: lane.everyone() & ~(2 * lane.below() + 1)),
        "subgroupInverseBallot(uvec4(0x9u, 0x5u, 0, 0))": lambda lane: 0x500000009 >> lane.i & 1,
        f"subgroupBallotBitExtract({ballot}, 2)": lambda lane: lane.ballot() >> 2 & 1,
        "subgroupBallotBitCount(uvec4(~0u))": lambda lane: lane.size,
        f"subgroupBallotInclusiveBitCount({ballot})": lambda lane: (lane.ballot() % (2 << lane.i)).bit_count(),
        f"subgroupBallotExclusiveBitCount({ballot})": lambda lane: (lane.ballot() & lane.below()).bit_count(),
        "subgroupBallotFindLSB(subgroupBallot(true))": lambda lane: min(lane.active),
        "subgroupBallotFindMSB(subgroupBallot(true))": lambda lane: max(lane.active),
        "subgroupShuffle(v, v % gl_SubgroupSize)": lambda lane: lane.active.get(lane.v % lane.size),
        "subgroupShuffleXor(v, 3)": lambda lane: lane.active.get(lane.i ^ 3),
        "subgroupShuffleUp(v, 2)": lambda lane: lane.active.get(lane.i - 2),
        "subgroupShuffleDown(v, 3)": lambda lane: lane.active.get(lane.i + 3),
        "subgroupQuadBroadcast(v, 2)": lambda lane: lane.active.get(lane.i & ~3 | 2),
        "subgroupQuadSwapHorizontal(v)": lambda lane: lane.active.get(lane.i ^ 1),
        "subgroupQuadSwapVertical(v)": lambda lane: lane.active.get(lane.i ^ 2),
        "subgroupQuadSwapDiagonal(v)": lambda lane: lane.active.get(lane.i ^ 3),
    }


def masked_swizzle(keep: int, add: int, flip: int) -> Cases:
    def model(lane: Lane) -> int:
        return lane.active.get((lane.i & 31 & keep | add) ^ flip | lane.i & 32, 0)

    return {f"swizzleInvocationsMaskedAMD(v, uvec3({keep}, {add}, {flip}))": model}


def cube(v: int) -> tuple[int, float, float]:
    x, y, z = (v & 3) - 1.5, (v >> 2 & 3) - 1.5, (v >> 4 & 3) - 1.5
    major = max(abs(x), abs(y), abs(z))
    face = 4 + (z < 0) if abs(z) == major else 2 + (y < 0) if abs(y) == major else int(x < 0)
    s, t = [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face]
    return face, s / (2 * major) + 0.5, t / (2 * major) + 0.5


def trinary(kind: str, name: str, rank: int) -> Cases:
    operand, result, read, write = TYPES[kind][:4]
    operands = ", ".join(operand.replace("v", f"(v * {factor}u)") for factor in (1, 77, 1234567))
    return {
        result.format(f"{name}({operands})"):
        lambda lane: write(sorted(read(lane.v * factor & ONES) for factor in (1, 77, 1234567))[rank])
    }


def amd_others() -> Cases:
    direction = "vec3(v & 3u, v >> 2 & 3u, v >> 4 & 3u) - 1.5"
    cases = {
        "swizzleInvocationsAMD(v, uvec4(2, 0, 3, 3))":
        lambda lane: lane.active.get(lane.i & ~3 | [2, 0, 3, 3][lane.i & 3], 0),
        "swizzleInvocationsAMD(vec2(1, v & 255u), uvec4(1, 0, 3, 2)).y":
        lambda lane: lane.active.get(lane.i ^ 1, 0) & 255,
        **masked_swizzle(31, 0, 1), **masked_swizzle(31, 0, 31), **masked_swizzle(0, 5, 0), **masked_swizzle(27, 8, 18),
        "writeInvocationAMD(v, 99u, 2)": lambda lane: 99 if lane.i == 2 else lane.v,
        "mbcntAMD(packUint2x32(uvec2(v, ~v)))": lambda lane: ((lane.v | ~lane.v << 32) & lane.below()).bit_count(),
        **halves("unpackUint2x32(ballotAMD(odd))", Lane.ballot),
        "gl_SIMDGroupSizeAMD": lambda lane: lane.size,
        "timeAMD() <= timeAMD()": lambda lane: True,
        f"cubeFaceIndexAMD({direction})": lambda lane: cube(lane.v)[0],
        f"round(600 * cubeFaceCoordAMD({direction}).x)": lambda lane: round(600 * cube(lane.v)[1]),
        f"round(600 * cubeFaceCoordAMD({direction}).y)": lambda lane: round(600 * cube(lane.v)[2]),
    }
    for kind in ["uint", "int", "float"]:
        for rank, name in enumerate(["min3", "mid3", "max3"]):
            cases |= trinary(kind, name, rank)
    return cases


def lanes_of(size: int, takes_part: list[int]) -> list[Lane | None]:
    lanes = []
    for index in range(COUNT):
        i = index % WIDTH % size
        end = min(index - i + size, (index // WIDTH + 1) * WIDTH)
        active = {other - index + i: VALUES[other] for other in range(index - i, end) if takes_part[other]}
        lanes.append(Lane(i, size, active) if takes_part[index] else None)
    return lanes


def job(extensions: str, cases: Cases, size: int, diverges: bool = True) -> str:
    takes_part = TAKES_PART if diverges else [1] * COUNT
    lanes = lanes_of(size, takes_part)

    def expected(model: Model, lane: Lane | None) -> int | None:
        value = model(lane) if lane else 7
        return None if value is None else value & ONES

    body = "\n".join(f"results[{row * COUNT} + id] = uint({text});" for row, text in enumerate(cases))
    rows = [(text, [expected(model, lane) for lane in lanes]) for text, model in cases.items()]
    shader = glsl("s", extensions + " EXT_shader_explicit_arithmetic_types", f"""
        layout(local_size_x = {WIDTH}) in;
        layout(binding = 0) buffer A {{ uint values[]; }};
        layout(binding = 1) buffer B {{ uint takes_part[]; }};
        layout(binding = 2) buffer C {{ uint results[]; }};
        void main() {{
          uint id = gl_GlobalInvocationID.x, v = values[id];
          bool odd = (v & 1u) != 0u;
          if (takes_part[id] != 0u) {{ {body} }}
        }}""")
    return f"""{shader}
        BUFFER values DATA_TYPE uint32 DATA {words(VALUES)} END
        BUFFER takes_part DATA_TYPE uint32 DATA {words(takes_part)} END
        BUFFER results DATA_TYPE uint32 SIZE {COUNT * len(cases)} FILL 7
        PIPELINE compute p
          ATTACH s
          {storage("values", "takes_part", "results")}
          SUBGROUP s
            REQUIRED_SIZE {size}
          END
        END
        RUN p {GROUPS} 1 1
        {expectations("results", rows)}"""


def khr(names: str) -> str:
    return words(f"KHR_shader_subgroup_{name}" for name in names.split())


class SubgroupsTest(ModelTest):
    def check_sizes(self, extensions: str, cases: Cases, diverges: bool = True) -> None:
        self.check({f"size_{size}": job(extensions, cases, size, diverges) for size in SIZES})

    def test_reductions_and_scans(self) -> None:
        extended = " EXT_shader_subgroup_extended_types_int16 EXT_shader_subgroup_extended_types_int64"
        self.check_sizes(khr("arithmetic clustered") + extended, khr_arithmetic())

    def test_votes_ballots_and_shuffles(self) -> None:
        older = " ARB_shader_ballot ARB_shader_group_vote"
        self.check_sizes(khr("vote ballot shuffle shuffle_relative quad") + older, khr_movement())

    def test_amd_operations_in_any_control_flow(self) -> None:
        self.check_sizes("AMD_shader_ballot", amd_arithmetic("NonUniform"))

    def test_amd_operations_in_uniform_control_flow(self) -> None:
        self.check_sizes("AMD_shader_ballot", amd_arithmetic(""), diverges=False)

    def test_amd_swizzles_medians_and_cubes(self) -> None:
        self.check_sizes("AMD_shader_ballot AMD_gcn_shader AMD_shader_trinary_minmax", amd_others())
