"""lanewise exec. The Vulkan program is mostly `lanewise run --device vulkan`."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

from program import ENDLESS, PATIENCE_SECONDS, PROGRAM, ProgramTest

MANIFEST = PROGRAM.parents[1] / "share/lanewise/lanewise_icd.json"
API_TESTS = PROGRAM.parent / "tests/driver_tests"
WORDS = "layout(binding = 0) buffer B { uint v[]; };"
RACE = WORDS + " layout(local_size_x = 2) in; void main() { v[0] = gl_LocalInvocationIndex; }"
COUNT = WORDS + " void main() { atomicAdd(v[0], 1u); }"
ONE_FINDING = "lanewise: checked 1 of 1 dispatch: 1 finding\n"

Ran = subprocess.CompletedProcess[str]


def client(job: str = "a.amber") -> str:
    return shlex.join([str(PROGRAM), "run", job, "--device", "vulkan"])


class ExecTest(ProgramTest):
    def exec(self, options: str, script: str = "", status: int = 0) -> Ran:
        result = self.attempt("exec", *options.split(), "--", "sh", "-c", script or "exec " + client())
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def variables(self, **values: str) -> None:
        self.enterContext(mock.patch.dict(os.environ, values))

    def bare(self, **values: str) -> Ran:
        with mock.patch.dict(os.environ, values, VK_DRIVER_FILES=str(MANIFEST), VK_ICD_FILENAMES=str(MANIFEST)):
            return self.attempt("run", "a.amber", "--device", "vulkan")

    def grid_job(self, shader: str, groups: str, commands: str = "") -> None:
        self.job("a.amber", shader, commands)
        text = (self.folder / "a.amber").read_text()
        self.write("a.amber", text.replace("RUN p 1 1 1", f"RUN p {groups}"))

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [PROGRAM, "exec", *arguments], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process


class Program(ExecTest):
    def test_runs_on_the_driver(self) -> None:
        self.assertIn("Lanewise cpu", self.output_of(["exec", "--", str(PROGRAM), "devices"]))
        self.assertIn("Lanewise reference", self.exec("--device reference", f"'{PROGRAM}' devices").stdout)

    def test_subgroup_size_is_the_option_or_else_the_variable(self) -> None:
        shader = "#extension GL_KHR_shader_subgroup_basic : require\n"
        shader += WORDS + "void main() { v[0] = gl_SubgroupSize; }"
        self.variables(LANEWISE_SUBGROUP_SIZE="8")
        for options, size in ("", 8), ("--subgroup-size 64 --jobs 1", 64):
            self.job("a.amber", shader, f"EXPECT v IDX 0 EQ {size}")
            self.exec(options)

    def test_arguments_arrive_unchanged(self) -> None:
        words = ["[a,b]", "", "--", "--help", "run", "a b"]
        self.assertEqual(self.output_of(["exec", "--", "printf", "%s|", *words]), "|".join(words) + "|")

    def test_ggml_is_told_to_use_the_device_unless_it_has_been_told_otherwise(self) -> None:
        self.variables(GGML_VK_VISIBLE_DEVICES="3")
        self.assertEqual(self.output_of("exec -- printenv GGML_VK_VISIBLE_DEVICES"), "3\n")
        del os.environ["GGML_VK_VISIBLE_DEVICES"]
        self.assertEqual(self.output_of("exec -- printenv GGML_VK_VISIBLE_DEVICES"), "0\n")

    def test_status_and_fatal_signal_are_the_programs(self) -> None:
        for options in "", "--check":
            self.exec(options, "exit 77", status=77)
            self.exec(options, "kill -USR1 $$", status=-signal.SIGUSR1)

    def test_signals_reach_the_program_and_leave_no_files(self) -> None:
        self.variables(TMPDIR=str(self.folder))
        waits = ("import os, signal; signal.pthread_sigmask(signal.SIG_BLOCK, [15]); print(flush=True);"
                 "signal.sigwait([15]); os._exit(9)")
        for options in "", "--profile":
            process = self.start(*options.split(), "--", sys.executable, "-c", waits)
            assert process.stdout
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(PATIENCE_SECONDS), 9)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_moved_copy_finds_its_own_driver(self) -> None:
        (self.folder / "bin").mkdir()
        moved = shutil.copy(PROGRAM, self.folder / "bin")
        command = [moved, "exec", "--", "printenv", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"]
        alone = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(alone.returncode, 3)
        self.assertIn("the Vulkan driver is not installed", alone.stderr)
        self.write("share/lanewise/lanewise_icd.json", MANIFEST.read_text())
        expected = f"{self.folder.resolve()}/share/lanewise/lanewise_icd.json\n"
        self.assertEqual(subprocess.check_output(command, text=True), 2 * expected)

    def test_bad_usage_is_refused_before_the_program_starts(self) -> None:
        self.write("file", "no-such-kind:x")
        for words, message in {
            "": "exec needs a program after --",
            "true": "unexpected argument 'true'; put -- before the program",
            "-- no-such-program": "cannot run 'no-such-program': there is no such program on the PATH",
            "--check -- ./file": "cannot run './file': Permission denied",
            "--device vulkan -- touch ran": "--device takes cpu or reference, not 'vulkan'",
            "--subgroup-size 3 -- touch ran": "--subgroup-size takes a power of two",
            "--sample 4 -- touch ran": "need --check",
            "--dispatch 2 -- touch ran": "--dispatch needs --dump",
            "--pipeline a -- touch ran": "--pipeline needs --check or --dump",
            "--dump d --dispatch 3-2 -- touch ran": "--dispatch takes numbers from 1 and ranges",
            "--dump file -- touch ran": "cannot save jobs there",
            "--check --suppress file -- touch ran": "'no-such-kind' is not a kind of finding",
        }.items():
            with self.subTest(words):
                self.assertIn(message, self.error_of("exec " + words))

    def test_a_bad_variable_is_named(self) -> None:
        self.job("a.amber", COUNT)
        message = "LANEWISE_CHECK takes 1 or 0, not 'maybe'"
        self.assertIn(message, self.bare(LANEWISE_CHECK="maybe").stderr)
        self.variables(LANEWISE_CHECK="maybe")
        self.assertIn(message, self.error_of("exec -- true"))

    def test_a_tool_with_nothing_to_watch_says_so(self) -> None:
        self.assertEqual(
            self.exec("--check", "true").stderr, "lanewise: warning: the program made no pipeline on this driver\n"
        )


class Check(ExecTest):
    def test_a_clean_program_passes(self) -> None:
        self.grid_job(COUNT, "5 1 1", "EXPECT v IDX 0 EQ 5")
        self.assertEqual(self.exec("--check").stderr, "lanewise: checked 1 of 1 dispatch: no findings\n")

    def test_a_finding_is_heard_once_from_processes_that_hide_it(self) -> None:
        self.job("sub/a.amber", RACE)
        said = self.exec("--check", f"cd sub; for i in 1 2 3; do {client()} 2>/dev/null & done; wait", status=1).stderr
        self.assertEqual(said.count("error: data-race:"), 1)
        self.assertRegex(said, r"note: this is in the pipeline 'main-\w{8}'\n")
        self.assertTrue(said.endswith("lanewise: checked 3 of 3 dispatches: 1 finding\n"), said)

    def test_a_finding_is_heard_through_another_exec(self) -> None:
        self.job("a.amber", RACE)
        inner = f"'{PROGRAM}' exec --subgroup-size 8 -- {client()} >/dev/null 2>&1; true"
        self.assertIn(ONE_FINDING, self.exec("--check", inner, status=1).stderr)

    def test_a_line_is_that_of_the_shader_before_it_is_specialised(self) -> None:
        self.job("a.amber", "layout(constant_id = 0) const uint far = 9;" + WORDS + "void main() { v[far] = 1u; }")
        self.output_of("compile a.amber -o s.spvasm")
        self.write("s.spvasm", re.sub(r".*Op(Line|NoLine).*\n", "", (self.folder / "s.spvasm").read_text()))
        self.output_of("compile s.spvasm -o s.spv")
        job = (self.folder / "a.amber").read_text()
        self.write("a.amber", re.sub(r"GLSL\n.*?END", "SPIRV-BIN FILE s.spv", job, count=1, flags=re.DOTALL))
        line = int(re.findall(r":(\d+):\d+: error: out-of-bounds", self.exec("--check", status=1).stderr)[0])
        self.assertIn("OpStore", self.output_of("compile s.spv -o -").splitlines()[line - 1])

    def test_a_failing_program_keeps_its_status(self) -> None:
        self.job("a.amber", RACE)
        self.assertIn(ONE_FINDING, self.exec("--check", client() + "; exit 7", status=7).stderr)
        self.assertIn(ONE_FINDING, self.exec("--check", client() + "; kill -KILL $$", status=-9).stderr)

    def test_the_variable_works_with_the_bare_manifest(self) -> None:
        self.job("a.amber", RACE)
        result = self.bare(LANEWISE_CHECK="1")
        self.assertEqual(result.returncode, 1)
        self.assertIn("error: data-race:", result.stderr)
        self.assertIn(ONE_FINDING, result.stderr)

    def test_suppressions_are_found_from_another_folder(self) -> None:
        self.job("sub/a.amber", RACE)
        self.write("known.txt", "data-race:*")
        said = self.exec("--check --suppress known.txt", "cd sub; " + client()).stderr
        self.assertEqual(said, "lanewise: checked 1 of 1 dispatch: no findings, and 1 suppressed\n")

    def test_nan_is_a_finding_on_request(self) -> None:
        self.job("a.amber", WORDS + "void main() { v[0] = floatBitsToUint(1.0 / float(v[1])); }")
        self.exec("--check")
        self.assertIn("error: non-finite:", self.exec("--check --nan", status=1).stderr)

    def test_only_the_named_pipelines_are_checked(self) -> None:
        self.job("a.amber", RACE)
        self.assertIn(ONE_FINDING, self.exec("--check --pipeline other --pipeline ma?n-*", status=1).stderr)
        said = self.exec("--check --pipeline other").stderr
        self.assertIn("no pipeline has a name that was asked for", said)
        self.assertIn("checked 0 of 1 dispatch", said)

    def test_a_sample_leaves_the_results_whole(self) -> None:
        self.grid_job(COUNT, "50 4 3", "EXPECT v IDX 0 EQ 600")
        self.assertIn("checked 1 of 1", self.exec("--check --sample 8").stderr)

    def test_a_sample_has_both_ends_and_neighbours_but_not_everything(self) -> None:
        for writers, status in ((0, 1), 1), ((0, 100), 1), ((0, 9999), 1), ((9998, 9999), 1), ((17, 18), 0):
            with self.subTest(writers):
                test = "n == {}u || n == {}u".format(*writers)
                body = f"uint n = gl_WorkGroupID.x + 100u * gl_WorkGroupID.y; if ({test}) v[0] = n;"
                self.grid_job(f"{WORDS} void main() {{ {body} }}", "100 100 1")
                self.exec("--check --sample 8", status=status)

    def test_a_workgroup_that_waits_for_one_outside_the_sample_is_given_up(self) -> None:
        body = "while (atomicAdd(v[0], 0u) != gl_WorkGroupID.x) {} atomicAdd(v[0], 1u);"
        self.grid_job(f"{WORDS} void main() {{ {body} }}", "40 1 1", "EXPECT v IDX 0 EQ 40")
        self.assertIn("was cut short at workgroup", self.exec("--check --sample 4").stderr)


class Profile(ExecTest):
    def rows_of(self, table: str) -> list[tuple[float, int, str]]:
        rows = re.findall(r"(?m)^ *([\d.]+) +([\d.]+) +(\d+) +[\d.]+  (.*)$", table)
        return [(float(compiling) + float(running), int(count), name) for compiling, running, count, name in rows]

    def test_processes_are_summed_with_the_dearest_pipeline_first(self) -> None:
        self.job("a.amber", COUNT, "REPEAT 4\nRUN p 1 1 1\nEND")
        self.job("b.amber", WORDS + "void main() { for (uint i = 0u; i < 20000000u; ++i) atomicXor(v[i & 1u], i); }")
        rows = self.rows_of(self.exec("--profile", f"{client()}; {client('b.amber')}; {client()}").stderr)
        self.assertEqual(sorted(count for _, count, _ in rows), [1, 10, 11])
        self.assertGreaterEqual(rows[0][0], rows[1][0])
        self.assertRegex(next(name for _, count, name in rows if count == 10), r"^main-\w{8} \(made 2 times\)$")
        self.assertEqual(rows[2][2], "total")
        self.assertAlmostEqual(rows[0][0] + rows[1][0], rows[2][0], delta=0.05)

    def test_the_variable_works_with_the_bare_manifest(self) -> None:
        self.job("a.amber", COUNT)
        result = self.bare(LANEWISE_PROFILE="1")
        self.assertEqual((result.returncode, [count for _, count, _ in self.rows_of(result.stderr)]), (0, [1, 1]))


EVERY_KIND = """#!amber
SHADER compute s GLSL
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float gain = 1;
layout(constant_id = 2) const int shift = 0;
layout(constant_id = 3) const bool adds = false;
layout(push_constant) uniform P { float bias; };
layout(binding = 0) buffer A { float a[]; } parts[2];
layout(binding = 1) uniform U { float scale; };
layout(binding = 2) uniform sampler2D picture;
layout(binding = 3, r32ui) uniform uimage3D volume;
layout(binding = 4) uniform samplerBuffer row;
layout(set = 1, binding = 0) uniform texture2D plain;
layout(set = 1, binding = 1) uniform sampler samplers[2];
void main() {
  int i = int(gl_GlobalInvocationID.x);
  float sum = textureLod(picture, vec2(1.4, 0.5), 0).r + textureLod(sampler2D(plain, samplers[1]), vec2(2), 0).r;
  if (adds) parts[0].a[i] += gain * scale + bias + sum + texelFetch(row, i).r + shift;
  imageStore(volume, ivec3(i & 1, 0, i / 2), uvec4(gl_SubgroupSize + i));
}
END
BUFFER numbers DATA_TYPE float SIZE 192 SERIES_FROM 0 INC_BY 1
BUFFER scale DATA_TYPE float DATA 3 END
BUFFER bias DATA_TYPE float DATA 0.25 END
BUFFER row DATA_TYPE R32_SFLOAT DATA 10 20 30 40 END
IMAGE picture FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 3 HEIGHT 2 SERIES_FROM 0 INC_BY 9
IMAGE volume FORMAT R32_UINT DIM_3D WIDTH 2 HEIGHT 1 DEPTH 2 FILL 0
SAMPLER smooth MAG_FILTER linear MIN_FILTER linear ADDRESS_MODE_U mirrored_repeat
SAMPLER edged ADDRESS_MODE_U clamp_to_border BORDER_COLOR float_opaque_white
PIPELINE compute p
  ATTACH s SPECIALIZE 0 AS uint32 4 SPECIALIZE 1 AS float 1.5 SPECIALIZE 2 AS int32 -7 SPECIALIZE 3 AS uint32 1
  BIND BUFFER_ARRAY numbers numbers AS storage DESCRIPTOR_SET 0 BINDING 0 \\
    DESCRIPTOR_OFFSET 256 0 DESCRIPTOR_RANGE 16 512
  BIND BUFFER scale AS uniform DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER picture AS combined_image_sampler SAMPLER smooth DESCRIPTOR_SET 0 BINDING 2
  BIND BUFFER volume AS storage_image DESCRIPTOR_SET 0 BINDING 3
  BIND BUFFER row AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 4
  BIND BUFFER picture AS sampled_image DESCRIPTOR_SET 1 BINDING 0
  BIND SAMPLER_ARRAY smooth edged DESCRIPTOR_SET 1 BINDING 1
  BIND BUFFER bias AS push_constant
END
RUN p 1 1 1
"""

ODD_NAME = r"""#!amber
SHADER compute s SPIRV-ASM
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "../a \"b\" #$(c)"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%start = OpLabel
OpReturn
OpFunctionEnd
END
PIPELINE compute p
  ATTACH s ENTRY_POINT "../a \"b\" #$(c)"
END
RUN p 1 1 1
"""


class Dump(ExecTest):
    def jobs(self) -> list[Path]:
        return sorted((self.folder / "d").glob("*.amber"))

    def endings(self) -> list[str]:
        return [job.name.split("-")[-1] for job in self.jobs()]

    def assert_jobs_pass(self, count: int, options: str = "") -> None:
        self.assertIn(f"{count} passed, 0 failed, 0 skipped", self.output_of("test d " + options))

    def test_every_kind_of_binding_comes_back(self) -> None:
        self.write("a.amber", EVERY_KIND)
        self.assertIn("saved 1 of 1 dispatch in", self.exec("--dump d --subgroup-size 8").stderr)
        self.assert_jobs_pass(1)
        self.assert_jobs_pass(1, "--device reference")
        text = self.jobs()[0].read_text()
        self.assertRegex(text, r"BUFFER_ARRAY (\w+) \1 AS storage .* DESCRIPTOR_OFFSET 256 0 DESCRIPTOR_RANGE 16 512")
        for right, wrong in ("0x3e800000", "0x3f000000"), ("SIZE 8\n", "SIZE 16\n"), ("opaque_white", "opaque_black"):
            self.write("d/changed.amber", text.replace(right, wrong))
            self.assertEqual(self.attempt("run", "d/changed.amber").returncode, 1, right)

    def test_the_first_dispatch_is_saved_unless_others_are_chosen(self) -> None:
        self.job("a.amber", COUNT, "REPEAT 5\nRUN p 1 1 1\nEND")
        for options, numbers in ("", "1"), ("--dispatch 2,4-5", "245"), ("--dispatch all", "123456"):
            self.exec("--dump d " + options)
            self.assertEqual(self.endings(), [f"{number}.amber" for number in numbers])
            self.assert_jobs_pass(len(numbers))
            shutil.rmtree(self.folder / "d")
        self.exec("--dump d --pipeline other")
        self.assertEqual(self.jobs(), [])

    def test_processes_in_other_folders_share_the_folder(self) -> None:
        self.job("sub/a.amber", COUNT)
        self.exec("--dump d", f"cd sub; {client()} & {client()}; wait")
        self.assertEqual(self.endings(), ["1.2.amber", "1.amber"])
        self.assert_jobs_pass(2)

    def test_the_variable_works_with_the_bare_manifest(self) -> None:
        self.job("a.amber", COUNT)
        self.assertEqual(self.bare(LANEWISE_DUMP="d").returncode, 0)
        self.assert_jobs_pass(1)

    def test_a_name_stays_text(self) -> None:
        self.write("a.amber", ODD_NAME)
        self.exec("--dump d")
        self.assertRegex(self.jobs()[0].name, r"^___a__b_____c_-\w{8}-1\.amber$")
        self.assert_jobs_pass(1)

    def test_a_dispatch_that_never_ends_is_saved_all_the_same(self) -> None:
        self.job("a.amber", ENDLESS)
        self.exec("--dump d", f"{client()} & until [ -e d/*.amber ]; do sleep 0.02; done; kill -KILL $!")
        self.assertNotIn("EXPECT", self.jobs()[0].read_text())
        self.assertEqual(self.attempt("run", self.jobs()[0], "--timeout", "0.2").returncode, 4)

    def test_what_a_job_cannot_say_is_explained(self) -> None:
        self.write("a.amber", EVERY_KIND.replace("UNORM DIM_2D", "UNORM MIP_LEVELS 2 DIM_2D"))
        self.assertRegex(self.exec("--dump d").stderr, "dispatch 1 of .* is not saved: .* has several mip levels")
        self.shader(
            "#extension GL_EXT_buffer_reference : require\n"
            "layout(buffer_reference) buffer R { uint v[]; };\n"
            "layout(push_constant) uniform P { R r; }; void main() { r.v[gl_LocalInvocationIndex] = 1u; }"
        )
        said = self.exec("--dump d", client("s.comp") + " --out r=-:4").stderr
        self.assertIn("is not saved: it uses buffer device addresses", said)
        self.assertEqual(list((self.folder / "d").iterdir()), [])


@unittest.skipUnless(API_TESTS.exists(), "the driver's tests are not built")
class ApiTests(ExecTest):
    """They do what no job does."""

    def test_threads_and_queues_are_checked_at_once_and_memory_stays_flat(self) -> None:
        said = self.exec("--check --profile", f"'{API_TESTS}' --gtest_filter='Cycles.*'").stderr
        self.assertRegex(said, r"checked (\d{5}) of \1 dispatches: no findings")

    def test_a_base_and_a_descriptor_of_freed_memory_are_dumped(self) -> None:
        tests = "Commands.ABaseMoves*:Descriptors.WhatIsNotUsed*"
        said = self.exec("--dump d --dispatch all", f"'{API_TESTS}' --gtest_filter='{tests}'").stderr
        self.assertRegex(said, r"saved ([4-9]|\d\d) of \1 dispatches")
        self.assertIn(" passed, 0 failed, 0 skipped", self.output_of("test d"))
