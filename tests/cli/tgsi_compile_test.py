"""TGSI that is compiled but not run: the stages' interfaces, mistakes and limits, and the corpus."""

import os
import re
import unittest
from pathlib import Path

from program import ROOT, ProgramTest

CORPUS = Path(os.environ.get("LANEWISE_CORPUS") or ROOT.parent / "shared/corpus").absolute() / "tgsi"
SAMPLES = ROOT / "tests/front/tgsi"
HEAD = "COMP\nDCL TEMP[0..1] DCL BUFFER[0] DCL SAMP[0] DCL CONST[0][0..1] IMM[0] UINT32 {0, 1, 2, 3}\n"

# Each is line 3, after HEAD.
MISTAKES = {
    "  7: FROB TEMP[0] END": "6: error: unknown opcode 'FROB'",
    "ADD TEMP[0], TEMP[1] END": "1: error: ADD takes 3 operands, but has 2",
    "MOV TEMP[0], TEMP[1], TEMP[1] END": "1: error: MOV takes 2 operands, but has more",
    "MOV TEMP[0] TEMP[1] END": "13: error: expected ',', not 'TEMP'",
    "MOV TEMP[2], TEMP[1] END": "5: error: TEMP[2] is not declared",
    "MOV TEMP[0], CONST[2] END": "14: error: CONST[0][2] is not declared",
    "MOV TEMP[0], CONST[1][0] END": "14: error: buffer 1 of CONST is not declared",
    "MOV TEMP[0], TEMP[TEMP[0].x](4) END": "14: error: TEMP has no array 4",
    "MOV IMM[0], TEMP[1] END": "5: error: IMM cannot be written",
    "MOV TEMP[0].yx, TEMP[1] END": "13: error: expected a mask: some of xyzw, in that order, not 'yx'",
    "MOV TEMP[0], TEMP[1].xy END": "22: error: expected a swizzle: 4 of x, y, z and w, not 'xy'",
    "MOV TEMP[0], |TEMP[1] END": "23: error: expected '|', not 'END'",
    "MOV TEMP[0], SAMP[0] END": "14: error: this operand must be a register that holds values, not SAMP",
    "MOV TEMP[0],": "13: error: expected a register file, such as TEMP, not the end of the text",
    "MOV TEMP[0], TEMP[1]": "21: error: the program has no END",
    "\x1b": "1: error: expected an opcode, not '\\x1b'",
    "BARRIER_SAT END": "1: error: BARRIER has no result that _SAT could clamp",
    "DDX TEMP[0], TEMP[1] END": "1: error: DDX is only for fragment programs",
    "TEX TEMP[0], TEMP[1], SAMP[0] END": "1: error: TEX needs a texture target, such as 2D, after its sampler",
    "TXF TEMP[0], TEMP[1], SAMP[0], CUBE END": "1: error: TXF cannot take a CUBE texture",
    "DCL TEMP[1]": "5: error: TEMP[1] is declared twice",
    "DCL TEMP[5..3]": "10: error: the range 5..3 runs backwards",
    "DCL TEMP[2..4096]": "13: error: '4096' is past the limit of 4095 for an index of TEMP",
    "DCL SV[0], FACE": "12: error: expected the semantic of a system value of a compute program, not 'FACE'",
    "IMM[2] UINT32 {0}": "5: error: expected 1, since immediates are numbered in order, not '2'",
    "IMM UINT32 {1.5}": "13: error: '1.5' is not a value of this immediate's type",
    "PROPERTY COLOUR 1": "10: error: unknown property 'COLOUR'",
    "PROPERTY CS_FIXED_BLOCK_DEPTH 0": "10: error: a block must have from 1 to 1024 threads, not 0",
    "UIF TEMP[0] END": "1: error: this UIF has no ENDIF",
    "BGNLOOP ENDIF END": "9: error: expected ENDLOOP, not ENDIF",
    "ELSE END": "1: error: ELSE has no IF",
    "IF TEMP[0] ELSE ELSE ENDIF END": "17: error: this is the second ELSE of its IF",
    "BRK END": "1: error: BRK is outside any loop or switch",
    "SWITCH TEMP[0] DEFAULT CONT ENDSWITCH END": "24: error: CONT is outside any loop",
    "SWITCH TEMP[0] CASE TEMP[0] ENDSWITCH END": "21: error: the value of a CASE must be an immediate",
    "SWITCH TEMP[0] CASE IMM[0] CASE IMM[0]": "28: error: the SWITCH already has a CASE for 0",
    "END NOP": "5: error: only subroutines may follow END",
    "CAL :1 END": "1: error: instruction 1 is not a BGNSUB",
    "END BGNSUB CAL :1 ENDSUB": "12: error: a subroutine cannot reach itself",
    "BGNLOOP " * 251: "2001: error: control flow nests deeper than the limit of 250",
    "NOP " * 65537: "262145: error: the program has more than the limit of 65536 instructions",
}

# What each opcode that only a fragment program may use becomes.
FRAGMENT_CODE = {
    "DDX OUT[0], IN[0]": "OpDPdx ",
    "DDY OUT[0], IN[0]": "OpDPdy ",
    "DDX_FINE OUT[0], IN[0]": "OpDPdxFine",
    "DDY_FINE OUT[0], IN[0]": "OpDPdyFine",
    "KILL": "OpTerminateInvocation",
    "KILP": "OpTerminateInvocation",
    "KILL_IF IN[0]": "OpFOrdLessThan.*OpAny.*OpBranchConditional.*OpTerminateInvocation",
    "KIL IN[0]": "OpFOrdLessThan.*OpAny.*OpBranchConditional.*OpTerminateInvocation",
    "DEMOTE": "OpDemoteToHelperInvocation",
    "READ_HELPER OUT[0]": "OpIsHelperInvocationEXT",
    "INTERP_CENTROID OUT[0], IN[0]": "InterpolateAtCentroid %GENERIC0",
    "INTERP_SAMPLE OUT[0], IN[0], IN[0]": "InterpolateAtSample %GENERIC0",
    "INTERP_OFFSET OUT[0], IN[0], IN[0]": "InterpolateAtOffset %GENERIC0",
    "LODQ OUT[0], IN[0], SAMP[0], 2D": "OpImageQueryLod",
    "LOD OUT[0], IN[0], SVIEW[0], SAMP[0]": "OpSampledImage.*OpImageQueryLod",
    "TXB OUT[0], IN[0], SAMP[0], 2D": "OpImageSampleImplicitLod[^\n]* Bias",
}


def locations(assembly: str) -> dict[str, int]:
    return {name: int(at) for name, at in re.findall(r"OpDecorate %(\w+) Location (\d+)", assembly)}


class Compiling(ProgramTest):
    def assembly_of(self, text: str | bytes) -> str:
        self.write("s.tgsi", text)
        return self.output_of("compile s.tgsi -o -")

    def first_error(self, text: str, status: int = 2) -> str:
        self.write("s.tgsi", text)
        return self.error_of("compile s.tgsi -o a.spv", status).splitlines()[0]

    def test_a_mistake_has_a_line_a_column_and_a_cause(self) -> None:
        for line, message in MISTAKES.items():
            with self.subTest(line[:50]):
                self.assertEqual(self.first_error(HEAD + line), f"s.tgsi:3:{message}")
        empty = "s.tgsi:1:1: error: expected COMP, VERT or FRAG, not the end of the text"
        self.assertEqual(self.first_error(""), empty)

    def test_what_is_valid_but_not_supported_is_named(self) -> None:
        for text, message in {
            "GEOM END": "1:1: error: GEOM programs are not supported, only COMP, VERT and FRAG ones",
            "FRAG FBFETCH": "1:6: error: the opcode FBFETCH is not supported",
            "COMP DCL MEMORY[0], GLOBAL": "1:21: error: GLOBAL memory is not supported, only SHARED",
        }.items():
            self.assertEqual(self.first_error(text, 3), f"s.tgsi:{message}")

    def test_calls_nest_to_a_limit(self) -> None:
        def chain(length: int) -> str:
            calls = "".join(f"BGNSUB CAL :{3 * n + 5} ENDSUB\n" for n in range(length - 1))
            return f"COMP CAL :2 END\n{calls}BGNSUB ENDSUB"

        self.assertEqual(self.assembly_of(chain(250)).count("OpFunctionCall"), 251)
        self.assertEqual(self.first_error(chain(251)), "s.tgsi:251:8: error: calls nest deeper than the limit of 250")

    def test_case_and_line_endings_change_nothing(self) -> None:
        text = (SAMPLES / "compute.tgsi").read_text()
        saved = b"\xef\xbb\xbf" + text.lower().rstrip().replace("\n", "\r\n").encode()
        self.assertEqual(self.assembly_of(saved), self.assembly_of(text))

    def test_an_instruction_has_its_line(self) -> None:
        self.assertRegex(self.assembly_of(HEAD + "NOP\n  BARRIER END"), r"OpLine %\w+ 4 3\s+OpControlBarrier")

    def test_the_samples_are_valid_in_each_version(self) -> None:
        for stage, model in {"compute": "GLCompute", "vertex": "Vertex", "fragment": "Fragment"}.items():
            for env in ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"]:
                assembly = self.output_of(["compile", str(SAMPLES / f"{stage}.tgsi"), "--target-env", env, "-o", "-"])
                self.assertIn(f"OpEntryPoint {model}", assembly)

    def test_stages_that_are_compiled_apart_agree_on_locations(self) -> None:
        vertex, fragment = (self.assembly_of((SAMPLES / f"{each}.tgsi").read_text()) for each in ["vertex", "fragment"])
        varyings = {"GENERIC15": 15, "GENERIC16": 32, "TEXCOORD2": 18, "COLOR1": 25}
        self.assertEqual(locations(vertex), {"IN0": 0, "IN3": 3, **varyings})
        self.assertEqual(locations(fragment), {"COLOR2": 2, **varyings})
        self.assertEqual(
            set(re.findall(r"OpDecorate %([A-Z]+\d+) (Flat|NoPerspective|Centroid|Sample)", fragment)),
            {("TEXCOORD2", "Centroid"), ("GENERIC16", "NoPerspective"), ("GENERIC16", "Sample"), ("GENERIC15", "Flat")},
        )

    def test_the_first_colour_can_go_to_every_target(self) -> None:
        assembly = self.assembly_of("FRAG PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1 DCL OUT[0], COLOR END")
        self.assertEqual(locations(assembly), {f"COLOR{n}": n for n in range(8)})

    def test_fragment_opcodes(self) -> None:
        head = "FRAG DCL IN[0], GENERIC, LINEAR DCL OUT[0], COLOR DCL SAMP[0] DCL SVIEW[0], 2D, FLOAT"
        for code, pattern in FRAGMENT_CODE.items():
            with self.subTest(code):
                self.assertRegex(self.assembly_of(f"{head} {code} END"), f"(?s){pattern}")

    def test_every_opcode_has_a_test(self) -> None:
        table = (ROOT / "src/front/tgsi/actions/table.cpp").read_text()
        opcodes = set(re.findall(r'^ +\{"(\w+)"', table, re.MULTILINE))
        running = "".join(
            (ROOT / f"tests/cli/tgsi_{name}_test.py").read_text() for name in ["arithmetic", "programs", "textures"]
        )
        self.assertIn("MOV", opcodes)
        self.assertEqual(opcodes - set(re.findall(r"\w+", running + " ".join(FRAGMENT_CODE))), set())

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
    def test_the_corpus_compiles_to_valid_modules(self) -> None:
        paths = sorted(CORPUS.rglob("*.tgsi"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path=path):
                self.output_of(["compile", str(path), "-o", "a.spv"])
                # Only a module that is read is validated whatever its size.
                self.assertIn("OpEntryPoint", self.output_of("compile a.spv -o -"))
