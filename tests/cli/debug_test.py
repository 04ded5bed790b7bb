"""The commands of `lanewise debug`, through a pipe and at a terminal."""

import os
import pty
import select
import subprocess
from pathlib import Path

from debugging import CALLS, DebuggerTest
from program import ENDLESS, PATIENCE_SECONDS, PROGRAM


class MotionTest(DebuggerTest):
    def test_steps_in_over_and_out(self) -> None:
        self.converse(f"{CALLS} --invocation 5", """
            ^ => At the start of invocation (5, 0, 0) / main () at calls.comp:25 / 25|
            finish => error: this is the outermost frame
            next => 26|
            next 3 => 29|
            step => square (x=5) at calls.comp:14 / 14|
            finish => it returned 25 / main () at calls.comp:29 / 29|
            stepi => 29|
            reverse-stepi => 29|
            until 32 => 32|
            step 3 => square (x=121) at calls.comp:14 / 14|
            backtrace => #0  square (x=121) at calls.comp:14 / #1  bump (x=121) at calls.comp:21 / #2  main () at ...:32
            up 2 => #2  main () at calls.comp:32 / 32|
            print id => id = 5
            up => error: there is no such frame
            down => #1  bump (x=121) at calls.comp:21 / 21|
            finish => it returned 14641 / main () at calls.comp:32 / 32|
            reverse-step => square (x=121) at calls.comp:16 / 16|
            frame 1 => #1  bump ...
            reverse-finish => main () at calls.comp:32 / 32|
            reverse-next 2 => 28|
            reverse-continue => No more history: at the start of invocation (5, 0, 0) / ... / 25|
            continue => 3721 / 31 / 625 / 7 / 42025 / 151 / 14641 / 79 / The program has ended.
            next => error: the program is not running; 'run' or 'start' starts it
            start => At the start of ...
            run => 3721 ... ended.
            quit =>
        """)

    def test_until_ends_at_any_stop(self) -> None:
        self.converse(CALLS, """
            tbreak 27 => Temporary breakpoint 1 at calls.comp:27
            until 36 => Breakpoint 1, ... 27|
            info breakpoints => There are no breakpoints or watchpoints.
            break 38 => Breakpoint 2 at calls.comp:38
            continue => Breakpoint 2, ... 38|
        """)

    def test_shows_and_follows_divergent_lanes(self) -> None:
        self.converse(CALLS, """
            until 32 => In invocation (1, 0, 0) ...
            lanes total => active mask 0xa: 2 of 4 lanes / lane  0  invocation (0, 0, 0)  6  (inactive) / ...  51
            info threads => ...calls.comp:34, inactive / * 2    invocation (1, 0, 0)  main at calls.comp:32 / ...
            lane 2 => invocation (2, 0, 0), local (2, 0, 0) in workgroup (0, 0, 0), lane 2 of subgroup 0, inactive...34|
            next => In invocation (2, 0, 0) / main () at calls.comp:36 / 36|
            until 38 => 38|
            print id => id = 2
            thread 4 => invocation (3, 0, 0), ...
            lane 4 => error: there is no such lane in this subgroup
            thread 0 => error: there is no such thread; 'info threads' lists them
        """)

    def test_goes_to_another_invocation(self) -> None:
        self.converse(CALLS, """
            until 32
            invocation 7 => In invocation (7, 0, 0) / main () at calls.comp:32 / 32|
            invocation 99 => note: invocation (99, 0, 0) never runs / In invocation (7, 0, 0) / ... 32|
            invocation 2 => In invocation (2, 0, 0) / it never reaches line 32 / ... 25|
            invocation => invocation (2, 0, 0), local ...
            invocation x => error: 'x' is not X, X,Y or X,Y,Z
            invocation any => breakpoints now stop any invocation
        """)

    def test_other_subgroups_run_up_to_a_barrier(self) -> None:
        self.converse(f"{CALLS} --subgroup-size 2", """
            until 37
            info shared => uint[4] tile = [7, 625, 0, 0]
            info threads => ... invocation (3, 0, 0)  not started
            invocation 3 => In invocation (3, 0, 0) / ... 37|
            info threads => ... invocation (0, 0, 0)  main at calls.comp:37, at a barrier / ...
            next => 38|
            print tile => tile = [7, 625, 31, 3721]
        """)

    def test_the_chosen_workgroup_runs_first_unless_asked(self) -> None:
        self.converse(f"{CALLS} --invocation 7", "print data[0] => data[0] = 0")
        self.converse(f"{CALLS} --invocation 7 --dispatch-order", "print data[0] => data[0] = 3721")

    def test_a_workgroup_that_waits_runs_in_order(self) -> None:
        self.shader("layout(binding = 0) coherent buffer B { uint turn; };\nvoid main() {\n"
                    "while (atomicAdd(turn, 0u) != gl_WorkGroupID.x) {}\natomicAdd(turn, 1u);\n}", "local_size_x = 1")
        self.converse("s.comp --groups 3 --out turn=- --invocation 2", """
            ^ => note: the workgroup of invocation (2, 0, 0) waits on another, so workgroups run in order / ...
            print turn => turn = 2
            continue => 3 / The program has ended.
        """)


class BreakpointTest(DebuggerTest):
    def test_manages_breakpoints(self) -> None:
        self.converse(CALLS, """
            break square if x == 7u => Breakpoint 1: square at calls.comp:14
            break calls.comp:36 => Breakpoint 2 at calls.comp:36
            disable 2 =>
            continue => Breakpoint 1, in invocation (7, 0, 0) / square (x=7) at calls.comp:14 / 14|
            continue => Breakpoint 1, in invocation (6, 0, 0) ...
            condition 1 =>
            ignore 1 100 =>
            enable =>
            continue => Breakpoint 2, ...
            info breakpoints => 1   Breakpoint square at calls.comp:14; hit 4 times / 2 ... calls.comp:36; hit 1 time
            clear 36 =>
            clear 36 => error: there is no breakpoint at calls.comp:36
            delete 2 => error: there is no breakpoint 2
            delete =>
            break 38 if nothing
            continue => Breakpoint 3, ... / its condition failed: 'nothing' is not declared / ...
        """)

    def test_a_breakpoint_moves_only_within_its_function(self) -> None:
        self.converse(CALLS, """
            break 10 => error: no code that runs is between calls.comp:10 and the end of its function
            break unused => error: there is no function 'unused' that runs; there is bump, main, square
            break 0 => error: lines are counted from 1
            break 99 => error: calls.comp has no code at or after line 99
            break other.comp:1 => error: none of the code is in a file 'other.comp'
            break 19 => Breakpoint 1 at calls.comp:20
            continue => Breakpoint 1, in invocation (1, 0, 0) / bump (x=15) at calls.comp:20 / 20|
        """)

    def test_a_condition_is_worked_out_afresh_for_each_invocation(self) -> None:
        conditions = ["pair.at.x == 6.0", "id == 6u && data[0] > 0u", "id > 4u && data[id - 4u] == 625u",
                      "square(id) == 36u", "id * bias == 6u", "gl_LocalInvocationIndex == 2u && gl_WorkGroupID.x == 1u"]
        for condition in conditions:
            with self.subTest(condition):
                self.converse(CALLS, f"break 36 if {condition}\ncontinue => Breakpoint 1, in invocation (6, 0, 0) ...")

    def test_watches_each_kind_of_variable(self) -> None:
        self.converse(f"{CALLS} --invocation 1", """
            until 28
            watch total if total > 5u => Watchpoint 1: total
            continue => Watchpoint 1, in invocation (1, 0, 0) / total changes from 2 to 6 at calls.comp:29 / ...
            delete
            watch tile[2]
            continue => Watchpoint 2, in invocation (2, 0, 0) / tile[2] changes from 0 to 31 at calls.comp:36 / ...
            watch data
            continue => Watchpoint 3, in invocation (0, 0, 0) / data[0] changes from 0 to 3721 at calls.comp:38 / ...
            reverse-continue => Watchpoint 3, ... 38|
            print data[0] => data[0] = 0
            watch id + 1 => error: '(id + 1)' is not a variable or a part of one in memory, so it cannot be watched
        """)

    def test_catches_findings(self) -> None:
        arguments = "faulty.comp --size 4 --out data=-:4"
        self.converse(f"{arguments} --nan", "continue => faulty.comp:7:18: error: non-finite: ... (2, 0, 0) / ... 7|")
        self.converse(f"{arguments} --check", "continue => faulty.comp:8:16: error: out-of-bounds: ... 8|")
        self.converse(arguments, """
            next 3 => 8|
            catch nan => Catchpoint 1: a new NaN or infinity
            catch finding
            catch cold => error: catch takes 'finding' or 'nan'
            continue => note: the checker has a finding before this point, ... Catchpoint 2, in invocation (3, 0, 0) ...
            reverse-continue => ...non-finite: ... Catchpoint 1, in invocation (2, 0, 0) / ... 7|
            continue => ...out-of-bounds...
            continue => ... ended.
        """)


class InspectionTest(DebuggerTest):
    def test_prints_expressions(self) -> None:
        self.converse(f"{CALLS} --invocation 3", """
            until 31
            info locals => uint id = 3 / Pair pair = {at = (3, 0.5), count = -1} / uint total = 51
            info args => There are none.
            info globals => ...uint calls = 3...
            info buffers => bool doubles = false / uint bias = 1 / uint[8] data = [0, 0, 0, 0, 0, 0, 0, 0]
            print doubles ? 1 : pair.count => ... = -1
            print/x total => total = 0x33
            print pair.at.yx * 2.0 => ... = (1, 6)
            print data[id]@2 => data[id]@2 = [0, 0]
            print data.length() => data.length() = 8
            print data[8] => error: index 8 is outside 'data', which has 8 elements
            print bump(total) => bump(total) = 3721
            print total + calls => ... = 54
            print unused(id) => unused(id) = 4
            print total <= 51u => ... = true
            print total = 1u => error: an expression cannot change the program's values
            print total++ => error: an expression cannot change the program's values
            print k => error: 'k' is not declared
            whatis pair => type = Pair { vec2 at; int count; }
            display total => 1: total = 51
            next 2 => 36| / 1: total = 3721
            undisplay 1 =>
            next => 37|
        """)

    def test_refuses_what_needs_other_lanes(self) -> None:
        self.shader("#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                    "uint sum(uint x) { return subgroupAdd(x); }\nvoid main() { uint all = sum(1u); }")
        self.converse("s.comp --groups 1", """
            print subgroupAdd(1u) => error: an expression cannot use subgroup operations; ...
            print sum(1u) => error: an expression cannot use subgroup operations; ...
            print gl_SubgroupInvocationID + 1u => ... = 1
        """)

    def test_shows_the_booleans_of_blocks(self) -> None:
        self.shader("struct S { bvec2 pair; bool list[2]; };\nlayout(binding = 0) buffer B { S s; };\n"
                    "void main() {\ns.pair.y = true; s.list[0] = true;\n}")
        self.converse("s.comp --groups 1 --out B=out.bin", """
            next
            info buffers => S s = {pair = (false, true), list = [true, false]}
            whatis s => type = S { bvec2 pair; bool[2] list; }
        """)

    def test_lists_and_helps(self) -> None:
        self.converse(CALLS, """
            list => 20| / ... / 29|
            list => 30| / ... / 39|
            list => error: calls.comp has only 39 lines
            list 2,3 => 2| / 3|
            list square => 9| ... 18|
            help => run, r ... help, h ...
            help rc => reverse-continue, rc ... run backwards to the last stop
            rev => error: 'rev' may mean reverse-continue, ...
            info => error: info takes locals, ...
        """)

    def test_ends_with_the_status_of_the_job(self) -> None:
        self.job("j.amber", "layout(binding = 0) buffer B { uint v[]; }; void main() { v[0] = 1u; }",
                 "EXPECT v IDX 0 EQ 2")
        self.converse("j.amber", "continue => j.amber:12:...", status=1)
        self.converse("j.amber", "continue\nreverse-continue => No more history: ...")
        self.assertIn("absent.comp", self.error_of("debug absent.comp"))

    def test_refuses_files_that_cannot_be_read_twice(self) -> None:
        for name, arguments in (("pipe.comp", "pipe.comp"), ("pipe.bin", f"{CALLS} --in data=pipe.bin")):
            os.mkfifo(self.folder / name)
            self.assertIn(f"{name}: error: the debugger reads its files more than once",
                          self.error_of(f"debug {arguments}"))


class TerminalTest(DebuggerTest):
    def start(self, arguments: str) -> None:
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        # `setsid --ctty` makes it the controlling terminal, so that Ctrl-C is a signal.
        self.process = self.enterContext(subprocess.Popen(
            ["setsid", "--ctty", PROGRAM, "debug", *arguments.split()],
            cwd=self.folder,
            env=os.environ | {"XDG_STATE_HOME": str(self.folder), "TERM": "vt100"},
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
        ))
        self.addCleanup(self.process.kill)
        os.close(other_end)
        self.type("", "At the start")

    def type(self, keys: str, *awaited: str, prompts: bool = True) -> None:
        os.write(self.terminal, keys.encode())
        shown = ""
        for text in (*awaited, "(lanewise) ") if prompts else awaited:
            while text not in shown:
                self.assertTrue(select.select([self.terminal], [], [], PATIENCE_SECONDS)[0], f"no {text} in {shown!r}")
                shown += os.read(self.terminal, 4096).decode()
            shown = shown.partition(text)[2]

    def wait_until_it_reads(self) -> None:
        """The line editor misses a Ctrl-C in the moment between echoing a key and reading the next."""
        while Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[0] in "RD":
            os.sched_yield()

    def leave(self) -> None:
        os.write(self.terminal, b"quit\n")
        self.assertEqual(self.process.wait(PATIENCE_SECONDS), 0)

    def test_completes_repeats_and_remembers(self) -> None:
        self.start(CALLS)
        self.type("next\n", "26\t")
        self.type("\n", "27\t")
        self.type("tbr\tsq\t\n", "Temporary breakpoint 1: square")
        self.type("info sh\t\n", "uint[4] tile")
        self.type("print 1 + pai\t.co\t\n", "1 + pair.count = 0")
        self.type("\x1b[A\n", "1 + pair.count = 0")
        self.leave()
        self.start(CALLS)
        self.type("\x1b[A\x1b[A\n", "'pair' is not declared")
        self.leave()

    def test_ctrl_c_stops_the_shader_and_not_the_debugger(self) -> None:
        talking = ENDLESS.replace("{ while", '{ debugPrintfEXT("on"); while')
        self.shader(f"#extension GL_EXT_debug_printf : require\n{talking}")
        self.start("s.comp --groups 1 --out v=-:2")
        self.type("continue\n", "continue", "\non", prompts=False)
        self.type("\x03", "Interrupted in invocation")
        self.type("half a line", "half a line", prompts=False)
        self.wait_until_it_reads()
        self.type("\x03")
        self.type("print v[1] > 0u\n", "= true")
        self.leave()

    def test_ctrl_c_ends_a_row_of_steps(self) -> None:
        self.shader("#extension GL_EXT_debug_printf : require\nlayout(binding = 0) buffer B { uint v[]; };\n"
                    'void main() {\ndebugPrintfEXT("on");\nwhile (v[0] != 1u)\nv[1] += 2u;\n}')
        self.start("s.comp --groups 1 --out v=-:2")
        self.type("step 4000000000\n", "step", "\non", prompts=False)
        self.type("\x03")
        self.leave()

    def test_a_changed_file_is_not_run_again(self) -> None:
        self.start(CALLS)
        os.utime(self.folder / "calls.comp", (0, 0))
        self.type("start\n", "the file has changed")
