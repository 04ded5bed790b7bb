"""A script's globals, launches and errors, from the command line."""

import json
import struct

import numpy as np

from program import DEVICES, ROOT, ProgramTest

GLOBALS = """
int n = 3; uchar mode; static int sum; float4 tint = {1, 2}; rs_allocation lut;
const float half_way = 1 / 2.f;
struct Light { bool is_on; float3 colour; } lights[2];
static int squares[4] = {0, 1, 4, 9};
static int *middle = &squares[2];
void init() { n *= 2; }
void add(int amount) { sum += amount * n; mode = sum; }
void paint(float2 pair, struct Light light) { tint.zw = pair; lights[1] = light; ++middle; }
int RS_KERNEL look(uint32_t x) { return sum + middle[0] + rsGetElementAt_short(lut, x); }
"""


class ScriptHostTest(ProgramTest):
    def everywhere(self, command: str) -> str:
        outputs = {device: self.output_of(f"{command} --device {device}") for device in DEVICES}
        self.assertEqual(outputs, dict.fromkeys(DEVICES, outputs["reference"]))
        return outputs["reference"]

    def test_init_then_settings_then_calls_then_the_kernel(self) -> None:
        self.write("s.rs", GLOBALS)
        np.save(self.folder / "lut.npy", np.array([100, 200]))
        self.assertEqual(self.everywhere("run s.rs --invoke add(2) --invoke add(1) --out mode=-"), "18\n")
        command = "run s.rs --set n=10 --invoke add(2) --in lut=lut.npy --out return=-"
        self.assertEqual(self.everywhere(command), "124\n224\n")
        self.assertEqual(self.everywhere(command + " --invoke paint(0,0,0,0,0,0)"), "129\n229\n")

    def test_parts_of_globals_and_arguments(self) -> None:
        self.write("s.rs", GLOBALS)
        command = "run s.rs --set lights[0].colour[1]=7 --invoke paint({3,4.5f},{true,{1,2,3}})"
        self.assertEqual(
            self.output_of(f"{command} --out tint=- --out lights=- --out half_way=-"),
            "tint:\n1 2 3 4.5\nlights:\nfalse 0 7 0\ntrue 1 2 3\nhalf_way:\n0.5\n",
        )

    def test_a_literal_outside_any_function_keeps_what_is_written_to_it(self) -> None:
        self.write("s.rs", """typedef struct { int a, b; } Pair;
            static int *list = (int[]){1, 2, 3}; static Pair *pair = &(Pair){4, 5};
            void change() { list[0] = 10; pair->b = 500; }
            int RS_KERNEL k(uint32_t x) { return list[x] + pair->a + pair->b; }""")
        self.assertEqual(self.everywhere("run s.rs --invoke change() --out return=- --size 2").split(), ["514", "506"])

    def test_an_invokable_may_take_an_output_named_return(self) -> None:
        self.write("s.rs", "void f(rs_allocation a) { rsSetElementAt_int(a, 7, 1); }")
        self.assertEqual(self.output_of("run s.rs --invoke f(return) --out return=- --size 2").split(), ["0", "7"])

    def test_two_outputs_cannot_share_a_file_and_the_runtime_is_private(self) -> None:
        self.write("s.rs", "int g, h; void f() {}")
        self.assertIn("both 'g' and 'h' would be written", self.error_of("run s.rs --out g=o.npy --out h=./o.npy"))
        self.write("s.rs", "rs_allocation a; int RS_KERNEL k(uint32_t x) { return *(int*)__cell(a, x); }")
        self.assertIn("'__cell' belongs to the runtime", self.error_of("reflect s.rs", 3))

    def test_the_layout_travels_with_the_module(self) -> None:
        self.write("s.rs", "int n; uchar mode; static int sum; float4 tint; rs_allocation lut;\n"
                           "void f() { n = rsAllocationGetDimX(lut); }")
        text = self.output_of("compile s.rs -o -")
        for note in (".rsov.ExportedVars:0;4;16;0;", ".rsov.GlobalSize:32", r'{\"__RSoV_GA\": {\"lut\":0}}'):
            self.assertIn(f'OpString "{note}"', text)
        self.assertNotIn("Addresses", text)
        self.assertEqual(self.output_of("reflect s.rs"), """invokable f()
globals, 32 bytes
    int n                           offset 0, size 4
    uchar mode                      offset 4, size 1
    float4 tint                     offset 16, size 16
allocation lut
""")
        self.assertEqual(json.loads(self.output_of("reflect s.rs --json"))["script"]["global_size"], 32)

    def test_a_module_of_the_first_format_runs(self) -> None:
        np.save(self.folder / "a.npy", np.array([1, -8, 4]))
        flags = "--in a=a.npy --invoke go(a) --entry total --in value=a.npy --out return=- --out a=-"
        printed = self.output_of(["run", str(ROOT / "tests/stored/script-1.spvasm"), *flags.split()])
        self.assertEqual(printed.split(), ["return:", "-3", "a:", "7", "-56", "28"])

    def test_a_damaged_or_newer_description_is_refused(self) -> None:
        self.write("s.rs", "int n;")
        text = self.output_of("compile s.rs -o -")
        for old, new, status, message in (("global_bytes\\\":4", "global_bytes\\\":2", 2, "damaged"),
                                          ("global_bytes\\\":4", "global_bytes\\\":4294967300", 2, "damaged"),
                                          ("offset\\\":0", "offset\\\":1e30", 2, "damaged"),
                                          ("format\\\":1", "format\\\":2", 3, "is in format 2")):
            self.write("s.spvasm", text.replace(old, new))
            self.assertIn(message, self.error_of("run s.spvasm --out n=-", status))

    def test_several_inputs_in_three_dimensions(self) -> None:
        self.write("s.rs", """float3 RS_KERNEL k(uchar3 a, double b, rs_kernel_context context, int x, int y, int z) {
            return convert_float3(a) * (float)b + (float3){x, y, z} + rsGetDimZ(context); }""")
        a, b = np.arange(72).reshape(2, 3, 4, 3), np.arange(24.0).reshape(2, 3, 4)
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        found = np.array(self.everywhere("run s.rs --in a=a.npy --in b=b.npy --out return=-").split(), float)
        coordinates = np.moveaxis(np.indices(b.shape)[::-1], 0, -1)
        np.testing.assert_array_equal(found, (a * b[..., None] + coordinates + 2).ravel())
        np.save(self.folder / "b.npy", b[0])
        self.assertEqual(self.error_of("run s.rs --in a=a.npy --in b=b.npy --out return=-"),
                         "s.rs: error: 'k' runs over 4x3x2 cells, but 'b' has 4x3")

    def test_the_old_launch_with_user_data_and_a_range(self) -> None:
        self.write("s.rs", """rs_script self; rs_allocation from, to;
            typedef struct { short gain; char bias; } Data;
            void root(const int *in, int *out, const Data *data, uint32_t i) {
              *out = *in * data->gain + data->bias + i;
            }
            void filter(int end) {
              Data data = {10, -1};
              rs_script_call_t range = {.xStart = 1, .xEnd = end};
              rsForEach(self, from, to, &data, sizeof data, &range);
              rsDebug("100% done:", rsGetElementAt_int(to, 1), 0.5f);
            }""")
        self.write("a.bin", struct.pack("4i", 1, 2, 3, 4))
        self.assertEqual(self.everywhere("run s.rs --in from=a.bin --invoke filter(3) --out to=-").split("\n"),
                         ["100% done: {20, 0.5}", "0", "20", "31", "0", ""])
        self.assertEqual(self.everywhere("run s.rs --in in=a.bin --set data=2,0 --out out=-"), "2\n5\n8\n11\n")
        self.assertIn("covers nothing: x runs from 1 to 1", self.error_of("run s.rs --in from=a.bin --invoke filter(1) "
                                                                          "--out to=a.npy"))

    def test_user_data_that_is_not_given_is_null(self) -> None:
        self.write("s.rs", "void root(int *out, const int *data) { *out = data ? *data : -1; }")
        self.assertEqual(self.everywhere("run s.rs --out out=-:1"), "-1\n")
        self.assertEqual(self.everywhere("run s.rs --out out=-:1 --set data={7L}"), "7\n")

    def test_halves_come_only_with_a_use_for_them(self) -> None:
        self.write("s.rs", "// by half\nfloat RS_KERNEL k(int x) { int half = 2; return sqrt(x * half * 2); }")
        self.assertEqual(self.output_of("run s.rs --out return=-:2"), "0\n2\n")
        self.write("h.rsh", "half2 gain;")
        self.write("s.rs", '#include "h.rsh"')
        self.assertEqual(self.output_of("run s.rs --set gain.y=1.5 --out gain=-"), "0 1.5\n")

    def test_a_kernel_sees_its_own_writes_through_another_name(self) -> None:
        self.write("s.rs", """static rs_allocation same; static uchar *bytes;
            void RS_KERNEL k(int unused, uint32_t x) {
              const int before = rsGetElementAt_int(same, x);
              bytes[4 * x + 1] = 1;
              rsSetElementAt_int(same, before + rsGetElementAt_int(same, x), x);
            }
            void go(rs_allocation a) { same = a; bytes = (uchar *)rsGetElementAt(a, 0); rsForEach(k, a); }""")
        np.save(self.folder / "a.npy", np.arange(100, dtype=np.int32))
        printed = self.everywhere("run s.rs --in a=a.npy --invoke go(a) --out a=-")
        self.assertEqual(list(map(int, printed.split())), [2 * x + 256 for x in range(100)])

    def test_a_stray_cell_reads_zero_and_is_not_written(self) -> None:
        self.write("s.rs", """rs_allocation a, b; int seen;
            void stray() {
              for (int x = 2; x < 999; ++x) { seen += rsGetElementAt_int(a, x); rsSetElementAt_int(a, 9, x); }
            }
            void use() { rsSetElementAt_int(b, 0, 0); }""")
        self.write("a.bin", struct.pack("2i", 1, 2))
        self.assertEqual(self.output_of("run s.rs --in a=a.bin --in b=a.bin --invoke stray --out seen=- --out b=-"),
                         "seen:\n0\nb:\n1\n2\n")

    def test_reductions_with_and_without_each_function(self) -> None:
        self.write("s.rs", """#pragma rs reduce(total) accumulator(add)
            #pragma rs reduce(rows) \\
                accumulator(count) combiner(merge)
            typedef uint Rows[3];
            static void add(long *sum, long value) { *sum += value; }
            static void count(Rows *rows, int a, int b, int y) { (*rows)[y] += a > b; }
            static void merge(Rows *rows, const Rows *other) {
              for (int i = 0; i < 3; ++i) (*rows)[i] += (*other)[i];
            }""")
        a, b = np.random.default_rng(3).integers(-(2**31), 2**31, (2, 3, 7001))
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        self.assertEqual(self.everywhere("run s.rs --entry total --in value=a.npy --out return=-"), f"{a.sum()}\n")
        printed = self.everywhere("run s.rs --entry rows --in a=a.npy --in b=b.npy --out return=-")
        self.assertEqual(list(map(int, printed.split())), list((a > b).sum(1)))

    def test_sampling(self) -> None:
        self.write("s.rs", """rs_allocation from; rs_sampler how;
            int RS_KERNEL k(int x) { return round(255 * rsSample(from, how, 0.25f * x - 0.5f).r); }""")
        self.write("a.bin", bytes([0, 0, 0, 0, 100, 0, 0, 0]))
        for how, expected in {"0,4,4": "0 0 0 0 100 100 100", "1,4,4": "0 0 0 0 50 100 100",
                              "1,3,3": "50 100 50 0 50 100 50", "1,6,6": "50 0 0 0 50 100 100"}.items():
            printed = self.output_of(f"run s.rs --in from=a.bin --set how={how} --out return=-:7")
            self.assertEqual(printed.split(), expected.split())

    def test_what_a_script_allocates_is_used_again(self) -> None:
        self.write("s.rs", """static rs_allocation kept; uint width;
            void renew() {
              kept = rsCreateAllocation(rsCreateType(rsCreateVectorElement(RS_TYPE_FLOAT_32, 3), 4096, 4096));
              width += rsElementGetBytesSize(rsAllocationGetElement(kept));
            }""")
        self.assertEqual(self.output_of("run s.rs --out width=-" + " --invoke renew" * 9), "144\n")

    def test_a_launch_wider_than_one_dispatch(self) -> None:
        self.write("s.rs", "uint last, count; void RS_KERNEL k(uint x) { rsAtomicMax(&last, x); rsAtomicInc(&count); }")
        self.assertEqual(self.output_of("run s.rs --size 5000000 --out last=- --out count=-"),
                         "last:\n4999999\ncount:\n5000000\n")

    def test_headers_macros_and_files_as_people_save_them(self) -> None:
        self.write("inc/größe.rsh", "\ufeff#pragma version(1)\r\n#include \"rs_debug.rsh\"\r\nint kernel = N;")
        self.write("S.RSCRIPT", "\ufeff// größe\r\n#include \"größe.rsh\"\r\n"
                                "int __attribute__((kernel))\tk() { return kernel; }")
        self.assertEqual(self.output_of("run S.RSCRIPT -I inc -D N=4 --out return=-:2"), "4\n4\n")

    def test_clangs_errors_are_in_our_form(self) -> None:
        self.write("s.rs", "void f() {\n  int a = b;\n}")
        self.assertEqual(self.error_of("compile s.rs -o s.spv"),
                         "s.rs:2:11: error: use of undeclared identifier 'b'\n  int a = b;\n          ^")

    def test_what_a_gpu_cannot_do_is_refused_by_name_and_line(self) -> None:
        chain = "".join(f"static int f{i + 1}(int n) {{ return f{i}(n) + f{i}(n); }}" for i in range(40))
        for text, message in {
            "static int f(int n) { return n ? f(n - 1) : 0; } void g() { f(1); }": "no recursion",
            "static void f() {} void g() { void (*p)() = f; p(); }": "no function pointers",
            "void g() { rsgClearColor(0, 0, 0, 0); }": "'rsgClearColor' belongs to RenderScript's graphics API",
            "int root() { return 0; }": "graphics API",
            "void g() { again: goto again; }": "no 'goto'",
            "void g(int n) { int a, b; *(n ? &a : &b) = 1; }": "known only at run time",
            "void g(int n) { int a, b, *p = &a; while (n--) { *p = 1; p = &b; } }": "known only at run time",
            "int *p; void g() { int a; p = &a; }": "cannot be kept in memory",
            "void g(int n) { int a[n]; }": "variable length",
            "rs_allocation a; void RS_KERNEL k(int v) { rsForEach(k, a); }": "only an invokable can launch",
            "int v; void g() { v = __builtin_popcount(v); }": "'__builtin_popcount' is not supported",
            f"static int f0(int n) {{ return n; }} {chain} void g() {{ f40(1); }}": "more than 2000000 operations",
            f"int v; void g() {{ v = v{' + v' * 5000}; }}": "nests deeper than the limit",
        }.items():
            with self.subTest(text[:80]):
                self.write("s.rs", "#pragma version(1)\n" + text)
                self.assertRegex(self.error_of("compile s.rs -o s.spv", 3), rf"^s.rs:2:\d+: error: .*{message}")

    def test_mistakes_in_a_request(self) -> None:
        self.write("s.rs", GLOBALS + "void RS_KERNEL other(float v) {} void spin() { while (n) {} }")
        for flags, message in {
            "": "several kernels; choose one with --entry: look, other",
            "--entry lok": "no kernel 'lok'; it has look, other",
            "--entry other": "'other' needs its input, of float: give --in v=FILE",
            "--entry look --size 2": "'look' uses 'lut', to which nothing is bound",
            "--entry look": "the shape of 'return' is not known",
            "--invoke add(1,2)": "--invoke add: error: 'add' takes 1 value, not 2",
            "--invoke add(1": "--invoke takes a call",
            "--invoke add(0.5)": "--invoke add: error:",
            "--invoke add(1) --set mode=256": "--set mode: error: 256 is out of range",
            "--invoke add(1) --set half_way=1": "'half_way' is a constant",
            "--invoke add(1) --set sum=1": "no global 'sum'; it has n, mode, tint, lights, half_way, lut",
            "--invoke add(1) --out lights[2]=-": "has no '[2]'",
        }.items():
            with self.subTest(flags):
                self.assertIn(message, self.error_of(f"run s.rs {flags}"))
        self.assertIn("time limit", self.error_of("run s.rs --invoke spin --timeout 1.5", 4))
