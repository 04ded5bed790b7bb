// Copies, fills, clears and blits. Each test runs with the older form of the commands, and with the newer.
#include <random>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

class Transfers : public testing::TestWithParam<bool>, public Client {
 protected:
  static bool is_newer() { return GetParam(); }

  static void blit(Client& client, const BoundImage& from, const BoundImage& to, const VkImageBlit& region,
                   VkFilter filter) {
    const auto& [source, a, target, b] = region;
    const VkImageBlit2 newer = {S_TYPE(IMAGE_BLIT_2), nullptr, source, {a[0], a[1]}, target, {b[0], b[1]}};
    const VkBlitImageInfo2 info = {
        S_TYPE(BLIT_IMAGE_INFO_2), nullptr, from.handle, general, to.handle, general, 1, &newer, filter};
    client.run([&](VkCommandBuffer commands) {
      is_newer() ? vkCmdBlitImage2(commands, &info)
                 : vkCmdBlitImage(commands, from.handle, general, to.handle, general, 1, &region, filter);
    });
  }
  void copy(const BoundImage& from, const BoundImage& to, const VkImageCopy& region) {
    const VkImageCopy2 newer = {S_TYPE(IMAGE_COPY_2),  nullptr,          region.srcSubresource, region.srcOffset,
                                region.dstSubresource, region.dstOffset, region.extent};
    const VkCopyImageInfo2 info = {
        S_TYPE(COPY_IMAGE_INFO_2), nullptr, from.handle, general, to.handle, general, 1, &newer};
    run([&](VkCommandBuffer commands) {
      is_newer() ? vkCmdCopyImage2(commands, &info)
                 : vkCmdCopyImage(commands, from.handle, general, to.handle, general, 1, &region);
    });
  }
  // On the transfer queue.
  void copy_in_and_out(VkBuffer from, VkImage through, VkBuffer to, const VkBufferImageCopy& region) {
    const auto& [offset, row, height, layers, corner, extent] = region;
    const VkBufferImageCopy2 newer = {
        S_TYPE(BUFFER_IMAGE_COPY_2), nullptr, offset, row, height, layers, corner, extent};
    const VkCopyBufferToImageInfo2 in = {
        S_TYPE(COPY_BUFFER_TO_IMAGE_INFO_2), nullptr, from, through, general, 1, &newer};
    const VkCopyImageToBufferInfo2 out = {
        S_TYPE(COPY_IMAGE_TO_BUFFER_INFO_2), nullptr, through, general, to, 1, &newer};
    const Recording both = [&](VkCommandBuffer commands) {
      is_newer() ? vkCmdCopyBufferToImage2(commands, &in)
                 : vkCmdCopyBufferToImage(commands, from, through, general, 1, &region);
      barrier(commands);
      is_newer() ? vkCmdCopyImageToBuffer2(commands, &out)
                 : vkCmdCopyImageToBuffer(commands, through, general, to, 1, &region);
    };
    wait(submit(gpu.queues[1][0], record(both, 1)));
  }
};

INSTANTIATE_TEST_SUITE_P(, Transfers, testing::Bool(), [](const auto& form) { return form.param ? "Newer" : "Older"; });

TEST_P(Transfers, BuffersAreCopiedByTheByte) {
  const MappedBuffer from = buffer({0x44332211, 0x88776655});
  const MappedBuffer to = buffer(Words(3));
  const VkBufferCopy older[] = {{1, 0, 2}, {3, 7, 5}};
  const VkBufferCopy2 newer[] = {{S_TYPE(BUFFER_COPY_2), nullptr, 1, 0, 2}, {S_TYPE(BUFFER_COPY_2), nullptr, 3, 7, 5}};
  const VkCopyBufferInfo2 info = {S_TYPE(COPY_BUFFER_INFO_2), nullptr, from.handle, to.handle, 2, newer};
  run([&](VkCommandBuffer commands) {
    is_newer() ? vkCmdCopyBuffer2(commands, &info) : vkCmdCopyBuffer(commands, from.handle, to.handle, 2, older);
  });
  EXPECT_EQ(to.read(), (Words{0x3322, 0x44000000, 0x88776655}));
}

// The model is the specification's "Buffer and Image Addressing".
TEST_P(Transfers, ABoxGoesToAndFromABufferWithLongerRows) {
  const ImageShape shapes[] = {{.type = VK_IMAGE_TYPE_3D, .extent = {13, 10, 9}, .levels = 2},
                               {.extent = {13, 10, 1}, .levels = 2, .layers = 4},
                               {.type = VK_IMAGE_TYPE_1D, .extent = {13, 1, 1}, .levels = 2, .layers = 4}};
  for (const ImageShape& shape : shapes) {
    const bool is_volume = shape.type == VK_IMAGE_TYPE_3D;
    const uint32_t height = shape.extent_at(1).height;
    const int32_t top = height > 1 ? 2 : 0;
    const uint32_t rows = height > 1 ? 2 : 1;
    const VkBufferImageCopy region = {8,
                                      7,
                                      3,
                                      {color, 1, is_volume ? 0U : 1U, is_volume ? 1U : 2U},
                                      {1, top, is_volume ? 1 : 0},
                                      {4, rows, is_volume ? 2U : 1U}};
    Words in_image(6 * height * 4);
    Words in_buffer(64);
    const BoundImage through = image(shape);
    upload(through, in_image, 1);
    const MappedBuffer to = buffer(in_buffer);
    copy_in_and_out(buffer(counting(64)).handle, through.handle, to.handle, region);
    for (uint32_t index = 0; index < 4 * rows * 2; ++index) {
      const uint32_t x = index % 4, y = index / 4 % rows, z = index / 4 / rows;
      const uint32_t address = 2 + (z * 3 + y) * 7 + x;
      in_image[((z + 1) * height + y + top) * 6 + x + 1] = in_buffer[address] = address;
    }
    EXPECT_EQ(download(through, 1), in_image) << shape.type;
    EXPECT_EQ(to.read(), in_buffer) << shape.type;
  }
}

TEST_P(Transfers, ImagesAreCopiedBetweenLayersAndSlicesAndFormatsOfOneSize) {
  const BoundImage layers = image({.extent = {6, 4, 1}, .levels = 2, .layers = 3});
  const BoundImage volume = image({.format = VK_FORMAT_R8G8B8A8_UNORM, .type = VK_IMAGE_TYPE_3D, .extent = {2, 2, 3}});
  upload(layers, counting(18), 1);
  upload(volume, Words(12));
  copy(layers, volume, {{color, 1, 1, 2}, {1, 1, 0}, {color, 0, 0, 1}, {0, 1, 1}, {2, 1, 2}});
  EXPECT_EQ(download(volume), (Words{0, 0, 0, 0, 0, 0, 10, 11, 0, 0, 16, 17}));
  copy(volume, layers, {{color, 0, 0, 1}, {1, 1, 1}, {color, 1, 0, 2}, {}, {1, 1, 2}});
  Words expected = counting(18);
  expected[0] = 11;
  expected[6] = 17;
  EXPECT_EQ(download(layers, 1), expected);
}

TEST_P(Transfers, ABlitMakesAMipOfEachLayer) {
  const BoundImage mipped = image({.format = VK_FORMAT_R32_SFLOAT, .extent = {2, 2, 1}, .levels = 2, .layers = 3});
  upload(mipped, bits_of({9, 9, 9, 9, 1, 2, 3, 4, 10, 20, 30, 40}));
  upload(mipped, Words(3), 1);
  blit(*this, mipped, mipped, {{color, 0, 1, 2}, {{}, {2, 2, 1}}, {color, 1, 1, 2}, {{}, {1, 1, 1}}}, VK_FILTER_LINEAR);
  EXPECT_EQ(download(mipped, 1), bits_of({0, 2.5, 25}));
}

TEST_P(Transfers, ABlitFiltersSrgbAsLight) {
  const BoundImage from = image({.format = VK_FORMAT_R8G8B8A8_SRGB, .extent = {2, 1, 1}, .usage = transfers});
  const BoundImage to = image({.format = VK_FORMAT_B8G8R8A8_SRGB, .extent = {1, 1, 1}, .usage = transfers});
  upload(from, {0x00'00'00'00, 0xfe'00'00'ff});
  blit(*this, from, to, {{color, 0, 0, 1}, {{}, {2, 1, 1}}, {color, 0, 0, 1}, {{}, {1, 1, 1}}}, VK_FILTER_LINEAR);
  // 255 * (1.055 * 0.5^(1 / 2.4) - 0.055) is 187.5.
  EXPECT_EQ(download(to), Words{0x7f'bc'00'00});
}

TEST_P(Transfers, RandomBlitsAgreeWithLavapipes) {
  if (!can_use_lavapipe) GTEST_SKIP();
  Gpu lavapipe({lavapipe_manifest(), "llvmpipe", false});
  std::mt19937 random(is_newer());
  // A source of odd length never puts a sample on the edge of a texel, where either neighbour would do.
  const auto edges = [&](int32_t length, bool is_odd) {
    std::array<int32_t, 2> ends = {};
    while (ends[0] == ends[1] || (is_odd && (ends[0] - ends[1]) % 2 == 0))
      ends = {static_cast<int32_t>(random() % (length + 1)), static_cast<int32_t>(random() % (length + 1))};
    return ends;
  };
  for (int trial = 0; trial < 24; ++trial) {
    const bool is_volume = trial % 4 >= 2;
    const VkFilter filter = trial % 2 == 0 ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    const ImageShape shape = {
        VK_FORMAT_R32_SFLOAT, is_volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, {11, 9, is_volume ? 5U : 1U}};
    VkImageBlit region = {.srcSubresource = {color, 0, 0, 1}, .dstSubresource = {color, 0, 0, 1}};
    for (VkOffset3D* corners : {region.srcOffsets, region.dstOffsets}) {
      const bool is_source = corners == region.srcOffsets;
      const std::array x = edges(11, is_source), y = edges(9, is_source),
                       z = is_volume ? edges(5, is_source) : std::array{0, 1};
      for (int end = 0; end < 2; ++end) corners[end] = {x[end], y[end], z[end]};
    }
    std::vector<float> texels(11 * 9 * shape.extent.depth);
    for (float& texel : texels) texel = static_cast<float>(random() % 1000) / 1000;
    const auto blitted_by = [&](Gpu& one) {
      Client client(one);
      const BoundImage from = client.image(shape), to = client.image(shape);
      client.upload(from, bits_of(texels));
      client.upload(to, Words(texels.size()));
      blit(client, from, to, region, filter);
      return floats_of(client.download(to));
    };
    EXPECT_THAT(blitted_by(gpu), testing::Pointwise(testing::FloatNear(1e-3), blitted_by(lavapipe)))
        << "in trial " << trial;
  }
}

using Fills = DriverTest;

TEST_F(Fills, AFillStopsAtTheLastWholeWordAndAnUpdateKeepsItsData) {
  constexpr uint32_t count = 20'001;
  const MappedBuffer words = buffer(Words(count));
  const VkBuffer shorter = unbound_buffer(4 * count - 1);
  EXPECT_VK(vkBindBufferMemory(device, shorter, words.memory, 0));
  run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, shorter, 16, VK_WHOLE_SIZE, 0x01020304);
    Words data = {5, 6};
    vkCmdUpdateBuffer(commands, shorter, 4, 8, data.data());
    data = {0, 0};
  });
  Words expected = {0, 5, 6, 0};
  expected.resize(count - 1, 0x01020304);
  expected.push_back(0);
  EXPECT_EQ(words.read(), expected);
}

TEST_F(Fills, AClearKeepsToItsLevelsAndLayers) {
  const BoundImage layers = image({.format = VK_FORMAT_R32_SINT, .extent = {4, 1, 1}, .levels = 3, .layers = 3});
  const BoundImage volume =
      image({.format = VK_FORMAT_R8G8B8A8_SRGB, .type = VK_IMAGE_TYPE_3D, .extent = {1, 1, 3}, .usage = transfers});
  run([&](VkCommandBuffer commands) {
    const VkClearColorValue one = {.int32 = {1}}, minus_two = {.int32 = {-2}}, light = {.float32 = {0.5, -1, 7, 0.2}};
    const VkImageSubresourceRange ranges[] = {{color, 1, VK_REMAINING_MIP_LEVELS, 2, VK_REMAINING_ARRAY_LAYERS},
                                              {color, 1, 1, 0, 1}};
    vkCmdClearColorImage(commands, layers.handle, general, &one, 1, &whole_image);
    barrier(commands);
    vkCmdClearColorImage(commands, layers.handle, general, &minus_two, 2, ranges);
    vkCmdClearColorImage(commands, volume.handle, general, &light, 1, &whole_image);
  });
  EXPECT_EQ(download(layers), Words(12, 1));
  EXPECT_EQ(download(layers, 1), (Words{-2U, -2U, 1, 1, -2U, -2U}));
  EXPECT_EQ(download(layers, 2), (Words{1, 1, -2U}));
  EXPECT_EQ(download(volume), Words(3, 0x33'ff'00'bc));
}

}  // namespace
}  // namespace lanewise::driver_test
