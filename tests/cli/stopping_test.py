"""A shader that never ends: its progress, its time limit and Ctrl-C."""

import os
import pty
import select
import signal
import subprocess

from program import ENDLESS, PATIENCE_SECONDS, PROGRAM, ProgramTest


class StoppingTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.shader(ENDLESS)
        self.job("endless.amber", ENDLESS)
        self.write("v.npy", "an earlier result")

    def test_the_time_limit_gives_status_4_and_no_output(self) -> None:
        for file, flags in [("s.comp", "--out v=v.npy:2"), ("endless.amber", "")]:
            message = self.error_of(f"run {file} {flags} --timeout 0.2", 4)
            self.assertRegex(message, rf"^{file}[:\d]* error: still running at the time limit of 0.2 s")

    def test_the_time_limit_also_ends_work_outside_a_kernel(self) -> None:
        os.mkfifo(self.folder / "silent.comp")
        self.assertEqual(
            self.error_of("run silent.comp --timeout 0.01", 4),
            "silent.comp: error: still running at the time limit of 0.01 s",
        )

    def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_output(self) -> None:
        before = self.contents()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        with subprocess.Popen(
            [PROGRAM, "run", "s.comp", "--out", "v=v.npy:2", "--groups", "3"],
            cwd=self.folder,
            env=os.environ | {"TERM": "xterm"},
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                self.assertTrue(select.select([screen], [], [], PATIENCE_SECONDS)[0])
                self.assertIn(b"main: 0 of 3 workgroups", os.read(screen, 1000))
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(PATIENCE_SECONDS), -signal.SIGINT)
            finally:
                process.kill()
        self.assertEqual(self.contents(), before)
