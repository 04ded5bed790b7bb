"""What only the shaders of a draw can do, against the Vulkan specification and those of the extensions."""

import numpy as np

from modelled import words
from raster_test import (
    ADD, DRAW, HEIGHT, RGBA, VERTEX, WIDTH, Array, DrawTest, buffer, covered, expect, scene, shader, to_clip,
    weights_over_w)

Y, X = np.mgrid[:HEIGHT, :WIDTH]
CORNERS = np.array([[1.25, 0.75], [30.5, 4], [9, 15.75]])
INSIDE = covered(CORNERS)
CLIP = to_clip(CORNERS, 0.5, np.array([1, 4, 0.5]))
OVER_W = weights_over_w(CLIP)
SMOOTH, LINEAR = OVER_W / OVER_W.sum(-1, keepdims=True), OVER_W * CLIP[:, 3]
VALUES = np.array([[1, -2, 3.5, 4], [50, 60, 70, 80], [0.25, 1e6, -9, 0]])
MARKS = "layout(binding = 0) buffer Marks { uint total; uint marks[]; };"
MARK = "atomicAdd(total, 1u); marks[int(p.y) * 32 + int(p.x)] += 1u;"
DEMOTE = "EXT_demote_to_helper_invocation"
SUBGROUPS = " ".join(f"KHR_shader_subgroup_{name}" for name in ("arithmetic", "ballot", "vote", "quad"))
AMD = "AMD_shader_explicit_vertex_parameter"
BARYCENTRIC = "EXT_fragment_shader_barycentric"
# Gives the first number of each vertex, and the weight of the first vertex.
KHR_SHADER = """SHADER fragment fragment_shader SPIRV-ASM
OpCapability Shader
OpCapability FragmentBarycentricKHR
OpExtension "SPV_KHR_fragment_shader_barycentric"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %value %weights %color
OpExecutionMode %main OriginUpperLeft
OpDecorate %value Location 0
OpDecorate %value PerVertexKHR
OpDecorate %weights BuiltIn BaryCoordKHR
OpDecorate %color Location 0
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%three = OpConstant %uint 3
%float = OpTypeFloat 32
%vec3 = OpTypeVector %float 3
%vec4 = OpTypeVector %float 4
%vertices = OpTypeArray %vec4 %three
%in_vertices = OpTypePointer Input %vertices
%in_vec3 = OpTypePointer Input %vec3
%out_vec4 = OpTypePointer Output %vec4
%value = OpVariable %in_vertices Input
%weights = OpVariable %in_vec3 Input
%color = OpVariable %out_vec4 Output
%main = OpFunction %void None %action
%start = OpLabel
%all_values = OpLoad %vertices %value
%all_weights = OpLoad %vec3 %weights
%first = OpCompositeExtract %float %all_values 0 0
%second = OpCompositeExtract %float %all_values 1 0
%third = OpCompositeExtract %float %all_values 2 0
%weight = OpCompositeExtract %float %all_weights 0
%result = OpCompositeConstruct %vec4 %first %second %third %weight
OpStore %color %result
OpReturn
OpFunctionEnd
END
"""


def fragment(body: str, declarations: str = "", extensions: str = "") -> str:
    return shader("fragment", f"{declarations}\nlayout(location = 0) out vec4 color;\n"
                  f"void main() {{ vec2 p = gl_FragCoord.xy; {body} }}", extensions)


def triangle(fragment_shader: str, state: str = "", declarations: str = "") -> str:
    return scene(CLIP, VALUES, state, shaders=shader("vertex", VERTEX) + fragment_shader, declarations=declarations)


def channels(*planes: Array | float, where: Array = INSIDE) -> Array:
    return np.asarray(np.dstack([plane * where for plane in planes]))


def marking(body: str, marked: Array, declarations: str = "", extensions: str = "", state: str = "",
            before: str = "") -> str:
    """A job in which exactly the `marked` pixels must get to run MARK."""
    return triangle(
        fragment(body, MARKS + declarations, extensions),
        f"BIND BUFFER marks AS storage DESCRIPTOR_SET 0 BINDING 0\n{state}",
        f"BUFFER marks DATA_TYPE uint32 SIZE {1 + marked.size} FILL 0\nBUFFER z FORMAT D32_SFLOAT",
    ) + f"{before}{DRAW}EXPECT marks IDX 0 EQ {marked.sum()} {words(marked.astype(int).ravel())}\n"


class QuadTest(DrawTest):
    def test_derivatives_hold_at_the_edges_of_a_triangle(self) -> None:
        fine = "float f = p.x * p.x * p.y; color = vec4(dFdxFine(f), dFdyFine(f), fwidthFine(-f), 1);"
        across, down = (2 * (X & ~1) + 2) * (Y + 0.5), (X + 0.5) ** 2
        # Coarse derivatives may use either row or column, which agree for a linear function.
        linear = "float f = 3 * p.x - 5 * p.y; color = vec4(dFdx(f), dFdyCoarse(f), fwidth(f), dFdxCoarse(f));"
        varying = SMOOTH @ VALUES[:, 0]
        self.check({
            "fine": triangle(fragment(fine)) + DRAW + expect(channels(across, down, across + down, 1)),
            "linear": triangle(fragment(linear)) + DRAW + expect(channels(3, -5, 8, 3)),
            "varying": triangle(fragment("color = vec4(dFdxFine(value.x), dFdyFine(value.x), 0, 1);",
                                         "layout(location = 0) in vec4 value;")) + DRAW
            + expect(channels(varying[Y, X | 1] - varying[Y, X & ~1], varying[Y | 1, X] - varying[Y & ~1, X], 0, 1),
                     0.002)})

    def test_helpers_run_and_leave_no_trace(self) -> None:
        body = MARK + """float h = float(gl_HelperInvocation);
            color = vec4(h, abs(dFdxFine(h)), abs(dFdyFine(h)), 1);"""
        store = fragment("imageStore(image, ivec2(p), vec4(1)); color = dFdx(p.xyxy);",
                         "layout(binding = 0, r32f) uniform image2D image;")
        self.check({
            "buffer": marking(body, INSIDE) + expect(channels(0, 1.0 - INSIDE[Y, X ^ 1], 1.0 - INSIDE[Y ^ 1, X], 1)),
            "image": triangle(store, "BIND BUFFER image AS storage_image DESCRIPTOR_SET 0 BINDING 0",
                              f"IMAGE image FORMAT R32_SFLOAT DIM_2D WIDTH {WIDTH} HEIGHT {HEIGHT} FILL 0")
            + DRAW + expect(INSIDE * 1.0, name="image")})

    def test_discard_and_demote_end_side_effects_and_demote_keeps_derivatives(self) -> None:
        kept = INSIDE & ((X + Y) % 3 != 0)
        leaves = "if (int(p.x + p.y - 1) % 3 == 0)"
        depth = "BIND BUFFER z AS depth_stencil\nDEPTH\nTEST on\nWRITE on\nCOMPARE_OP always\nEND"
        untouched = expect(np.where(kept, 0.5, 0.75), 1e-6, "z")
        clear = "CLEAR_DEPTH p 0.75\nCLEAR p\n"
        demoting = (f"{leaves} demote; {MARK} float h = float(helperInvocationEXT()); "
                    "color = vec4(dFdxFine(p.x * p.y), dFdyFine(p.x * p.y), abs(dFdxFine(h)), 1);")
        self.check({
            "discard": marking(f"color = vec4(1); {leaves} discard; {MARK}", kept, state=depth, before=clear)
            + expect(channels(1, 1, 1, 1, where=kept)) + untouched,
            "earlier_effects_stay": marking(f"{MARK} {leaves} discard; color = vec4(1);", INSIDE),
            "demote": marking(demoting, kept, extensions=DEMOTE, state=depth, before=clear)
            + expect(channels(Y + 0.5, X + 0.5, 1.0 - kept[Y, X ^ 1], 1, where=kept)) + untouched})

    def test_only_early_tests_keep_a_hidden_fragment_from_its_side_effects(self) -> None:
        state = "BIND BUFFER z AS depth_stencil\nDEPTH\nTEST on\nWRITE on\nCOMPARE_OP less\nEND"
        cases = {"late": ("", INSIDE), "early": ("layout(early_fragment_tests) in;", np.zeros_like(INSIDE))}
        self.check({
            name: marking(MARK + "color = vec4(1);", marked, layout, "", state, "CLEAR_DEPTH p 0.25\nCLEAR p\n")
            + expect(channels(0, 0, 0, 0)) for name, (layout, marked) in cases.items()})

    def test_the_level_of_detail_follows_the_derivatives(self) -> None:
        # Level n of the texture is all n. The coordinates take `step` texels of the first level for each pixel.
        declarations = f"IMAGE levels FORMAT {RGBA} MIP_LEVELS 5 DIM_2D WIDTH 16 HEIGHT 16\nSAMPLER s MAX_LOD 4\n"
        body = """vec2 uv = p / 16; color = vec4(texture(t, uv * step).x, texture(t, uv * step, 1).x,
            texture(t, uv.yx * vec2(0.1, step)).x, textureQueryLod(t, uv * step).y);"""
        jobs = {}
        for lod in (-1, 0, 2, 5):
            job = triangle(
                fragment(body, f"layout(binding = 0) uniform sampler2D t; const float step = {2.0 ** lod};"),
                "BIND BUFFER levels AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 0", declarations)
            job += "SHADER fragment idle GLSL\n#version 450\nvoid main() {}\nEND\n"
            for level in range(5):
                job += (f"PIPELINE graphics fill{level}\nATTACH vertex_shader\nATTACH idle\n"
                        f"FRAMEBUFFER_SIZE {16 >> level} {16 >> level}\nVERTEX_DATA positions LOCATION 0\n"
                        f"VERTEX_DATA values LOCATION 1\nBIND BUFFER levels AS color LOCATION 0 BASE_MIP_LEVEL {level}"
                        f"\nEND\nCLEAR_COLOR fill{level} {51 * level} 0 0 0\nCLEAR fill{level}\n")
            plain, biased = np.clip([lod, lod + 1], 0, 4) / 5
            jobs[f"lod_{lod}"] = job + DRAW + expect(channels(plain, biased, plain, lod), 0.01)
        self.check(jobs)


class SubgroupTest(DrawTest):
    def test_quad_operations_reach_the_neighbouring_pixels(self) -> None:
        body = """float f = floor(p.x) + 100 * floor(p.y); color = vec4(subgroupQuadSwapHorizontal(f),
            subgroupQuadSwapVertical(f), subgroupQuadSwapDiagonal(f), subgroupQuadBroadcast(f, 1));"""
        f = X + 100.0 * Y
        self.check({"quads": triangle(fragment(body, extensions=SUBGROUPS)) + DRAW
                    + expect(channels(f[Y, X ^ 1], f[Y ^ 1, X], f[Y ^ 1, X ^ 1], f[Y & ~1, X | 1]))})

    def test_subgroups_of_either_stage_hand_out_each_slot_once(self) -> None:
        # Which invocations share a subgroup is open, so this is a sum that every grouping must get right.
        allot = """uint count = subgroupAdd(1u), first = 0; if (subgroupElect()) first = atomicAdd(total, count);
            uint slot = subgroupBroadcastFirst(first) + subgroupExclusiveAdd(1u);
            if (subgroupAll(count == subgroupBallotBitCount(subgroupBallot(true)))) atomicAdd(marks[slot], 1u);"""
        first_slots = np.arange(INSIDE.size) < (INSIDE & (X % 3 != 0)).sum()
        in_fragments = f"color = vec4(1); if (!gl_HelperInvocation && int(p.x) % 3 != 0) {{ {allot} }}"
        vertex = shader("vertex", f"""{MARKS} void main() {{ gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1;
            if (gl_VertexIndex % 3 != 0) {{ {allot} }} }}""", SUBGROUPS)
        self.check({
            "fragment": marking(in_fragments, first_slots, extensions=SUBGROUPS),
            "vertex": scene(np.zeros((75, 4)), 0, "BIND BUFFER marks AS storage DESCRIPTOR_SET 0 BINDING 0",
                            shaders=vertex + fragment("color = vec4(1);"),
                            declarations="BUFFER marks DATA_TYPE uint32 SIZE 201 FILL 0")
            + "RUN p DRAW_ARRAY AS POINT_LIST INSTANCE_COUNT 2\n"
            + f"EXPECT marks IDX 0 EQ 100 {words([1] * 100 + [0] * 100)}\n"})


class ExplicitVertexTest(DrawTest):
    def amd_cases(self) -> dict[str, tuple[str, str]]:
        """Each is a fragment shader and what to expect of it. I and J weigh the second and the third vertex."""
        explicit = "layout(location = 0) __explicitInterpAMD in vec4 value;"
        cases = {"vertices": (fragment(
            "color = vec4(interpolateAtVertexAMD(value, 0).x, interpolateAtVertexAMD(value, 1).y, "
            "interpolateAtVertexAMD(value, 2).zy);", explicit, AMD), expect(channels(1, 60, -9, 1e6)))}
        # With one sample, the centre, the centroid and the sample coincide.
        for place in ("", "Centroid", "Sample"):
            body = f"color = vec4(gl_BaryCoordSmooth{place}AMD, gl_BaryCoordNoPersp{place}AMD);"
            cases[f"weights{place}"] = fragment(body, extensions=AMD), expect(
                channels(SMOOTH[..., 1], SMOOTH[..., 2], LINEAR[..., 1], LINEAR[..., 2]), 1e-4)
        cases["pull_model"] = fragment("color = vec4(gl_BaryCoordPullModelAMD, 1);", extensions=AMD), expect(
            channels(OVER_W.sum(-1), OVER_W[..., 1], OVER_W[..., 2], 1), 1e-4)
        return cases

    def test_amd_vertices_and_weights(self) -> None:
        self.check({name: triangle(code) + DRAW + wanted for name, (code, wanted) in self.amd_cases().items()})

    def test_lowered_amd_modules_use_the_khr_extension_and_draw_the_same(self) -> None:
        jobs = {}
        for name, (code, wanted) in self.amd_cases().items():
            self.write("amd.frag", code.split("\n", 1)[1].removesuffix("END\n"))
            text = self.output_of("opt amd.frag --target-env vulkan1.3 --pass lower-amd -o -")
            self.assertIn('OpExtension "SPV_KHR_fragment_shader_barycentric"', text)
            self.assertNotRegex(text, r"SPV_AMD|ExplicitInterpAMD|BuiltIn \w+AMD")
            # A job validates its assembly.
            jobs[name] = triangle(f"SHADER fragment fragment_shader SPIRV-ASM TARGET_ENV vulkan1.3\n{text}END\n")
            jobs[name] += DRAW + wanted
        self.check(jobs)

    def test_khr_vertices_and_weights(self) -> None:
        self.check({
            name: triangle(KHR_SHADER.replace("BaryCoordKHR", name)) + DRAW
            + expect(channels(*VALUES[:, 0], weights[..., 0]), 1e-4)
            for name, weights in (("BaryCoordKHR", SMOOTH), ("BaryCoordNoPerspKHR", LINEAR))})

    def test_khr_vertices_and_weights_in_glsl(self) -> None:
        by_column = VALUES[X % 3] * INSIDE[..., None]
        cases = {
            "smooth": ("vec4(gl_BaryCoordEXT, 1)", "", channels(*SMOOTH.transpose(2, 0, 1), 1)),
            "linear": ("vec4(gl_BaryCoordNoPerspEXT, 1)", "", channels(*LINEAR.transpose(2, 0, 1), 1)),
            "array": ("value[int(p.x) % value.length()]", "vec4 value[]", by_column),
            "block": ("corners[int(p.x) % 3].value", "Corner { vec4 value; } corners[]", by_column)}
        self.check({
            name: triangle(fragment(f"color = {color};", own and f"layout(location = 0) pervertexEXT in {own};",
                                    BARYCENTRIC)) + DRAW + expect(picture, 1e-4)
            for name, (color, own, picture) in cases.items()})

    def test_a_per_vertex_input_is_an_array_that_takes_the_locations_of_one_element(self) -> None:
        head = f"#version 460\n#extension GL_{BARYCENTRIC} : require\nvoid main() {{}}\nlayout(location = 0) "
        self.write("good.frag", head + "pervertexEXT in ivec2 a[3]; layout(location = 1) in vec2 b;")
        self.assertIn("PerVertexKHR", self.output_of("opt good.frag -o -"))
        for bad in ("pervertexEXT in vec2 a;", "pervertexEXT in vec2 a[4];", "pervertexEXT centroid in vec2 a[];",
                    "in Block { pervertexEXT vec2 a[3]; };", "pervertexEXT out vec2 a[3];"):
            with self.subTest(bad):
                self.write("bad.frag", head + bad)
                self.assertRegex(self.error_of("opt bad.frag -o -"), r"^bad.frag:4:\d+: error: .*pervertexEXT")

    def test_khr_vertices_of_strips_and_fans_come_in_the_order_of_the_specification(self) -> None:
        shaders = shader("vertex", VERTEX) + KHR_SHADER
        cases = {"STRIP": ([[0, 0], [0, 16], [15, 0], [17, 16], [32, 0]], [[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
                 "FAN": ([[0, 0], [0, 16], [17, 16], [32, 9], [32, 0]], [[1, 2, 0], [2, 3, 0], [3, 4, 0]])}
        jobs = {}
        for name, (corners, triangles) in cases.items():
            picture = np.zeros((HEIGHT, WIDTH, 4))
            for each in triangles:
                own = np.array(corners)[each]
                picture += channels(*each, weights_over_w(to_clip(own))[..., 0], where=covered(own))
            jobs[name] = (scene(to_clip(corners), np.arange(5), ADD, shaders=shaders)
                          + f"RUN p DRAW_ARRAY AS TRIANGLE_{name}\n" + expect(picture, 1e-4))
        self.check(jobs)

    def test_an_explicit_input_is_read_only_at_a_constant_vertex(self) -> None:
        for value in ("value", "interpolateAtVertexAMD(value, 3)", "interpolateAtVertexAMD(value, uint(p.x))"):
            with self.subTest(value):
                code = fragment(f"color = {value};", "layout(location = 0) __explicitInterpAMD in vec4 value;", AMD)
                self.write("bad.amber", "#!amber\n" + code + shader("vertex", VERTEX))
                self.assertRegex(self.error_of("run bad.amber"), r"^bad.amber:7:\d+: error: .*(?i:vertex)")


class TgsiTest(DrawTest):
    VERTEX = """SHADER vertex vertex_shader TGSI
        VERT
        DCL IN[0..1]
        DCL OUT[0], POSITION
        DCL OUT[1], GENERIC[0]
        DCL OUT[2], GENERIC[20]
        DCL OUT[3], COLOR
        DCL CONST[0][0]
          0: MOV OUT[0], IN[0]
          1: MUL OUT[1], IN[1], CONST[0][0]
          2: MOV OUT[2], IN[1]
          3: MOV OUT[3], IN[1].wzyx
          4: END\nEND\n"""

    def job_with(self, fragment_program: str) -> str:
        shaders = f"{self.VERTEX}SHADER fragment fragment_shader TGSI\nFRAG\n{fragment_program}\n  END\nEND\n"
        return scene(CLIP, VALUES, "BIND BUFFER scale AS uniform DESCRIPTOR_SET 1 BINDING 0", shaders=shaders,
                     declarations=buffer("scale", "vec4<float>", [2, 1, 1, 1])) + DRAW

    def test_varyings_match_by_semantic_and_a_kill_drops_pixels(self) -> None:
        job = self.job_with("""
            DCL IN[0], COLOR, CONSTANT
            DCL IN[1], GENERIC[20], LINEAR
            DCL IN[2], GENERIC[0], PERSPECTIVE
            DCL IN[3], POSITION, LINEAR
            DCL OUT[0], COLOR
            DCL TEMP[0]
            IMM[0] FLT32 {-12.0, 0.0, 0.0, 0.0}
            MUL TEMP[0].y, IN[3].xxxx, IN[3].yyyy
            DDX_FINE OUT[0].w, TEMP[0].yyyy
            ADD TEMP[0].x, IN[3].xxxx, IMM[0].xxxx
            KILL_IF TEMP[0].xxxx
            MOV OUT[0].x, IN[2].xxxx
            MOV OUT[0].y, IN[1].zzzz
            MOV OUT[0].z, IN[0].xxxx""")
        wanted = channels(2 * SMOOTH @ VALUES[:, 0], LINEAR @ VALUES[:, 2], 4, Y + 0.5, where=INSIDE & (X >= 12))
        self.check({"varyings": job + expect(wanted, 0.002)})

    def test_the_origin_may_be_the_lower_left_corner(self) -> None:
        program = "DCL IN[0], POSITION, LINEAR\nDCL OUT[0], COLOR\nMOV OUT[0], IN[0].xyxy"
        y = HEIGHT - 0.5 - Y
        self.check({"lower_left": self.job_with("PROPERTY FS_COORD_ORIGIN LOWER_LEFT\n" + program)
                    + expect(channels(X + 0.5, y, X + 0.5, y))})
