#include "front/glsl/compile.h"

#include <gmock/gmock.h>

#include <lanewise/spirv/reflect.h>

#include "base/error.h"
#include "support/modules.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

std::string fault_in(std::string_view text, const glsl::Options& options = {}) {
  return error_of(glsl::compile(make_source("a.comp", text), options));
}

std::array<uint32_t, 3> workgroup_size(const spirv::Module& module) {
  return spirv::entry_points(module).at(0).workgroup_size;
}

Location first_store(const spirv::Module& module) {
  std::optional<Location> found;
  module.for_each_instruction([&](const spirv::Instruction& instruction) {
    if (!found && instruction.opcode() == spv::Op::OpStore) found = module.location_of(instruction);
  });
  return found.value();
}

TEST(Glsl, WritesTheVersionAndTheStageAskedFor) {
  const glsl::Options options{.stage = spv::ExecutionModel::Fragment, .env = spirv::parse_target_env("spv1.4").value()};
  const spirv::Module module = compile_glsl("#version 450\nvoid main() {}", options);
  EXPECT_EQ(module.version(), spirv::version_word(1, 4));
  EXPECT_EQ(spirv::entry_points(module).at(0).stage, spv::ExecutionModel::Fragment);
}

TEST(Glsl, NeedsNeitherAVersionNorBindings) {
  const spirv::Module module = compile_glsl("buffer A { int a; }; buffer B { int b; }; void main() { a = b; }");
  const std::vector<spirv::Resource> resources = spirv::declared_resources(module);
  EXPECT_NE(resources.at(0).binding, resources.at(1).binding);
}

TEST(Glsl, QuotesTheLineOfAMistakeWithACaret) {
  const auto source = make_source("a.comp", "#version 450\nvoid main() {\n\tint total = totl + 1;\n}\n");
  EXPECT_EQ(glsl::compile(source).error().to_string(),
            "a.comp:3:14: error: 'totl' is not declared\n\tint total = totl + 1;\n\t            ^\n");
}

TEST(Glsl, CallsARequiredExtensionThatItLacksUnsupported) {
  const auto module = glsl::compile(make_source("a.comp", "#version 450\n#extension GL_EXT_none : require\n"));
  EXPECT_EQ(error_of(module), "a.comp:2:12: error: the extension GL_EXT_none is not supported");
  EXPECT_EQ(module.error().failure, Failure::unsupported);
}

TEST(Glsl, KeepsAFileNameWithColonsAndAccentsWhole) {
  EXPECT_THAT(error_of(glsl::compile(make_source("C:/größe: 2/a.comp", "#version 450\nint x = y;"))),
              StartsWith("C:/größe: 2/a.comp:2:9: error: 'y'"));
}

TEST(Glsl, IgnoresHowTheFileWasSaved) {
  const auto listing_of = [](std::string_view start, std::string_view end) {
    return listing(compile_glsl(fmt::format(
        "{0}#version 450{1}#define TWO \\{1}\t2{1}// größe{1}void main() {{{1}  int x = TWO;{1}}}", start, end)));
  };
  EXPECT_EQ(listing_of("\xEF\xBB\xBF", "\r\n"), listing_of("", "\n"));
  EXPECT_EQ(listing_of("", "\r"), listing_of("", "\n"));
}

TEST(Glsl, TakesDefinitionsWithoutMovingLines) {
  const glsl::Options options{.defines = {"X=8", "ON", "TWICE(a)=(2*a)"}};
  const spirv::Module module = compile_glsl(
      "#version 450\nlayout(local_size_x = X, local_size_y = ON, local_size_z = TWICE(2)) in;\n"
      "void main() { int x = 1; }",
      options);
  EXPECT_THAT(workgroup_size(module), ElementsAre(8, 1, 4));
  EXPECT_EQ(first_store(module).line, 3U);
}

TEST(Glsl, RefusesADefinitionThatIsMoreThanOne) {
  for (const char* define : {"", "1X", "A B=1", "A=1\n#define B", "A=\\"}) {
    const Result<spirv::Module> module = glsl::compile(make_source("a.comp", "void main() {}"), {.defines = {define}});
    EXPECT_THAT(module.error().to_string(), EndsWith("is not NAME or NAME=VALUE on one line\n")) << define;
  }
}

TEST(Glsl, CountsLinesInTheWholeOfALargerFile) {
  const char* job = "SHADER\n#version 450\nvoid main() {\n  int x = VALUE;\n}\nEND\n";
  EXPECT_EQ(first_store(compile_glsl(job, {.defines = {"VALUE"}, .first_line = 2, .line_count = 4})).line, 4U);
  EXPECT_EQ(fault_in(job, {.first_line = 2, .line_count = 4}), "a.comp:4:11: error: 'VALUE' is not declared");
}

class GlslInclude : public testing::Test {
 protected:
  Result<spirv::Module> compile(const std::string& text) const {
    const auto source = must(read_source(folder.write("main.comp", "#version 450\n" + text)));
    return glsl::compile(source, {.include_folders = {folder.path() / "lib"}});
  }

  ScratchFolder folder;
};

TEST_F(GlslInclude, LooksBesideTheIncluderAndThenInTheFolders) {
  folder.write("sub/x.h", "\xEF\xBB\xBF#include \"y.h\"\r\n#define X 2");
  folder.write("sub/y.h", "#define Y 3\n");
  folder.write("lib/y.h", "#error the wrong y\n");
  folder.write("z.h", "#error the wrong z\n");
  folder.write("lib/z.h", "#define Z 4\n");
  const spirv::Module module = must(compile(R"(
    #include "sub/x.h"
    #include <z.h>
    layout(local_size_x = X, local_size_y = Y, local_size_z = Z) in;
    void main() {})"));
  EXPECT_THAT(workgroup_size(module), ElementsAre(2, 3, 4));
}

TEST_F(GlslInclude, PlacesMistakesAndCodeInTheirOwnFile) {
  const std::string bad = folder.write("lib/bad.h", "\nint x = nothing;\n");
  EXPECT_EQ(error_of(compile("#include \"bad.h\"\n")), bad + ":2:9: error: 'nothing' is not declared");

  const auto good = must(read_source(folder.write("good.h", "void f() {\n  int x = 1;\n}\n")));
  const Location store = first_store(must(compile("#include \"good.h\"\nvoid main() { f(); }")));
  EXPECT_EQ(store.source->text, good->text);
  EXPECT_EQ(store.line, 2U);
}

TEST_F(GlslInclude, AlsoLooksBesideTheFilesThatLedThere) {
  folder.write("sub/x.h", "#pragma once\n#include \"top.h\"\n");
  folder.write("top.h", "layout(local_size_x = 5) in;\nint once;\n");
  const spirv::Module module = must(compile("#include \"sub\\x.h\"\n#include \"sub/x.h\"\nvoid main() {}"));
  EXPECT_THAT(workgroup_size(module), ElementsAre(5, 1, 1));
}

TEST_F(GlslInclude, ShowsTheChainOfIncludes) {
  folder.write("outer.h", "#include \"inner.h\"\n");
  folder.write("inner.h", "int x = nothing;\n");
  EXPECT_THAT(compile("#include \"outer.h\"\n").error().to_string(),
              testing::ContainsRegex(
                  "inner.h:1:9: error.*outer.h:1:10: note: in the file included here.*main.comp:2:10: note"));
}

TEST_F(GlslInclude, SaysWhereItLookedForAMissingFile) {
  EXPECT_EQ(error_of(compile("\n#include \"gone.h\"\n")),
            fmt::format("{0}/main.comp:3:10: error: cannot find 'gone.h' in '{0}', '{0}/lib'", folder.path().string()));
}

TEST_F(GlslInclude, StopsAFileThatIncludesItself) {
  folder.write("loop.h", "#include \"loop.h\"\n#include \"loop.h\"\n");
  EXPECT_THAT(error_of(compile("#include \"loop.h\"\n")), HasSubstr("includes nest deeper than the limit of 64"));
}

TEST_F(GlslInclude, StopsIncludesThatDoubleAtEachLevel) {
  constexpr int levels = 40;
  for (int level = 0; level < levels; ++level) {
    folder.write(fmt::format("{}.h", level), fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"\n", level + 1));
  }
  folder.write(fmt::format("{}.h", levels), "\n");
  EXPECT_THAT(error_of(compile("#include \"0.h\"\n")), HasSubstr("more includes than the limit of 16384"));
}

}  // namespace
}  // namespace lanewise::test
