"""What -g adds for TGSI and RenderScript, and that it changes no result."""

import re
import shlex
import shutil

import numpy as np

from program import EXAMPLES, ROOT, ProgramTest
from script_language_test import C_CASES, C_SUPPORT

CPU_DEVICES = ["cpu", "reference"]

INDIRECT = """COMP
DCL BUFFER[0..1]  DCL CONST[0..2]  DCL TEMP[0..1]  DCL ADDR[0]  DCL SV[0], THREAD_ID
IMM[0] UINT32 {0, 7, 0, 0}
UARL ADDR[0].x, IMM[0].yyyy
MOV TEMP[0].x, CONST[ADDR[0].x]
LOAD TEMP[0].y, BUFFER[ADDR[0].x], IMM[0].xxxx
UADD TEMP[0], TEMP[0], TEMP[1]
STORE BUFFER[0], IMM[0].xxxx, TEMP[0]
END"""


class DebugInfoTest(ProgramTest):
    def assembly(self, name: str, text: str) -> str:
        self.write(name, text)
        return self.output_of(f"compile -g {name} -o -")

    def checks(self, assembly: str) -> list[tuple[str, str]]:
        """The name and the length in each bounds instruction. A computed length is empty."""
        texts = dict(re.findall(r'(%\w+) = OpString "(.*)"', assembly))
        (checks,) = re.findall(r'(%\w+) = OpExtInstImport "NonSemantic.Lanewise.Check"', assembly)
        found = re.findall(rf"OpExtInst %void {checks} 1 (%\w+) %\w+ (?:%uint_(\d+))?", assembly)
        return [(texts[name], length) for name, length in found]


class Tgsi(DebugInfoTest):
    def test_the_samples_are_valid(self) -> None:
        for path in (ROOT / "tests/front/tgsi").glob("*.tgsi"):
            self.output_of(["compile", "-g", str(path), "-o", "a.spv"])

    def test_guarded_indices_are_stated_and_registers_start_undefined(self) -> None:
        assembly = self.assembly("s.tgsi", INDIRECT)
        self.assertEqual(self.checks(assembly), [("CONST[0]", "3"), ("BUFFER", "2")])
        self.assertNotRegex(assembly, r"%(TEMP|ADDR)\w+ = OpVariable \S+ Private %")
        self.assertNotIn("OpLine", assembly.split("%main = OpFunction")[1])

    def test_what_is_undefined_is_still_zero(self) -> None:
        self.write("s.tgsi", INDIRECT)
        self.write("ones.bin", np.ones(12, np.uint32).tobytes())
        inputs = " ".join(f"--in {name}=ones.bin" for name in ["BUFFER0", "BUFFER1", "CONST0"])
        for device in CPU_DEVICES:
            words = self.output_of(f"run -g s.tgsi {inputs} --out BUFFER0=- --groups 1 --device {device}").split()
            self.assertEqual(words, ["0"] * 4 + ["1"] * 8)


class RenderScript(DebugInfoTest):
    def assert_same_with_debug_info(self, command: list[str]) -> None:
        for device in CPU_DEVICES:
            plain = self.output_of([*command, "--device", device]), self.contents()
            described = self.output_of([*command, "--device", device, "-g"]), self.contents()
            self.assertTrue(plain == described, [*command, device])

    def test_the_examples_give_the_same_results(self) -> None:
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)
        for path in EXAMPLES.glob("*.rs"):
            self.assert_same_with_debug_info(shlex.split(re.findall(r"lanewise (run .*)", path.read_text())[0]))

    def test_the_constructs_of_c_give_the_same_results(self) -> None:
        functions = "".join(f"static int case{i}(int n) {{ {case} }}\n" for i, case in enumerate(C_CASES))
        calls = "".join(f"all.of[{i}] = case{i}(n); " for i in range(len(C_CASES)))
        self.write("s.rs", f"""{C_SUPPORT}{functions}
            typedef struct {{ int of[{len(C_CASES)}]; }} All;
            All RS_KERNEL each(int n) {{ All all; {calls}return all; }}""")
        np.save(self.folder / "n.npy", np.arange(16, dtype=np.int32))
        self.assert_same_with_debug_info("run s.rs --in n=n.npy --out return=-".split())

    def test_each_subscript_that_is_accessed_is_checked(self) -> None:
        assembly = self.assembly("s.rs", """rs_allocation cells;
            struct { int row[4]; } all[3];
            int RS_KERNEL each(int n) {
              const int *end = &all[n].row[4];
              return all[n].row[n] + end[-1] + rsGetElementAt_int(cells, n, 1);
            }""")
        self.assertEqual(self.checks(assembly), [("all", "3"), ("all[n].row", "4"), ("cells", ""), ("cells", "")])

    def test_each_block_has_a_scope_and_each_call_its_own(self) -> None:
        assembly = self.assembly("s.rs", """static int twice(int v) { return v < 0 ? 0 : 2 * v; }
            int RS_KERNEL each(int n) { int many[100] = {n}; return twice(many[n]) + twice(abs(n)); }""")
        self.assertEqual((assembly.count(" DebugInlinedAt "), assembly.count(" DebugFunction ")), (2, 2))
        for block in assembly.split("OpLabel\n")[1:]:
            first = next(line for line in block.splitlines() if not re.search("OpPhi|OpVariable", line))
            self.assertRegex(first, "Debug(No)?Scope")

    def test_only_locals_with_partial_words_start_as_zeros(self) -> None:
        assembly = self.assembly("s.rs", """int RS_KERNEL each(int n) {
              int single, whole[2]; char bytes[99]; float3 padded[9];
              return single + whole[n] + bytes[n] + padded[n].x;
            }""")
        self.assertCountEqual(re.findall(r"%(\w+) = OpVariable \S+ Function %", assembly), ["bytes", "padded"])
        self.assertEqual(assembly.count("OpStore"), 1)
