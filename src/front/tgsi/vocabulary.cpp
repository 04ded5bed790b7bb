#include "front/tgsi/vocabulary.h"

#include <algorithm>
#include <array>

namespace lanewise::tgsi {
namespace {

using spv::BuiltIn;
using spv::Dim;

constexpr std::array<std::string_view, file_count> file_names = {
    "IN", "OUT", "SV", "TEMP", "ADDR", "IMM", "CONST", "SAMP", "SVIEW", "IMAGE", "BUFFER", "MEMORY", "HWATOMIC"};

constexpr Target targets[] = {
    {"BUFFER", Dim::Buffer, 1},
    {"1D", Dim::Dim1D, 1},
    {"2D", Dim::Dim2D, 2},
    {"3D", Dim::Dim3D, 3},
    {"CUBE", Dim::Cube, 3},
    {"RECT", Dim::Rect, 2},
    {"1D_ARRAY", Dim::Dim1D, 1, true},
    {"2D_ARRAY", Dim::Dim2D, 2, true},
    {"CUBEARRAY", Dim::Cube, 3, true},
    {"SHADOW1D", Dim::Dim1D, 1, false, true},
    {"SHADOW2D", Dim::Dim2D, 2, false, true},
    {"SHADOWCUBE", Dim::Cube, 3, false, true},
    {"SHADOWRECT", Dim::Rect, 2, false, true},
    {"SHADOW1D_ARRAY", Dim::Dim1D, 1, true, true},
    {"SHADOW2D_ARRAY", Dim::Dim2D, 2, true, true},
    {"SHADOWCUBEARRAY", Dim::Cube, 3, true, true},
    {"2D_MSAA", Dim::Dim2D, 2, false, false, true},
    {"2D_ARRAY_MSAA", Dim::Dim2D, 2, true, false, true},
};

// A set of channels, with its format for each of `number_kinds`.
struct FormatFamily {
  std::string_view name;
  std::array<spv::ImageFormat, 5> formats;
};

constexpr std::array<std::string_view, 5> number_kinds = {"FLOAT", "UNORM", "SNORM", "SINT", "UINT"};

constexpr auto format_families = [] {
  using enum spv::ImageFormat;
  return std::to_array<FormatFamily>({
      {"R32G32B32A32", {Rgba32f, Unknown, Unknown, Rgba32i, Rgba32ui}},
      {"R32G32", {Rg32f, Unknown, Unknown, Rg32i, Rg32ui}},
      {"R32", {R32f, Unknown, Unknown, R32i, R32ui}},
      {"R16G16B16A16", {Rgba16f, Rgba16, Rgba16Snorm, Rgba16i, Rgba16ui}},
      {"R16G16", {Rg16f, Rg16, Rg16Snorm, Rg16i, Rg16ui}},
      {"R16", {R16f, R16, R16Snorm, R16i, R16ui}},
      {"R8G8B8A8", {Unknown, Rgba8, Rgba8Snorm, Rgba8i, Rgba8ui}},
      {"R8G8", {Unknown, Rg8, Rg8Snorm, Rg8i, Rg8ui}},
      {"R8", {Unknown, R8, R8Snorm, R8i, R8ui}},
      {"R10G10B10A2", {Unknown, Rgb10A2, Unknown, Unknown, Rgb10a2ui}},
      {"R11G11B10", {R11fG11fB10f, Unknown, Unknown, Unknown, Unknown}},
  });
}();

enum Use : uint8_t {
  vertex_in = 1,
  vertex_out = 2,
  fragment_in = 4,
  fragment_out = 8,
  compute_in = 16,
  between_stages = vertex_out | fragment_in,
  any_in = vertex_in | fragment_in | compute_in,
};

constexpr Semantic located_at(std::string_view name, uint8_t uses, uint32_t location, uint32_t count) {
  return {.name = name, .uses = uses, .count = count, .location = location};
}

// GENERIC has the locations below this, and goes on from twice this. The other varyings lie between.
constexpr uint32_t low_generics = 16;

constexpr Semantic semantics[] = {
    located_at("GENERIC", between_stages, 0, 256),
    located_at("TEXCOORD", between_stages, 16, 8),
    located_at("COLOR", between_stages, 24, 2),
    located_at("BCOLOR", between_stages, 26, 2),
    located_at("FOG", between_stages, 28, 1),
    located_at("NORMAL", between_stages, 29, 1),
    located_at("CLIPVERTEX", vertex_out, 30, 1),
    located_at("EDGEFLAG", vertex_out, 31, 1),
    located_at("COLOR", fragment_out, 0, 8),

    {"POSITION", vertex_out, BuiltIn::Position},
    {"PSIZE", vertex_out, BuiltIn::PointSize, Scalar::f32, 1},
    {.name = "CLIPDIST", .uses = between_stages, .built_in = BuiltIn::ClipDistance, .count = 2},
    {"LAYER", between_stages, BuiltIn::Layer, Scalar::i32, 1},
    {"VIEWPORT_INDEX", between_stages, BuiltIn::ViewportIndex, Scalar::i32, 1},
    {"VERTEXID", vertex_in, BuiltIn::VertexIndex, Scalar::i32, 1},
    {"VERTEXID_NOBASE", vertex_in, BuiltIn::VertexIndex, Scalar::i32, 1},
    {"INSTANCEID", vertex_in, BuiltIn::InstanceIndex, Scalar::i32, 1},
    {"BASEVERTEX", vertex_in, BuiltIn::BaseVertex, Scalar::i32, 1},
    {"BASEINSTANCE", vertex_in, BuiltIn::BaseInstance, Scalar::i32, 1},
    {"DRAWID", vertex_in, BuiltIn::DrawIndex, Scalar::i32, 1},

    {"POSITION", fragment_in, BuiltIn::FragCoord},
    {"PCOORD", fragment_in, BuiltIn::PointCoord, Scalar::f32, 2},
    {"FACE", fragment_in, BuiltIn::FrontFacing, std::nullopt, 1},
    {"HELPER_INVOCATION", fragment_in, BuiltIn::HelperInvocation, std::nullopt, 1},
    {"PRIM_ID", fragment_in, BuiltIn::PrimitiveId, Scalar::i32, 1},
    {"SAMPLEID", fragment_in, BuiltIn::SampleId, Scalar::i32, 1},
    {"SAMPLEPOS", fragment_in, BuiltIn::SamplePosition, Scalar::f32, 2},
    {"SAMPLEMASK", fragment_in | fragment_out, BuiltIn::SampleMask, Scalar::i32, 1},
    {"POSITION", fragment_out, BuiltIn::FragDepth, Scalar::f32, 1, 2},
    {"STENCIL", fragment_out, BuiltIn::FragStencilRefEXT, Scalar::i32, 1, 1},

    {"THREAD_ID", compute_in, BuiltIn::LocalInvocationId, Scalar::u32, 3},
    {"BLOCK_ID", compute_in, BuiltIn::WorkgroupId, Scalar::u32, 3},
    {"BLOCK_SIZE", compute_in, BuiltIn::WorkgroupSize, Scalar::u32, 3},
    {"GRID_SIZE", compute_in, BuiltIn::NumWorkgroups, Scalar::u32, 3},

    {"SUBGROUP_SIZE", any_in, BuiltIn::SubgroupSize, Scalar::u32, 1},
    {"SUBGROUP_INVOCATION", any_in, BuiltIn::SubgroupLocalInvocationId, Scalar::u32, 1},
    {"SUBGROUP_EQ_MASK", any_in, BuiltIn::SubgroupEqMask, Scalar::u32},
    {"SUBGROUP_GE_MASK", any_in, BuiltIn::SubgroupGeMask, Scalar::u32},
    {"SUBGROUP_GT_MASK", any_in, BuiltIn::SubgroupGtMask, Scalar::u32},
    {"SUBGROUP_LE_MASK", any_in, BuiltIn::SubgroupLeMask, Scalar::u32},
    {"SUBGROUP_LT_MASK", any_in, BuiltIn::SubgroupLtMask, Scalar::u32},
};

uint8_t use_of(Stage stage, File file) {
  if (stage == Stage::Vertex) return file == File::output ? vertex_out : vertex_in;
  if (stage == Stage::Fragment) return file == File::output ? fragment_out : fragment_in;
  return compute_in;
}

}  // namespace

std::string_view name_of(Stage stage) {
  if (stage == Stage::Vertex) return "vertex";
  return stage == Stage::Fragment ? "fragment" : "compute";
}

std::optional<File> file_named(std::string_view name) {
  const auto found = std::ranges::find(file_names, name);
  if (found == file_names.end()) return std::nullopt;
  return static_cast<File>(found - file_names.begin());
}

std::string_view name_of(File file) { return file_names[static_cast<size_t>(file)]; }

const Target* target_named(std::string_view name) {
  const Target* found = std::ranges::find(targets, name, &Target::name);
  return found == std::end(targets) ? nullptr : found;
}

std::optional<Format> format_named(std::string_view name) {
  constexpr std::string_view prefix = "PIPE_FORMAT_";
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  const size_t split = name.rfind('_');
  const std::string_view kind = name.substr(split + 1);

  Format result;
  if (kind == "SINT") result.texel = Scalar::i32;
  if (kind == "UINT") result.texel = Scalar::u32;
  const auto family = std::ranges::find(format_families, name.substr(0, split), &FormatFamily::name);
  const auto column = std::ranges::find(number_kinds, kind);
  if (family != format_families.end() && column != number_kinds.end()) {
    result.format = family->formats[column - number_kinds.begin()];
  }
  return result;
}

uint32_t Semantic::location_of(uint32_t index) const {
  return location + index + (index < low_generics ? 0 : low_generics);
}

const Semantic* semantic_named(std::string_view name, Stage stage, File file) {
  const Semantic* found = std::ranges::find_if(
      semantics, [&](const Semantic& each) { return each.name == name && (each.uses & use_of(stage, file)) != 0; });
  return found == std::end(semantics) ? nullptr : found;
}

}  // namespace lanewise::tgsi
