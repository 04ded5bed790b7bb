"""Files as people have them, and outputs on a disk that fills or in a run that is killed."""

import io
import itertools
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from PIL import Image

from program import ENDLESS, PATIENCE_SECONDS, PROGRAM, ProgramTest

COPY = """layout(binding = 0) readonly buffer A { double a[]; }; layout(binding = 1) buffer B { double b[]; };
void main() { b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x]; }"""
COPY_PICTURE = """layout(binding = 0, rgba32f) uniform image2D a; layout(binding = 1, rgba32f) uniform image2D b;
void main() { imageStore(b, ivec2(gl_GlobalInvocationID), imageLoad(a, ivec2(gl_GlobalInvocationID))); }"""
COUNT = """layout(binding = 0) buffer B { uint v[]; };
void main() { v[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x * 2654435761u; }"""
SETS_SEVEN = "layout(binding = 0) buffer B { uint v[]; }; void main() { v[0] = 7; }"

TEXTS = {
    "s.comp": '#version 450\n// café\n#include "sub\\seven.h"\nlayout(local_size_x = 1) in;\n'
    "layout(binding = 0) buffer B { uint v[1]; };\nvoid main() {\n  v[0] = SEVEN;\n}\n",
    "sub/seven.h": "#define SEVEN \\\n  7 // naïve\n",
    "s.rs": '#pragma version(1)\n#include "sub/seven.h"\n// café\nint RS_KERNEL k(uint32_t x) { return SEVEN; }\n',
    "s.tgsi": "COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 1\nDCL BUFFER[0]\nIMM[0] UINT32 {0, 7, 0, 0}\n"
    "STORE BUFFER[0].x, IMM[0].xxxx, IMM[0].yyyy\nEND\n",
    "j.amber": "#!amber\n# café\nSHADER compute s GLSL FILE s.comp\n"
    "BUFFER v DATA_TYPE uint32 SIZE 2 FILE TEXT sub\\v.txt\nPIPELINE compute p\nATTACH s\n"
    "BIND BUFFER v AS storage \\\n DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\nEXPECT v IDX 0 EQ 7 2\n",
    "sub/v.txt": "1\n2\n",
    "racy.comp": "#version 450\nlayout(local_size_x = 2) in;\nlayout(binding = 0) buffer B { uint v[1]; };\n"
    "void main() { v[0] = gl_LocalInvocationIndex; }\n",
    "known.txt": "# café\ndata-race:racy.comp\n",
}
ON_WINDOWS: dict[str, Callable[[str], bytes]] = {
    "line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "code page": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "carriage returns alone": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


class InputsTest(ProgramTest):
    def test_arrays_of_every_type_byte_order_and_layout(self) -> None:
        self.shader(COPY)
        types = "b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split()
        for kind, byte_order, layout in itertools.product(types, "<>", "CF"):
            with self.subTest(byte_order + kind, layout=layout):
                values = (np.arange(24) * 5 - 50 * (kind[0] in "if")).reshape(2, 3, 4)
                array = np.asarray(values, byte_order + kind).copy("F" if layout == "F" else "C")
                np.save(self.folder / "a.npy", array)
                self.output_of("run s.comp --in a=a.npy --out b=b.npy --size 24 --device reference")
                np.testing.assert_array_equal(np.load(self.folder / "b.npy"), array)

    def test_arrays_of_anything_else_are_named(self) -> None:
        self.shader(COPY)
        for array, cause in [
            (np.zeros(2, "c8"), "its type is '<c8'"),
            (np.array(["ab"]), "its type is '<U2'"),
            (np.array([None]), "its type is '|O'"),
            (np.zeros(2, "f4,i4"), "it holds records"),
        ]:
            np.save(self.folder / "a.npy", array)
            self.assertIn(f"a.npy: error: {cause}", self.error_of("run s.comp --in a=a.npy --out b=- --size 2"))

    def test_grey_palette_and_deep_pictures(self) -> None:
        self.shader(COPY_PICTURE)
        palette = Image.frombytes("P", (2, 1), b"\0\1")
        palette.putpalette([255, 0, 51, 0, 102, 0])
        deep = Image.fromarray(np.array([[1, 65535]], np.uint16))
        cases: list[tuple[Image.Image, dict[str, Any], list[list[float]]]] = [
            (Image.frombytes("L", (2, 1), b"\x33\xff"), {}, [[0.2, 0.2, 0.2, 1], [1, 1, 1, 1]]),
            (palette, {"bits": 1}, [[1, 0, 0.2, 1], [0, 0.4, 0, 1]]),
            (palette, {"transparency": 1}, [[1, 0, 0.2, 1], [0, 0.4, 0, 0]]),
            (deep, {}, [[1 / 65535] * 3 + [1], [1, 1, 1, 1]]),
        ]
        for picture, options, pixels in cases:
            with self.subTest(picture.mode, **options):
                picture.save(self.folder / "a.png", **options)
                self.output_of("run s.comp --in a=a.png --out b=b.npy --size 2,1")
                np.testing.assert_allclose(np.load(self.folder / "b.npy"), [pixels], rtol=1e-6)

    def test_a_picture_that_is_cut_short_is_refused(self) -> None:
        self.shader(COPY_PICTURE)
        for kind, progressive in [("png", False), ("jpeg", False), ("jpeg", True)]:
            file = io.BytesIO()
            Image.radial_gradient("L").save(file, kind, progressive=progressive)
            self.write(f"a.{kind}", file.getvalue()[: file.tell() * 2 // 3])
            self.assertIn("cut short", self.error_of(f"run s.comp --in a=a.{kind} --out b=b.npy --groups 1"))

    def debug_with(self, commands: bytes) -> subprocess.CompletedProcess[bytes]:
        command: list[str | Path] = [PROGRAM, "debug", "s.comp", "--out", "v=-"]
        return subprocess.run(command, input=commands, cwd=self.folder, capture_output=True, timeout=PATIENCE_SECONDS)

    def test_text_saved_on_windows(self) -> None:
        for way, saved in ON_WINDOWS.items():
            with self.subTest(way):
                for name, text in TEXTS.items():
                    self.write(name, saved(text))
                self.write("s.spvasm", saved(self.output_of("compile s.comp -o -")))
                for flags in ["s.comp --out v=-", "s.spvasm --out v=-", "s.rs --out return=- --size 1"]:
                    self.assertEqual(self.output_of(f"run {flags}"), "7\n")
                self.assertEqual(self.output_of("run s.tgsi --out 0.0=-:1"), "7\n")
                self.assertIn("1 expectation met", self.output_of("run j.amber"))
                self.assertEqual(self.attempt(*"check racy.comp --out v=- --suppress known.txt".split()).returncode, 0)
                session = self.debug_with(saved("break 7\nrun\nprint 6 * 7\n"))
                self.assertEqual((session.stderr, session.stdout.split()[-1]), (b"", b"42"))

    def test_utf16_is_named(self) -> None:
        cause = "it is UTF-16 text; save it as UTF-8"
        for name, command in [
            *[(name, f"run {name}") for name in ["s.comp", "s.rs", "s.tgsi", "j.amber"]],
            ("sub/seven.h", "run s.comp"),
            ("sub/v.txt", "run j.amber"),
            ("known.txt", "check racy.comp --suppress known.txt"),
        ]:
            for other, text in TEXTS.items():
                self.write(other, text.encode("utf-16" if other == name else "utf-8"))
            self.assertIn(cause, self.error_of(command))
        self.assertIn(cause, self.debug_with("run\r\n".encode("utf-16")).stderr.decode())

    def test_a_no_break_space_is_named(self) -> None:
        for name, text in [("s.comp", "#version 450\nvoid\xa0main() {}"), ("s.spvasm", "OpCapability\xa0Shader")]:
            self.write(name, text)
            self.assertIn("has no use for a no-break space", self.error_of(f"run {name}"))

    def test_paths_with_spaces_and_accents(self) -> None:
        folder = "mes données, [été]"
        for name, text in TEXTS.items():
            self.write(f"{folder}/{name}", text)
        self.write(f"{folder}/é 1.comp", TEXTS["s.comp"])
        array = f"{folder}/ü = 1.npy"
        self.output_of(["run", f"{folder}/é 1.comp", "--out", f"v={array}"])
        self.assertEqual(np.load(self.folder / array).tolist(), [7])
        self.assertEqual(self.output_of(["run", f"{folder}/s.comp", "--in", f"v={array}", "--out", "v=-"]), "7\n")
        self.assertEqual(self.output_of(["run", f"{folder}/s.rs", "--out", "return=-", "--size", "1"]), "7\n")
        self.output_of(["compile", f"{folder}/é 1.comp", "-I", folder, "-g", "-o", f"{folder}/é 1.o"])
        self.assertTrue((self.folder / folder / "é 1.h").exists())
        self.assertIn(f"PASS {folder}/j.amber", self.output_of(["test", folder]))


class OutputsTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.shader(COUNT)
        self.job("j.amber", SETS_SEVEN)

    def test_a_write_that_fails_leaves_the_earlier_file(self) -> None:
        self.caps = {resource.RLIMIT_FSIZE: 100}
        for name, command in [
            ("o.npy", "run s.comp --size 1000 --out v=o.npy"),
            ("o.png", "run s.comp --size 1000 --out v=o.png:100x10"),
            ("o.spv", "compile s.comp -o o.spv"),
            ("o.spvasm", "opt s.comp -o o.spvasm"),
        ]:
            self.write(name, "an earlier result")
            self.assertEqual(self.error_of(command), f"{name}: error: cannot write it: File too large")
        self.write("o.xml", "an earlier result")
        before = self.contents()
        result = self.attempt("test", "j.amber", "--junit", "o.xml")
        self.assertEqual((result.returncode, result.stderr), (2, "o.xml: error: cannot write it: File too large\n"))
        self.assertEqual(self.contents(), before)

    def test_a_full_disk_is_named(self) -> None:
        (self.folder / "o.npy").symlink_to("/dev/full")
        message = self.error_of("run s.comp --size 4 --out v=o.npy")
        self.assertEqual(message, "o.npy: error: cannot write it: No space left on device")

    def test_a_cache_that_cannot_be_written_is_no_error(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache"), LANEWISE_CACHE=""))
        self.caps = {resource.RLIMIT_FSIZE: 100}
        self.assertEqual(self.output_of("run s.comp --size 2 --out v=-"), "0\n2654435761\n")

    def test_a_kill_during_the_write_leaves_a_whole_file(self) -> None:
        self.write("out/o.bin", "earlier")
        output = self.folder / "out/o.bin"
        command: list[str | Path] = [PROGRAM, "run", "s.comp", "--size", str(1 << 23), "--out", f"v={output}"]
        with subprocess.Popen(command, cwd=self.folder) as process:
            wait_for(lambda: len(os.listdir(output.parent)) > 1 or output.stat().st_size != len("earlier"))
            process.kill()
        self.assertIn(output.stat().st_size, [len("earlier"), 4 << 23])


class SuiteTest(ProgramTest):
    def test_a_job_that_crashes_fails_alone(self) -> None:
        os.mkfifo(self.folder / "a.amber")
        self.job("b.amber", SETS_SEVEN)
        command: list[str | Path] = [PROGRAM, "test", ".", "--jobs", "1"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            with open(self.folder / "a.amber", "w"):  # it opens once the job's process reads it
                os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), signal.SIGKILL)
            printed, errors = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(printed, b"FAIL ./a.amber\nPASS ./b.amber\n1 passed, 1 failed, 0 skipped\n")
        self.assertEqual(errors, b"./a.amber: error: its process was ended: Killed\n")

    def test_jobs_that_hang_or_print_without_end_fail_alone(self) -> None:
        os.mkfifo(self.folder / "a.amber")
        printing = ENDLESS.replace("v[1] += 2u", f'debugPrintfEXT("{"x" * 200}")')
        self.job("b.amber", f"#extension GL_EXT_debug_printf : enable\n{printing}")
        self.job("c.amber", SETS_SEVEN, "REPEAT 4000000000\nRUN p 1 1 1\nEND")
        self.write("d.amber", "#!amber\n")
        result = self.attempt("test", ".", "--timeout", "1", "--jobs", "3")
        self.assertEqual(result.stdout.splitlines()[-2:], ["PASS ./d.amber", "1 passed, 3 failed, 0 skipped"])
        self.assertEqual(result.stderr.count("still running at the time limit of 1 s"), 3)
        self.assertLess(len(result.stderr), 2 << 20)

    def test_a_job_has_a_time_limit_unless_told_otherwise(self) -> None:
        self.assertRegex(self.output_of("test --help"), r"--timeout[^-]*\(default: 300;\s+0 for none\)")
