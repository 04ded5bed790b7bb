#include "runtime/disk_cache.h"

#include <thread>

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "runtime/build_id.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path());
  }
  return files;
}

TEST(DiskCache, ThisBuildHasAnId) { EXPECT_GE(build_id().size(), 8U); }

TEST(DiskCache, FindsWhatWasStoredUnderTheSameKey) {
  const ScratchFolder folder;
  const std::string bytes("a\0b", 3);
  DiskCache(folder.path() / "new" / "code").store(Fingerprint::of("ab", "c"), bytes);
  const DiskCache cache(folder.path() / "new" / "code");
  EXPECT_EQ(cache.find(Fingerprint::of("ab", "c")), bytes);
  EXPECT_EQ(cache.find(Fingerprint::of("a", "bc")), std::nullopt);
  EXPECT_EQ(fs::status(folder.path() / "new" / "code").permissions(), fs::perms::owner_all);
}

TEST(DiskCache, AnyDamageIsAMiss) {
  const ScratchFolder folder;
  const DiskCache cache(folder.path());
  const Fingerprint key = Fingerprint::of(1);
  cache.store(key, "machine code");
  const fs::path entry = files_under(folder.path()).at(0);
  const std::vector<std::byte> whole = must(read_file(entry));
  for (size_t place = 0; place < whole.size(); ++place) {
    std::vector<std::byte> changed = whole;
    changed[place] ^= std::byte{1};
    must(write_file(entry, changed));
    EXPECT_EQ(cache.find(key), std::nullopt) << place;
    must(write_file(entry, std::span(whole).first(place)));
    EXPECT_EQ(cache.find(key), std::nullopt) << place;
  }

  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), S_IRWXU), 0);
  EXPECT_EQ(cache.find(key), std::nullopt);
  cache.store(key, "again");
  EXPECT_EQ(cache.find(key), "again");
}

TEST(DiskCache, AnEntryUnderAnothersNameIsAMiss) {
  const ScratchFolder folder;
  const DiskCache cache(folder.path());
  cache.store(Fingerprint::of(1), "one");
  cache.store(Fingerprint::of(2), "two");
  const std::vector<fs::path> entries = files_under(folder.path());
  const std::vector<std::byte> first = must(read_file(entries.at(0)));
  must(write_file(entries.at(0), must(read_file(entries.at(1)))));
  must(write_file(entries.at(1), first));
  EXPECT_EQ(cache.find(Fingerprint::of(1)), std::nullopt);
  EXPECT_EQ(cache.find(Fingerprint::of(2)), std::nullopt);
}

TEST(DiskCache, StaysWithinItsCapacityAndKeepsWhatIsInUse) {
  constexpr uint64_t capacity = 64'000;
  const ScratchFolder folder;
  const DiskCache cache(folder.path(), capacity);
  cache.store(Fingerprint::of("in use"), "kept");
  for (int key = 0; key < 400; ++key) {
    cache.store(Fingerprint::of(key), std::string(900, 'x'));
    ASSERT_EQ(cache.find(Fingerprint::of("in use")), "kept") << key;
  }
  cache.store(Fingerprint::of("huge"), std::string(capacity, 'x'));
  uint64_t total = 0;
  for (const fs::path& file : files_under(folder.path())) total += fs::file_size(file);
  EXPECT_LE(total, capacity);
  EXPECT_GT(total, capacity / 2);
}

TEST(DiskCache, AFolderThatCannotBeMadeIsNoError) {
  const ScratchFolder folder;
  const DiskCache cache(folder.write("file", "") / "code");
  cache.store(Fingerprint::of(1), "lost");
  EXPECT_EQ(cache.find(Fingerprint::of(1)), std::nullopt);
}

TEST(DiskCache, WritersAtOnceLeaveOnlyWholeEntries) {
  const ScratchFolder folder;
  const auto churn = [&](char letter) {
    const DiskCache cache(folder.path());
    for (int turn = 0; turn < 100; ++turn) {
      cache.store(Fingerprint::of(1), std::string(20'000, letter));
      const std::string found = cache.find(Fingerprint::of(1)).value_or(std::string(20'000, letter));
      EXPECT_EQ(found, std::string(20'000, found.at(0)));
    }
  };
  {
    const std::jthread other(churn, 'a');
    churn('b');
  }
  EXPECT_EQ(files_under(folder.path()).size(), 1U);
}

}  // namespace
}  // namespace lanewise::test
