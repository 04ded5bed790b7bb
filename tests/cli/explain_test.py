"""lanewise compile --explain."""

import re

from program import ProgramTest

HEAD = """layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { uint at[]; };
layout(binding = 2) buffer C { vec4 quads[]; };
#define id gl_GlobalInvocationID.x
"""


class ExplainTest(ProgramTest):
    def remarks(self, *statements: str) -> list[list[str]]:
        """What is said of each statement, which is on a line of its own."""
        self.shader(HEAD + "void main() {\n" + "\n".join(statements) + "\n}", "local_size_x = 64")
        text = self.output_of("compile s.comp --explain --target x86-64-v4")
        said = {quoted: remarks.split("; ") for remarks, quoted in re.findall(r"s\.comp:\d+: (.*)\n    (.*)", text)}
        return [said.get(statement, []) for statement in statements]

    def test_accesses(self) -> None:
        uniform, vector, strided, gather, scatter = self.remarks(
            "float x = sqrt(a[0]);",
            "uint i = at[id];",
            "x *= quads[id].x + quads[id].w;",
            "x += a[i];",
            "a[i] = x;",
        )
        self.assertEqual(uniform, ["uniform load from 'a'", "uniform arithmetic"])
        self.assertEqual(vector[0], "vector load from 'at'")
        self.assertEqual(strided[0], "vector load from 'quads', with shuffles")
        self.assertEqual(gather, ["gather from 'a'", "vector arithmetic"])
        self.assertEqual(scatter[0], "scatter to 'a'")

    def test_control_flow(self) -> None:
        uniform, divergent, branch = self.remarks(
            "for (uint k = 0; k < at[0]; ++k) a[id] += 1.0;",
            "for (uint k = 0; k < at[id]; ++k) a[id] += 2.0;",
            "if (a[id] > 3.0) at[id] = 1;",
        )
        self.assertEqual([uniform[0], divergent[0], branch[0]], ["uniform loop", "divergent loop", "divergent branch"])

    def test_atomics(self) -> None:
        one, many = self.remarks("uint i = atomicAdd(at[0], id);", "a[id] = float(atomicAdd(at[i], 1));")
        self.assertEqual(one[0], "atomic on 'at', once for the batch")
        self.assertEqual(many[0], "atomic on 'at', lane by lane")

    def test_a_guard_costs_nothing_away_from_the_edges(self) -> None:
        guard, store = self.remarks("if (id >= at.length() || id >= a.length()) return;", "a[id] = 1.0;")
        self.assertNotIn("divergent branch", guard)
        self.assertEqual(store[0], "vector store to 'a'")

    def test_an_included_line_is_named_by_its_own_file(self) -> None:
        self.write("fetch.glsl", "float fetch(uint i) {\n  return a[at[i]];\n}\n")
        self.shader(HEAD + '#include "fetch.glsl"\nvoid main() { a[id] = fetch(id); }', "local_size_x = 64")
        self.assertRegex(self.output_of("compile s.comp --explain"), r"fetch.glsl:2: gather from 'a'.*\n    return a")

    def test_with_an_output_and_without_lines(self) -> None:
        self.shader(HEAD + "void main() { a[at[id]] = 1.0; }")
        self.assertIn("scatter to 'a'", self.output_of("compile s.comp --explain -o s.spvasm"))
        text = (self.folder / "s.spvasm").read_text()
        self.write("bare.spvasm", re.sub(r".*Op(Line|Name|MemberName) .*\n", "", text))
        self.assertIn("bare.spvasm: scatter to binding 0.0", self.output_of("compile bare.spvasm --explain"))

    def test_neither_flag(self) -> None:
        self.shader("void main() {}")
        self.assertIn("--output or --explain is required", self.error_of("compile s.comp"))
