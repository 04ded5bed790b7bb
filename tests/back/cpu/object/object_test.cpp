// The project's jobs and some random shaders, as object files in C programs.
#include <algorithm>

#include <gtest/gtest.h>

#include "differential/object_device.h"
#include "differential/trial.h"
#include "job/amber/job.h"
#include "support/results.h"

namespace lanewise::cpu {
namespace {

namespace fs = std::filesystem;
using test::must;

// LANEWISE_OBJECT_JOBS names another folder of jobs to try.
std::vector<fs::path> jobs_for_objects() {
  const char* const other = std::getenv("LANEWISE_OBJECT_JOBS");
  std::vector<fs::path> jobs;
  for (const auto& entry : fs::recursive_directory_iterator(other ? other : LANEWISE_SOURCE_DIR "/tests/jobs")) {
    const fs::path& path = entry.path();
    if (path.extension() == ".amber") jobs.push_back(path);
  }
  std::ranges::sort(jobs);
  return jobs;
}

class ObjectJob : public testing::TestWithParam<std::tuple<std::string, fs::path>> {};

TEST_P(ObjectJob, MeetsItsExpectations) {
  const auto& [target, path] = GetParam();
  if (!differential::can_run_objects(target)) GTEST_SKIP() << "this machine cannot run " << target;
  const auto device = must(differential::create_object_device({}, {.target = target}));
  const Result<job::RunSummary> summary = job::run_job(must(job::load_job(path)), *device);
  if (summary) return;
  EXPECT_NE(summary.error().to_string().find("an object file cannot print"), std::string::npos)
      << summary.error().to_string();
}

INSTANTIATE_TEST_SUITE_P(Targets, ObjectJob,
                         testing::Combine(testing::Values("native", "aarch64"), testing::ValuesIn(jobs_for_objects())));

class Aarch64Object : public testing::TestWithParam<uint64_t> {};

TEST_P(Aarch64Object, AgreesWithTheReferenceDeviceOnARandomShader) {
  if (!differential::can_run_objects("aarch64")) GTEST_SKIP() << "this machine cannot run aarch64";
  for (const std::string& job : must(differential::try_seed(GetParam(), {}, "aarch64")).jobs) ADD_FAILURE() << job;
}

INSTANTIATE_TEST_SUITE_P(Seeds, Aarch64Object, testing::Range<uint64_t>(1, 13));

}  // namespace
}  // namespace lanewise::cpu
