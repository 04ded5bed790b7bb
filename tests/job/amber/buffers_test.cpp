#include "job/amber/buffers.h"

#include <cstring>

#include <gtest/gtest.h>

#include "job/amber/fake_device.h"
#include "job/data/picture.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

using Offsets = std::vector<uint64_t>;

// Of each value in the last buffer's element, and then of the next element.
Offsets offsets_in(const std::string& text) {
  const job::Job job = must(job_of(text + " SIZE 1 FILL 0"));
  const job::ElementLayout layout = must(job::lay_out(*job.script, job.script->buffers.back()));
  Offsets offsets;
  for (size_t index = 0; index <= layout.fields.size(); ++index) offsets.push_back(layout.value(index).offset);
  return offsets;
}

template <typename T>
std::vector<T> contents(const std::string& text, const std::filesystem::path& folder = {}) {
  const job::Job job = must(job_of(text, folder));
  const std::vector<job::JobBuffer> buffers = must(job::create_buffers(job));
  const Buffer bytes = buffers.back().bytes();
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

TEST(JobLayout, ThreeRowsTakeTheRoomOfFour) {
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE vec3<float>"), (Offsets{0, 4, 8, 16}));
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE mat2x3<float16>"), (Offsets{0, 2, 4, 8, 10, 12, 16}));
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE R32G32B32_SFLOAT"), (Offsets{0, 4, 8, 12}));
}

TEST(JobLayout, Std140PadsArraysAndColumnsToSixteenBytes) {
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE float STD140"), (Offsets{0, 4}));
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE float[] STD140"), (Offsets{0, 16}));
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE mat2x2<float> STD140"), (Offsets{0, 4, 16, 20, 32}));
  EXPECT_EQ(offsets_in("BUFFER b DATA_TYPE mat2x2<float>"), (Offsets{0, 4, 8, 12, 16}));
}

TEST(JobLayout, MembersAlignAsInGlsl) {
  EXPECT_EQ(offsets_in("STRUCT s\nint8 a\nvec3<float> b\nfloat c\nEND\nBUFFER b DATA_TYPE s"),
            (Offsets{0, 16, 20, 24, 28, 32}));
  const std::string nested = "STRUCT in\nfloat x\nEND\nSTRUCT out\nfloat a\nin b\nfloat c\nEND\nBUFFER b DATA_TYPE out";
  EXPECT_EQ(offsets_in(nested), (Offsets{0, 4, 8, 12}));
  EXPECT_EQ(offsets_in(nested + " STD140"), (Offsets{0, 16, 32, 48}));
}

TEST(JobLayout, GivenOffsetsAndStridesWin) {
  EXPECT_EQ(offsets_in("STRUCT s STRIDE 100\nint32 a\nmat2x2<float> b OFFSET 20 MATRIX_STRIDE 32\nEND\n"
                       "BUFFER b DATA_TYPE s"),
            (Offsets{0, 20, 24, 52, 56, 100}));
  EXPECT_EQ(error_of(run_text("STRUCT s STRIDE 2\nint32 a\nEND\nBUFFER b DATA_TYPE s DATA 1 END")),
            "job:2:8: error: a stride of 2 cannot hold 4 bytes");
  EXPECT_EQ(error_of(run_text("STRUCT s\nint32 a\nint32 b OFFSET 2\nEND\nBUFFER b DATA_TYPE s DATA 1 2 END")),
            "job:4:1: error: OFFSET 2 is before byte 4, where the member above ends");
}

TEST(JobBuffers, InitializersSkipPadding) {
  using Ints = std::vector<int32_t>;
  EXPECT_EQ(contents<int32_t>("BUFFER b DATA_TYPE vec3<int32> DATA 1 -2 0xFFFFFFFD END"), (Ints{1, -2, -3, 0}));
  EXPECT_EQ(contents<int32_t>("BUFFER b DATA_TYPE vec3<int32> SIZE 3 FILL 7"),
            (Ints{7, 7, 7, 0, 7, 7, 7, 0, 7, 7, 7, 0}));
  EXPECT_EQ(contents<int32_t>("BUFFER b DATA_TYPE vec3<int32> SIZE 2 SERIES_FROM 2 INC_BY -1"),
            (Ints{2, 1, 0, 0, -1, -2, -3, 0}));
}

TEST(JobBuffers, ASeriesOfIntegersWraps) {
  EXPECT_EQ(contents<uint8_t>("BUFFER b DATA_TYPE uint8 SIZE 3 SERIES_FROM 200 INC_BY 50"),
            (std::vector<uint8_t>{200, 250, 44}));
  EXPECT_EQ(contents<uint16_t>("BUFFER b DATA_TYPE float16 SIZE 3 SERIES_FROM 1 INC_BY 0.5"),
            (std::vector<uint16_t>{0x3C00, 0x3E00, 0x4000}));
}

TEST(JobBuffers, HalvesRoundTowardZero) {
  EXPECT_EQ(contents<uint16_t>("BUFFER b DATA_TYPE float16 DATA 0.3 -0.3 0.300048828 1e6 inf END"),
            (std::vector<uint16_t>{0x34CC, 0xB4CC, 0x34CD, 0x7BFF, 0x7C00}));
  EXPECT_EQ(error_of(run_text("BUFFER b DATA_TYPE float16 DATA 0.3 0.300048828 END\nEXPECT b IDX 0 EQ 0.3 0.3")),
            "no error");
}

TEST(JobBuffers, AFormatTakesItsChannelsAsStored) {
  EXPECT_EQ(contents<uint32_t>("BUFFER b DATA_TYPE B8G8R8A8_UNORM DATA 1 2 3 255 END").at(0), 0xFF030201U);
  EXPECT_EQ(contents<uint16_t>("IMAGE b FORMAT R5G6B5_UNORM_PACK16 WIDTH 1 DATA 0xF800 END").at(0), 0xF800U);
}

TEST(JobBuffers, ComeFromFilesBesideTheJob) {
  const ScratchFolder folder;
  folder.write("a.txt", "1 2\r\n# a comment\r\n3");
  folder.write("a b.bin", "\x01\x02\x03\x04");
  job::Array picture = job::make_array({spirv::ScalarKind::unsigned_integer, 8}, {1, 2, 4});
  for (uint64_t index = 0; index < picture.count(); ++index) picture.set_bits_at(index, index + 1);
  folder.write("a.png", must(job::encode_png(picture)));

  EXPECT_EQ(contents<float>("BUFFER b DATA_TYPE float SIZE 3 FILE TEXT a.txt", folder.path()),
            (std::vector<float>{1, 2, 3}));
  EXPECT_EQ(contents<float>("BUFFER b DATA_TYPE float SIZE 1 FILE TEXT a.txt", folder.path()).size(), 3U);
  EXPECT_EQ(contents<uint16_t>("BUFFER b DATA_TYPE uint16 SIZE 2 FILE BINARY \"a b.bin\"", folder.path()),
            (std::vector<uint16_t>{0x0201, 0x0403}));
  EXPECT_EQ(contents<uint8_t>("BUFFER b FORMAT B8G8R8A8_UNORM FILE PNG a.png", folder.path()),
            (std::vector<uint8_t>{3, 2, 1, 4, 7, 6, 5, 8}));
  EXPECT_EQ(error_of(run_text("BUFFER b DATA_TYPE uint16 SIZE 3 FILE BINARY \"a b.bin\"", folder.path())),
            "job:2:8: error: 'b' holds 6 bytes, but the file has 4");
  EXPECT_EQ(error_of(run_text("BUFFER b FORMAT R8_UNORM FILE PNG a.txt", folder.path())),
            (folder.path() / "a.txt").string() + ": error: it is neither PNG nor JPEG");
}

TEST(JobBuffers, RefuseDataThatDoesNotFit) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"BUFFER b DATA_TYPE uint8 DATA 1 256 END", "2:33: error: 256 does not fit in 8 bits"},
      {"BUFFER b DATA_TYPE int8 DATA -129 END", "2:30: error: -129 does not fit in 8 bits"},
      {"BUFFER b DATA_TYPE R8_UNORM DATA 1.0 END", "2:34: error: expected an integer of 8 bits"},
      {"BUFFER b DATA_TYPE vec2<float> DATA 1 2 3 END",
       "2:8: error: 'b' is given 3 values, which is not a whole number of elements of 2"},
      {"IMAGE b FORMAT R8_UINT WIDTH 3 DATA 1 2 END", "2:7: error: 'b' holds 3 values, but is given 2"},
      {"BUFFER b FORMAT R9_UNORM", "2:17: error: there is no format named 'R9_UNORM'"},
      {"BUFFER b DATA_TYPE double SIZE 4000000000 FILL 0",
       "2:8: error: 32000000000 bytes is more than the limit of 4294967295 for one buffer or image"},
      {"BUFFER a DATA_TYPE int8 DATA 1 END\nBUFFER b DATA_TYPE int8 DATA 1 2 END\nCOPY a TO b",
       "4:1: error: 'a' has 1 bytes, but 'b' has 2"},
  };
  for (const auto& [text, message] : mistakes) EXPECT_EQ(error_of(run_text(text)), std::string("job:") + message);
}

}  // namespace
}  // namespace lanewise::test
