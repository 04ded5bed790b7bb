#include "base/error.h"

#include <gtest/gtest.h>

#include "base/files.h"

namespace lanewise {
namespace {

TEST(Diagnostic, QuotesTheLineWithACaretUnderTheColumn) {
  const auto source = make_source("a.comp", "first\r\n\tx = é + y;\r\n");
  const Error failed = error({source, 2, 11}, "no '{}' here", 'y').note({source, 1}, "see this");
  EXPECT_EQ(failed.to_string(),
            "a.comp:2:11: error: no 'y' here\n\tx = é + y;\n\t        ^\n"
            "a.comp:1: note: see this\nfirst\n");
}

TEST(Diagnostic, QuotesOnlyPartOfAVeryLongLine) {
  const auto source = make_source("a", std::string(5000, '1') + "x" + std::string(5000, '2'));
  EXPECT_EQ(error({source, 1, 5001}, "bad").to_string(), "a:1:5001: error: bad\n" + std::string(80, '1') + "x" +
                                                             std::string(79, '2') + "\n" + std::string(80, ' ') +
                                                             "^\n");
}

}  // namespace
}  // namespace lanewise
