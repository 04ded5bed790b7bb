#include <gmock/gmock.h>

#include "support/sample.h"
#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

TEST(Disassemble, PrintsEveryFormOfOperandAsItIsWritten) {
  const spirv::Module module = must(read_assembly(sample_assembly));
  EXPECT_EQ(listing(module), unindented(sample_assembly));
  expect_text_agrees_with_oracle(module);
}

TEST(Disassemble, StartsWithTheHeaderAndLinesUpOpcodes) {
  EXPECT_EQ(spirv::write_text(must(read_assembly("; Version: 1.1\nOpCapability Shader %9 = OpTypeVoid"))),
            "; SPIR-V\n; Version: 1.1\n; Generator: 0; 0\n; Bound: 10\n; Schema: 0\n"
            "               OpCapability Shader\n"
            "       %void = OpTypeVoid\n");
}

TEST(Disassemble, KeepsIdsApartWhateverTheirNames) {
  const spirv::Module module = must(read_assembly(R"(
    OpName %1 "x"  OpName %2 "x"  OpName %3 "x_0"  OpName %4 "6"  OpName %5 "f(é;"  OpName %6 ""
    %1 = OpTypeSampler  %2 = OpUndef %1  %3 = OpUndef %1  %4 = OpUndef %1  %5 = OpUndef %1  %6 = OpUndef %1)"));
  EXPECT_THAT(listing(module), testing::EndsWith(unindented(R"(
    %x = OpTypeSampler
    %x_0 = OpUndef %x
    %x_0_0 = OpUndef %x
    %_6 = OpUndef %x
    %f____ = OpUndef %x
    %6 = OpUndef %x)")));
  expect_text_agrees_with_oracle(module);
}

TEST(Disassemble, PrintsAnUnknownInstructionSetAsNumbers) {
  const std::string text = "%1 = OpExtInstImport \"Mine\"\n%void = OpTypeVoid\n%3 = OpExtInst %void %1 7 99 0\n";
  EXPECT_EQ(listing(must(read_assembly(text))), text);
}

}  // namespace
}  // namespace lanewise::test
