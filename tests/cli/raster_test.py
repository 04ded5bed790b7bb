"""The fixed stages of a draw, against a model of the Vulkan specification's rasterisation and fragment operations."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from modelled import DEVICES, ModelTest, expectations, words

Array = npt.NDArray[Any]

# Powers of two keep sub-pixel positions exact in clip space.
SIZE = WIDTH, HEIGHT = 32, 16
WIDE = 256, 128
RGBA = "R32G32B32A32_SFLOAT"
VERTEX = """layout(location = 0) in vec4 position; layout(location = 1) in vec4 given;
layout(location = 0) out vec4 value; void main() { gl_Position = position; gl_PointSize = 1; value = given; }"""
FLAT = "layout(location = 0) flat in vec4 value; layout(location = 0) out vec4 color; void main() { color = value; }"
ADD = "BLEND\nSRC_COLOR_FACTOR one\nDST_COLOR_FACTOR one\nSRC_ALPHA_FACTOR one\nDST_ALPHA_FACTOR one\nEND\n"
DRAW = "RUN p DRAW_ARRAY AS TRIANGLE_LIST\n"
WHOLE = np.array([[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]], float)
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "never": lambda a, b: False, "less": operator.lt, "equal": operator.eq, "less_or_equal": operator.le,
    "greater": operator.gt, "not_equal": operator.ne, "greater_or_equal": operator.ge, "always": lambda a, b: True}


def shader(stage: str, text: str, extensions: str = "") -> str:
    enabled = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
    return f"SHADER {stage} {stage}_shader GLSL TARGET_ENV spv1.6\n#version 450\n{enabled}{text}\nEND\n"


def buffer(name: str, kind: str, values: Any) -> str:
    return f"BUFFER {name} DATA_TYPE {kind} DATA {words(np.ravel(values).tolist())} END\n"


def scene(positions: Any, values: Any = 1, state: str = "", *, shaders: str = "", declarations: str = "",
          target: str = RGBA, size: tuple[int, int] = SIZE) -> str:
    """Pipeline `p`, which draws into `picture`, cleared to zero. `values` has one number or four for each vertex."""
    positions = np.reshape(positions, (-1, 4))
    values = np.broadcast_to(np.reshape(values, (-1, 1)) if np.ndim(values) < 2 else values, positions.shape)
    return f"""{shaders or shader("vertex", VERTEX) + shader("fragment", FLAT)}{declarations}
{buffer("positions", "vec4<float>", positions)}{buffer("values", "vec4<float>", values)}BUFFER picture FORMAT {target}
PIPELINE graphics p
ATTACH vertex_shader
ATTACH fragment_shader
FRAMEBUFFER_SIZE {words(size)}
VERTEX_DATA positions LOCATION 0
VERTEX_DATA values LOCATION 1
BIND BUFFER picture AS color LOCATION 0
{state}
END
CLEAR p
"""


def expect(picture: Array, tolerance: float = 0, name: str = "picture", size: int = 4) -> str:
    """A NaN stands for any value."""
    assert np.isnan(picture).mean() < 0.9
    rows = [(f"row {y}", [None if v != v else v for v in row.ravel().tolist()]) for y, row in enumerate(picture)]
    return expectations(name, rows, tolerance, size)


def to_clip(pixels: Any, depth: Any = 0, w: Any = 1, size: tuple[int, int] = SIZE) -> Array:
    x, y = np.moveaxis(2 * np.asarray(pixels) / size - 1, -1, 0)
    return np.stack(np.broadcast_arrays(x * w, y * w, depth * w, w), -1)


def signed_area(triangle: Array) -> float:
    """The specification's, which is positive for a counter-clockwise triangle."""
    x, y = triangle.T
    return float(-(x @ np.roll(y, -1) - np.roll(x, -1) @ y) / 2)


def covered(triangle: Array) -> Array:
    """In exact integers, by the top-left rule. The corners are in pixels."""
    corners = np.rint(triangle * 256).astype(np.int64)
    corners = corners[::-1] if signed_area(corners) > 0 else corners
    y, x = np.mgrid[:HEIGHT, :WIDTH] * 256 + 128
    inside = np.full(x.shape, signed_area(corners) != 0)
    for start, (dx, dy) in zip(corners, np.roll(corners, -1, 0) - corners):
        is_top_or_left = dy < 0 or (dy == 0 and dx > 0)
        inside &= dx * (y - start[1]) - dy * (x - start[0]) + int(is_top_or_left) > 0
    return inside


def painted(triangles: Any, values: Any) -> Array:
    return sum((covered(each) * float(value) for each, value in zip(triangles, values)), np.zeros((HEIGHT, WIDTH)))


def weights_over_w(clip: Array, nudge: tuple[float, float] = (0, 0)) -> Array:
    """Solves for the point of the triangle's plane that each pixel sees, which needs no clipping of corners."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    rays = to_clip(np.stack([x, y], -1) + nudge)[..., [0, 1, 3]]
    return np.asarray(rays @ np.linalg.inv(clip[:, [0, 1, 3]]))


def random_corners(random: np.random.Generator, *shape: int, steps: int = 256) -> Array:
    return random.integers(-4 * steps, (np.array(SIZE) + 4) * steps, (*shape, 2)) / steps


def bits(count: int, repeats: int = 1) -> Array:
    """Added up in a target of floats, they tell which primitives touched a pixel, and that none did so twice."""
    return np.repeat(2.0 ** np.arange(count), repeats)


class DrawTest(ModelTest):
    def setUp(self) -> None:
        super().setUp()
        self.random = np.random.default_rng(7)


class CoverageTest(DrawTest):
    def test_a_mesh_covers_each_pixel_once(self) -> None:
        jobs = {}
        for steps in (2, 256):  # half-pixel steps put many centres on edges and corners
            grid = np.stack(np.meshgrid(np.arange(-16, 273, 16.0), np.arange(-16, 145, 16.0)), -1)
            grid += self.random.integers(-3 * steps, 3 * steps, grid.shape) / steps
            a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
            mesh = to_clip(np.stack([a, b, c, a, d, c], 2), size=WIDE)
            jobs[f"steps_{steps}"] = (
                scene(mesh, 1, ADD, target="R32_SFLOAT", size=WIDE) + DRAW + expect(np.ones(WIDE[::-1])))
        self.check(jobs)

    def test_triangles_snap_to_sub_pixels_and_follow_the_top_left_rule(self) -> None:
        jobs = {}
        for index, steps in enumerate((1, 2, 2, 256, 256)):
            triangles = random_corners(self.random, 24, 3, steps=steps)
            # One sub-pixel either side of a row or a column of centres decides all of it.
            triangles[0, :2, 0] = triangles[1, :2, 1] = 8.5 + (index % 3 - 1) / 256
            shaken = triangles + self.random.uniform(-0.4, 0.4, triangles.shape) / 256
            jobs[f"set_{index}"] = (scene(to_clip(shaken), bits(24, 3), ADD, target="R32_SFLOAT") + DRAW
                                    + expect(painted(triangles, bits(24))))
        self.check(jobs)

    def test_topologies_with_indices_and_instances(self) -> None:
        vertex = shader("vertex", """layout(location = 0) in vec4 position; layout(location = 2) in vec2 shift;
            layout(location = 0) out vec4 value; void main() { gl_Position = position + vec4(shift, 0, 0);
            value = vec4(gl_VertexIndex + 100 * gl_InstanceIndex); }""")
        provoking_first = {
            "TRIANGLE_LIST": [(i, i + 1, i + 2) for i in range(0, 9, 3)],
            "TRIANGLE_STRIP": [(i, i + 1 + i % 2, i + 2 - i % 2) for i in range(8)],
            "TRIANGLE_FAN": [(i + 1, i + 2, 0) for i in range(8)]}
        jobs = {}
        for (topology, primitives), index_type in itertools.product(provoking_first.items(), ("", "uint16", "uint32")):
            corners, shifts = random_corners(self.random, 14), self.random.integers(-4, 5, (4, 2))
            indices = self.random.integers(0, 14, 14) if index_type else np.arange(14)
            drawn = [(corners[each] + shifts[instance], each[0] + 100 * instance)
                     for instance in (1, 2) for each in indices[2:][np.array(primitives)]]
            front = [each for each in drawn if signed_area(each[0]) > 0]
            data = buffer("shifts", "vec2<float>", 2 * shifts / SIZE) + buffer("ids", index_type or "uint32", indices)
            state = ADD + "CULL_MODE back\nINDEX_DATA ids\nVERTEX_DATA shifts LOCATION 2 RATE instance"
            jobs[topology + index_type] = (
                scene(to_clip(corners), 0, state, shaders=vertex + shader("fragment", FLAT), declarations=data,
                      target="R32_SFLOAT")
                + f"RUN p DRAW_ARRAY AS {topology} {'INDEXED' if index_type else ''} START_IDX 2 COUNT 10 "
                + "START_INSTANCE 1 INSTANCE_COUNT 2\n" + expect(painted(*zip(*front))))
        self.check(jobs)

    def test_points_and_lines(self) -> None:
        path = np.array([[2, 3.5], [20, 3.5], [25.5, 3], [25.5, 12]])
        lines, points = np.zeros((2, HEIGHT, WIDTH))
        lines[3, 2:20], lines[3:12, 25] = 1, 4
        strip = np.zeros_like(lines)
        strip[3, 2:9], strip[3, 9:20] = 1, 2
        centres = self.random.integers(0, SIZE, (20, 2))
        np.add.at(points, tuple(centres.T[::-1]), bits(20))
        cases = {"LINE_LIST": (path, lines), "LINE_STRIP": (np.array([[2, 3.5], [9, 3.5], [20, 3.5]]), strip),
                 "POINT_LIST": (centres + 0.5, points)}
        self.check({name: scene(to_clip(corners), bits(len(corners)), ADD, target="R32_SFLOAT")
                    + f"RUN p DRAW_ARRAY AS {name}\n" + expect(picture) for name, (corners, picture) in cases.items()})

    def test_culling_by_winding(self) -> None:
        triangles = random_corners(self.random, 12, 3)
        jobs = {}
        for mode, (winding, sign) in itertools.product(
                ("none", "front", "back", "front_and_back"), (("counter_clockwise", 1), ("clockwise", -1))):
            kept = [("front" if sign * signed_area(each) > 0 else "back") not in mode for each in triangles]
            state = f"{ADD}CULL_MODE {mode}\nFRONT_FACE {winding}"
            jobs[f"{mode}_{winding}"] = (scene(to_clip(triangles), bits(12, 3), state, target="R32_SFLOAT") + DRAW
                                         + expect(painted(triangles, bits(12) * kept)))
        self.check(jobs)

    def test_viewport_and_scissor(self) -> None:
        triangles = random_corners(self.random, 20, 3, steps=4)
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        in_both = (7 <= x) & (x < 21) & (3 <= y) & (y < 10)
        self.check({
            name: scene(to_clip(triangles), bits(20, 3), f"{ADD}SCISSOR 7 1 SIZE 20 9\nVIEWPORT 5 {top} SIZE 16 {high}",
                        target="R32_SFLOAT")
            + DRAW + expect(painted(triangles * (0.5, high / HEIGHT) + (5, top), bits(20)) * in_both)
            for name, top, high in (("upright", 3, 8), ("flipped", 11, -8))})

    def test_near_and_far_planes_cut_triangles_that_reach_behind_the_eye(self) -> None:
        jobs = {}
        for index in range(6):
            clip = np.array([[-1, -1, 0.5, 1], [2, -1, 2.5, 2], [0, 2, -1.5, -0.5 if index % 2 else 1]])
            clip = np.roll(clip + self.random.uniform(-0.3, 0.3, (3, 4)), index // 2, 0)
            # The corners of a cut snap to sub-pixels, so centres that close to an edge may go either way.
            seen = [(over >= 0).all(-1) & (abs(over @ clip[:, 2] - 0.5) <= 0.5)
                    for over in (weights_over_w(clip, (dx, dy)) for dx in (-0.02, 0.02) for dy in (-0.02, 0.02))]
            over = weights_over_w(clip)
            picture = np.dstack([over / over.sum(-1, keepdims=True), np.ones((HEIGHT, WIDTH))]) * seen[0][..., None]
            picture[np.any(seen, 0) != np.all(seen, 0)] = np.nan
            self.assertGreater(seen[0].sum(), 30)
            shaders = shader("vertex", VERTEX) + shader("fragment", FLAT.replace("flat", ""))
            jobs[f"cut_{index}"] = scene(clip, np.c_[np.eye(3), np.ones(3)], shaders=shaders) + DRAW + expect(
                picture, 0.003)
        self.check(jobs)


class ValuesTest(DrawTest):
    def test_vertex_formats(self) -> None:
        # Each is the stored type and values, and what the shader sees, with missing channels from (0, 0, 0, 1).
        formats: dict[str, tuple[str, list[float], list[float]]] = {
            "R8G8B8A8_UNORM": ("uint8", [0, 51, 255, 102], [0, 0.2, 1, 0.4]),
            "B8G8R8A8_UNORM": ("uint8", [0, 51, 255, 102], [1, 0.2, 0, 0.4]),
            "R8G8B8A8_SNORM": ("int8", [-128, -127, 127, 64], [-1, -1, 1, 64 / 127]),
            "R16G16_UNORM": ("uint16", [65535, 13107], [1, 0.2, 0, 1]),
            "R16G16_SNORM": ("int16", [-32768, 16384], [-1, 16384 / 32767, 0, 1]),
            "R16G16_SFLOAT": ("uint16", [0x3E00, 0xC000], [1.5, -2, 0, 1]),
            "R32_SFLOAT": ("float", [2.5], [2.5, 0, 0, 1]),
            "R32G32B32_SFLOAT": ("float", [1, -2, 3], [1, -2, 3, 1]),
            "A2B10G10R10_UNORM_PACK32": ("uint32", [1 << 30 | 341 << 10 | 1023], [1, 1 / 3, 0, 1 / 3]),
            "R8G8B8A8_UINT": ("uint8", [1, 2, 200, 255], [1, 2, 200, 255]),
            "R16G16_SINT": ("int16", [-300, 7], [-300, 7, 0, 1])}
        jobs = {}
        for name, (kind, stored, seen) in formats.items():
            vector = {"UINT": "uvec4", "SINT": "ivec4"}.get(name[-4:], "vec4")
            vertex = VERTEX.replace("1) in vec4", f"2) in {vector}").replace("= given", "= vec4(given)")
            length = len(stored) * np.dtype("float32" if kind == "float" else kind).itemsize
            # Only the fourth vertex, which provokes the last triangle, has the values.
            state = f"VERTEX_DATA raw LOCATION 2 FORMAT {name} OFFSET {length} STRIDE {2 * length}"
            jobs[name] = scene(
                np.tile(WHOLE, (2, 1)), 0, state, shaders=shader("vertex", vertex) + shader("fragment", FLAT),
                size=(1, 1), declarations=buffer("raw", kind, [0] * 7 * len(stored) + stored + [0] * 4 * len(stored)),
            ) + DRAW + expect(np.array([seen]), 1e-6)
        self.check(jobs)

    def test_perspective_linear_and_flat_interpolation_into_several_targets(self) -> None:
        shaders = shader("vertex", """layout(location = 0) in vec4 position; layout(location = 1) in vec4 given;
            layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; layout(location = 2) out vec4 c;
            void main() { gl_Position = position; a = b = c = given; }""") + shader("fragment", """
            layout(location = 0) in vec4 a; layout(location = 1) noperspective in vec4 b;
            layout(location = 2) flat in vec4 c; layout(location = 0) out vec4 colors[4];
            void main() { colors[0] = a; colors[1] = b; colors[2] = c; colors[3] = gl_FragCoord; }""")
        names = ["picture", "linear", "provoking", "coordinates"]
        declarations = "".join(f"BUFFER {name} FORMAT {RGBA}\n" for name in names[1:])
        state = "".join(f"BIND BUFFER {names[at]} AS color LOCATION {at}\n" for at in (1, 2, 3))
        y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
        jobs = {}
        for order in ([0, 1, 2], [2, 1, 0]):
            corners = np.array([[1.25, 0.75], [30.5, 4], [9, 15.75]])[order]
            clip, values = to_clip(corners, self.random.random(3), np.array([1, 4, 0.5])), self.random.random((3, 4))
            over = weights_over_w(clip)
            pictures = [over @ values / over.sum(-1, keepdims=True), over * clip[:, 3] @ values, values[0],
                        np.dstack([x, y, over @ clip[:, 2], over.sum(-1)])]
            job = scene(clip, values, state, shaders=shaders, declarations=declarations)
            jobs[f"from_{order[0]}"] = job + DRAW + "".join(
                expect(picture * covered(corners)[..., None], 1e-4, name) for name, picture in zip(names, pictures))
        self.check(jobs)

    def test_depth_comparisons_with_and_without_writes(self) -> None:
        jobs = {}
        for (name, compare), writes in itertools.product(COMPARISONS.items(), ("on", "off")):
            triangles, depths = random_corners(self.random, 12, 3), self.random.integers(1, 4, 12) / 4
            picture, stored = np.zeros((HEIGHT, WIDTH)), np.full((HEIGHT, WIDTH), 0.5)
            for triangle, depth, bit in zip(triangles, depths, bits(12)):
                passes = covered(triangle) & compare(depth, stored)
                picture += passes * bit
                stored[passes & (writes == "on")] = depth
            state = f"{ADD}BIND BUFFER z AS depth_stencil\nDEPTH\nTEST on\nWRITE {writes}\nCOMPARE_OP {name}\nEND"
            jobs[f"{name}_{writes}"] = scene(
                to_clip(triangles, depths[:, None]), bits(12, 3), state, declarations="BUFFER z FORMAT D32_SFLOAT",
                target="R32_SFLOAT") + "CLEAR_DEPTH p 0.5\nCLEAR p\n" + DRAW + expect(picture) + expect(stored, 0, "z")
        self.check(jobs)

    def test_stencil_operations_of_each_face(self) -> None:
        operations: dict[str, Callable[[Array, int], Any]] = {
            "keep": lambda s, r: s, "zero": lambda s, r: 0, "replace": lambda s, r: r, "invert": lambda s, r: ~s,
            "increment_and_clamp": lambda s, r: np.minimum(s + 1, 255), "increment_and_wrap": lambda s, r: s + 1,
            "decrement_and_clamp": lambda s, r: np.maximum(s - 1, 0), "decrement_and_wrap": lambda s, r: s - 1}
        jobs = {}
        for index, start in enumerate((0, 255, 1, 254, 0, 255, 90, 3)):
            state, faces = "DEPTH\nTEST on\nWRITE off\nCOMPARE_OP less\nEND\n" + ADD, []
            for side, face in enumerate(("front", "back")):
                fail, depth_fail, success = (list(operations)[(index + 3 * side + step) % 8] for step in (0, 2, 5))
                compare = list(COMPARISONS)[(index + 5 * side) % 8]
                reference, reads, writes = self.random.integers(1, 256, 3).tolist()
                writes = writes if side else 255
                faces.append((fail, depth_fail, success, compare, reference, reads, writes))
                state += (f"STENCIL {face}\nTEST on\nFAIL_OP {fail}\nDEPTH_FAIL_OP {depth_fail}\nPASS_OP {success}\n"
                          f"COMPARE_OP {compare}\nREFERENCE {reference}\nCOMPARE_MASK {reads}\n"
                          f"WRITE_MASK {writes}\nEND\n")
            triangles, depths = random_corners(self.random, 20, 3), self.random.choice([0.25, 0.75], 20)
            picture, stored = np.zeros((HEIGHT, WIDTH)), np.full((HEIGHT, WIDTH), start)
            for triangle, depth, bit in zip(triangles, depths, bits(20)):
                fail, depth_fail, success, compare, reference, reads, writes = faces[signed_area(triangle) < 0]
                passes = COMPARISONS[compare](reference & reads, stored & reads)
                result = np.where(passes, operations[success if depth < 0.5 else depth_fail](stored, reference),
                                  operations[fail](stored, reference))
                stored = np.where(covered(triangle), result & writes | stored & ~writes, stored)
                picture += (covered(triangle) & passes & (depth < 0.5)) * bit
            job = scene(to_clip(triangles, depths[:, None]), bits(20, 3), state + "BIND BUFFER z AS depth_stencil",
                        declarations="BUFFER z FORMAT D32_SFLOAT_S8_UINT", target="R32_SFLOAT")
            job += f"CLEAR_DEPTH p 0.5\nCLEAR_STENCIL p {start}\nCLEAR p\n{DRAW}{expect(picture)}"
            # Further draws spell out the stencil buffer, a bit each, so its layout does not matter.
            job += f"BUFFER spelt FORMAT R32_SFLOAT\n{buffer('whole', 'vec4<float>', WHOLE)}"
            for bit in (1 << place for place in range(8)):
                job += (f"{buffer(f'bit{bit}', 'vec4<float>', [bit] * 12)}DERIVE_PIPELINE p{bit} FROM p\n"
                        f"VERTEX_DATA whole LOCATION 0\nVERTEX_DATA bit{bit} LOCATION 1\n"
                        "BIND BUFFER spelt AS color LOCATION 0\nSTENCIL front_and_back\nCOMPARE_OP equal\n"
                        f"REFERENCE 255\nCOMPARE_MASK {bit}\nWRITE_MASK 0\nEND\nEND\n"
                        f"RUN p{bit} DRAW_ARRAY AS TRIANGLE_LIST\n")
            jobs[f"set_{index}"] = job + expect(stored, 0, "spelt")
        self.check(jobs)

    def test_blend_factors_and_operations(self) -> None:
        source, destination = np.array([0.9, 0.3, 0.55, 0.7]), np.array([51, 204, 153, 102]) / 255
        factors = {"src_color": source, "dst_color": destination,
                   "src_alpha": source[[3] * 4], "dst_alpha": destination[[3] * 4]}
        factors |= {f"one_minus_{name}": 1 - value for name, value in factors.items()}
        factors |= {"zero": np.zeros(4), "one": np.ones(4), "src_alpha_saturate": np.array([0.6, 0.6, 0.6, 1])}
        job = scene(WHOLE, source[None], size=(1, 1))
        for index, (target, scale) in itertools.product(range(22), ((RGBA, 1), ("R8G8B8A8_UNORM", 255))):
            name, state, result = f"blend_{index}_{scale}", "", []
            for side, (part, channels) in enumerate((("COLOR", slice(3)), ("ALPHA", slice(3, 4)))):
                first, second = (list(factors)[(step * index + side + step) % 11] for step in (1, 3))
                s, d = source * factors[first], destination * factors[second]
                results = {"add": s + d, "subtract": s - d, "reverse_subtract": d - s,
                           "min": np.minimum(source, destination), "max": np.maximum(source, destination)}
                operation = list(results)[(index + side) % (3 if index < 11 else 5)]
                state += f"SRC_{part}_FACTOR {first}\nDST_{part}_FACTOR {second}\n{part}_OP {operation}\n"
                result += results[operation][channels].tolist()
            wanted = np.array([result]) if scale == 1 else np.rint(np.clip([result], 0, 1) * 255).astype(int)
            job += (f"BUFFER {name} FORMAT {target}\nDERIVE_PIPELINE {name} FROM p\n"
                    f"BIND BUFFER {name} AS color LOCATION 0\nBLEND\n{state}END\nEND\n"
                    f"CLEAR_COLOR {name} 51 204 153 102\nCLEAR {name}\nRUN {name} DRAW_ARRAY AS TRIANGLE_LIST\n"
                    + expect(wanted, 1e-5 if scale == 1 else 1, name))
        self.check({"blend": job})


class BadInputTest(DrawTest):
    def test_wild_vertices_and_indices_leave_the_next_draw_intact(self) -> None:
        wild = self.random.choice([np.nan, np.inf, -np.inf, 3e38, -3e38, 1e9, 1e-40, 0, 1, -1, 0.5], (600, 4))
        indices = buffer("ids", "uint32", self.random.choice([0, 1, 5, 602, 603, 1 << 16, 1 << 31, 2**32 - 1], 60))
        draws = "".join(f"RUN p DRAW_ARRAY AS {topology} {indexed}\n" for indexed in ("", "INDEXED")
                        for topology in ("POINT_LIST", "LINE_STRIP", "TRIANGLE_STRIP", "TRIANGLE_FAN"))
        self.check({
            mode: scene(np.r_[WHOLE, wild], [2] * 3 + [1] * 600, f"INDEX_DATA ids\nPOLYGON_MODE {mode}",
                        declarations=indices, target="R32_SFLOAT")
            + draws + "DERIVE_PIPELINE filling FROM p\nPOLYGON_MODE fill\nEND\n"
            + "RUN filling DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3\n" + expect(np.full((HEIGHT, WIDTH), 2))
            for mode in ("fill", "line", "point")})

    def test_a_huge_triangle_covers_each_pixel_once(self) -> None:
        self.check({
            f"reach_{reach}": scene([[-reach, -reach, 0, 1], [reach, -reach, 0, 1], [0, reach, 0, 1]], 1, ADD,
                                    target="R32_SFLOAT") + DRAW + expect(np.ones((HEIGHT, WIDTH)))
            for reach in (1e3, 1e6, 1e12)})

    def test_geometry_tessellation_and_multisampling_are_refused_by_name(self) -> None:
        cases = [(stage, shader(stage, "void main() {}"))
                 for stage in ("geometry", "tessellation_control", "tessellation_evaluation")]
        cases += [("tessellation", scene(WHOLE, 1, "PATCH_CONTROL_POINTS 3")),
                  ("PATCH_LIST", scene(WHOLE) + "RUN p DRAW_ARRAY AS PATCH_LIST\n"),
                  ("geometry", scene(WHOLE) + "RUN p DRAW_ARRAY AS TRIANGLE_LIST_WITH_ADJACENCY\n"),
                  ("multisampl", f"IMAGE many FORMAT {RGBA} DIM_2D WIDTH 4 HEIGHT 4 SAMPLES 4\n"),
                  ("multisampl", scene(WHOLE, 1, "BIND BUFFER picture AS resolve"))]
        for (name, job), device in itertools.product(cases, DEVICES):
            with self.subTest(name, device=device):
                self.write("refused.amber", "#!amber\n" + job)
                message = self.error_of(f"run refused.amber --device {device}", 3).splitlines()[0]
                self.assertRegex(message, f"{name}.* not supported")
