"""usage: man_page.py LANEWISE OUTPUT. Makes the man page from the program's own help, so that the two agree."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ENDING = """.SH ENVIRONMENT
.TP
.B LANEWISE_CACHE
With the value off, compiled code is neither saved nor looked for.
.TP
.B XDG_CACHE_HOME
Compiled code is kept under lanewise in this folder, which is by default ~/.cache.
.SH SEE ALSO
The manual is in share/doc/Lanewise, under the folder where Lanewise is installed.
"""


def as_text(line: str) -> str:
    return "\\&" + line.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def entries_of(paragraph: str) -> list[tuple[str, str]]:
    """Each term of a list, and what is said of it. That follows on the next line if the term is long."""
    return re.findall(r"^  (\S(?:\S| (?! ))*)\s+(.+)$", paragraph, re.MULTILINE)


def roff_of(help_text: str) -> Iterator[str]:
    for paragraph in help_text.strip().split("\n\n"):
        heading, _, rest = paragraph.strip().partition("\n")
        if heading in ("Positionals:", "Options:", "Commands:"):
            yield from (f".TP\n\\fB{as_text(term)}\\fR\n{as_text(meaning)}" for term, meaning in entries_of(rest))
        elif heading.startswith("Example"):
            yield from (".PP", heading, ".EX", *map(as_text, rest.splitlines()), ".EE")
        else:
            yield ".PP\n" + "\n.br\n".join(map(as_text, paragraph.strip().splitlines()))


def main() -> None:
    program, output = sys.argv[1:]

    def answer(*arguments: str) -> str:
        return subprocess.run([program, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout

    overview = answer("--help")
    lines = [f'.TH LANEWISE 1 "" "{answer("--version").strip()}"', ".SH NAME", "lanewise \\- run GPU shaders on a CPU",
             ".SH SYNOPSIS", ".B lanewise", ".I COMMAND", "[\\fIOPTIONS\\fR]",
             ".SH DESCRIPTION", *roff_of(re.sub("Usage: .*", "", overview)), ".SH COMMANDS"]
    for command, _ in entries_of(overview.partition("Commands:")[2].partition("\n\n")[0]):
        lines += [f".SS lanewise {command}", *roff_of(answer(command, "--help"))]
    Path(output).write_text("\n".join([*lines, ENDING]), encoding="utf-8")


if __name__ == "__main__":
    main()
