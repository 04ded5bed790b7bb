// Outside jobs, from $LANEWISE_CORPUS or else beside the clone, on a device that computes nothing.
#include <cstdlib>

#include <gtest/gtest.h>

#include "job/amber/fake_device.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

class JobCorpus : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* given = std::getenv("LANEWISE_CORPUS")) root_ = given;
    if (!fs::is_directory(root_)) GTEST_SKIP() << "there is no " << root_;
  }

  std::vector<fs::path> jobs(std::string_view folder) const {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / "amber" / folder)) {
      if (entry.path().extension() == ".amber") found.push_back(entry.path());
    }
    EXPECT_FALSE(found.empty());
    return found;
  }

 private:
  fs::path root_ = fs::path(LANEWISE_SOURCE_DIR) / "../shared/corpus";
};

TEST_F(JobCorpus, NoComputeJobIsBadInput) {
  for (const fs::path& path : jobs("compute")) {
    const Result<job::Job> job = job::load_job(path);
    if (!job) {
      EXPECT_EQ(job.error().failure, Failure::unsupported) << job.error().to_string();
      continue;
    }
    FakeDevice device;
    const Result<job::RunSummary> summary = job::run_job(*job, device);
    EXPECT_TRUE(summary || summary.error().failure == Failure::wrong_result) << error_of(summary);
  }
}

TEST_F(JobCorpus, NoDrawJobIsBadInput) {
  for (const fs::path& path : jobs("draw")) {
    const Result<job::Job> job = job::load_job(path);
    EXPECT_TRUE(job || job.error().failure == Failure::unsupported) << path << ": " << error_of(job);
  }
}

}  // namespace
}  // namespace lanewise::test
