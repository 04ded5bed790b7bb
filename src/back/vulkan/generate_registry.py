"""Writes the tables that registry.h declares, from vk.xml and from a list of the extensions that it may predate."""

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

NEVER_CORE = 255


@dataclass
class Extension:
    core_minor: int = NEVER_CORE
    needs: list[str] = field(default_factory=list)


@dataclass
class FeatureGroup:
    structure_type: str
    features: list[str]
    extension: str = ""
    core_minor: int = NEVER_CORE


def minor_of(version: str) -> int:
    found = re.fullmatch(r"VK_\w*VERSION_1_(\d+)", version)
    return int(found[1]) if found else NEVER_CORE


def is_portable(extension: Element) -> bool:
    return "vulkan" in extension.get("supported", "").split(",") and "platform" not in extension.attrib


def feature_groups(registry: Element) -> list[FeatureGroup]:
    """The core's first. A struct that repeats others for a whole version cannot be chained with them, so has none."""
    structs = {each.attrib["name"]: each for each in registry.findall("types/type[@category='struct']")}

    def members(name: str) -> list[str]:
        return [each.findtext("name", "") for each in structs[name].findall("member")]

    groups: dict[str, FeatureGroup] = {}

    def groups_in(owner: Element) -> Iterator[FeatureGroup]:
        for required in owner.findall("require/type"):
            name = required.attrib["name"]
            name = structs[name].get("alias", name) if name in structs else ""
            if not name or "Features2" not in structs[name].get("structextends", "") or "DeviceVulkan1" in name:
                continue
            structure_type = structs[name].findall("member")[0].attrib["values"]
            yield groups.setdefault(name, FeatureGroup(structure_type, members(name)[2:]))

    for version in registry.findall("feature"):
        if "vulkan" in version.attrib["api"].split(","):
            for group in groups_in(version):
                group.core_minor = min(group.core_minor, minor_of(version.attrib["name"]))
    for extension in filter(is_portable, registry.findall("extensions/extension")):
        for group in groups_in(extension):
            group.extension = group.extension or extension.attrib["name"]
    core = FeatureGroup("VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2", members("VkPhysicalDeviceFeatures"), "", 0)
    return [core, *groups.values()]


def enablers(registry: Element) -> Iterator[tuple[str, str]]:
    for item in [*registry.findall("spirvextensions/*"), *registry.findall("spirvcapabilities/*")]:
        for way in item.findall("enable"):
            if "version" in way.attrib:
                yield item.attrib["name"], f"Vulkan 1.{minor_of(way.attrib['version'])}"
            else:
                is_flag = way.get("value", "VK_TRUE") != "VK_TRUE"
                keys = ("value",) if is_flag else ("feature", "extension", "member")
                yield item.attrib["name"], next(way.attrib[key] for key in keys if key in way.attrib)


def table(kind: str, name: str, rows: Iterable[str]) -> str:
    body = "".join(f"    {{{row}}},\n" for row in rows)
    return f"constexpr {kind} {name}_rows[] = {{\n{body}}};\nconst std::span<const {kind}> {name} = {name}_rows;\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("registry", "supplement", "output"):
        parser.add_argument(argument, type=Path)
    paths = parser.parse_args()
    registry = ElementTree.parse(paths.registry).getroot()

    groups, ways = feature_groups(registry), dict.fromkeys(enablers(registry))
    extensions = {
        each.attrib["name"]: Extension(
            minor_of(each.get("promotedto", "")),
            re.findall(r"VK_[A-Z]+_[a-z0-9]\w+", each.get("requires", "") + each.get("depends", "")),
        )
        for each in filter(is_portable, registry.findall("extensions/extension"))
    }
    for name, newer in json.loads(paths.supplement.read_text()).items():
        if name in extensions:
            continue
        extensions[name] = Extension(needs=newer.get("needs", []))
        groups.append(FeatureGroup(str(newer["type"]), newer["features"], name))
        ways[newer["extension"], name] = None
        if "capability" in newer:
            ways[newer["capability"], newer["features"][0]] = None

    def numbers(enumeration: str) -> list[str]:
        names = (each.attrib["name"] for each in registry.findall(f"enums[@name='{enumeration}']/enum"))
        return [f'"{name}", {name}' for name in names]

    tables = [
        table("FeatureGroup", "feature_groups", (
            f'{each.structure_type}, "{each.extension}", {each.core_minor}, "{" ".join(each.features)}"'
            for each in groups
        )),
        table("Extension", "known_extensions", (
            f'"{name}", {each.core_minor}, "{" ".join(each.needs)}"' for name, each in extensions.items()
        )),
        table("Enabler", "enablers", (f'"{spirv}", "{vulkan}"' for spirv, vulkan in ways)),
        table("NamedNumber", "format_numbers", numbers("VkFormat")),
        table("NamedNumber", "result_numbers", numbers("VkResult")),
        table("NamedNumber", "subgroup_operations", numbers("VkSubgroupFeatureFlagBits")),
    ]
    includes = '#include <vulkan/vulkan_core.h>\n#include "back/vulkan/registry.h"\n'
    paths.output.write_text(f"{includes}namespace lanewise::vulkan {{\n{''.join(tables)}}}\n")


if __name__ == "__main__":
    main()
