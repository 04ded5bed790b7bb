"""A project that takes Lanewise in with FetchContent, from what this clone has committed."""

import os
import subprocess
import unittest

from program import PROGRAM, ROOT, ProgramTest

BUILD_SECONDS = 3000
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C)

include(FetchContent)
FetchContent_Declare(Lanewise GIT_REPOSITORY "{url}" GIT_TAG {commit})
FetchContent_MakeAvailable(Lanewise)

add_executable(embed ${{lanewise_SOURCE_DIR}}/examples/embed/embed.c)
target_link_libraries(embed PRIVATE Lanewise::c)

add_executable(saxpy ${{lanewise_SOURCE_DIR}}/examples/object_file/saxpy_main.c)
lanewise_add_shader(saxpy ${{lanewise_SOURCE_DIR}}/examples/saxpy.comp)
"""


@unittest.skipUnless((ROOT / ".git").exists(), "this is no clone")
@unittest.skipUnless(PROGRAM.parents[1].name == "release", "once is enough, as it builds everything anew")
class FetchContentTest(ProgramTest):
    def run_here(self, *command: str) -> str:
        result = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                timeout=BUILD_SECONDS, check=False)
        self.assertEqual(result.returncode, 0, result.stdout[-4000:])
        return result.stdout

    def test_a_consumer_links_the_library_and_compiles_a_shader(self) -> None:
        commit = self.run_here("git", "-C", str(ROOT), "rev-parse", "HEAD").strip()
        self.write("CMakeLists.txt", PROJECT.format(url=f"file://{ROOT}", commit=commit))
        self.run_here("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_UNITY_BUILD=ON")
        cores = str(len(os.sched_getaffinity(0)))
        self.run_here("cmake", "--build", "build", "--parallel", cores, "--target", "embed", "saxpy")
        self.assertEqual(self.run_here("build/embed"), "1.414 2.000 10.000\n")
        self.assertEqual(self.run_here("build/saxpy"), "y[0] = 1.0, y[99999] = 249998.5\n")
