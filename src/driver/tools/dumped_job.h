// One dispatch as an AmberScript job: NAME-N.amber, and a folder NAME-N with its shader and data.
//
// The job is saved before the dispatch runs, so that one that never ends can be debugged too. It is written after the
// files that it names, and never replaces another.
#pragma once

#include <filesystem>

#include "driver/kernel_recipe.h"
#include "driver/tools/job_data.h"

namespace lanewise::driver {

class DumpedJob {
 public:
  struct Subject {
    const std::string& pipeline;
    uint64_t number;
    const KernelRecipe& recipe;
    const Kernel& kernel;
    const Bindings& bindings;
    std::array<uint32_t, 3> groups;
  };

  // A failure leaves nothing behind.
  static Result<DumpedJob> save(const std::filesystem::path& folder, const Subject& subject);

  // Once the dispatch has run, makes the job expect what it wrote.
  Result<> add_expectations();

 private:
  DumpedJob(std::filesystem::path data_folder, JobData data);

  Result<> save_inputs(const Subject& subject);
  // Gives the words that name the file in the job.
  Result<std::string> save_file(const std::string& name, std::span<const std::byte> bytes) const;
  Result<> save_text() const;

  std::filesystem::path data_folder_;
  JobData data_;
  std::string text_;
};

}  // namespace lanewise::driver
