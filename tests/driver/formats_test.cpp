// Each feature that a colour format is offered with. A blit to the widest format says what random texels mean; lavapipe
// must agree where it has the format, and so must every other way to read or write them.
#include <cmath>
#include <fstream>
#include <random>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

constexpr uint32_t row_length = 8;

struct NamedFormat {
  bool has(const char* part) const { return name.find(part) != std::string::npos; }
  // Of GLSL's types.
  std::string prefix() const { return has("_UINT") ? "u" : has("_SINT") ? "i" : ""; }
  VkFormat widest() const {
    return has("_UINT")   ? VK_FORMAT_R32G32B32A32_UINT
           : has("_SINT") ? VK_FORMAT_R32G32B32A32_SINT
                          : VK_FORMAT_R32G32B32A32_SFLOAT;
  }

  VkFormat number;
  std::string name;
  uint32_t bytes;
};

// From Vulkan's registry. Depth and 64-bit formats have tests of their own, in images_test.cpp.
std::vector<NamedFormat> colour_formats() {
  std::vector<NamedFormat> all;
  std::ifstream registry(LANEWISE_VULKAN_REGISTRY);
  for (std::string line; std::getline(registry, line);) {
    if (line.find("name=\"VK_FORMAT_") == std::string::npos || line.find("FEATURE") != std::string::npos) continue;
    const auto attribute = [&](const std::string& key) {
      const size_t at = line.find(" " + key + "=\"");
      const size_t start = at + key.size() + 3;
      return at == std::string::npos ? "" : line.substr(start, line.find('"', start) - start);
    };
    if (line.find("<enum ") != std::string::npos && !attribute("value").empty()) {
      all.push_back({static_cast<VkFormat>(std::stoi(attribute("value"))), attribute("name"), 0});
    } else if (const auto known = std::ranges::find(all, attribute("name"), &NamedFormat::name);
               known != all.end() && line.find("<format ") != std::string::npos) {
      known->bytes = std::stoi(attribute("blockSize"));
    }
  }
  std::erase_if(all, [](const NamedFormat& each) { return each.has("_R64_") || each.has("_D"); });
  return all;
}

class FormatTrial : public Client {
 public:
  FormatTrial(Gpu& on, const NamedFormat& format) : Client(on), format_(format) {
    std::mt19937 random(format.number);
    // The mask leaves no exponent with all its bits set.
    for (uint32_t& word : texels_) word = random() & (format.has("FLOAT") ? 0xbbbbbbbb : UINT32_MAX);
  }

  Words meaning() { return widened(filled(transfers)); }

  void expect_same(const Words& found, const Words& expected, const char* way, double tolerance = 1e-6) const {
    ASSERT_EQ(found.size(), expected.size());
    if (!format_.prefix().empty()) {
      EXPECT_EQ(found, expected) << way;
      return;
    }
    const std::vector<float> numbers = floats_of(found), wanted = floats_of(expected);
    for (size_t index = 0; index < numbers.size(); ++index)
      ASSERT_NEAR(numbers[index], wanted[index], tolerance * std::max(1.0F, std::abs(wanted[index])))
          << way << ", at " << index;
  }

  void check_transfers(const Words& expected) {
    const BoundImage wide = row(format_.widest(), transfers);
    const BoundImage narrow = row(format_.number, transfers);
    upload(wide, expected);
    blit(wide, narrow);
    expect_same(widened(narrow), expected, "a blit to it");
    VkClearColorValue value = {.uint32 = {expected[0], expected[1], expected[2], expected[3]}};
    run([&](VkCommandBuffer commands) {
      vkCmdClearColorImage(commands, narrow.handle, general, &value, 1, &whole_image);
    });
    const Words cleared = widened(narrow);
    expect_same({cleared.end() - 4, cleared.end()}, {expected.begin(), expected.begin() + 4}, "a clear");
  }

  // All in one shader, as compiling takes most of the time.
  void check_shaders(const Words& expected) {
    const VkFormatProperties3 features = gpu.features_of(format_.number);
    std::vector<std::vector<Resource>> bindings;
    std::string glsl, body;
    const auto read = [&](const std::string& type, const Resource& resource, const std::string& load) {
      const std::string name = "r" + std::to_string(bindings.size());
      body += "\n#define R " + name + "\nput(" + std::to_string(row_length * bindings.size()) + " + id, " + load +
              ");\n#undef R\n";
      bindings.push_back({resource});
      glsl += "layout(binding = " + std::to_string(bindings.size()) + ") uniform " + format_.prefix() + type + " " +
              name + ";\n";
    };
    const auto has = [](VkFormatFeatureFlags2 all, VkFormatFeatureFlags2 one) { return (all & one) != 0; };
    const bool filters = has(features.optimalTilingFeatures, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
    read("sampler2D",
         sampled(view(filled(transfers | VK_IMAGE_USAGE_SAMPLED_BIT)),
                 sampler({.magFilter = filters ? VK_FILTER_LINEAR : VK_FILTER_NEAREST})),
         "textureLod(R, vec2((id + 0.5) / 8, 0.5), 0)");
    if (has(features.bufferFeatures, VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT))
      read("samplerBuffer", texel_buffer(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, buffer(texels_), format_.number),
           "texelFetch(R, int(id))");

    // Each of these is read, and then filled with the first texel.
    const bool is_stored = has(features.optimalTilingFeatures, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT);
    EXPECT_EQ(has(features.bufferFeatures, VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT), is_stored);
    const BoundImage stored = filled(transfers | (is_stored ? VK_IMAGE_USAGE_STORAGE_BIT : 0));
    const MappedBuffer stored_row = buffer(texels_);
    if (is_stored) {
      read("image2D", storage(view(stored)), "imageLoad(R, ivec2(id, 0))");
      read("imageBuffer", texel_buffer(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, stored_row, format_.number),
           "imageLoad(R, int(id))");
      body += "imageStore(r2, ivec2(id, 0), texelFetch(r1, 0)); imageStore(r3, int(id), texelFetch(r1, 0));";
    }
    const Words found =
        results_of(glsl + "void main() {" + body + "}", bindings, expected.size() * bindings.size(), row_length);
    for (auto way = found.begin(); way != found.end(); way += std::ssize(expected))
      expect_same({way, way + std::ssize(expected)}, expected, "a shader's read", 1e-5);
    if (!is_stored) return;
    Words repeated;
    while (repeated.size() < expected.size()) repeated.push_back(expected[repeated.size() % 4]);
    expect_same(widened(stored), repeated, "a shader's write");
    EXPECT_EQ(download(stored, 0, format_.bytes), stored_row.read());
  }

 private:
  BoundImage row(VkFormat format, VkImageUsageFlags usage) {
    return image({.format = format, .extent = {row_length, 1, 1}, .usage = usage});
  }
  BoundImage filled(VkImageUsageFlags usage) {
    const BoundImage made = row(format_.number, usage);
    upload(made, texels_);
    return made;
  }
  void blit(const BoundImage& from, const BoundImage& to) {
    const VkImageBlit all = {{color, 0, 0, 1}, {{}, {row_length, 1, 1}}, {color, 0, 0, 1}, {{}, {row_length, 1, 1}}};
    run([&](VkCommandBuffer commands) {
      vkCmdBlitImage(commands, from.handle, general, to.handle, general, 1, &all, VK_FILTER_NEAREST);
    });
  }
  Words widened(const BoundImage& narrow) {
    const BoundImage wide = row(format_.widest(), transfers);
    blit(narrow, wide);
    return download(wide, 0, 16);
  }

  const NamedFormat& format_;
  Words texels_ = Words(row_length * format_.bytes / 4);
};

std::vector<NamedFormat> offered_formats() {
  std::vector<NamedFormat> all = colour_formats();
  std::erase_if(
      all, [](const NamedFormat& each) { return Gpu::usual().features_of(each.number).optimalTilingFeatures == 0; });
  return all;
}

TEST(Formats, EachMeansWhatItDoesToLavapipe) {
  if (!can_use_lavapipe) GTEST_SKIP();
  Gpu lavapipe({lavapipe_manifest(), "llvmpipe", false});
  int compared = 0;
  for (const NamedFormat& format : offered_formats()) {
    SCOPED_TRACE(format.name);
    if ((lavapipe.features_of(format.number).optimalTilingFeatures & VK_FORMAT_FEATURE_2_BLIT_SRC_BIT) == 0) continue;
    FormatTrial ours(Gpu::usual(), format);
    // It approximates sRGB's curve.
    ours.expect_same(ours.meaning(), FormatTrial(lavapipe, format).meaning(), "a blit from it",
                     format.has("SRGB") ? 4e-3 : 1e-6);
    ++compared;
  }
  EXPECT_GT(compared, 50);
}

TEST(Formats, EachIsReadAndWrittenInEveryWayOnOffer) {
  const std::vector<NamedFormat> formats = offered_formats();
  EXPECT_GT(formats.size(), 50);
  for (const NamedFormat& format : formats) {
    SCOPED_TRACE(format.name);
    FormatTrial trial(Gpu::usual(), format);
    const Words meaning = trial.meaning();
    trial.check_transfers(meaning);
    trial.check_shaders(meaning);
  }
}

TEST(Formats, AnImageIsOfferedForJustTheUsagesOfItsFormat) {
  const Gpu& gpu = Gpu::usual();
  const std::pair<VkImageUsageFlags, VkFormatFeatureFlags2> needs[] = {
      {VK_IMAGE_USAGE_TRANSFER_DST_BIT, VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT},
      {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT},
      {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
      {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT}};
  for (int number = 1; number <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK; ++number) {
    const auto format = static_cast<VkFormat>(number);
    for (const auto& [usage, feature] : needs) {
      VkImageFormatProperties limits;
      EXPECT_EQ(
          vkGetPhysicalDeviceImageFormatProperties(gpu.physical, format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
                                                   usage, 0, &limits),
          (gpu.features_of(format).optimalTilingFeatures & feature) != 0 ? VK_SUCCESS : VK_ERROR_FORMAT_NOT_SUPPORTED)
          << "format " << number << ", usage " << usage;
    }
  }
}

}  // namespace
}  // namespace lanewise::driver_test
