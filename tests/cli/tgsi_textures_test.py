"""TGSI's textures and images in compute programs, with results worked out from the documented semantics."""

import numpy as np

from modelled import ModelTest
from tgsi import Array, TgsiTest, f32, i32

# Four texels wide and two high. That at (x, y) is (n, n + 100, n + 200, n + 300), for n = x + 10 y.
PLANE = (np.arange(4)[:, None] + np.array([0, 10])[:, None, None] + np.arange(0, 400, 100)).astype(np.float32)
# Its one channel is n / 16.
DEPTHS = PLANE[..., 0] / 16


def texel(n: float) -> Array:
    return f32(n, n + 100, n + 200, n + 300)


def lookup(declarations: str, code: str) -> str:
    """TEMP[1] to TEMP[3] are loaded, and TEMP[0] is stored in the place of the first."""
    return f"""COMP  DCL BUFFER[0]  DCL TEMP[0..3]  DCL ADDR[0]  {declarations}
        IMM[0] INT32 {{0, 16, 32, 0}}  IMM[1] INT32 {{1, -1, 0, 2}}
        LOAD TEMP[1], BUFFER[0], IMM[0].xxxx  LOAD TEMP[2], BUFFER[0], IMM[0].yyyy  LOAD TEMP[3], BUFFER[0], IMM[0].zzzz
        {code}
        STORE BUFFER[0], IMM[0].xxxx, TEMP[0]
        END"""


class Lookups(TgsiTest):
    def check_lookups(self, declarations: str, flags: str, cases: list[tuple[str, list[Array], Array]]) -> None:
        for code, sources, expected in cases:
            data = np.zeros((3, 4), np.uint32)
            data[: len(sources)] = [source.view(np.uint32) for source in sources]
            for device, words in self.results(lookup(declarations, code), data.ravel(), f"--groups 1 {flags}"):
                with self.subTest(code, device=device):
                    self.assert_same(words[:4], expected, code)

    def test_a_plane(self) -> None:
        np.save(self.folder / "t.npy", PLANE)
        at = f32(0.375, 0.75, 0, 0)
        between = f32(0.5, 0.5, 0, 0)
        right = i32(1, 0, 0, 0)
        self.check_lookups(
            "DCL SAMP[1]",
            "--in SAMP1=t.npy",
            [
                ("TEX TEMP[0], TEMP[1], SAMP[1], 2D", [between], texel(6.5)),
                ("TEX TEMP[0], TEMP[1], SAMP[1], 2D, IMM[1].xyz", [at], texel(2)),
                ("TEX TEMP[0], TEMP[1], SAMP[1], RECT", [f32(2.5, 1.5, 0, 0)], texel(12)),
                ("TEX_LZ TEMP[0], TEMP[1], SAMP[1], 2D", [at], texel(11)),
                ("TXP TEMP[0], TEMP[1], SAMP[1], 2D", [f32(1.5, 3, 0, 4)], texel(11)),
                ("TXF TEMP[0], TEMP[1], SAMP[1], 2D, IMM[1].xyz", [i32(2, 1, 0, 0)], texel(3)),
                ("TXF_LZ TEMP[0], TEMP[1], SAMP[1], 2D", [i32(2, 1, 0, 5)], texel(12)),
                ("TG4 TEMP[0], TEMP[1], IMM[1].wwww, SAMP[1], 2D", [between], f32(211, 212, 202, 201)),
                ("TG4 TEMP[0], TEMP[1], IMM[0], SAMP[1], 2D, TEMP[2].xyz", [between, right], f32(12, 13, 3, 2)),
                ("TXQ TEMP[0], TEMP[1], SAMP[1], 2D", [i32(0, 0, 0, 0)], i32(4, 2, 0, 1)),
                ("TXQS TEMP[0].x, SAMP[1], 2D  TXQ TEMP[0].y, IMM[0], SAMP[1], 2D", [at], i32(1, 2, 0, 0)),
                ("UARL ADDR[0], TEMP[2]  TEX TEMP[0], TEMP[1], SAMP[ADDR[0].x], 2D", [at, i32(1, 0, 0, 0)], texel(11)),
            ],
        )

    def test_other_targets(self) -> None:
        layers = np.stack([PLANE, PLANE + 1000])
        faces = np.arange(12, dtype=np.float32).reshape(12, 1, 1, 1) + texel(0)
        cases = [
            ("1D", "TEX", PLANE[0], f32(0.625, 0, 0, 0), texel(2)),
            ("1D_ARRAY", "TEX", PLANE, f32(0.625, 1, 0, 0), texel(12)),
            ("2D_ARRAY", "TEX", layers, f32(0.625, 0.25, 1, 0), texel(1002)),
            ("3D", "TEX", layers, f32(0.625, 0.25, 0.5, 0), texel(502)),
            ("CUBE", "TEX", faces[:6], f32(0, -1, 0, 0), texel(3)),
            ("CUBEARRAY", "TEX", faces, f32(0, -1, 0, 1), texel(9)),
            ("BUFFER", "TXF", PLANE[0], i32(3, 0, 0, 0), texel(3)),
            ("2D_ARRAY", "TXF", layers, i32(3, 1, 1, 0), texel(1013)),
            ("2D_ARRAY", "TXQ", layers, i32(0, 0, 0, 0), i32(4, 2, 2, 1)),
        ]
        for target, opcode, texels, at, expected in cases:
            np.save(self.folder / "t.npy", texels)
            code = f"{opcode} TEMP[0], TEMP[1], SAMP[0], {target}"
            self.check_lookups("DCL SAMP[0]", "--in SAMP0=t.npy", [(code, [at], expected)])

    def test_a_view_gives_the_type_of_the_texels(self) -> None:
        np.save(self.folder / "t.npy", -PLANE.astype(np.int32))
        case = ("TXF TEMP[0], TEMP[1], SAMP[0], 2D", [i32(1, 1, 0, 0)], i32(-11, -111, -211, -311))
        self.check_lookups("DCL SAMP[0]  DCL SVIEW[0], 2D, SINT, SINT, SINT, SINT", "--in SAMP0=t.npy", [case])

    def test_the_shadow_reference_follows_the_coordinates(self) -> None:
        lit, dark = f32(1, 1, 1, 1), f32(0, 0, 0, 1)
        cubes = np.full((6, 1, 1), 0.5, np.float32)
        cases = [
            ("TEX", "SHADOW1D", DEPTHS[1], [f32(0.375, 0.9, 0.6, 0.9)], lit),
            ("TEX", "SHADOW2D", DEPTHS, [f32(0.375, 0.75, 0.7, 0)], dark),
            ("TXP", "SHADOW2D", DEPTHS, [f32(0.75, 1.5, 1.2, 2)], lit),
            ("TEX", "SHADOW2D_ARRAY", DEPTHS[None], [f32(0.375, 0.75, 0, 0.7)], dark),
            ("TEX2", "SHADOWCUBEARRAY", cubes, [f32(1, 0, 0, 0), f32(0.6, 0, 0, 0)], dark),
            ("TXL2", "SHADOWCUBEARRAY", cubes, [f32(1, 0, 0, 0), f32(0, 0.6, 0, 0)], dark),
            ("TG4", "SHADOW2D", DEPTHS, [f32(0.5, 0.5, 0.7, 0), f32(0, 0, 0, 0)], f32(0, 1, 0, 0)),
        ]
        for opcode, target, depths, sources, expected in cases:
            np.save(self.folder / "t.npy", depths)
            code = f"{opcode} TEMP[0], TEMP[1]{', TEMP[2]' * (len(sources) - 1)}, SAMP[0], {target}"
            self.check_lookups("DCL SAMP[0]", "--in SAMP0=t.npy", [(code, sources, expected)])

    def test_a_view_and_a_sampler_apart(self) -> None:
        np.save(self.folder / "t.npy", PLANE)
        at = f32(0.375, 0.75, 0, 0)
        self.check_lookups(
            "DCL SAMP[0]  DCL SVIEW[2], 2D, FLOAT",
            "--in SVIEW2=t.npy",
            [
                ("SAMPLE TEMP[0], TEMP[1], SVIEW[2].wzyx, SAMP[0]", [at], f32(311, 211, 111, 11)),
                ("SAMPLE_I TEMP[0], TEMP[1], SVIEW[2]", [i32(3, 1, 0, 0)], texel(13)),
                ("SAMPLE_I_MS TEMP[0], TEMP[1], SVIEW[2], IMM[0]", [i32(3, 1, 0, 7)], texel(13)),
                ("GATHER4 TEMP[0], TEMP[1], SVIEW[2], SAMP[0]", [f32(0.5, 0.5, 0, 0)], f32(11, 12, 2, 1)),
                ("SVIEWINFO TEMP[0], IMM[0], SVIEW[2]", [at], i32(4, 2, 0, 1)),
                ("SAMPLE_INFO TEMP[0], SVIEW[2]", [at], i32(1, 0, 0, 0)),
            ],
        )
        np.save(self.folder / "t.npy", DEPTHS)
        self.check_lookups(
            "DCL SAMP[0]  DCL SVIEW[2], SHADOW2D, FLOAT",
            "--in SVIEW2=t.npy --set SAMP0=less",
            [
                ("SAMPLE_C TEMP[0], TEMP[1], SVIEW[2], SAMP[0], TEMP[2]", [at, f32(0.6, 1, 1, 1)], f32(1, 1, 1, 1)),
                ("SAMPLE_C_LZ TEMP[0], TEMP[1], SVIEW[2], SAMP[0], TEMP[2]", [at, f32(0.7, 0, 0, 0)], f32(0, 0, 0, 1)),
            ],
        )

    def test_an_image(self) -> None:
        np.save(self.folder / "t.npy", PLANE)
        extras = "2D, PIPE_FORMAT_R32G32B32A32_FLOAT"
        read = f"LOAD TEMP[0], IMAGE[1], TEMP[1], {extras}"
        self.check_lookups(
            f"DCL IMAGE[1], {extras}, WR",
            "--in IMAGE1=t.npy",
            [
                (read, [i32(3, 1, 0, 0)], texel(13)),
                (read, [i32(4, 1, 0, 0)], f32(0, 0, 0, 0)),
                (f"STORE IMAGE[1], TEMP[1], -TEMP[2], {extras}  {read}", [i32(3, 1, 0, 0), texel(7)], -texel(7)),
                (f"RESQ TEMP[0].xy, IMAGE[1], {extras}", [texel(0)], i32(4, 2, 0, 0)),
            ],
        )


class Levels(ModelTest):
    def test_a_level_a_bias_or_gradients_choose_the_mip_level(self) -> None:
        """The first level is all 8, and the second all 0. With no derivatives, a bias counts from the first."""
        combined = "BIND BUFFER image AS combined_image_sampler SAMPLER near DESCRIPTOR_SET 2 BINDING 0"
        apart = "BIND BUFFER image AS sampled_image DESCRIPTOR_SET 4 BINDING 0\n"
        apart += "BIND SAMPLER near DESCRIPTOR_SET 2 BINDING 0"
        # In each, # is 0 and then 1.
        forms = {
            "TXL": "IMM[1].xxx#, SAMP[0], 2D",
            "TXB": "IMM[1].xxx#, SAMP[0], 2D",
            "TXL2": "IMM[1].xxxx, IMM[1].#xxx, SAMP[0], 2D",
            "TXB2": "IMM[1].xxxx, IMM[1].#xxx, SAMP[0], 2D",
            "TXD": "IMM[1].xxxx, IMM[1].#xxx, IMM[1].x#xx, SAMP[0], 2D",
            "TXF": "IMM[2].xxx#, SAMP[0], 2D",
            "SAMPLE_L": "IMM[1].xxxx, SVIEW[0], SAMP[0], IMM[1].#xxx",
            "SAMPLE_B": "IMM[1].xxxx, SVIEW[0], SAMP[0], IMM[1].#xxx",
            "SAMPLE_D": "IMM[1].xxxx, SVIEW[0], SAMP[0], IMM[1].#xxx, IMM[1].x#xx",
        }
        jobs = {
            opcode: f"""SHADER compute s TGSI
                COMP  DCL BUFFER[0]  DCL SAMP[0]  DCL SVIEW[0], 2D, FLOAT  DCL TEMP[0..1]
                IMM UINT32 {{0, 4}}  IMM FLT32 {{0, 1}}  IMM UINT32 {{0, 1}}
                {opcode} TEMP[0], {operands.replace("#", "x")}
                {opcode} TEMP[1], {operands.replace("#", "y")}
                STORE BUFFER[0].x, IMM[0].xxxx, TEMP[0]  STORE BUFFER[0].x, IMM[0].yyyy, TEMP[1]
                END\nEND
                BUFFER v DATA_TYPE float DATA 5 5 END
                IMAGE image FORMAT R32_SFLOAT MIP_LEVELS 2 DIM_2D WIDTH 2 HEIGHT 2 FILL 8
                SAMPLER near MAX_LOD 4
                PIPELINE compute p
                ATTACH s
                BIND BUFFER v AS storage DESCRIPTOR_SET 0 BINDING 0
                {apart if opcode.startswith("SAMPLE") else combined}
                END
                RUN p 1 1 1
                EXPECT v IDX 0 EQ 8 0
                """
            for opcode, operands in forms.items()
        }
        self.check(jobs)
