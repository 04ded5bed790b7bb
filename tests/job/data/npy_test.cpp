#include "job/data/npy.h"

#include <gmock/gmock.h>

#include "support/property.h"
#include "support/results.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;
using testing::ElementsAre;

Result<Array> decode(std::string_view file) {
  const std::span bytes = std::as_bytes(std::span(file));
  return decode_npy({bytes.begin(), bytes.end()});
}

std::string file_of(const std::string& header, std::string_view data = "") {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(data);
}

Array any_array() {
  Shape shape(test::any_below(4));
  for (uint64_t& length : shape) length = test::any_below(4);
  const auto kind = test::any_of(std::array{ScalarKind::signed_integer, ScalarKind::floating_point});
  Array array = make_array({kind, test::any_of(std::array<uint8_t, 3>{16, 32, 64})}, shape);
  for (std::byte& byte : array.bytes) byte = std::byte{test::any_bits<uint8_t>()};
  return array;
}

TEST(Npy, ReadsWhatItWritesAndAlignsTheData) {
  test::for_all([] {
    const Array array = any_array();
    const std::string file = encode_npy(array);
    const Array read = test::must(decode(file));
    RC_ASSERT((read.type == array.type && read.shape == array.shape && read.bytes == array.bytes));
    RC_ASSERT((file.size() - array.bytes.size()) % 64 == 0U);
  });
}

TEST(Npy, RefusesAFileCutAnywhere) {
  const std::string file = encode_npy(make_array({}, {2, 3}));
  for (size_t size = 0; size < file.size(); ++size) EXPECT_FALSE(decode(file.substr(0, size))) << size;
}

TEST(Npy, TakesAHeaderAsAnyWriterSpellsIt) {
  const Array array = test::must(decode(file_of(R"({"shape":(2L,3L),"fortran_order":True,"descr":"|u1"})", "adbecf")));
  EXPECT_THAT(array.shape, ElementsAre(2, 3));
  EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(array.bytes.data()), 6), "abcdef");
}

TEST(Npy, SaysWhatItCannotRead) {
  const auto with = [](const std::string& type, const std::string& shape) {
    return test::error_of(decode(file_of("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}")));
  };
  EXPECT_EQ(with("'<c8'", "(0,)"), "error: its type is '<c8'; save booleans, integers or floats of up to 64 bits");
  EXPECT_EQ(with("[('a', '<f4')]", "(0,)"),
            "error: it holds records; save plain numbers, or the records' bytes as .bin");
  EXPECT_EQ(with("'<f4'", "(-1,)"), "error: its .npy header is damaged");
  EXPECT_NE(with("'<f4'", "(4294967296, 4294967296)"), "no error");
}

}  // namespace
}  // namespace lanewise::job
