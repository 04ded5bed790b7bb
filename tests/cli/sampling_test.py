"""Sampled images from the command line, against a model of the Vulkan specification's texel filtering."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import numpy.typing as npt
from PIL import Image

from modelled import DEVICES
from program import ProgramTest

Array = npt.NDArray[Any]

RANDOM = np.random.default_rng(3)
COUNT = 64
MODES = ["repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirror_clamp_to_edge"]


def texels(*shape: int) -> Array:
    return RANDOM.random((*shape, 4), np.float32)


def wrap(i: int, size: int, mode: str) -> int | None:
    def mirror(n: int) -> int:
        return n if n >= 0 else -1 - n

    return {
        "repeat": i % size,
        "mirrored_repeat": size - 1 - mirror(i % (2 * size) - size),
        "clamp_to_edge": min(max(i, 0), size - 1),
        "clamp_to_border": i if 0 <= i < size else None,
        "mirror_clamp_to_edge": min(mirror(i), size - 1),
    }[mode]


def fetch(image: Array, at: Sequence[int], mode: str) -> Any:
    """Coordinates have x first. The border is opaque white."""
    index = tuple(wrap(i, size, mode) for i, size in zip(at[::-1], image.shape))
    return np.ones(4) if None in index else image[index]


def sample(
    image: Array, point: Array, linear: bool = True, mode: str = "clamp_to_edge", offset: Sequence[int] = (0, 0, 0)
) -> Any:
    scaled = [float(u) * size + shift for u, size, shift in zip(point, image.shape[-2::-1], offset)]
    if not linear:
        return fetch(image, [math.floor(u) for u in scaled], mode)
    taps = [[(math.floor(u - 0.5), 1 - (u - 0.5) % 1), (math.floor(u - 0.5) + 1, (u - 0.5) % 1)] for u in scaled]
    return sum(
        math.prod(weight for _, weight in corner) * fetch(image, [i for i, _ in corner], mode)
        for corner in itertools.product(*taps)
    )


def gather(image: Array, point: Array, channel: int) -> list[float]:
    i, j = (math.floor(u * size - 0.5) for u, size in zip(point, image.shape[-2::-1]))
    return [fetch(image, at, "clamp_to_edge")[channel] for at in [(i, j + 1), (i + 1, j + 1), (i + 1, j), (i, j)]]


def layer(image: Array, coordinate: float) -> Any:
    return image[min(max(round(float(coordinate)), 0), len(image) - 1)]


def sample_cube(faces: Array, direction: Array) -> Any:
    x, y, z = direction[:3]
    axis = int(np.argmax(np.abs(direction[:3])))
    face = 2 * axis + int(direction[axis] < 0)
    s, t = [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face]
    return sample(faces[face], np.array([s, t]) / (2 * abs(direction[axis])) + 0.5, linear=False)


class SamplingTest(ProgramTest):
    def check(
        self, declarations: str, images: dict[str, Array], flags: str, cases: dict[str, Callable[[Array], Any]]
    ) -> None:
        """Each case is an expression of the point p, with its model."""
        points = (RANDOM.random((COUNT, 4)) * 4 - 1.5).astype(np.float32)
        for name, array in {"points": points, **images}.items():
            np.save(self.folder / f"{name}.npy", array)
            flags += f" --in {name}={name}.npy"
        body = "".join(f"results[{row * COUNT} + id] = vec4({text});\n" for row, text in enumerate(cases))
        self.shader(f"""{declarations}
            buffer Points {{ vec4 points[]; }};
            buffer Results {{ vec4 results[]; }};
            void main() {{ uint id = gl_GlobalInvocationID.x; vec4 p = points[id]; {body} }}""", "local_size_x = 16")
        flags += f" --out results=r.npy:{len(cases)}x{COUNT} --size {COUNT}"
        for device in DEVICES:
            self.output_of(f"run s.comp {flags} --device {device}")
            for (text, model), row in zip(cases.items(), np.load(self.folder / "r.npy")):
                with self.subTest(text, device=device):
                    expected = [np.broadcast_to(model(point), 4) for point in points]
                    np.testing.assert_allclose(row, expected, atol=1 / 256)

    def test_each_filter_and_address_mode(self) -> None:
        image = texels(3, 5)
        samplers = list(itertools.product(["nearest", "linear"], MODES))
        self.check(
            f"uniform texture2D t; uniform sampler s[{len(samplers)}];",
            {"t": image},
            " ".join(f"--set s[{at}]={kind},{mode},opaque_white" for at, (kind, mode) in enumerate(samplers)),
            {
                f"textureLod(sampler2D(t, s[{at}]), p.xy, 0)":
                partial(sample, image, linear=kind == "linear", mode=mode)
                for at, (kind, mode) in enumerate(samplers)
            },
        )

    def test_each_dimension_and_its_size(self) -> None:
        line, lines, planes, volume = texels(5), texels(3, 4), texels(3, 2, 5), texels(3, 4, 2)
        cube, cubes, row = texels(6, 3, 3), texels(12, 2, 2), texels(7)
        self.check(
            """uniform sampler1D line; uniform sampler1DArray lines; uniform sampler2DArray planes;
               uniform sampler3D volume; uniform samplerCube cube; uniform samplerCubeArray cubes;
               uniform samplerBuffer row;""",
            dict(line=line, lines=lines, planes=planes, volume=volume, cube=cube, cubes=cubes, row=row),
            "--set cube=nearest --set cubes=nearest --set volume=repeat",
            {
                "textureLod(line, p.x, 0)": lambda p: sample(line, p),
                "textureLod(lines, p.xy, 0)": lambda p: sample(layer(lines, p[1]), p),
                "textureLod(planes, p.xyz, 0)": lambda p: sample(layer(planes, p[2]), p),
                "textureLod(volume, p.xyz, 0)": lambda p: sample(volume, p, mode="repeat"),
                "textureLod(cube, p.xyz, 0)": lambda p: sample_cube(cube, p),
                "textureLod(cubes, p, 0)": lambda p: sample_cube(layer(cubes.reshape(2, 6, 2, 2, 4), p[3]), p),
                "texelFetch(row, int(p.x + 2))": lambda p: row[int(p[0] + 2)],
                "textureSize(lines, 0), textureSize(cube, 0)": lambda p: [4, 3, 3, 3],
                "textureSize(planes, 0), textureSize(row)": lambda p: [5, 2, 3, 7],
                "textureSize(volume, 0), textureSize(line, 0)": lambda p: [2, 4, 3, 5],
                "textureSize(cubes, 0), textureQueryLevels(line)": lambda p: [2, 2, 2, 1],
            },
        )

    def test_mip_levels_offsets_gathers_and_comparisons(self) -> None:
        image, depths = texels(4, 8), texels(3, 4)
        levels = [image, image.reshape(2, 2, 4, 2, 4).mean((1, 3)), image.reshape(1, 4, 2, 4, 4).mean((1, 3))]
        levels.append(image.mean((0, 1), keepdims=True))

        def trilinear(p: Array, lod: float) -> Any:
            low, share = divmod(max(float(lod), 0), 1)
            return (1 - share) * sample(levels[int(low)], p) + share * sample(levels[int(low) + 1], p)

        self.check(
            "uniform sampler2D t; uniform sampler2D coarse; uniform sampler2DShadow depths;",
            {"t": image, "coarse": image, "depths": depths[..., 0]},
            "--set t=mipmaps --set coarse=mipmaps,nearest --set depths=greater",
            {
                "textureLod(t, p.xy, p.z)": lambda p: trilinear(p, p[2]),
                "textureLod(coarse, p.xy, p.z)": lambda p: sample(levels[max(round(float(p[2])), 0)], p, False),
                "textureGrad(t, p.xy, vec2(0.25, 0), vec2(0, 0.25))": lambda p: trilinear(p, 1),
                "textureLodOffset(t, p.xy, 0, ivec2(-2, 1))": lambda p: sample(image, p, offset=(-2, 1)),
                "textureProjLod(t, vec3(p.xy, 2), 0)": lambda p: sample(image, p / 2),
                "texelFetch(t, ivec2(3, 1), 1)": lambda p: levels[1][1, 3],
                "textureSize(t, 2), textureQueryLevels(t), 0": lambda p: [2, 1, 4, 0],
                "textureGather(t, p.xy, 2)": lambda p: gather(image, p, 2),
                "textureGather(depths, p.xy, 0.5)": lambda p: gather(1.0 * (0.5 > depths), p, 0),
                "textureLod(depths, vec3(p.xy, 0.5), 0)": lambda p: sample(1.0 * (0.5 > depths), p)[0],
            },
        )

    def test_a_picture_holds_slices_one_below_another(self) -> None:
        pixels = RANDOM.integers(0, 256, (12, 2, 4), np.uint8)
        Image.fromarray(pixels).save(self.folder / "in.png")
        self.shader("""
            layout(rgba8) uniform image3D volume;
            layout(rgba8) uniform imageCube cube;
            void main() { imageStore(volume, ivec3(1, 2, 3), imageLoad(cube, ivec3(0, 1, 4))); }""", "local_size_x = 1")
        self.output_of("run s.comp --in volume=in.png:2x3x4 --in cube=in.png --out volume=v.npy --groups 1")
        pixels[11, 1] = pixels[9, 0]
        np.testing.assert_array_equal(np.load(self.folder / "v.npy"), pixels.reshape(4, 3, 2, 4))
        self.assertEqual(
            self.error_of("run s.comp --in volume=in.png --in cube=in.png:2x3x4 --groups 1"),
            "in.png: error: a cube has 6 square faces, not 4 of 2x3",
        )

    def test_a_word_that_is_no_sampler_is_refused(self) -> None:
        self.shader("uniform sampler2D t; buffer B { vec4 v; }; void main() { v = textureLod(t, vec2(0), 0); }")
        self.assertIn("'cubic' is not something that a sampler can be", self.error_of("run s.comp --set t=cubic"))
        self.assertIn("nothing is given for 't'", self.error_of("run s.comp --set t=nearest --out v=-"))
