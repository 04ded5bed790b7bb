#include "base/files.h"

#include <gmock/gmock.h>

#include "base/limits.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;
using testing::EndsWith;

TEST(Files, ReadsTextTheSameHoweverItWasSaved) {
  const ScratchFolder folder;
  for (const char* text : {"x\né\n", "x\r\né\r\n", "x\ré\r", "\xEF\xBB\xBFx\né\n"}) {
    EXPECT_EQ(must(read_source(folder.write("größe.comp", text)))->text, "x\né\n");
  }
}

TEST(Files, SaysWhyAFileCannotBeRead) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of(read_file(folder.path() / "a")),
              EndsWith("/a: error: cannot read it: No such file or directory"));
  EXPECT_THAT(error_of(read_file(folder.path())), EndsWith("cannot read it: Is a directory"));
  EXPECT_THAT(error_of(read_source(folder.write("wide", "\xFF\xFEx"))), EndsWith("UTF-16 text; save it as UTF-8"));

  const fs::path huge = folder.write("huge", "");
  fs::resize_file(huge, limits::source_bytes + 1);
  EXPECT_THAT(error_of(read_source(huge)), EndsWith("larger than the limit of 256 MiB"));
}

TEST(Files, WritesThroughALinkAndKeepsPermissions) {
  const ScratchFolder folder;
  const fs::path target = folder.write("target", "old and longer");
  fs::permissions(target, fs::perms::owner_all);
  fs::create_symlink(target, folder.path() / "link");

  must(write_file(folder.path() / "link", "new"));
  EXPECT_EQ(must(read_source(target))->text, "new");
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_all);
}

TEST(Files, LeavesNothingBehindWhenAWriteFails) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of(write_file(folder.path() / std::string(300, 'x'), "text")), EndsWith("File name too long"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace lanewise::test
