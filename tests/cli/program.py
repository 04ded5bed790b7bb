"""What the tests of the command line share: the program, a folder to run it in, and short ways to write its inputs."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
PROGRAM = Path(os.environ.get("LANEWISE", ROOT / "build/release/bin/lanewise")).resolve()
SETTINGS = PROGRAM.parents[1] / "CMakeCache.txt"
IS_SANITIZED = SETTINGS.exists() and "LANEWISE_SANITIZE:STRING=\n" not in SETTINGS.read_text()
PATIENCE_SECONDS = 900 if IS_SANITIZED else 120
DEVICES = ["cpu", "reference", "vulkan"]

ENDLESS = "layout(binding = 0) buffer B { uint v[]; }; void main() { while (v[0] != 1u) v[1] += 2u; }"


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.maxDiff = None
        self.caps: dict[int, int] = {}  # on the program, by resource.RLIMIT_*

    def apply_caps(self) -> None:
        for kind, most in self.caps.items():
            resource.setrlimit(kind, (most, most))

    def attempt(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
            check=False,
            preexec_fn=self.apply_caps if self.caps else None,
        )

    def output_of(self, command: str | list[str]) -> str:
        """Of a command that must succeed in silence. Spaces part the arguments in a string."""
        result = self.attempt(*(command.split() if isinstance(command, str) else command))
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def error_of(self, command: str, status: int = 2) -> str:
        """Of a command that must fail and leave the folder as it was."""
        before = self.contents()
        result = self.attempt(*command.split())
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertEqual(self.contents(), before)
        return result.stderr.removesuffix("\n")

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def write(self, name: str, content: str | bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def shader(self, text: str, local_size: str = "local_size_x = 4") -> None:
        """Writes s.comp, whose third line is the first of `text`."""
        self.write("s.comp", f"#version 450\nlayout({local_size}) in;\n{text}\n")

    def job(self, name: str, shader: str, commands: str = "") -> None:
        """A job of one invocation with `v`, two zeros, at binding 0. Its first command is on line 12."""
        self.write(
            name,
            f"""#!amber
SHADER compute s GLSL
#version 450
{shader}
END
BUFFER v DATA_TYPE uint32 DATA 0 0 END
PIPELINE compute p
  ATTACH s
  BIND BUFFER v AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p 1 1 1
{commands}
""",
        )
