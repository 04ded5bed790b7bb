"""The less common states of a draw, against the Vulkan specification's formulas."""

import numpy as np

from raster_test import (ADD, DRAW, FLAT, HEIGHT, VERTEX, WHOLE, WIDTH, Array, DrawTest, covered, expect, scene, shader,
                         to_clip)

Y, X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
SCREEN = np.array([[0, 0], [2 * WIDTH, 0], [0, 2 * HEIGHT]])


def with_depth(depths: Array, state: str) -> str:
    """A triangle over the whole picture, drawn against a depth of 0.5."""
    return scene(to_clip(SCREEN, depths), 1, f"BIND BUFFER z AS depth_stencil\nDEPTH\nTEST on\nWRITE on\n{state}\nEND",
                 declarations="BUFFER z FORMAT D32_SFLOAT", target="R32_SFLOAT") + "CLEAR_DEPTH p 0.5\nCLEAR p\n" + DRAW


def ramp(depths: Array) -> Array:
    first, second, third = depths
    return np.asarray(first + (second - first) * X / (2 * WIDTH) + (third - first) * Y / (2 * HEIGHT))


class DepthTest(DrawTest):
    def test_bias_by_constant_and_slope_up_to_its_clamp(self) -> None:
        # The slope is 1/256. The largest depth has the exponent -2, so a unit is 2^-25.
        depths = np.array([0.125, 0.375, 0.125])
        cases = {"constant": (4096, 0, 0, 2**-13), "slope": (0, 0, 3, 3 / 256), "clamped": (0, 0.005, 3, 0.005),
                 "below": (-4096, -0.005, -3, -0.005)}
        self.check({
            name: with_depth(depths, f"COMPARE_OP always\nBIAS constant {constant} clamp {clamp} slope {slope}")
            + expect(ramp(depths) + bias, 1e-6, "z") for name, (constant, clamp, slope, bias) in cases.items()})

    def test_clamping_takes_the_place_of_clipping(self) -> None:
        depths = np.array([-0.5, 3.5, -0.5])
        self.check({"clamp": with_depth(depths, "COMPARE_OP always\nCLAMP on") + expect(np.ones_like(X))
                    + expect(ramp(depths).clip(0, 1), 1e-6, "z")})

    def test_bounds_test_what_is_stored(self) -> None:
        self.check({
            f"from_{index}": with_depth(np.full(3, 0.125), f"COMPARE_OP always\nBOUNDS min {low} max {high}")
            + expect(np.full_like(X, low <= 0.5 <= high))
            for index, (low, high) in enumerate([(0.25, 0.5), (0.5, 0.75), (0.0, 0.25), (0.75, 1.0)])})


class ShapeTest(DrawTest):
    def test_clip_distances_cut_and_cull_distances_drop_whole_primitives(self) -> None:
        def job(built_in: str, distances: list[float]) -> str:
            vertex = VERTEX.replace("value = given;", f"value = vec4(1); gl_{built_in}Distance[0] = given.x;")
            return scene(to_clip(SCREEN), distances, shaders=shader("vertex", vertex) + shader("fragment", FLAT),
                         target="R32_SFLOAT") + DRAW
        distances = [-10.25, 53.75, 21.75]
        self.check({"clip": job("Clip", distances) + expect((ramp(np.array(distances)) >= 0) * 1.0),
                    "kept": job("Cull", distances) + expect(np.ones_like(X)),
                    "culled": job("Cull", [-1, -2, -3]) + expect(np.zeros_like(X))})

    def test_a_slanted_line_is_a_rectangle(self) -> None:
        jobs = {}
        for index, (start, end) in enumerate(self.random.integers(0, 16 * 16, (6, 2, 2)) / 16):
            length = np.linalg.norm(end - start)
            dx, dy = (end - start) / length
            along, across = (X - start[0]) * dx + (Y - start[1]) * dy, (X - start[0]) * dy - (Y - start[1]) * dx
            depth = np.minimum(np.minimum(along, length - along), 0.5 - abs(across))
            jobs[f"line_{index}"] = (scene(to_clip([start, end]), 1, ADD, target="R32_SFLOAT")
                                     + "RUN p DRAW_ARRAY AS LINE_LIST\n"
                                     + expect(np.where(abs(depth) < 0.01, np.nan, depth > 0)))
        self.check(jobs)

    def test_a_large_point_is_a_square_with_coordinates(self) -> None:
        shaders = (shader("vertex", VERTEX.replace("Size = 1", "Size = 7"))
                   + shader("fragment", FLAT.replace("= value", "= vec4(gl_PointCoord, 1, 1)")))
        s, t = (X - 10.25) / 7 + 0.5, (Y - 2.25) / 7 + 0.5
        inside = (np.maximum(abs(s - 0.5), abs(t - 0.5)) < 0.5)[..., None]
        self.check({"point": scene(to_clip([[10.25, 2.25]]), shaders=shaders) + "RUN p DRAW_ARRAY AS POINT_LIST\n"
                    + expect(np.dstack([s, t, X**0, X**0]) * inside, 1e-5)})

    def test_polygon_modes(self) -> None:
        corners = np.array([[2.5, 2.5], [2.5, 12.5], [22.5, 12.5]])
        points, lines = np.zeros((2, HEIGHT, WIDTH))
        points[[2, 12, 12], [2, 2, 22]] = 1
        lines[abs((X - 2.5) / 2 - (Y - 2.5)) < 1] = np.nan
        lines[4:12, 2] = lines[12, 3:20] = 1
        lines[12, 2] = lines[12, 20] = lines[3, 2] = np.nan
        self.check({
            mode: scene(to_clip(corners), 1, f"POLYGON_MODE {mode}", target="R32_SFLOAT") + DRAW + expect(picture)
            for mode, picture in (("point", points), ("line", lines), ("fill", covered(corners) * 1.0))})


class ColourTest(DrawTest):
    def test_a_second_source_is_a_blend_factor(self) -> None:
        fragment = shader("fragment", """layout(location = 0, index = 0) out vec4 a;
            layout(location = 0, index = 1) out vec4 b;
            void main() { a = vec4(1, 2, 3, 4); b = vec4(0.5, 0.25, 0.125, 0.75); }""")
        state = ("BLEND\nSRC_COLOR_FACTOR src1_color\nDST_COLOR_FACTOR one_minus_src1_alpha\n"
                 "SRC_ALPHA_FACTOR src1_alpha\nDST_ALPHA_FACTOR zero\nEND")
        self.check({"dual": scene(WHOLE, 1, state, shaders=shader("vertex", VERTEX) + fragment, size=(1, 1))
                    + "CLEAR_COLOR p 255 255 255 255\nCLEAR p\n" + DRAW + expect(np.array([[0.75, 0.75, 0.625, 3]]))})

    def test_subtraction_as_amber_spells_it(self) -> None:
        state = ADD.replace("BLEND", "BLEND\nCOLOR_OP substract\nALPHA_OP reverse_substract")
        self.check({"minus": scene(WHOLE, 4, state, size=(1, 1)) + "CLEAR_COLOR p 255 255 255 255\nCLEAR p\n" + DRAW
                    + expect(np.array([[3.0, 3, 3, -3]]))})

    def test_an_srgb_target_blends_linear_light(self) -> None:
        value = np.array([0.001, 0.1, 0.3, 0.2])
        encoded = [12.92 * 0.002, *(1.055 * (2 * value[1:3]) ** (1 / 2.4) - 0.055), 0.4]
        self.check({"srgb": scene(WHOLE, value[None], ADD, target="R8G8B8A8_SRGB", size=(1, 1)) + 2 * DRAW
                    + expect(np.rint(np.array([encoded]) * 255).astype(int), 1)})
