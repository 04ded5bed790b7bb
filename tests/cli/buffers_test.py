"""One shader's buffers and constants: their names, their layouts, and the files that fill and save them."""

import io
import struct

import numpy as np

from program import ProgramTest

COPY = """
layout(binding = 0) readonly buffer A {{ {0} a[]; }};
layout(binding = 1) writeonly buffer B {{ {0} b[]; }};
void main() {{ b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x]; }}"""


class BuffersTest(ProgramTest):
    def save(self, name: str, values: object) -> None:
        np.save(self.folder / name, np.asanyarray(values))

    def assert_saved(self, name: str, values: object, dtype: str) -> None:
        np.testing.assert_array_equal(np.load(self.folder / name), np.asarray(values, dtype), strict=True)

    def test_every_kind_of_array_gives_its_values(self) -> None:
        self.shader(COPY.format("float"))
        values = np.array([[0, 1, 1], [0, 0, 1]])
        for dtype in ["?", "u1", "i1", "<i2", ">u4", "i8", "f2", ">f4", "f8"]:
            for array in [values.astype(dtype, "C"), values.astype(dtype, "F")]:
                with self.subTest(dtype=dtype, strides=array.strides):
                    self.save("a.npy", array)
                    self.output_of("run s.comp --in a=a.npy --out b=b.npy --size 6")
                    self.assert_saved("b.npy", values, "f4")

    def test_later_versions_and_an_upper_case_ending_are_read(self) -> None:
        self.shader(COPY.format("int"))
        for version in [(2, 0), (3, 0)]:
            file = io.BytesIO()
            np.lib.format.write_array(file, np.array([-7, 8]), version)  # type: ignore[no-untyped-call]
            self.write("é:a.NPY", file.getvalue())
            self.assertEqual(self.output_of("run s.comp --in a=é:a.NPY --out b=-"), "-7\n8\n")

    def test_arrays_have_no_padding_and_raw_files_do(self) -> None:
        self.shader(COPY.format("vec3"))
        self.save("a.npy", [[1, 2, 3], [4, 5, 6.5]])
        printed = self.output_of("run s.comp --in a=a.npy --out b=b.npy --out b=b.bin --out b=- --size 2")
        self.assertEqual(printed, "1 2 3\n4 5 6.5\n")
        self.assert_saved("b.npy", [[1, 2, 3], [4, 5, 6.5]], "f4")
        self.assertEqual((self.folder / "b.bin").read_bytes(), struct.pack("3f4x3f4x", 1, 2, 3, 4, 5, 6.5))
        self.assertEqual(self.output_of("run s.comp --in a=b.bin --out b=- --size 2"), printed)

    def test_a_struct_of_mixed_types_is_saved_as_doubles(self) -> None:
        self.shader("struct S { float f; uint u; };" + COPY.format("S"))
        self.output_of("run s.comp --set a=0.5,4294967295 --out b=b.npy --size 1")
        self.assert_saved("b.npy", [[0.5, 4294967295]], "f8")

    def test_an_outputs_shape_comes_from_its_flag_or_size_or_inputs(self) -> None:
        self.shader(COPY.format("uint"))
        self.save("a.npy", np.zeros((2, 3)))
        for flags, shape in [
            ("b=b.npy:3x4 --size 6", (3, 4)),
            ("b=b.npy --size 5", (5,)),
            ("b=b.npy --size 4,3", (3, 4)),
            ("b=b.npy --size 6", (2, 3)),
            ("b=b.npy --groups 2", (2, 3)),
        ]:
            with self.subTest(flags):
                self.output_of(f"run s.comp --in a=a.npy --out {flags}")
                self.assertEqual(np.load(self.folder / "b.npy").shape, shape)

    def test_size_is_rounded_up_to_workgroups(self) -> None:
        self.shader(
            "layout(binding = 0) buffer B { uvec3 groups; }; void main() { groups = gl_NumWorkGroups; }",
            "local_size_x = 4, local_size_y = 2",
        )
        self.assertEqual(self.output_of("run s.comp --out groups=- --size 9,4,3"), "3 2 3\n")
        self.assertEqual(self.output_of("run s.comp --out groups=- --groups 9,4"), "9 4 1\n")
        self.assertEqual(self.output_of("run s.comp --out groups=-"), "1 1 1\n")

    def test_a_buffer_goes_by_its_member_block_variable_or_binding(self) -> None:
        self.shader("layout(set = 1, binding = 2) buffer Block { int v[]; } it; void main() { it.v[0] = -it.v[1]; }")
        for name in ["v", "Block", "it", "it.v", "Block.v", "1.2", "1.2[0]"]:
            self.assertEqual(self.output_of(f"run s.comp --set {name}=0,5 --out {name}=-"), "-5\n5\n")

    def test_settings_reach_into_std140_structs_and_row_major_matrices(self) -> None:
        self.shader("""
            struct Light { float power[2]; bool on; };
            layout(binding = 0) uniform U { layout(row_major) mat2 m; Light lights[2]; };
            layout(push_constant) uniform P { layout(offset = 8) int n; } p;
            layout(binding = 1) buffer R { vec2 column; float power; int n; } r;
            void main() { r.column = m[1]; r.power = lights[1].on ? lights[1].power[1] : 0; r.n = p.n; }""")
        printed = self.output_of(
            "run s.comp --set m=1,2,3,4 --set lights[0]=0,0,false --set lights[1].power=5,6 --set lights[1].on=true"
            " --set p.n=-9 --out r=-"
        )
        self.assertEqual(printed, "r.column: 3 4\nr.power: 6\nr.n: -9\n")

    def test_an_array_follows_the_members_before_it(self) -> None:
        self.shader("""
            layout(binding = 0) buffer B { uint count; uint items[]; };
            void main() { if (gl_LocalInvocationIndex == 0) count += items.length() + items[2]; }""")
        printed = self.output_of("run s.comp --set count=100 --set items=1,2,30 --out count=- --out items=-")
        self.assertEqual(printed, "count:\n133\nitems:\n1\n2\n30\n")
        self.write("b.bin", struct.pack("4I", 7, 0, 0, 10))
        self.assertEqual(self.output_of("run s.comp --in B=b.bin --set count=200 --out count=-"), "213\n")

    def test_specialisation_sizes_arrays_and_workgroups(self) -> None:
        self.shader(
            """layout(constant_id = 1) const int n = 1;
            layout(binding = 0) buffer B { uint v[n]; };
            void main() { v[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; }""",
            "local_size_x_id = 0",
        )
        self.assertEqual(self.output_of("run s.comp --set 0=2 --set n=3 --out v=-"), "2\n2\n0\n")

    def test_aliases_share_a_buffer_and_descriptor_arrays_do_not(self) -> None:
        self.shader("""
            layout(binding = 0) buffer F { float f[]; };
            layout(binding = 0) buffer U { uint u[]; };
            layout(binding = 1) buffer Part { uint v; } parts[2];
            void main() { parts[0].v = u[0]; parts[1].v = uint(f[0]); }""")
        printed = self.output_of("run s.comp --set f=2 --out parts[0]=- --out parts[1].v=-")
        self.assertEqual(printed, f"parts[0]:\n{0x40000000}\nparts[1].v:\n2\n")

    def test_what_is_missing_is_listed(self) -> None:
        self.shader("""
            layout(binding = 0) readonly buffer X { float x[]; };
            layout(binding = 1) writeonly buffer Y { float y[]; };
            layout(binding = 2) buffer Unused { float unused[]; };
            layout(push_constant) uniform P { float a; vec2 b; };
            void main() { y[0] = a * x[0] + b.x; }""")
        self.assertEqual(
            self.error_of("run s.comp --set a=1"),
            "s.comp: error: nothing is given for 'x' and 2 more\n"
            "note: the shader wants 'x' (float[]) in the storage buffer at 0.0: --in x=FILE\n"
            "note: the shader wants 'y' (float[]) in the storage buffer at 0.1: --out y=FILE\n"
            "note: the shader wants 'b' (vec2) in the push constants: --set b=VALUE",
        )

    def test_a_bad_request_is_explained(self) -> None:
        self.shader(COPY.format("uvec3"))
        self.save("good.npy", np.ones((6, 3)))
        self.save("seven.npy", np.ones(7))
        self.save("fours.npy", np.ones((3, 4)))
        self.save("negative.npy", [1, -1, 1])
        self.save("half.npy", [1, 1, 0.5])
        self.write("odd.bin", bytes(20))
        self.write("cut.npy", (self.folder / "good.npy").read_bytes()[:-1])
        a = "'a' (uvec3[])"
        for flags, message in {
            "--in a=seven.npy": f"seven.npy: error: it has 7 values, but {a} takes one or more elements of 3",
            "--in a=fours.npy": f"fours.npy: error: its shape is (3, 4), but each element of {a} has 3 values",
            "--in a=negative.npy": "negative.npy: error: the value -1 at index 1 does not fit the shader's uint",
            "--in a=half.npy": "half.npy: error: the value 0.5 at index 2 does not fit the shader's uint",
            "--in a=odd.bin": f"odd.bin: error: it has 20 bytes, but {a} takes one or more elements of 16",
            "--in a=cut.npy": "cut.npy: error: it has 143 bytes of data, but its shape (6, 3) needs 144",
            "--in a=none.npy": "none.npy: error: cannot read it: No such file or directory",
            "--in a=a.csv": "a.csv: error: a data file's name must end in .npy, .png, .jpg or .bin",
            "--in a": "lanewise: error: --in takes NAME=FILE or NAME=FILE:SHAPE, not 'a'",
            "--in c=good.npy": "s.comp: error: the shader has nothing named 'c'",
            "--in a=good.npy": "s.comp: error: give --size or --groups to say how much to run",
            "--in a=good.npy --set A=1,2,3": "s.comp: error: 'a' is given twice",
            "--in a=good.npy --out a=out.npy": "out.npy: error: both 'a' and 'b' would be written to it",
            "--in a=good.npy --out a=-:5": f"--out a: error: its shape needs 5 elements, but {a} has 6",
            "--in a=good.npy --out a=-:0": "--out a: error: a shape is like 1000 or 1024x768, not '0'",
            "--in a=good.npy --out a=no/a.npy": "no/a.npy: error: cannot write it: No such file or directory",
            "--set a=1,2,x": "--set a: error: 'x' is not a whole number",
            "--size 1,2,3,4": "lanewise: error: --size takes X, X,Y or X,Y,Z, each from 1 to 4294967295, not '1,2,3,4'",
        }.items():
            with self.subTest(flags):
                self.assertEqual(self.error_of(f"run s.comp {flags} --out b=out.npy:2").splitlines()[0], message)

    def test_an_output_past_the_limit_is_refused(self) -> None:
        self.shader(COPY.format("float"))
        self.assertIn("limit", self.error_of("run s.comp --set a=1 --out b=b.npy:4000000000x4000000000x9 --size 1"))

    def test_a_name_in_two_blocks_must_be_told_apart(self) -> None:
        self.shader("""
            layout(binding = 0) buffer A { int v; } a;
            layout(binding = 1) buffer B { int v; } b;
            void main() { a.v = b.v; }""")
        self.assertEqual(
            self.error_of("run s.comp --set v=1"),
            "s.comp: error: 'v' could be 'a.v' (int) in the storage buffer at 0.0"
            " or 'b.v' (int) in the storage buffer at 0.1",
        )
