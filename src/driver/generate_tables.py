"""Writes the driver's entry points, features and properties, from vk.xml and from offer.json, which says what it has.

A command that is offered and not written fails to link, and a feature that Vulkan lacks fails here.
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

VERSION = (1, 3)
LEVELS = {"VkInstance": "instance", "VkPhysicalDevice": "physical_device", "VkDevice": "device", "VkQueue": "device",
          "VkCommandBuffer": "device"}


def for_vulkan(elements: list[Element]) -> list[Element]:
    return [each for each in elements if "vulkan" in each.get("api", "vulkan").split(",")]


def declaration(element: Element) -> str:
    parts = [element.text or "", *(("" if each.tag == "comment" else each.text or "") + (each.tail or "")
                                   for each in element)]
    return " ".join("".join(parts).split())


@dataclass
class Requirement:
    name: str
    extension: str  # empty in the core, and in an extension of the instance


class Registry:
    def __init__(self, root: Element, offer: dict[str, list[str]]) -> None:
        self.root = root
        self.offer = offer
        structs = for_vulkan(root.findall("types/type[@category='struct']"))
        self.structs = {each.attrib["name"]: each for each in structs}
        self.commands = {each.get("name") or each.findtext("proto/name", ""): each
                         for each in for_vulkan(root.findall("commands/command"))}
        self.extensions = {each.attrib["name"]: each for each in root.findall("extensions/extension")}

    def is_offered(self, name: str) -> bool:
        if version := re.fullmatch(r"VK_\w*VERSION_(\d+)_(\d+)", name):
            return (int(version[1]), int(version[2])) <= VERSION
        return name in self.offer["instance_extensions"] or name in self.offer["device_extensions"]

    def holds(self, condition: str) -> bool:
        """In a condition, a comma is 'or' and a plus is 'and'."""
        while inner := re.search(r"\(([^()]*)\)", condition):
            condition = condition.replace(inner[0], "VK_VERSION_1_0" if self.holds(inner[1]) else "none")
        return any(all(map(self.is_offered, terms.split("+"))) for terms in condition.split(","))

    def required(self, kind: str) -> Iterator[Requirement]:
        for owner in [*for_vulkan(self.root.findall("feature")), *self.extensions.values()]:
            name = owner.attrib["name"]
            for group in for_vulkan(owner.findall("require")) if self.is_offered(name) else []:
                conditions = (group.attrib[key] for key in ("depends", "extension", "feature") if key in group.attrib)
                if all(map(self.holds, conditions)):
                    extension = name if name in self.offer["device_extensions"] else ""
                    yield from (Requirement(each.attrib["name"], extension) for each in group.findall(kind))

    def extending(self, base: str) -> dict[str, list[Element]]:
        """The members of each struct, by its name."""
        names = [self.structs[each.name].get("alias", each.name) for each in self.required("type")
                 if each.name in self.structs]
        return {name: for_vulkan(self.structs[name].findall("member")) for name in names
                if base in self.structs[name].get("structextends", "").split(",")}

    def revision(self, extension: str) -> str:
        if extension not in self.extensions:
            return "1"
        enums = self.extensions[extension].findall("require/enum")
        return next(each.attrib["value"] for each in enums if each.attrib["name"].endswith("SPEC_VERSION"))


def entry_points(registry: Registry) -> tuple[list[str], list[str]]:
    """The declarations of what is to be written, and the rows of the table."""
    declarations: dict[str, str] = {}
    rows = []
    for required in registry.required("command"):
        command = registry.commands[required.name]
        command = registry.commands[command.get("alias", required.name)]
        plain = re.sub("(KHR|EXT)$", "", command.findtext("proto/name", ""))
        parameters = for_vulkan(command.findall("param"))
        types = [each.findtext("type", "") for each in parameters]
        function = re.sub(r"(?<!^)(?=[A-Z])", "_", plain.removeprefix("vk")).lower()
        if any(re.fullmatch(pattern, plain) for pattern in registry.offer["absent_commands"]):
            target = f'Absent<"{plain}", PFN_{required.name}>'
        elif any(re.fullmatch(pattern, plain) for pattern in registry.offer["commands_with_no_work"]):
            target = f"NoWork<PFN_{required.name}>"
        elif plain.startswith("vkDestroy") and types[0] == "VkDevice" and len(types) == 3 and "Command" not in plain:
            target = f"Guarded<destroy<{types[1]}>>"
        else:
            target = f"Guarded<{function}>"
            listed = ", ".join(map(declaration, parameters))
            declarations[function] = f"{command.findtext('proto/type')} {function}({listed});"
        level = "global" if required.name == "vkGetInstanceProcAddr" else LEVELS.get(types[0], "global")
        address = f"[] {{ return erased({target}::call); }}"
        rows.append(f'"{required.name}", "{required.extension}", Level::{level}, {address}')
    return list(declarations.values()), sorted(set(rows))


def feature_rows(registry: Registry, newer: dict[str, Any]) -> list[str]:
    """Each struct's type, and a letter for each of its booleans."""
    core = registry.structs["VkPhysicalDeviceFeatures"].findall("member")
    structs = {"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2": [each.findtext("name", "") for each in core]}
    for members in registry.extending("VkPhysicalDeviceFeatures2").values():
        structs[members[0].attrib["values"]] = [each.findtext("name", "") for each in members[2:]]
    for name, extension in newer.items():
        if name not in registry.extensions and registry.is_offered(name):
            structs[str(extension["type"])] = extension["features"]
    offered = set(registry.offer["features"])
    known = {name for names in structs.values() for name in names} | set(registry.extensions) | set(newer)
    if unknown := (offered | set(registry.offer["device_extensions"])) - known:
        raise SystemExit(f"offer.json has what Vulkan lacks: {', '.join(sorted(unknown))}")
    return [f'{kind}, "{"".join("ny"[name in offered] for name in names)}"' for kind, names in structs.items()]


def properties(registry: Registry) -> tuple[list[str], list[str]]:
    """One struct with every member of them all, and the cases that copy from it."""
    members: dict[str, str] = {}
    cases = []
    for name, own in registry.extending("VkPhysicalDeviceProperties2").items():
        copies = ""
        for member in own[2:]:
            field = member.findtext("name", "")
            members.setdefault(field, f"{declaration(member)} = {{}};")
            copies += f" std::memcpy(&to->{field}, &all.{field}, sizeof to->{field});"
        kind = own[0].attrib["values"]
        cases.append(f"case {kind}: {{ auto* to = reinterpret_cast<{name}*>(&out);{copies} break; }}")
    return list(members.values()), cases


def table(kind: str, name: str, rows: list[str]) -> str:
    body = "".join(f"    {{{row}}},\n" for row in rows)
    return f"constexpr {kind} {name}_rows[] = {{\n{body}}};\nconst std::span<const {kind}> {name} = {name}_rows;"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("registry", "offer", "newer", "header", "source"):
        parser.add_argument(argument, type=Path)
    paths = parser.parse_args()
    registry = Registry(ElementTree.parse(paths.registry).getroot(), json.loads(paths.offer.read_text()))
    declarations, rows = entry_points(registry)
    members, cases = properties(registry)
    formats = [each.attrib["name"] for each in registry.root.findall("enums[@name='VkFormat']/enum")]

    paths.header.write_text("\n".join([
        "#pragma once", "#include <vulkan/vulkan_core.h>", "namespace lanewise::driver {", *declarations,
        "struct AllProperties {", *members, "};", "}", ""]))
    paths.source.write_text("\n".join([
        "#include <cstring>", '#include "driver/thunks.h"', "namespace lanewise::driver {",
        table("EntryPoint", "entry_points", rows),
        table("FeatureStruct", "feature_structs", feature_rows(registry, json.loads(paths.newer.read_text()))),
        *(table("VkExtensionProperties", kind,
                [f'"{name}", {registry.revision(name)}' for name in registry.offer[kind]])
          for kind in ("instance_extensions", "device_extensions")),
        table("FormatName", "format_names", [f'{name}, "{name.removeprefix("VK_FORMAT_")}"' for name in formats]),
        "void copy_properties(const AllProperties& all, VkBaseOutStructure& out) {", "switch (out.sType) {", *cases,
        "default: break;", "}", "}", "}", ""]))


if __name__ == "__main__":
    main()
