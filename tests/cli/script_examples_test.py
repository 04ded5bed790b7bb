"""The example scripts on all three devices, against models in NumPy."""

import re
import shlex
import shutil
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from program import DEVICES, EXAMPLES, ProgramTest

Numbers = NDArray[np.float64]


def shifted(picture: Numbers, down: int, right: int) -> Numbers:
    rows, columns = (np.clip(np.arange(side) + by, 0, side - 1) for side, by in zip(picture.shape, (down, right)))
    return np.asarray(picture[rows][:, columns])


class ScriptExamplesTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)
        # Small, for the interpreter, and with sides that no workgroup divides.
        pixels = np.random.default_rng(7).integers(0, 256, (37, 131, 4), np.uint8)
        Image.fromarray(pixels).save(self.folder / "photo.png")
        self.photo = pixels.astype(float)

    def runs(self, name: str) -> Iterator[str]:
        """What the example's own command prints on each device, and then from a saved module with no source."""
        command = shlex.split(re.findall(r"lanewise (run .*)", (EXAMPLES / name).read_text())[0])
        for device in DEVICES:
            yield self.output_of([*command, "--device", device])
        self.output_of(f"compile {name} -o saved.spv")
        self.output_of("opt saved.spv --pass strip-debug -o saved.spv")
        (self.folder / name).unlink()
        yield self.output_of(["run", "saved.spv", *command[2:]])

    def check_picture(self, name: str, expected: Numbers, tolerance: float = 0.51) -> None:
        for _ in self.runs(name):
            drawn = np.asarray(Image.open(self.folder / "out.png").convert("RGBA"))
            np.testing.assert_allclose(drawn, np.clip(expected, 0, 255), atol=tolerance)
            (self.folder / "out.png").unlink()

    def test_saturation(self) -> None:
        grey = self.photo[..., :3] @ [[0.299], [0.587], [0.114]]
        self.check_picture("saturate.rs", np.dstack([grey + 1.4 * (self.photo[..., :3] - grey), self.photo[..., 3]]))

    def test_separable_blur(self) -> None:
        weights = {i: np.exp(-i * i / 18) for i in range(-6, 7)}
        blurred = sum(a * b * shifted(self.photo, i, j) for i, a in weights.items() for j, b in weights.items())
        self.check_picture("gaussian.rs", blurred / sum(weights.values()) ** 2)

    def test_convolution(self) -> None:
        around = sum(shifted(self.photo, i, j) for i, j in ((0, 1), (1, 0), (0, -1), (-1, 0)))
        self.check_picture("convolve.rs", 5 * self.photo - around, tolerance=0)

    def test_yuv(self) -> None:
        frame = np.load(self.folder / "frame.npy").astype(float)
        v, u = (frame[48:, start::2].repeat(2, 0).repeat(2, 1) - 128 for start in (0, 1))
        y = (frame[:48] - 16) * 255 / 219
        rgba = [y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u, np.full_like(y, 255)]
        self.check_picture("yuv.rs", np.dstack(rgba), tolerance=0.8)

    def test_histogram(self) -> None:
        counts = np.bincount((self.photo[..., :3] @ [77, 150, 29]).astype(int).ravel() // 256, minlength=256)
        for printed in self.runs("histogram.rs"):
            self.assertEqual(list(map(int, printed.split())), list(counts))

    def test_reduction(self) -> None:
        values = np.random.default_rng(8).integers(-9000, 9000, 70_001) / 4
        np.save(self.folder / "x.npy", values)
        for printed in self.runs("range.rs"):
            self.assertEqual(list(map(float, printed.split())), [values.min(), values.max()])

    def test_globals_change_between_launches(self) -> None:
        for printed in self.runs("normalize.rs"):
            scaled, peak = printed.removeprefix("to:").split("peak:")
            np.testing.assert_allclose(np.array(scaled.split(), float), np.arange(1000) / 999, rtol=1e-6)
            self.assertEqual(peak.split(), ["999"])
