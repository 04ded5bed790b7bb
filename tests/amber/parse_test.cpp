#include "amber/parse.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "support/property.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

using namespace amber;

// The text starts on line 2.
Result<Script> parse_job(const std::string& text) { return parse(make_source("job", "#!amber\n" + text)); }

const std::string sample = R"(SHADER compute add GLSL TARGET_ENV spv1.3
#version 450
void main() {}  // END
END  # of the shader
BUFFER a DATA_TYPE vec2<int32> DATA 1 -2 # a comment
  0x10 4 END
IMAGE picture FORMAT R8_UNORM MIP_LEVELS 2 DIM_2D WIDTH 4 HEIGHT 2 FILL 0
SAMPLER edge MAG_FILTER linear ADDRESS_MODE_V clamp_to_edge
PIPELINE compute first
  ATTACH add SPECIALIZE 3 AS float 1.5
  BIND BUFFER_ARRAY a a AS storage_dynamic DESCRIPTOR_SET 1 BINDING 2 \
      OFFSET 0 4 DESCRIPTOR_OFFSET 8 8 DESCRIPTOR_RANGE -1 4
END
DERIVE_PIPELINE second FROM first
  BIND BUFFER picture AS combined_image_sampler SAMPLER edge DESCRIPTOR_SET 0 BINDING 0
END
REPEAT 3
  RUN second 1 2 3
END
EXPECT a IDX 4 TOLERANCE 1% 0.5 EQ 1 2)";

TEST(AmberScript, AShaderRunsToALineThatIsOnlyEnd) {
  const Script script = must(parse_job(sample));
  const auto& block = std::get<TextBlock>(script.shaders.at(0).code);
  EXPECT_EQ(block.text, "#version 450\nvoid main() {}  // END\n");
  EXPECT_EQ(block.first_line, 3U);
  EXPECT_EQ(block.line_count, 2U);
  EXPECT_EQ(script.shaders[0].target_env, "spv1.3");
}

TEST(AmberScript, DataSpansLinesAndRemembersThem) {
  const Script script = must(parse_job(sample));
  const std::vector<Number>& values = std::get<Data>(script.buffers.at(0).initializer).values;
  ASSERT_EQ(values.size(), 4U);
  EXPECT_EQ(values[1].as_double(), -2);
  EXPECT_EQ(values[2].as_double(), 16);
  EXPECT_EQ(values[2].line, 7U);
  EXPECT_EQ(values[2].column, 3U);
}

TEST(AmberScript, ADerivedPipelineAddsToItsParent) {
  const Script script = must(parse_job(sample));
  EXPECT_EQ(script.pipelines.at(0).bindings.size(), 1U);
  const Pipeline& derived = script.pipelines.at(1);
  EXPECT_EQ(derived.specializations.at(3).value.as_double(), 1.5);
  EXPECT_TRUE(derived.bindings.at({0, 0}).descriptors.at(0).sampler);

  const std::vector<amber::Descriptor>& array = derived.bindings.at({1, 2}).descriptors;
  EXPECT_EQ(array.at(0).offset, 8U);
  EXPECT_EQ(array.at(0).range, std::nullopt);
  EXPECT_EQ(array.at(1).offset, 12U);
  EXPECT_EQ(array.at(1).range, 4U);
}

TEST(AmberScript, ARepeatEndsAtItsEnd) {
  const Script script = must(parse_job(sample));
  ASSERT_EQ(script.sequences.size(), 2U);
  EXPECT_EQ(script.sequences[0].repeats, 3U);
  EXPECT_EQ(script.sequences[1].repeats, 1U);
  const auto& expect = std::get<ExpectValues>(script.sequences[1].commands.at(0).action);
  EXPECT_TRUE(expect.tolerances.at(0).is_percent);
  EXPECT_FALSE(expect.tolerances.at(1).is_percent);
}

TEST(AmberScript, ReadsTextAsWindowsSavesIt) {
  const Script script = must(parse(make_source("job",
                                               "\xEF\xBB\xBF#!amber\r\nBUFFER\tgröße DATA_TYPE int8 \\\r\n"
                                               "SIZE 2 FILL 1")));
  EXPECT_EQ(script.buffers.at(0).name, "größe");
  EXPECT_EQ(script.buffers.at(0).size, 2U);
}

TEST(AmberScript, AMistakeHasItsPlaceAndCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"BUFER a",
       "2:1: error: expected a statement such as SHADER, BUFFER, PIPELINE, RUN or EXPECT, but found 'BUFER'"},
      {"RUN p 1 1 1", "2:5: error: no pipeline named 'p' is declared before this line"},
      {"SHADER compute s GLSL\nvoid main() {}", "2:1: error: this block has no END on a line of its own"},
      {"BUFFER a DATA_TYPE float DATA 1", "2:1: error: this block has no END"},
      {"BUFFER a DATA_TYPE float DATA 1,5 END", "2:31: error: expected a number or END, but found '1,5'"},
      {"BUFFER a DATA_TYPE float SIZE -1 FILL 0",
       "2:31: error: the value of SIZE must be a whole number from 0 to 4294967295"},
      {"BUFFER a DATA_TYPE float SIZE 1 FILL 0 0", "2:40: error: expected the end of the line, but found '0'"},
      {"SAMPLER s MIN_LOD 0\u00A0", "2:19: error: expected a number, but found '0\\xa0'"},
      {"SAMPLER s\nSAMPLER s", "3:9: error: there is already a sampler named 's'"},
      {"SAMPLER s MIN_FILTER cubic", "2:22: error: expected nearest or linear, but found 'cubic'"},
      {"IMAGE i FORMAT R8_UNORM DIM_2D WIDTH 4", "2:7: error: the image 'i' needs a HEIGHT"},
      {"PIPELINE compute p\nEND", "2:18: error: the pipeline 'p' has no shader; ATTACH one"},
      {"STRUCT s\ns inner\nEND", "3:1: error: expected a member's type or END, but found 's'"},
  };
  for (const auto& [text, message] : mistakes) EXPECT_EQ(error_of(parse_job(text)), std::string("job:") + message);
  EXPECT_EQ(error_of(parse(make_source("job", ""))), "job:1:1: error: a job must start with the line '#!amber'");
}

TEST(AmberScript, WhatIsNotOfferedIsUnsupportedRatherThanWrong) {
  for (const char* text :
       {"PIPELINE graphics p\nPATCH_CONTROL_POINTS 3\nEND", "PIPELINE ray_tracing p\nEND", "SHADER compute s HLSL\nEND",
        "ACCELERATION_STRUCTURE TOP_LEVEL t\nEND", "IMAGE i FORMAT R8_UNORM WIDTH 1 SAMPLES 4"}) {
    EXPECT_EQ(parse_job(text).error().failure, Failure::unsupported) << text;
  }
}

TEST(AmberScript, DamagedTextParsesOrHasAPlace) {
  for_all(
      [] {
        std::string text = sample;
        const size_t start = any_below(text.size());
        text.replace(start, any_below(12), any_below(3), any_of(std::string_view("\n \\\"#%-.09xE\xFF")));
        const Result<Script> script = parse_job(text);
        if (!script) RC_ASSERT(script.error().diagnostics.at(0).location.line >= 2);
      },
      1000);
}

}  // namespace
}  // namespace lanewise::test
