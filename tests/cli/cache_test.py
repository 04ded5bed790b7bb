"""The code cache, as users meet it."""

import os
from pathlib import Path
from unittest import mock

from program import ProgramTest

SHADER = """layout(constant_id = 0) const int gain = 2;
layout(binding = 0) buffer B { int v[]; };
void main() { v[gl_GlobalInvocationID.x] = gain * int(gl_GlobalInvocationID.x) + OFFSET; }"""
RUN = "run s.comp --size 4 --out v=-"


class CacheTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache"), LANEWISE_CACHE=""))
        self.shader(SHADER)

    def entries(self) -> dict[Path, int]:
        return {path: path.stat().st_ino for path in self.folder.glob("**/lanewise/code/*/*")}

    def values(self, flags: str = "-DOFFSET=0") -> list[int]:
        return [int(word) for word in self.output_of(f"{RUN} {flags}").split()]

    def test_a_second_run_uses_the_first_ones_code(self) -> None:
        self.assertEqual(self.values(), [0, 2, 4, 6])
        first = self.entries()
        self.assertEqual(len(first), 1)
        os.link(next(iter(first)), self.folder / "keeps the inode")
        self.assertEqual(self.values(), [0, 2, 4, 6])
        self.assertEqual(self.entries(), first)

    def test_whatever_changes_the_code_changes_the_key(self) -> None:
        runs = {
            "-DOFFSET=0": [0, 2, 4, 6],
            "-DOFFSET=1": [1, 3, 5, 7],
            "-DOFFSET=0 --set gain=3": [0, 3, 6, 9],
            "-DOFFSET=0 --width 2": [0, 2, 4, 6],
            "-DOFFSET=0 --subgroup-size 8": [0, 2, 4, 6],
        }
        for count, (flags, expected) in enumerate(runs.items(), 1):
            self.assertEqual(self.values(flags), expected)
            self.assertEqual(len(self.entries()), count, flags)

    def test_a_damaged_entry_is_replaced(self) -> None:
        self.values()
        [entry] = self.entries()
        whole = entry.read_bytes()
        entry.write_bytes(whole[:200] + bytes(len(whole) - 200))
        self.assertEqual(self.values(), [0, 2, 4, 6])
        self.assertEqual(entry.read_bytes(), whole)

    def test_a_folder_that_cannot_be_written_is_no_error(self) -> None:
        self.write("cache", "a file")
        self.assertEqual(self.values(), [0, 2, 4, 6])

    def test_off_writes_nothing(self) -> None:
        os.environ["LANEWISE_CACHE"] = "off"
        self.values()
        self.assertFalse((self.folder / "cache").exists())

    def test_the_home_folder_stands_in(self) -> None:
        os.environ.update(XDG_CACHE_HOME="relative", HOME=str(self.folder))
        self.values()
        self.assertEqual([path.relative_to(self.folder).parts[0] for path in self.entries()], [".cache"])
