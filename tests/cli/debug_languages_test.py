"""`lanewise debug` on each language, stage and kind of resource."""

import subprocess

from debugging import CALLS_FLAGS, DebuggerTest


class SpirvTest(DebuggerTest):
    def glslang(self, *flags: str) -> None:
        command = ["glslangValidator", "-V", *flags, "calls.comp", "-o", "s.spv"]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def test_follows_the_debug_information_of_glslang(self) -> None:
        for flag in ("-g", "-gVS"):
            with self.subTest(flag):
                self.glslang(flag)
                self.converse(f"s.spv {CALLS_FLAGS} --invocation 3", """
                    until 29
                    step => square (x=3) at calls.comp:14 / 14|
                    next => 15|
                    info locals => uint product = 9
                    up => #1  main () at calls.comp:29 / 29|
                    print pair.at.x + total => ... = 4
                    break bump
                    continue => Breakpoint 1, in invocation (3, 0, 0) / bump (x=51) at calls.comp:20 / 20|
                    reverse-next => main () at calls.comp:32 / 32|
                    continue
                    continue => 3721 / 31 / ...
                """)

    def test_tells_apart_variables_of_one_name(self) -> None:
        self.write("calls.comp", """#version 450
            layout(binding = 0, rgba8) uniform image2D picture;
            const int table[2] = int[](4, 5);
            void main() {
                float x = 0.5;
                { int x = table[gl_LocalInvocationIndex];
                  x += 1; }
                float y = 2.0;
                imageStore(picture, ivec2(0), vec4(x * y));
            }""")
        for flag in ("-g", "-gVS"):
            with self.subTest(flag):
                self.glslang(flag)
                self.converse("s.spv --groups 1 --out picture=out.png:1x1", """
                    until 7
                    info locals => int x = 4
                    until 9
                    info locals => float x = 0.5 / float y = 2
                    print imageSize(picture) => error: 'picture' can be used in an expression only if ...
                """)

    def test_stripped_spirv_is_debugged_on_its_disassembly(self) -> None:
        self.glslang("-g0")
        self.converse("s.spv --size 8 --out 0.0=-:8 --set 0.1[0]=0 --set 0.1[1]=1 --invocation 5", """
            ^ => At the start of invocation (5, 0, 0) / %4 () at s.spv:...
            next 3
            info locals => ...uint %... = 5...
            print %9999 => error: there is no '%9999' here
            continue => 3721 / 31 / ...
        """)

    def test_assembly_has_its_own_lines_and_names(self) -> None:
        self.write("s.spvasm", """OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %id
            OpExecutionMode %main LocalSize 4 1 1
            OpDecorate %id BuiltIn GlobalInvocationId
            %void = OpTypeVoid
            %signature = OpTypeFunction %void
            %uint = OpTypeInt 32 0
            %uvec3 = OpTypeVector %uint 3
            %input = OpTypePointer Input %uvec3
            %id = OpVariable %input Input
            %main = OpFunction %void None %signature
            %entry = OpLabel
            %whole = OpLoad %uvec3 %id
            %x = OpCompositeExtract %uint %whole 0
            %same = OpBitcast %uint %x
            %square = OpIMul %uint %x %same
            OpReturn
            OpFunctionEnd""".replace("OpBitcast %uint %x", "OpBitcast %int %x").replace(
            "%uvec3 = ", "%int = OpTypeInt 32 1\n%uvec3 = "))
        self.converse("s.spvasm --groups 1", """
            break 17 if %x == 3 => Breakpoint 1 at s.spvasm:17
            continue => Breakpoint 1, in invocation (3, 0, 0) / %main () at s.spvasm:18 / 18|
            next => 19|
            print %square % 5 + x => ... = 7
        """)


class TgsiTest(DebuggerTest):
    def test_shows_and_watches_registers(self) -> None:
        self.converse("registers.tgsi --groups 1 --out BUFFER0=-:4 --invocation 1", """
            next 4 => 11|
            print TEMP[0].x + SV[0].x => ... = 5
            info locals => uvec4 TEMP[0] = (4, 4294967295, 0, 0) / uvec4 TEMP[1] = (..., or as floats (1, 0, 0, 0)
            lanes TEMP[0].x => active mask 0x3: 2 of 4 lanes / ...
            watch BUFFER[0][1]
            continue => Watchpoint 1, in ... / BUFFER0[1] changes from 0 to 1073741824 at registers.tgsi:13 / ...
        """)


class ScriptTest(DebuggerTest):
    def test_inlined_calls_have_frames(self) -> None:
        self.example("x.npy")
        self.write("s.rs", """#pragma version(1)
            #pragma rs java_package_name(a)
            static float twice(float x) {
                float sum = x + x;
                return sum;
            }
            float RS_KERNEL root(float in) {
                float first = twice(in);
                return twice(first);
            }""")
        self.converse("s.rs --in in=x.npy --out return=out.npy --invocation 700", """
            print in + in => in + in = 1400
            step => twice (x=700) at s.rs:4 / 4|
            backtrace => #0  twice (x=700) at s.rs:4 / #1  root (in=700) at s.rs:8
            next => 5|
            info locals => float sum = 1400
            break twice => Breakpoint 1: twice at s.rs:4
            continue => Breakpoint 1, in invocation (700, 0, 0) / twice (x=1400) at s.rs:4 / 4|
            reverse-finish => root (in=700) at s.rs:9 / 9|
            reverse-continue => Breakpoint 1, ... twice (x=700) ...
        """)

    def test_stops_on_lines_that_compute_nothing(self) -> None:
        self.example("x.npy")
        self.write("s.rs", """#pragma version(1)
            #pragma rs java_package_name(a)
            static void nothing() {
            }
            static float same(float x) {
                return x;
            }
            float RS_KERNEL root(float in) {
                nothing();
                return same(in);
            }""")
        self.converse("s.rs --in in=x.npy --out return=out.npy --invocation 7", """
            ^ => ... root (in=7) at s.rs:9 / 9|
            step => nothing () at s.rs:4 / 4|
            step => root (in=7) at s.rs:10 / 10|
            break same => Breakpoint 1: same at s.rs:6
            continue => Breakpoint 1, ... same (x=7) at s.rs:6 / 6|
        """)

    def test_a_reduction_shows_its_accumulator(self) -> None:
        self.example("range.rs", "x.npy")
        self.converse("range.rs --in value=x.npy --out return=-", """
            tbreak 19 if value == 5.0
            continue => Breakpoint 1, ... take (range=0, value=5) at range.rs:19 / 19|
            print range->least <= value => ... = true
            tbreak join => Temporary breakpoint 2: join at range.rs:23
            continue => Breakpoint 2, ... 23|
            until finish
            print *range => *range = {least = 0, most = 999}
            continue => 0 999 / The program has ended.
        """)

    def test_an_invokable_launches_kernels(self) -> None:
        self.example("normalize.rs", "x.npy")
        self.converse("normalize.rs --in from=x.npy --invoke 'normalise(from, to)' --out to=out.npy --out peak=-", """
            next => 20|
            step => ...measure (value=0) at normalize.rs:11 / 11|
            until 21
            print peak => peak = 999
            break apply if value == 500.0
            continue => Breakpoint 1, in invocation (500, 0, 0) / ...
            watch scale
            reverse-continue => Watchpoint 2, ... scale changes from 0 to 0.001001001 at normalize.rs:21 / ...
            delete
            next => 22|
            next => 23|
            continue => 999 / The program has ended.
        """)


class JobTest(DebuggerTest):
    def test_runs_back_to_a_write_in_an_earlier_dispatch_under_another_name(self) -> None:
        self.converse("stages.amber", """
            until 19
            print twice(mine) => twice(mine) = 20
            watch values[3]
            reverse-continue => Watchpoint 1, in invocation (3, 0, 0) / values[3] changes from 0 to 13 at ...:8 / ...8|
            print data => data = [10, 11, 0, 0]
            reverse-continue => No more history: ... 7|
            continue => Watchpoint 1, ...
            continue => stages.amber: 2 dispatches run, 1 expectation met / The program has ended.
        """)

    def test_runs_back_from_the_end(self) -> None:
        self.converse("stages.amber", """
            watch data[3]
            disable
            continue => ... / The program has ended.
            reverse-continue => No more history: ... 7|
            continue => ... / The program has ended.
            enable
            reverse-continue => Watchpoint 1, in invocation (3, 0, 0) / data[3] changes from 0 to 13 at ...:8 / ...8|
            delete
            continue => stages.amber: 2 dispatches run, 1 expectation met / The program has ended.
        """)

    def test_follows_vertices_and_pixels(self) -> None:
        self.converse("triangle.amber --vertex 1", """
            ^ => At the start of vertex 1 / ... 6|
            next 3
            print gl_Position => gl_Position = (3, -1, 0, 1)
            pixel 100,90 => In pixel (100, 90) / main () at triangle.amber:16 / 16|
            next 2 => 18|
            print slope * 256.0 => ... = 1
            pixel 3,0 => In pixel (3, 0) / it never reaches line 18 / ...
            vertex 2 => In vertex 2 / main () at triangle.amber:6 / 6|
            pixel 500,500 => note: pixel (500, 500) never runs / In vertex 2 / ...
        """)

    def test_runs_back_through_the_batches_of_a_draw(self) -> None:
        self.converse("triangle.amber", """
            break 18 if gl_FragCoord.xy == vec2(3.5) || gl_FragCoord.xy == vec2(120.5)
            continue => Breakpoint 1, in pixel (3, 3) ...
            continue => Breakpoint 1, in pixel (120, 120) ...
            reverse-continue => Breakpoint 1, in pixel (3, 3) ...
        """)

    def test_starts_in_the_main_image_of_shadertoy(self) -> None:
        self.write("s.frag", "void mainImage(out vec4 c, vec2 p) {\nvec2 uv = p / iResolution.xy;\nc = uv.xyxy;\n}\n")
        self.converse("s.frag --size 8,8 --pixel 3,5 --out color=out.png", """
            ^ => At the start of pixel (3, 5) / mainImage (c=(0, 0, 0, 0), p=(3.5, 5.5)) at s.frag:2 / 2|
            until 3
            print uv * iResolution.xy => ... = (3.5, 5.5)
        """)

    def test_follows_addresses_and_arrays_of_descriptors(self) -> None:
        self.example("x.npy")
        self.shader("""#extension GL_EXT_buffer_reference : require
            layout(buffer_reference, std430) buffer Node { float value; float rest[]; };
            layout(binding = 0) buffer Root { Node node; };
            layout(binding = 1) buffer Many { float v[]; } many[2];
            void main() {
                Node first = node;
                first.value += 7.0;
                many[1].v[1] = first.value;
            }""", "local_size_x = 1")
        self.converse("s.comp --groups 1 --in node=x.npy --out many[0].v=-:2 --out many[1].v=-:2", """
            next
            print first => first = 0x... -> {value = 0, rest = [1, 2, ...]}
            watch first.value
            watch many[1].v
            continue => Watchpoint 1, ... first.value changes from 0 to 7 at s.comp:9 / ...
            continue => Watchpoint 2, ... many[1].v[1] changes from 0 to 7 at s.comp:10 / ...
            run => Watchpoint 1, ...
        """)
