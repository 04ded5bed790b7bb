// No pass may change what an outside job leaves in its buffers.
#include <gtest/gtest.h>

#include <lanewise/passes.h>

#include "api/devices.h"
#include "base/error.h"
#include "job/amber/execution.h"
#include "support/corpus.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

using BufferContents = std::vector<std::string>;

// It fails if the job misses an expectation.
Result<BufferContents> contents_after(const job::Job& job, Device& device) {
  const std::vector<job::JobBuffer> buffers = LW_TRY(job::create_buffers(job));
  const job::RunOptions options = {.print = [](std::string_view) {}};
  job::Execution execution = LW_TRY(job::Execution::prepare(job, buffers, device, options));
  const job::Execution::Outcome outcome = LW_TRY(execution.run_commands(job::Execution::Expectations::check));
  if (outcome.wrong_result) return *outcome.wrong_result;

  BufferContents contents;
  for (const job::JobBuffer& buffer : buffers) {
    contents.emplace_back(reinterpret_cast<const char*>(buffer.bytes().data()), buffer.bytes().size());
  }
  return contents;
}

// Nothing if the pass changes none of its shaders.
std::optional<job::Job> job_after(const spirv::Pass& pass, const job::Job& original) {
  job::Job result = {original.script, original.folder};
  spirv::Changed changed = spirv::Changed::no;
  for (const job::JobShader& shader : original.shaders) {
    result.shaders.push_back({shader.name, shader.module.clone()});
    changed |= must(pass(result.shaders.back().module));
  }
  if (changed == spirv::Changed::no) return std::nullopt;
  return result;
}

bool sets_spec_constants(const job::Job& job) {
  for (const amber::Pipeline& pipeline : job.script->pipelines) {
    if (!pipeline.specializations.empty()) return true;
  }
  return false;
}

TEST(CorpusPasses, KeepTheResultsOfComputeJobs) {
  if (!std::filesystem::is_directory(corpus_folder())) GTEST_SKIP() << "there is no " << corpus_folder();
  // On one thread, even workgroups that race give the same results each time.
  const std::unique_ptr<Device> device = must(open_device("reference", {.threads = 1}));
  int compared = 0;
  for (const std::filesystem::path& path : corpus_files("amber/compute", ".amber")) {
    const Result<job::Job> original = job::load_job(path);
    const Result<BufferContents> expected = original ? contents_after(*original, *device) : original.error();
    if (!expected) {
      EXPECT_EQ(expected.error().failure, Failure::unsupported) << error_of(expected);
      continue;
    }
    for (const passes::PassInfo& info : passes::list_passes()) {
      if (info.name == "merge-globals") continue;  // it needs arguments
      const spirv::Pass pass = must(passes::find_pass(info.name));
      // With no arguments it fixes the defaults, which such a job overrides.
      if (info.name == "specialize" && sets_spec_constants(*original)) continue;
      SCOPED_TRACE(path.string() + " after " + std::string(info.name));
      const std::optional<job::Job> changed = job_after(pass, *original);
      if (!changed) continue;
      const Result<BufferContents> actual = contents_after(*changed, *device);
      EXPECT_TRUE(actual && *actual == *expected) << (actual ? "the buffers differ" : error_of(actual));
      ++compared;
    }
  }
  EXPECT_GT(compared, 0);
  RecordProperty("runs", compared);
}

}  // namespace
}  // namespace lanewise::test
