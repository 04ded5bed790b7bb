"""Writes the tables that grammar.h declares, from the JSON grammar of SPIRV-Headers."""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# By the name that OpExtInstImport gives.
EXTENDED_SETS = {
    "GLSL.std.450": "glsl.std.450",
    "NonSemantic.DebugPrintf": "nonsemantic.debugprintf",
    "NonSemantic.Shader.DebugInfo.100": "nonsemantic.shader.debuginfo.100",
    "SPV_AMD_gcn_shader": "spv-amd-gcn-shader",
    "SPV_AMD_shader_ballot": "spv-amd-shader-ballot",
    "SPV_AMD_shader_explicit_vertex_parameter": "spv-amd-shader-explicit-vertex-parameter",
    "SPV_AMD_shader_trinary_minmax": "spv-amd-shader-trinary-minmax",
}

FORM_BY_KIND = {
    "LiteralString": "string",
    "LiteralFloat": "real",
    "LiteralContextDependentNumber": "typed_number",
    "LiteralExtInstInteger": "extended_instruction",
    "LiteralSpecConstantOpInteger": "opcode",
}
FORM_BY_CATEGORY = {"Id": "id", "Literal": "integer", "Composite": "pair", "ValueEnum": "enumerant", "BitEnum": "mask"}
QUANTITIES = {"": "one", "?": "optional", "*": "any"}

# The grammar calls OpSwitch's literals plain integers, but they are as wide as the selector.
PAIR_CORRECTIONS = {"PairLiteralIntegerIdRef": ["LiteralContextDependentNumber", "IdRef"]}

NEVER_CORE = 0xFFFFFFFF


@dataclass
class Entry:
    name: str
    value: int
    operands: list[Json]
    capabilities: list[str] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)
    core_version: int = 0


def load(path: Path) -> Json:
    grammar: Json = json.loads(path.read_text(encoding="utf-8"))
    return grammar


def merge(grammar: Json, supplement: Json) -> None:
    """Adds a supplement, which has the core grammar's form. What is installed wins, unless it lacks an operand."""
    installed = {instruction["opname"]: instruction for instruction in grammar["instructions"]}
    for instruction in supplement.get("instructions", []):
        if instruction["opname"] in installed:
            operands = installed[instruction["opname"]]["operands"]
            operands += instruction["operands"][len(operands):]
        else:
            grammar["instructions"].append(instruction)
    kinds = {kind["kind"]: kind for kind in grammar["operand_kinds"]}
    for kind in supplement.get("operand_kinds", []):
        if kind["kind"] in kinds:
            kinds[kind["kind"]].get("enumerants", []).extend(kind.get("enumerants", []))
        else:
            grammar["operand_kinds"].append(kind)


def core_version_of(item: Json) -> int:
    version = item.get("version", "None" if "extensions" in item else "1.0")
    if version == "None":
        return NEVER_CORE
    major, minor = version.split(".")
    return int(major) << 16 | int(minor) << 8


def entries_of(items: list[Json], name_key: str, value_key: str, operands_key: str) -> list[Entry]:
    """In order of value, with a value's preferred name before its aliases."""
    by_name: dict[str, Entry] = {}
    extensions: dict[int, list[str]] = {}  # older grammars list them under only one of a value's names
    for item in items:
        value = int(str(item[value_key]), 0)
        shared = extensions.setdefault(value, [])
        shared += [extension for extension in item.get("extensions", []) if extension not in shared]
        for name in [item[name_key], *item.get("aliases", [])]:
            by_name.setdefault(name, Entry(name, value, item.get(operands_key, []), item.get("capabilities", []),
                                           shared, core_version_of(item)))
    return sorted(by_name.values(), key=lambda entry: entry.value)


class Writer:
    """Turns parts of the grammar into C++ initialisers, and collects the arrays that those refer to."""

    def __init__(self, kinds: list[Json]) -> None:
        self.kind_numbers = {kind["kind"]: number for number, kind in enumerate(kinds)}
        capabilities = next(kind["enumerants"] for kind in kinds if kind["kind"] == "Capability")
        self.capabilities = {each.name: each.value for each in entries_of(capabilities, "enumerant", "value", "")}
        self.arrays: dict[tuple[str, str], str] = {}

    def array(self, element_type: str, elements: list[str]) -> str:
        if not elements:
            return "{}"
        return self.arrays.setdefault((element_type, ",\n  ".join(elements)), f"array_{len(self.arrays)}")

    def operands(self, operands: list[Json]) -> str:
        return self.array("OperandRule", [
            f"{{&kinds[{self.kind_numbers[each['kind']]}], Quantity::{QUANTITIES[each.get('quantifier', '')]}}}"
            for each in operands
        ])

    def entry(self, entry: Entry) -> str:
        kinds = [operand["kind"] for operand in entry.operands]
        flags = [kind in kinds for kind in ("IdResultType", "IdResult")]
        operands = self.operands(entry.operands[sum(flags):])
        capabilities = self.array("uint32_t", [str(self.capabilities[name]) for name in entry.capabilities
                                               if name in self.capabilities])
        extensions = self.array("std::string_view", [json.dumps(name) for name in entry.extensions])
        return (f'{{"{entry.name}", {entry.value}u, {json.dumps(flags)[1:-1]}, {operands}, '
                f'{capabilities}, {extensions}, {entry.core_version}u}}')

    def table(self, entries: list[Entry]) -> str:
        by_value = self.array("GrammarEntry", [self.entry(entry) for entry in entries])
        order = sorted(range(len(entries)), key=lambda index: entries[index].name)
        return f"{{{by_value}, {self.array('uint16_t', [str(index) for index in order])}}}"

    def kind(self, kind: Json) -> str:
        name = kind["kind"]
        form = FORM_BY_KIND.get(name, FORM_BY_CATEGORY[kind["category"]])
        enumerants = self.table(entries_of(kind.get("enumerants", []), "enumerant", "value", "parameters"))
        halves = self.operands([{"kind": base} for base in PAIR_CORRECTIONS.get(name, kind.get("bases", []))])
        return f'{{"{name}", OperandForm::{form}, {enumerants}, {halves}}}'

    def extended_set(self, name: str, grammar: Json) -> str:
        # Every operand in these sets is an id, so only the names matter.
        entries = entries_of(grammar["instructions"], "opname", "opcode", "operands")
        return f'{{"{name}", {self.table([Entry(entry.name, entry.value, []) for entry in entries])}}}'

    def definitions(self) -> str:
        return "\n".join(f"constexpr {element_type} {name}[] = {{\n  {elements}}};"
                         for (element_type, elements), name in self.arrays.items())


def tables(core: Json, extended: dict[str, Json]) -> str:
    writer = Writer(core["operand_kinds"])
    opcodes = writer.table(entries_of(core["instructions"], "opname", "opcode", "operands"))
    kinds = ",\n  ".join(writer.kind(kind) for kind in core["operand_kinds"])
    sets = writer.array("ExtendedSet", [writer.extended_set(name, grammar) for name, grammar in extended.items()])
    return f"""// Generated by generate_grammar.py.
#include "spirv/grammar.h"

namespace lanewise::spirv {{

extern const OperandKind kinds[{len(core["operand_kinds"])}];
{writer.definitions()}
constinit const OperandKind kinds[] = {{
  {kinds}}};

constinit const Grammar grammar = {{{opcodes}, kinds, {sets}}};

}}  // namespace lanewise::spirv
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where spirv.core.grammar.json is")
    parser.add_argument("output", type=Path)
    parser.add_argument("supplements", type=Path, nargs="*", help="additions to the core grammar, in its form")
    arguments = parser.parse_args()

    core = load(arguments.folder / "spirv.core.grammar.json")
    for supplement in arguments.supplements:
        merge(core, load(supplement))
    extended = {name: load(arguments.folder / f"extinst.{stem}.grammar.json") for name, stem in EXTENDED_SETS.items()}
    arguments.output.write_text(tables(core, extended), encoding="utf-8")


if __name__ == "__main__":
    main()
