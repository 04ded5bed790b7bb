import unittest

import definitions


def in_namespace(name: str, code: str) -> str:
    return f"namespace {name} {{\n{code}\n}}  // namespace {name}\n".replace("namespace  {", "namespace {")


class Definitions(unittest.TestCase):
    def test_finds_one_name_with_two_meanings(self) -> None:
        texts = {"a.h": in_namespace("x", "struct Field {"), "b.h": in_namespace("x", "class Field : public Base {")}
        self.assertEqual(definitions.check(texts), ["b.h: x::Field is also defined in a.h"])

    def test_allows_it_in_other_namespaces_and_in_hidden_ones(self) -> None:
        hidden = in_namespace("x", in_namespace("", "struct Field {"))
        texts = {"a.h": in_namespace("x", "struct Field {"), "b.h": in_namespace("y", "struct Field {")}
        texts["c.cpp"] = hidden
        self.assertEqual(definitions.check(texts), [])
