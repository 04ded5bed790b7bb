"""Finds two types of one name in one namespace. The linker would silently give both the functions of either."""

import re

NAMESPACE = re.compile(r"namespace ?([\w:]*) \{$")
TYPE = re.compile(r"(?:struct|class|enum class) (\w+)(?: final)?(?: :[^:].*)? \{")


def types_in(text: str) -> list[str]:
    """Those that other files can see. It counts on the layout that clang-format gives."""
    namespaces: list[str] = []
    types = []
    for line in text.splitlines():
        if opening := NAMESPACE.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (definition := TYPE.match(line)) and "" not in namespaces:
            types.append("::".join([*namespaces, definition[1]]))
    return types


def check(texts: dict[str, str]) -> list[str]:
    """Takes the text of each file, by its path."""
    homes: dict[str, str] = {}
    return [f"{path}: {name} is also defined in {homes[name]}"
            for path, text in texts.items() for name in types_in(text) if homes.setdefault(name, path) != path]
