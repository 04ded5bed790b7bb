"""What the tests of `lanewise debug` share: the shaders in debugged/, and commands through a pipe."""

import re
import shlex
import shutil
import subprocess

from program import EXAMPLES, PATIENCE_SECONDS, PROGRAM, ROOT, ProgramTest

CALLS_FLAGS = "--size 8 --out data=-:8 --set bias=1 --set doubles=0"
CALLS = f"calls.comp {CALLS_FLAGS}"


class DebuggerTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "tests/cli/debugged", self.folder, dirs_exist_ok=True)

    def example(self, *names: str) -> None:
        for name in names:
            shutil.copy(EXAMPLES / name, self.folder)

    def replies(self, arguments: str, commands: list[str], status: int = 0) -> list[str]:
        """What it says as it starts, and then to each command. A source line is cut down to its number."""
        result = subprocess.run(
            [PROGRAM, "debug", *shlex.split(arguments)],
            cwd=self.folder,
            input="".join(f"marker\n{command}\n" for command in commands),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        text = re.sub(r"(?m)^(\d+)\t.*$", r"\1|", result.stdout)
        return [reply.strip("\n") for reply in re.split(r"error: there is no command 'marker'.*", text)]

    def converse(self, arguments: str, script: str, status: int = 0) -> None:
        """Each line is "COMMAND => REPLY", with " / " between the reply's lines and "..." for any text.

        Without "=>", any reply but an error will do. The command "^" stands for the start.
        """
        steps = [[part.strip() for part in line.split("=>")] for line in script.strip().splitlines()]
        steps = steps if steps[0][0] == "^" else [["^"], *steps]
        replies = self.replies(arguments, [step[0] for step in steps[1:]], status)
        self.assertEqual(len(replies), len(steps), replies)
        for number, (step, reply) in enumerate(zip(steps, replies)):
            pattern = ".*".join(map(re.escape, step[1].split("..."))) if step[1:] else "(?!error).*"
            if not re.fullmatch(pattern, said := reply.replace("\n", " / ")):
                self.fail(f"step {number}, {' => '.join(step)}\n  has the reply: {said}")
