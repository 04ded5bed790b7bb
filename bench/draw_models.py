#!/usr/bin/env python3
"""Writes the EXPECT lines of bench/draws from models of single pixels, in doubles, with no driver involved."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from models import PLACES, Array, bits

FOLDER = Path(__file__).resolve().parent / "draws"
SIZE = np.array([1280, 720])
TOLERANCE = 3  # of 255; filters need only a few bits of a texel's fraction


def noise(p: Array) -> float:
    def hashed(x: int, y: int) -> float:
        word = (x * 0x9E3779B1 ^ y * 0x85EBCA6B) % 2**32
        return float(((word ^ word >> 15) * 0xC2B2AE35 % 2**32 >> 8) / 2**24)

    x, y = map(int, np.floor(p))
    t = (p % 1) ** 2 * (3 - 2 * (p % 1))
    corners = np.array([[hashed(x + i, y + j) for j in (0, 1)] for i in (0, 1)])
    return float(np.array([1 - t[0], t[0]]) @ corners @ np.array([1 - t[1], t[1]]))


def layers(p: Array) -> float:
    turn = np.array([[1.6, -1.2], [1.2, 1.6]])
    return sum(noise(np.linalg.matrix_power(turn, octave) @ p) / (2 << octave) for octave in range(5))


def procedural(pixel: Array) -> Array:
    def height(at: Array) -> float:
        p = 6 * (at + 0.5) / SIZE
        return layers(p + 2 * np.array([layers(p), layers(p + 5.2)]))

    slopes = [height(pixel | step) - height(pixel & ~step) for step in np.eye(2, dtype=int)]
    normal = np.array([-slopes[0], -slopes[1], 0.01])
    light = 0.3 + 0.7 * max(float(normal @ [0.48, 0.6, 0.64] / np.linalg.norm(normal)), 0)
    return np.asarray(((0.5 + 0.5 * np.cos(6 * height(pixel) + np.arange(3))) * light + 0.01) ** (1 / 2.2))


def textured(pixel: Array) -> Array:
    def sample(uv: Array) -> Array:
        at = uv * SIZE - 0.5
        total = np.zeros(3)
        for corner in np.floor(at) + [[0, 0], [0, 1], [1, 0], [1, 1]]:
            x, y = corner.clip(0, SIZE - 1).astype(int)
            total += np.prod(1 - abs(at - corner)) * ((x ^ y) * np.array([1, 3, 5]) & 255) / 255
        return total

    centred = (pixel + 0.5) / SIZE - 0.5
    at = 0.5 + centred * (0.9 + 0.2 * centred @ centred)
    taps = [at + np.array([np.cos(2.4 * tap), np.sin(2.4 * tap)]) * 0.002 * np.sqrt(tap + 1) for tap in range(12)]
    light = sample(at) + np.mean([sample(tap) ** 2 for tap in taps], axis=0)
    return np.asarray(light / (1 + light) * (1.4 - np.linalg.norm(centred)))


def mesh(pixel: Array) -> Array:
    y, x = np.mgrid[:201, :251]
    x, y = x / 125 - 1, y / 100 - 1
    grid = np.dstack([x, y, 0.05 * (abs(3 * x % 1 - 0.5) + abs(2 * y % 1 - 0.5))])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    triangles = np.stack([a, b, c, c, b, d], 2).reshape(-1, 3, 3)
    clip = triangles @ np.array([[2, 0, 0], [0, 1.6, -0.5], [0, -2, 0]]) + [0, 0, 2]  # x, y and w
    over_w = np.append(2 * (pixel + 0.5) / SIZE - 1, 1) @ np.linalg.inv(clip)
    nearness = np.where((over_w >= 0).all(1), over_w.sum(1), 0)
    if nearness.max() == 0:
        return np.zeros(3)
    point = over_w[nearness.argmax()] @ triangles[nearness.argmax()] / nearness.max()
    normal = np.append(point[:2], 1)
    light = max(float(normal @ [0, 0.6, 0.8] / np.linalg.norm(normal)), 0.1)
    return np.asarray((0.5 + point * [0.4, 0.4, 8]) * light)


def expectations(colour_at: Callable[[Array], Array]) -> str:
    lines = []
    for pixel in bits(7, PLACES, 2) % SIZE:
        colour = " ".join(map(str, np.rint(colour_at(pixel).clip(0, 1) * 255).astype(int)))
        lines.append(f"EXPECT frame IDX {4 * (pixel[1] * SIZE[0] + pixel[0])} TOLERANCE {TOLERANCE} EQ {colour}\n")
    return "".join(lines)


def main() -> None:
    for model in (mesh, procedural, textured):
        job = FOLDER / f"{model.__name__}.amber"
        lines = job.read_text().splitlines(keepends=True)
        job.write_text("".join(line for line in lines if not line.startswith("EXPECT ")) + expectations(model))


if __name__ == "__main__":
    main()
