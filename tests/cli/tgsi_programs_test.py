"""TGSI's control flow, register files, memory and subgroups, with results worked out from the documented semantics."""

import numpy as np

from modelled import ModelTest
from tgsi import ALL, TgsiTest, f32, i32

NUMBERS = "IMM[0] UINT32 {0, 1, 2, 3}  IMM[1] UINT32 {4, 8, 16, 100}"


def for_each_word(count: int, code: str, declarations: str = "", subroutines: str = "") -> str:
    """Thread n has word n in TEMP[0].x, and TEMP[1].x replaces it. The first instruction of `code` is number 2."""
    return f"""COMP
        PROPERTY CS_FIXED_BLOCK_WIDTH {count}
        DCL SV[0], THREAD_ID  DCL BUFFER[0]  DCL TEMP[0..3]  DCL ADDR[0..1]
        {NUMBERS}
        {declarations}
        SHL TEMP[3].x, SV[0], IMM[0].zzzz
        LOAD TEMP[0].x, BUFFER[0], TEMP[3]
        {code}
        STORE BUFFER[0].x, TEMP[3], TEMP[1]
        END
        {subroutines}"""


class ControlFlow(TgsiTest):
    def test_if_tests_a_float_and_uif_its_bits(self) -> None:
        code = "{} TEMP[0].xxxx :9  MOV TEMP[1], IMM[0].yyyy  ELSE  MOV TEMP[1], IMM[0].zzzz  ENDIF"
        data = f32(0, -0.0, 0.5, np.nan)
        self.check(for_each_word(4, code.format("IF")), data, i32(2, 2, 1, 1))
        self.check(for_each_word(4, code.format("UIF")), data, i32(2, 1, 1, 1))

    def test_a_loop_adds_the_even_numbers_up_to_each_word(self) -> None:
        code = """BGNLOOP :0
              USGE TEMP[2].y, TEMP[2].xxxx, TEMP[0].xxxx
              UIF TEMP[2].yyyy  BRK  ENDIF
              UADD TEMP[2].x, TEMP[2], IMM[0].yyyy
              AND TEMP[2].y, TEMP[2].xxxx, IMM[0].yyyy
              UIF TEMP[2].yyyy  CONT  MOV TEMP[1], IMM[1]  ENDIF
              UADD TEMP[1].x, TEMP[1], TEMP[2]
            ENDLOOP :0"""
        self.check(for_each_word(4, code), i32(0, 3, 4, 10), i32(0, 2, 6, 30))

    def test_cases_fall_through_a_default_in_their_midst(self) -> None:
        code = """SWITCH TEMP[0].xxxx
            CASE IMM[0].xxxx  UADD TEMP[1], TEMP[1], IMM[0].yyyy
            DEFAULT           UADD TEMP[1], TEMP[1], IMM[0].zzzz
            CASE IMM[0].yyyy  UADD TEMP[1], TEMP[1], IMM[1].xxxx  BRK
            CASE IMM[0].zzzz
            CASE -IMM[0].wwww UADD TEMP[1], TEMP[1], IMM[1].yyyy
            ENDSWITCH"""
        self.check(for_each_word(5, code), i32(0, 1, 2, -3, 9), i32(7, 4, 8, 8, 6))

    def test_in_a_loop_brk_leaves_a_switch_and_cont_goes_round(self) -> None:
        code = """BGNLOOP
              UADD TEMP[0].x, TEMP[0], IMM[0].yyyy
              SWITCH TEMP[0].xxxx  CASE IMM[0].yyyy  CONT  CASE IMM[0].zzzz  CONT  DEFAULT  BRK  ENDSWITCH
              MOV TEMP[1], TEMP[0]
              BRK
            ENDLOOP"""
        self.check(for_each_word(3, code), i32(0, 1, 7), i32(3, 3, 8))

    def test_subroutines_share_registers_and_return_early(self) -> None:
        subroutines = """6: BGNSUB  UIF TEMP[0].xxxx  CAL :13  RET  ENDIF  MOV TEMP[1], IMM[1].wwww  ENDSUB
            13: BGNSUB  UADD TEMP[1], TEMP[1], TEMP[0]  ENDSUB"""
        self.check(for_each_word(3, "CAL :6  CAL :13", "", subroutines), i32(0, 1, 7), i32(100, 2, 14))

    def test_ret_in_main_ends_the_program(self) -> None:
        self.check(for_each_word(2, "UIF TEMP[0].xxxx  RET  ENDIF  MOV TEMP[1], IMM[1]"), i32(0, 9), i32(4, 9))


class Registers(TgsiTest):
    INDEX = "UARL ADDR[0].y, TEMP[0].xxxx "

    def test_an_index_counts_from_the_start_of_the_file(self) -> None:
        code = """MOV TEMP[4], IMM[1].xxxx  MOV TEMP[5], IMM[1].yyyy  MOV TEMP[ADDR[0].y+5]{0}.x, IMM[1].wwww
            UADD TEMP[1], TEMP[ADDR[0].y+4]{0}, TEMP[6]"""
        for array in ["(7)", ""]:
            text = for_each_word(3, self.INDEX + code.format(array), "DCL TEMP[4..6], ARRAY(7), LOCAL")
            self.check(text, i32(0, 1, 1000), i32(4, 108, 0))

    def test_immediates_can_be_indexed(self) -> None:
        code = self.INDEX + "MOV TEMP[1], IMM[ ADDR[0].y - 1 ].wwww"
        self.check(for_each_word(4, code), i32(1, 2, 3, 0), i32(3, 100, 0, 0))

    def test_constants_have_a_buffer_and_read_zero_past_it(self) -> None:
        declarations = "DCL CONST[0..1]  DCL CONST[3][0]"
        flags = "--groups 1 --set CONST0=1,2,3,4,5,6,7,8 --set CONST3=10,20,30,40"
        code = self.INDEX + "ADD TEMP[1], CONST[ADDR[0].y].yyyy, CONST[3][0].zzzz"
        self.check(for_each_word(3, code, declarations), i32(0, 1, -5), f32(32, 36, 30), flags)
        code = self.INDEX + "MOV TEMP[1], CONST[ADDR[0].y][0].wwww"
        self.check(for_each_word(3, code, declarations), i32(0, 3, 2), f32(4, 40, 0), flags)
        code = "LOAD TEMP[1].y, CONSTBUF[0], TEMP[0]  LOAD TEMP[1].x, CONST[3][0], IMM[1]"
        code += " ADD TEMP[1], TEMP[1], TEMP[1].yyyy"
        self.check(for_each_word(3, code, declarations), i32(0, 12, 28), f32(22, 25, 20), flags)

    def test_immediates_of_each_type(self) -> None:
        text = """COMP  DCL BUFFER[0]  IMM UINT32 {0, 16, 32, 48}
            IMM FLT32 { 1.5, 0x3fc00000, -2e1, +inf }  IMM INT32 {-1, 0x10, 3}
            IMM FLT64 {1.0, -2}  IMM INT64 {-2, 4294967296}
            STORE BUFFER[0], IMM[0].xxxx, IMM[1]  STORE BUFFER[0], IMM[0].yyyy, IMM[2]
            STORE BUFFER[0], IMM[0].zzzz, IMM[3]  STORE BUFFER[0], IMM[0].wwww, IMM[4]  END"""
        floats = f32(1.5, 1.5, -20, np.inf).view(np.uint32)
        expected = i32(*floats.tolist(), -1, 16, 3, 0, 0, 0x3FF00000, 0, 0xC0000000, -2, -1, 0, 1)
        self.check(text, np.ones(16, np.uint32), expected)

    def test_system_values(self) -> None:
        text = f"""COMP  PROPERTY CS_FIXED_BLOCK_HEIGHT 2  PROPERTY CS_FIXED_BLOCK_DEPTH 3
            DCL SV[0], THREAD_ID  DCL SV[1], BLOCK_ID  DCL SV[2], BLOCK_SIZE  DCL SV[3], GRID_SIZE
            DCL BUFFER[0]  DCL TEMP[0]  {NUMBERS}  IMM[2] UINT32 {{8, 20, 0, 0}}
            ATOMUADD TEMP[0].x, BUFFER[0], IMM[0].xxxx, SV[0].zzzz
            ATOMUADD TEMP[0].x, BUFFER[0], IMM[1].xxxx, SV[1].xxxx
            STORE BUFFER[0].xyz, IMM[2].xxxx, SV[2]  STORE BUFFER[0].xyz, IMM[2].yyyy, SV[3]  END"""
        self.check(text, np.zeros(8, np.uint32), i32(48, 72, 1, 2, 3, 4, 2, 1), "--groups 4,2")


class Memory(TgsiTest):
    def test_a_channel_lies_four_bytes_after_the_last_whatever_the_mask(self) -> None:
        text = f"""COMP  DCL BUFFER[0]  DCL TEMP[0]  {NUMBERS}
            LOAD TEMP[0].yw, BUFFER[0], IMM[1].xxxx, COHERENT, RESTRICT, VOLATILE
            RESQ TEMP[0].x, BUFFER[0]
            STORE BUFFER[0].xyw, IMM[0].xxxx, TEMP[0]
            LOAD TEMP[0], BUFFER[0], IMM[1].wwww
            STORE BUFFER[0], IMM[1].zzzz, TEMP[0]  END"""
        self.check(text, i32(10, 11, 12, 13, 14), i32(20, 12, 12, 14, 0))

    def test_threads_swap_through_shared_memory(self) -> None:
        code = """STORE MEMORY[0].x, TEMP[3], TEMP[0]
            MEMBAR IMM[1].yyyy  BARRIER
            UADD TEMP[2].x, IMM[2], -TEMP[3]
            LOAD TEMP[1].x, MEMORY[0], TEMP[2]"""
        data = np.arange(200, dtype=np.uint32)
        self.check(for_each_word(200, code, "DCL MEMORY[0], SHARED  IMM[2] UINT32 {796}"), data, data[::-1])

    def test_an_index_chooses_among_buffers(self) -> None:
        np.save(self.folder / "other.npy", i32(50, 60, 70))
        code = "UARL ADDR[1].x, TEMP[0]  LOAD TEMP[1].x, BUFFER[ADDR[1].x+1], TEMP[3]"
        flags = "--groups 1 --in BUFFER2=other.npy"
        self.check(for_each_word(3, code, "DCL BUFFER[2]"), i32(-1, 1, 0), i32(-1, 60, 0), flags)

    def test_each_atomic_gives_the_old_value(self) -> None:
        one, three, four = f32(1, 3, 4).view(np.uint32).tolist()
        # The old value, the operands and the new value.
        cases = [
            ("ATOMUADD", 5, [-2], 3),
            ("ATOMXCHG", 5, [9], 9),
            ("ATOMCAS", 5, [5, 9], 9),
            ("ATOMCAS", 5, [9, 7], 5),
            ("ATOMAND", 12, [10], 8),
            ("ATOMOR", 12, [10], 14),
            ("ATOMXOR", 12, [10], 6),
            ("ATOMUMIN", -1, [4], 4),
            ("ATOMUMAX", 4, [-1], -1),
            ("ATOMIMIN", 4, [-1], -1),
            ("ATOMIMAX", -1, [4], 4),
            ("ATOMFADD", one, [three], four),
            ("ATOMINC_WRAP", 4, [5], 5),
            ("ATOMINC_WRAP", 5, [5], 0),
            ("ATOMDEC_WRAP", 5, [5], 4),
            ("ATOMDEC_WRAP", 0, [5], 5),
            ("ATOMDEC_WRAP", 9, [5], 5),
        ]
        np.save(self.folder / "image.npy", np.zeros((1, 1), np.uint32))
        places = [
            ("BUFFER[0]", "", ""),
            ("MEMORY[0]", "DCL MEMORY[0], SHARED", ""),
            ("IMAGE[0]", "DCL IMAGE[0], 2D, PIPE_FORMAT_R32_UINT, WR", "--in IMAGE0=image.npy"),
            ("HWATOMIC[1][1]", "DCL HWATOMIC[1][0..1]", "--in HWATOMIC1=in.npy"),
        ]
        for resource, declaration, flags in places:
            lines = [f"COMP  DCL BUFFER[0]  DCL TEMP[0]  {declaration}  IMM UINT32 {{0}}"]
            for at, (opcode, old, operands, _) in enumerate(cases, 1):
                values = f"IMM[{at}].zzzz" + f", IMM[{at}].wwww" * (len(operands) - 1)
                lines.append(
                    f"""IMM INT32 {{{8 * at - 4}, {old}, {operands[0]}, {operands[-1]}}}
                    STORE {resource}.x, IMM[0], IMM[{at}].yyyy
                    {opcode} TEMP[0].y, {resource}, IMM[0], {values}
                    LOAD TEMP[0].x, {resource}, IMM[0]
                    STORE BUFFER[0].xy, IMM[{at}], TEMP[0]"""
                )
            expected = i32(*[value for _, old, _, new in cases for value in (new, old)])
            data = np.zeros(1 + len(expected), np.uint32)
            for device, words in self.results("\n".join([*lines, "END"]), data, f"--groups 1 {flags}"):
                self.assert_same(words[1:], expected, f"{resource} on {device}")

    def test_no_thread_loses_its_float_addition(self) -> None:
        text = """COMP  PROPERTY CS_FIXED_BLOCK_WIDTH 50  DCL BUFFER[0]  DCL TEMP[0]  IMM FLT32 {0, 0.5}
            ATOMFADD TEMP[0].x, BUFFER[0], IMM[0].xxxx, IMM[0].yyyy  END"""
        self.check(text, f32(1), f32(501), "--groups 20")


class Subgroups(TgsiTest):
    def test_votes_and_reads(self) -> None:
        """Four subgroups of two."""
        data = i32(0, 0, 0, ALL, ALL, 0, ALL, ALL)
        cases = {
            "VOTE_ANY TEMP[1].x, TEMP[0]": i32(0, 0, ALL, ALL, ALL, ALL, ALL, ALL),
            "VOTE_ALL TEMP[1].x, TEMP[0]": i32(0, 0, 0, 0, 0, 0, ALL, ALL),
            "VOTE_EQ TEMP[1].x, TEMP[0]": i32(ALL, ALL, 0, 0, 0, 0, ALL, ALL),
            "BALLOT TEMP[1].xy, TEMP[0]": i32(0, 0, 2, 2, 1, 1, 3, 3),
            "READ_FIRST TEMP[1], SV[0]": i32(0, 0, 2, 2, 4, 4, 6, 6),
            "READ_INVOC TEMP[1], SV[0], IMM[0].yxxx": i32(1, 1, 3, 3, 5, 5, 7, 7),
            "UMAD TEMP[1], SV[1], SV[2], SV[3]": i32(3, 4, 3, 4, 3, 4, 3, 4),
        }
        values = "DCL SV[1], SUBGROUP_SIZE  DCL SV[2], SUBGROUP_INVOCATION  DCL SV[3], SUBGROUP_GE_MASK"
        for code, expected in cases.items():
            with self.subTest(code):
                self.check(for_each_word(8, code, values), data, expected, "--groups 1 --subgroup-size 2")

    def test_the_clock_does_not_go_back(self) -> None:
        code = "CLOCK TEMP[0].xy  CLOCK TEMP[2].xy  U64SGE TEMP[1].x, TEMP[2], TEMP[0]"
        self.check(for_each_word(1, code), i32(0), i32(ALL))


class Jobs(ModelTest):
    def test_a_block_ends_at_the_first_end_that_is_not_indented(self) -> None:
        job = """SHADER compute s TGSI
COMP
DCL BUFFER[2]
DCL CONST[1][0]
IMM[0] UINT32 {{4, 0, 0, 0}}
  0: STORE BUFFER[2].x, IMM[0].xxxx, CONST[1][0].yyyy
{}
END
BUFFER v DATA_TYPE uint32 DATA 0 0 END
BUFFER c DATA_TYPE uint32 DATA 1 2 3 4 END
PIPELINE compute p
  ATTACH s
  BIND BUFFER v AS storage DESCRIPTOR_SET 0 BINDING 2
  BIND BUFFER c AS uniform DESCRIPTOR_SET 1 BINDING 1
END
RUN p 1 1 1
EXPECT v IDX 0 EQ 0 2
"""
        self.check({"labelled": job.format("  1: END"), "indented": job.format("  END")})
        self.write("a.amber", "#!amber\n" + job.format("  1: BAD"))
        self.assertIn("a.amber:8:6: error: unknown opcode 'BAD'", self.error_of("run a.amber"))
