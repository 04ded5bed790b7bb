#include "runtime/features.h"

#include <fstream>
#include <set>

#include <gtest/gtest.h>

namespace lanewise::test {
namespace {

TEST(Features, AreThoseInTheManualsTable) {
  std::ifstream page(LANEWISE_SOURCE_DIR "/docs/capabilities.md");
  std::set<std::string> documented;
  for (std::string line; std::getline(page, line);) {
    for (size_t open = line.find('`'); line.starts_with('|') && open != std::string::npos;) {
      const size_t close = line.find('`', open + 1);
      ASSERT_NE(close, std::string::npos) << line;
      documented.insert(line.substr(open + 1, close - open - 1));
      open = line.find('`', close + 1);
    }
  }
  std::set<std::string> supported(supported_capabilities().begin(), supported_capabilities().end());
  for (const std::string_view extension : supported_extensions()) supported.emplace(extension);
  EXPECT_EQ(documented, supported);
}

}  // namespace
}  // namespace lanewise::test
