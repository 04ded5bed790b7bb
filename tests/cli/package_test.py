"""The tarball, unpacked outside the checkout: its program and driver, and the examples built against it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

from program import EXAMPLES, IS_SANITIZED, PROGRAM, ROOT, ProgramTest

BUILD = PROGRAM.parents[1]
BUILD_SECONDS = 600
# A user's compiler must match the one that made the archives, as far as sanitizers go.
SHARED_SETTINGS = r"^(CMAKE_(?:C_COMPILER|CXX_COMPILER|EXE_LINKER_FLAGS|PREFIX_PATH)):\w+=(.*)$"
WITHOUT_LLVM = ("-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON",)


def attempt(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=BUILD_SECONDS, check=False
    )


def output_of(*command: str | Path) -> str:
    result = attempt(*command)
    if result.returncode != 0:
        raise AssertionError(f"{command} ended with status {result.returncode}:\n{result.stdout}")
    return result.stdout


class PackageTest(ProgramTest):
    prefix: Path
    examples: Path
    program: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", scratch)
        cls.prefix = scratch / "déjà moved"
        cls.prefix.mkdir()
        output_of("tar", "-xf", *scratch.glob("*.tar.gz"), "-C", cls.prefix, "--strip-components=1")
        cls.examples = cls.prefix / "share/doc/Lanewise/examples"
        cls.program = cls.prefix / "bin/lanewise"

    def configure(self, example: str, *flags: str) -> subprocess.CompletedProcess[str]:
        source = self.examples / example
        settings = re.findall(SHARED_SETTINGS, (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
        return attempt(
            *("cmake", "-G", "Ninja", "-S", source, "-B", self.folder / "build", f"-DLanewise_ROOT={self.prefix}"),
            *(f"-D{name}={value}" for name, value in settings),
            *(f"-DCMAKE_{language}_FLAGS=-Wall -Wextra -Werror" for language in ("C", "CXX")),
            *flags,
        )

    def build(self, example: str, *flags: str) -> Path:
        configured = self.configure(example, *flags)
        self.assertEqual(configured.returncode, 0, configured.stdout)
        output_of("cmake", "--build", self.folder / "build")
        return self.folder / "build" / example

    def test_the_program_runs_a_job_directly_and_through_its_driver(self) -> None:
        job: list[str | Path] = [self.program, "run", self.examples / "sum.amber"]
        self.assertIn("1 expectation met", output_of(*job))
        if not IS_SANITIZED:
            printed = output_of(self.program, "exec", "--", *job, "--device", "vulkan:Lanewise")
            self.assertIn("1 expectation met", printed)

    def test_the_driver_is_where_the_loader_does_not_look(self) -> None:
        self.assertEqual([path.parent.name for path in self.prefix.rglob("*icd*")], ["lanewise"])

    def test_the_c_api_needs_no_other_package(self) -> None:
        without = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("LLVM", "fmt", "SPIRV-Tools")]
        self.assertEqual(output_of(self.build("embed", *without)), "1.414 2.000 10.000\n")

    def test_the_shared_library_exports_what_its_header_declares_and_no_more(self) -> None:
        listing = output_of("nm", "--dynamic", "--defined-only", "-j", *self.prefix.glob("lib*/liblanewise.so"))
        header = (self.prefix / "include/lanewise/lanewise.h").read_text()
        self.assertEqual(set(listing.split()), set(re.findall(r"(lanewise_\w+)\(", header)))

    def test_the_headers_of_the_c_api_are_c99_and_cpp17(self) -> None:
        for compiler, standard, header in ("cc", "c99", "lanewise.h"), ("c++", "c++17", "lanewise.hpp"):
            self.write("use.c", f"#include <lanewise/{header}>\n")
            output_of(compiler, f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only",
                      f"-I{self.prefix}/include", self.folder / "use.c")

    @unittest.skipIf(IS_SANITIZED, "a plain program cannot load a library that has sanitizers")
    def test_the_c_api_is_found_by_pkg_config_and_runs_from_python(self) -> None:
        (library,) = self.prefix.glob("lib*/liblanewise.so.0")
        self.assertEqual(output_of(sys.executable, self.examples / "embed/embed.py", library), "1.0 3.5 2498.5\n")
        # A shell splits what pkg-config prints at spaces.
        (self.folder / "prefix").symlink_to(self.prefix)
        folder = self.folder / "prefix" / library.parent.name
        command = re.findall(r"// +(cc .*)", (self.examples / "embed/embed.c").read_text())[0]
        shutil.copy(self.examples / "embed/embed.c", self.folder)
        printed = output_of("env", "-C", self.folder, f"PKG_CONFIG_PATH={folder}/pkgconfig",
                            f"LD_LIBRARY_PATH={folder}", "sh", "-c", command)
        self.assertEqual(printed, "1.414 2.000 10.000\n")

    def test_cmake_compiles_a_shader_into_a_target(self) -> None:
        self.assertEqual(output_of(self.build("object_file")), "y[0] = 1.0, y[99999] = 249998.5\n")

    def test_the_man_page_has_every_command_and_flag(self) -> None:
        page = (self.prefix / "share/man/man1/lanewise.1").read_text().replace("\\-", "-").replace("\\&", "")
        commands = self.completions("")[2:]
        self.assertEqual(re.findall(r"^\.SS lanewise (\w+)", page, re.MULTILINE), commands)
        for command, section in zip(commands, page.split(".SS ")[1:]):
            flags = re.findall(r"^  (-\S+)", output_of(self.program, command, "--help"), re.MULTILINE)
            self.assertEqual(re.findall(r"^\\fB(-[^\s\\]+)", section, re.MULTILINE), flags)

    def completions(self, *words: str) -> list[str]:
        script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
                    _lanewise "$2"; echo "${COMPREPLY[@]}" """
        file = self.prefix / "share/bash-completion/completions/lanewise"
        return output_of("bash", "-c", script, "bash", file, self.program, *words).split()

    def test_bash_completes_commands_flags_and_devices(self) -> None:
        self.assertEqual(self.completions("de"), ["debug", "devices"])
        self.assertEqual(self.completions("check", "a.comp", "--s"),
                         ["--set", "--size", "--stage", "--subgroup-size", "--suppress", "--sarif"])
        self.assertEqual(self.completions("run", "--device", "r"), ["reference"])
        self.assertEqual(self.completions("exec", "--", "ctest", "--s"), [])

    def test_a_shader_is_built_and_run(self) -> None:
        def steps(n: int) -> int:
            return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

        program = self.build("build_and_run")
        for device in "cpu", "reference":
            self.assertEqual(output_of(program, device), "".join(f"{n} {steps(n)}\n" for n in range(1, 101)))
        self.assertIn("there is no device named 'abacus'", attempt(program, "abacus").stdout)

    def test_the_program_and_the_library_find_the_parser_of_scripts(self) -> None:
        script = EXAMPLES / "normalize.rs"
        self.assertEqual(output_of(self.build("run_script"), script).split(), ["0.015625", "-0.125", "0.0625"])
        self.assertIn("invokable normalise", output_of(self.prefix / "bin/lanewise", "reflect", script))
        alone = shutil.copy(self.prefix / "bin/lanewise", self.folder)
        result = attempt(alone, "reflect", script)
        self.assertEqual(result.returncode, 3)
        self.assertIn("install libclang-cpp19", result.stdout)

    def test_a_tgsi_shader_is_retargeted_to_an_embedders_functions(self) -> None:
        # The position is scaled and moved. The weights 0, 0.6 and 7 become 0, 0.5 and 1, against blue.
        self.assertEqual(output_of(self.build("retarget")).splitlines(),
                         ["-1 -1 0 1 0 0 1 1", "5 9 0 1 0 0.5 0.5 1", "69 19 0 1 1 1 0 1"])

    def test_a_pass_is_built_without_llvm_and_counts_blocks(self) -> None:
        program = self.build("count_blocks")
        for name in "CMakeCache.txt", "build.ninja":
            self.assertNotRegex((self.folder / "build" / name).read_text(), r"LLVM_DIR|libLLVM|-lLLVM")

        self.shader(
            """layout(binding = 0) buffer B { uint v[]; };
            void main() {
              uint i = gl_LocalInvocationID.x;
              for (uint n = 0u; n < i; ++n) v[i] += 2u;
              if (i == 3u || v[i] == 2u) v[i] += 1u;
            }"""
        )
        # Entry; the loop's header, test, body, step and exit; the right of ||, its phi; the last store; the return.
        counts = [4, 10, 10, 6, 6, 4, 3, 4, 2, 4]
        np.save(self.folder / "v.npy", np.zeros(4, np.uint32))
        for target in "vulkan1.0", "vulkan1.3":
            self.output_of(f"compile s.comp --target-env {target} -o s.spv")
            output_of(program, self.folder / "s.spv", self.folder / "counted.spv")
            self.output_of("run counted.spv --in v=v.npy --out v=w.npy --out counts=counts.npy:10 --groups 1")
            self.assertEqual(np.load(self.folder / "counts.npy").tolist(), counts)
            self.assertEqual(np.load(self.folder / "w.npy").tolist(), [0, 3, 4, 7])

    def test_a_missing_component_is_named(self) -> None:
        result = self.configure("build_and_run", *WITHOUT_LLVM)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("the component 'run' needs the CMake package of LLVM", " ".join(result.stdout.split()))

    def test_the_package_names_neither_the_source_nor_the_build(self) -> None:
        files = list(self.prefix.glob("lib*/**/Lanewise*.cmake"))
        self.assertTrue(files)
        for file in files:
            for folder in ROOT, BUILD:
                self.assertNotIn(f"{folder}{os.sep}", file.read_text(), file.name)

    def test_the_umbrella_header_has_every_header_of_the_ir(self) -> None:
        include = self.prefix / "include"
        headers = {path.relative_to(include).as_posix() for path in include.glob("lanewise/spirv/*.h")}
        self.assertLessEqual(headers, set(re.findall(r"<(.*)>", (include / "lanewise/spirv.h").read_text())))

    def test_the_guide_quotes_the_examples(self) -> None:
        def flat(text: str) -> str:
            return " ".join(text.split())

        sources = flat("".join(path.read_text() for path in EXAMPLES.glob("*/*") if path.is_file()))
        pages = "library.md", "renderscript.md", "codegen.md", "embedding.md"
        guides = "".join((ROOT / "docs" / name).read_text() for name in pages)
        quotes = re.findall(r"```(?:c|cpp|cmake|python)\n(.*?)```", guides, re.DOTALL)
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertTrue(flat(quote) in sources, quote)
