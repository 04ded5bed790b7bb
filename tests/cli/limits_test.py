"""Input past each limit of docs/limits.md is refused by name, under a cap on memory and on time."""

import io
import os
import re
import resource
import struct
import unittest
import zlib
from unittest import mock

from PIL import Image

from program import IS_SANITIZED, ROOT, ProgramTest

BUFFER = "layout(binding = 0) buffer B { uint v[4]; };\n"
IMAGE = "layout(binding = 0, rgba8) uniform image2D s; void main() { imageStore(s, ivec2(0), vec4(1)); }"
ON_BOTH_DEVICES = ["run {} --device cpu", "run {} --device reference"]
BUILDING = [*ON_BOTH_DEVICES, "compile {} -o out.o", "check {}"]
INLINING = [*BUILDING, "opt {} --pass inline -o out.spv"]
READING = ["run {}", "compile {} -o out.spv", "opt {} -o out.spv", "reflect {}", "check {}", "debug {}"]
TOO_MANY_OPERATIONS = "more than 2000000 operations once its calls are inlined"

ASSEMBLY = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%action = OpTypeFunction %void
"""
TGSI = "COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 1\n"


def levels(first: str, further: str, count: int = 60) -> str:
    """A line for each level, in which {0} is the level before and {1} its own."""
    return first + "\n" + "".join(further.format(level, level + 1) + "\n" for level in range(count))


def numbered(text: str, count: int, between: str = "") -> str:
    return between.join(text.format(number) for number in range(count))


def assembly_calls(depth: int, calls: int) -> str:
    def function(name: str, callees: list[str]) -> str:
        body = "".join(f"%{name}_{at} = OpFunctionCall %void %{callee}\n" for at, callee in enumerate(callees))
        return f"%{name} = OpFunction %void None %action\n%{name}_start = OpLabel\n{body}OpReturn\nOpFunctionEnd\n"

    chain = "".join(function(f"f{level + 1}", [f"f{level}"] * calls) for level in range(depth))
    return ASSEMBLY + function("f0", []) + chain + function("main", [f"f{depth}"])


def png_claiming(width: int, height: int) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(bytes(5)), b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def jpeg_claiming(width: int, height: int) -> bytes:
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG")
    before, frame, after = file.getvalue().partition(b"\xff\xc0")
    return before + frame + after[:3] + struct.pack(">HH", height, width) + after[7:]


class CappedTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        if not IS_SANITIZED:  # a sanitizer reserves terabytes
            self.caps = {resource.RLIMIT_AS: 2 << 30, resource.RLIMIT_CPU: 60}

    def assert_refused(self, file: str, commands: list[str], cause: str, status: int = 2) -> None:
        for command in commands:
            with self.subTest(command.format(file), cause=cause):
                result = self.attempt(*command.format(file).split())
                self.assertIn(cause, result.stderr.partition("\n")[0])
                self.assertEqual(result.returncode, status)

    def write_zeros(self, name: str, size: int) -> None:
        self.write(name, "")
        os.truncate(self.folder / name, size)

    def script(self, declarations: str, statements: str = "") -> None:
        self.write("s.rs", f"{declarations}\nint RS_KERNEL k(uint32_t x) {{ {statements}; return 1; }}\n")


class SizesTest(CappedTest):
    def test_the_page_has_the_value_of_every_limit(self) -> None:
        page = (ROOT / "docs/limits.md").read_text()
        header = (ROOT / "src/base/limits.h").read_text().replace("'", "").replace("uint64_t{", "(").replace("}", ")")
        limits = re.findall(r"constexpr \w+ (\w+) = (.*?);", header)
        self.assertGreater(len(limits), 30)
        for name, formula in limits:
            value = eval(formula)
            forms = [f"{value:,}", f"2^{value.bit_length() - 1}" if value.bit_count() == 1 else f"{value:,}"]
            for unit, size in [("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)]:
                forms += [f"{value / size:g} {unit}", f"{(value + 1) / size:.15g} {unit} less one byte"]
            self.assertRegex(page, r"\b(" + "|".join(map(re.escape, forms)) + r")\b", name)

    def test_files(self) -> None:
        for ending in ["comp", "spv", "spvasm", "tgsi", "rs", "amber"]:
            for size in [(256 << 20) + 1, 3 << 30]:
                self.write_zeros(f"big.{ending}", size)
                self.assert_refused(f"big.{ending}", READING[:4], "larger than the limit of 256 MiB")
        self.shader(IMAGE)
        for name, size in [("big.npy", 4 << 30), ("big.bin", 4 << 30), ("big.png", 2 << 30)]:
            self.write_zeros(name, size)
            self.assert_refused(name, ["run s.comp --size 1,1 --in s={}"], f"the limit of {size - 1} bytes")

    def test_headers_that_claim_huge_sizes(self) -> None:
        self.shader(IMAGE)
        header = b"{'descr': '<u4', 'fortran_order': True, 'shape': (99999999999,)}"
        too_large = "past the limit of 65535 pixels a side and 268435456 in all"
        for name, content, cause in [
            ("wide.png", png_claiming(65536, 1), too_large),
            ("just.png", png_claiming(16385, 16384), too_large),
            ("far.png", png_claiming(2**31 - 1, 2**31 - 1), too_large),
            ("hollow.png", png_claiming(4000, 4000), "cut short"),
            ("far.jpg", jpeg_claiming(65535, 65535), too_large),
            ("hollow.jpg", jpeg_claiming(16000, 16000), "cut short"),
            ("hollow.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header, "needs 399999999996"),
        ]:
            self.write(name, content)
            self.assert_refused(name, ["run s.comp --groups 1 --in s={}"], cause)

    def test_buffers_and_images(self) -> None:
        self.shader(IMAGE)
        self.assert_refused("o.npy:65536x65536", ["run s.comp --groups 1 --out s={}"], "limit of 4294967295 bytes")
        self.assert_refused("o.png:65536x1", ["run s.comp --groups 1 --out s={}"], "limit of 65535 pixels")
        for text, cause in [
            ("BUFFER b DATA_TYPE uint32 SIZE 1073741824 FILL 0", "limit of 4294967295"),
            ("IMAGE i FORMAT R8_UNORM DIM_3D WIDTH 4000000000 HEIGHT 4000000000 DEPTH 9", "limit of 4294967295"),
            (levels("STRUCT s0\nuint32 a\nEND", "STRUCT s{1}\ns{0} a\ns{0} b\nEND"), "at most 65536 values"),
            ("REPEAT 4294967296\nEND", "from 1 to 4294967295"),
        ]:
            self.write("j.amber", f"#!amber\n{text}\n")
            self.assert_refused("j.amber", ["run {}", "check {}"], cause)
            self.assertIn(cause, self.attempt("test", "j.amber").stderr)

    def test_shared_and_private_memory(self) -> None:
        commands = [command + " --set v=0,0,0,0" * command.startswith(("run", "check")) for command in BUILDING]
        for length in [262145, 1000000000]:
            for storage, cause in [("shared", "shared variables take more than 1048576"), ("", "1048576 bytes for")]:
                self.shader(f"{BUFFER}{storage} uint s[{length}]; void main() {{ s[v[0]] = 1; v[1] = s[v[2]]; }}")
                self.assert_refused("s.comp", commands, cause, 3)

    def test_workgroups_push_constants_and_descriptors(self) -> None:
        self.shader("void main() {}", "local_size_x = 205, local_size_y = 5")
        self.assert_refused("s.comp", BUILDING, "1 to 1024 invocations", 3)
        for block, value, cause in [
            ("layout(push_constant) uniform P { uint s[16385]; };", "s[v[1]]", "the limit is 65536"),
            ("layout(binding = 1) buffer Q { uint s; } q[65537];", "q[v[1]].s", "the limit is 65536"),
        ]:
            self.shader(f"{BUFFER}{block} void main() {{ v[0] = {value}; }}")
            self.assert_refused("s.comp", ON_BOTH_DEVICES, cause, 3)

    def test_constants_that_name_one_another(self) -> None:
        names = levels("const bool b0 = b;", "const bool b{1} = b{0};", 100000)
        self.shader(f"layout(constant_id = 0) const bool b = true; void main() {{ {names} if (b100000) {{}} }}")
        self.assert_refused("s.comp", READING[:2], "deeper than the limit of 2048")

    def test_modules(self) -> None:
        self.write("s.spv", struct.pack("<5I", 0x07230203, 0x10000, 0, 4194304, 0))
        self.assert_refused("s.spv", READING, "the limit of 4194303")
        for further, count, cause in [("%t{0} %t{0}", 60, "limit of 1048576"), ("%t{0}", 257, "limit of 256")]:
            types = levels("%t0 = OpTypeFloat 32", "%t{1} = OpTypeStruct " + further, count)
            self.write("s.spvasm", ASSEMBLY + types)
            self.assert_refused("s.spvasm", READING, cause)

    def test_glsl(self) -> None:
        for text, cause in [
            ("void main() { int a = " + "(" * 100000, "nest deeper than the limit of 1024"),
            ("void main() " + "{" * 1030, "nest deeper than the limit of 1024"),
            ("int a; void main() { a = " + "a + " * 2049 + "a; }", "deeper than the limit of 2048"),
            ("float a" + "[1]" * 251 + ";", "types nest deeper than the limit of 250"),
            ("struct S {" + numbered("int a{};", 16384) + "};", "members than the limit of 16383"),
            ("void f(" + numbered("int a{}", 256, ",") + ") {}", "parameters than the limit of 255"),
            ("void main() { switch (1) {" + numbered("case {}:", 16384) + "break; } }", "limit of 16383"),
            (levels("void f0() {}", "void f{1}() {{ f{0}(); }}", 1025) + "void main() { f1025(); }", "limit of 1024"),
        ]:
            self.shader(text)
            self.assert_refused("s.comp", ["run {}", "reflect {}"], cause)
        self.shader("bool b; void main() {" + "if (b)" * 257 + "b = false; }")
        self.assert_refused("s.comp", READING, "nested more than 256 deep", 3)

    def test_tgsi(self) -> None:
        for text, cause in [
            ("DCL TEMP[0..4096]\n", "limit of 4095"),
            ("NOP\n" * 65537, "limit of 65536 instructions"),
            ("BGNLOOP\n" * 251, "limit of 250"),
        ]:
            self.write("s.tgsi", f"{TGSI}{text}END\n")
            self.assert_refused("s.tgsi", ["run {}"], cause)

    def test_scripts(self) -> None:
        for declarations, statements, cause in [
            ("int g[1000000000];", "", "limit of 1024 MiB"),
            ("", "int a[262145]; a[x] = 1", "limit of 1048576 bytes"),
            ("", "x = " + "x + " * 2049 + "x", "limit of 2048"),
            (levels("static void f0() {}", "static void f{1}() " + "{{" * 250 + "f{0}();" + "}}" * 250), "f60()",
             "limit of 2048"),
            (levels("static int f0() { return 1; }", "static int f{1}() {{ return " + "!" * 1000 + "f{0}(); }}"),
             "x = f60()", "limit of 2048"),
        ]:
            self.script(declarations, statements)
            self.assert_refused("s.rs", ["reflect {}"], cause, 3)


class ExplosionsTest(CappedTest):
    def test_calls_in_glsl_even_if_they_do_nothing(self) -> None:
        for first, further, call in [
            ("void f0() {}", "void f{1}() {{ f{0}(); f{0}(); }}", "f60()"),
            ("int f0(int x) { return x; }", "int f{1}(int x) {{ return f{0}(x) + f{0}(x + 1); }}", "f60(1)"),
        ]:
            text = f"{levels(first, further)} void main() {{ {call}; }}"
            self.shader(text)
            self.assert_refused("s.comp", INLINING, TOO_MANY_OPERATIONS, 3)
        self.assert_refused("s.comp", ["eval {} f60(1)"], TOO_MANY_OPERATIONS, 3)
        self.job("j.amber", text)
        self.assertIn(TOO_MANY_OPERATIONS, self.attempt("test", "j.amber").stderr)

    def test_calls_that_the_entry_point_never_reaches_cost_nothing(self) -> None:
        functions = levels("void f0() {}", "void f{1}() {{ f{0}(); f{0}(); }}")
        self.shader(f"{BUFFER}{functions} void main() {{ v[1] = 7; }}")
        self.assertEqual(self.output_of("run s.comp --out v=-"), "0\n7\n0\n0\n")

    def test_calls_in_spirv(self) -> None:
        for depth in [19, 60]:
            self.write("s.spvasm", assembly_calls(depth, 2))
            self.assert_refused("s.spvasm", INLINING, TOO_MANY_OPERATIONS, 3)
        for depth, commands in [(1024, READING), (30000, READING[:1])]:
            self.write("s.spvasm", assembly_calls(depth, 1))
            self.assert_refused("s.spvasm", commands, "nested more than 1024 deep", 3)

    def test_calls_in_tgsi(self) -> None:
        subroutines = "".join(f"BGNSUB\nCAL :{6 + 4 * at}\nCAL :{6 + 4 * at}\nENDSUB\n" for at in range(60))
        self.write("s.tgsi", f"{TGSI}CAL :2\nEND\n{subroutines}BGNSUB\nENDSUB\n")
        self.assert_refused("s.tgsi", INLINING, TOO_MANY_OPERATIONS, 3)

    def test_calls_in_a_script(self) -> None:
        self.script(levels("static void f0() {}", "static void f{1}() {{ f{0}(); f{0}(); }}"), "f60()")
        self.assert_refused("s.rs", ["run {}", "reflect {}"], TOO_MANY_OPERATIONS, 3)

    def test_macros_and_includes(self) -> None:
        # The memory of a parse that Clang is thrown out of is lost.
        self.enterContext(mock.patch.dict(os.environ, LSAN_OPTIONS="detect_leaks=0"))
        for level in range(41):
            self.write(f"{level}.h", f'#include "{level - 1}.h"\n' * 2 if level > 0 else "")
        tokens = "more tokens than the limit of 4194304"
        name = "a" * 100000
        for head, use, cause in [
            (levels("#define A0", "#define A{1} A{0} A{0}"), "A60", tokens),
            (levels(f"#define A0 {name} = 1;", "#define A{1} A{0} A{0}"), f"int {name}; A60", tokens),
            ("#define D(x) x x", "D(" * 60 + ";" + ")" * 60, tokens),
            ("#define P(x) x##x\n#define D(x) P(x)", "int " + "D(" * 60 + "a" + ")" * 60, tokens),
            ('#include "40.h"', "", "more includes than the limit of 16384"),
        ]:
            self.shader(f"{head}\nvoid main() {{ {use}; }}")
            self.script(head, use)
            for file in ["s.comp", "s.rs"]:
                self.assert_refused(file, ["reflect {}"], cause)
        self.script("", "x = " + "~" * 200000 + "x")
        self.assert_refused("s.rs", ["reflect {}"], "nests deeper than the limit of 2048", 3)

    def test_types_and_constants(self) -> None:
        structs = levels("struct S0 { float a; };", "struct S{1} {{ S{0} a, b; }};")
        self.shader(f"{structs} S60 s, t; void main() {{ s == t; }}")
        self.assert_refused("s.comp", ["run {}"], "the limit of")
        first = "%uint = OpTypeInt 32 0\n%c0 = OpConstant %uint 2\n%t1 = OpTypeArray %uint %c0\n"
        arrays = "".join(f"%t{at + 1} = OpTypeArray %t{at} %c0\n" for at in range(1, 60))
        constants = levels(first + arrays, "%c{1} = OpConstantComposite %t{1} %c{0} %c{0}")
        main = "%main = OpFunction %void None %action\n%l = OpLabel\n%x = OpCopyObject %t60 %c60\n"
        self.write("s.spvasm", f"{ASSEMBLY}{constants}{main}OpReturn\nOpFunctionEnd\n")
        self.assert_refused("s.spvasm", BUILDING, "1048576", 3)

    def test_loops_are_not_unrolled_without_bound(self) -> None:
        loops = numbered("[[unroll]] for (int i{0} = 0; i{0} < 4; ++i{0})", 30)
        self.shader(f"#extension GL_EXT_control_flow_attributes : enable\n{BUFFER}void main() {{ {loops} v[0]++; }}")
        self.assertLess(len(self.output_of("compile s.comp -o -.lane")), 1 << 20)


@unittest.skipIf(IS_SANITIZED, "a sanitizer cannot run under a cap on memory")
class MemoryTest(CappedTest):
    def test_data_that_does_not_fit(self) -> None:
        self.shader("layout(binding = 0) buffer B { uint v[]; }; void main() { v[0] = 1; }")
        self.write_zeros("big.bin", 3 << 30)
        for flags in ["--in v=big.bin", "--out v=o.npy:1000000000", "--out v=o.npy:300000000"]:
            self.assert_refused(flags, ["run s.comp --groups 1 {}"], "there is not enough memory")

    def test_every_cap_gives_the_result_or_names_the_cause(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, LANEWISE_CACHE="off"))
        self.shader(BUFFER + "void main() {" + numbered("if (v[0] == {0}) v[1] += v[2] * {0};", 100) + "}")
        least = next(size for size in range(32 << 20, 1 << 30, 4 << 20) if self.starts_within(size))
        for size in range(least, least + (48 << 20), 3 << 20):
            self.caps = {resource.RLIMIT_AS: size}
            result = self.attempt(*"run s.comp --out v=- --timeout 100".split())
            if result.returncode != 0:
                self.assertEqual(result.returncode, 2, result.stderr)
                self.assertIn("not enough memory", result.stderr)

    def test_a_parser_with_no_room_for_its_stack(self) -> None:
        self.script("")
        self.caps = {resource.RLIMIT_AS: 800 << 20}
        self.assert_refused("s.rs", ["reflect {}"], "not enough memory")

    def starts_within(self, size: int) -> bool:
        self.caps = {resource.RLIMIT_AS: size}
        return self.attempt("--version").returncode == 0
