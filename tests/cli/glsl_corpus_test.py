"""The GLSL front end on outside shaders, with glslang as the oracle."""

import csv
import os
import subprocess
import unittest
from pathlib import Path

from program import ROOT, ProgramTest

CORPUS = Path(os.environ.get("LANEWISE_CORPUS") or ROOT.parent / "shared/corpus").absolute() / "glsl"
# glslang takes a quarter of a second for each.
ORACLE_STEP = int(os.environ.get("LANEWISE_ORACLE_STEP", "8"))
ENV = ("--target-env", "vulkan1.2")


def shaders(verdict: str) -> list[tuple[Path, bool]]:
    """Each with whether it is in the core scope."""
    with (CORPUS / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(CORPUS / row["path"], row["scope"] == "core") for row in rows if row["path"].startswith(verdict)]


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class Corpus(ProgramTest):
    def test_a_valid_shader_compiles_or_is_refused_by_name(self) -> None:
        for index, (path, is_core) in enumerate(shaders("accept")):
            with self.subTest(path=path):
                result = self.attempt("compile", path, *ENV, "-o", "a.spv", *["-g"] * (index % 2))
                self.assertIn(result.returncode, [0] if is_core else [0, 3], result.stderr)

    def test_a_faulty_shader_is_refused_at_a_place(self) -> None:
        for path, is_core in shaders("reject"):
            with self.subTest(path=path):
                result = self.attempt("compile", path, *ENV, "-o", "a.spv")
                self.assertIn(result.returncode, [2] if is_core else [2, 3], result.stderr)
                self.assertNotIn("invalid SPIR-V", result.stderr)

    def test_the_interface_is_the_one_that_glslang_gives(self) -> None:
        sample = [path for path, is_core in shaders("accept") if is_core][::ORACLE_STEP]
        compared = 0
        for path in sample:
            command: list[str | Path] = ["glslangValidator", "-V", *ENV, "--aml", "--amb", path, "-o", "theirs.spv"]
            compiled = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
            theirs = self.attempt("reflect", "theirs.spv", "--json")
            if compiled.returncode != 0 or theirs.returncode != 0:
                continue  # the installed release is older than the corpus
            compared += 1
            with self.subTest(path=path):
                self.assertEqual(self.attempt("reflect", path, *ENV, "--json").stdout, theirs.stdout)
        self.assertGreater(compared, 0.8 * len(sample))
