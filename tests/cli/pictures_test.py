"""Pictures in buffers and images, checked against Pillow's reading of them."""

import numpy as np
import numpy.typing as npt
from PIL import Image

from program import ProgramTest

PIXELS = np.random.default_rng(1).integers(0, 256, (3, 5, 4), np.uint8)

COPY_IMAGE = """
layout(binding = 0, {0}) uniform readonly {1} src;
layout(binding = 1, {0}) uniform writeonly {1} dst;
void main() {{ ivec2 at = ivec2(gl_GlobalInvocationID.xy); imageStore(dst, at, imageLoad(src, at)); }}"""


class PicturesTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        Image.fromarray(PIXELS).save(self.folder / "in.png")

    def picture(self, name: str) -> npt.NDArray[np.uint8]:
        with Image.open(self.folder / name) as picture:
            return np.asarray(picture.convert("RGBA"))

    def test_a_buffer_of_uints_has_rgba8_pixels(self) -> None:
        self.shader("""
            layout(binding = 0) buffer A { uint a[]; };
            layout(binding = 1) buffer B { uint b[]; };
            void main() { b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x] ^ 0xFFu; }""")
        self.output_of("run s.comp --in a=in.png --out b=out.png --size 15")
        np.testing.assert_array_equal(self.picture("out.png"), PIXELS ^ [255, 0, 0, 0])

    def test_a_buffer_of_float_vectors_has_fractions(self) -> None:
        self.shader("layout(binding = 0) buffer A { vec3 a[]; }; void main() { a[gl_GlobalInvocationID.x].g = 2; }")
        self.output_of("run s.comp --in a=in.png --out a=out.npy --out a=out.png --size 15")
        np.testing.assert_allclose(np.load(self.folder / "out.npy")[..., 2], PIXELS[..., 2] / 255, rtol=1e-6)
        np.testing.assert_array_equal(self.picture("out.png"), PIXELS | [0, 255, 0, 255])

    def test_a_picture_survives_every_format_that_can_hold_it(self) -> None:
        for form, kind in [("rgba8", ""), ("rgba16f", ""), ("rgba32f", ""), ("rgba8ui", "u"), ("rgba32i", "i")]:
            with self.subTest(form):
                self.shader(COPY_IMAGE.format(form, f"{kind}image2D"))
                self.output_of("run s.comp --in src=in.png --out dst=out.png --groups 2,3")
                np.testing.assert_array_equal(self.picture("out.png"), PIXELS)

    def test_every_kind_of_picture_is_read_as_rgba(self) -> None:
        self.shader(COPY_IMAGE.format("rgba8", "image2D"))
        ramp = Image.linear_gradient("L")
        smooth = Image.merge("RGB", [ramp, Image.radial_gradient("L"), ramp.rotate(90)])
        for mode, name in [("1", "a.png"), ("LA", "a.png"), ("P", "a.PNG"), ("RGB", "a.jpg"), ("L", "a.JPEG")]:
            with self.subTest(mode):
                smooth.convert(mode).save(self.folder / name)
                self.output_of(f"run s.comp --in src={name} --out dst=out.npy --size 256,256")
                tolerance = 0 if name.lower().endswith("png") else 3
                np.testing.assert_allclose(np.load(self.folder / "out.npy") * 1.0, self.picture(name), atol=tolerance)

    def test_a_jpeg_is_written(self) -> None:
        self.shader("""
            layout(binding = 0) uniform writeonly image2D dst;
            void main() { imageStore(dst, ivec2(gl_GlobalInvocationID.xy), vec4(1, 0.4, 0.2, 1)); }""")
        self.output_of("run s.comp --out dst=out.jpg --size 20,10")
        np.testing.assert_allclose(self.picture("out.jpg"), np.full((10, 20, 4), [255.0, 102, 51, 255]), atol=2)

    def test_one_channel_is_grey_and_keeps_sixteen_bits(self) -> None:
        self.shader(COPY_IMAGE.format("r32f", "image2D"))
        Image.fromarray(np.array([[0, 1000, 65535]], np.uint16)).save(self.folder / "deep.png")
        self.output_of("run s.comp --in src=deep.png --out dst=out.npy --out dst=out.png")
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), [[0, 1000 / 65535, 1]], rtol=1e-6)
        self.assertEqual(self.picture("out.png").tolist(), [[[0, 0, 0, 255], [4, 4, 4, 255], [255] * 4]])
        self.assertEqual(
            self.error_of("run s.comp --in src=in.png --out dst=out.png --size 5,3"),
            "in.png: error: the picture has colour, but the shader has one value for each pixel",
        )

    def test_an_image_takes_arrays_and_bytes(self) -> None:
        self.shader(COPY_IMAGE.format("rgba8", "image2D"))
        np.save(self.folder / "bits.npy", PIXELS)
        np.save(self.folder / "fractions.npy", PIXELS / 255)
        self.write("bytes.bin", PIXELS.tobytes())
        for file in ["bits.npy", "fractions.npy", "bytes.bin", "bytes.bin:5x3"]:
            with self.subTest(file):
                self.output_of(f"run s.comp --in src={file} --out dst=out.bin --size 5,3")
                self.assertEqual((self.folder / "out.bin").read_bytes(), PIXELS.tobytes())

    def test_outside_an_image_with_no_alpha_it_is_one(self) -> None:
        self.shader("layout(binding = 0, r32f) uniform image2D i; layout(binding = 1) buffer B { vec4 v; };"
                    "void main() { v = imageLoad(i, ivec2(-1)); }", "local_size_x = 1")
        for device in "cpu", "reference":
            printed = self.output_of(f"run s.comp --groups 1 --out i=i.npy:2x2 --out v=- --device {device}")
            self.assertEqual(printed.split(), ["0", "0", "0", "1"])

    def test_a_bad_picture_or_shape_is_explained(self) -> None:
        self.shader(COPY_IMAGE.format("rgba8", "image2D"))
        Image.radial_gradient("L").save(self.folder / "whole.jpg")
        self.write("cut.jpg", (self.folder / "whole.jpg").read_bytes()[:-500])
        png = (self.folder / "in.png").read_bytes()
        self.write("cut.png", png[:60])
        self.write("flipped.png", png[:70] + bytes([png[70] ^ 1]) + png[71:])
        self.write("text.png", "not a picture")
        self.write("short.bin", bytes(7))
        np.save(self.folder / "rgb.npy", PIXELS[..., :3])
        for flags, message in {
            "src=cut.png": "cut.png: error: the picture is cut short or damaged",
            "src=flipped.png": "flipped.png: error: the picture is cut short or damaged",
            "src=cut.jpg": "cut.jpg: error: the picture is cut short, damaged or of a rare kind",
            "src=text.png": "text.png: error: it is neither PNG nor JPEG",
            "src=short.bin": "short.bin: error: it has 7 bytes, but 5x3 texels of R8G8B8A8_UNORM take 60",
            "src=rgb.npy": "rgb.npy: error: its shape is (3, 5, 3), but an image of R8G8B8A8_UNORM needs"
            " (height, width, 4)",
            "src=in.png --out src=a.png:3x5": "a.png: error: its shape is 3x5, but 'src' is already 5x3",
            "src=in.png --out dst=a.png:70000x1": "a.png: error: a picture of 70000x1 is past the limit of"
            " 65535 pixels a side and 268435456 in all",
        }.items():
            with self.subTest(flags):
                self.assertEqual(self.error_of(f"run s.comp --in {flags} --out dst=out.png --size 5,3"), message)
