"""The examples, by the commands that they and the README give, against models in NumPy."""

import re
import shutil

import numpy as np
from PIL import Image

from program import EXAMPLES, ROOT, ProgramTest


class ExamplesTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)

    def run_example(self, name: str) -> str:
        return self.output_of(re.findall(r"lanewise (run .*)", (EXAMPLES / name).read_text())[0])

    def test_saxpy(self) -> None:
        values = [float(line) for line in self.run_example("saxpy.comp").splitlines()]
        self.assertEqual(values, [2.5 * x + 1 for x in range(1000)])

    def test_blur(self) -> None:
        self.run_example("blur.comp")
        photo = np.asarray(Image.open(EXAMPLES / "photo.png").convert("RGBA"), float)
        padded = np.pad(photo, ((3, 3), (3, 3), (0, 0)), "edge")
        means = sum(padded[y:, x:][:768, :1024] for y in range(7) for x in range(7)) / 49
        np.testing.assert_allclose(np.asarray(Image.open(self.folder / "blurred.png")), means, atol=0.51)

    def test_julia_draws_the_readmes_picture(self) -> None:
        self.run_example("julia.comp")
        # Single pixels are chaotic, and so differ with each CPU's rounding.
        drawn = np.asarray(Image.open(self.folder / "julia.png").convert("RGB").reduce(8), float)
        shown = np.asarray(Image.open(ROOT / "docs/julia.jpg").reduce(8), float)
        self.assertLess(np.abs(drawn - shown).mean(), 2)

    def test_sum(self) -> None:
        self.assertEqual(self.run_example("sum.amber"), "sum.amber: 1 dispatch run, 1 expectation met\n")

    def test_the_manual_shows_what_reflect_prints(self) -> None:
        command = "reflect saxpy.comp"
        self.assertIn(f"$ lanewise {command}\n{self.output_of(command)}```", (ROOT / "docs/cli.md").read_text())
