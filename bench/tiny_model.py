"""Writes a tiny llama model with random weights as a GGUF (version 3) file. The bytes are the same on every run."""

import math
import random
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LAYERS, WIDTH, HIDDEN, HEADS, KV_HEADS, CONTEXT = 3, 256, 512, 4, 2, 256
TOKENS = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
TOKEN_KINDS = [2, 3, 3] + [6] * 256  # unknown, control, byte
ALIGNMENT = 32
BLOCK = 32  # weights that share one scale in Q4_0 and Q8_0

F32, F16, Q4_0, Q8_0 = 0, 1, 2, 8  # tensor types
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9  # metadata types

# A name, a shape that starts with the length of a row, a type and the bytes.
Tensor = tuple[str, tuple[int, ...], int, bytes]


def string(text: str) -> bytes:
    data = text.encode()
    return struct.pack("<Q", len(data)) + data


def scalar(kind: int, value: Any) -> bytes:
    return string(value) if kind == STRING else struct.pack({UINT32: "<I", INT32: "<i", FLOAT32: "<f"}[kind], value)


def entry(key: str, kind: int, value: Any) -> bytes:
    if isinstance(value, list):
        return string(key) + struct.pack("<IIQ", ARRAY, kind, len(value)) + b"".join(scalar(kind, v) for v in value)
    return string(key) + struct.pack("<I", kind) + scalar(kind, value)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def weights(rng: random.Random, kind: int, count: int, deviation: float) -> bytes:
    """Random weights around zero. A quantised block is a half-precision scale, then uniformly random codes."""
    if kind == F16:
        return struct.pack(f"<{count}e", *(rng.gauss(0, deviation) for _ in range(count)))
    bits = {Q4_0: 4, Q8_0: 8}[kind]
    scale = deviation * math.sqrt(12) / 2**bits
    scales = (scale * rng.uniform(0.5, 1.5) * rng.choice((-1, 1)) for _ in range(count // BLOCK))
    return b"".join(struct.pack("<e", each) + rng.randbytes(BLOCK * bits // 8) for each in scales)


def tensors(rng: random.Random) -> Iterator[Tensor]:
    def matrix(name: str, kind: int, columns: int, rows: int, gain: float = 1) -> Tensor:
        return name, (columns, rows), kind, weights(rng, kind, columns * rows, gain / math.sqrt(columns))

    def norm(name: str) -> Tensor:
        return name, (WIDTH,), F32, struct.pack(f"<{WIDTH}f", *(rng.uniform(0.8, 1.2) for _ in range(WIDTH)))

    kv_width = WIDTH // HEADS * KV_HEADS
    yield matrix("token_embd", F16, WIDTH, len(TOKENS), gain=16)
    for layer in range(LAYERS):
        yield norm(f"blk.{layer}.attn_norm")
        yield matrix(f"blk.{layer}.attn_q", Q8_0, WIDTH, WIDTH)
        yield matrix(f"blk.{layer}.attn_k", Q8_0, WIDTH, kv_width)
        yield matrix(f"blk.{layer}.attn_v", F16, WIDTH, kv_width)
        yield matrix(f"blk.{layer}.attn_output", Q8_0, WIDTH, WIDTH)
        yield norm(f"blk.{layer}.ffn_norm")
        yield matrix(f"blk.{layer}.ffn_gate", Q4_0, WIDTH, HIDDEN)
        yield matrix(f"blk.{layer}.ffn_up", Q4_0, WIDTH, HIDDEN)
        yield matrix(f"blk.{layer}.ffn_down", Q4_0, HIDDEN, WIDTH)
    yield norm("output_norm")
    yield matrix("output", F16, WIDTH, len(TOKENS), gain=1.5)


def write(path: Path) -> None:
    metadata = [
        entry("general.architecture", STRING, "llama"),
        entry("llama.block_count", UINT32, LAYERS),
        entry("llama.context_length", UINT32, CONTEXT),
        entry("llama.embedding_length", UINT32, WIDTH),
        entry("llama.feed_forward_length", UINT32, HIDDEN),
        entry("llama.attention.head_count", UINT32, HEADS),
        entry("llama.attention.head_count_kv", UINT32, KV_HEADS),
        entry("llama.attention.layer_norm_rms_epsilon", FLOAT32, 1e-5),
        entry("tokenizer.ggml.model", STRING, "llama"),
        entry("tokenizer.ggml.tokens", STRING, TOKENS),
        entry("tokenizer.ggml.scores", FLOAT32, [0.0] * len(TOKENS)),
        entry("tokenizer.ggml.token_type", INT32, TOKEN_KINDS),
    ]
    index, data = [], b""
    for name, shape, kind, content in tensors(random.Random(1)):
        index.append(string(name + ".weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, len(data)))
        data += padded(content)
    header = b"GGUF" + struct.pack("<IQQ", 3, len(index), len(metadata))
    path.write_bytes(padded(header + b"".join(metadata + index)) + data)
