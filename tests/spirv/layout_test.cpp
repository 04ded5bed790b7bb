#include <gmock/gmock.h>

#include <lanewise/spirv/layout.h>

#include "base/error.h"
#include "support/modules.h"
#include "support/property.h"

namespace lanewise::test {
namespace {

using spirv::Layout;
using spirv::Packing;
using spirv::ScalarKind;
using testing::ElementsAre;

using Offsets = std::vector<uint64_t>;

Layout block_layout(std::string_view qualifiers, std::string_view members, Packing packing = Packing::decorated,
                    std::string_view structs = "") {
  const spirv::Module module = compile_glsl(fmt::format(R"(#version 450
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    {}
    layout({}) buffer Block {{ {} }};
    void main() {{}})",
                                                        structs, qualifiers, members));
  return {module, id_named(module, "Block"), packing};
}

Offsets offsets_in(const Layout& layout, uint64_t bytes_available = 0) {
  Offsets offsets;
  const auto note = [&](const spirv::Element& element) {
    EXPECT_EQ(element.index, offsets.size());
    offsets.push_back(element.offset);
  };
  spirv::for_each_element(layout, note, bytes_available);
  return offsets;
}

TEST(Layout, FollowsEachBlockLayout) {
  const char* members = "float a; vec3 b; float c[2]; mat2 d;";
  EXPECT_THAT(offsets_in(block_layout("std140", members)), ElementsAre(0, 16, 20, 24, 32, 48, 64, 68, 80, 84));
  EXPECT_THAT(offsets_in(block_layout("std430", members)), ElementsAre(0, 16, 20, 24, 28, 32, 40, 44, 48, 52));
  EXPECT_THAT(offsets_in(block_layout("scalar", members)), ElementsAre(0, 4, 8, 12, 16, 20, 24, 28, 32, 36));
}

TEST(Layout, WalksARowMajorMatrixColumnByColumn) {
  const Layout matrix = block_layout("std430, row_major", "mat3x2 m;").part(0);
  EXPECT_THAT(offsets_in(matrix), ElementsAre(0, 16, 4, 20, 8, 24));
  EXPECT_EQ(matrix.part_count(), 3U);
  EXPECT_EQ(matrix.stride(), 4U);
  EXPECT_EQ(matrix.part(0).stride(), 16U);
  EXPECT_EQ(matrix.size(), 28U);
}

TEST(Layout, GivesOneMatrixTypeTheOrderOfEachMember) {
  EXPECT_THAT(offsets_in(block_layout("std430", "mat2 a; layout(row_major) mat2 b[1];")),
              ElementsAre(0, 4, 8, 12, 16, 24, 20, 28));
}

TEST(Layout, GivesARuntimeArrayTheElementsThatFitWhole) {
  const Layout block = block_layout("std430", "uint count; vec3 points[];");
  EXPECT_TRUE(block.part(1).is_runtime_array());
  EXPECT_EQ(block.size(), 16U);
  EXPECT_EQ(block.part(1).offset_of(1000), 16000U);
  EXPECT_THAT(offsets_in(block, 27), ElementsAre(0));
  EXPECT_THAT(offsets_in(block, 43), ElementsAre(0, 16, 20, 24));
  EXPECT_THAT(offsets_in(block, 44), ElementsAre(0, 16, 20, 24, 32, 36, 40));
}

TEST(Layout, PacksTightlyWhateverTheDecorations) {
  const Layout block =
      block_layout("std140, row_major", "uint8_t a; double b; float16_t c[2]; mat2 d;", Packing::tight);
  EXPECT_THAT(offsets_in(block), ElementsAre(0, 8, 16, 18, 20, 24, 28, 32));
  EXPECT_EQ(block.size(), 36U);
  EXPECT_EQ(block.alignment(), 8U);
}

TEST(Layout, KnowsTheTypeOfEachScalar) {
  const spirv::Module module = compute_module(R"(
    %short = OpTypeInt 16 1
    %double = OpTypeFloat 64
    %100 = OpTypeStruct %bool %short %uint %double)");
  std::vector<spirv::ScalarType> types;
  spirv::for_each_element({module, spirv::Id{100}, Packing::decorated},
                          [&](const spirv::Element& element) { types.push_back(element.type); });
  EXPECT_EQ(types, (std::vector<spirv::ScalarType>{{ScalarKind::boolean, 32},
                                                   {ScalarKind::signed_integer, 16},
                                                   {ScalarKind::unsigned_integer, 32},
                                                   {ScalarKind::floating_point, 64}}));
}

TEST(Layout, TakesTheDefaultOfALengthThatIsNotYetSpecialised) {
  const char* constant = "layout(constant_id = 0) const int n = 3;";
  EXPECT_EQ(block_layout("std430", "float a[n * 2];", Packing::decorated, constant).size(), 24U);
}

TEST(Layout, SaturatesRatherThanWraps) {
  const spirv::Module module = compute_module(R"(
    %most = OpConstant %uint 0x80000000
    %row = OpTypeArray %float %most
    %plane = OpTypeArray %row %most
    %100 = OpTypeArray %plane %most)");
  const Layout layout(module, spirv::Id{100}, Packing::tight);
  EXPECT_EQ(layout.part(0).part(0).size(), uint64_t{1} << 33);
  EXPECT_EQ(layout.size(), UINT64_MAX);
  EXPECT_EQ(layout.element_count(), UINT64_MAX);
}

// A random GLSL type, laid out by the rules of the Vulkan specification's "Offset and Stride Assignment".
class Model {
 public:
  struct Type {
    std::string name;
    Offsets offsets;
    uint64_t size = 0;
    uint64_t alignment = 1;
  };

  Model(std::string_view rules, bool row_major) : rules_(rules), row_major_(row_major) {}

  const std::string& structs() const { return structs_; }

  // Its name is the list of its members.
  Type any_members(int depth) {
    Type whole;
    for (size_t left = 1 + any_below(3); left > 0; --left) {
      const Type member = any_type(depth);
      whole.name += fmt::format("{} m{}; ", member.name, left);
      append(whole, member, round_up(whole.size, member.alignment));
    }
    whole.alignment = of_aggregate(whole.alignment);
    if (rules_ != "scalar") whole.size = round_up(whole.size, whole.alignment);
    return whole;
  }

 private:
  static uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

  static void append(Type& whole, const Type& part, uint64_t at) {
    for (const uint64_t offset : part.offsets) whole.offsets.push_back(at + offset);
    whole.size = at + part.size;
    whole.alignment = std::max(whole.alignment, part.alignment);
  }

  uint64_t of_aggregate(uint64_t alignment) const { return rules_ == "std140" ? round_up(alignment, 16) : alignment; }

  Type vector_of(uint64_t bits, uint64_t count) const {
    Type vector{count == 1 ? fmt::format("float{}_t", bits) : fmt::format("f{}vec{}", bits, count)};
    for (uint64_t index = 0; index < count; ++index) append(vector, {"", {0}, bits / 8, bits / 8}, vector.size);
    if (rules_ != "scalar") vector.alignment *= count == 3 ? 4 : count;
    return vector;
  }

  Type array_of(const Type& element, uint64_t count) const {
    Type array{.name = fmt::format("{}[{}]", element.name, count), .alignment = of_aggregate(element.alignment)};
    const uint64_t stride = round_up(element.size, array.alignment);
    for (uint64_t index = 0; index < count; ++index) append(array, element, index * stride);
    if (rules_ != "scalar") array.size = count * stride;
    return array;
  }

  Type matrix_of(uint64_t bits, uint64_t columns, uint64_t rows) const {
    Type matrix = row_major_ ? array_of(vector_of(bits, columns), rows) : array_of(vector_of(bits, rows), columns);
    matrix.name = fmt::format("f{}mat{}x{}", bits, columns, rows);
    const Offsets stored = matrix.offsets;
    for (size_t at = 0; row_major_ && at < stored.size(); ++at) {
      matrix.offsets[at] = stored[at % rows * columns + at / rows];
    }
    return matrix;
  }

  Type any_type(int depth) {
    const uint64_t bits = uint64_t{16} << any_below(3);
    const size_t choice = any_below(depth > 0 ? 3 : 2);
    const uint64_t count = 2 + any_below(3);
    Type type = choice == 0   ? vector_of(bits, 1 + any_below(4))
                : choice == 1 ? matrix_of(bits, count, 2 + any_below(3))
                              : declare(any_members(depth - 1));
    return any_below(3) == 0 ? array_of(type, 1 + any_below(3)) : type;
  }

  Type declare(Type members) {
    const std::string name = fmt::format("S{}", structs_.size());
    structs_ += fmt::format("struct {} {{ {} }};\n", name, std::exchange(members.name, name));
    return members;
  }

  std::string_view rules_;
  bool row_major_;
  std::string structs_;
};

TEST(Layout, AgreesWithTheSpecificationOnAnyType) {
  for_all([] {
    const char* rules = any_of(std::array{"std140", "std430", "scalar"});
    const bool row_major = any_below(2) == 0;
    Model model(rules, row_major);
    const Model::Type block = model.any_members(2);
    const std::string qualifiers = fmt::format("{}, {}_major", rules, row_major ? "row" : "column");
    RC_LOG() << model.structs() << qualifiers << ": " << block.name;

    const Layout layout = block_layout(qualifiers, block.name, Packing::decorated, model.structs());
    RC_ASSERT(offsets_in(layout) == block.offsets);
    RC_ASSERT(layout.element_count() == block.offsets.size());
  });
}

}  // namespace
}  // namespace lanewise::test
