#include <gtest/gtest.h>

#include "job/amber/fake_device.h"

namespace lanewise::test {
namespace {

// The message for "EXPECT b `expectation`", without its place.
std::string outcome(const std::string& buffers, const std::string& expectation) {
  const std::string text = error_of(run_text(buffers + "\nEXPECT b " + expectation));
  return text == "no error" ? "met" : text.substr(text.find("error: ") + 7);
}

std::string buffer(const std::string& type, const std::string& values, const std::string& name = "b") {
  return "BUFFER " + name + " DATA_TYPE " + type + " DATA " + values + " END\n";
}

TEST(Expect, AMissShowsTheLineTheIndexAndBothValues) {
  const Result<job::RunSummary> result = run_text(buffer("int32", "1 2 3 4") + "EXPECT b IDX 4 EQ 2 7 8");
  EXPECT_EQ(result.error().failure, Failure::wrong_result);
  EXPECT_EQ(result.error().to_string(),
            "job:3:21: error: 'b' has 3 at byte 8 (element 2), expected 7 (2 of 3 values are wrong)\n"
            "EXPECT b IDX 4 EQ 2 7 8\n"
            "                    ^\n");
}

TEST(Expect, ValuesSkipPaddingFromWhereverTheyStart) {
  EXPECT_EQ(outcome(buffer("vec3<int32>", "1 2 3 4 5 6"), "IDX 4 EQ 2 3 4"), "met");
  EXPECT_EQ(outcome("STRUCT s\nint8 i\nfloat f\nEND\n" + buffer("s", "1 0.5"), "IDX 4 EQ 0.5"), "met");
  EXPECT_EQ(outcome(buffer("int32", "1"), "IDX 0 EQ 1 2"),
            "a value at byte 4 is past the end of 'b', which has 4 bytes");
}

TEST(Expect, IntegersAreExactAtAnyWidth) {
  EXPECT_EQ(outcome(buffer("uint64", "18446744073709551615"), "IDX 0 EQ 18446744073709551614"),
            "'b' has 18446744073709551615 at byte 0 (element 0), expected 18446744073709551614");
  EXPECT_EQ(outcome(buffer("uint32", "0xFFFFFFFF"), "IDX 0 EQ -1"), "met");
  EXPECT_EQ(outcome(buffer("int32", "2"), "IDX 0 EQ 2.5"), "'b' has 2 at byte 0 (element 0), expected 2.5");
}

TEST(Expect, FloatsAreEqualWithinAMillionthOfAPercent) {
  EXPECT_EQ(outcome(buffer("double", "1.000000009"), "IDX 0 EQ 1"), "met");
  EXPECT_NE(outcome(buffer("double", "1.000000011"), "IDX 0 EQ 1"), "met");
  EXPECT_EQ(outcome(buffer("float", "0.1 nan inf -0.0"), "IDX 0 EQ 0.1 nan inf 0"), "met");
  EXPECT_NE(outcome(buffer("float", "nan"), "IDX 0 TOLERANCE 1000 EQ 1"), "met");
  EXPECT_NE(outcome(buffer("float", "1"), "IDX 0 TOLERANCE 1% EQ inf"), "met");
}

TEST(Expect, OneToleranceServesAllComponentsAndSeveralOneEach) {
  const std::string pairs = buffer("vec2<float>", "10 100 10 100");
  EXPECT_EQ(outcome(pairs, "IDX 0 TOLERANCE 1 EQ 11 101"), "met");
  EXPECT_EQ(outcome(pairs, "IDX 0 TOLERANCE 1 5% EQ 11 105 9 96"), "met");
  EXPECT_EQ(outcome(pairs, "IDX 4 TOLERANCE 1 5% EQ 105 12"), "'b' has 10 at byte 8 (element 1), expected 12 within 1");
}

TEST(Expect, OrdersBySign) {
  const std::string minus_one = buffer("int16", "-1");
  for (const char* holds : {"NE 0", "LT 0", "LE -1", "GT -2", "GE -1"}) {
    EXPECT_EQ(outcome(minus_one, std::string("IDX 0 ") + holds), "met") << holds;
  }
  for (const char* fails : {"NE -1", "LT -1", "LE -2", "GT -1", "GE 0"}) {
    EXPECT_TRUE(outcome(minus_one, std::string("IDX 0 ") + fails).starts_with("'b' has -1")) << fails;
  }
}

TEST(Expect, ColorsAreRedFirstWhateverTheFormat) {
  const std::string image = "IMAGE b FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 1 HEIGHT 2 DATA 0 0 255 9  0 0 254 9 END";
  EXPECT_EQ(outcome(image, "IDX 0 0 SIZE 1 1 EQ_RGB 255 0 0"), "met");
  EXPECT_EQ(outcome(image, "IDX 0 0 SIZE 1 2 EQ_RGBA 255 0 0 9"),
            "'b' has 254 0 0 9 at texel (0, 1), expected 255 0 0 9");
  EXPECT_EQ(outcome(image, "IDX 0 0 SIZE 1 2 EQ_RGB 255 0 0 TOLERANCE 1%"), "met");
  EXPECT_EQ(outcome(image, "IDX 1 0 SIZE 1 1 EQ_RGB 0 0 0"), "the rectangle does not lie inside 'b', which is 1 by 2");
}

TEST(Expect, ComparesWholeBuffers) {
  const std::string two = buffer("float", "1 2 3 4") + buffer("float", "1 2 6 8", "r");
  EXPECT_EQ(outcome(two, "EQ_BUFFER b"), "met");
  EXPECT_EQ(outcome(two, "EQ_BUFFER r"),
            "'b' has 3 at byte 8 (element 2), expected 6 as in 'r' (2 of 4 elements are wrong)");
  EXPECT_EQ(outcome(two, "RMSE_BUFFER r TOLERANCE 2.5"), "met");
  EXPECT_EQ(outcome(two, "RMSE_BUFFER r TOLERANCE 2"),
            "the root mean square error between 'b' and 'r' is 2.5, expected at most 2");
}

TEST(Expect, HistogramsIgnoreWhereValuesLie) {
  const std::string first = buffer("R8_UNORM", "0 128");
  EXPECT_EQ(outcome(first + buffer("R8_UNORM", "128 0", "r"), "EQ_HISTOGRAM_EMD_BUFFER r TOLERANCE 0"), "met");
  EXPECT_EQ(outcome(first + buffer("R8_UNORM", "0 0", "r"), "EQ_HISTOGRAM_EMD_BUFFER r TOLERANCE 0.2"),
            "the histogram distance between 'b' and 'r' is 0.25, expected at most 0.2");
}

TEST(Expect, EveryMissedLineIsCountedOnce) {
  const std::string miss = "EXPECT b IDX 0 EQ 2\n";
  EXPECT_EQ(run_text(buffer("int8", "1") + miss + "REPEAT 5\n" + miss + "END").error().diagnostics.size(), 2U);

  std::string many = buffer("int8", "1");
  for (int line = 0; line < 30; ++line) many += miss;
  const Error error = run_text(many).error();
  EXPECT_EQ(error.diagnostics.size(), 11U);
  EXPECT_EQ(error.diagnostics.back().message, "30 expectations failed in all");
}

}  // namespace
}  // namespace lanewise::test
