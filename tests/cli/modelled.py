"""Jobs whose expected values come from models of the specifications, run on each device."""

import itertools
import textwrap
from collections.abc import Iterable, Sequence

from program import ProgramTest

DEVICES = ["cpu", "reference"]

# None where a specification leaves the value undefined.
Values = Sequence[float | None]


def words(values: Iterable[object]) -> str:
    return " ".join(str(value) for value in values)


def glsl(name: str, extensions: str, text: str) -> str:
    enabled = "".join(f"#extension GL_{extension} : require\n" for extension in extensions.split())
    return f"SHADER compute {name} GLSL TARGET_ENV spv1.6\n#version 450\n{enabled}{textwrap.dedent(text)}\nEND\n"


def storage(*buffers: str) -> str:
    return "".join(f"BIND BUFFER {name} AS storage DESCRIPTOR_SET 0 BINDING {at}\n" for at, name in enumerate(buffers))


def expectations(buffer: str, rows: Sequence[tuple[str, Values]], tolerance: float = 0, size: int = 4) -> str:
    """The rows follow one another in the buffer. A failure quotes its line, and so the row's label."""
    lines = []
    index = 0
    within = f"TOLERANCE {tolerance} " if tolerance else ""
    for label, values in rows:
        for is_defined, group in itertools.groupby(values, lambda value: value is not None):
            run = list(group)
            if is_defined:
                lines.append(f"EXPECT {buffer} IDX {size * index} {within}EQ {words(run)} # {label}\n")
            index += len(run)
    return "".join(lines)


class ModelTest(ProgramTest):
    def check(self, jobs: dict[str, str]) -> None:
        for name, text in jobs.items():
            self.write(f"{name}.amber", "#!amber\n" + text)
        for device in DEVICES:
            with self.subTest(device):
                result = self.attempt("test", ".", "--device", device)
                total = result.stdout.splitlines()[-1:]
                self.assertEqual(total, [f"{len(jobs)} passed, 0 failed, 0 skipped"], result.stderr)
