// What the environment asks of the driver. `lanewise exec` sets these variables from its options.
#pragma once

#include <filesystem>

#include "check/suppressions.h"

namespace lanewise::exec {

// Numbers from 1, written as "1,5-8" or "all".
class NumberList {
 public:
  // `owner` is the option or variable that an error names.
  static Result<NumberList> parse(std::string_view text, std::string_view owner);

  bool contains(uint64_t number) const;

 private:
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;
};

struct Settings {
  static constexpr uint32_t largest_sample = 1'000'000;

  // An error names the variable. It makes the folder for dumps, so that a bad one is known at once.
  static Result<Settings> from_environment();

  bool has_tools() const { return checks || profiles || !dump_folder.empty(); }
  // Whether the checker and dumps concern the pipeline of that name.
  bool chooses(const std::string& pipeline) const;

  uint32_t subgroup_size = 0;  // 0 leaves the choice to each pipeline
  bool is_reference = false;
  uint32_t threads = 0;  // 0: one for each core

  bool profiles = false;
  std::vector<std::string> pipelines;  // globs; none: all

  bool checks = false;
  bool finds_non_finite = false;
  uint32_t sample = 0;  // workgroups of each dispatch; 0: all
  std::filesystem::path suppression_file;
  check::Suppressions suppressions;

  std::filesystem::path dump_folder;
  NumberList dumped_dispatches;

  std::filesystem::path ledger_folder;  // empty unless `lanewise exec` will sum up
};

}  // namespace lanewise::exec
