#include <algorithm>

#include <gmock/gmock.h>

#include "api/devices.h"
#include "base/files.h"
#include "differential/trial.h"
#include "job/amber/job.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

constexpr uint64_t seeds_per_test = 20;

class Differential : public testing::TestWithParam<uint64_t> {};

TEST_P(Differential, TheDevicesAgree) {
  for (uint64_t seed = GetParam(); seed < GetParam() + seeds_per_test; ++seed) {
    for (const std::string& job : must(differential::try_seed(seed)).jobs) ADD_FAILURE() << job;
  }
}

TEST_P(Differential, TheCompilersAgree) {
  for (uint64_t seed = GetParam(); seed < GetParam() + seeds_per_test; seed += 2) {
    EXPECT_TRUE(must(differential::agrees_with_glslang(seed))) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Differential, testing::Range<uint64_t>(0, 160, seeds_per_test));

// What a code generator that forgot the mask of an `if` would do.
void let_all_lanes_into_branches(spirv::Module& module) {
  for (spirv::Function& function : module.functions()) {
    for (spirv::Block& block : function.blocks()) {
      spirv::Instruction& last = *block.instructions().last();
      if (block.merge() == nullptr || block.merge()->opcode() != spv::Op::OpSelectionMerge) continue;
      if (last.opcode() == spv::Op::OpBranchConditional) module.set_operand(last, 2, last.operand(1));
    }
  }
}

TEST(DifferentialTester, ShrinksAPlantedFaultToASmallJob) {
  std::vector<std::string> jobs;
  for (uint64_t seed = 0; seed < 10 && jobs.empty(); ++seed) {
    jobs = must(differential::try_seed(seed, let_all_lanes_into_branches)).jobs;
  }
  ASSERT_FALSE(jobs.empty());
  const std::string& text = jobs.front();
  const std::string main = text.substr(text.find("void main"), text.find("\nEND") - text.find("void main"));
  EXPECT_LE(std::ranges::count(main, '\n'), 16) << text;

  job::Job job = must(job::load_job(make_source("shrunk.amber", text), {}));
  const uint32_t subgroup_size = std::stoul(text.substr(text.find("--subgroup-size ") + 16));
  const auto device = must(open_device("cpu", {.subgroup_size = subgroup_size}));
  EXPECT_TRUE(job::run_job(job, *device).ok());
  let_all_lanes_into_branches(job.shaders.front().module);
  EXPECT_FALSE(job::run_job(job, *device).ok());
}

}  // namespace
}  // namespace lanewise::test
