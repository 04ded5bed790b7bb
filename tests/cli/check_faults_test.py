"""`lanewise check` finds the one fault of each case in tests/check/faults/KIND/, and nothing in its corrected twin.

A case holds both shaders. Unless it is a job, its first line is a comment with `args:` and the command's arguments.
A trailing comment (`//`, `#` or `;`) may give a line these marks, parted by commas:

    faulty          the line is only in the faulty shader
    fixed           the line is only in the twin
    finding[: TEXT] the finding is on this line, and its message or a note has TEXT; this mark comes last
    other           the other access of a race is on this line, and a note points to it

Marks and the opening comments are removed, so they work in languages that have no comments. Line numbers stay.
"""

import re
import shutil
import subprocess
import unittest
from dataclasses import dataclass, field
from pathlib import Path

from program import PATIENCE_SECONDS, ROOT, ProgramTest

KINDS = {"data-race", "out-of-bounds", "uninitialized", "barrier-divergence", "undefined-result", "non-finite"}
MARK = "(?:faulty|fixed|finding|other)"
MARKED = re.compile(rf"(?P<code>.*?)\s+(?://|#|;) (?P<marks>{MARK}(?:, {MARK})*)(?:: (?P<text>.+))?")
ARGUMENTS = re.compile(r"(?://|;) args: (.+)")
ERROR = re.compile(r"(?:(?P<file>.+?):(?P<line>\d+):\d+: )?.*?\berror: (?P<kind>[a-z-]+): (?P<message>.*)")
NOTE = re.compile(r"(?:.+?:(?P<line>\d+):\d+: )?.*?\bnote: (?P<message>.*)")


@dataclass
class Line:
    code: str
    marks: list[str] = field(default_factory=list)
    text: str = ""


def read_line(line: str) -> Line:
    if line.startswith(("// ", "; ")):
        return Line("")
    marked = MARKED.fullmatch(line)
    return Line(marked["code"], marked["marks"].split(", "), marked["text"] or "") if marked else Line(line)


class Case:
    def __init__(self, path: Path) -> None:
        text = path.read_text(encoding="utf-8")
        arguments = ARGUMENTS.match(text)
        self.path = path
        self.kind = path.parent.name
        self.arguments = arguments[1].split() if arguments else []
        self.lines = [read_line(line) for line in text.splitlines()]
        self.faulty = self.without("fixed")
        self.twin = self.without("faulty")

    def without(self, mark: str) -> str:
        return "".join("\n" if mark in line.marks else f"{line.code}\n" for line in self.lines)

    def marked(self, mark: str) -> dict[int, Line]:
        return {number: line for number, line in enumerate(self.lines, 1) if mark in line.marks}

    def expected(self) -> set[tuple[str, int | None]]:
        return {(self.kind, number) for number in self.marked("finding")}


@dataclass
class Finding:
    file: str | None
    line: int | None
    kind: str
    words: str  # of the message and the notes, without the source that they quote
    noted_lines: set[int] = field(default_factory=set)


def findings_in(report: str) -> list[Finding]:
    findings: list[Finding] = []
    for line in report.splitlines():
        if error := ERROR.fullmatch(line):
            number = int(error["line"]) if error["line"] else None
            findings.append(Finding(error["file"], number, error["kind"], error["message"]))
        elif findings and (note := NOTE.fullmatch(line)):
            findings[-1].words += "\n" + note["message"]
            if note["line"]:
                findings[-1].noted_lines.add(int(note["line"]))
    return findings


CASES = [Case(path) for path in sorted((ROOT / "tests/check/faults").glob("*/*"))]


class CheckTest(ProgramTest):
    def faults_of(self, name: str, arguments: list[str]) -> tuple[list[Finding], str]:
        """The findings in a shader that must have some, and the whole report."""
        result = self.attempt("check", name, *arguments)
        self.assertEqual(result.returncode, 1, result.stderr)
        return findings_in(result.stderr), result.stderr

    def assert_clean(self, name: str, arguments: list[str]) -> None:
        result = self.attempt("check", name, *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("error:", result.stderr)


class Faults(CheckTest):
    """Has a further test for each case, added below."""

    def check_case(self, case: Case) -> None:
        name = case.path.name
        with self.subTest("faulty"):
            self.write(name, case.faulty)
            findings, report = self.faults_of(name, case.arguments)
            self.assertEqual({(each.kind, each.line) for each in findings}, case.expected(), report)
            self.assertEqual({each.file for each in findings}, {name}, report)
            for number, line in case.marked("finding").items():
                self.assertIn(line.text, "\n".join(each.words for each in findings if each.line == number), report)
            for number in case.marked("other"):
                self.assertIn(number, {noted for each in findings for noted in each.noted_lines}, report)
        with self.subTest("twin"):
            self.write(name, case.twin)
            self.assert_clean(name, case.arguments)

    def test_there_are_at_least_sixty_cases(self) -> None:
        self.assertGreaterEqual(len(CASES), 60)
        self.assertEqual({case.kind for case in CASES}, KINDS)

    def test_each_case_has_one_finding_and_a_twin(self) -> None:
        for case in CASES:
            with self.subTest(f"{case.kind}/{case.path.name}"):
                self.assertEqual(len(case.expected()), 1)
                self.assertNotEqual(case.faulty, case.twin)

    def test_non_finite_results_are_found_only_on_request(self) -> None:
        for case in CASES:
            if case.kind == "non-finite":
                with self.subTest(case.path.name):
                    self.write(case.path.name, case.faulty)
                    self.assert_clean(case.path.name, [each for each in case.arguments if each != "--nan"])


def add_test(case: Case) -> None:
    name = f"test_{case.kind.replace('-', '_')}_{case.path.stem}"
    assert not hasattr(Faults, name), f"two cases are named {name}"
    setattr(Faults, name, lambda self: self.check_case(case))


for each_case in CASES:
    add_test(each_case)


@unittest.skipUnless(shutil.which("glslangValidator"), "glslangValidator is not installed")
class FaultsThroughGlslang(CheckTest):
    def compile(self, name: str, source: str, flags: list[str]) -> None:
        """Writes s.spv."""
        self.write(name, source)
        result = subprocess.run(
            ["glslangValidator", "-V", "--target-env", "vulkan1.2", *flags, name, "-o", "s.spv"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def check_cases(self, *flags: str) -> None:
        for case in CASES:
            if case.path.suffix != ".comp":
                continue
            if "-gVS" in flags and "buffer_reference" in case.faulty:
                continue  # glslang 12 describes such a type with an id of 0, which is not valid
            with self.subTest(f"{case.kind}/{case.path.name}", shader="faulty"):
                self.compile(case.path.name, case.faulty, [*flags])
                findings, report = self.faults_of("s.spv", case.arguments)
                if flags:
                    self.assertEqual({(each.kind, each.line) for each in findings}, case.expected(), report)
                else:
                    self.assertEqual({each.kind for each in findings}, {case.kind}, report)
            with self.subTest(f"{case.kind}/{case.path.name}", shader="twin"):
                self.compile(case.path.name, case.twin, [*flags])
                self.assert_clean("s.spv", case.arguments)

    def test_lines_come_from_line_instructions(self) -> None:
        self.check_cases("-g")

    def test_lines_come_from_non_semantic_debug_information(self) -> None:
        self.check_cases("-gVS")

    def test_kinds_need_no_debug_information(self) -> None:
        self.check_cases()
