"""What a new user gets wrong, and the way forward that each message gives."""

from PIL import Image

from program import ProgramTest

COPY = """layout(binding = 0, rgba8) readonly uniform image2D src; layout(binding = 1) writeonly uniform image2D dst;
    void main() { imageStore(dst, ivec2(0), imageLoad(src, ivec2(0))); }"""
ONE_FLOAT = "layout(binding = 0) buffer B { float v[]; }; void main() { v[1] = 0.21763761; }"


class FirstTries(ProgramTest):
    def test_swapped_files_are_left_whole(self) -> None:
        self.shader(COPY)
        for name in "a.png", "b.png":
            Image.new("RGB", (2, 2), "red").save(self.folder / name)
        self.assertIn("only reads 'src' and only writes 'dst'",
                      self.error_of("run s.comp --out src=a.png --in dst=b.png --size 2,2"))

    def test_a_misspelt_colour_is_listed(self) -> None:
        self.write("a.frag", "out vec4 FragColor; void main() { FragColor = vec4(1); }")
        self.assertIn("it draws 'FragColor'", self.error_of("run a.frag --size 1,1 --out fragcolor=-"))
        self.write("a.frag", "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }")
        self.assertIn("it draws 'color'", self.error_of("run a.frag --size 1,1 --out c=-"))

    def test_an_assumed_stage_is_told(self) -> None:
        self.write("lib.glsl", "float edge(float x) { return fwidth(x); }")
        self.assertIn("give --stage frag", self.error_of("eval lib.glsl 1"))
        self.assertNotIn("--stage", self.error_of("eval lib.glsl 1 --stage comp"))
        self.assertEqual(self.output_of("eval lib.glsl 1 --stage frag"), "int 1\n")

    def test_a_missed_expectation_names_the_likely_cause(self) -> None:
        for expectation, note in ("IDX 1 EQ 0.2", "element 1 is at IDX 4"), ("IDX 4 EQ 0.217638", "TOLERANCE 0.01%"):
            self.job("a.amber", ONE_FLOAT, f"EXPECT v {expectation}")
            self.write("a.amber", (self.folder / "a.amber").read_text().replace("uint32", "float"))
            self.assertIn(note, self.error_of("run a.amber", 1))

    def test_a_folder_is_for_test(self) -> None:
        self.job("jobs/a.amber", ONE_FLOAT)
        self.assertIn("'lanewise test' runs the jobs in one", self.error_of("check jobs"))

    def test_help_is_a_command_and_a_float_may_have_its_suffix(self) -> None:
        self.assertEqual(self.output_of("help run"), self.output_of("run --help"))
        self.shader("layout(binding = 0) buffer B { float v; }; void main() { v *= 2; }", "local_size_x = 1")
        self.assertEqual(self.output_of("run s.comp --set v=1.5f --out v=-"), "3\n")
