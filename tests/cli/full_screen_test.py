"""A fragment shader run by itself over a picture, and the pictures that a failed expectation leaves."""

import shutil
from typing import Any

import numpy as np
import numpy.typing as npt
from PIL import Image

from modelled import DEVICES
from program import EXAMPLES, ProgramTest

Array = npt.NDArray[Any]

# Odd sides leave partial quads at two edges.
WIDTH, HEIGHT = 37, 21
SIZE = f"--size {WIDTH},{HEIGHT}"
Y, X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
ONE = np.ones_like(X)
PHOTO = np.random.default_rng(5).integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
HEAD = "#version 450\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 result;\n"


class PictureTest(ProgramTest):
    def read(self, name: str) -> Array:
        if name.endswith(".npy"):
            return np.asarray(np.load(self.folder / name))
        with Image.open(self.folder / name) as picture:
            return np.asarray(picture.convert("RGBA"), int)

    def assert_draws(self, command: str, pictures: dict[str, Array], tolerance: float = 0) -> None:
        for device in DEVICES:
            with self.subTest(device):
                self.output_of(f"run {command} --device {device}")
                for name, wanted in pictures.items():
                    actual = self.read(name)
                    (self.folder / name).unlink()
                    self.assertEqual(actual.shape, wanted.shape)
                    np.testing.assert_allclose(actual, wanted, rtol=0, atol=tolerance)


class FullScreenTest(PictureTest):
    def test_the_plasma_example(self) -> None:
        shutil.copy(EXAMPLES / "plasma.frag", self.folder)
        x, y = 8 * X / WIDTH, 8 * Y / HEIGHT
        wave = np.sin(x + 1.5) + np.sin(0.7 * y - 1.5) + np.sin(2 * np.hypot(x - 4, y - 4))
        wanted = np.dstack([0.5 + 0.5 * np.cos(1.5 * wave[..., None] + [0, 2, 4]), ONE])
        self.assert_draws(f"plasma.frag {SIZE} --set time=1.5 --out color=out.png", {"out.png": 255 * wanted}, 0.6)

    def test_arrays_keep_the_numbers_of_each_output(self) -> None:
        self.write("s.frag", HEAD + """layout(location = 1) out ivec2 place;
            layout(binding = 0) uniform Settings { vec2 scale; }; layout(constant_id = 0) const int shift = 0;
            void main() { result = vec4(uv * scale, gl_FragCoord.xy); place = ivec2(gl_FragCoord.xy) + shift; }""")
        self.assert_draws(
            f"s.frag {SIZE} --set scale=-3,5 --set shift=-9 --out result=a.npy --out place=b.npy",
            {"a.npy": np.dstack([-3 * X / WIDTH, 5 * Y / HEIGHT, X, Y]), "b.npy": np.dstack([X, Y]) - 9.5}, 1e-5)

    def test_numbers_stay_whole_when_a_picture_is_saved_too(self) -> None:
        self.write("s.frag", HEAD + "void main() { result = vec4(2.5, -1, 0.25, 1); }")
        for outputs in "--out result=a.png --out result=a.npy", "--out result=a.npy --out result=a.png":
            self.assert_draws(f"s.frag {SIZE} {outputs}", {"a.npy": ONE[..., None] * [2.5, -1, 0.25, 1],
                                                           "a.png": ONE[..., None] * [255, 0, 64, 255]})

    def test_the_varyings_of_another_entry_point_are_left_out(self) -> None:
        self.write("two.spvasm", """OpCapability Shader OpMemoryModel Logical GLSL450
            OpEntryPoint Vertex %vs "vs" %place %passed OpEntryPoint Fragment %fs "fs" %uv %colour
            OpExecutionMode %fs OriginUpperLeft OpDecorate %place Location 0 OpDecorate %passed Location 0
            OpDecorate %uv Location 0 OpDecorate %colour Location 0
            %void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32
            %two = OpTypeVector %float 2 %four = OpTypeVector %float 4
            %in = OpTypePointer Input %two %out2 = OpTypePointer Output %two %out4 = OpTypePointer Output %four
            %place = OpVariable %in Input %passed = OpVariable %out2 Output
            %uv = OpVariable %in Input %colour = OpVariable %out4 Output
            %vs = OpFunction %void None %action %a = OpLabel
            %x = OpLoad %two %place OpStore %passed %x OpReturn OpFunctionEnd
            %fs = OpFunction %void None %action %b = OpLabel
            %y = OpLoad %two %uv %z = OpCompositeConstruct %four %y %y OpStore %colour %z OpReturn OpFunctionEnd""")
        self.assertEqual(self.output_of("run two.spvasm --entry fs --size 1,1 --out color=-").split(), ["0.5"] * 4)

    def test_a_picture_is_a_texture(self) -> None:
        Image.fromarray(PHOTO).save(self.folder / "photo.png")
        self.write("s.frag", HEAD + """layout(binding = 0) uniform sampler2D photo;
            void main() { result = texture(photo, vec2(1 - uv.x, uv.y)).bgra; }""")
        wanted = PHOTO[:, ::-1, [2, 1, 0, 3]]
        self.assert_draws(f"s.frag {SIZE} --in photo=photo.png --out color=out.png", {"out.png": wanted})
        self.assert_draws(f"s.frag --in photo=photo.png --out color=out.png:{WIDTH}x{HEIGHT}", {"out.png": wanted})

    def test_a_size_is_needed_and_a_vertex_shader_cannot_run_alone(self) -> None:
        self.write("s.frag", HEAD + "void main() { result = vec4(1); }")
        self.write("s.vert", "#version 450\nvoid main() { gl_Position = vec4(0); }")
        for options, cause in (("", "--size WIDTH,HEIGHT"), ("--size 8", "--size WIDTH,HEIGHT"),
                               ("--groups 2,2", "no workgroups")):
            with self.subTest(options):
                self.assertRegex(self.error_of(f"run s.frag {options} --out color=out.png"), f"^s.frag: .*{cause}")
        self.assertIn("shape", self.error_of("run s.frag --size 8,8 --out color=out.png:4x4"))
        self.assertRegex(self.error_of("run s.vert --size 8,8", 3), "^s.vert: .*Vertex shader.* run alone")


class ShadertoyTest(PictureTest):
    def test_y_counts_from_the_bottom_and_the_picture_is_opaque(self) -> None:
        text = "void mainImage(out vec4 c, in vec2 at) { c = vec4(at / iResolution.xy, iTime + iMouse.x, 0); }"
        for name, setting, time in (("toy.glsl", "", 0), ("toy.frag", "--set time=0.2", 0.2),
                                    ("toy.frag", "--set iTime=0.4", 0.4)):
            self.write(name, text)
            wanted = 255 * np.dstack([X / WIDTH, 1 - Y / HEIGHT, time * ONE, ONE])
            self.assert_draws(f"{name} {SIZE} {setting} --out color=out.png", {"out.png": wanted}, 0.51)

    def test_uniforms_need_not_matter_to_the_picture(self) -> None:
        for unused in ("", "vec2 uv = at / iResolution.xy;"):
            self.write("toy.glsl", f"void mainImage(out vec4 c, in vec2 at) {{ {unused} c = vec4(1); }}")
            self.assert_draws(f"toy.glsl {SIZE} --set time=1 --out color=out.png",
                              {"out.png": np.full((HEIGHT, WIDTH, 4), 255)}, 0)

    def test_channels_and_derivatives_count_from_the_bottom_too(self) -> None:
        Image.fromarray(PHOTO).save(self.folder / "photo.png")
        self.write("toy.glsl", """void mainImage(out vec4 c, in vec2 at) {
            c = vec4(texture(iChannel0, at / iResolution.xy).r, texelFetch(iChannel0, ivec2(0), 0).g, dFdy(at.y), 1);
            }""")
        wanted = np.dstack([PHOTO[..., 0], PHOTO[-1, 0, 1] * ONE, 255 * ONE, 255 * ONE])
        self.assert_draws(f"toy.glsl {SIZE} --in iChannel0=photo.png --out color=out.png", {"out.png": wanted})

    def test_a_whole_shader_may_have_a_function_of_that_name(self) -> None:
        self.write("start.glsl", "void main() { mainImage(v, vec2(3)); }")
        self.shader('layout(binding = 0) buffer B { vec4 v; }; void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }\n'
                    '#include "start.glsl"', "local_size_x = 1")
        self.assertEqual(self.output_of("run s.comp --groups 1 --out v=-").split(), ["3"] * 4)

    def test_a_mistake_is_placed_in_the_file_itself(self) -> None:
        self.write("toy.glsl", "void mainImage(out vec4 c, in vec2 at) {\n  c = missing;\n}\n")
        self.assertRegex(self.error_of(f"run toy.glsl {SIZE} --out color=out.png"), r"^toy.glsl:2:7: error: .*missing")


class FailurePictureTest(PictureTest):
    # The expectation goes on line 20. The picture is blue, with a red box at x 2 to 5 and y 1 to 2.
    JOB = """#!amber
SHADER vertex v PASSTHROUGH
SHADER fragment f GLSL
#version 450
layout(location = 0) out vec4 color; void main() { color = vec4(1, 0, 0, 1); }
END
BUFFER picture FORMAT B8G8R8A8_UNORM
BUFFER blue FORMAT B8G8R8A8_UNORM
PIPELINE graphics p
  ATTACH v
  ATTACH f
  FRAMEBUFFER_SIZE 8 4
  BIND BUFFER picture AS color LOCATION 0
END
CLEAR_COLOR p 0 0 255 255
CLEAR p
COPY picture TO blue
RUN p DRAW_RECT POS 2 1 SIZE 4 2

"""

    def test_a_miss_leaves_the_picture_and_marks_where_it_differs(self) -> None:
        y, x = np.mgrid[:4, :8]
        box = (2 <= x) & (x < 6) & (1 <= y) & (y < 3)
        for expectation, wrong in (("IDX 0 0 SIZE 4 4 EQ_RGBA 0 0 255 255", box & (x < 4)), ("EQ_BUFFER blue", box)):
            for device in DEVICES:
                with self.subTest(expectation, device=device):
                    self.write("jobs/box.amber", f"{self.JOB}EXPECT picture {expectation}\n")
                    result = self.attempt("run", "jobs/box.amber", "--device", device)
                    self.assertEqual(result.returncode, 1, result.stderr)
                    self.assertRegex(result.stderr, r"box\.20\.actual\.png and .*box\.20\.difference\.png")
                    actual, difference = self.read("box.20.actual.png"), self.read("box.20.difference.png")
                    for path in self.folder.glob("*.png"):
                        path.unlink()
                    np.testing.assert_array_equal(actual, np.where(box[..., None], [255, 0, 0, 255], [0, 0, 255, 255]))
                    # What is right is grey, and what is wrong is red.
                    np.testing.assert_array_equal(difference[..., 0] > difference[..., 1], wrong)

    def test_a_met_expectation_leaves_nothing(self) -> None:
        self.write("box.amber", self.JOB + "EXPECT picture IDX 2 1 SIZE 4 2 EQ_RGBA 255 0 0 255\n")
        for device in DEVICES:
            self.output_of(f"run box.amber --device {device}")
        self.assertEqual([path.name for path in self.contents()], ["box.amber"])
