"""lanewise check: what a finding says, and the forms that it takes. check_faults_test.py has the faults themselves."""

import json
import signal
import subprocess
import time

from program import ENDLESS, EXAMPLES, PATIENCE_SECONDS, PROGRAM, ProgramTest

TILES = """struct Cell { float weight; vec4 color; };
shared Cell tile[4][32];
layout(binding = 0) buffer B { float v[]; };
float green(uint row, uint column) { return tile[row][column].color.g; }
void main() {
  uint i = gl_LocalInvocationIndex;
  tile[i / 32][i % 32].color.g = float(i);
  v[gl_GlobalInvocationID.x] = green(3, 17);
}"""
RUN = ["s.comp", "--out", "v=v.npy", "--size", "256"]

SUBGROUP_SUMS = """#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer B { uint sums[]; };
layout(binding = 1) buffer C { uint ones[]; };
void main() {
  ones[gl_GlobalInvocationID.x] = subgroupMax(1u);
  sums[gl_GlobalInvocationID.x] = min(subgroupAdd(1u), 16u);
}"""


class Findings(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.shader(TILES, "local_size_x = 128")

    def test_a_race_shows_both_accesses_with_their_invocations_and_calls(self) -> None:
        result = self.attempt("check", *RUN)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertEqual(result.stderr, """\
s.comp:9:3: error: data-race: 'tile[3][17].color.g' is written here and read by another subgroup, with nothing to \
order the two
  tile[i / 32][i % 32].color.g = float(i);
  ^
  in invocation (113, 0, 0), local (113, 0, 0) in workgroup (0, 0, 0), lane 17 of subgroup 3
  #0 main at s.comp:9
s.comp:6:45: note: the other access, where it is read
float green(uint row, uint column) { return tile[row][column].color.g; }
                                            ^
  in invocation (0, 0, 0), local (0, 0, 0) in workgroup (0, 0, 0), lane 0 of subgroup 0
  #0 green at s.comp:6
  #1 main at s.comp:10
note: this happened 66 times

s.comp: 1 finding
""")
        self.assertTrue((self.folder / "v.npy").exists())

    def test_a_finding_in_shadertoy_style_is_in_the_authors_file(self) -> None:
        self.write("toy.glsl", "void mainImage(out vec4 color, in vec2 at) {\n  vec3 c;\n  color = vec4(c, 1);\n}")
        result = self.attempt("check", "toy.glsl", "--out", "color=toy.png", "--size", "4,4")
        self.assertTrue(result.stderr.startswith("toy.glsl:3:3: error: uninitialized:"), result.stderr)

    def test_a_clean_job_says_so(self) -> None:
        result = self.attempt("check", EXAMPLES / "sum.amber")
        self.assertEqual((result.returncode, result.stderr), (0, f"{EXAMPLES}/sum.amber: no findings\n"))

    def test_json_is_all_that_is_on_standard_output(self) -> None:
        result = self.attempt("check", "s.comp", "--out", "v=-", "--size", "128", "--json")
        report = json.loads(result.stdout)
        self.assertEqual((result.returncode, report["complete"], len(result.stderr.splitlines())), (1, True, 128))
        [race] = report["findings"]
        self.assertEqual([race[key] for key in ("kind", "file", "line", "column", "variable")],
                         ["data-race", "s.comp", 9, 3, "tile[3][17].color.g"])
        self.assertEqual(race["invocation"]["global"], [113, 0, 0])
        self.assertEqual([frame["function"] for frame in race["other"]["stack"]], ["green", "main"])

    def test_sarif_escapes_its_paths_and_counts_characters(self) -> None:
        self.write("a é#.comp", "#version 450\nvoid main() { int a[2]; /* é */ a[gl_WorkGroupID.x + 2] = 1; }")
        self.assertEqual(self.attempt("check", "a é#.comp", "--sarif", "log.sarif").returncode, 1)
        log = json.loads((self.folder / "log.sarif").read_text())
        [run] = log["runs"]
        [result] = run["results"]
        self.assertEqual((log["version"], result["ruleId"], result["level"]), ("2.1.0", "out-of-bounds", "error"))
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "out-of-bounds")
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "a%20%C3%A9%23.comp"}, "region": {"startLine": 2, "startColumn": 33}})

    def test_a_suppression_matches_a_file_a_line_a_function_or_a_variable(self) -> None:
        for rule in ["data-race:s.comp", "data-race s.comp:6", "*: green", "data-race:tile", "data-race:tile[3]*",
                     "\ufeff# known\r\n\r\n\tdata-race:*.comp:9 # for now"]:
            with self.subTest(rule):
                self.write("known.txt", rule)
                result = self.attempt("check", *RUN, "--suppress", "known.txt")
                self.assertEqual((result.returncode, result.stderr), (0, "s.comp: no findings, but for 1 suppressed\n"))
        for rule in ["out-of-bounds:*", "data-race:s.comp:7", "data-race:til", "data-race:tile[2]*"]:
            with self.subTest(rule):
                self.write("known.txt", rule)
                self.assertEqual(self.attempt("check", *RUN, "--suppress", "known.txt").returncode, 1)

    def test_a_bad_suppression_is_refused_with_its_place(self) -> None:
        self.write("known.txt", "data-race:tile\n  race:tile\n")
        self.assertRegex(self.error_of("check s.comp --suppress known.txt"),
                         "^known.txt:2:3: error: 'race' is not a kind of finding\n")

    def test_a_binary_with_no_lines_is_shown_as_its_disassembly(self) -> None:
        self.output_of("opt s.comp --pass strip-debug -o s.spv")
        first, line = self.attempt("check", "s.spv", "--out", "0.0=v.npy", "--size", "128").stderr.splitlines()[:2]
        self.assertRegex(first, r"^s.spv:\d+:\d+: error: data-race: ")
        self.assertEqual(self.output_of("compile s.spv -o -").splitlines()[int(first.split(":")[1]) - 1], line)

    def test_a_timeout_with_no_finding_is_an_incomplete_report(self) -> None:
        self.job("a.amber", ENDLESS)
        result = self.attempt("check", "a.amber", "--json", "--timeout", "0.2")
        self.assertEqual((result.returncode, json.loads(result.stdout)["complete"]), (4, False))

    def test_what_was_found_is_told_at_a_timeout_and_at_ctrl_c(self) -> None:
        self.shader("#extension GL_EXT_debug_printf : require\nlayout(binding = 0) buffer B { uint v; };\n"
                    'void main() { v = 2u; debugPrintfEXT("begun"); while (v != 1u) {} }')
        command = ["check", "s.comp", "--out", "v=-"]
        result = self.attempt(*command, "--timeout", "0.3")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "(?s)error: data-race.*error: .*0.3")
        with subprocess.Popen([PROGRAM, *command], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            assert process.stdout
            process.stdout.readline()
            time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            self.assertIn("error: data-race", process.communicate(timeout=PATIENCE_SECONDS)[1])
        self.assertEqual(process.returncode, -signal.SIGINT)


class SubgroupSizes(ProgramTest):
    def check(self, text: str) -> subprocess.CompletedProcess[str]:
        self.write("s.comp", "#version 450\n" + text.replace("void main", "layout(local_size_x = 64) in; void main"))
        return self.attempt("check", "s.comp", "--out", "sums=s.npy", "--out", "ones=o.npy", "--size", "64",
                            "--subgroup-size", "all", "--json")

    def test_only_the_output_that_depends_on_the_size_is_reported(self) -> None:
        result = self.check(SUBGROUP_SUMS)
        [finding] = json.loads(result.stdout)["findings"]
        self.assertEqual((result.returncode, finding["kind"], finding["variable"]), (1, "subgroup-size", "sums"))
        self.assertIn("with subgroups of 4, 8 as with 32", finding["message"])

    def test_a_shader_that_is_right_at_every_size_passes(self) -> None:
        self.assertEqual(self.check(SUBGROUP_SUMS.replace("16u", "4u")).returncode, 0)

    def test_a_fault_at_one_size_says_which(self) -> None:
        text = SUBGROUP_SUMS.replace("16u);", "4u); uint own[8]; own[gl_SubgroupID] = 0u;")
        [finding] = json.loads(self.check(text).stdout)["findings"]
        self.assertEqual((finding["kind"], finding["notes"]),
                         ("out-of-bounds", ["this is with subgroups of 4, and not with 32"]))


class Suites(ProgramTest):
    def test_a_job_with_a_finding_fails_and_goes_into_the_sarif(self) -> None:
        self.job("good.amber", "layout(binding = 0) buffer B { uint v[]; }; void main() { v[1] = 1u; }")
        self.job("bad.amber", "layout(binding = 0) buffer B { uint v[]; }; void main() { v[2] = 1u; }")
        result = self.attempt("test", ".", "--check", "--sarif", "log.sarif", "--junit", "log.xml")
        self.assertEqual((result.returncode, result.stdout),
                         (1, "FAIL ./bad.amber\nPASS ./good.amber\n1 passed, 1 failed, 0 skipped\n"))
        self.assertIn("./bad.amber:4:59: error: out-of-bounds: 'v[2]' is written", result.stderr)
        self.assertIn("out-of-bounds", (self.folder / "log.xml").read_text())
        self.assertEqual(len(json.loads((self.folder / "log.sarif").read_text())["runs"][0]["results"]), 1)

        self.write("known.txt", "out-of-bounds:bad.amber")
        self.assertIn("2 passed", self.output_of("test . --check --suppress known.txt"))
        self.assertIn("need --check", self.error_of("test . --suppress known.txt"))
