// Images, views and samplers, as shaders see them.
#include <cstring>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

class Images : public DriverTest {
 protected:
  // A texel holds 1000 times its level, plus its place there.
  BoundImage numbered(const ImageShape& shape) {
    const BoundImage made = image(shape);
    for (uint32_t level = 0; level < shape.levels; ++level) {
      const auto [width, height, depth] = shape.extent_at(level);
      upload(made, counting(width * height * depth * shape.layers, 1000 * level), level);
    }
    return made;
  }
  // Three levels of floats: 10, 20, 30, 40; then 100, 200; then 1000.
  VkImageView ramp(VkImageSubresourceRange range = whole_image) {
    const BoundImage made = image({.format = VK_FORMAT_R32_SFLOAT, .extent = {4, 1, 1}, .levels = 3});
    upload(made, bits_of({10, 20, 30, 40}));
    upload(made, bits_of({100, 200}), 1);
    upload(made, bits_of({1000}), 2);
    return view(made, VK_IMAGE_VIEW_TYPE_2D, range);
  }
  // With `at(u, lod)` at hand.
  std::vector<float> samples(VkImageView of, const VkSamplerCreateInfo& how, const std::string& four) {
    return floats_of(results_of(R"(layout(binding = 1) uniform sampler2D s;
                                   float at(float u, float lod) { return textureLod(s, vec2(u, 0.5), lod).x; }
                                   void main() { put(0, vec4()" +
                                    four + ")); }",
                                {{sampled(of, sampler(how))}}, 4));
  }
};

using Four = std::vector<float>;

TEST_F(Images, AViewOfEachTypeStartsAtItsLevelAndLayer) {
  const BoundImage lines = numbered({.type = VK_IMAGE_TYPE_1D, .extent = {16, 1, 1}, .levels = 3, .layers = 4});
  const BoundImage planes = numbered({.extent = {13, 9, 1}, .levels = 4, .layers = 4});
  const BoundImage volume = numbered({.type = VK_IMAGE_TYPE_3D, .extent = {8, 12, 16}, .levels = 3});
  constexpr VkImageSubresourceRange one_layer = {color, 1, 2, 2, 1};
  constexpr VkImageSubresourceRange the_rest = {color, 1, VK_REMAINING_MIP_LEVELS, 1, VK_REMAINING_ARRAY_LAYERS};
  const Words found = results_of(R"(
      layout(binding = 1) uniform utexture1D a; layout(binding = 2) uniform utexture1DArray b;
      layout(binding = 3) uniform utexture2D c; layout(binding = 4) uniform utexture2DArray d;
      layout(binding = 5) uniform utexture3D e;
      void main() {
        put(0, ivec4(texelFetch(a, 3, 1).x, textureSize(a, 0), textureQueryLevels(a), 0));
        put(1, ivec4(texelFetch(b, ivec2(3, 2), 0).x, textureSize(b, 1), 0));
        put(2, ivec4(texelFetch(c, ivec2(2, 1), 1).x, textureSize(c, 0), 0));
        put(3, ivec4(texelFetch(d, ivec3(5, 3, 1), 0).x, textureSize(d, 2)));
        put(4, ivec4(texelFetch(e, ivec3(1, 2, 3), 1).x, textureSize(e, 0)));
      })",
                                 {{sampled(view(lines, VK_IMAGE_VIEW_TYPE_1D, one_layer))},
                                  {sampled(view(lines, VK_IMAGE_VIEW_TYPE_1D_ARRAY, the_rest))},
                                  {sampled(view(planes, VK_IMAGE_VIEW_TYPE_2D, one_layer))},
                                  {sampled(view(planes, VK_IMAGE_VIEW_TYPE_2D_ARRAY, the_rest))},
                                  {sampled(view(volume, VK_IMAGE_VIEW_TYPE_3D, {color, 1, 2, 0, 1}))}},
                                 20);
  EXPECT_EQ(found,
            (Words{2000 + 2 * 4 + 3,          8, 2, 0, 1000 + 3 * 8 + 3,         4, 3, 0, 2000 + 2 * 6 + 3 + 2, 6, 4, 0,
                   1000 + 2 * 24 + 3 * 6 + 5, 1, 1, 3, 2000 + 3 * 6 + 2 * 2 + 1, 4, 6, 8}));
}

TEST_F(Images, StoresAndLoadsStayInsideTheView) {
  const BoundImage planes = numbered({.extent = {4, 2, 1}, .levels = 2, .layers = 4});
  const Words found = results_of(R"(
      layout(binding = 1, r32ui) uniform uimage2DArray image;
      void main() { ivec3 at = ivec3(1, 0, int(id) - 1); results[id] = imageLoad(image, at).x; imageStore(image, at, uvec4(7)); })",
                                 {{storage(view(planes, VK_IMAGE_VIEW_TYPE_2D_ARRAY, {color, 1, 1, 1, 2}))}}, 4, 4);
  EXPECT_EQ(found, (Words{0, 1003, 1005, 0}));
  EXPECT_EQ(download(planes, 1), (Words{1000, 1001, 1002, 7, 1004, 7, 1006, 1007}));
  EXPECT_EQ(download(planes), counting(32));
}

TEST_F(Images, CubesHaveTheirFacesInOrder) {
  const BoundImage faces = numbered({.extent = {2, 2, 1}, .layers = 13, .flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT});
  const Words found =
      results_of(R"(
      layout(binding = 1) uniform usamplerCube one; layout(binding = 2) uniform usamplerCubeArray two;
      void main() {
        vec3 towards = vec3(0.5); towards[id / 2] = id % 2 == 0 ? 1 : -1;
        results[id] = textureLod(one, towards, 0).x; results[6 + id] = textureLod(two, vec4(towards, 1), 0).x;
        results[12] = textureSize(two, 0).z;
      })",
                 {{sampled(view(faces, VK_IMAGE_VIEW_TYPE_CUBE, {color, 0, 1, 1, 6}), sampler())},
                  {sampled(view(faces, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, {color, 0, 1, 1, 12}), sampler())}},
                 13, 6);
  // The table "Cube map face and coordinate selection" gives the texels 0, 1, 3, 1, 1 and 0.
  EXPECT_EQ(found, (Words{4, 9, 15, 17, 21, 24, 28, 33, 39, 41, 45, 48, 2}));
}

TEST_F(Images, ViewsSwizzleAndReinterpret) {
  const BoundImage bytes = image({.format = VK_FORMAT_R8G8B8A8_SRGB,
                                  .extent = {1, 1, 1},
                                  .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT});
  upload(bytes, {0x04030201});
  const auto seen = [&](VkFormat format, VkComponentMapping swizzles = {}) {
    return view(bytes, VK_IMAGE_VIEW_TYPE_2D, whole_image, swizzles, format);
  };
  // One array with three formats, as one shader must then have code for each.
  const Words found =
      results_of(R"(
      layout(binding = 1) uniform utexture2D views[3];
      void main() { put(id, texelFetch(views[nonuniformEXT(id)], ivec2(0), 0)); })",
                 {{sampled(seen(VK_FORMAT_R8G8B8A8_UINT, {VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_IDENTITY,
                                                          VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_B})),
                   sampled(seen(VK_FORMAT_R16G16_UINT, {VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_A,
                                                        VK_COMPONENT_SWIZZLE_G, VK_COMPONENT_SWIZZLE_ZERO})),
                   sampled(seen(VK_FORMAT_R32_UINT))}},
                 12, 3);
  EXPECT_EQ(found, (Words{4, 2, 1, 3, 1, 1, 0x0403, 0, 0x04030201, 0, 0, 1}));
  EXPECT_EQ(results_of("layout(binding = 1, r32ui) uniform uimage2D word; void main() { results[0] = "
                       "imageAtomicAdd(word, ivec2(0), 1); }",
                       {{storage(seen(VK_FORMAT_R32_UINT))}}, 1),
            Words{0x04030201});
  EXPECT_EQ(download(bytes), Words{0x04030202});
}

TEST_F(Images, OnePipelineServesImagesOfAnyFormat) {
  const VkDescriptorSetLayout layout = set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}});
  const Program store = program({set_layout({{0}}), layout},
                                "layout(set = 1, binding = 0) uniform writeonly image2D image; void main() { "
                                "imageStore(image, ivec2(0), vec4(1, 0, 0, 1)); }");
  for (const auto& [format, bits] : {std::pair{VK_FORMAT_R8G8B8A8_UNORM, 0xff0000ffU},
                                     {VK_FORMAT_R16G16_SFLOAT, 0x3c00U},
                                     {VK_FORMAT_B8G8R8A8_UNORM, 0xffff0000U}}) {
    const BoundImage target = image({.format = format, .extent = {1, 1, 1}});
    const VkDescriptorSet bound = set(layout);
    write(bound, 0, storage(view(target)));
    results_of(store, 1, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, compute_point, store.layout, 1, 1, &bound, 0, nullptr);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    EXPECT_EQ(download(target), Words{bits});
  }
}

TEST_F(Images, ALinearImageLiesWhereItsLayoutSays) {
  for (const ImageShape& shape :
       {ImageShape{.extent = {7, 6, 1}, .levels = 2, .layers = 3, .tiling = VK_IMAGE_TILING_LINEAR},
        {.type = VK_IMAGE_TYPE_3D, .extent = {7, 6, 6}, .levels = 2, .tiling = VK_IMAGE_TILING_LINEAR}}) {
    const BoundImage linear = numbered(shape);
    const VkImageSubresource which = {color, 1, shape.layers / 2};
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(device, linear.handle, &which, &layout);
    const uint64_t within = 2 * layout.rowPitch + 4 + (shape.layers > 1 ? 0 : 2 * layout.depthPitch);
    EXPECT_LT(within, layout.size);
    uint32_t texel = 0;
    std::memcpy(&texel, linear.memory + layout.offset + within + (shape.layers > 1 ? layout.arrayPitch : 0), 4);
    EXPECT_EQ(texel, 1000 + 2 * 9 + 2 * 3 + 1);
  }
}

TEST_F(Images, TheLargestSidesWork) {
  const VkPhysicalDeviceLimits& limits = gpu.properties.limits;
  const BoundImage wide = numbered({.extent = {limits.maxImageDimension2D, 1, 1}, .levels = 15});
  const BoundImage layers = numbered({.extent = {1, 1, 1}, .layers = limits.maxImageArrayLayers});
  const BoundImage deep = numbered({.type = VK_IMAGE_TYPE_3D, .extent = {1, 1, limits.maxImageDimension3D}});
  const Words found = results_of(R"(
      layout(binding = 1) uniform usampler2D a; layout(binding = 2) uniform usampler2DArray b; layout(binding = 3) uniform usampler3D c;
      void main() {
        put(0, uvec4(textureLod(a, vec2(0.99999), 0).x, textureLod(a, vec2(0), 20).x, textureLod(b, vec3(1e6), 0).x,
                     textureLod(c, vec3(0.99999), 0).x));
        results[4] = textureGatherOffset(a, vec2(0.5), ivec2(int(id) + )" +
                                     std::to_string(limits.minTexelGatherOffset) + R"(, 0)).z;
      })",
                                 {{sampled(view(wide), sampler({.maxLod = VK_LOD_CLAMP_NONE}))},
                                  {sampled(view(layers, VK_IMAGE_VIEW_TYPE_2D_ARRAY), sampler())},
                                  {sampled(view(deep, VK_IMAGE_VIEW_TYPE_3D), sampler())}},
                                 5);
  EXPECT_EQ(found,
            (Words{limits.maxImageDimension2D - 1, 14'000, limits.maxImageArrayLayers - 1,
                   limits.maxImageDimension3D - 1, limits.maxImageDimension2D / 2 + limits.minTexelGatherOffset}));
}

TEST_F(Images, ATexelBufferMayStartAtAnyTexel) {
  const MappedBuffer words = buffer(counting(6, 10));
  const Words found = results_of(
      R"(
      layout(binding = 1) uniform usamplerBuffer pairs; layout(binding = 2, r32ui) uniform uimageBuffer singles;
      void main() {
        put(0, uvec4(texelFetch(pairs, 0).xy, textureSize(pairs), imageSize(singles)));
        imageAtomicAdd(singles, 1, 100); imageStore(singles, 2, uvec4(0));
      })",
      {{texel_buffer(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, buffer(counting(7)), VK_FORMAT_R32G32_UINT, 8)},
       {texel_buffer(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, words, VK_FORMAT_R32_UINT, 4, 8)}},
      4);
  EXPECT_EQ(found, (Words{2, 3, 2, 2}));
  EXPECT_EQ(words.read(), (Words{10, 11, 112, 13, 14, 15}));
}

TEST_F(Images, SamplersWrapInEachMode) {
  const VkImageView seen = ramp();
  // The texels -2, -1, 4 and 5.
  const auto outside = [&](VkSamplerAddressMode mode, VkBorderColor border = {}) {
    return samples(seen, {.addressModeU = mode, .borderColor = border},
                   "at(-0.375, 0), at(-0.125, 0), at(1.125, 0), at(1.375, 0)");
  };
  EXPECT_EQ(outside(VK_SAMPLER_ADDRESS_MODE_REPEAT), (Four{30, 40, 10, 20}));
  EXPECT_EQ(outside(VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT), (Four{20, 10, 40, 30}));
  EXPECT_EQ(outside(VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE), (Four{10, 10, 40, 40}));
  EXPECT_EQ(outside(VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE), (Four{20, 10, 40, 40}));
  EXPECT_EQ(outside(VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE), Four(4, 1));
}

TEST_F(Images, BordersHaveTheirColours) {
  const VkImageView seen = view(image({.format = VK_FORMAT_R8G8B8A8_UNORM}));
  const auto border = [&](VkBorderColor which) {
    return samples(seen, {.addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, .borderColor = which},
                   "textureLod(s, vec2(2), 0)");
  };
  EXPECT_EQ(border(VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK), Four(4, 0));
  EXPECT_EQ(border(VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK), (Four{0, 0, 0, 1}));
}

TEST_F(Images, SamplersFilterAndChooseLevels) {
  const VkImageView seen = ramp();
  const std::string lods = "at(0.3125, 0), at(0.3125, 0.25), at(0.3125, 1), at(0.3125, 5)";
  EXPECT_EQ(samples(seen, {.magFilter = VK_FILTER_LINEAR, .maxLod = 9}, lods), (Four{17.5, 20, 100, 1000}));
  EXPECT_EQ(samples(seen, {.minFilter = VK_FILTER_LINEAR, .maxLod = 1}, lods), (Four{20, 17.5, 112.5, 112.5}));
  EXPECT_EQ(samples(seen, {.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .maxLod = 9}, lods), (Four{20, 40, 100, 1000}));
  EXPECT_EQ(samples(seen, {.mipLodBias = 1, .maxLod = 9}, lods), (Four{100, 100, 1000, 1000}));
  EXPECT_EQ(samples(seen, {.minLod = 1, .maxLod = 9}, lods), (Four{100, 100, 100, 1000}));
  constexpr VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  EXPECT_EQ(samples(ramp({color, 0, 1, 0, 1}),
                    {.addressModeU = edge, .addressModeV = edge, .unnormalizedCoordinates = VK_TRUE},
                    "at(0.5, 0), at(1.5, 0), at(2.5, 0), at(9, 0)"),
            (Four{10, 20, 30, 40}));
}

// Vulkan has no copy from a buffer to a depth image without a graphics queue, so the host writes it.
TEST_F(Images, DepthIsComparedBlittedAndFilteredInEachFormat) {
  const std::pair<VkFormat, uint32_t> halves[] = {{VK_FORMAT_D16_UNORM, 0x8000},
                                                  {VK_FORMAT_X8_D24_UNORM_PACK32, 0xff800000},
                                                  {VK_FORMAT_D32_SFLOAT, bits_of({0.5})[0]}};
  for (const auto& [format, bits] : halves) {
    const BoundImage depth = image({.format = format,
                                    .extent = {2, 1, 1},
                                    .usage = transfers | VK_IMAGE_USAGE_SAMPLED_BIT,
                                    .tiling = VK_IMAGE_TILING_LINEAR,
                                    .aspect = VK_IMAGE_ASPECT_DEPTH_BIT});
    const uint64_t texels = bits;
    std::memcpy(depth.memory, &texels, format == VK_FORMAT_D16_UNORM ? 4 : 8);
    std::vector<Resource> ways;
    for (int way = VK_COMPARE_OP_NEVER; way <= VK_COMPARE_OP_ALWAYS; ++way)
      ways.push_back(
          sampled(view(depth), sampler({.compareEnable = VK_TRUE, .compareOp = static_cast<VkCompareOp>(way)})));
    const Words found = results_of(R"(
        layout(binding = 1) uniform sampler2DShadow ways[8];
        void main() {
          results[id] = uint(textureLod(ways[nonuniformEXT(id)], vec3(0.1, 0.1, 0.49), 0) +
                             4 * textureLod(ways[nonuniformEXT(id)], vec3(0.1, 0.1, 0.51), 0));
        })",
                                   {ways}, 8, 8);
    EXPECT_EQ(found, (Words{0, 1, 0, 1, 4, 5, 4, 5})) << format;

    const BoundImage mirrored = image(depth.shape);
    const VkImageSubresourceLayers only = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 0, 1};
    const VkImageBlit flip = {only, {{}, {2, 1, 1}}, only, {{2, 0, 0}, {0, 1, 1}}};
    run([&](VkCommandBuffer commands) {
      vkCmdBlitImage(commands, depth.handle, general, mirrored.handle, general, 1, &flip, VK_FILTER_NEAREST);
    });
    EXPECT_THAT(
        samples(view(mirrored), {.magFilter = VK_FILTER_LINEAR}, "at(0.25, 0), at(0.375, 0), at(0.5, 0), at(0.75, 0)"),
        testing::Pointwise(testing::FloatNear(1e-4), Four{0, 0.125, 0.25, 0.5}))
        << format;
  }
}

TEST_F(Images, WideIntegersAreClearedAndAddedTo) {
  for (const std::string kind : {"u", "i"}) {
    const BoundImage wide = image({.format = kind == "u" ? VK_FORMAT_R64_UINT : VK_FORMAT_R64_SINT,
                                   .extent = {1, 1, 1},
                                   .usage = transfers | VK_IMAGE_USAGE_STORAGE_BIT});
    const VkClearColorValue nearly = {.uint32 = {UINT32_MAX, 7}};
    run([&](VkCommandBuffer commands) {
      vkCmdClearColorImage(commands, wide.handle, general, &nearly, 1, &whole_image);
    });
    const std::string declared = kind == "u" ? "r64ui) uniform u64image2D" : "r64i) uniform i64image2D";
    results_of("layout(binding = 1, " + declared + " wide; void main() { imageAtomicAdd(wide, ivec2(0), 1); }",
               {{storage(view(wide))}}, 1, 3);
    EXPECT_EQ(download(wide, 0, 8), (Words{2, 8}));

    const MappedBuffer row = buffer({UINT32_MAX, 7, 0, 0});
    const std::string of_row = declared.substr(0, declared.size() - 2) + "Buffer";
    results_of("layout(binding = 1, " + of_row +
                   " row; void main() { imageAtomicAdd(row, 0, 1); imageStore(row, 1, imageLoad(row, 0)); }",
               {{texel_buffer(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, row, wide.shape.format)}}, 1);
    EXPECT_EQ(row.read(), (Words{0, 8, 0, 8}));
  }
}

}  // namespace
}  // namespace lanewise::driver_test
