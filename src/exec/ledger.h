// How the tools' results get from the driver, in any number of processes, to their user.
//
// A process may crash or have its standard error hidden, so each result goes to a file as soon as it is known. The
// folder is one that `lanewise exec` made, and sums up at the end. With no such folder, a process speaks for itself.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "exec/settings.h"
#include "exec/tally.h"

namespace lanewise::exec {

enum class Remark : uint8_t { finding, suppressed_finding, warning };

struct Summary {
  static Summary of_folder(const std::filesystem::path& folder);

  // For standard error.
  std::string text(const Settings& settings) const;

  std::string remarks;  // those not yet printed
  size_t findings = 0;
  size_t suppressed = 0;
  std::map<std::string, Tally> tallies;  // by name
};

// One process's part. Any thread may call it.
class Ledger {
 public:
  explicit Ledger(std::filesystem::path folder);
  ~Ledger();

  // Of those with one key, in whichever process, the user hears one.
  void remark(Remark kind, std::string_view key, const std::string& text);

  uint64_t new_slot();
  void store(uint64_t slot, const Tally& tally) const;
  // Adds it to the others of its group and frees the slot, so that nothing grows as pipelines come and go.
  void retire(uint64_t slot, const Tally& tally, const std::string& group);

  // What no `lanewise exec` will hear of. Nothing if that is nothing.
  std::optional<Summary> unreported() const;

 private:
  std::filesystem::path folder_;  // empty if there is none to write to
  int tally_file_ = -1;

  mutable std::mutex mutex_;
  uint64_t slots_ = 0;
  std::vector<uint64_t> free_slots_;
  std::map<std::string, std::pair<uint64_t, Tally>> retired_;  // by group, each with a slot
  std::set<std::string> remarked_;
  Summary printed_;
};

}  // namespace lanewise::exec
