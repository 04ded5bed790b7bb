"""Runs each lanewise command that the README and the manual show, page by page, in a copy of the examples."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from program import EXAMPLES, PATIENCE_SECONDS, PROGRAM, ROOT, ProgramTest

# It stands for whatever Vulkan program a page's reader has.
CLIENT = f"#!/bin/sh\nexec lanewise run '{EXAMPLES}/sum.amber' --device vulkan\n"
READERS_FILES = {
    "known.txt": "data-race:found\n",
    "CTestTestfile.cmake": "add_test(sum ./tests)\n",
    "build/CTestTestfile.cmake": "add_test(sum ../tests)\n",
    "sharpen.frag": """#version 450
        layout(binding = 0) uniform sampler2D photo;
        layout(location = 0) out vec4 color;
        void main() { color = texelFetch(photo, ivec2(gl_FragCoord.xy), 0); }""",
    "warp.comp": """#version 450
        layout(binding = 0) uniform sampler2D src;
        layout(binding = 1) buffer B { vec4 v; };
        void main() { v = textureLod(src, v.xy, v.z); }""",
    "s.comp": """#version 450
        layout(binding = 0) buffer B { uint v[]; };
        void main() { v[gl_GlobalInvocationID.x] = 1; }""",
}


def commands_in(page: Path) -> list[str]:
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    plain = "".join(text for language, text in blocks if not language)
    return re.findall(r"^(?:\$ )?((?:printf .* \| )?lanewise .*)", plain, re.MULTILINE)


class ManualTest(ProgramTest):
    def lay_out_files(self, folder: str) -> None:
        shutil.copytree(EXAMPLES, self.folder / folder)
        for name, text in READERS_FILES.items():
            self.write(f"{folder}/{name}", text)
        for name in "tests", "infer", "fft":
            self.write(f"{folder}/{name}", CLIENT)
            (self.folder / folder / name).chmod(0o755)
        self.write(f"{folder}/shaders/tests/sum.amber", (EXAMPLES / "sum.amber").read_text())
        self.output_of(f"compile {folder}/sum.amber -o {folder}/scan.spv")

    def test_every_command_succeeds(self) -> None:
        commands = {page: commands_in(page) for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
        self.assertGreater(sum(map(len, commands.values())), 30)
        environment = os.environ | {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
        for page in filter(commands.get, commands):
            self.lay_out_files(page.stem)
            for command in commands[page]:
                with self.subTest(page.name, command=command):
                    result = subprocess.run(command, shell=True, cwd=self.folder / page.stem, env=environment,
                                            stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                            timeout=PATIENCE_SECONDS, check=False)
                    self.assertEqual(result.returncode, 0, result.stderr)
