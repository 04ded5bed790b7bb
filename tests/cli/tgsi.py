"""What the tests of TGSI share: registers as arrays, and running a compute program on both CPU devices."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from modelled import DEVICES
from program import ProgramTest

Array = npt.NDArray[Any]
ALL = 0xFFFFFFFF


def f32(*values: float) -> Array:
    return np.array(values, np.float32)


def f64(*values: float) -> Array:
    return np.array(values, np.float64)


def i32(*values: int) -> Array:
    """Signed or not, as their bits."""
    return np.array([value % 2**32 for value in values], np.uint32)


def i64(*values: int) -> Array:
    return np.array([value % 2**64 for value in values], np.uint64)


class TgsiTest(ProgramTest):
    def results(self, text: str, data: Array, flags: str = "--groups 1") -> Iterator[tuple[str, Array]]:
        """The words of BUFFER[0], which starts as `data`, after a run on each device."""
        self.write("s.tgsi", text)
        np.save(self.folder / "in.npy", data.view(np.uint32))
        for device in DEVICES:
            self.output_of(f"run s.tgsi --in BUFFER0=in.npy --out BUFFER0=out.npy --device {device} {flags}")
            yield device, np.load(self.folder / "out.npy")

    def assert_same(self, words: Array, expected: Array, label: str) -> None:
        """Floats may differ in their last few bits."""
        actual = words.view(expected.dtype)
        if expected.dtype.kind != "f":
            np.testing.assert_array_equal(actual, expected, label)
        else:
            np.testing.assert_allclose(actual, expected, 8 * float(np.finfo(expected.dtype).eps), 0, err_msg=label)

    def check(self, text: str, data: Array, expected: Array, flags: str = "--groups 1") -> None:
        for device, words in self.results(text, data, flags):
            self.assert_same(words, expected, device)
