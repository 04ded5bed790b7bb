#include "api/load.h"

#include <gtest/gtest.h>

#include <lanewise/spirv/reflect.h>

#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

using spv::ExecutionModel;

constexpr std::string_view glsl = "#version 450\nvoid main() {}\n";

ExecutionModel stage_of(const std::filesystem::path& path, const LoadOptions& options = {}) {
  return spirv::entry_points(must(load_module(path, options))).at(0).stage;
}

TEST(LoadModule, TakesTheStageFromTheNameUnlessTold) {
  const ScratchFolder folder;
  EXPECT_EQ(stage_of(folder.write("a.COMP", glsl)), ExecutionModel::GLCompute);
  EXPECT_EQ(stage_of(folder.write("a.vert", glsl)), ExecutionModel::Vertex);
  EXPECT_EQ(stage_of(folder.write("a.frag.glsl", glsl)), ExecutionModel::Fragment);
  EXPECT_EQ(stage_of(folder.write("a.b.glsl", glsl)), ExecutionModel::GLCompute);
  EXPECT_EQ(stage_of(folder.write("a.glsl", glsl), {.stage = ExecutionModel::Vertex}), ExecutionModel::Vertex);
}

TEST(LoadModule, ReadsAssemblyAndBinaries) {
  const ScratchFolder folder;
  const spirv::Module module = must(load_module(folder.write("a.vert", glsl)));
  const std::vector<uint32_t> words = spirv::write_binary(module);
  must(write_file(folder.path() / "a.spv", std::as_bytes(std::span(words))));
  EXPECT_EQ(stage_of(folder.path() / "a.spv"), ExecutionModel::Vertex);
  EXPECT_EQ(stage_of(folder.write("a.spvasm", spirv::write_text(module))), ExecutionModel::Vertex);
}

TEST(LoadModule, TellsUnknownEndingsFromUnsupportedOnes) {
  EXPECT_EQ(error_of(load_module("a.txt")),
            "a.txt: error: a shader's name must end in .comp, .vert, .frag, .glsl, .tgsi, .rs, .spv or .spvasm");
  EXPECT_EQ(load_module("a.geom").error().failure, Failure::unsupported);
}

}  // namespace
}  // namespace lanewise::test
