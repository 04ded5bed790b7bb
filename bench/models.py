#!/usr/bin/env python3
"""Writes the EXPECT lines of bench/workloads/applied from NumPy models, with no driver involved.

A model computes the result from its definition, in doubles, and not by the shader's algorithm.
"""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
FOLDER = Path(__file__).resolve().parent / "workloads/applied"
PLACES = 16
VALUES_AT_A_PLACE = 4


@dataclasses.dataclass(frozen=True)
class Output:
    buffer: str
    bytes_per_value: int
    tolerance: float
    count: int
    value_at: Callable[[int], float]


def whole(buffer: str, bytes_per_value: int, tolerance: float, values: Array) -> Output:
    flat = values.ravel()
    return Output(buffer, bytes_per_value, tolerance, flat.size, flat.item)


def hashed(stream: int, indices: Array) -> Array:
    """The `bits` function of the jobs' fill shaders."""
    x: Array = indices.astype(np.uint32) + np.uint32(stream * 0x10000000 + 1)
    x = (x ^ (x >> 16)) * np.uint32(0x9E3779B1)
    x = (x ^ (x >> 15)) * np.uint32(0x6C8E9CF5)
    return np.asarray(x ^ (x >> 16), np.int64)


def bits(stream: int, *shape: int) -> Array:
    return hashed(stream, np.arange(np.prod(shape)).reshape(shape))


def unit(stream: int, *shape: int) -> Array:
    return (bits(stream, *shape) >> 8) / 16777216.0


def coarse(stream: int, *shape: int) -> Array:
    return (bits(stream, *shape) >> 21) / 1024.0 - 1


def matvec_q4() -> Output:
    nibbles = bits(1, 2048, 128, 16) & 255
    weights = (np.concatenate([nibbles & 15, nibbles >> 4], axis=2) - 8) * coarse(0, 2048, 128, 1) / 8
    return whole("y", 4, 0.001, weights.reshape(2048, 4096) @ coarse(2, 4096))


def rmsnorm() -> Output:
    src = unit(0, 512, 4096) * 4 - 2
    return whole("dst", 4, 0.00002, src / np.sqrt((src**2).mean(axis=1, keepdims=True) + 1e-5) * (unit(1, 4096) + 0.5))


def rope() -> Output:
    pairs = coarse(0, 512, 32, 128).view(np.complex128)
    angles = np.arange(512).reshape(512, 1, 1) * 10000.0 ** (-np.arange(64) / 64)
    return whole("dst", 2, 0.004, (pairs * np.exp(1j * angles)).view(np.float64))


def attention() -> Output:
    queries, keys, values = (coarse(stream, 8, 256, 64) for stream in range(3))
    weights = np.tril(np.exp(4 * queries @ keys.transpose(0, 2, 1) / np.sqrt(64)))
    return whole("dst", 4, 0.00005, weights @ values / weights.sum(axis=2, keepdims=True))


def fft() -> Output:
    points = (unit(0, 512, 2048) * 2 - 1).view(np.complex128)
    return whole("dst", 4, 0.1, np.ascontiguousarray(np.fft.fft(points)).view(np.float64))


def spmv() -> Output:
    rows = 131072
    starts = 16 * np.arange(rows) + (bits(0, rows) & 15)
    starts[0] = 0
    columns = (np.arange(16 * rows) // 16 + (bits(1, 16 * rows) & 4095)) % rows
    return whole("y", 4, 0.00001, np.add.reduceat((unit(2, 16 * rows) * 2 - 1) * unit(3, rows)[columns], starts))


def bvh() -> Output:
    """Tries every triangle."""
    z, x = np.mgrid[:129, :129]
    grid = np.stack([x, abs(x % 32 - 16) * abs(z % 32 - 16) / 32 + unit(0, 129, 129), z], axis=2)
    apex = np.stack([grid[:-1, :-1], grid[1:, 1:]])
    edges = [grid[:-1, 1:] - apex, grid[1:, :-1] - apex]

    def depth(pixel: int) -> float:
        ray = np.array([(pixel % 384 + 0.5) / 384 - 0.5, -0.1 - 0.6 * (pixel // 384 + 0.5) / 256, 1])
        system = np.stack([*edges, np.broadcast_to(-ray / np.linalg.norm(ray), apex.shape)], axis=-1)
        u, v, t = np.linalg.solve(system, (np.array([64.3, 24, -8]) - apex)[..., None]).reshape(-1, 3).T
        return float(t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0)].min(initial=1000))

    return Output("depths", 4, 0.005, 384 * 256, depth)


def radix() -> Output:
    keys = bits(0, 1048576)
    return whole("dst", 4, 0, keys[np.argsort((keys >> 8) & 15, kind="stable")])


def stencil3d() -> Output:
    padded = np.pad(unit(0, 80, 120, 224), 1, mode="edge")
    around = sum(np.roll(padded, step, axis) for axis in range(3) for step in (-1, 1))
    return whole("dst", 4, 0.00001, (0.4 * padded + 0.1 * around)[1:-1, 1:-1, 1:-1])


def yuv() -> Output:
    red_share, blue_share = 0.2126, 0.0722
    luma = ((bits(0, 1080, 1920) & 255) - 16) / 219
    chroma = (((bits(1, 540, 960, 2) & 127) - 64) / 224).repeat(2, axis=0).repeat(2, axis=1)
    red, blue = luma + 2 * (1 - red_share) * chroma[..., 1], luma + 2 * (1 - blue_share) * chroma[..., 0]
    green = (luma - red_share * red - blue_share * blue) / (1 - red_share - blue_share)
    rgba = np.stack([red, green, blue, np.ones_like(red)], axis=2).clip(0, 1)
    return whole("picture", 1, 1, np.rint(rgba * 255).astype(int))


def motion() -> Output:
    width, height = 352, 288
    way = bits(1, height // 16, width // 16).repeat(16, axis=0).repeat(16, axis=1)
    source = np.arange(width * height).reshape(height, width) + ((way >> 4) % 16 - 8) * width + way % 16 - 8
    current = (hashed(0, source) ^ (bits(2, height, width) & 7)) & 255
    previous = np.pad(bits(0, height, width) & 255, 8, mode="edge")
    differences = (abs(current - previous[y:y + height, x:x + width]) for y in range(16) for x in range(16))
    costs = np.array([each.reshape(height // 16, 16, width // 16, 16).sum(axis=(1, 3)) for each in differences])
    return whole("best", 4, 0, costs.min(axis=0) * 256 + costs.argmin(axis=0))


def scale() -> Output:
    picture = bits(0, 720, 1280).astype("<u4").view(np.uint8).reshape(720, 1280, 4)
    for axis in (0, 1):
        old = np.arange(picture.shape[axis])
        new = (np.arange(old.size * 3 // 2) + 0.5) / 1.5 - 0.5
        picture = np.apply_along_axis(lambda line: np.interp(new, old, line), axis, picture)
    return whole("dst", 1, 2, np.rint(picture).astype(int))


def expectations(output: Output) -> str:
    """Checks both ends of the output, and places that are spread between them."""
    last = output.count // VALUES_AT_A_PLACE - 1
    places = sorted({0, last, *(int(place) % last for place in bits(7, PLACES - 2))})
    tolerance = f"TOLERANCE {np.format_float_positional(output.tolerance, trim='-')} " if output.tolerance else ""
    lines = []
    for first in (place * VALUES_AT_A_PLACE for place in places):
        values = (output.value_at(first + i) for i in range(VALUES_AT_A_PLACE))
        text = " ".join(str(value) if isinstance(value, int) else f"{value:.6f}" for value in values)
        lines.append(f"EXPECT {output.buffer} IDX {first * output.bytes_per_value} {tolerance}EQ {text}\n")
    return "".join(lines)


def main() -> None:
    for model in (attention, bvh, fft, matvec_q4, motion, radix, rmsnorm, rope, scale, spmv, stencil3d, yuv):
        job = FOLDER / f"{model.__name__}.amber"
        lines = job.read_text().splitlines(keepends=True)
        job.write_text("".join(line for line in lines if not line.startswith("EXPECT ")) + expectations(model()))


if __name__ == "__main__":
    main()
