#include "runtime/memory.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "runtime/owned_image.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

const Format rgba8 = format_named("R8G8B8A8_UNORM").value();

TEST(Memory, IsZeroedAndAlignedAtAnySize) {
  for (const size_t size : {0, 1, 100, (2 << 20) + 1}) {
    const Memory memory = must(Memory::allocate(size));
    EXPECT_EQ(memory.size(), size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory.data()) % Memory::alignment, 0U);
    EXPECT_EQ(static_cast<size_t>(std::count(memory.data(), memory.data() + size, std::byte{0})), size);
  }
}

TEST(Memory, RefusesMoreThanTheLimit) {
  EXPECT_EQ(error_of(Memory::allocate(uint64_t{1} << 32)),
            "error: 4294967296 bytes is more than the limit of 4294967295 for one buffer or image");
}

TEST(OwnedImage, LevelsHalveAndFollowOneAnother) {
  const OwnedImage owned = must(OwnedImage::allocate(rgba8, {.width = 5, .height = 2, .layers = 3, .levels = 3}));
  EXPECT_EQ(owned.level_bytes(0).size(), 5U * 2 * 3 * 4);
  EXPECT_EQ(owned.level_bytes(1).size(), 2U * 1 * 3 * 4);
  EXPECT_EQ(owned.level_bytes(2).size(), 1U * 1 * 3 * 4);
  EXPECT_EQ(owned.level_bytes(1).data(), owned.level_bytes(0).data() + 120);

  const Image view = levels_from(owned.image(), 1);
  EXPECT_EQ(view.level_count, 2U);
  EXPECT_EQ(view.levels[0].data, owned.level_bytes(1).data());
}

TEST(OwnedImage, RefusesImpossibleShapes) {
  EXPECT_EQ(error_of(OwnedImage::allocate(rgba8, {.width = 0})), "error: an image cannot be empty");
  EXPECT_EQ(error_of(OwnedImage::allocate(rgba8, {.width = 4, .levels = 4})),
            "error: an image of this size has 1 to 3 mip levels, not 4");
  EXPECT_EQ(error_of(OwnedImage::allocate(rgba8, {.width = 1U << 31, .height = 1U << 31, .depth = 4})),
            "error: the image is larger than the limit of 4294967295 bytes");
}

}  // namespace
}  // namespace lanewise::test
