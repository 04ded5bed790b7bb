"""The check of includes against the order of the rooms."""

import unittest

import rooms


class RoomsTest(unittest.TestCase):
    def test_a_room_may_use_what_its_entries_may_use(self) -> None:
        text = '#include <vector>\n#include "base/error.h"\n#include <lanewise/spirv/io.h>\n#include "api/load.h"\n'
        self.assertEqual(rooms.check("src/cli/run.cpp", text), [])

    def test_a_room_may_not_use_a_later_one(self) -> None:
        self.assertEqual(
            rooms.check("src/spirv/a.cpp", '// a\n#include "runtime/device.h"\n'),
            ["src/spirv/a.cpp:2: error: cannot include runtime/device.h: spirv may not use runtime"],
        )

    def test_a_public_header_belongs_to_its_room(self) -> None:
        self.assertEqual(rooms.objection("src/amber/a.h", "lanewise/spirv/io.h"), "amber may not use spirv")
        self.assertIsNone(rooms.objection("src/amber/a.h", "lanewise/result.h"))

    def test_llvm_stays_in_its_folders(self) -> None:
        self.assertIsNone(rooms.objection("src/back/cpu/jit/a.cpp", "llvm/IR/Module.h"))
        self.assertIsNotNone(rooms.objection("src/back/cpu/lower/a.cpp", "llvm/IR/Module.h"))

    def test_a_public_header_includes_nothing_private(self) -> None:
        for header in ("base/error.h", "spirv/grammar.h", "fmt/core.h"):
            self.assertIsNotNone(rooms.objection("include/lanewise/spirv/a.h", header), header)
        self.assertIsNone(rooms.objection("include/lanewise/spirv/a.h", "spirv/unified1/spirv.hpp11"))

    def test_a_relative_path_is_no_way_round(self) -> None:
        self.assertIsNotNone(rooms.objection("src/base/a.cpp", "../cli/options.h"))
