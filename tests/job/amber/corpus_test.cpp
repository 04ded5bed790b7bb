// Outside jobs, on a device that computes nothing.
#include "support/corpus.h"

#include <gtest/gtest.h>

#include "job/amber/fake_device.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

class JobCorpus : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::is_directory(corpus_folder())) GTEST_SKIP() << "there is no " << corpus_folder();
  }

  static std::vector<fs::path> jobs(std::string_view folder) {
    std::vector<fs::path> found = corpus_files(folder, ".amber");
    EXPECT_FALSE(found.empty());
    return found;
  }
};

TEST_F(JobCorpus, NoComputeJobIsBadInput) {
  for (const fs::path& path : jobs("amber/compute")) {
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
  for (const fs::path& path : jobs("amber/draw")) {
    const Result<job::Job> job = job::load_job(path);
    EXPECT_TRUE(job || job.error().failure == Failure::unsupported) << path << ": " << error_of(job);
  }
}

}  // namespace
}  // namespace lanewise::test
